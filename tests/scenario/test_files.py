from pathlib import Path

import numpy as np
import pytest

import swarmai as sw
from tests.scenario.test_scenario import rules

STORED = Path(__file__).parent / "format-1.toml"
TEXT = """\
map = "kartor/två rum.txt"

[squads."röd"]
count = 3
strategy = "flow"
diffusion.iterations = 2

[squads.blue]
"""


@pytest.mark.parametrize("name", ["hunt", "duel", "pacman", "warband"])
def test_built_in_scenarios_survive_saving(name, tmp_path):
    sw.Scenario.load(name).save(tmp_path / "saved.toml")
    assert sw.Scenario.load(tmp_path / "saved.toml") == sw.Scenario.load(name)


def test_a_saved_scenario_stands_alone(tmp_path):
    sw.Grid(np.ones((4, 5)), cost=np.arange(1, 21).reshape(4, 5) / 7).save(tmp_path / "map.csv")
    rules().save(tmp_path / "rules.fll")
    changes = {
        "map": tmp_path / "map.csv",
        "units.imp": {"base": "swarmer", "target.choice": tmp_path / "rules.fll"},
        "swarm.unit": "imp",
    }
    scenario = sw.Scenario.load("hunt").replace(changes | {"swarm.spawn": (0, 0, 2, 2)})
    for file in list(tmp_path.iterdir()):
        file.unlink()
    scenario.save(tmp_path / "saved.toml")
    assert sw.Scenario.load(tmp_path / "saved.toml") == scenario


def test_a_scenario_of_format_1_opens():
    scenario = sw.Scenario.load(STORED)
    assert scenario.grid == sw.Grid.from_text("....~...\n.#..~.2.\n........")
    assert [scenario[f"imps.{key}"] for key in ("count", "speed", "jump", "spawn")] == [3, 4, 2, (0, 0, 2, 3)]
    assert list(scenario["imps.target.choice"].inputs) == ["health"]
    assert sw.play(scenario).metrics["ticks"] > 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n\n"])
def test_files_read_alike_however_they_were_saved(tmp_path, encoding, line_end):
    (tmp_path / "kartor").mkdir()
    (tmp_path / "kartor" / "två rum.txt").write_text("..#\n...")
    (tmp_path / "my game.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    scenario = sw.Scenario.load(tmp_path / "my game.toml")
    assert (scenario.squads, scenario["röd.diffusion.iterations"], scenario.grid.width) == (
        ("röd", "blue"),
        2,
        3,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('map = "city"\n[squads.a]\ncount = = 3', "line 3"),
        ('map = "city"\n[squads.a]\nCount = 3', 'did you mean "a.count"'),
        ('map = "city"\n[Squads.a]', 'did you mean "squads"'),
        ('map = "city"\n[squads.a]\n"flock.radius" = 1\nflock.radius = 2', "given twice"),
        ('map = "city"\n[[squads]]\ncount = 1', "squads must be a table"),
        ('map = "city"\n[squads."a.b"]', "no dot"),
        ('map = "C:\\maps\\x.map"', "single quotes"),
        ("fog = True", "in `fog = True`.*lower case"),
        ("fog =\N{NO-BREAK SPACE}true", r"in `fog =\\xa0true`"),
        ('map = "city"\n[squads.a]\nfog = true', r'"a.fog".*above the first \[table\]'),
        ('map = "city"\n[units.a]\nvital = true', "vital belongs to a squad"),
        ('map = "city"\n[zones.a]\narea = {x = 1, y = 1}', r"area must be .*\[x, y, width, height\]"),
        ("[squads.a]", "needs a map"),
        ("format_version = 4\nnovelty = 1", "format version 4.*upgrade"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_bad_files_are_named_with_the_cause(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"bad.toml.*{message}"):
        sw.Scenario.load(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("text", "encoding"), [(TEXT, "utf-16"), (TEXT, "cp1252"), ('map = "city"\n[squads.a]', "utf-16-le")]
)
def test_a_file_that_is_not_utf_8_is_refused(tmp_path, text, encoding):
    (tmp_path / "a.toml").write_bytes(text.encode(encoding))
    with pytest.raises(ValueError, match=r"a.toml is not UTF-8.*save it as UTF-8"):
        sw.Scenario.load(tmp_path / "a.toml")


def test_a_map_given_as_a_scenario_is_recognised(tmp_path):
    sw.Grid.load("yard").save(tmp_path / "yard.png")
    with pytest.raises(ValueError, match="is a map, not a scenario"):
        sw.play(tmp_path / "yard.png")


@pytest.mark.parametrize("path", [r"C:\Users\me\a.map", r"D:\maps\a.map"])
def test_a_windows_path_in_double_quotes_gets_advice(tmp_path, path):
    (tmp_path / "a.toml").write_text(f'map = "{path}"')
    with pytest.raises(ValueError, match="single quotes"):
        sw.Scenario.load(tmp_path / "a.toml")
