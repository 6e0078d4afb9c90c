"""Agent-steps a second, beside MAgent2's `battle` through its raw arrays, on one thread unless stated.

MAgent2 is timed at three sizes, and the fastest counts. It gets random actions, drawn beforehand. Ours get
those too, or follow the route in their observations, so that they fight, die and start again. A step is one
tick. The time covers observations, rewards and resets, and only living agents are counted. Every round plays
the same steps, so the best finds the map's distances in the cache, as a long training run does.
"""

import importlib
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

import swarmai as sw

from .harness import Row, best_times, require

ACTIONS = 64  # sets, used in turn
BATTLE_SIZES = (45, 64, 90)  # of the map; the first is the default


class Battle:
    def __init__(self, size: int) -> None:
        os.environ["OMP_NUM_THREADS"] = "1"  # read when its library loads
        self.env = importlib.import_module("magent2.environments.battle.battle").parallel_env(map_size=size)
        self.agents, self.agent_steps = len(self.env.possible_agents), 0
        choices = self.env.action_space(self.env.possible_agents[0]).n
        self.actions = np.random.default_rng(0).integers(choices, size=(ACTIONS, self.agents), dtype=np.int32)

    def __call__(self) -> None:
        world, teams = self.env.env, self.env.handles
        world.reset()
        self.env.generate_map()
        self.agent_steps = 0
        for step in range(100_000 // self.agents):
            for team in teams:
                views, _ = world.get_observation(team)
                world.set_action(team, self.actions[step % ACTIONS, : len(views)])
                self.agent_steps += len(views)
            world.step()
            rewards = [world.get_reward(team) for team in teams]
            world.clear_dead()
        require(len(rewards[-1]) == len(views) > 0, "a reward for each agent that acted")


class Vector:
    def __init__(self, env: Any, steps: int, *, follows: bool = False) -> None:
        self.env, self.steps, self.follows, self.agent_steps = env, steps, follows, 0
        self.actions = np.random.default_rng(0).uniform(-1, 1, (ACTIONS, env.num_envs, 2)).astype(np.float32)

    def __call__(self) -> None:
        observations, infos = self.env.reset(seed=0)
        self.agent_steps = 0
        for step in range(self.steps):
            self.agent_steps += np.count_nonzero(infos["alive"])
            actions = observations[:, 9:11] if self.follows else self.actions[step % ACTIONS]
            observations, _, _, _, infos = self.env.step(actions)
        require((observations.any(axis=1) == infos["alive"]).all(), "an observation for each living agent")


class Parallel:
    def __init__(self, env: Any, steps: int) -> None:
        self.env, self.steps, self.agent_steps = env, steps, 0
        drawn = np.random.default_rng(0).uniform(-1, 1, (ACTIONS, len(env.possible_agents), 2))
        self.actions = [dict(zip(env.possible_agents, one, strict=True)) for one in drawn]

    def __call__(self) -> None:
        env = self.env
        env.reset(seed=0)
        self.agent_steps = 0
        for step in range(self.steps):
            if not env.agents:
                env.reset()
            drawn = self.actions[step % ACTIONS]
            actions = {agent: drawn[agent] for agent in env.agents}
            observations = env.step(actions)[0]
            self.agent_steps += len(actions)
        require(observations.keys() == actions.keys(), "an observation for each agent that acted")


def rates(*loops: Any) -> list[float]:
    return [loop.agent_steps / seconds for loop, seconds in zip(loops, best_times(*loops), strict=True)]


def hunt(**options: Any) -> Any:
    return sw.rl.vector_env("hunt", squads="swarm", **options)


def duel(**options: Any) -> Any:
    return sw.rl.vector_env("duel", squads=["red", "blue"], **options)


def one_thread() -> Iterator[Row]:
    crowd = sw.Scenario.load("duel").replace({"red.count": 250, "blue.count": 250})
    ours = {
        "`hunt`, 8 learners, 64 matches": (Vector(hunt(), 800), 1.5),
        "The same, following routes": (Vector(hunt(), 1500, follows=True), 1.5),
        "`duel` in self-play, 64 matches": (Vector(duel(), 400), 1.5),
        "The same, following routes ": (Vector(duel(), 800, follows=True), 1.5),
        "The same, on 40 maps": (Vector(duel(maps=sw.maps.suite(40)), 800, follows=True), 1.5),
        "`duel`, 500 learners in self-play, 1 match": (
            Vector(sw.rl.vector_env(crowd, squads=["red", "blue"], matches=1), 200),
            None,
        ),
        "`hunt` through `parallel_env`": (Parallel(sw.rl.parallel_env("hunt", squads="swarm"), 3000), None),
    }
    battles = [Battle(size) for size in BATTLE_SIZES]
    measured = rates(*battles, *(loop for loop, _ in ours.values()))
    peer_rate, agents = max(zip(measured, (battle.agents for battle in battles), strict=False))
    peer = f"MAgent2 with {agents} agents {peer_rate:,.0f}"
    for (work, (_, target)), rate in zip(ours.items(), measured[len(battles) :], strict=True):
        yield Row(work.strip(), f"{rate:,.0f} a second", peer, rate / peer_rate, at_least=target)


def two_workers() -> Iterator[Row]:
    for name, make in (("`hunt`", hunt), ("`duel`", duel)):
        for matches, target in ((64, None), (512, 1.7)):
            one, two = rates(
                *(Vector(make(matches=matches, workers=n), 100 if matches > 64 else 400) for n in (1, 2))
            )
            work = f"{name}, {matches} matches, two workers"
            yield Row(work, f"{two:,.0f} a second", f"one worker {one:,.0f}", two / one, at_least=target)


def run() -> Iterator[Row]:
    yield from one_thread()
    yield from two_workers()
