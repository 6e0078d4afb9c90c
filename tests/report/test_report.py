import base64
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai._presentation.report.tables import comparison_table
from tests.report.browser import check_in_browser
from tests.stats.tables import grid_table

HOSTILE = "</script><b>$\\x^$ 群"


def report(tmp_path, design, *, scenario="hunt", repeats=2, **options):
    results = sw.sweep(scenario, design, repeats=repeats, progress=False, **options)
    results.report(tmp_path / "report.html")
    return results, (tmp_path / "report.html").read_text(encoding="utf-8")


def figure_texts(page):
    figures = [base64.b64decode(data) for data in re.findall(r'svg\+xml;base64,([^"]+)', page)]
    return {text for figure in figures for text in ElementTree.fromstring(figure).itertext()}


def test_the_report_gives_the_sweeps_own_numbers(tmp_path):
    results, page = report(tmp_path, {"swarm.strategy": ["astar", "flow"], "swarm.count": [4, 12]}, repeats=5)
    won = (results.table["winner"] == "swarm").groupby(results.table["swarm.strategy"]).sum()
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    assert "20 matches in 4 conditions, with 5 repeats a condition" in text
    assert f"swarm wins {won.sum()} {won.sum() / 20:.0%}" in text
    assert f"pairs flow {10 * (won['flow'] - won['astar']):+.1f}".replace("-", "−") in text
    assert {"Size of swarm (agents)", "astar", "flow", "Win rate of swarm"} <= figure_texts(page)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_many_maps_are_a_sample_and_get_no_tick_each(tmp_path):
    maps = {f"map number {index}": sw.Grid.load("yard") for index in range(60)}
    scenario = sw.Scenario.load("duel").replace({"time_limit": 0.1, "timeout_winner": "red"})
    design = {"red.strategy": ["astar", "flow"], "map": maps}
    results, page = report(tmp_path, design, scenario=scenario, repeats=1, workers=1)
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    assert "120 matches in 2 conditions on 60 maps" in text
    assert "red wins 120 100% (95% to 100%)" in text  # 60 units, and not 1 or 120
    assert "timeout, won or not 120" in text
    assert "map number 59 1 of 1 1 of 1" in text
    assert not any("map number" in label for label in figure_texts(page))
    methods = text[text.index("Methods The results") :]
    for fact in (
        sw.__version__,
        np.__version__,
        str(results.table["seed"][0]),
        "60 maps",
        "sign-flip",
        "Holm",
    ):
        assert fact in methods


def test_too_few_repeats_are_said_beside_the_figure():
    table = grid_table([np.ones((10, 4)), np.arange(40).reshape(10, 4) < 25])
    comparison = sw.stats.compare(table, team="red", factor="arm", baseline="old", by=[])
    assert comparison_table(comparison, ["arm"]).rows[0][2].endswith(", too few repeats (4)")


@pytest.mark.slow
def test_a_users_names_stay_text_in_a_browser(tmp_path, missing):
    scenario = tmp_path / "scenario.toml"
    squads = [(HOSTILE, "top-left"), ("other", "bottom-right")]
    tables = [
        f"[squads.'{name}']\nunit='swarmer'\ncount=3\nstrategy='flow'\nspawn='{at}'" for name, at in squads
    ]
    scenario.write_text("\n".join(["map='city'", *tables]), encoding="utf-8")
    arms = {"<i>arm": {HOSTILE: {"other.count": 2}, "_plain": {"other.count": 4}}}
    _, page = report(tmp_path, arms, scenario=scenario)
    assert "<b>$" not in page
    assert "<i>arm" not in page
    assert {HOSTILE, "_plain"} <= figure_texts(page)
    assert f"Wins of {HOSTILE}" in check_in_browser(tmp_path / "report.html", missing)


@pytest.mark.slow
def test_a_single_match_without_factors_has_a_report(tmp_path):
    _, page = report(tmp_path, {}, repeats=1, scenario=sw.Scenario.load("hunt").replace({"time_limit": 1}))
    assert "1 match in 1 condition" in page


@pytest.mark.slow
def test_a_sampled_design_is_binned_and_its_lack_of_pairs_explained(tmp_path):
    random = np.random.default_rng(0)
    cells = pd.DataFrame({"swarm.speed": random.uniform(2, 4, 50), "swarm.strategy": ["astar", "flow"] * 25})
    _, page = report(tmp_path, cells, repeats=1)
    assert "levels of swarm.speed into bins" in page
    assert "its matches have no pairs" in page


@pytest.mark.slow
def test_factors_of_any_name_and_kind_have_a_report(tmp_path):
    variants = {"few": {"swarm.count": 2}, "more": {"swarm.count": 3}}
    design = {"n": variants, "time_limit": [1, 2], "swarm.spawn": ["top-left", [0, 0, 4, 4]]}
    _, page = report(tmp_path, design)
    assert {"few", "more", "Time limit (s)"} <= figure_texts(page)


@pytest.mark.slow
def test_a_match_that_cannot_be_replayed_leaves_the_rest_of_the_report(tmp_path):
    scenario = sw.Scenario.load("hunt").replace({"time_limit": 0.2, "swarm.strategy": "still"})
    strategies = {"still": lambda view: 0 * view.positions}
    sw.sweep(
        scenario, {}, repeats=1, out=tmp_path / "sweep", strategies=strategies, workers=1, progress=False
    )
    sw.Results.load(tmp_path / "sweep").report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "It is not shown: this match uses the Python strategy" in page
    assert "Time to win" in page


def test_measures_are_plotted(tmp_path):
    measures = {"frames": lambda replay: len(replay.positions)}
    _, page = report(tmp_path, {"swarm.count": [4, 12]}, measures=measures, workers=1)
    assert "Your measures" in page
    assert "frames" in figure_texts(page)
