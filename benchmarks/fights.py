"""Win rates are over the 40 maps of `sw.maps.suite()`, on which nothing was tuned, from both sides with two
seeds each, and their 95% intervals take the maps as a sample. Forks are made by a compiled strategy in
`duel`. Rings are corridors one and two cells wide, with 10 seeds each. The leagues start cold, in a process
of their own."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmai as sw
from swarmai._simulation.match import run_batch

from .harness import Row, best_times, duration, in_new_process

OLDER = ("astar", "diffusion", "flow", "leader", "net")
LEAGUE = """
import time
start = time.perf_counter()
import swarmai as sw
sw.league(scenario={!r}, workers=2, progress=False).standings
print(time.perf_counter() - start)
"""


def meet(scenario: str, one: str, other: str, settings: dict[str, Any] | None = None) -> sw.League:
    own = {f"red.{key}": value for key, value in (settings or {}).items()}
    options: dict[str, Any] = {"rivals": [], "repeats": 2, "progress": False}
    return sw.league(
        {"one": one}, settings={"one": own}, opponents={other: other}, scenario=scenario, **options
    )


def win_rate(work: str, league: sw.League, at_least: float | None = None) -> Row:
    row = league.standings.iloc[0]
    return Row(work, f"{row['low']:.0%} to {row['high']:.0%}", "", 100 * row["mean"], "%", at_least=at_least)


def strength() -> Iterator[Row]:
    for name in ("focus", "kite"):
        yield win_rate(f"`battle`: `{name}` beats `flow`", meet("battle", name, "flow"), 80)
    costs = []
    for name in ("focus", "kite"):
        yield win_rate(
            f"`battle`: `lookahead` beats `{name}`", league := meet("battle", "lookahead", name), 70
        )
        costs.append(league.costs["one"])
    yield Row("`lookahead` in a tick of `battle`", "", "", max(costs), " µs", at_most=500)
    duels = {name: meet("duel", "lookahead", name) for name in OLDER}
    hardest = min(duels, key=lambda name: duels[name].standings["mean"].iloc[0])
    yield win_rate(f"`duel`: `lookahead` beats `{hardest}`, the hardest of the hunters", duels[hardest], 75)


def ingredients() -> Iterator[Row]:
    """Each strategy with one thing taken out."""
    for name, other, key, value in (
        ("focus", "flow", "gather", 0),
        ("focus", "flow", "by_value", False),
        ("focus", "flow", "no_overkill", False),
        ("kite", "focus", "dodge", 0),
        ("kite", "focus", "fear", 0),
        ("kite", "focus", "rest", 1),
        ("lookahead", "kite", "budget", 0),
    ):
        league = meet("battle", name, other, {f"{name}.{key}": value})
        yield win_rate(f"`battle`: `{name}` with `{key}` {str(value).lower()} beats `{other}`", league)


@sw.strategy(every=3000, compiled=True)
def forking(view: sw.SquadView, resets: int = 0, ticks: int = 0) -> NDArray[np.float64]:
    future = view.fork()
    for _ in range(resets):
        if ticks:
            future.step(ticks, "flow")
        future.reset()
    return np.zeros((len(view.ids), 2))


def forks() -> Iterator[Row]:
    duel = sw.Scenario.load("duel").replace(
        {"red.strategy": "flow", "blue.strategy": "flow", "time_limit": 10}
    )

    def search(resets: int, ticks: int) -> Any:
        scenario = duel.replace(
            {"red.strategy": "mine", "red.params.resets": resets, "red.params.ticks": ticks}
        )
        return lambda: sw.Match(scenario, strategies={"mine": forking}).step()

    def bare(ticks: int) -> Any:
        return functools.partial(run_batch, duel.replace({"time_limit": ticks / 30}), range(1000))

    resets, rollouts, long, short = best_times(search(20_000, 0), search(1000, 30), bare(31), bare(1))
    tick = (long - short) / 30_000
    yield Row(
        "A fork's `reset`",
        duration(resets / 20_000),
        f"a tick {duration(tick)}",
        resets / 20_000 / tick,
        at_most=3,
    )
    yield Row(
        "A rollout of 30 ticks, with its reset",
        duration(rollouts / 1000),
        f"30 ticks {duration(30 * tick)}",
        rollouts / 30_000 / tick,
        at_most=1.3,
    )


def rings(work: str, hunters: int, shapes: list[tuple[int, int]]) -> Row:
    chase, wins = (
        sw.Scenario.load("chase").replace({"prey.speed": 3, "hunters.count": hunters, "time_limit": 300}),
        [],
    )
    for side, width in shapes:
        floor = np.ones((side, side), bool)
        floor[width:-width, width:-width] = False
        wins.append(run_batch(chase.replace({"map": sw.Grid(floor)}), range(200, 210))["winner"] == 0)
    return Row(work, f"{np.size(wins)} matches", "", 100 * float(np.mean(wins)), "%", at_least=95)


def intercept() -> Row:
    """The worst of eight headings, for a runner at 0.8 times the speed that starts 20 cells away."""
    squads = {
        "hunters.count": 1,
        "hunters.spawn": [[190, 200]],
        "prey.spawn": [[210, 200]],
        "prey.speed": 2.4,
    }
    chase = sw.Scenario.load("chase").replace(
        squads | {"map": sw.Grid(np.ones((400, 400), bool)), "prey.strategy": "run"}
    )
    ratios = []
    for angle in np.arange(8) * math.pi / 4:
        heading = np.array([[math.cos(angle), math.sin(angle)]])
        played = sw.play(chase, strategies={"run": lambda view, heading=heading: heading}, record=True)
        assert played.replay is not None
        hunter, prey = played.replay.positions[0]
        times = np.arange(0, 60, 1 / 30)
        gaps = np.linalg.norm(prey + 2.4 * times[:, None] * heading - hunter, axis=1) - 0.6
        ratios.append(played.metrics["duration"] / times[(gaps <= 3 * times).argmax()])
    return Row(
        "`net` against a straight runner, at worst", "", "the best intercept", max(ratios), at_most=1.2
    )


def run() -> Iterator[Row]:
    yield from strength()
    yield win_rate("`battle`: `kite` beats `focus`", meet("battle", "kite", "focus"))
    yield from ingredients()
    yield from forks()
    yield rings(
        "2 `net` catch `trail` at equal speed, on rings of 16 to 128",
        2,
        [(side, width) for side in (16, 24, 48, 96, 128) for width in (1, 2)],
    )
    yield rings("3 do, round a large block", 3, [(48, 8), (72, 12), (112, 16)])
    yield intercept()
    for name in ("battle", "duel"):
        yield Row(
            f"The default league of `{name}`, on two workers",
            "",
            "",
            in_new_process(LEAGUE.format(name)),
            " s",
            at_most=240,
        )
