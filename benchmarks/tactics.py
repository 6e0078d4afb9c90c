"""Whole matches on 100 seeds, through `play`, divided by their living agent-ticks. The Python strategy
returns an array that it has ready, so its cost is all overhead: it is timed against the same squad on `hold`,
for 3,000 ticks."""

import functools
from collections.abc import Iterator

import numpy as np

import swarmai as sw

from .harness import Row, best_times, duration, require
from .matches import count_ticks, play_all


def warband() -> Row:
    scenarios = sw.Scenario.load("warband"), sw.Scenario.load("hunt").replace({"swarm.count": 20})
    seconds = best_times(*(functools.partial(play_all, scenario) for scenario in scenarios))
    ours, hunt = (time / count_ticks(scenario)[1] for time, scenario in zip(seconds, scenarios, strict=True))
    return Row(
        "An agent-tick of warband", duration(ours), f"hunt with 20: {duration(hunt)}", ours / hunt, at_most=3
    )


def python_strategy() -> Row:
    held = sw.Scenario.load("hunt").replace(
        {"swarm.count": 20, "swarm.strategy": "hold", "character.strategy": "hold", "time_limit": 100}
    )
    directed, still = held.replace({"swarm.strategy": "still"}), np.zeros((20, 2))
    play = functools.partial(sw.play, directed, strategies={"still": lambda view: still})
    require(play().metrics["ticks"] == 3000, "the match ran to its limit")
    ours, built_in = (seconds / 3000 for seconds in best_times(play, functools.partial(sw.play, held)))
    added = (ours - built_in) * 1e6
    return Row(
        "A tick with a Python strategy",
        duration(ours),
        f"hold: {duration(built_in)}",
        added,
        " µs more",
        at_most=10,
    )


def run() -> Iterator[Row]:
    yield warband()
    yield python_strategy()
