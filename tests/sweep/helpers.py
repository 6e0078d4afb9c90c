import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

import swarmai as sw

ARMS = {"swarm.strategy": ["astar", "diffusion"], "swarm.count": [2, 5]}
ROOM = "\n".join(["." * 12] * 8)
PILLARED_ROOM = "\n".join(["." * 12] * 3 + [".....##....."] * 2 + ["." * 12] * 3)


def brief(**settings):
    """A hunt of one second."""
    return sw.Scenario.load("hunt").replace({"time_limit": 1, **settings})


def sweep(factors=ARMS, *, scenario=None, repeats=3, **options):
    return sw.sweep(scenario or brief(), factors, repeats=repeats, progress=False, **options)


def assert_same(actual, expected):
    """Equal in every value and type, but for clock time."""
    tables = [getattr(table, "table", table).reset_index(drop=True) for table in (actual, expected)]
    assert list(tables[0].columns) == list(tables[1].columns)
    exact = [name for name in tables[0].columns if not name.endswith("_seconds")]
    pd.testing.assert_frame_equal(tables[0][exact], tables[1][exact], check_exact=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pieces(folder):
    return sorted((folder / "pieces").glob("*.parquet"))


def start_python(*arguments, **options):
    """A child that imports the swarmai under test, and this module as `helpers`."""
    roots = [Path(sw.__file__).parents[1], Path(__file__).parent]
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, roots))},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def run_python(code, *arguments):
    with start_python("-c", code, *arguments) as child:
        output, errors = child.communicate()
    assert child.returncode == 0, errors
    return output


def without_facts(table):
    """The table as a folder stores it: its time limit and teams follow from the manifest."""
    start = table.columns.get_loc("seed")
    return table.drop(columns=table.iloc[:, start:].filter(regex=r"^(time_limit|map|.*\.team)$").columns)
