"""Every example runs in an empty folder, writes what it says, and shows what it claims."""

import ast
import html
import importlib.util
import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import swarmai as sw

EXAMPLES = Path(__file__).parents[1] / "examples"
OUTPUTS = {
    "evolved_teams": {"evolved_teams.png"},
    "ants": {"ants.html"},
    "flags": {"flags.html"},
    "magicka": {"magicka.html"},
    "micro": set(),  # it needs torch, so tests/training runs it
    "hunter": {"hunter.html"},
    "moving_ai": {"moving_ai.png"},
    "pacman": {"pacman.html"},
    "pettingzoo_loop": {"episode.html"},
    "soccer": {"soccer.html"},
    "training": {"policy.zip", "league.html"},  # it needs torch, so tests/training runs it
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs an example as a script, checks its files, and returns what it printed."""
    folder = tmp_path / "run"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def run_example(name, *arguments):
        script = str(EXAMPLES / f"{name}.py")
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(script, run_name="__main__")
        assert {file.name for file in folder.iterdir()} == OUTPUTS[name]
        for picture in folder.glob("*.png"):
            with Image.open(picture) as image:
                assert np.asarray(image).std() > 5
        for page in folder.glob("*.html"):
            assert "<canvas" in html.unescape(page.read_text(encoding="utf-8"))
        return capsys.readouterr().out

    yield run_example
    plt.close("all")


def numbers(output, label):
    """The numbers after `label` on the last line that starts with it."""
    line = re.findall(rf"^ *{label}(.*)$", output, re.MULTILINE)[-1]
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", line)]


def test_every_example_is_tested_listed_and_keeps_to_the_public_api():
    scripts = list(EXAMPLES.glob("*.py"))
    assert {script.stem for script in scripts} == set(OUTPUTS)
    for script in scripts:
        assert f"({script.name})" in (EXAMPLES / "README.md").read_text(encoding="utf-8")
        source = script.read_text(encoding="utf-8")
        attributes = [node.attr for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)]
        assert not [name for name in attributes if re.match(r"_[^_]", name)]
        assert "swarmai._" not in source


@pytest.mark.slow
def test_both_evolved_teams_beat_the_standard_one_on_fresh_seeds(run):
    genes, summary, *_ = run("evolved_teams").split("\n\n")
    assert (len(numbers(genes, "shared")), len(numbers(genes, "per agent"))) == (3, 9)
    for team in ("shared", "per agent"):
        assert numbers(summary, team)[-2] > numbers(summary, "standard")[-1]


@pytest.mark.slow
def test_moving_ai_needs_no_files(run):
    assert run("moving_ai").count("300 optimal") == 2


def test_moving_ai_solves_a_published_benchmark(run, public_data):
    maps = public_data / "maps"
    output = run("moving_ai", maps / "den312d.map", maps / "den312d.map.scen")
    assert output.count(f": {output.split()[0]} optimal") == 2


def test_moving_ai_notices_a_wrong_length_and_a_missing_file(run, tmp_path, capsys):
    (tmp_path / "a.map").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    with pytest.raises(SystemExit):
        run("moving_ai", tmp_path / "a.map")
    assert "a.map.scen" in capsys.readouterr().err
    (tmp_path / "a.map.scen").write_text("version 1\n0 a.map 3 1 0 0 2 0 2.1\n")
    with pytest.raises(SystemExit, match="lengths differ"):
        run("moving_ai", tmp_path / "a.map")


@pytest.mark.slow
def test_the_policy_that_reads_its_observations_beats_the_random_one(run, missing):
    if importlib.util.find_spec("pettingzoo") is None:
        missing('PettingZoo is not installed: pip install ".[rl]"')
    output = run("pettingzoo_loop")
    (random_wins, _, random_return), (wins, _, mean_return) = (
        numbers(output, "at_random:"),
        numbers(output, "charge:"),
    )
    assert wins > random_wins + 5
    assert mean_return > random_return


@pytest.mark.slow
def test_the_hunter_is_short_and_ranks_above_those_that_came_before_it(run, missing):
    if importlib.util.find_spec("numba") is None:
        missing("Numba is not installed")
    order = re.findall(r"\b(encircle|astar|diffusion|flow)\b", run("hunter", "--maps", 20))
    assert (order[0], len(order)) == ("encircle", 4)
    assert len((EXAMPLES / "hunter.py").read_text(encoding="utf-8").splitlines()) < 100


@pytest.mark.slow
def test_ghosts_that_absorb_the_scent_surround_the_runner_and_leave_it_fewer_pellets(run):
    output = run("pacman")
    for control in ("let it pass", "shortest route"):
        assert (
            numbers(output, f"{control} +score.runner")[1]
            > 0
            > numbers(output, f"{control} +ghosts.encirclement")[2]
        )


@pytest.mark.slow
def test_the_team_that_heeds_the_teams_scents_scores_more(run):
    output = run("soccer")
    assert numbers(output, "heeding")[1] > numbers(output, "heedless")[2] > 0


@pytest.mark.slow
def test_ants_that_lay_pheromone_gather_more(run):
    without, _, _, least_gain, _ = numbers(run("ants"), r"(?=\d)")
    assert least_gain > without / 2


@pytest.mark.slow
def test_raiders_who_know_the_rules_of_the_flags_beat_those_who_do_not(run):
    standings = run("flags").split("\n\n")[0]
    assert numbers(standings, "0 guards")[1] > numbers(standings, "flow")[2]


@pytest.mark.slow
def test_the_wizards_need_their_blast_and_a_target_balances_the_encounter(run):
    output = run("magicka")
    assert numbers(output, "16.0")[2] > numbers(output, "0.0")[3]
    game = runpy.run_path(str(EXAMPLES / "magicka.py"))
    best = sw.tune(
        game["ENCOUNTER"],
        rules=game["magic"],
        strategies={"wizard": game["wizard"]},
        team="wizards",
        ranges={"rules.blast": (0.0, 20.0)},
        target={"win_rate": 0.5},
        trials=16,
        progress=False,
    )
    assert 0.4 <= best.held_out["mean"].iloc[0] <= 0.6
