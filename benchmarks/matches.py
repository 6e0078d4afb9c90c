"""Whole `hunt` matches with 20 agents on 100 seeds, through `play`, set-up and results included. The peer is
Mesa's own boids example with 20 boids. Agents die as a match goes on, so living agent-ticks are given too.

For scaling, two swarms spawn anywhere on a generated city, at one agent to 26 cells, and nobody can die.
Each time is of 60 ticks, after 30 to settle."""

import copy
import functools
from collections.abc import Iterator

import numpy as np
from mesa.examples.basic.boid_flockers.model import BoidFlockers

import swarmai as sw

from .harness import Row, best_times, duration, require

SEEDS = range(100)
MESA_STEPS = 200


def play_all(scenario: sw.Scenario) -> None:
    for seed in SEEDS:
        sw.play(scenario, seed=seed)


def count_ticks(scenario: sw.Scenario) -> tuple[int, int]:
    """Ticks, and living agent-ticks, over all the seeds."""
    ticks = living = 0
    for seed in SEEDS:
        result = sw.play(scenario, seed=seed, record=True)
        require(result.metrics["outcome"] != "timeout", "the match was fought out")
        ticks += result.metrics["ticks"]
        living += np.count_nonzero(~np.isnan(result.replay.health[:-1]))
    return ticks, living


def against_mesa(strategy: str) -> Iterator[Row]:
    def mesa() -> None:
        model = BoidFlockers(population_size=20, seed=1)
        for _ in range(MESA_STEPS):
            model.step()

    scenario = sw.Scenario.load("hunt").replace({"swarm.count": 20, "swarm.strategy": strategy})
    ticks, living = count_ticks(scenario)
    ours, theirs = best_times(functools.partial(play_all, scenario), mesa)
    tick, step = ours / ticks, theirs / MESA_STEPS
    yield Row(
        f"A tick of hunt, {strategy}",
        f"{duration(tick)}; {living / ours / 1e6:.1f} million agent-ticks a second",
        f"Mesa {duration(step)}",
        step / tick,
        at_least=300,
    )


def crowd(agents: int, side: int, strategy: str) -> sw.Match:
    squad = {"count": agents // 2, "strategy": strategy, "spawn": "anywhere", "health": 1e9}
    match = sw.Match(sw.Scenario({"map": sw.maps.city(side, side), "squads": {"red": squad, "blue": squad}}))
    match.step(30)
    return match


def scaling(strategy: str) -> Row:
    matches = crowd(1_000, 162, strategy), crowd(10_000, 512, strategy)
    copies = [[copy.copy(match) for _ in range(5)] for match in matches]
    small, large = best_times(*(lambda unplayed=iter(each): next(unplayed).step(60) for each in copies))  # noqa: B008
    return Row(
        f"A tick of 10,000 agents on 512², {strategy}",
        duration(large / 60),
        f"1,000 on 162²: {duration(small / 60)}",
        large / small,
        at_most=15,
    )


def run() -> Iterator[Row]:
    for strategy in ("astar", "diffusion", "flow"):
        yield from against_mesa(strategy)
    for strategy in ("diffusion", "flow", "trail"):
        yield scaling(strategy)
