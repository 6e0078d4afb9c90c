"""The folders that releases 1.0.0 and 1.1.0 stored open whole, and are never added to."""

import hashlib
import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import swarmai as sw
from swarmai._cli import main
from tests.release.stored import SWEEPS
from tests.sweep.helpers import contents, pieces, without_facts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HERE = Path(__file__).parent
FOLDERS = sorted(path.parent.relative_to(HERE).as_posix() for path in HERE.glob("1.*/**/manifest.json"))


def read_csv(path):
    return pd.read_csv(HERE / path, dtype={"state_hash": str})


def stored_table(folder):
    return without_facts(sw.Results.load(folder).table)


def assert_equal(table, expected):
    tables = (one.reset_index(drop=True) for one in (table, expected))
    pd.testing.assert_frame_equal(*tables, check_dtype=False, check_categorical=False, rtol=1e-12, atol=0)


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in FOLDERS if (HERE / name / "table.csv").exists()])
def test_a_sweep_has_its_table(name):
    assert_equal(stored_table(HERE / name), read_csv(f"{name}/table.csv"))


@pytest.mark.parametrize("name", [name for name in FOLDERS if "/study/" in name])
def test_a_sweep_of_the_study_has_its_table(name):
    table, (study, _, part) = stored_table(HERE / name), name.rpartition("/")
    if part.startswith("maps-"):
        expected = read_csv(f"{study}/maps.csv").query(f"game == '{part.removeprefix('maps-')}'")
    else:
        expected = read_csv(f"{study}/matches.csv").query(f"experiment == '{part}'")
    assert_equal(table, expected[table.columns])


def test_a_sweep_with_objectives_has_its_reasons_and_measures():
    table = stored_table(HERE / "1.1/sweep")
    stored = pd.read_parquet(HERE / "1.1/sweep/pieces").drop(columns="_cell")
    assert {"reason", "frames"} <= set(table)
    assert_equal(*(one.sort_values("state_hash") for one in (table, stored)))


def test_matches_that_were_stored_without_a_reason_have_none(tmp_path):
    folder = shutil.copytree(HERE / "1.1/league", tmp_path / "league")
    piece = pieces(folder)[0]
    without = pq.read_table(piece).drop_columns("reason")
    pq.write_table(without, sink := io.BytesIO())
    piece.unlink()
    piece.with_stem(hashlib.sha256(sink.getvalue()).hexdigest()[:32]).write_bytes(sink.getvalue())
    table, expected = stored_table(folder), read_csv("1.1/league/table.csv")
    assert table["reason"].isna().sum() == len(without)
    assert_equal(table.fillna({"reason": expected["reason"]}), expected)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_sweep_has_its_squads_factors_and_seed(name):
    results, stored = sw.Results.load(HERE / name), manifest(HERE / name)
    labels = {one["name"]: tuple(level["label"] for level in one["levels"]) for one in stored["factors"]}
    assert (results.factors, results.seed, results.model_version) == (labels, stored["seed"], 1)
    assert list(results.scenario.squads) == list(stored["scenario"]["squads"])
    assert set(results.table.filter(like=".team").stack()) == set(stored["teams"])
    assert set(results.table["time_limit"]) == {stored["time_limit"]}


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_has_the_scenario_that_it_was_given(name):
    stored, given = sw.Results.load(HERE / "1.0/sweeps" / name).scenario, SWEEPS[name]["scenario"]
    for key in ("map", "time_limit", "swarm.count", "swarm.strategy", "character.unit"):
        assert stored[key] == given[key]


def test_the_statistics_are_those_that_were_stored():
    summary = sw.stats.summarize(sw.Results.load(HERE / "1.1/measured"), team="swarm")
    assert_equal(summary, read_csv("1.1/measured/summary.csv"))


def test_the_league_has_its_standings():
    results = sw.Results.load(HERE / "1.1/league")
    standings = sw.stats.rank(results, team="hunters", factor="strategy", metric="time_to_win", by=[])
    both = standings, read_csv("1.1/league/standings.csv")
    assert_equal(*(one.drop(columns=["low", "high"]) for one in both))  # intervals follow today's method


@pytest.mark.slow
@pytest.mark.parametrize("name", ["1.0/sweeps/python", "1.0/study/duel", "1.1/league", "1.1/sweep"])
def test_a_report_has_all_but_the_replay(name, tmp_path):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["report", str(HERE / name), "--out", str(tmp_path / "report.html")])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{len(sw.Results.load(HERE / name).table)} matches" in page
    assert f"use swarmai {name[:3]}.0" in page
    assert "<iframe" not in page


@pytest.mark.slow
def test_conditions_that_could_not_be_played_today_open_and_report(tmp_path):
    folder = shutil.copytree(HERE / "1.1/measured", tmp_path / "measured")
    document = manifest(folder)
    for level in document["factors"][0]["levels"]:
        level["settings"]["swarm.no_longer_a_key"] = 1
    (folder / "manifest.json").write_text(json.dumps(document))
    results = sw.Results.load(folder)
    assert_equal(stored_table(folder), read_csv("1.1/measured/table.csv"))
    results.report(tmp_path / "report.html")
    assert "12 matches in 4 conditions" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FOLDERS)
def test_replaying_and_resuming_are_refused_with_the_release_that_can(name, tmp_path):
    folder = shutil.copytree(HERE / name, tmp_path / "copy")
    results, before = sw.Results.load(folder), contents(folder)
    message = f"to resume or replay them, use swarmai {name[:3]}.0"
    with pytest.raises(ValueError, match=message):
        results.replay(0)
    with pytest.raises(ValueError, match=message):
        sw.sweep(results.scenario, results.factors, seed=results.seed, out=folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("1.0/sweeps/built-in", ["sweep", "hunt"]),
        ("1.1/league", ["league", "--maps", "2"]),
        ("1.0/study", ["study", "--repeats", "2"]),
        ("1.1/study", ["study", "--repeats", "2"]),
    ],
)
def test_the_commands_refuse_them_too(name, command, tmp_path, capsys):
    # Without its first sweep, a study could begin to play before it met an old one.
    folder = shutil.copytree(HERE / name, tmp_path / "copy", ignore=shutil.ignore_patterns("hunt"))
    before = contents(folder)
    with pytest.raises(SystemExit, match=r"^[12]$"):
        main([*command, "--out", str(folder)])
    assert f"use swarmai {name[:3]}.0" in capsys.readouterr().err
    assert contents(folder) == before
