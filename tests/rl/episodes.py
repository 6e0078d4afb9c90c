"""Small scenarios, and ways to play them."""

import numpy as np

import swarmai as sw

ROUTE = slice(9, 11)
KILLER = {"unit": "swarmer", "radius": 2, "speed": 0, "melee": {"windup": 0, "damage": 100}}


def arena(rows, time_limit=10, **squads):
    """Squads of one unarmed agent that stands, unless they say otherwise. `at` is a cell."""
    tables = {}
    for name, squad in squads.items():
        own = {key: value for key, value in squad.items() if key != "at"}
        place = {"spawn": [*squad["at"], 1, 1]} if "at" in squad else {}
        tables[name] = {"unit": "runner", "count": 1, "strategy": "hold"} | place | own
    return sw.Scenario({"map": sw.Grid.from_text(rows), "time_limit": time_limit, "squads": tables})


def chase(env, observations):
    return {agent: observations[agent][ROUTE] for agent in env.agents}


def stand(env, observations):
    return dict.fromkeys(env.agents, (0, 0))


def steps(env, seed, policy=chase):
    """What each step of an episode returns."""
    observations, _ = env.reset(seed=seed)
    while env.agents:
        result = env.step(policy(env, observations))
        observations = result[0]
        yield result


def vector_steps(env, seed, count):
    """The observations, the actions and what `step` returns, for agents that roughly follow their routes."""
    observations, _ = env.reset(seed=seed)
    noise = np.random.default_rng(seed if isinstance(seed, int) else 0)
    for _ in range(count):
        actions = observations[:, ROUTE] + noise.normal(0, 0.3, (len(observations), 2))
        result = env.step(actions)
        yield observations, actions, result
        observations = result[0]


def transcript(results):
    """Steps in a form that compares with ==."""
    return [({agent: row.tobytes() for agent, row in step[0].items()}, *step[1:]) for step in results]
