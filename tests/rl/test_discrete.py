"""Discrete actions with a mask, and traits."""

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

import swarmai as sw
from tests.match.stage import DUMMY, at, events, field, stage

GALLERY = stage(
    field(20, 11),
    3,
    gun={"unit": "gunner"} | at(5, 5),
    near=DUMMY | at(5, 8) | {"team": "them", "health": 200},
    far=DUMMY | at(12, 5) | {"team": "them", "health": 400, "radius": 0.6},
)
OPTIONS = {"actions": "discrete", "traits": True, "ticks_per_step": 5}


def played(action):
    env = sw.rl.parallel_env(GALLERY, squads="gun", record=True, **OPTIONS)
    env.reset(seed=0)
    while env.agents:
        env.step({"gun_0": action})
    return env.match.replay


def greedy(observations, masks):
    """Attacks the nearest that it may, and otherwise follows the route."""
    octant = np.round(np.arctan2(observations[:, 10], observations[:, 9]) / (np.pi / 4)).astype(int) % 8
    return np.where(masks[:, 9:].any(axis=1), 9 + masks[:, 9:].argmax(axis=1), 1 + octant)


@pytest.mark.parametrize(("action", "victims"), [(0, set()), (9, {1}), (10, {2}), (11, set())])
def test_an_attack_is_on_the_enemy_observed_in_that_place(action, victims):
    assert set(events(played(action), "hit")["other"]) == victims


@pytest.mark.parametrize(("action", "way"), [(1, (1, 0)), (2, (1, 1)), (5, (-1, 0)), (7, (0, -1))])
def test_moves_go_clockwise_from_east_and_hold_fire(action, way):
    replay = played(action)
    assert tuple(np.sign(replay.positions[10, 0] - replay.positions[0, 0])) == way
    assert events(replay, "shot").empty


def test_the_mask_and_the_traits():
    observations, infos = sw.rl.vector_env(GALLERY, squads="gun", matches=1, **OPTIONS).reset(seed=0)
    assert infos["action_mask"].tolist() == [[True] * 11 + [False] * 2]
    traits = observations[0, 122:].reshape(9, 5)
    np.testing.assert_allclose(traits[0], [1, 0.5, 1, 1, 0.25])
    np.testing.assert_allclose(traits[5:7], [[3 / 3.6, 0.5, 0, 0, 0.5], [3 / 3.6, 1, 0, 0, 1]], rtol=1e-6)
    assert not traits[[1, 2, 3, 4, 7, 8]].any()


@pytest.mark.parametrize("actions", [[13], [-1], [0.5], [np.nan], [[1, 0]]])
def test_a_wrong_action_is_refused(actions):
    env = sw.rl.vector_env(GALLERY, squads="gun", matches=1, **OPTIONS)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(actions)
    env.step([0])


def test_a_policy_plays_the_same_match_as_a_strategy():
    env = sw.rl.vector_env("battle", squads="red", matches=1, **OPTIONS)
    observations, infos = env.reset(seed=3)
    while "final_info" not in infos:
        observations, *_, infos = env.step(greedy(observations, infos["action_mask"]))
    scenario = sw.Scenario.load("battle").replace({"red.strategy": "policy"})
    metrics = sw.play(scenario, seed=3, strategies={"policy": sw.rl.as_strategy(greedy, **OPTIONS)}).metrics
    assert metrics["red_soldiers.damage_dealt"] > 0
    assert metrics["state_hash"] == infos["final_info"]["metrics"][0]["state_hash"]


def test_it_keeps_to_pettingzoos_interface():
    env = sw.rl.parallel_env("battle", squads="red", **OPTIONS)
    parallel_api_test(env, num_cycles=120)
    assert env.match.tick > 0
