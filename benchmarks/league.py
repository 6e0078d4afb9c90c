"""The loop of editing a compiled entry. Each figure is a whole new process, from its start to its last
result, on two workers. The entry leads the prey by a number that the edit changes, and the folder and the
cache of compiled code are those that the run before left."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from .harness import Row

ENTRY = """
import swarmai as sw
@sw.strategy(every=3, compiled=True)
def ahead(view):
    lead = {} * (view.ids - view.ids[0]).reshape(-1, 1)
    return view.toward(view.enemies.positions[0] + lead * view.enemies.velocities[0])
"""
LEAGUE = 'sw.league({"ahead": ahead}, out="league", workers=2, progress=False).standings'
MATCH = """
scenario = sw.Scenario.load("chase").replace({"hunters.strategy": "ahead"})
sw.Match(scenario, strategies={"ahead": ahead}).step()
"""


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def seconds(lead: float, work: str) -> float:
            start, environment = (
                time.perf_counter(),
                os.environ | {"XDG_CACHE_HOME": os.path.join(folder, "cache")},
            )
            subprocess.run(
                [sys.executable, "-c", ENTRY.format(lead) + work], cwd=folder, env=environment, check=True
            )
            return time.perf_counter() - start

        yield Row(
            "The default league of `chase` with a new compiled entry",
            "1,440 matches",
            "",
            seconds(1.0, LEAGUE),
            " s",
            at_most=60,
        )
        yield Row(
            "The same after an edit to the entry", "240 matches", "", seconds(0.5, LEAGUE), " s", at_most=15
        )
        yield Row(
            "A first tick with the entry unchanged",
            "",
            "",
            min(seconds(0.5, MATCH) for _ in range(3)),
            " s",
            at_most=1.5,
        )
