"""view.attack, and the facts about units."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, at, events, field, record, stage, timeless

BOTH_WAYS = pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
SHOOTER = {"unit": "gunner", "strategy": "mine", "shot.pause": 0} | at(5, 5)


def gallery(**changes):
    """Agent 0 shoots. 1 is a friend, 2 a near enemy and 3 a far one."""
    scenario = stage(
        field(20, 11),
        4,
        gun=SHOOTER,
        friend=DUMMY | at(1, 1) | {"team": "gun"},
        near=DUMMY | at(5, 8) | {"team": "them"},
        far=DUMMY | at(12, 5) | {"team": "them"},
    )
    return scenario.replace(changes)


def aiming(view, target=3.0, until=1000):
    if view.tick < until:
        view.attack(target)
    return np.zeros((len(view.ids), 2))


def victims(scenario, compiled=False):
    return events(record(scenario, mine=sw.strategy(aiming, compiled=compiled)), "hit")["other"].tolist()


@BOTH_WAYS
def test_an_agent_attacks_only_its_aim_until_the_next_call(compiled):
    assert set(victims(gallery(), compiled)) == {3}
    assert victims(gallery(**{"gun.params.target": -1}), compiled) == []
    assert set(victims(gallery(**{"gun.params.until": 0}), compiled)) == {2}
    first_far_then_near = victims(gallery(**{"gun.params.until": 30}), compiled)
    assert (first_far_then_near[0], first_far_then_near[-1]) == (3, 2)


def test_an_aim_out_of_range_is_not_swapped_for_another():
    assert victims(gallery(**{"gun.sight": 5})) == []


def test_a_striker_ignores_a_touching_enemy_that_is_not_its_aim():
    beside = {"gun.melee.damage": 5, "gun.shot.damage": 0, "near.spawn": [5, 5, 1, 1], "near.solid": False}
    assert victims(gallery(**beside)) == []
    assert set(victims(gallery(**beside, **{"gun.params.target": 2}))) == {2}


def test_an_aim_does_not_wait_for_a_volley():
    assert set(victims(gallery(**{"gun.shot.volley": 100}))) == {3}


def test_the_replay_says_who_aims_at_whom():
    aims = events(record(gallery(**{"gun.params.until": 30}), mine=aiming), "aim")
    assert [other for other in aims["other"] if other >= 0] == [3, 2]


@BOTH_WAYS
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gun.params.target": 1}, "1, which is a friend"),
        ({"gun.params.target": 0}, "0, which is a friend"),
        ({"gun.params.target": 4}, "no enemy that the team knows of"),
        ({"gun.params.target": -2}, "no enemy that the team knows of"),
        ({"gun.params.target": 2.5}, "must be whole numbers"),
        ({"fog": True, "gun.vision": 4}, "3, which is no enemy that the team knows of"),
        ({"far.enter": 2}, "3, which is no enemy that the team knows of"),
    ],
)
def test_a_wrong_target_is_refused_with_the_match_as_it_was(compiled, changes, message):
    match = sw.Match(gallery(**changes), strategies={"mine": sw.strategy(aiming, compiled=compiled)})
    before = timeless(match.metrics)
    with pytest.raises(ValueError, match=message):
        match.step()
    assert timeless(match.metrics) == before


@pytest.mark.parametrize("target", [None, "near", True, np.nan, [2, 3], [[2]]])
def test_what_is_no_id_at_all_is_refused(target):
    with pytest.raises((TypeError, ValueError), match="attack"):
        sw.play(gallery(), strategies={"mine": lambda view: aiming(view, target)})


def test_a_target_that_has_died_is_no_error():
    assert victims(gallery(**{"far.health": 10})) == [3]


def test_range_is_the_distance_at_which_an_agent_can_hurt():
    seen = {}

    def look(view):
        seen.update(own=view, enemies=view.enemies)
        return np.zeros((len(view.ids), 2))

    sw.play(
        gallery(**{"near.melee.damage": 7, "far.radius": 0.5, "time_limit": 0.1}), strategies={"mine": look}
    )
    own, enemies = seen["own"], seen["enemies"]
    assert (own.ranges[0], own.damage[0], own.full_health[0]) == (10, 10, 100)
    np.testing.assert_allclose(enemies.radii, [0.3, 0.5])
    np.testing.assert_allclose(enemies.ranges, [0.7, 0], atol=1e-3)
    assert enemies.damage.tolist() == [7, 0]
