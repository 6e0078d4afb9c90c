import numpy as np
import pytest
from scipy import stats as scipy_stats

from swarmai import stats
from tests.stats.tables import grid_table, table_of


@pytest.mark.parametrize(("half_width", "confidence"), [(0.05, 0.95), (0.2, 0.9), (0.01, 0.99)])
def test_the_answer_is_the_fewest_repeats_that_suffice(half_width, confidence):
    needed = stats.repeats_needed(half_width=half_width, confidence=confidence)
    z = scipy_stats.norm.isf((1 - confidence) / 2)
    assert z / 2 / np.sqrt(needed + z * z) <= half_width < z / 2 / np.sqrt(needed - 1 + z * z)


def test_a_lopsided_pilot_needs_fewer_and_they_suffice():
    needed = stats.repeats_needed(table_of(np.arange(100) < 95), team="red", half_width=0.03)
    assert needed < stats.repeats_needed(half_width=0.03) / 2
    row = stats.summarize(table_of(np.arange(needed) < 0.89 * needed), team="red").iloc[0]
    assert (row["win_high"] - row["win_low"]) / 2 == pytest.approx(0.03, abs=0.001)


def test_pooling_saves_repeats_only_if_cells_are_independent():
    wins = np.random.default_rng(0).random((4, 400)) < 0.5
    assert stats.repeats_needed(grid_table(wins), team="red", by=[], half_width=0.05) < 120
    assert stats.repeats_needed(grid_table([wins[0]] * 4), team="red", by=[], half_width=0.05) == 381


def test_a_mean_is_planned_from_the_widest_cell():
    values = np.random.default_rng(0).normal(size=(2, 50)) * [[1], [4]]
    needed = stats.repeats_needed(grid_table(values > 0, cost=values.ravel()), metric="cost", half_width=1)
    reach = [scipy_stats.t.isf(0.025, n - 1) * values[1].std(ddof=1) / n**0.5 for n in (needed, needed - 1)]
    assert reach[0] <= 1 < reach[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"half_width": 5}, "below 0.5"),
        ({"half_width": 0}, "at least"),
        ({"half_width": 1, "metric": "duration"}, "needs a pilot"),
        ({"half_width": 1, "metric": "cost", "table": table_of([1], cost=1)}, "at least 2 repeats"),
    ],
)
def test_impossible_plans_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        stats.repeats_needed(**options)
