import numpy as np
import pandas as pd
import pytest

from swarmai import stats
from tests.stats.tables import table_of, two_arms

pytestmark = pytest.mark.filterwarnings("error")


def arms(**wins):
    parts = [table_of(won, arm=name, cost=np.mean(won)) for name, won in wins.items()]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def table():
    seeds = np.arange(40)
    return arms(poor=seeds < 4, good=seeds < 30, best=seeds < 32, equal=seeds >= 10)


def test_levels_come_best_first_with_the_places_that_they_could_hold(table):
    result = stats.rank(table, team="red", factor="arm")
    assert list(result) == ["arm", "mean", "low", "high", "rank", "rank_low", "rank_high"]
    assert result[["arm", "rank", "rank_low", "rank_high"]].to_numpy().tolist() == [
        ["best", 1, 1, 3],
        ["good", 2, 1, 3],
        ["equal", 2, 1, 3],
        ["poor", 4, 4, 4],
    ]
    summary = stats.summarize(table, team="red").set_index("arm").loc[result["arm"]]
    expected = summary[["win_rate", "win_low", "win_high"]].to_numpy()
    assert np.array_equal(result[["mean", "low", "high"]], expected)


def test_less_can_be_better(table):
    result = stats.rank(table, team="red", factor="arm", metric="cost", minimize=True)
    assert result["arm"].tolist() == ["poor", "good", "equal", "best"]
    assert result["rank_high"].tolist() == [1, 3, 3, 4]


def test_each_group_has_its_own_standings(table):
    flipped = table.assign(winner=table["winner"].map({"red": "blue", "blue": "red"}))
    both = pd.concat([table.assign(side="left"), flipped.assign(side="right")])
    result = stats.rank(both, team="red", factor="arm", by="side")
    assert result[result["rank"] == 1][["side", "arm"]].to_numpy().tolist() == [
        ["left", "best"],
        ["right", "poor"],
    ]


def test_a_sole_level_is_first(table):
    assert stats.rank(table[:40], team="red", factor="arm").iloc[0, -3:].tolist() == [1, 1, 1]


def test_a_level_without_values_comes_last_with_a_warning(table):
    table.loc[:39, "cost"] = np.nan
    with pytest.warns(UserWarning, match="lack a match or a value"):
        result = stats.rank(table, team="red", factor="arm", metric="cost", minimize=True)
    assert result.iloc[-1][["arm", "rank", "rank_low", "rank_high"]].tolist() == ["poor", 4, 1, 4]


def test_all_pairs_are_those_of_each_baseline_with_one_correction(table):
    pairs = stats.compare(table, team="red", factor="arm", baseline=None)
    assert list(pairs)[:3] == ["arm", "baseline", "metric"]
    assert (
        len(pairs)
        == len({frozenset(pair) for pair in zip(pairs["arm"], pairs["baseline"], strict=True)})
        == 6
    )
    for pair in pairs.itertuples():
        one = stats.compare(table, team="red", factor="arm", baseline=pair.baseline).set_index("arm")
        assert one.loc[pair.arm, ["difference", "low", "p"]].tolist() == [pair.difference, pair.low, pair.p]
    assert pairs["p_adjusted"].min() == 6 * pairs["p"].min()


def test_a_level_gains_nothing_by_missing_the_hard_matches():
    cost = np.arange(20.0)
    table = two_arms(cost > 0, cost > 0, cost=(cost, cost + 1))
    table = table[(table["arm"] == "old") | (table["seed"] < 10)]
    with pytest.warns(UserWarning, match="ranked on the matches that they share"):
        result = stats.rank(table, factor="arm", metric="cost", minimize=True)
    assert result[["arm", "mean"]].to_numpy().tolist() == [["old", 4.5], ["new", 5.5]]
