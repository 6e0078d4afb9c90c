"""The peers are the Numba and NumPy stencils of `baselines.py`, in float32 on the same map: a square
with a random tenth of its cells walled. Both sides start from a field of ones, so that no subnormals arise,
and run 64 iterations in one call, with no source or decay; their results must agree. Times are per iteration.

"Cutting off" is the slower float32 stencil, which runs once some scent is near the end of float32's range.
One source of strength 1e-37, walled in at a corner, forces it. A tick sets the sources and blockers anew and
runs 4 iterations at the match's defaults, through the Python API. Memory is the peak that `tracemalloc` sees,
without the grid.

The hunts are whole ticks of `hunt` with 20 agents, over its first minute. Their peer is a wide field that is
given the same source and blockers, and must end with the same scent. The scent spreads beyond
float32's range within about a second of the match.
"""

import copy
import math
import time
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import swarmai as sw

from .baselines import numba_diffusion, numpy_diffusion
from .harness import Row, best_times, duration, require

ITERATIONS = 64
HUNT_TICKS = 1800
Precision = Literal["auto", "float32", "wide"]
Stencil = Callable[..., NDArray[np.float32]]


def scattered_walls(side: int) -> sw.Grid:
    passable = np.random.default_rng(0).random((side, side)) > 0.1
    passable[:2, :2] = [[True, False], [False, False]]
    return sw.Grid(passable)


def field_of_ones(grid: sw.Grid, precision: Precision, *, cutting: bool) -> sw.DiffusionField:
    field = sw.DiffusionField(grid, precision=precision)
    field.set_sources(np.argwhere(grid.passable.T)[1:], 1.0)
    field.step()
    field.set_sources([(0, 0)] if cutting else [], 1e-37)
    return field


def race(start: sw.DiffusionField, peer: Stencil, rounds: int) -> tuple[float, float]:
    """Our and the peer's least seconds an iteration. Each round starts afresh, on pages that are mapped."""
    weight = np.pad(start.grid.passable, 1) * np.float32(0.25)
    ours = theirs = math.inf
    for _ in range(rounds):
        field, scent = copy.copy(start), np.pad(start.values, 1)
        spare = scent.copy()
        field.step(2)
        began = time.perf_counter()
        field.step(ITERATIONS)
        ours = min(ours, time.perf_counter() - began)
        peer(scent, spare, weight, 2)
        began = time.perf_counter()
        scent = peer(scent, spare, weight, ITERATIONS)
        theirs = min(theirs, time.perf_counter() - began)
    require(np.allclose(field.values, scent[1:-1, 1:-1], rtol=1e-4, atol=1e-30), "diffusion")
    return ours / ITERATIONS, theirs / ITERATIONS


def stencil_rows() -> Iterator[Row]:
    peers = {"Numba": numba_diffusion, "NumPy": numpy_diffusion}
    cases: list[tuple[int, Precision, bool, str, float | None]] = [
        (512, "float32", False, "Numba", 1.5),
        (2048, "float32", False, "Numba", 2.5),
        (512, "float32", True, "Numba", None),
        (2048, "float32", True, "Numba", None),
        (512, "auto", False, "Numba", None),
        (512, "wide", False, "NumPy", 3),
    ]
    for side, precision, cutting, peer, target in cases:
        start = field_of_ones(scattered_walls(side), precision, cutting=cutting)
        ours, theirs = race(start, peers[peer], rounds=20 if side == 512 else 6)
        work = f"Diffusion, {precision}{', cutting off' if cutting else ''}, {side}²"
        yield Row(work, duration(ours), f"{peer} {duration(theirs)}", theirs / ours, at_least=target)


def tick_row() -> Row:
    grid = scattered_walls(512)
    cells = np.random.default_rng(1).choice(np.argwhere(grid.passable.T), 12_000)
    field = sw.DiffusionField(grid, decay=0.05)

    def tick() -> None:
        field.set_sources(cells[:2000])
        field.set_blockers(cells[2000:], 0.01)
        field.step(4)

    for _ in range(50):
        tick()
    (seconds,) = best_times(lambda: [tick() for _ in range(10)], rounds=10)
    return Row("Diffusion tick, 512², 2,000 sources and 10,000 blockers", duration(seconds / 10))


def hunt_row(name: str, grid: sw.Grid, target: float | None) -> Row:
    scenario = sw.Scenario.load("hunt").replace({"map": grid, "swarm.count": 20})
    match = sw.Match(scenario)
    in_swarm = np.asarray(match.agents.squad == "swarm")
    marks = []
    while match.tick < HUNT_TICKS and not match.done:
        cells, alive = match.positions.astype(np.int32), match.health > 0
        marks.append((cells[alive & ~in_swarm], cells[alive & in_swarm]))
        match.step()

    def follow() -> None:
        field = sw.DiffusionField(grid, decay=0.05, precision="wide")
        for sources, blockers in marks:
            field.set_sources(sources)
            field.set_blockers(blockers, 0.01)
            field.step(4)
        followed.append(field)

    followed: list[sw.DiffusionField] = []
    ours, theirs = best_times(lambda: sw.Match(scenario).step(len(marks)), follow, rounds=2)
    require(np.array_equal(followed[0].log_values, match.field("swarm").log_values), "the scent of a hunt")
    work, peer = (
        f"A tick of a diffusion hunt, {name}",
        f"its scent alone, wide: {duration(theirs / len(marks))}",
    )
    return Row(work, duration(ours / len(marks)), peer, theirs / ours, at_least=target)


def memory_row() -> Row:
    grid = scattered_walls(512)
    source = np.argwhere(grid.passable.T)[1000].copy()
    sw.DiffusionField(grid)  # the grid makes its own tables on first use
    tracemalloc.start()
    field = sw.DiffusionField(grid)
    field.set_sources([source])
    field.step(300)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work = "Memory of a field, auto, 512²"
    return Row(work, f"{peak / 1e6:.1f} MB", figure=peak / 512**2, unit=" bytes a cell", at_most=40)


def run() -> Iterator[Row]:
    yield from stencil_rows()
    yield tick_row()
    yield hunt_row("512² city", sw.maps.city(512, 512, seed=1), 2.5)
    yield hunt_row("512² maze", sw.maps.maze(512, 512, seed=1), None)
    yield memory_row()
