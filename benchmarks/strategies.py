"""Users' own strategies, on one thread unless a row says otherwise.

*A tick* is whole matches of `hunt` with 20 agents through `sweep`, divided by their ticks. The strategy is
`return view.toward(view.goals[0])`, which does what `flow` does. *The first compile* is the time to make the
first match in a fresh process, with Numba's import. *The example* is `examples/hunter.py` in `chase`.
"""

import functools
import multiprocessing
import os
import runpy
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import swarmai as sw

from .harness import Row, best_times, duration, require

HUNT = sw.Scenario.load("hunt").replace({"swarm.count": 20, "swarm.strategy": "mine"})
EXAMPLE = Path(__file__).parents[1] / "examples" / "hunter.py"


def descend(view: sw.SquadView) -> Any:
    return view.toward(view.goals[0])


COMPILED, INTERPRETED = sw.strategy(descend, compiled=True), sw.strategy(descend)


def swept(strategy: Any, repeats: int, workers: int = 1) -> Any:
    own = callable(strategy)
    scenario, strategies = (
        (HUNT, {"mine": strategy}) if own else (HUNT.replace({"swarm.strategy": strategy}), None)
    )
    return sw.sweep(scenario, repeats=repeats, workers=workers, strategies=strategies, progress=False).table


def ticks() -> Iterator[Row]:
    plays = [functools.partial(swept, *way) for way in (("flow", 300), (COMPILED, 300), (INTERPRETED, 60))]
    tables = [play() for play in plays]
    require(tables[1]["state_hash"][:60].equals(tables[2]["state_hash"]), "both ways play the same matches")
    flow, compiled, interpreted = (
        seconds / table["ticks"].sum() for seconds, table in zip(best_times(*plays), tables, strict=True)
    )
    for way, ours, limit in (("compiled", compiled, 1.3), ("interpreted", interpreted, 10)):
        yield Row(f"A tick, {way}", duration(ours), f"flow: {duration(flow)}", ours / flow, at_most=limit)


def two_workers() -> Row:
    one, two = best_times(*(functools.partial(swept, COMPILED, 1500, n) for n in (1, 2)), rounds=3)
    return Row(
        "1,500 compiled matches on two workers",
        duration(two),
        f"one: {duration(one)}",
        one / two,
        at_least=1.8,
    )


def time_first_match() -> float:
    start = time.perf_counter()
    sw.Match(HUNT, strategies={"mine": COMPILED})
    return time.perf_counter() - start


def first_compile() -> Row:
    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=empty),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh,
    ):
        seconds = fresh.submit(time_first_match).result()
    return Row("The first compile", duration(seconds), "", seconds, " s", at_most=10)


def example() -> Row:
    compiled = runpy.run_path(str(EXAMPLE))["encircle"]
    interpreted = sw.strategy(compiled, every=compiled.every, state=compiled.state)
    chase = sw.Scenario.load("chase").replace({"hunters.strategy": "mine", "time_limit": 15})
    plays = [functools.partial(sw.play, chase, strategies={"mine": way}) for way in (compiled, interpreted)]
    require(len({play().metrics["state_hash"] for play in plays}) == 1, "both ways play the same match")
    ours, slow = best_times(*plays, rounds=3)
    return Row(
        "A match of the example", duration(ours), f"interpreted: {duration(slow)}", slow / ours, at_least=20
    )


def run() -> Iterator[Row]:
    yield from ticks()
    yield two_workers()
    yield first_compile()
    yield example()
