"""A table with the study's design, whose win rates a test dictates."""

import itertools

import numpy as np
import pandas as pd

from swarmai._experiments.study.design import ARMS, FACTORS, SIZES, SPEED_RATIOS, SPEED_SIZES, THESIS

SETTINGS = [
    ("astar", "interval 1 s"),
    ("astar", "interval 2 s"),
    ("diffusion", "iterations 1"),
    ("diffusion", THESIS),
]


def study_table(rate, *, repeats=60, **metrics):
    """`rate(cell)` is the swarm's chance, or blue's. Arms with equal chances win exactly the same matches.

    Each metric is a mapping from arm to its mean.
    """
    cells = [
        *itertools.product(["hunt"], ARMS, SIZES, [1.2], ["default"]),
        *itertools.product(["duel"], ARMS[1:], SIZES, [np.nan], ["default"]),
        *itertools.product(["speed"], ARMS, SPEED_SIZES, SPEED_RATIOS, ["default"]),
        *(("settings", arm, 12, 1.2, setting) for arm, setting in SETTINGS),
    ]
    cells = pd.DataFrame(cells, columns=FACTORS)
    chances = np.repeat([rate(cell) for cell in cells.itertuples()], repeats)
    table = cells.loc[cells.index.repeat(repeats)].reset_index(drop=True)
    repeat, is_duel = np.tile(np.arange(repeats), len(cells)), table["experiment"] == "duel"
    won = ((repeat + 7 * table["size"]) % repeats + 0.5) / repeats < chances
    winner = np.where(is_duel, np.where(won, "blue", "red"), np.where(won, "swarm", "character"))
    table = table.assign(repeat=repeat, seed=repeat, outcome="win", winner=winner, ticks=900 + repeat)
    table["duration"] = table["ticks"] / 30
    table["swarm.nodes_expanded"] = table["swarm.cells_updated"] = 7 * table["ticks"]
    for name in ("survivors", "first_contact", "encirclement", "route_overlap", "planner_seconds"):
        means = table["arm"].map(metrics.get(name, {})).astype(float).fillna(0.5)
        table[f"swarm.{name}"] = means * (1 + repeat / 1000)
    teams = {f"{name}.team": name for name in ("swarm", "character", "red", "blue")}
    return table.assign(time_limit=180, **teams)
