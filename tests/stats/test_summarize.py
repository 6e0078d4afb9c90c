import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

from swarmai import stats
from tests.stats.tables import grid_table, table_of


@pytest.mark.parametrize(("wins", "low", "high"), [(30, 0.5981, 0.8581), (0, 0, 0.0876), (40, 0.9124, 1)])
def test_wilson_intervals_have_their_known_values(wins, low, high):
    row = stats.summarize(table_of(np.arange(40) < wins), team="red").iloc[0]
    assert (row["n"], row["wins"], row["win_rate"]) == (40, wins, wins / 40)
    assert (row["win_low"], row["win_high"]) == pytest.approx((low, high), abs=5e-5)


@pytest.mark.parametrize(("wins", "n", "confidence"), [(1, 1, 0.95), (3, 7, 0.8), (999, 1000, 0.999)])
def test_intervals_agree_with_scipy(wins, n, confidence):
    row = stats.summarize(table_of(np.arange(n) < wins), team="red", confidence=confidence).iloc[0]
    expected = scipy_stats.binomtest(wins, n).proportion_ci(confidence, "wilson")
    assert (row["win_low"], row["win_high"]) == pytest.approx(tuple(expected))


def test_copies_of_a_cell_add_no_certainty():
    wins = np.arange(40) < 30
    pooled = stats.summarize(grid_table([wins] * 10), team="red", by=[]).iloc[0]
    assert pooled["n"] == 400
    assert (pooled["win_low"], pooled["win_high"]) == pytest.approx((0.5981, 0.8581), abs=5e-5)


def test_groups_default_to_the_cells_in_their_order():
    table = table_of([1, 0, 1, 1, 0], arm=["z", "z", "a", None, None])
    summary = stats.summarize(table, team="red")
    assert summary["arm"].tolist()[:2] == ["z", "a"]
    assert summary[["n", "wins"]].to_numpy().tolist() == [[2, 1], [1, 1], [2, 1]]


def test_every_match_is_a_win_a_loss_a_draw_or_a_timeout():
    outcomes = ["win", "win", "win", "draw", "timeout", "timeout"]
    table = table_of([0] * 6, outcome=outcomes, winner=["red", "blue", "green", None, None, None])
    row = stats.summarize(table, team="red").iloc[0]
    assert row[["wins", "losses", "draws", "timeouts"]].tolist() == [1, 2, 1, 2]


def test_a_mean_counts_the_matches_that_have_a_value():
    table = table_of([1] * 4, contact=[1, np.nan, 2, 6], never=np.nan)
    row = stats.summarize(table, team="red", metrics=["contact", "never"]).iloc[0]
    assert row[["n", "contact", "contact_n", "never_n"]].tolist() == [4, 3, 3, 0]
    expected = scipy_stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
    assert (row["contact_low"], row["contact_high"]) == pytest.approx(tuple(expected))
    assert np.isnan(row["never"])


def test_results_do_not_depend_on_order_index_or_storage(tmp_path):
    random = np.random.default_rng(0)
    table = grid_table(random.random((3, 30)) < 0.5, duration=random.exponential(size=90))
    table.to_csv(tmp_path / "table.csv", index=False)
    shuffled = table.sample(frac=1, random_state=1).set_axis([7] * 90)
    categories = table.astype({"winner": "category", "size": "category", "outcome": "category"})
    expected = stats.summarize(table, team="red", by=[], metrics="duration")
    for other in (shuffled, categories, table.convert_dtypes(), pd.read_csv(tmp_path / "table.csv")):
        pd.testing.assert_frame_equal(stats.summarize(other, team="red", by=[], metrics="duration"), expected)


def test_very_many_repeats_get_the_normal_interval():
    values = np.random.default_rng(0).normal(size=50_000)
    row = stats.summarize(table_of(values > 0, value=values), team="red", metrics="value").iloc[0]
    assert row["value_high"] - row["value_low"] == pytest.approx(2 * 1.96 / 50_000**0.5, rel=0.1)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"team": "rde"}, ValueError, 'unknown team "rde"; did you mean "red"'),
        ({"team": None}, TypeError, "pass team"),
        ({"by": "arms"}, ValueError, 'did you mean "arm"'),
        ({"by": 3}, TypeError, "by must be"),
        ({"by": "n"}, ValueError, "rename it"),
        ({"confidence": 95}, ValueError, "between 0 and 1, not 95"),
        ({"metrics": "arm"}, TypeError, "must hold numbers"),
        ({"metrics": "far"}, ValueError, "infinite"),
        ({"metrics": "winrate"}, ValueError, 'did you mean "win_rate"'),
    ],
)
def test_bad_options_are_explained(options, error, message):
    table = table_of([1, 0], arm=["a", "b"], n=1, far=np.inf)
    with pytest.raises(error, match=message):
        stats.summarize(table, **{"team": "red", **options})


def test_bad_tables_are_explained():
    table = table_of([1, 0])
    for bad, error, message in [
        ([1, 2], TypeError, "DataFrame"),
        (table.iloc[:0], ValueError, "no matches"),
        (table.drop(columns="winner"), ValueError, '"winner"'),
        (table.assign(seed=[1, None]), ValueError, '"seed" lacks a value'),
        (pd.concat([table, table["seed"]], axis=1), ValueError, 'two columns named "seed"'),
    ]:
        with pytest.raises(error, match=message):
            stats.summarize(bad, team="red")


def test_a_team_that_never_wins_must_be_named_by_the_table():
    table = table_of([0, 0])
    assert stats.summarize(table, team="red")["wins"].item() == 0
    with pytest.raises(ValueError, match="names only the teams that won"):
        stats.summarize(table.drop(columns=["red.team", "blue.team"]), team="red")
