"""Compiled strategies are kept on disk, and a stale or damaged copy is never used."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
import numpy as np
import swarmai as sw
TABLE = np.array([{table}, 0.0])
def helper():
    return {helper}
@sw.strategy(compiled=True)
def mine(view):
    return np.zeros((len(view.ids), 2)) + TABLE * helper()
scenario = sw.Scenario.load("hunt").replace({{"character.strategy": "mine"}})
match = sw.Match(scenario, strategies={{"mine": mine}})
match.step(2)
print(round(float(match.velocities[-1, 0]) / 3.6, 2), end=" ")
print("swarmai._simulation.match.compiled.entry" in sys.modules)
"""


@pytest.mark.slow
def test_a_new_process_compiles_only_what_is_changed_or_damaged(tmp_path):
    def run(table=0.1, helper=1, then=""):
        command = [sys.executable, "-c", PROGRAM.format(table=table, helper=helper) + then]
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.run(
            command, env=environment, check=True, capture_output=True, text=True
        ).stdout.split()

    assert [run(), run()] == [["0.1", "True"], ["0.1", "False"]]
    (first,) = (path for path in tmp_path.rglob("*") if len(path.name) == 64)
    assert [run(table=0.2), run(helper=3)] == [["0.2", "True"], ["0.3", "True"]]
    both = run(table=0.2, then=PROGRAM.format(table=0.1, helper=3))  # Numba gave them the same names
    assert both == ["0.2", "False", "0.3", "False"]
    other = next(path for path in first.parent.iterdir() if len(path.name) == 64 and path != first)
    for damaged in (first.read_bytes()[:-1], other.read_bytes()):
        first.write_bytes(damaged)
        assert run() == ["0.1", "True"]
