import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import qmc

import swarmai as sw
from swarmai._experiments.sweep import batch, conditions, rows
from swarmai._experiments.sweep.seeds import match_seeds
from tests.resources import in_own_process, refused_at_once
from tests.sweep.helpers import ARMS, PILLARED_ROOM, ROOM, assert_same, brief, sweep


def assert_row_is_match(row, scenario):
    metrics = sw.play(scenario, seed=row["seed"]).metrics
    for name, value in metrics.items():
        if not name.endswith("_seconds"):
            assert row[name] == value or (pd.isna(row[name]) and pd.isna(value)), name


def test_every_row_equals_play_with_its_factors_and_seed():
    hunt = sw.Scenario.load("hunt")
    table = sweep({"swarm.count": [1, 20], "time_limit": [1, 180]}, scenario=hunt).table
    assert set(table["outcome"]) >= {"win", "timeout"}
    assert table["winner"].isna().tolist() == (table["outcome"] != "win").tolist()
    for row in table.to_dict("records"):
        assert_row_is_match(row, hunt.replace({key: row[key] for key in ("swarm.count", "time_limit")}))


def test_rows_are_ordered_by_cell_and_repeat_with_the_factors_first():
    results = sweep(repeats=2)
    table = results.table
    metrics = [name for name in sw.play(brief()).metrics if name != "seed"]
    assert list(table.columns) == [
        *ARMS,
        "repeat",
        "seed",
        *metrics,
        "time_limit",
        "swarm.team",
        "character.team",
    ]
    assert table[[*ARMS, "repeat"]].values.tolist() == list(
        map(list, itertools.product(*ARMS.values(), [0, 1]))
    )
    assert table.index.equals(pd.RangeIndex(8))
    assert results.factors == {"swarm.strategy": ("astar", "diffusion"), "swarm.count": (2, 5)}
    assert results.scenario == brief()
    assert table.iloc[0, -3:].tolist() == [1, "swarm", "character"]


def test_seeds_pair_the_conditions_and_follow_the_sweeps_seed():
    table = sweep().table
    assert (table.groupby("repeat")["seed"].nunique() == 1).all()
    assert table["seed"].nunique() == 3
    assert not set(table["seed"]) & set(sweep(seed=1).table["seed"])


@pytest.mark.parametrize("seed", [0, 1, 2**64 - 1])
def test_seeds_are_distinct_and_fit_a_spreadsheet(seed):
    seeds = np.sort(match_seeds(seed, np.arange(0, 10_000_000, 7)))
    assert (np.diff(seeds) > 0).all()
    assert seeds[-1] < 10**15


def test_seeds_never_change():
    assert match_seeds(0, [0, 1, 9_999_999]).tolist() == [65282534828295, 159221117596416, 218950273466766]


def test_more_repeats_or_levels_leave_earlier_rows_unchanged():
    grown = sweep(ARMS | {"swarm.count": [2, 3, 5]}, repeats=5).table
    assert_same(grown[(grown["swarm.count"] != 3) & (grown["repeat"] < 3)], sweep())


@pytest.mark.threads
def test_the_number_of_workers_changes_nothing():
    assert_same(sweep(repeats=40, workers=3), sweep(repeats=40, workers=1))


def test_tables_larger_than_a_block_and_designs_larger_than_the_cache_are_the_same(monkeypatch):
    expected = sweep()
    monkeypatch.setattr(rows, "_BLOCK", 5)
    monkeypatch.setattr(conditions, "_WAITING", 2)
    assert_same(sweep(), expected)


@pytest.mark.parametrize("factors", [None, {}, [{}]])
def test_no_factors_play_the_scenario_as_it_is(factors):
    results = sweep(factors)
    assert len(results.table) == 3
    assert_row_is_match(results.table.iloc[2], brief())


def test_named_variants_set_several_keys():
    arms = {"plain": {}, "open": {"swarm.diffusion.transmit": 1.0, "swarm.speed": 2}}
    table = sweep({"arm": arms, "swarm.count": [3]}, repeats=1).table
    assert table["arm"].tolist() == ["plain", "open"]
    for row in table.to_dict("records"):
        assert_row_is_match(row, brief().replace(arms[row["arm"]] | {"swarm.count": 3}))


def test_a_sobol_sample_is_a_design():
    sample = qmc.scale(qmc.Sobol(2, seed=0).random(4), [2, 2], [4, 20])
    sobol = pd.DataFrame(
        {"swarm.speed": sample[:, 0], "swarm.count": sample[:, 1].round()}, index=[9, 3, 3, 1]
    )
    table = sweep(sobol, repeats=1).table
    assert table[list(sobol)].values.tolist() == sobol.values.tolist()
    assert_row_is_match(table.iloc[3], brief().replace(sobol.iloc[3].to_dict()))


def test_a_listed_cell_shows_the_scenarios_value_for_what_it_leaves_out():
    table = sweep([{"swarm.count": 3}, {"swarm.speed": 1.5}], repeats=1).table
    assert table["swarm.count"].tolist() == [3, brief()["swarm.count"]]
    assert table["swarm.speed"].tolist() == [brief()["swarm.speed"], 1.5]


def test_listed_conditions_take_variants():
    listed = [{"arm": {"slow": {"swarm.speed": 1}}, "swarm.count": count} for count in (2, 3)]
    assert_same(sweep(listed), sweep({"arm": {"slow": {"swarm.speed": 1}}, "swarm.count": [2, 3]}))


def test_a_repeated_cell_is_played_once_with_a_warning():
    with pytest.warns(UserWarning, match="1 of the 3 conditions repeat") as caught:
        table = sweep(pd.DataFrame({"swarm.count": [4, 2, 4]}), repeats=1).table
    assert table["swarm.count"].tolist() == [4, 2]
    assert caught[0].filename.endswith("helpers.py")


@pytest.mark.parametrize(
    "levels", [(2, 3), range(2, 4), np.array([2, 3], ">i2"), pd.Series([2, 3]), iter([2, 3])]
)
def test_levels_may_be_any_sequence(levels):
    assert_same(sweep({"swarm.count": levels}), sweep({"swarm.count": [2, 3]}))


def test_maps_are_a_factor(tmp_path):
    room, pillared = sw.Grid.from_text(ROOM), sw.Grid.from_text(PILLARED_ROOM)
    room.save(tmp_path / "room.map")
    table = sweep({"map": ["maze", tmp_path / "room.map"]}, repeats=1).table
    assert table["map"].tolist() == ["maze", str(tmp_path / "room.map")]
    assert_row_is_match(table.iloc[1], brief(map=room))
    named = sweep({"map": {"open": room, "pillar": pillared}}, repeats=1).table
    assert named["map"].tolist() == ["open", "pillar"]
    assert_row_is_match(named.iloc[1], brief(map=pillared))


def test_the_winner_is_named_by_its_own_conditions_teams():
    unarmed = sw.Scenario.load("hunt").replace({"character.shot.damage": 0, "character.strategy": "hold"})
    table = sweep({"swarm.team": ["zed", "abe"]}, scenario=unarmed).table
    assert table["winner"].tolist() == ["zed"] * 3 + ["abe"] * 3
    assert table["swarm.team"].equals(table["winner"])


def test_a_key_overrides_the_table_that_holds_it_whichever_factor_comes_first():
    whole = {"squads.swarm": {"count": 9, "strategy": "flow"}}
    table = sweep({"swarm.count": [2], "arm": {"new": whole}}, repeats=1).table
    assert_row_is_match(table.iloc[0], brief().replace(whole).replace({"swarm.count": 2}))


def test_every_cell_is_checked_before_any_is_played(played, tmp_path):
    with pytest.raises(ValueError, match=r"In the condition swarm\.count = -1"):
        sweep({"swarm.count": [2, 3, -1]}, out=tmp_path / "out")
    assert not played
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ({"swarm.cuont": [1]}, 'did you mean "swarm.count"'),
        ({"swarm.strategy": ["astar", "mine"]}, "mine"),
        ({"swarm.strategy": "astar"}, "must be a list"),
        ({"swarm.count": 4}, "must be a list"),
        ({"swarm.count": {2, 3}}, "must be a list"),
        ({"swarm.count": []}, "has no levels"),
        ({"swarm.count": [2, 2.0]}, "level 2.0 twice"),
        ({"swarm.speed": [float("nan")]}, "swarm.speed"),
        ({4: [1]}, "named by a string"),
        ({"seed": {"a": {}}}, "column of the results"),
        ({"winner": {"a": {}}}, "column of the results"),
        ({"arm": {None: {}}}, "named by strings or numbers"),
        ({"arm": {"a": {"swarm.count": 2}}, "swarm.count": [3]}, 'both set "swarm.count"'),
        ({"squads.swarm.count": [2], "swarm.count": [3]}, "both set"),
        ({"arm": {"all": {}, "alone": {"squads.character": None}}}, "the same squads"),
        ({"map": [{"name": "room", "rows": rows.split()} for rows in (ROOM, PILLARED_ROOM)]}, "name them"),
        ([{"arm": {"a": {"swarm.count": count}}} for count in (2, 3)], 'both show as "a"'),
        ("swarm.count", "factors must be a dict"),
        ([], "no conditions"),
        ([4], "each condition must be a dict"),
        ([{"arm": {"a": {}}}, {}], 'some conditions lack "arm"'),
        ([{"arm": {"a": {}, "b": {}}}], "one variant"),
        (pd.DataFrame([[2, 3]], columns=["swarm.count"] * 2), "two columns"),
    ],
)
def test_a_bad_design_is_refused(factors, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sweep(factors)


@pytest.mark.parametrize(
    "option", [{"repeats": 0}, {"repeats": 2.5}, {"seed": -1}, {"workers": 0}, {"executor": "dask"}]
)
def test_a_bad_option_is_refused(option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        sweep(**option)


@pytest.mark.slow
@in_own_process
def test_too_many_matches_are_refused_at_once_under_a_memory_cap():
    sweep()
    for factors, repeats in [
        (None, 10_000_001),
        ({"swarm.count": [1, 2]}, 5_000_001),
        ({"swarm.count": range(10**30)}, 1),
        ({"swarm.count": itertools.count()}, 100),
        ({"swarm.count": np.broadcast_to(1, 10**12)}, 1),
        ({f"key{n}": range(1000) for n in range(9)}, 1),
        (itertools.repeat({"swarm.count": 2}), 1),
    ]:
        with refused_at_once("at most 10,000,000 matches"):
            sweep(factors, repeats=repeats)


_KEYS = st.sampled_from(["swarm.count", "swarm.strategy", "swarm.spawn", "arm", "seed", ""])
_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 9)
    | st.floats(max_value=9)
    | st.sampled_from(["flow", "", "=a"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(st.dictionaries(_KEYS, _VALUES, max_size=2) | st.lists(st.dictionaries(_KEYS, _VALUES), max_size=2))
@pytest.mark.filterwarnings("ignore:.*repeat an earlier one")
def test_any_design_is_played_or_clearly_refused(factors):
    try:
        results = sweep(factors, repeats=1)
    except (ValueError, TypeError):
        return
    last = len(results.table) - 1
    assert results.replay(last).metrics["state_hash"] == results.table["state_hash"][last]


def test_the_progress_bar_has_a_title_and_reaches_the_end(capsys):
    sw.sweep(brief(), ARMS, repeats=3, progress="my hunt")
    shown = capsys.readouterr().err
    assert "my hunt" in shown
    assert "12/12" in shown
    sweep()
    assert capsys.readouterr() == ("", "")


def test_conditions_on_one_map_are_played_together_and_keep_their_place(monkeypatch):
    order, run_batch = [], batch.run_batch

    def noting(scenario, seeds, strategies):
        order.append(scenario.grid.width)
        return run_batch(scenario, seeds, strategies)

    monkeypatch.setattr(batch, "run_batch", noting)
    maps = {width: sw.Grid(np.ones((9, width), bool)) for width in (12, 10)}
    table = sweep({"swarm.count": [1, 2, 3], "map": maps}, repeats=1, workers=1).table
    assert order == [12] * 3 + [10] * 3
    assert [*table["map"]] == [12, 10] * 3
