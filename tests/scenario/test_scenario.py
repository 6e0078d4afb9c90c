import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from swarmai import fuzzy
from swarmai._simulation.scenario import freeze, label, scenario_to_document, schema

HUNT = sw.Scenario.load("hunt")


def rules(inputs=("health",), outputs=("want",), high=1):
    variable = fuzzy.Variable((0, high), {"high": fuzzy.RightShoulder(0, high)})
    text = [f"if {inputs[0]} is high then {output} is high" for output in outputs]
    return fuzzy.System(
        inputs=dict.fromkeys(inputs, variable), outputs=dict.fromkeys(outputs, variable), rules=text
    )


def test_replace_leaves_the_original_alone():
    changed = HUNT.replace({"swarm.count": np.int64(12), "swarm.diffusion": {"transmit": 1}, "time_limit": 5})
    assert (changed["swarm.count"], changed["swarm.diffusion.transmit"], changed["time_limit"]) == (12, 1, 5)
    assert sw.Scenario.load("hunt") == HUNT != changed
    with pytest.raises(AttributeError, match="never changes"):
        HUNT.squads = ()


def test_a_squad_overrides_its_unit_which_overrides_its_base():
    changes = {
        "units.sprinter": {"base": "goblin", "speed": 9, "health": 5},
        "units.goblin.jump": 7,
        "swarm.unit": "sprinter",
        "swarm.health": 6,
    }
    scenario = HUNT.replace(changes)
    assert [scenario[f"swarm.{key}"] for key in ("health", "speed", "jump", "radius")] == [6, 9, 7, 0.25]
    assert scenario["units.sprinter.health"] == scenario.replace({"swarm.health": None})["swarm.health"] == 5


def test_squads_can_be_added_and_removed():
    scenario = HUNT.replace({"squads.allies": {"team": "swarm", "count": 2}, "squads.character": None})
    assert (scenario.squads, scenario.teams) == (("swarm", "allies"), ("swarm",))


def test_equal_scenarios_hash_alike_and_survive_pickling():
    scenario = HUNT.replace({"map": sw.maps.yard(30, 20, seed=1), "swarm.target.choice": rules()})
    twin = pickle.loads(pickle.dumps(scenario))
    assert twin == scenario
    assert hash(twin) == hash(scenario)
    assert HUNT.replace({"swarm.speed": 3}) == HUNT


def test_every_parameter_can_be_set_frozen_and_read():
    for key in schema.SQUAD.keys:
        frozen = freeze(f"swarm.{key}", HUNT[f"swarm.{key}"])
        assert HUNT.replace({f"swarm.{key}": frozen}) == HUNT
        assert label(frozen) == ("null" if key == "goal" else HUNT[f"swarm.{key}"])


def test_no_parameter_shares_a_name_with_a_metric():
    assert not {metric.name for metric in schema.METRICS} & set(schema.SQUAD.keys)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"swarm.cuont": 3}, 'unknown key "swarm.cuont"; did you mean "swarm.count"'),
        ({"swarm.Count": 3}, 'did you mean "swarm.count"'),
        ({"swram.count": 3}, 'did you mean "swarm.count"'),
        ({"swarm.shrink": 3}, 'your own strategy is "swarm.params.shrink"'),
        ({"count": 3}, 'name the squad too, as in "swarm.count"'),
        ({"Map": "city"}, 'did you mean "map"'),
        ({"swarm.count": -1}, "swarm.count must be at least 0, not -1"),
        ({"swarm.count": 2.5}, "swarm.count must be a whole number, not 2.5"),
        ({"swarm.count": True}, "swarm.count must be a whole number, not True"),
        ({"swarm.count": 10**6}, "1,000,001 agents are more than the limit"),
        ({"swarm.count": 10**30}, "at most 1,000,000"),
        ({"swarm.speed": "fast"}, 'swarm.speed must be a number, not "fast"'),
        ({"swarm.speed": np.nan}, "swarm.speed must be a finite number"),
        ({"swarm.diffusion.rate": 0.26}, "at most 0.25, not 0.26.*diverges"),
        ({"swarm.diffusion.transmit": 1.1}, "at most 1, not 1.1"),
        ({"swarm.formation.shape": "wedge"}, "'triangle' or 'rectangle'"),
        ({"time_limit": -1}, "time_limit must be at least 0"),
        ({"swarm.unit": "gobiln"}, 'did you mean "goblin"'),
        ({"units.a": {"base": "b"}, "units.b": {"base": "a"}}, "circle"),
        ({"swarm.team": "a.b"}, "no dot"),
        ({"squads.units": {}}, "cannot be called"),
        ({"squads.swarm": None, "squads.character": None}, "needs a squad"),
        ({"map": "ctiy"}, 'did you mean "city"'),
        ({"third.count": 3}, 'add a squad, give "squads.third"'),
        ({"map": 7}, "map must be"),
        ({"map": ""}, 'unknown map ""'),
        ({"map": sw.Grid.from_text("##")}, "no floor"),
        ({"swarm.spawn": "topleft"}, 'swarm.spawn.*did you mean "top-left"'),
        ({"swarm.spawn": [3, 3, 2, 2]}, r"swarm.spawn \[3, 3, 2, 2\] has no floor"),
        ({"swarm.spawn": [40, 0, 9, 1]}, "outside the map"),
        ({"swarm.spawn": [0, 0, 0, 1]}, "width of swarm.spawn must be at least 1"),
        ({"swarm.target.choice": "fuzy9"}, 'did you mean "fuzzy9"'),
        ({"swarm.target.choice": rules(inputs=("helth",))}, 'did you mean "health"'),
        ({"swarm.target.choice": rules(high=100)}, "range 0 to 1"),
        ({"swarm.target.choice": rules(outputs=("a", "b"))}, "one output"),
        ({"swarm.attack.choice": rules()}, "outputs melee and shot"),
    ],
)
def test_bad_values_are_named(changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        HUNT.replace(changes)


def test_named_regions_keep_to_the_largest_area_and_mirror_each_other():
    crowds = HUNT.replace({"swarm.count": 2000, "character.count": 2000})
    cells = sw.Match(crowds).positions.astype(int)
    assert set(map(tuple, cells[:2000])) == set(map(tuple, (47, 35) - cells[2000:]))
    pocket = crowds.replace({"map": sw.Grid.from_text(".#....\n##....")})
    assert sw.Match(pocket).positions[:, 0].min() > 2


def test_names_stay_text_in_a_notebook():
    assert "<b>x" not in HUNT.replace({"squads.<b>x": {}})._repr_html_()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("abc .", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["rows", "count", "fll", "name", "a"]), inner)
    ),
    max_leaves=6,
)
KEYS = ["map", "time_limit", "squads", "units", "squads.x", "units.x", "swarm.flock", "swarm.spawn"]


@given(st.sampled_from(KEYS) | st.sampled_from([f"swarm.{key}" for key in schema.SQUAD.keys]), JSON)
def test_any_value_is_taken_or_refused_clearly(key, value):
    try:
        scenario = HUNT.replace({key: value})
    except (ValueError, TypeError, OSError) as error:
        message = str(error)
    else:
        message = repr(scenario)
        assert sw.Scenario(scenario_to_document(scenario)) == scenario
    assert len(message) > 15
