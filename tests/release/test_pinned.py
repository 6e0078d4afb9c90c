"""The defaults, units, maps and scenarios of release 1.0.0. More may come; none may change."""

import math

import pytest

import swarmai as sw
from tests.release.stored import make, pinned

PINNED = pinned("defaults")
BARE = sw.Scenario({"map": "yard", "units": {"bare": {}}, "squads": {"one": {"unit": "bare"}}})


def assert_squad(scenario, squad, own):
    expected = PINNED["defaults"] | own
    assert {key: scenario[f"{squad}.{key}"] for key in expected} == expected


def assert_scenario(scenario, facts):
    assert make.map_facts(scenario.grid) == facts["map"]
    assert (scenario["time_limit"], scenario.squads) == (facts["time_limit"], tuple(facts["squads"]))
    for squad, own in facts["squads"].items():
        assert_squad(scenario, squad, own)


def test_the_defaults_of_a_unit_a_squad_and_a_scenario():
    assert_squad(BARE, "one", {})
    assert_scenario(sw.Scenario({"map": "yard", "squads": {"one": {}}}), PINNED["unstated"])


@pytest.mark.parametrize("key", PINNED["ranges"])
def test_the_range_of_a_parameter(key):
    kind, low, high = PINNED["ranges"][key]
    for end, outwards in ((low, -1), (high, 1)):
        assert BARE.replace({f"one.{key}": end})[f"one.{key}"] == end
        beyond = end + outwards if kind == "WHOLE" else math.nextafter(end, outwards * math.inf)
        with pytest.raises(ValueError, match="must be at"):
            BARE.replace({f"one.{key}": beyond})


@pytest.mark.parametrize("name", PINNED["strategies"])
def test_the_defaults_of_a_strategy(name):
    assert_squad(BARE.replace({"one.strategy": name}), "one", PINNED["strategies"][name])


@pytest.mark.parametrize("name", PINNED["units"])
def test_a_built_in_unit(name):
    assert_squad(BARE.replace({"one.unit": name}), "one", PINNED["units"][name])


@pytest.mark.parametrize("name", PINNED["maps"])
def test_a_built_in_map(name):
    assert make.map_facts(sw.Grid.load(name)) == PINNED["maps"][name]


@pytest.mark.parametrize("name", PINNED["scenarios"])
def test_a_built_in_scenario(name):
    assert_scenario(sw.Scenario.load(name), PINNED["scenarios"][name])
