"""Made-up tables of matches."""

import numpy as np
import pandas as pd


def table_of(wins, **columns):
    """A match for each entry of `wins`, which "red" wins where that is true. Seeds default to 0, 1, ..."""
    wins = np.asarray(wins, bool)
    factors = {name: columns.pop(name) for name in ("arm", "size") if name in columns}
    seeds = columns.pop("seed", np.arange(len(wins)))
    results = {"outcome": "win", "winner": np.where(wins, "red", "blue"), "red.survivors": wins.astype(int)}
    results |= {"red.team": "red", "blue.team": "blue"}
    return pd.DataFrame({**factors, "seed": seeds, **results, **columns})


def two_arms(old, new, **metrics):
    """Arms "old" and "new" on the same seeds. Each metric is given as (old values, new values)."""
    columns = {name: np.concatenate(values) for name, values in metrics.items()}
    arms = np.repeat(["old", "new"], len(old))
    return table_of(np.concatenate([old, new]), arm=arms, seed=np.tile(np.arange(len(old)), 2), **columns)


def grid_table(wins, **columns):
    """A table from an array over (size, repeat), or over (arm, size, repeat) with arms "old" and "new"."""
    *arm, size, repeat = np.indices(np.shape(wins)).reshape(np.ndim(wins), -1)
    if arm:
        columns["arm"] = np.array(["old", "new"])[arm[0]]
    return table_of(np.ravel(wins), size=size, seed=repeat, **columns)


def map_table(wins, **columns):
    """As `grid_table`, with maps in place of sizes."""
    table = grid_table(wins, **columns).rename(columns={"size": "map"})
    return table.assign(map="map " + table["map"].astype(str))
