"""Boids on a torus at speed 1, with the default radius and weights, against a cell list compiled by Numba.

The smallest flock is that of the public comparison of agent-based frameworks: 400 agents in 150×150, for 100
steps. Larger ones keep its density and step count. Each time covers making the flock from arrays, stepping it
on one thread, and reading the result. The peer computes in float64 with fast-math; swarmai computes in
float32 in a fixed order. Both must agree after one step, and on how orderly the flock has become after 100.
Memory is what `tracemalloc` sees a flock hold, with its positions and velocities read.
"""

import math
import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree, cKDTree

import swarmai as sw

from .baselines import numba_flock
from .harness import Row, best_times, duration, require

RADIUS = 15.0
STEPS = 100

Pairs = NDArray[np.floating[Any]]


def scatter(count: int) -> tuple[Pairs, Pairs, float]:
    """Positions that float32 holds exactly, unit velocities, and the side of the world."""
    rng = np.random.default_rng(count)
    side = float(round(150 * math.sqrt(count / 400)))
    angles = rng.uniform(0, 2 * math.pi, count)
    positions = rng.uniform(0, side, (count, 2)).astype(np.float32).astype(np.float64)
    return positions, np.column_stack([np.cos(angles), np.sin(angles)]), side


def fly(positions: Pairs, velocities: Pairs, side: float, steps: int, **options: Any) -> tuple[Pairs, Pairs]:
    flock = sw.Flock(positions, velocities, size=(side, side), min_speed=1, **{"workers": 1, **options})
    flock.step(steps)
    return flock.positions, flock.velocities


def local_order(positions: Pairs, velocities: Pairs, side: float) -> float:
    """The mean cosine between an agent's heading and that of the agent nearest to it."""
    nearest = KDTree(positions % side, boxsize=side).query(positions, k=2)[1][:, 1]
    return float((velocities * velocities[nearest]).sum(axis=1).mean())


def against_numba(count: int) -> Row:
    positions, velocities, side = scatter(count)
    error = fly(positions, velocities, side, 1)[1] - numba_flock(positions, velocities, side, RADIUS, 1)[1]
    # Rounding can put a rare pair on the other side of the radius.
    require(bool(np.mean(np.abs(error) < 1e-3) > 0.999), f"one step of {count} boids")
    ends = {}
    ours, peer = best_times(
        lambda: ends.update(ours=fly(positions, velocities, side, STEPS)),
        lambda: ends.update(peer=numba_flock(positions, velocities, side, RADIUS, STEPS)),
        rounds=min(max(100_000 // count, 3), 100),
    )
    difference = local_order(*ends["ours"], side) - local_order(*ends["peer"], side)
    require(abs(difference) < 0.02, f"the order of {count} boids")
    work = f"Flock, {count:,} agents, {STEPS} steps"
    return Row(work, duration(ours), f"Numba {duration(peer)}", peer / ours, at_least=2.5)


def scaling(work: str, count: int, *, side: float | None = None, **options: Any) -> Row:
    """Ten times the agents: at equal density, or all in a clump of the given side."""
    flocks = []
    for agents in (count, 10 * count):
        positions, velocities, world = scatter(agents)
        if side is not None:
            positions *= side / world
        flocks.append(sw.Flock(positions, velocities, size=(world, world), workers=1, **options))
    small, large = best_times(flocks[0].step, flocks[1].step, rounds=15)
    work = f"{work}, {10 * count:,} agents against {count:,}"
    return Row(work, f"{duration(large)} against {duration(small)}", "", large / small, at_most=15)


def two_workers(count: int) -> Row:
    start = scatter(count)
    ends = {}
    one, two = best_times(
        lambda: ends.update(one=fly(*start, 20)), lambda: ends.update(two=fly(*start, 20, workers=2))
    )
    require(np.array_equal(ends["one"], ends["two"]), "a flock on two workers")
    work = f"Flock, {count:,} agents, two workers"
    return Row(work, duration(two), f"one worker {duration(one)}", one / two, at_least=1.8)


def vicsek() -> Iterator[Row]:
    """400 agents in a box of side 10, beside NumPy on the pairs that SciPy's cKDTree finds."""
    rng = np.random.default_rng(0)
    places, angles = rng.uniform(0, 10, (400, 2)), rng.uniform(0, 2 * np.pi, 400)
    flock = sw.Flock(
        places,
        np.column_stack([np.cos(angles), np.sin(angles)]),
        size=(10, 10),
        model="vicsek",
        radius=1,
        max_speed=0.03,
    )

    def peer(steps: int) -> float:
        for _ in range(steps):
            one, other = cKDTree(places, boxsize=10).query_pairs(1, output_type="ndarray").T
            x, y = (
                own + np.bincount(one, own[other], 400) + np.bincount(other, own[one], 400)
                for own in (np.cos(angles), np.sin(angles))
            )
            angles[:] = np.arctan2(y, x) + flock.noise * (rng.random(400) - 0.5)
            places[:] = (places + 0.03 * np.column_stack([np.cos(angles), np.sin(angles)])) % 10
        return float(abs(np.exp(1j * angles).mean()))

    for flock.noise in (1, 2, 3, 4):
        flock.step(500), peer(500)
        ours, theirs = np.mean([(flock.step(5) or flock.order, peer(5)) for _ in range(600)], axis=0)
        yield Row(
            f"Vicsek's order at noise {flock.noise:g}",
            f"{ours:.3f}",
            f"NumPy {theirs:.3f}",
            abs(ours - theirs),
            "",
            at_most=0.05,
        )
    flock.noise = 2
    ours, theirs = best_times(lambda: [flock.step() for _ in range(200)], lambda: peer(200))
    yield Row(
        "A step of that",
        duration(ours / 200),
        f"cKDTree {duration(theirs / 200)}",
        theirs / ours,
        at_least=10,
    )


def among_walls(count: int) -> Row:
    """The price of walls: the same agents on a city of 512×512 cells, and in an empty box of that size."""
    city = sw.Grid(np.tile(sw.Grid.load("city").passable, (15, 11))[:512, :512])
    positions = np.random.default_rng(0).choice(np.argwhere(city.passable)[:, ::-1] + 0.5, count)
    options: dict[str, Any] = {"radius": 3, "min_speed": 0.3, "max_speed": 0.3, "wrap": False, "workers": 1}
    flocks = [
        sw.Flock(positions, scatter(count)[1], size=(512, 512), grid=grid, **options) for grid in (city, None)
    ]
    walled, bare = best_times(flocks[0].step, flocks[1].step, rounds=15)
    work = f"Flock step among walls, {count:,} agents"
    return Row(work, duration(walled), f"without walls {duration(bare)}", walled / bare)


def memory(count: int) -> Row:
    positions, velocities, side = scatter(count)
    tracemalloc.start()
    flock = sw.Flock(positions, velocities, size=(side, side), workers=1)
    flock.step()
    require(flock.positions.shape == flock.velocities.shape == (count, 2), "the shape of a flock")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work = f"Flock, peak memory an agent, {count:,} agents"
    return Row(work, f"{peak / 1e6:.3g} MB in all", "", peak / count, unit=" B", at_most=100)


def run() -> Iterator[Row]:
    for count in (400, 2_000, 10_000, 100_000):
        yield against_numba(count)
    for count in (1_000, 10_000, 100_000):
        yield scaling("Flock step at equal density", count)
    yield scaling("Flock step in one clump, 16 neighbours at most", 10_000, side=5, max_neighbors=16)
    yield two_workers(100_000)
    yield from vicsek()
    yield among_walls(100_000)
    yield memory(100_000)
