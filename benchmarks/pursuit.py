"""`chase`, with only strategy, count, speed and map changed, at the strategies' defaults. Captures are within
180 s, over the 40 maps of `sw.maps.suite()` with 5 seeds each, and their 95% intervals take the maps as a
sample. Nothing was tuned on those maps or seeds. Planning is timed with the distances cached, over 30 matches
against prey 1.4 times as fast. The 512² chase starts cold, in a process of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import swarmai as sw
from swarmai._experiments.sample import map_levels

from .harness import Row, duration, in_new_process

CHASE = sw.Scenario.load("chase")
SPEED = CHASE["hunters.speed"]
MAPS = map_levels(sw.maps.suite())
FOLDER = Path(__file__).parents[2] / "shared" / "data" / "maps"
PUBLIC_MAPS = [FOLDER / f"{name}.map" for name in ("den312d", "arena", "warehouse-10-20-10-2-1")]

if not FOLDER.is_dir():
    PUBLIC_MAPS = []
    NOTE = "The Moving AI maps are not in ../shared/data/maps, so their rows are left out."

LARGE = """
import json, time
import swarmai as sw
from benchmarks.harness import peak_bytes
changes = {"map": sw.maps.city(512, 512), "prey.speed": 5.1, "time_limit": 900}
chase = sw.Scenario.load("chase").replace(changes)
start, ticks = time.perf_counter(), 0
for seed in range(3):
    ticks += sw.play(chase, seed=seed).metrics["ticks"]
tick = (time.perf_counter() - start) / ticks
print(json.dumps([tick, peak_bytes()]))
"""


def captures(work: str, changes: dict[str, Any], maps: Any = MAPS, **target: float) -> Row:
    sampled = len(maps) > 1
    chase = CHASE.replace({"prey.speed": 1.2 * SPEED} | changes)
    results = sw.sweep(chase, {"map": maps}, repeats=5 if sampled else 40, progress=False)
    row = sw.stats.summarize(results, team="hunters", by=[], over="map" if sampled else []).iloc[0]
    interval = f"{row['win_low']:.1%} to {row['win_high']:.1%}"
    return Row(work, interval, figure=100 * row["win_rate"], unit="%", **target)


def strength() -> Iterator[Row]:
    for prey in ("trail", "evade"):
        for count, floor in ((3, 90), (2, 70)):
            changes = {"hunters.count": count, "prey.strategy": prey}
            yield captures(f"{count} `net` catch `{prey}` at 1.2×", changes, at_least=floor)
        alone = {"hunters.count": 3, "prey.strategy": prey, "hunters.net.pack": 1}
        yield captures(f"3 `net` without cooperation catch `{prey}` at 1.2×", alone)
    for hunter in ("astar", "diffusion", "flow"):
        yield captures(f"4 `{hunter}` catch `trail` at 1.2×", {"hunters.strategy": hunter}, at_most=25)
    for path in PUBLIC_MAPS:
        for count in (3, 2):
            yield captures(
                f"{count} `net` catch `trail` at 1.2× on {path.stem}", {"hunters.count": count}, [path]
            )


def best_evader() -> Iterator[Row]:
    """`trail` is tuned against three `net`, at a speed at which either side may win."""
    chase = CHASE.replace({"hunters.count": 3, "prey.speed": 2.2 * SPEED})
    ranges = {"horizon": (12, 32), "lead": (0.3, 3), "safety": (5, 200), "length": (0.3, 5), "room": (2, 60)}
    ranges = {f"prey.trail.{key}": ends for key, ends in ranges.items()}
    tuned = sw.tune(
        chase, ranges=ranges, team="prey", metric="time_survived", trials=40, repeats=2, progress=False
    )
    for name, settings in (("`trail`", {}), ("`trail`, tuned against them", tuned.settings)):
        speeds = {ratio: {"prey.speed": ratio * SPEED} for ratio in np.arange(20, 51, 5) / 10}
        results = sw.sweep(chase.replace(settings), {"map": MAPS, "ratio": speeds}, repeats=2, progress=False)
        half = sw.stats.threshold(results, team="prey", factor="ratio", by=[], over="map").iloc[0]
        yield Row(
            f"The speed at which 3 `net` catch half of {name}",
            f"{half['low']:.2f} to {half['high']:.2f}",
            figure=None if np.isnan(half["threshold"]) else half["threshold"],
        )


def planning(squad: str, count: int, **target: float) -> Row:
    chase = CHASE.replace({"hunters.count": count, "prey.speed": 1.4 * SPEED})
    tables = [sw.sweep(chase, repeats=30, workers=1, progress=False).table for _ in range(4)]
    _, *warm = (table[f"{squad}.planner_seconds"].sum() / table["ticks"].sum() for table in tables)
    work = f"Planning a tick on city: {chase[f'{squad}.count']} `{chase[f'{squad}.strategy']}`"
    return Row(work, "", figure=1e6 * min(warm), unit=" µs", **target)


def run() -> Iterator[Row]:
    yield planning("hunters", 4, at_most=5)
    yield planning("hunters", 12, at_most=15)
    yield planning("prey", 4)
    tick, peak = in_new_process(LARGE)
    yield Row("A tick of a chase on a 512² city", duration(tick), figure=1e6 * tick, unit=" µs", at_most=200)
    yield Row("Its whole process", "", figure=peak / 1e6, unit=" MB", at_most=256)
    yield from strength()
    yield from best_evader()
