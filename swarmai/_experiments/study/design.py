"""The study's four experiments on one map, after Vallgren, and the one table that holds their matches."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmai._experiments.sweep.factors import Factors
from swarmai._simulation.scenario import Scenario

ARMS = ("astar", "diffusion", "unblocked", "flow")
SIZES = range(2, 21)
SPEED_RATIOS = (0.8, 1.0, 1.1, 1.2, 1.4)
SPEED_SIZES = (4, 8, 12, 20)
FOCUS_SIZE = 12
INTERVAL_RATIOS = (0.5, 1, 2, 4)
ITERATIONS = (1, 2, 4, 8)
THESIS = "decay 0, transmit 0"

FACTORS = ["experiment", "arm", "size", "speed_ratio", "setting"]
NAMES = {
    "astar": "A*",
    "diffusion": "diffusion",
    "unblocked": "diffusion, no blocking",
    "flow": "flow field",
    "net": "net",
}


class Experiment(NamedTuple):
    scenario: Scenario
    factors: Factors
    repeats: int


def arm_variant(squad: str, arm: str) -> dict[str, dict[str, Any]]:
    if arm == "unblocked":
        return {arm: {f"{squad}.strategy": "diffusion", f"{squad}.diffusion.transmit": 1.0}}
    return {arm: {f"{squad}.strategy": arm}}


def _settings(hunt: Scenario) -> list[tuple[str, str, dict[str, Any]]]:
    """The arm, name and values of each setting that the sensitivity experiment tries."""
    interval, decay = hunt["swarm.astar.interval"], hunt["swarm.diffusion.decay"]
    settings: list[tuple[str, str, dict[str, Any]]] = []
    for ratio in INTERVAL_RATIOS:
        values = {"swarm.astar.interval": ratio * interval}
        settings.append(("astar", f"interval {ratio * interval:.3g} s", values))
    for iterations in ITERATIONS:
        # Equal decay per tick. Rounding hides the last bits of pow, which differ between C libraries.
        each = round(1 - (1 - decay) ** (hunt["swarm.diffusion.iterations"] / iterations), 10)
        values = {"swarm.diffusion.iterations": iterations, "swarm.diffusion.decay": each}
        settings.append(("diffusion", f"iterations {iterations}", values))
    return [*settings, ("diffusion", THESIS, {"swarm.diffusion.decay": 0.0, "swarm.diffusion.transmit": 0.0})]


def experiments(repeats: int) -> dict[str, Experiment]:
    hunt, duel = Scenario.load("hunt"), Scenario.load("duel")
    sizes = [{"arm": arm_variant("swarm", arm), "swarm.count": size} for arm in ARMS for size in SIZES]
    duels = [
        {"arm": arm_variant("blue", arm), "red.count": size, "blue.count": size}
        for arm in ARMS[1:]
        for size in SIZES
    ]
    speeds = [
        {
            "arm": arm_variant("swarm", arm),
            "swarm.count": size,
            "character.speed": round(ratio * hunt["swarm.speed"], 10),
        }
        for arm in ARMS
        for size in SPEED_SIZES
        for ratio in SPEED_RATIOS
    ]
    settings = [
        {"arm": arm_variant("swarm", arm), "swarm.count": FOCUS_SIZE, "setting": {name: values}}
        for arm, name, values in _settings(hunt)
    ]
    return {
        "hunt": Experiment(hunt, sizes, repeats),
        "duel": Experiment(duel, duels, repeats),
        "speed": Experiment(hunt, speeds, repeats),
        "settings": Experiment(hunt, settings, repeats),
    }


def combine(tables: Mapping[str, pd.DataFrame], hunt: Scenario) -> pd.DataFrame:
    """One table that leads with `FACTORS`. Each sweep's own factors come last, so its rows replay."""
    parts = []
    for experiment, table in tables.items():
        speed = table.get("character.speed", hunt["character.speed"])
        part = table.assign(
            experiment=experiment,
            size=table["blue.count" if experiment == "duel" else "swarm.count"],
            speed_ratio=np.nan if experiment == "duel" else np.round(speed / hunt["swarm.speed"], 6),
            setting=table.get("setting", "default"),
        )
        parts.append(part)
    whole = pd.concat(parts, ignore_index=True)
    last = ["swarm.count", "character.speed", "red.count", "blue.count"]
    whole = whole[[*FACTORS, *(name for name in whole if name not in FACTORS + last), *last]]
    counts = {name for part in parts for name in part if part[name].dtype.kind in "iu"}
    return whole.astype({name: "Int64" for name in counts if whole[name].dtype.kind == "f"})
