"""The statistics of real sweeps, with every option left out."""

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai import stats

pytestmark = pytest.mark.filterwarnings("error")

TIMES = ["win_rate", "time_to_win", "time_survived"]


def sweep(scenario, design, repeats=2, **options):
    return sw.sweep(scenario, design, repeats=repeats, workers=1, progress=False, **options)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Results in which no match reaches the limit and the team has another name than its squad."""
    folder = tmp_path_factory.mktemp("sweep")
    hunt = sw.Scenario.load("hunt").replace({"swarm.team": "pack"})
    design = {"swarm.strategy": ["astar", "flow"], "swarm.count": [4, 16], "map": sw.maps.suite(10)}
    results = sweep(hunt, design, out=folder)
    results.to_csv(folder / "ours.csv")
    results.table.to_csv(folder / "pandas.csv")
    read = [pd.read_csv(folder / name) for name in ("ours.csv", "pandas.csv")]
    return results, sw.Results.load(folder), *read


CALLS = {
    "summarize": {"by": "swarm.count", "metrics": [*TIMES, "swarm.first_contact"]},
    "compare": {"factor": "swarm.count", "by": [], "metrics": TIMES},
    "rank": {"factor": "swarm.count", "by": [], "metric": "time_to_win"},
    "time_to_win": {},
    "threshold": {"factor": "swarm.count", "by": "swarm.strategy"},
    "repeats_needed": {"by": "swarm.count", "metric": "time_to_win", "half_width": 5},
}


def test_every_function_has_a_call_here():
    assert {*CALLS, "to_latex", "to_markdown"} == set(stats.__all__)


@pytest.mark.parametrize("name", CALLS)
def test_the_results_their_folder_and_their_csv_give_one_answer(sources, name):
    first, *others = (getattr(stats, name)(source, team="pack", **CALLS[name]) for source in sources)
    for other in others:
        if name == "repeats_needed":
            assert other == first
            continue
        pd.testing.assert_frame_equal(other, first, check_dtype=False, check_categorical=False, rtol=1e-9)
        assert stats.to_markdown(other) == stats.to_markdown(first)
        assert stats.to_latex(other) == stats.to_latex(first)


def test_the_fastest_winner_ranks_first(sources):
    options = {"team": "pack", "factor": "swarm.count", "by": []}
    for metric in TIMES:
        assert stats.rank(sources[0], metric=metric, **options)["swarm.count"].tolist() == [16, 4]
    assert stats.rank(sources[0], metric="time_to_win", minimize=False, **options)["swarm.count"][0] == 4


def test_a_metric_that_is_a_column_needs_no_team(sources):
    options = {"factor": "swarm.count", "by": [], "metrics": "duration"}
    assert stats.compare(sources[0], **options).equals(stats.compare(sources[0], team="pack", **options))


@pytest.mark.parametrize(
    "design",
    [{"time_limit": [10, 120]}, {"length": {"short": {"time_limit": 10}, "long": {"time_limit": 120}}}],
)
def test_each_condition_has_its_own_time_limit(design):
    results, (factor,) = sweep("chase", design, repeats=5), design
    times = stats.time_to_win(results, team="hunters")
    assert times["limit"].tolist() == [10, 120]
    assert times["restricted_mean"][1] == pytest.approx(results.table["duration"][5:].mean())
    options = {"team": "hunters", "factor": factor, "metrics": "time_to_win"}
    with pytest.raises(ValueError, match="pass limit=10"):
        stats.time_to_win(results, team="hunters", by=[])
    with pytest.raises(ValueError, match="pass limit=10"):
        stats.compare(results, **options)
    assert stats.compare(results, limit=10, **options)["difference"].item() == 0


def test_variants_that_set_the_map_are_a_sample_of_maps():
    places = {f"place {number}": {"map": grid} for number, grid in enumerate(sw.maps.suite(6).values())}
    results = sweep("duel", {"place": places})
    default, sampled, fixed = (
        stats.summarize(results, by=[], metrics="duration", **over)
        for over in ({}, {"over": "place"}, {"over": []})
    )
    assert default.equals(sampled)
    assert not default.equals(fixed)


def test_times_that_never_reach_the_limit_get_a_usable_interval_and_a_note():
    results = sweep("chase", {"hunters.count": [4, 6], "map": sw.maps.suite(24)}, repeats=1)
    assert not (results.table["reason"] == "time").any()
    options = {"team": "prey", "factor": "hunters.count", "by": [], "metrics": ["time_survived", "duration"]}
    survived, duration = stats.compare(results, **options).itertuples()
    assert survived.difference == pytest.approx(duration.difference)
    assert survived.low < duration.low < duration.high < survived.high
    whole = stats.compare(results, limit=180, **options).iloc[0]
    assert survived.high - survived.low < min((whole.high - whole.low) / 4, survived.mean / 2)
    assert f"unseen maps with times of up to {np.max(results.table['duration']):.3g} s" in survived.note
