import subprocess
import sys

import cloudpickle
import pandas as pd
import pytest

import swarmai as sw
from swarmai._cli import main
from swarmai._cli.strategy_files import load_strategies

SOURCE = """
import swarmai as sw
from beside_the_strategy import ahead

LIMIT = 3

@sw.strategy(every=2)
def lead(view, seconds=0.5):
    return view.toward(ahead(view.enemies, seconds))

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""
MINE = {"swarm.strategy": "lead", "time_limit": 1}
SETTINGS = "--set swarm.strategy=lead --set time_limit=1 --strategy mine.py:lead"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(SOURCE)
    helper = (
        "def ahead(crowd, seconds):\n    return crowd.positions[0] + 30 * seconds * crowd.velocities[0]\n"
    )
    (tmp_path / "beside_the_strategy.py").write_text(helper)
    yield tmp_path
    sys.modules.pop("beside_the_strategy", None)


def command(words):
    with pytest.raises(SystemExit) as caught:
        main(words.split())
    return caught.value.code


def hash_of(changes, seed=0):
    scenario = sw.Scenario.load("hunt").replace(MINE | changes)
    return sw.play(scenario, seed=seed, strategies=load_strategies(["mine.py:lead"])).metrics["state_hash"]


def test_run_plays_the_strategy_with_its_parameters(capsys):
    assert command(f"run hunt {SETTINGS} --set swarm.params.seconds=2") == 0
    assert hash_of({"swarm.params.seconds": 2}) in capsys.readouterr().out


def test_a_sweep_resumes_until_the_file_changes(folder, capsys):
    words = f"sweep hunt {SETTINGS} --vary swarm.params.seconds=0,2 --repeats 1 --workers 1 --out out"
    assert (command(words), command(words)) == (0, 0)
    table = pd.read_csv("out/results.csv", dtype={"seed": "uint64", "state_hash": str})
    assert table["state_hash"][1].lstrip("'") == hash_of({"swarm.params.seconds": 2}, int(table["seed"][1]))
    (folder / "mine.py").write_text(SOURCE.replace("every=2", "every=3"))
    assert command(words) == 1
    assert 'the strategy "lead" has changed' in capsys.readouterr().err


def test_an_error_in_a_strategy_comes_with_its_line(folder, capsys):
    (folder / "mine.py").write_text("def lead(view):\n    return view.toward([1, 2, 3])\n")
    assert command(f"run hunt {SETTINGS}") == 1
    assert "mine.py, line 2\nin strategy" in capsys.readouterr().err


def test_entries_from_two_folders_never_share_a_module_by_mistake(folder):
    (folder / "rival").mkdir()
    (folder / "rival/mine.py").write_text("def stand(view): return 0 * view.positions")
    references = ["mine.py:lead", "rival/mine.py:stand"]
    assert list(load_strategies(references)) == ["lead", "stand"]
    (folder / "rival/beside_the_strategy.py").touch()
    with pytest.raises(ValueError, match="both be imported as beside_the_strategy"):
        load_strategies(references)


@pytest.mark.slow
def test_the_code_travels_to_a_process_that_lacks_the_files(folder):
    packed = cloudpickle.dumps(load_strategies(["mine.py:lead"]))
    code = f"""if True:
        import pickle, sys, swarmai as sw
        scenario = sw.Scenario.load("hunt").replace({MINE})
        print(sw.play(scenario, strategies=pickle.load(sys.stdin.buffer)).metrics["state_hash"])
    """
    (folder / "empty").mkdir()
    child = subprocess.run(
        [sys.executable, "-c", code], input=packed, cwd=folder / "empty", capture_output=True
    )
    assert child.stdout.decode().strip() == hash_of({}), child.stderr


@pytest.mark.parametrize(
    ("source", "references", "message"),
    [
        ("", "mine.py", "FILE.py:NAME"),
        ("", "mine:lead", "FILE.py:NAME"),
        ("", "absent.py:lead", "absent.py: No such file"),
        ("", "mine.py:laed", 'did you mean "lead"'),
        ("", "mine.py:LIMIT", "must be a function, not 3"),
        ("def lead(view): pass", "mine.py:lead other.py:lead", "two files"),
        ("\ndef lead(view:\n", "other.py:lead", "other.py, line 2: SyntaxError"),
        ("\n\n{}['key']", "other.py:lead", "other.py, line 3: KeyError"),
        ("d\0e\0f\0", "other.py:lead", "save it as UTF-8"),
        ("raise SystemExit(0)", "other.py:lead", "other.py, line 1: SystemExit"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_named(folder, capsys, source, references, message):
    (folder / "other.py").write_text(source)
    assert command("run hunt" + "".join(f" --strategy {one}" for one in references.split())) == 1
    assert message in capsys.readouterr().err
