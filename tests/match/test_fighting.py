"""focus, kite and lookahead. benchmarks/fights.py measures them on many maps."""

import copy
import pickle

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, at, events, field, record, stage

BATTLE = sw.Scenario.load("battle")
GUN = {"unit": "gunner", "shot.pause": 0, "invulnerable": 0}


def wins(red, blue, maps):
    scenario = BATTLE.replace({"red.strategy": red, "blue.strategy": blue})
    grids = sw.maps.suite(maps, seed=5).values()
    return np.mean([sw.play(scenario.replace({"map": grid})).metrics["winner"] == "red" for grid in grids])


def test_a_teams_name_stands_for_its_squads():
    changed = BATTLE.replace({"red.strategy": "kite"})
    assert (
        changed["red_soldiers.strategy"]
        == changed["red_bowmen.strategy"]
        == changed["red.strategy"]
        == "kite"
    )
    assert changed["blue.strategy"] == "flow"
    with pytest.raises(ValueError, match=r"red_soldiers\.count"):
        changed["red.count"]


@pytest.mark.parametrize(
    ("red", "blue", "maps"), [("focus", "flow", 20), ("kite", "flow", 10), ("lookahead", "kite", 5)]
)
def test_each_beats_a_simpler_one(red, blue, maps):
    assert wins(red, blue, maps) >= 0.7


@pytest.mark.parametrize(("no_overkill", "shots"), [(True, {1}), (False, {4})])
def test_focus_wastes_no_shots_on_an_enemy_that_will_die(no_overkill, shots):
    scenario = stage(
        field(12, 12),
        0.1,
        guns=GUN | {"count": 4, "strategy": "focus", "focus.no_overkill": no_overkill} | at(2, 5, 1, 2),
        weak=DUMMY | {"health": 5, "radius": 0.7, "team": "them"} | at(6, 4),
        strong=DUMMY | {"health": 500, "radius": 0.7, "team": "them"} | at(6, 7),
    )
    assert {(events(record(scenario), "shot")["other"] == 4).sum()} == shots


def test_focus_goes_for_the_most_damage_for_its_health():
    scenario = stage(
        field(12, 12),
        0.1,
        gun=GUN | {"strategy": "focus"} | at(2, 5),
        mild=DUMMY | {"health": 50, "melee.damage": 1, "team": "them"} | at(4, 4),
        fierce=DUMMY | {"health": 50, "melee.damage": 30, "team": "them"} | at(6, 7),
    )
    assert events(record(scenario), "shot")["other"].tolist() == [2]
    assert events(record(scenario.replace({"gun.focus.by_value": False})), "shot")["other"].tolist() == [1]


@pytest.mark.parametrize("enemy", [{"unit": "troll"}, GUN | {"health": 200, "shot.speed": 8, "standoff": 9}])
def test_kite_is_hurt_less_than_focus(enemy):
    scenario = stage(field(40, 40), 60, gun=GUN | at(10, 20), enemy=enemy | {"strategy": "flow"} | at(30, 20))
    taken = [
        sw.play(scenario.replace({"gun.strategy": name})).metrics["enemy.damage_dealt"]
        for name in ("kite", "focus")
    ]
    assert taken[0] < taken[1] / 2


def test_two_kiters_do_not_stand_off_for_ever():
    scenario = stage(
        field(30, 30),
        180,
        red=GUN | {"strategy": "kite"} | at(2, 2),
        blue=GUN | {"strategy": "kite"} | at(27, 27),
    )
    assert sw.play(scenario).metrics["outcome"] != "timeout"


def test_with_no_budget_lookahead_plays_kite():
    kite = sw.play(BATTLE.replace({"red.strategy": "kite"})).metrics
    idle = sw.play(BATTLE.replace({"red.strategy": "lookahead", "red.lookahead.budget": 0})).metrics
    assert kite["state_hash"] == idle["state_hash"]


@pytest.mark.parametrize("fog", [False, True])
def test_a_copy_of_a_search_goes_on_alike(fog):
    match = sw.Match(BATTLE.replace({"red.strategy": "lookahead", "fog": fog}), record=True)
    match.step(310)
    matches = [match, copy.copy(match), pickle.loads(pickle.dumps(match))]
    for one in matches:
        one.step(150)
    assert match.metrics["red_bowmen.damage_dealt"] > 0
    assert len({one.metrics["state_hash"] for one in matches}) == 1
