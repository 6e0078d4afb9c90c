"""In the searches, seekers with a vision of 6 look for one enemy that may start anywhere, on the 20 maps of
`sw.maps.suite(20)` with 10 seeds each. The time is the mean game time until they first see it, with a miss
counted at the limit of 600 s. The peer's seekers each take the best route to a random floor cell, and then to
another. The ticks are those of whole matches on 100 seeds."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmai as sw
from swarmai._simulation.match import run_batch

from .harness import Row, best_times, duration, require

# A shot that arrives at once ends the match at first sight.
SEEKERS = {"sight": 6, "shot.damage": 1e6, "shot.speed": 3000, "shot.reload": 0, "target.interval": 0}
HIDERS = {"keeps still": {"speed": 0}, "evades": {"strategy": "evade", "vision": 8}}


def random_places(grid: sw.Grid) -> Any:
    y, x = np.nonzero(grid.passable)
    floor = np.column_stack([x, y]) + 0.5

    @sw.strategy(every=3, state=2)
    def visit(view: sw.SquadView) -> NDArray[np.float64]:
        directions = view.toward(view.state) if view.state.any() else np.zeros_like(view.state)
        arrived = (np.abs(view.state - view.positions).max(axis=1) < 1) | ~directions.any(axis=1)
        if not arrived.any():
            return directions
        view.state[arrived] = floor[view.rng.integers(len(floor), size=arrived.sum())]
        return view.toward(view.state)

    return visit


def search_times(grid: sw.Grid, count: int, hider: str, strategy: str, seeds: range) -> NDArray[np.float64]:
    squads = {
        "seekers": SEEKERS | {"count": count, "strategy": strategy, "spawn": "top-left"},
        "hider": {"unit": "runner"} | HIDERS[hider],
    }
    scenario = sw.Scenario({"map": grid, "time_limit": 600, "fog": True, "squads": squads})
    return run_batch(scenario, seeds, {"visit": random_places(grid)} if strategy == "visit" else None)[
        "duration"
    ]


def search(count: int, hider: str) -> Row:
    ours, peer = (
        np.mean(
            [
                search_times(grid, count, hider, strategy, range(10 * index, 10 * index + 10))
                for index, grid in enumerate(sw.maps.suite(20).values())
            ]
        )
        for strategy in ("flow", "visit")
    )
    work = f"A search by {count} for an enemy that {hider}"
    return Row(work, f"{ours:.1f} s", f"random places: {peer:.1f} s", peer / ours, at_least=2)


def tick_times(*scenarios: sw.Scenario, matches: int) -> list[float]:
    batches = [functools.partial(run_batch, scenario, range(matches)) for scenario in scenarios]
    ticks = [int(batch()["ticks"].sum()) for batch in batches]
    return [seconds / count for seconds, count in zip(best_times(*batches, rounds=3), ticks, strict=True)]


def fog() -> Row:
    hide = sw.Scenario.load("hide")
    ours, clear = tick_times(hide, hide.replace({"fog": False}), matches=100)
    return Row("A tick of hide", duration(ours), f"without fog: {duration(clear)}", ours / clear, at_most=3)


def many_squads(count: int, *, teams: int, fog: bool, at_most: int) -> Row:
    """Squads of two that stand anywhere. With `teams` at 0, each is its own."""

    def crowd(squads: int) -> sw.Match:
        grid = sw.Grid(np.ones((int(4 * squads**0.5),) * 2, bool))
        plans = {
            f"s{i}": {"count": 2, "health": 1e9, "team": f"t{i % (teams or squads)}"} for i in range(squads)
        }
        return sw.Match(sw.Scenario({"map": grid, "fog": fog, "squads": plans}))

    matches = crowd(count), crowd(count // 10)
    ours, fewer = (
        seconds / 30 for seconds in best_times(*(functools.partial(one.step, 30) for one in matches))
    )
    require(not any(one.done for one in matches), "the matches went on")
    work = f"A tick of {count:,} squads in {teams or count:,} teams{', in fog' * fog}"
    return Row(work, duration(ours), f"a tenth as many: {duration(fewer)}", ours / fewer, at_most=at_most)


def run() -> Iterator[Row]:
    for count in (1, 4):
        for hider in HIDERS:
            yield search(count, hider)
    yield fog()
    yield many_squads(3000, teams=0, fog=False, at_most=20)
    for count, teams in ((300, 2), (3000, 2), (30, 0)):
        yield many_squads(count, teams=teams, fog=True, at_most=15)
