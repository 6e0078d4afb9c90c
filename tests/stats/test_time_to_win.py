import numpy as np
import pytest

from swarmai import stats
from tests.stats.tables import grid_table, table_of


@pytest.fixture
def table():
    outcomes, winners = ["win", "win", "win", "draw", "timeout"], ["red", "red", "blue", None, None]
    return table_of([0] * 5, outcome=outcomes, winner=winners, duration=[10, 30, 1, 2, 60], time_limit=60)


def test_losses_draws_and_timeouts_count_as_the_limit(table):
    row = stats.time_to_win(table, team="red").iloc[0]
    assert row[["n", "wins", "limit", "restricted_mean"]].tolist() == [5, 2, 60, (10 + 30 + 3 * 60) / 5]
    assert np.isnan(row["median"])
    assert 0 <= row["low"] < row["restricted_mean"] < row["high"] <= 60
    assert stats.summarize(table, team="red", metrics="time_to_win")["time_to_win"].item() == 44


def test_early_losses_do_not_inflate_the_curve(table):
    curve = stats.time_to_win(table, team="red", curve=True)
    assert curve[["time", "incidence"]].to_numpy().tolist() == [[0, 0], [10, 0.2], [30, 0.4], [60, 0.4]]
    assert ((1 - curve["incidence"][:-1]) * np.diff(curve["time"])).sum() == pytest.approx(44)


def test_a_shorter_horizon_is_allowed_and_a_longer_one_is_not(table):
    assert stats.time_to_win(table, team="red", limit=20)[["wins", "restricted_mean"]].iloc[0].tolist() == [
        1,
        18,
    ]
    with pytest.raises(ValueError, match="at most 60, where a match timed out"):
        stats.time_to_win(table, team="red", limit=100)


def test_each_step_of_a_pooled_curve_is_the_summary_of_the_wins_so_far():
    random = np.random.default_rng(0)
    luck = random.random(25) + 0.4 * random.random((4, 25))
    table = grid_table(luck < 0.9, duration=np.ceil(10 * luck).ravel(), time_limit=14).iloc[:-7]
    curve = stats.time_to_win(table, team="red", by=[], curve=True)
    assert len(curve) > 8
    for step in curve.itertuples():
        so_far = table.assign(winner=table["winner"].where(table["duration"] <= step.time, "blue"))
        expected = stats.summarize(so_far, team="red", by=[])[["win_rate", "win_low", "win_high"]]
        assert [step.incidence, step.low, step.high] == pytest.approx(expected.iloc[0].tolist())


@pytest.fixture
def chase():
    """Red catches blue after 10 s and 30 s, and twice blue wins by lasting to the limit."""
    reasons = ["survival", "survival", "time", "time"]
    return table_of([1, 1, 0, 0], reason=reasons, duration=[10, 30, 60, 60], time_limit=60)


@pytest.mark.filterwarnings("error")
def test_a_win_at_the_time_limit_is_also_a_timeout(chase):
    counts = ["wins", "losses", "draws", "timeouts"]
    for team in ("red", "blue"):
        assert stats.summarize(chase, team=team)[counts].iloc[0].tolist() == [2, 2, 0, 2]
    assert stats.time_to_win(chase, team="red")[["limit", "restricted_mean"]].iloc[0].tolist() == [60, 40]
    assert stats.summarize(chase[2:], team="red")["wins"].item() == 0
    with pytest.raises(ValueError, match="at most 60"):
        stats.time_to_win(chase, team="red", limit=90)


def test_time_survived_is_the_limit_unless_the_team_is_beaten(chase, table):
    def survived(table, team, **options):
        return stats.summarize(table, team=team, metrics="time_survived", **options)["time_survived"].item()

    assert (survived(chase, "blue"), survived(chase, "red"), survived(chase, "blue", limit=20)) == (
        40,
        60,
        17.5,
    )
    assert survived(table, "red") == (60 + 60 + 1 + 2 + 60) / 5
    assert survived(chase.assign(time_survived=7), "blue") == 7
