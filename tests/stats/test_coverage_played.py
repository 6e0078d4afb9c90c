"""Intervals at their defaults, on samples from a population of maps that was really played."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import swarmai as sw
from swarmai import stats
from tests.stats.test_coverage import coverage

pytestmark = pytest.mark.slow

POPULATION = 200
TRIALS = 1000
GAMES = {
    "even": ("duel", "blue", {"blue.count": 3, "red.count": 3}, ["astar", "flow"]),
    "hunt": ("hunt", "swarm", {"swarm.count": 12}, ["astar", "diffusion"]),
    "chase": ("chase", "hunters", {"time_limit": 60}, ["diffusion", "net"]),
}


@pytest.fixture(scope="module", params=GAMES)
def population(request):
    """The team, and a table with two repeats of each of two arms on every map."""
    name, team, changes, strategies = GAMES[request.param]
    arms = {arm: {f"{team}.strategy": one} for arm, one in zip(("old", "new"), strategies, strict=True)}
    design = {"arm": arms, "map": sw.maps.suite(POPULATION, seed=22)}
    table = sw.sweep(sw.Scenario.load(name).replace(changes), design, repeats=2, progress=False).table
    return team, table[["outcome", "winner", "reason", "duration", "time_limit", f"{team}.team"]]


def drawn(table, maps, repeats):
    """Experiments, and their rows of `table` over (trial, arm, map, repeat)."""
    random = np.random.default_rng(0)
    chosen, first = (random.integers(count, size=(TRIALS, 1, maps, 1)) for count in (POPULATION, 2))
    rows = (np.arange(2)[:, None, None] * POPULATION + chosen) * 2 + (first + np.arange(repeats)) % 2
    trial, arm, place, seed = np.indices(rows.shape).reshape(4, -1)
    front = pd.DataFrame({"trial": trial, "arm": arm, "map": place, "seed": seed})
    return front.join(table.iloc[rows.ravel()].reset_index(drop=True)), rows


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("maps", [5, 10, 40])
def test_intervals_cover_the_population_and_are_not_too_wide(population, maps, repeats):
    team, table = population
    won = (table["winner"] == team).to_numpy()
    values = {"win_rate": 1.0 * won, "time_to_win": np.where(won, table["duration"], table["time_limit"])}
    sample, rows = drawn(table, maps, repeats)
    means = stats.summarize(sample[sample["arm"] == 0], team=team, by="trial", metrics="time_to_win")
    gaps = stats.compare(sample, team=team, factor="arm", baseline=0, by="trial", metrics=list(values))
    for metric, prefix in (("win_rate", "win"), ("time_to_win", "time_to_win")):
        old, new = values[metric].reshape(2, -1).mean(axis=1)
        found = gaps[gaps["metric"] == metric]
        assert coverage(means[f"{prefix}_low"], means[f"{prefix}_high"], old) >= 0.92
        assert coverage(found["low"], found["high"], new - old) >= 0.92
    if maps == 40:
        by_map = np.diff(values["win_rate"][rows].mean(axis=3), axis=1)[:, 0]
        student = 2 * special.stdtrit(maps - 1, 0.975) * by_map.std(axis=1, ddof=1) / np.sqrt(maps)
        ratio = gaps.query("metric == 'win_rate'").eval("high - low").mean() / student.mean()
        print(f"{ratio:.2f} times as wide as a paired t interval")
        assert ratio <= 1.3
