import os
import signal
import socket
import time

import pandas as pd
import pytest

import swarmai as sw
from swarmai._cli import cluster
from tests.sweep.helpers import assert_same, pieces, start_python, sweep

FACTORS = "--vary swarm.strategy=astar,diffusion --vary swarm.count=2..5:3"
SWEEP = f"sweep hunt --set time_limit=1 {FACTORS} --repeats 3 --out out"


def test_the_version_names_the_model(swarmai):
    assert f"swarmai {sw.__version__} (model version {sw.MODEL_VERSION}" in swarmai("--version").out


def test_help_lists_the_commands(swarmai):
    shown = swarmai("--help").out
    assert all(f"\n  {name} " in shown for name in ("study", "run", "sweep", "report"))


def test_run_prints_the_match_that_play_gives(swarmai):
    printed = swarmai("run hunt --seed 7 --set swarm.count=12 --set map=yard").out
    lines = {name: values for name, *values in map(str.split, filter(None, printed.splitlines()))}
    scenario = sw.Scenario.load("hunt").replace({"swarm.count": 12, "map": "yard"})
    metrics = sw.play(scenario, seed=7).metrics
    assert lines["state_hash"] == [metrics["state_hash"]]
    assert lines["survivors"] == [str(metrics[f"{squad}.survivors"]) for squad in scenario.squads]


def test_run_saves_a_replay(swarmai):
    swarmai("run hunt --set time_limit=1 --replay match.npz")
    assert len(sw.Replay.load("match.npz").positions) == 31


def test_sweep_writes_a_folder_and_a_csv_and_resumes(swarmai, tmp_path):
    printed = swarmai(SWEEP).out
    assert printed.splitlines()[4].split() == ["diffusion", "5", "3", "0%", "0%", "0%", "100%"]
    assert_same(sw.Results.load("out"), sweep())
    assert pd.read_csv("out/results.csv")["state_hash"].tolist() == sweep().table["state_hash"].tolist()
    before = pieces(tmp_path / "out")
    assert swarmai(SWEEP).out == printed
    assert pieces(tmp_path / "out") == before
    assert "the seed is 0 in the folder, but 1 now" in swarmai(f"{SWEEP} --seed 1", status=1).err


def test_a_damaged_piece_gives_one_line_of_warning(swarmai, tmp_path):
    swarmai(SWEEP)
    pieces(tmp_path / "out")[0].write_bytes(b"")
    (line,) = swarmai(SWEEP).err.splitlines()
    assert line.startswith("Warning: ")
    assert "is damaged" in line


@pytest.mark.slow
def test_report_writes_into_the_folder_or_where_asked(swarmai, tmp_path):
    swarmai(SWEEP)
    assert "report.html" in swarmai("report out").out
    assert "diffusion" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    swarmai("report out --out elsewhere.html")
    assert (tmp_path / "elsewhere.html").exists()


def test_study_passes_on_its_options_and_their_defaults(swarmai, monkeypatch):
    monkeypatch.setattr(
        "swarmai._experiments.study.run_study", lambda **options: " ".join(map(str, options.values()))
    )
    assert swarmai("study").out == "100 study 0 None\n"
    assert swarmai("study --repeats 2 --out there --seed 3 --workers 1").out == "2 there 3 1\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run hunt --set swarm.cuont=3", 'did you mean "swarm.count"'),
        ("run hunt --set swarm.count=-1", "swarm.count"),
        ("run hunt --set swarm.count=many", "swarm.count"),
        ("run hunt --set map=ragged.txt", "ragged.txt"),
        ("run hunt --set map=absent.map", "absent.map"),
        ("run hunt --set map=walled.txt --set swarm.spawn=[0,0,2,1]", "floor"),
        ("run hunt --set swarm.strategy=astr", "astar"),
        ("run hunt --set swarm.count", "a key and a value"),
        ("run hunt --seed -1", "seed"),
        ("run hunt --replay match.mp4", ".html"),
        ("run hunt --replay absent/match.npz", "absent"),
        ("run hutn", "hunt"),
        ("run ragged.txt", "ragged.txt"),
        ("sweep hunt --out out --vary swarm.count=2,-1", "swarm.count = -1"),
        ("sweep hunt --out out --vary swarm.count=2,3 --set swarm.count=4", "both --set and --vary"),
        ("sweep hunt --out out --repeats 20000000", "at most 10,000,000"),
        ("sweep hunt --out ragged.txt", "is a file"),
        ("report absent", "no such folder"),
        ("study --repeats 0", "repeats"),
    ],
)
def test_bad_input_gets_one_message(swarmai, tmp_path, command, message):
    (tmp_path / "ragged.txt").write_text("....\n..\n....\n")
    (tmp_path / "walled.txt").write_text("####\n....\n....\n....\n")
    printed = swarmai(command, status=1).err
    assert printed.startswith("Error: ")
    assert message in printed
    assert len(printed.splitlines()) <= 2


@pytest.mark.parametrize("command", ["sweep hunt", "run", "run hunt --seed x", "play hunt"])
def test_a_malformed_command_gets_its_usage(swarmai, command):
    assert "Usage: swarmai" in swarmai(command, status=2).err


@pytest.mark.slow
def test_a_scheduler_that_is_not_there_gets_one_message(swarmai, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        printed = swarmai(f"{SWEEP} --scheduler {address}", status=1).err
    assert printed.startswith(f"Error: cannot reach a Dask scheduler at {address}")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_says_what_is_saved(tmp_path):
    with start_python("-m", "swarmai", "sweep", "hunt", "--repeats", 1_000_000, "--out", tmp_path) as child:
        try:
            while not pieces(tmp_path) and child.poll() is None:
                time.sleep(0.02)
            child.send_signal(signal.SIGINT)
            _, errors = child.communicate(timeout=60)
        finally:
            child.kill()
    with pytest.warns(UserWarning, match="run the same sweep again"):
        saved = len(sw.Results.load(tmp_path).table)
    assert child.returncode == 130
    assert errors == (
        f"Interrupted.\n{saved:,} of 1,000,000 matches finished and are saved in {tmp_path}; "
        "run the same sweep again to resume.\n"
    )
