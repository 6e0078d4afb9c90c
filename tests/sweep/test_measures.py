from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai._experiments.sweep import measures
from tests.sweep.helpers import assert_same, brief, contents, pieces, sweep

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def eastmost(replay):
    return np.nanmax(replay.positions[-1, :, 0])


def track(replay):
    return {tick: replay.positions[tick, 0, 0] for tick in (20, 5, 10)}


BOTH = {"track": track, "eastmost": eastmost}


def measured(**options):
    return sweep(**{"measures": BOTH, "workers": 1} | options)


def test_measures_add_their_columns_and_change_no_other():
    results = measured()
    own = ["track.5", "track.10", "track.20", "eastmost"]
    assert [*results.table.columns[-4:]] == own
    assert_same(results.table.drop(columns=own), sweep())
    for index, row in results.table.iterrows():
        replay = results.replay(index)
        assert (row["eastmost"], row["track.10"]) == (eastmost(replay), track(replay)[10])


def test_a_measured_match_has_its_winner():
    options = {"factors": None, "scenario": sw.Scenario.load("duel"), "repeats": 4}
    table = measured(measures={"length": lambda replay: replay.ticks}, **options).table
    assert table["winner"].notna().all()
    assert (table.pop("length") == table["ticks"]).all()
    assert_same(table, sweep(**options))


@pytest.mark.slow
def test_every_executor_measures_alike():
    with ThreadPoolExecutor(2) as threads:
        assert_same(measured(executor=threads), measured())
    assert_same(measured(workers=2), measured())


def test_a_measure_goes_with_a_strategy_that_only_some_conditions_use():
    options = {"factors": {"swarm.strategy": ["flow", "east"]}, "strategies": {"east": go_east}}
    table = measured(**options).table
    assert_same(table.iloc[:, :-4], sweep(workers=1, **options))


def go_east(view):
    return np.tile([1.0, 0.0], (len(view.ids), 1))


@pytest.mark.parametrize(
    ("answer", "columns"),
    [
        (np.True_, {"m": 1}),
        (np.array(2.5), {"m": 2.5}),
        (None, {"m": np.nan}),
        ({}, {}),
        ({3 * 0.1: 1, 10.0: None, 0.25: 2}, {"m.0.25": 2, "m.0.3": 1, "m.10": np.nan}),
        (pd.Series({"b": 1, "a": 2}), {"m.a": 2, "m.b": 1}),
    ],
)
def test_what_a_measure_may_give(answer, columns, tmp_path):
    table = measured(factors=None, repeats=1, measures={"m": lambda replay: answer}, out=tmp_path).table
    np.testing.assert_equal([*table.filter(regex=r"^m\b").iloc[0].items()], [*columns.items()])
    assert_same(sw.Results.load(tmp_path), table)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("far", 'a number or a dict of numbers, not "far"'),
        (np.zeros(3), r"dict\(enumerate"),
        ({"a": {"b": 1}}, "a number or a dict of numbers"),
        ({(1, 2): 1}, "keys must be strings or numbers"),
        ({1: 1, "1": 2}, 'both be the column "m.1"'),
    ],
)
def test_another_answer_is_an_error_that_names_the_measure_and_the_match(answer, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        measured(measures={"m": lambda replay: answer})
    notes = " ".join(caught.value.__notes__)
    assert 'in the measure "m", with seed' in notes
    assert "swarm.count = 2" in notes


@pytest.mark.parametrize("names", [["ticks"], ["swarm"], ["swarm.count"], ["repeat"], ["a.b", "a"]])
def test_a_name_that_could_be_another_column_is_refused(names, tmp_path):
    with pytest.raises(ValueError, match="give it another name"):
        measured(measures=dict.fromkeys(names, eastmost), out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("given", [eastmost, [eastmost], {"m": 1}, {1: eastmost}, {"": eastmost}])
def test_measures_are_named_functions(given):
    with pytest.raises(TypeError, match="measures must map names to functions"):
        measured(measures=given)


def test_keys_that_never_recur_are_stopped(monkeypatch):
    monkeypatch.setattr(measures, "MAX_MEASURE_COLUMNS", 2)
    with pytest.raises(ValueError, match="more than 2 columns"):
        measured(measures={"m": lambda replay: {replay.seed: 1}})


def test_a_folder_keeps_and_resumes_them(tmp_path):
    measured(out=tmp_path, repeats=2)
    assert_same(measured(out=tmp_path), measured())
    before = pieces(tmp_path)
    assert_same(measured(out=tmp_path), measured())
    assert_same(sw.Results.load(tmp_path), measured())
    assert_same(sweep(out=tmp_path), sweep())
    assert pieces(tmp_path) == before


def test_a_new_measure_is_taken_on_the_stored_matches(tmp_path):
    measured(out=tmp_path, measures={"track": track})
    measured(out=tmp_path, measures={"eastmost": eastmost}, repeats=2)
    with pytest.warns(UserWarning, match='4 matches .* without the measure "eastmost"'):
        table = sw.Results.load(tmp_path).table
    assert (table["eastmost"].isna() == (table["repeat"] == 2)).all()
    assert table["track.5"].notna().all()
    assert_same(measured(out=tmp_path), measured())
    assert_same(sw.Results.load(tmp_path), measured())


def test_a_changed_measure_is_refused_unless_it_never_measured(tmp_path):
    with pytest.raises(ZeroDivisionError):
        measured(out=tmp_path, measures={"m": lambda replay: 1 / 0})
    measured(out=tmp_path, measures={"m": eastmost})
    before = contents(tmp_path)
    with pytest.raises(ValueError, match='the measure "m" has changed, in its source'):
        measured(out=tmp_path, measures={"m": track})
    with pytest.raises(ValueError, match="give it another name"):
        measured(out=tmp_path, measures={"m.5": eastmost})
    assert contents(tmp_path) == before


def test_statistics_and_plots_take_a_measure():
    results = measured(scenario=brief(), repeats=8)
    means = results.table.groupby(["swarm.strategy", "swarm.count"])["track.20"].mean()
    summary = sw.stats.summarize(results, team="swarm", metrics="track.20")
    assert [*summary["track.20"]] == pytest.approx([*means])
    ax = sw.plot.metric(results, x="swarm.count", by="swarm.strategy", metric="track.20")
    assert "track" in ax.get_ylabel()
