"""What release 2.0.0 stored opens whole."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import swarmai as sw
from tests.release.commands import ROOT, run

STORED = Path(__file__).with_name("2.0")
MAKE = runpy.run_path(str(STORED / "make.py"))


def test_the_scenario_plays_with_its_rules():
    scenario = sw.Scenario.load(STORED / "scenario.toml")
    assert (scenario["ball.neutral"], scenario["red.respawn"]) == (True, 1)
    assert sw.play(scenario, rules=MAKE["gate"]).metrics["score.red"] == 18


def test_the_replay_has_its_score_layer_and_changes():
    stored = sw.Replay.load(STORED / "replay.npz")
    assert MAKE["facts"](stored) == json.loads((STORED / "replay.json").read_bytes())


def test_the_sweep_has_its_scores():
    assert list(sw.Results.load(STORED / "sweep").table["score.red"]) == [9, 9, 27, 27]


@pytest.mark.slow
def test_the_league_gives_its_report(tmp_path):
    run(
        sys.executable,
        "-m",
        "swarmai",
        "report",
        shutil.copytree(STORED / "league", tmp_path / "league"),
        cwd=ROOT,
    )
    assert "kite" in (tmp_path / "league/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_tuning_is_a_study_with_its_trials(tmp_path):
    optuna = pytest.importorskip("optuna")
    copy = shutil.copy(STORED / "tuning/tuning.db", tmp_path)
    assert len(optuna.load_study(study_name=None, storage=f"sqlite:///{copy}").trials) == 3
