import pytest

import swarmai as sw

DUEL = sw.Scenario.load("duel")
HILL = DUEL.replace({"zones.hill": {"area": "center", "hold": 5}, "red.goal": "hill"})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"red.goal": "hil"}, 'red.goal: unknown squad or zone "hil"; did you mean "hill"'),
        ({"zones.hill": None}, 'red.goal: unknown squad or zone "hill"'),
        ({"red.goal": "red"}, "red.goal is the squad itself"),
        ({"zones.hill.area": [2, 2, 2, 2]}, r"zones.hill.area \[2, 2, 2, 2\] has no floor"),
        ({"zones.hill.area": [40, 2, 20, 2]}, "zones.hill.area .* outside the map"),
        ({"zones.hill.area": "middle"}, "region for zones.hill.area"),
        ({"zones.hill.area": None}, "zones.hill needs an area"),
        ({"zones.hill.arrivals": 1.5}, "zones.hill.arrivals must be a whole number"),
        ({"zones.hill.hld": 1}, 'did you mean "zones.hill.hold"'),
        ({"zones.hil.hold": 1}, 'unknown zone "hil"; did you mean "hill"'),
        ({"zones.hill.team": "read"}, 'zones.hill.team: unknown team "read"'),
        ({"zones.hill.squad": "read"}, 'zones.hill.squad: unknown squad "read"'),
        ({"zones.hill.team": "red", "zones.hill.squad": "blue"}, "nobody could score"),
        ({"zones.red": {"area": "top", "hold": 1}}, 'a zone and a squad are both called "red"'),
        ({"timeout_winner": "hill"}, 'timeout_winner: unknown team "hill"'),
        ({"red.enter": -1}, "red.enter must be at least 0"),
        ({"red.vital": "yes"}, "red.vital must be true or false"),
        ({"fog": 1}, "fog must be true or false"),
        ({"red.vision": float("nan")}, "red.vision must"),
        ({f"zones.z{i}": {"area": "top", "hold": 1} for i in range(64)}, "65 zones .* limit of 64"),
        ({"fog": True} | {f"squads.s{i}": {} for i in range(31)}, "33 teams .* limit of 32 under fog"),
    ],
)
def test_mistakes_are_named_before_any_match(changes, message):
    with pytest.raises(ValueError, match=message):
        HILL.replace(changes)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("fog", True),
        ("red.vision", 4),
        ("units.swarmer.vision", 4),
        ("red.vital", True),
        ("red.enter", 3),
        ("red.goal", "blue"),
        ("zones.hill", {"area": [0, 0, 2, 2], "arrivals": 2, "team": "red"}),
    ],
)
def test_each_key_is_saved_and_can_be_removed(tmp_path, key, value):
    changed = DUEL.replace({key: value})
    changed.save(tmp_path / "changed.toml")
    assert sw.Scenario.load(tmp_path / "changed.toml") == changed != DUEL
    assert changed.replace({key: None}) == DUEL


def test_values_in_force():
    assert [HILL[f"zones.hill.{key}"] for key in ("hold", "arrivals", "team")] == [5, 0, None]
    assert [HILL[key] for key in ("fog", "blue.goal", "blue.enter", "blue.vital")] == [False, None, 0, False]
    assert HILL.replace({"red.sight": 4})["red.vision"] == 4
    assert HILL.replace({"red.sight": 4, "units.swarmer.vision": 7})["red.vision"] == 7


def test_squads_called_zones_and_fog_keep_their_keys():
    squads = {"zones": {}, "fog": {}}
    scenario = sw.Scenario({"map": "yard", "squads": squads, "zones": {"hill": {"area": "top", "hold": 1}}})
    changes = {"zones.count": 3, "zones.flock.cohesion": 1, "fog.count": 2, "zones.hill.hold": 4, "fog": True}
    changed = scenario.replace(changes)
    assert {key: changed[key] for key in changes} == changes
