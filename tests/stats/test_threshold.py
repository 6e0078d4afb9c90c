import numpy as np
import pytest

from swarmai import stats
from tests.stats.tables import grid_table


def threshold(rates, repeats=100, **options):
    table = grid_table(np.arange(repeats) < np.round(np.multiply(rates, repeats))[:, None])
    return stats.threshold(table, team="red", factor="size", **options).iloc[0]


@pytest.mark.parametrize(
    ("rates", "expected", "rising"),
    [
        ([0, 0.2, 0.6, 0.7], 1.75, True),
        ([0.7, 0.6, 0.2, 0], 1.25, False),
        ([0.1, 0.6, 0.4, 0.9], 1.5, True),
        ([0.1, 0.5, 0.9], 1, True),
    ],
)
def test_the_crossing_is_interpolated_on_a_monotone_fit(rates, expected, rising):
    row = threshold(rates)
    assert (row["threshold"], row["rising"]) == (pytest.approx(expected), rising)
    assert row["low"] < expected < row["high"]


def test_another_level_can_be_asked_for():
    assert threshold([1, 0.8, 0], win_rate=0.9)["threshold"] == pytest.approx(0.5)


def test_nothing_is_extrapolated():
    never, always = threshold([0, 0.1, 0.2]), threshold([0.8, 0.9, 1])
    assert np.isnan([never["threshold"], always["threshold"]]).all()
    assert [never["low"], never["high"], always["low"], always["high"]] == [2, np.inf, -np.inf, 0]


def test_a_few_repeats_give_no_bounds():
    assert threshold([0, 1], repeats=2)[["threshold", "low", "high"]].tolist() == [0.5, -np.inf, np.inf]


def test_the_factor_must_be_numeric_and_vary():
    with pytest.raises(ValueError, match="two levels"):
        threshold([0.5])
    with pytest.raises(TypeError, match='"arm" must hold numbers'):
        stats.threshold(grid_table(np.ones((2, 2, 2))), team="red", factor="arm")
