"""Simulated experiments on ten maps from a population whose truth is known."""

import numpy as np
import pytest
from scipy import special

from swarmai import stats
from tests.stats.test_coverage import coverage, experiments

pytestmark = pytest.mark.slow

TRIALS = 1000
MAPS = 10
LIMIT = 180


def trials(wins, **metrics):
    """As `experiments`, with maps in place of sizes."""
    return experiments(wins, **metrics).rename(columns={"size": "map"}).assign(time_limit=LIMIT)


def simulated(rates, repeats, spread, own=0.0):
    """Wins over (trial, arm, map, repeat). Maps vary by `spread` for all arms, and by `own` for each."""
    random = np.random.default_rng(0)
    ease = spread * random.normal(size=(TRIALS, 1, MAPS, 1))
    ease = ease + own * random.normal(size=(TRIALS, len(rates), MAPS, 1))
    needed = special.ndtri(rates)[:, None, None] * np.sqrt(1 + spread**2 + own**2)
    return ease + random.normal(size=(TRIALS, len(rates), MAPS, repeats)) < needed


def summarize(table, over="map", **options):
    return stats.summarize(table, team="red", by="trial", over=over, **options)


def compare(table, over="map", **options):
    return stats.compare(table, team="red", factor="arm", baseline="old", by="trial", over=over, **options)


def rejected(result):
    share = np.mean(result["p"] <= 0.05)
    print(f"rejected {share:.3f}")
    return share


@pytest.mark.parametrize(("rate", "repeats", "spread"), [(0.2, 1, 1), (0.3, 3, 1.5), (0.7, 10, 0.7)])
def test_win_rates_are_covered_and_not_by_far(rate, repeats, spread):
    summary = summarize(trials(simulated([rate], repeats, spread)[:, 0]))
    assert 0.93 <= coverage(summary["win_low"], summary["win_high"], rate) <= 0.98


def test_no_number_of_repeats_rules_out_maps_unlike_those_played():
    summary = summarize(trials(simulated([0.5], 200, 0)[:20, 0]))
    assert (summary["win_high"] - summary["win_low"]).tolist() == pytest.approx([1 - 0.05 ** (1 / MAPS)] * 20)


def test_pooling_the_maps_by_seed_would_fail_that_simulation():
    summary = summarize(trials(simulated([0.5], 20, 1.5)[:200, 0]), over=[])
    assert coverage(summary["win_low"], summary["win_high"], 0.5) < 0.6


@pytest.mark.parametrize("lost", [0.02, 0.15])
def test_samples_in_which_every_match_is_won_still_cover_the_truth(lost):
    """A few maps are always lost, and the rest are always won in 10 to 20 s."""
    random = np.random.default_rng(0)
    wins = np.repeat(random.random((TRIALS, MAPS, 1)) > lost, 5, axis=2)
    summary = summarize(trials(wins, duration=random.uniform(10, 20, wins.shape)), metrics="time_to_win")
    assert (summary["win_rate"] == 1).mean() > 0.15
    assert coverage(summary["win_low"], summary["win_high"], 1 - lost) >= 0.93
    assert coverage(summary["time_to_win_low"], summary["time_to_win_high"], 15 + lost * (LIMIT - 15)) >= 0.93


@pytest.mark.parametrize(("old", "new", "repeats"), [(0.5, 0.5, 10), (0.75, 0.75, 3), (0.3, 0.7, 10)])
def test_differences_are_covered_and_tests_keep_their_level(old, new, repeats):
    result = compare(trials(simulated([old, new], repeats, 1, 0.7)))
    assert coverage(result["low"], result["high"], new - old) >= 0.93
    assert (result["high"] - result["low"]).mean() < 0.7
    assert rejected(result) <= 0.06 if old == new else rejected(result) > 0.7


def test_luck_that_a_seed_brings_to_every_level_is_allowed_for():
    random = np.random.default_rng(0)
    costs = random.normal(size=(TRIALS, 1, 8)) + 0.5 * random.normal(size=(TRIALS, MAPS, 8))
    table = trials(costs > 0, cost=costs).rename(columns={"map": "speed"})
    summary = summarize(table, over="speed", metrics="cost")
    assert coverage(summary["cost_low"], summary["cost_high"], 0) >= 0.93


def test_ranges_of_ranks_cover_the_true_ranks():
    rates = np.array([0.3, 0.5, 0.55, 0.9])
    wins = simulated(rates, 5, 1, 0.5)[:60]
    table = trials(wins.reshape(-1, MAPS, 5))
    table = table.assign(arm=table["trial"] % 4, trial=table["trial"] // 4)
    result = stats.rank(table, team="red", factor="arm", by="trial", over="map")
    assert coverage(result["rank_low"], result["rank_high"], 4 - result["arm"]) >= 0.95
    assert (result.loc[result["arm"] == 3, "rank_high"] < 4).mean() > 0.8


def test_maps_are_not_tested_for_luck_that_they_share():
    """With two repeats, such a test would make one interval in a hundred several times as wide."""
    costs = np.random.default_rng(0).normal(size=(TRIALS, MAPS, 2))
    summary = summarize(trials(costs > 0, cost=costs), metrics="cost")
    student = 2 * special.stdtrit(MAPS - 1, 0.975) * costs.mean(axis=2).std(axis=1, ddof=1) / np.sqrt(MAPS)
    assert ((summary["cost_high"] - summary["cost_low"]) / student).max() < 1.05
