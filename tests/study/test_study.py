import re
import shutil

import pandas as pd
import pytest

import swarmai as sw
from swarmai._experiments.study import run_study
from swarmai._experiments.study.design import experiments
from tests.report.browser import check_in_browser


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("study") / "new folder"
    return out, run_study(repeats=1, out=out, seed=3, workers=2)


@pytest.mark.slow
def test_every_condition_of_the_design_is_played(study):
    table = pd.read_csv(study[0] / "matches.csv")
    assert table["experiment"].value_counts().to_dict() == {
        "hunt": 76,
        "duel": 57,
        "speed": 80,
        "settings": 9,
    }
    assert not table.duplicated(["experiment", "arm", "size", "speed_ratio", "setting"]).any()
    assert set(table.query("experiment == 'speed'")["speed_ratio"]) == {0.8, 1, 1.1, 1.2, 1.4}
    duels = table.query("experiment == 'duel'")
    assert (duels["red.count"] == duels["blue.count"]).all()


@pytest.mark.slow
def test_a_row_of_the_csv_is_the_match_that_its_names_describe(study):
    table, hunt = pd.read_csv(study[0] / "matches.csv"), sw.Scenario.load("hunt")
    row = table.query("arm == 'unblocked' and size == 8 and speed_ratio == 0.8").iloc[0]
    settings = {"swarm.strategy": "diffusion", "swarm.diffusion.transmit": 1, "swarm.count": 8}
    scenario = hunt.replace({**settings, "character.speed": round(0.8 * hunt["swarm.speed"], 10)})
    assert sw.play(scenario, seed=row["seed"]).metrics["state_hash"] == row["state_hash"]
    assert sw.Results.load(study[0] / "speed").replay(row).ticks == row["ticks"]


@pytest.mark.slow
def test_every_arm_meets_every_opponent_on_every_map(study):
    table = pd.read_csv(study[0] / "maps.csv")
    counts = table.groupby(["game", "opponent"]).size().to_dict()
    each = 5 * 5  # maps and arms
    assert counts == {
        ("chase", "evade"): 4 * each,
        ("chase", "trail"): 4 * each,
        ("hunt", "evade"): 3 * each,
        ("hunt", "trail"): 3 * each,
        ("duel", "astar"): 2 * each,
    }
    row = table.query("game == 'chase' and arm == 'net'").iloc[-1]
    assert sw.Results.load(study[0] / "maps-chase").replay(row).ticks == row["ticks"]


@pytest.mark.slow
def test_the_control_plays_the_same_matches_with_ghosts(study):
    solid, ghosts = (sw.Results.load(study[0] / f"{name}-hunt") for name in ("maps", "ghosts"))
    assert not ghosts.scenario["swarm.solid"]
    assert not ghosts.scenario["character.solid"]
    pairs = ghosts.table.merge(solid.table, on=["map", "opponent", "size", "arm", "seed"])
    assert len(pairs) == len(ghosts.table) == 5 * 2 * 3 * 2
    assert (pairs["state_hash_x"] != pairs["state_hash_y"]).all()


def test_other_numbers_of_iterations_keep_the_decay_per_tick():
    hunt, conditions, _ = experiments(repeats=1)["settings"]
    settings = [
        values for one in conditions for name, values in one["setting"].items() if "iterations" in name
    ]
    kept = [
        (1 - values["swarm.diffusion.decay"]) ** values["swarm.diffusion.iterations"] for values in settings
    ]
    assert kept == pytest.approx(
        [(1 - hunt["swarm.diffusion.decay"]) ** hunt["swarm.diffusion.iterations"]] * 4
    )


@pytest.mark.slow
def test_one_repeat_gives_a_short_table_and_a_cautious_report(study):
    out, printed = study
    assert printed.replace(str(out), "").isascii()
    assert len(printed.splitlines()) < 30
    assert printed.startswith("400 matches on 5 generated maps, and 222 on city.")
    assert "Diffusion is not clearly better or worse than A*" in printed
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "So few maps can miss even large differences" in page
    assert not re.search(r"[ >(](nan|inf)[ <)%]", page.split("<iframe")[0] + page.split("</iframe>")[-1])


@pytest.mark.slow
def test_the_report_stands_alone_in_a_browser(study, missing):
    assert "The advantage of scent blocking" in check_in_browser(study[0] / "report.html", missing)


@pytest.mark.slow
def test_more_repeats_keep_the_matches_already_played(study):
    out = study[0]
    before = sw.Results.load(out / "hunt").table
    copy = shutil.copytree(out, out.with_name("copy"))
    assert "and 444 on city" in run_study(repeats=2, out=copy, seed=3)
    after = sw.Results.load(copy / "hunt").table.query("repeat == 0").reset_index(drop=True)
    # Clock times would differ had the matches been played again.
    pd.testing.assert_frame_equal(after, before, check_exact=True)
