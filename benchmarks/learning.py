"""Agent-steps a second through PettingZoo's parallel interface, beside its own `pursuit` at the default
settings (8 pursuers; it needs pygame).

Both get random actions, drawn beforehand, for one tick a step. The time covers building each step's
dictionary of actions, `step` and `reset`, and only agents that act are counted.
"""

import importlib
from collections.abc import Iterator
from typing import Any

import swarmai as sw

from .harness import Row, best_times, require

ACTIONS = 64  # sets, used in turn


class Loop:
    """Plays the same steps in every round, and counts the agent-steps."""

    def __init__(self, env: Any, steps: int) -> None:
        self.env, self.steps, self.agent_steps = env, steps, 0
        space = env.action_space(env.possible_agents[0])
        space.seed(0)
        self.actions = [{agent: space.sample() for agent in env.possible_agents} for _ in range(ACTIONS)]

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


def run() -> Iterator[Row]:
    pursuit = importlib.import_module("pettingzoo.sisl.pursuit.pursuit")
    crowd = sw.Scenario.load("duel").replace({"red.count": 250, "blue.count": 250})
    ours = {
        "`hunt`, 8 learners": Loop(sw.rl.parallel_env("hunt", squads="swarm"), 6000),
        "`pacman`, 4 learners": Loop(sw.rl.parallel_env("pacman", squads="ghosts"), 6000),
        "`duel`, 8 learners against diffusion": Loop(sw.rl.parallel_env("duel", squads="red"), 6000),
        "`duel`, 500 learners in self-play": Loop(sw.rl.parallel_env(crowd, squads=["red", "blue"]), 200),
    }
    peer = Loop(pursuit.parallel_env(), 250)
    peer_time, *times = best_times(peer, *ours.values())
    peer_rate = peer.agent_steps / peer_time
    for (work, loop), seconds in zip(ours.items(), times, strict=True):
        rate = loop.agent_steps / seconds
        yield Row(work, f"{rate:,.0f} a second", f"pursuit {peer_rate:,.0f}", rate / peer_rate, at_least=20)
