"""A stored scenario keeps its values, whatever a later release does to the built-in ones."""

import hashlib
import json
import shutil
import tomllib
from pathlib import Path

import pytest

import swarmai as sw
from swarmai._base.files import DATA
from swarmai._simulation.scenario import defaults, scenario_to_document, schema, squad_values
from tests.release.stored import make, pinned

RELEASES = Path(__file__).parents[1] / "release"
IN_1_0 = pinned("defaults")
IN_1_1 = json.loads((RELEASES / "1.1/scenarios.json").read_text(encoding="utf-8"))
BARE = {"format_version": 1, "map": "yard", "units": {"bare": {}}, "squads": {"one": {"unit": "bare"}}}
OWN = {
    "map": "yard",
    "zones": {"hill": {"area": "top", "arrivals": 2}},
    "units": {"wolf": {"base": "goblin", "speed": 4}, "ghost": {"speed": 2}},
    "squads": {"band": {"strategy": "leader"}, "wolves": {"unit": "wolf"}, "ghosts": {"unit": "ghost"}},
}


def change_the_built_ins(monkeypatch):
    """As a later release might."""
    for key, parameter in schema.PARAMETERS.items():
        if parameter.kind not in ("SHAPE", "FLAG") and key in schema.UNIT_DEFAULTS:
            other = (parameter.default + parameter.max) / 2 if parameter.default < parameter.max else 0
            monkeypatch.setitem(schema.UNIT_DEFAULTS, key, int(other) if parameter.kind == "WHOLE" else other)
    monkeypatch.setitem(schema.UNIT_DEFAULTS, "target.choice", "fuzzy27")
    for name in [*defaults.built_in_units(), "ghost"]:
        monkeypatch.setitem(defaults.built_in_units(), name, {"speed": 7.5, "jump": 1.0, "vision": 3.0})
    for strategy in schema.STRATEGIES.values():
        monkeypatch.setitem(strategy.defaults, "leader.follow", 3.0)
        monkeypatch.setitem(strategy.defaults, "engage", 6.0)
    for key, value in {"unit": "hero", "count": 2, "strategy": "evade", "spawn": "top"}.items():
        monkeypatch.setitem(schema.SQUAD_DEFAULTS, key, value)
    monkeypatch.setitem(schema.ROLE_DEFAULTS, "vital", True)
    monkeypatch.setitem(schema.ZONE_DEFAULTS, "hold", 9.0)
    for key, value in {"time_limit": 7.0, "fog": True, "salt": 5}.items():
        monkeypatch.setitem(defaults.RULES, key, value)


@pytest.fixture(params=["this release", "a later release"])
def _any_release(request, monkeypatch):
    if request.param == "a later release":
        change_the_built_ins(monkeypatch)


def assert_squad(scenario, squad, expected):
    assert {key: scenario[f"{squad}.{key}"] for key in expected} == expected


def saved_and_loaded(scenario, folder):
    scenario.save(folder / "saved.toml")
    return sw.Scenario.load(folder / "saved.toml")


@pytest.mark.usefixtures("_any_release")
class TestOldFormats:
    @pytest.mark.parametrize("name", sorted({key.split("/")[0] for key in IN_1_1}))
    def test_a_file_of_1_1_has_its_values_also_when_saved_again(self, name, tmp_path):
        scenario = sw.Scenario.load(RELEASES / f"1.1/scenarios/{name}.toml")
        assert [f"{name}/{squad}" for squad in scenario.squads] == [
            key for key in IN_1_1 if key.startswith(f"{name}/")
        ]
        for squad in scenario.squads:
            assert_squad(scenario, squad, IN_1_1[f"{name}/{squad}"])
        assert (scenario["fog"], scenario["salt"]) == (name == "hide", 0)
        assert saved_and_loaded(scenario, tmp_path) == scenario

    def test_a_file_of_1_0_has_its_values(self):
        scenario = sw.Scenario.load(RELEASES / "1.0/scenarios/warband.toml")
        for squad, own in IN_1_0["scenarios"]["warband"]["squads"].items():
            assert_squad(scenario, squad, IN_1_0["defaults"] | own)

    def test_what_1_0_left_unstated(self):
        scenario = sw.Scenario({"format_version": 1, "map": "yard", "squads": {"one": {}}})
        assert scenario["time_limit"] == IN_1_0["unstated"]["time_limit"]
        assert_squad(scenario, "one", IN_1_0["defaults"] | IN_1_0["unstated"]["squads"]["one"])

    @pytest.mark.parametrize(("key", "group"), [("unit", "units"), ("strategy", "strategies")])
    def test_replace_finds_the_units_and_strategies_of_1_0(self, key, group):
        for name, own in IN_1_0[group].items():
            assert_squad(sw.Scenario(BARE).replace({f"one.{key}": name}), "one", IN_1_0["defaults"] | own)

    def test_an_unarmed_unit_takes_the_attack_of_a_base_that_it_is_given(self):
        scenario = sw.Scenario.load(RELEASES / "1.1/scenarios/troll.toml")
        assert scenario.replace({"units.ghost.base": "troll"})["ghosts.melee.damage"] == 30


def test_every_value_that_1_0_allowed_still_opens():
    for key, (_, *ends) in IN_1_0["ranges"].items():
        for end in ends:
            assert sw.Scenario(BARE | {"units": {"bare": {key: end}}})[f"one.{key}"] == end


@pytest.mark.parametrize("name", IN_1_0["maps"])
def test_a_map_that_old_files_name_is_as_it_was(name):
    assert make.map_facts(sw.Grid.load(name)) == IN_1_0["maps"][name]


@pytest.mark.parametrize(
    ("name", "digest"), [("attack", "67ebe1d6"), ("fuzzy9", "f2ca2940"), ("fuzzy27", "e2abd0ef")]
)
def test_rules_that_files_name_are_as_they_were(name, digest):
    text = (DATA / "decisions" / f"{name}.fll").read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest()[:8] == digest


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"band.unit": "troll"},
        {
            "band.strategy": "flow",
            "wolves.strategy": "leader",
            "ghosts.strategy": "leader",
            "ghosts.goal": "hill",
        },
        {"band.sight": 4},
        {"units.goblin.health": 5, "units.wolf.speed": None},
        {"squads.more": {}, "zones.dale": {"area": "left", "arrivals": 1}, "fog": None},
    ],
)
def test_a_new_file_keeps_its_values_and_takes_changes_as_before(changes, tmp_path, monkeypatch):
    scenario = sw.Scenario(OWN)
    expected = scenario.replace(changes)
    scenario.save(tmp_path / "saved.toml")
    change_the_built_ins(monkeypatch)
    loaded = sw.Scenario.load(tmp_path / "saved.toml")
    assert loaded.replace(changes) == expected
    assert loaded["units.archer.sight"] == scenario["units.archer.sight"]


def test_a_file_without_a_version_takes_this_releases_values(monkeypatch):
    change_the_built_ins(monkeypatch)
    scenario = sw.Scenario(OWN)
    expected = {
        "time_limit": 7,
        "band.count": 2,
        "band.speed": 7.5,
        "band.leader.follow": 3,
        "ghosts.jump": 1,
    }
    assert {key: scenario[key] for key in expected} == expected


def test_what_was_added_since_a_file_was_saved_is_as_in_this_release():
    document = scenario_to_document(sw.Scenario(OWN))
    stored = document["defaults"]
    del stored["parameters"]["net.pack"], stored["units"]["troll"], stored["strategies"]["leader"]
    changes = {"wolves.unit": "troll"}
    assert squad_values(sw.Scenario(document).replace(changes)) == squad_values(
        sw.Scenario(OWN).replace(changes)
    )


def test_a_saved_file_has_the_users_part_first_and_then_its_map(tmp_path):
    sw.Scenario(OWN).save(tmp_path / "saved.toml")
    document = tomllib.loads((tmp_path / "saved.toml").read_text(encoding="utf-8"))
    assert list(document) == ["format_version", "time_limit", "units", "squads", "zones", "map", "defaults"]
    assert (document["format_version"], document["squads"]) == (3, OWN["squads"])
    assert sw.Grid.from_text("\n".join(document["map"]["rows"])) == sw.Grid.load("yard")


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (3, "defaults must be a table"),
        ({"paramters": {}}, 'did you mean "parameters"'),
        ({"parameters": {"speed": -1}}, "defaults.parameters.speed must be at least 0"),
        ({"units": {"troll": {"sped": 1}}}, 'did you mean "defaults.units.troll.speed"'),
    ],
)
def test_bad_defaults_are_named(stored, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.Scenario(OWN | {"defaults": stored})


def test_a_stored_sweep_whose_level_adds_an_unarmed_hunter_has_its_scenarios(tmp_path):
    folder = shutil.copytree(RELEASES / "1.0/sweeps/variants", tmp_path / "sweep")
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    for level in manifest["factors"][-1]["levels"]:
        level["settings"] |= {"units.ghost": {"speed": 2}, "swarm.unit": "ghost"}
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    results = sw.Results.load(folder)
    assert results._scenario_of(results.table.iloc[0])["swarm.melee.damage"] == 0
    assert results.scenario == sw.Results.load(RELEASES / "1.0/sweeps/variants").scenario
