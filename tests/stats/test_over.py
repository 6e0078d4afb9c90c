"""Maps as a sample."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

from swarmai import stats
from tests.stats.tables import map_table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def table():
    """Twelve maps, on seven of which the new arm is far better, and on five far worse."""
    random = np.random.default_rng(0)
    new = np.where(np.arange(12) < 7, 0.95, 0.05)[:, None]
    wins = random.random((2, 12, 200)) < np.stack([np.full_like(new, 0.5), new])
    table = map_table(wins, duration=random.uniform(5, 50, wins.size))
    table["time_limit"] = 60
    return table


def test_a_finding_on_fixed_maps_need_not_hold_for_their_population(table):
    options = {"team": "red", "factor": "arm", "baseline": "old"}
    assert stats.compare(table, by=[], over=[], **options)["p"].item() < 1e-6
    row = stats.compare(table, over="map", **options).iloc[0]
    assert row["p"] > 0.3
    assert row["low"] < 0 < row["difference"] < row["high"]


def test_a_mean_gets_students_interval_over_the_means_of_the_maps(table):
    new = table[table["arm"] == "new"]
    row = stats.summarize(new, team="red", over="map", metrics="red.survivors").iloc[0]
    means = new.groupby("map")["red.survivors"].mean()
    expected = scipy_stats.ttest_1samp(means, 0).confidence_interval()
    assert (row["red.survivors_low"], row["red.survivors_high"]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("repeats", [1, 50])
def test_winning_every_match_shows_no_more_than_winning_on_every_map(repeats):
    row = stats.summarize(map_table(np.ones((10, repeats))), team="red", over="map").iloc[0]
    assert (row["win_low"], row["win_high"]) == pytest.approx((0.05**0.1, 1))
    row = stats.compare(map_table(np.ones((2, 10, repeats))), team="red", factor="arm", over="map").iloc[0]
    assert -0.35 < row["low"] == -row["high"] < -0.25
    assert row["p"] == 1


def test_one_repeat_on_each_of_sixty_maps_gives_a_useful_interval():
    maps = np.arange(60)[:, None]
    table = map_table([maps % 2 == 0, maps % 10 != 1])
    old = stats.summarize(table, team="red", over="map").iloc[0]
    assert (old["win_low"], old["win_high"]) == pytest.approx((0.375, 0.625), abs=0.002)
    row = stats.compare(table, team="red", factor="arm", over="map").iloc[0]
    assert 0.25 < row["low"] < row["difference"] < row["high"] < 0.55
    assert row["p"] < 1e-5


def test_maps_weigh_the_same_however_often_they_were_played():
    table = map_table([[1] * 9, [0] * 9], duration=10.0).iloc[:10]
    options = {"team": "red", "over": "map", "limit": 30}
    row = stats.summarize(table, metrics="time_to_win", **options).iloc[0]
    assert row[["n", "wins", "win_rate", "time_to_win"]].tolist() == [10, 9, 0.5, 20]
    assert stats.time_to_win(table, **options)["restricted_mean"].item() == 20
    assert stats.time_to_win(table, curve=True, **options)["incidence"].tolist() == pytest.approx(
        [0, 0.5, 0.5]
    )


def test_a_curve_ends_at_the_interval_of_the_win_rate(table):
    table = table.iloc[:-150]
    end = stats.time_to_win(table, team="red", over="map", curve=True).groupby("arm", sort=False).last()
    summary = stats.summarize(table, team="red", over="map")
    expected = summary[["win_rate", "win_low", "win_high"]].to_numpy()
    assert end[["incidence", "low", "high"]].to_numpy() == pytest.approx(expected)


def test_the_order_of_the_rows_does_not_matter(table):
    options = {"team": "red", "by": [], "over": "map", "metrics": ["duration", "time_to_win"]}
    shuffled = table.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(stats.summarize(shuffled, **options), stats.summarize(table, **options))


def test_a_threshold_resamples_maps():
    needed = np.arange(20) % 10 + 0.5
    sizes = [map_table(np.tile(size > needed, (30, 1)).T).assign(count=size) for size in range(11)]
    options = {"team": "red", "factor": "count", "by": []}
    fixed, sampled = (stats.threshold(pd.concat(sizes), over=over, **options).iloc[0] for over in ([], "map"))
    assert fixed[["low", "threshold", "high"]].tolist() == [5, 5, 5]
    assert sampled["low"] < 4 < sampled["threshold"] < 6 < sampled["high"]


@pytest.mark.parametrize("metric", ["win_rate", "red.survivors"])
def test_planning_counts_maps(table, metric):
    maps = stats.repeats_needed(table, team="red", metric=metric, over="map", half_width=0.1)
    assert 80 < maps < 100  # 1.96² × 0.21 / 0.1², and some allowance for a small pilot


CALLS = {
    "summarize": lambda table, **options: stats.summarize(table, team="red", **options),
    "compare": lambda table, **options: stats.compare(table, team="red", factor="arm", **options),
    "rank": lambda table, **options: stats.rank(table, team="red", factor="arm", **options),
    "time_to_win": lambda table, **options: stats.time_to_win(table, team="red", **options),
    "threshold": lambda table, **options: stats.threshold(table, team="red", factor="duration", **options),
    "repeats_needed": lambda table, **options: stats.repeats_needed(
        table, team="red", half_width=0.1, **options
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_one_map_is_no_error(call):
    call(map_table(np.ones((2, 1, 2)), duration=[1, 2, 1, 2], time_limit=9), over="map")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"over": "maps"}, ValueError, 'did you mean "map"'),
        ({"over": True}, TypeError, "over must be"),
        ({"over": ["map", "seed"]}, ValueError, "one column"),
        ({"over": "map", "by": "map"}, ValueError, "cannot also be in by"),
        ({"over": "arm"}, ValueError, "cannot also be over"),
    ],
)
def test_a_bad_over_is_explained(table, options, error, message):
    with pytest.raises(error, match=message):
        CALLS["compare"](table, **options)


def test_ten_maps_of_thirteen_do_not_make_a_difference_in_time_clear():
    """Student's test alone gives 0.047, but a fair coin does as well 9 times in 100."""
    better = np.arange(13)[:, None] < 10
    table = map_table([~better, better], duration=10.0)
    row = stats.compare(table, team="red", factor="arm", over="map", metrics="time_to_win", limit=180).iloc[0]
    assert row["p"] == pytest.approx(scipy_stats.binomtest(10, 13).pvalue)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("maps", [4, 12])
def test_pooled_maps_are_a_sample_unless_said_to_be_fixed(call, maps, table):
    table = table[table["map"].isin([f"map {number + 12 - maps}" for number in range(maps)])]
    table = table.assign(duration=np.where(table["arm"] == "old", 1.0, 2.0))
    default, sampled, fixed = (
        pd.DataFrame(np.atleast_2d(call(table, by=[], **over)))
        for over in ({}, {"over": "map"}, {"over": []})
    )
    assert default.equals(sampled)
    assert not default.equals(fixed)


def test_maps_that_are_shown_apart_are_no_sample(table):
    assert stats.summarize(table, team="red").equals(stats.summarize(table, team="red", over=[]))
