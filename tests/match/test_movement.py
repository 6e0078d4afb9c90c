"""One mover serves every controller, at any speed."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, at, events, field, going, overlaps_terrain, record, stage


@pytest.mark.parametrize("speed", [3, 20, 100])
def test_nobody_passes_full_speed_even_round_corners(speed):
    duel = sw.Scenario.load("duel").replace({"red.speed": speed, "blue.speed": speed})
    for seed in range(4):
        replay = sw.play(duel, seed=seed, record=True).replay
        speeds = 30 * np.linalg.norm(np.diff(replay.positions, axis=0), axis=2)
        assert 0.99 * speed < np.nanmax(speeds) <= speed * 1.0002
        assert not overlaps_terrain(replay, 0.3)


@pytest.mark.parametrize("speed", [9, 30, 240])
@pytest.mark.parametrize("fog", [False, True])
def test_enemies_that_meet_in_a_corridor_always_touch(speed, fog):
    squad = {"speed": speed, "melee.windup": 0, "health": 1e6}
    east, west = squad | {"strategy": "east"} | at(0, 0, 4), squad | {"strategy": "west"} | at(26, 0, 4)
    scenario = stage(field(30, 1), 3, east=east, west=west).replace({"fog": fog})
    for seed in range(40):
        replay = record(scenario, seed, east=going(1, 0), west=going(-1, 0))
        assert set(events(replay, "hit")["agent"]) == {0, 1}


def test_a_fast_agent_arrives_in_a_zone_that_it_crosses_within_a_tick():
    runner = PLAIN | {"strategy": "east", "speed": 240} | at(0, 0)
    scenario = stage(field(30, 1), 1, runner=runner)
    for x in range(5, 13):
        gate = scenario.replace({"zones.gate": {"area": [x, 0, 1, 1], "arrivals": 1}})
        assert sw.play(gate, strategies={"east": going(1, 0)}).metrics["reason"] == "arrivals"


def test_a_slow_squad_is_not_disturbed_by_the_substeps_of_a_fast_one():
    def walk(speed):
        slow = {"count": 5, "strategy": "east", "wander.weight": 1, "smoothing": 4} | at(0, 10, 3, 3)
        fast = DUMMY | {"speed": speed, "team": "slow"} | at(39, 0)
        return record(stage(field(40, 20), 1, slow=slow, fast=fast), east=going(1, 0)).positions[:, :5]

    np.testing.assert_allclose(walk(240), walk(3), atol=0.01)
