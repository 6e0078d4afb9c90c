"""The environment on the random scenarios of the match's tests."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.match.test_fuzz import erratic, scenarios
from tests.rl.episodes import steps


@given(
    scenario=scenarios(),
    neighbors=st.integers(0, 64),
    direction=st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2),
)
def test_any_scenario_keeps_observations_and_rewards_in_their_ranges(scenario, neighbors, direction):
    options = {"neighbors": neighbors, "ticks_per_step": 9, "strategies": {"erratic": erratic}}
    env = sw.rl.parallel_env(scenario, squads="a", **options)
    for observations, rewards, *_ in steps(env, 0, lambda env, _: dict.fromkeys(env.agents, direction)):
        assert np.abs(list(observations.values())).max() <= 1
        assert all(-1 - 1e-6 <= reward <= 2 + 1e-6 for reward in rewards.values())
        assert env.state_space.contains(env.state())
