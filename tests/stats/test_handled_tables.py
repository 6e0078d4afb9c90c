"""Tables that have been through pandas or a spreadsheet give the right answer, or say what they lack."""

import io

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai import stats
from tests.stats.tables import grid_table, table_of

pytestmark = pytest.mark.filterwarnings("error")

HUNT = sw.Scenario.load("hunt").replace({"time_limit": 120})


def sweep(design, scenario=HUNT, **options):
    return sw.sweep(scenario, design, **{"repeats": 3, "workers": 1, "progress": False, **options})


def through_csv(table, index=False):
    return pd.read_csv(io.StringIO(table.to_csv(index=index)))


@pytest.fixture(scope="module")
def table():
    """Two hunters always lose and twenty win, both well within the limit."""
    return sweep({"swarm.count": [2, 20]}).table


HANDLED = {
    "merge": lambda table: table.merge(pd.DataFrame({"swarm.count": [2, 20], "cost": [1, 10]})),
    "concat": lambda table: pd.concat([table[:3], through_csv(table[3:])]),
    "csv": through_csv,
}


@pytest.mark.parametrize("handle", HANDLED.values(), ids=HANDLED)
def test_the_time_limit_stays_with_the_rows(table, handle):
    assert stats.time_to_win(handle(table), team="swarm")["restricted_mean"][0] == 120


def test_a_table_without_its_time_limit_is_refused_until_given_one(table):
    bare = table.drop(columns="time_limit")
    with pytest.raises(ValueError, match="pass limit"):
        stats.time_to_win(bare, team="swarm")
    assert stats.time_to_win(bare, team="swarm", limit=120).equals(stats.time_to_win(table, team="swarm"))


def test_a_squad_is_not_taken_for_its_team():
    results = sweep({}, "escort")
    for data in (results, through_csv(results.table)):
        with pytest.raises(ValueError, match='a squad of the team "convoy"'):
            stats.summarize(data, team="wagons")


@pytest.mark.parametrize(
    "names", [("1", "2"), ("01", "02"), ("1.50", "1e3"), ("true", "false"), ("-a", "+b")]
)
@pytest.mark.parametrize("timeouts", [0, 1])
def test_teams_keep_their_names_through_csv(names, timeouts):
    winners = [names[0]] * 3 + [names[1]] + [None] * timeouts
    table = pd.DataFrame({"outcome": ["win"] * 4 + ["timeout"] * timeouts, "winner": winners})
    if names[0] == "-a":
        table["winner"] = "'" + table["winner"]  # as Results.to_csv guards it
    assert [stats.summarize(through_csv(table), team=name)["wins"].item() for name in names] == [3, 1]


def test_a_winner_that_csv_took_for_a_missing_value_is_noticed():
    table = through_csv(pd.DataFrame({"outcome": "win", "winner": ["NA", "EU"]}))
    with pytest.raises(ValueError, match="keep_default_na"):
        stats.summarize(table, team="EU")


def groups(table):
    summary = stats.summarize(table, team="swarm")
    return list(summary)[:-8], summary["n"].tolist()


RESHAPED = {
    "reset_index": lambda table: table.reset_index(),
    "twice": lambda table: table.reset_index().reset_index(),
    "csv with its index": lambda table: through_csv(through_csv(table, index=True), index=True),
    "set_index": lambda table: table.set_index("swarm.count"),
    "set_index with the repeat": lambda table: table.set_index(["repeat", "swarm.count"]),
    "a note on each match": lambda table: table.assign(speed=np.where(table["repeat"] > 0, "fast", "slow")),
}


@pytest.mark.parametrize("reshape", RESHAPED.values(), ids=RESHAPED)
def test_row_numbers_and_notes_make_no_groups(table, reshape):
    assert groups(reshape(table)) == (["swarm.count"], [3, 3])


JOINED = {
    "swarm.count": lambda table: table.sort_index(axis=1),
    "gain": lambda table: pd.concat([table.assign(gain=1), table.assign(gain=2)]),
    "arm": lambda table: pd.concat([table.assign(arm="a"), table.assign(arm="b", seed=table["seed"] + 1)]),
    "cost": lambda table: pd.concat([table.assign(cost=0.5), table.assign(cost=1.5, seed=table["seed"] + 1)]),
    "level_0": lambda table: pd.concat([table, table], keys=[1, 2]).reset_index(),
}


@pytest.mark.parametrize("name", JOINED)
def test_a_later_column_that_may_be_a_factor_is_not_pooled_unasked(table, name):
    joined = JOINED[name](table)
    with pytest.raises(ValueError, match=f'differ in .*"{name}".*pass by'):
        groups(joined)
    assert len(stats.summarize(joined, team="swarm", by=name)) == 2


def test_named_keys_of_concat_are_a_factor(table):
    both = pd.concat({"a": table, "b": table}, names=["run", None])
    assert groups(both) == (["run", "swarm.count"], [3] * 4)


def test_an_assigned_factor_can_be_compared(table):
    both = pd.concat([table.assign(label="Old", arm="old"), table.assign(label="New", arm="new")])
    assert stats.compare(both, team="swarm", factor="arm")["n"].tolist() == [3, 3]
    with pytest.raises(ValueError, match='perhaps "label", "arm"'):
        stats.compare(both, team="swarm", factor="swarm.count", by=[])


def test_a_users_measures_are_metrics_and_never_factors():
    measures = {"spread": lambda replay: {"mean": len(replay.positions), "odd": len(replay.positions) % 2}}
    parts = [sweep({"swarm.count": [2, 20]}, measures=measures, seed=seed).table for seed in (0, 1)]
    both = through_csv(pd.concat(parts))
    assert groups(both) == (["swarm.count"], [6, 6])
    means = stats.summarize(both, team="swarm", metrics="spread.mean")["spread.mean"]
    assert means.tolist() == pytest.approx((both.groupby("swarm.count")["ticks"].mean() + 1).tolist())


def test_levels_are_found_in_spite_of_rounding():
    levels = np.arange(0.1, 0.45, 0.1)
    assert levels[2] != 0.3
    table = table_of([1] * 8, size=np.repeat(levels, 2), seed=[0, 1] * 4)
    assert stats.compare(table, team="red", factor="size", baseline=0.3)["size"].tolist() == [0.1, 0.2, 0.4]
    more = pd.concat([table, table_of([0], size=0.3, seed=[2])])
    assert stats.summarize(more, team="red")["n"].tolist() == [2, 2, 3, 2]


def test_a_baseline_keeps_its_name_through_csv():
    table = through_csv(table_of([1, 0], arm=["1", "2"], seed=[0, 0]))
    assert stats.compare(table, team="red", factor="arm", baseline="2")["difference"].item() == 1


@pytest.mark.parametrize(
    ("repeats", "by", "note"),
    [(4, [], "too few repeats (4)"), (6, [], None), (6, None, "too few repeats (6)")],
)
def test_a_test_that_could_not_have_shown_anything_says_so(repeats, by, note):
    table = grid_table([np.ones((10, repeats)), np.zeros((10, repeats))])
    assert stats.compare(table, team="red", factor="arm", baseline="old", by=by).iloc[0].get("note") == note
