"""A new strategy takes one file and one line, and a new metric two lines."""

import shutil
import sys

import pytest

from tests.release.commands import ROOT, link_with_core, run

TRIAL = """
import numpy as np, swarmai as sw
squads = {"a": {"strategy": "timid", "spawn": [0, 0, 1, 1]}, "b": {"spawn": [29, 0, 1, 1]}}
scenario = sw.Scenario({"map": sw.Grid(np.ones((1, 30), bool)), "time_limit": 20, "squads": squads})
for changes in ({}, {"a.timid.distance": 9}, {"a.timid.delay": 18}):
    match = sw.Match(scenario.replace(changes))
    match.step(600)
    print(round(float(match.positions[0, 0])), match.metrics["a.doubled"])
"""


def insert(path, line, before):
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, f"{line}\n{before}"), encoding="utf-8")


@pytest.mark.builds
def test_a_strategy_and_a_metric_are_added(tmp_path):
    for folder in ("csrc", "swarmai", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    match = tmp_path / "csrc/match"
    shutil.copy(ROOT / "tests/release/throwaway.c", match / "strategies/timid.c")
    insert(match / "control/strategy.c", "X(sw_timid_strategy) \\", before="    X(sw_hold_strategy)")
    insert(
        match / "record/metrics.h",
        'X(doubled, true, "Twice the survivors.") \\',
        before="    X(first_contact,",
    )
    insert(
        match / "record/metrics.c",
        "values[SW_METRIC_doubled] = 2 * squad->state->alive;",
        before="    values[SW_METRIC_survivors]",
    )
    run(sys.executable, "setup.py", "-q", "build_ext", "--inplace", cwd=tmp_path, SWARMAI_CFLAGS="-O0")

    # It turns back on entering the cell that is 4, or 9, from the enemy's. In two seconds it covers 6.
    places = run(sys.executable, "-c", TRIAL, cwd=tmp_path).splitlines()
    assert places[:2] == ["25 2", "20 2"]
    assert places[2] in ("6 2", "7 2")


@pytest.mark.builds
def test_caches_follow_the_revision_of_the_terrain_and_a_copy_allocates_nothing(tmp_path):
    link_with_core("cc", "-O0", ROOT / "tests/release/door.c", cwd=tmp_path)
    assert run(tmp_path / "a.out").splitlines() == [
        "same revision: stuck",
        "new revision: arrives",
        "copy: 0 allocations, same hash",
    ]
