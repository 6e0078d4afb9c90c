"""Users' own rules, on one thread. Ticks are those of whole matches. The door is the middle of a wall across
a generated city of 256², which two squads of 20 that cannot die must cross or go round; the peer is the mean
of that door left open and left shut."""

import functools
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import swarmai as sw
from swarmai._simulation.match import run_batch, with_rules

from .harness import Row, best_times, duration

EXAMPLES = Path(__file__).parents[1] / "examples"


def nothing(world: sw.World) -> None:
    pass


@sw.rules(every=30, compiled=True)
def door(world: sw.World, open_for: int = 1) -> None:
    world.set_cells("door", world.tick // 30 % 2 < open_for)


def tick_times(matches: int, *games: tuple[sw.Scenario, Any, Any], rounds: int = 7) -> list[float]:
    batches = [
        functools.partial(run_batch, scenario, range(matches), with_rules(*code)) for scenario, *code in games
    ]
    ticks = [int(batch()["ticks"].sum()) for batch in batches]
    return [
        seconds / count for seconds, count in zip(best_times(*batches, rounds=rounds), ticks, strict=True)
    ]


def overhead() -> Iterator[Row]:
    duel = sw.Scenario.load("duel")
    bare, compiled, plain = tick_times(
        30, *((duel, None, rules) for rules in (None, sw.rules(nothing, compiled=True), nothing))
    )
    yield Row(
        "A tick of `duel` under compiled rules that do nothing",
        duration(compiled),
        f"without {duration(bare)}",
        compiled / bare,
        at_most=1.1,
    )
    yield Row("What interpreted ones add", "", "", 1e6 * (plain - bare), " µs", at_most=15)


def doors() -> Iterator[Row]:
    floor = sw.maps.city(256, 256).passable.copy()
    floor[126:131], floor[128, 4:] = True, False
    for name in ("flow", "astar", "diffusion"):
        squad = {"count": 20, "strategy": name, "health": 1e9}
        squads = {"red": squad | {"spawn": "top"}, "blue": squad | {"spawn": "bottom"}}
        scenario = sw.Scenario(
            {
                "map": sw.Grid(floor),
                "time_limit": 60,
                "squads": squads,
                "zones": {"door": {"area": [126, 128, 4, 1]}},
            }
        )
        ours, *stills = tick_times(
            1, *((scenario.replace({"rules.open_for": one}), None, door) for one in (1, 0, 2)), rounds=3
        )
        still = sum(stills) / 2
        yield Row(
            f"A tick with a door that moves every second, `{name}`",
            duration(ours),
            f"still {duration(still)}",
            ours / still,
            at_most=2,
        )


def soccer() -> Row:
    game = runpy.run_path(str(EXAMPLES / "soccer.py"))
    (ours,) = tick_times(5, (game["PITCH"], {"player": game["player"]}, game["soccer"]))
    return Row("A tick of `examples/soccer.py`", duration(ours))


def run() -> Iterator[Row]:
    yield from overhead()
    yield from doors()
    yield soccer()
