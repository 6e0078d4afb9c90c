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

    np.testing.assert_array_equal(walk(240), walk(3))


@pytest.mark.parametrize(("speed", "bystander"), [(3, 3), (3, 240), (60, 3)])
def test_a_gunner_that_pauses_for_as_long_as_it_reloads_never_moves_again(speed, bystander):
    gunner = {"unit": "gunner", "strategy": "east", "speed": speed, "shot.reload": 0.1, "shot.pause": 0.1}
    foe = DUMMY | {"speed": bystander} | at(9, 0)
    replay = record(stage(field(30, 1), 3, gunner=gunner | at(0, 0), foe=foe), east=going(1, 0))
    assert np.ptp(replay.positions[1:, 0, 0]) == 0


def test_fog_hides_where_a_fast_enemy_went_within_a_tick(tmp_path):
    seen = []

    def watch(view):
        seen.extend(view.enemies.positions[:, 0] - view.positions[0, 0])
        return [[0, 0]]

    squads = {
        "red": {"strategy": "watch", "vision": 3} | at(0, 0),
        "blue": {"strategy": "east", "speed": 240} | at(2, 0),
    }
    replay = record(stage(field(99, 1), 0.2, **squads).replace({"fog": True}), watch=watch, east=going(1, 0))
    assert 2.5 < max(seen) < 3
    replay.save(tmp_path / "fast.npz")
    assert sw.Replay.load(tmp_path / "fast.npz").knowledge("red", 6).ages[1] > 0
