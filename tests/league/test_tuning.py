import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import swarmai as sw
from swarmai._experiments import tuning

MAPS = sw.maps.suite(4, seed=31)
# One hunter walks to prey that stands, so the time to win falls with its speed.
WALK = sw.Scenario.load("chase").replace(
    {"hunters.count": 1, "hunters.strategy": "flow", "hunters.speed": 1, "prey.strategy": "hold"}
)


def tune(scenario=WALK, **options):
    defaults = {"team": "hunters", "metric": "time_to_win", "maps": MAPS, "repeats": 2}
    return sw.tune(scenario, progress=False, **defaults | {"trials": 4} | options)


@pytest.fixture
def sweeps(monkeypatch):
    """The results of every sweep that a tuning runs."""
    played = []

    def sweep(*arguments, **options):
        played.append(sw.sweep(*arguments, **options))
        return played[-1]

    monkeypatch.setattr(tuning, "sweep", sweep)
    return played


def test_it_finds_the_better_end_of_a_range_and_reports_it_on_other_maps_and_seeds(sweeps):
    best = tune(ranges={"hunters.speed": (1, 6)}, trials=12)
    assert best.settings["hunters.speed"] == best.trials["hunters.speed"].max() > 4
    *trials, test = (results.table for results in sweeps)
    assert len(trials) == len(best.trials) == 12
    for column in ("map", "seed"):
        assert len({frozenset(table[column]) for table in trials}) == 1
        assert not set(trials[0][column]) & set(test[column])
    row = best.held_out.iloc[0]
    means = test.groupby("settings", observed=True)["duration"].mean()
    assert (row["mean"], row["baseline_mean"]) == pytest.approx((means["tuned"], means["start"]))
    assert row["difference"] < 0


def test_it_maximises_by_default():
    best = tune(ranges={"hunters.speed": (1, 6)}, team="prey", metric="time_survived")
    assert best.settings == {"hunters.speed": 1}


def test_the_first_trial_is_the_scenario_as_it_is():
    best = tune(ranges={"hunters.engage": (0, 4)}, choices={"hunters.strategy": ["astar", "flow"]})
    assert best.trials.iloc[0].tolist()[:2] == [1.5, "flow"]


def test_a_key_keeps_its_kind_whatever_the_ends_of_its_range():
    ranges = {"hunters.count": (1.0, 9.0), "hunters.smoothing": (0, 9), "hunters.speed": (2, 5)}
    trials = tune(ranges=ranges).trials
    assert [trials[key].dtype.kind for key in ranges] == ["i", "i", "f"]
    assert (trials["hunters.speed"] % 1 > 0).any()


def test_a_seed_fixes_the_trials():
    first, again, other = (tune(ranges={"hunters.speed": (2, 6)}, seed=seed).trials for seed in (3, 3, 4))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.slow
def test_the_default_maps_are_not_the_leagues(sweeps):
    tune(ranges={"hunters.speed": (3, 6)}, maps=None, trials=1, repeats=None)
    searched, held_out = (set(results.factors["map"]) for results in sweeps)
    assert len(searched | held_out | set(sw.maps.suite())) == 80


def test_a_users_parameters_and_measures_are_tuned_like_any_other():
    @sw.strategy()
    def amble(view, pace=0.2, hurry=False, steps=1):
        return view.toward(view.goals[0]) * (1 if hurry else pace)

    def travelled(replay):
        return np.linalg.norm(replay.positions[-1, 0] - replay.positions[0, 0])

    best = tune(
        WALK.replace({"hunters.strategy": "amble", "time_limit": 2}),
        ranges={"hunters.params.pace": (0, 0.5), "hunters.params.steps": (1, 3)},
        choices={"hunters.params.hurry": [False, True]},
        strategies={"amble": amble},
        measures={"travelled": travelled},
        metric="travelled",
        trials=8,
        workers=1,
    )
    assert best.trials.iloc[0].tolist()[:3] == [0.2, 1, False]
    assert best.settings["hunters.params.hurry"] is True
    assert best.held_out["difference"].iloc[0] > 1


def test_an_interrupt_keeps_the_finished_trials(monkeypatch):
    calls = iter(range(3))

    def sweep(*arguments, **options):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return sw.sweep(*arguments, **options)

    monkeypatch.setattr(tuning, "sweep", sweep)
    with pytest.raises(KeyboardInterrupt) as caught:
        tune(ranges={"hunters.speed": (2, 6)}, trials=9)
    assert len(caught.value.trials) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to tune"),
        ({"ranges": {"hunters.sped": (1, 2)}}, 'did you mean "hunters.speed"'),
        ({"ranges": {"hunters.speed": (2, 1)}}, "must rise"),
        ({"ranges": {"hunters.speed": (1, 999)}}, "at most 240"),
        ({"ranges": {"hunters.speed": 3}}, "pair"),
        ({"ranges": {"hunters.speed": (1, 2)}, "choices": {"hunters.speed": [1]}}, "both"),
        ({"choices": {"hunters.strategy": "flow"}}, "must be a list"),
        ({"choices": {"hunters.strategy": []}}, "no choices"),
        ({"choices": {"hunters.strategy": ["flwo"]}}, 'did you mean "flow"'),
        ({"choices": {"hunters.speed": [1]}, "team": "hunter"}, 'did you mean "hunters"'),
        ({"choices": {"hunters.speed": [1]}, "maps": []}, "maps is empty"),
        ({"choices": {"hunters.speed": [1]}, "maps": ["city", "city"]}, "twice"),
        ({"choices": {"hunters.speed": [1]}, "factors": {"map": ["city"]}}, "pass maps"),
    ],
)
def test_bad_input_is_refused_before_any_match(options, message, sweeps):
    with pytest.raises((ValueError, TypeError), match=message):
        tune(**options)
    assert not sweeps


def test_without_optuna_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(ImportError, match="pip install optuna"):
        tune(ranges={"hunters.speed": (2, 6)})


def scoring(world, pay=1.0):
    world.add_score("hunters", pay * world.random())


def balance(rules=scoring, **options):
    scenario = sw.Scenario.load("chase").replace({"time_limit": 1 / 3})
    options = {"ranges": {"rules.pay": (0.0, 4.0)}, "target": {"score.hunters": 15}, "trials": 14} | options
    return sw.tune(scenario, rules=rules, repeats=4, workers=1, progress=False, **options)


def test_a_folder_tells_apart_choices_that_differ_only_at_their_end(tmp_path):
    def tune(last):
        balance(out=tmp_path, trials=1, choices={"hunters.spawn": [[[0, 0]] * 8 + [last], "top-left"]})

    tune([1, 0])
    with pytest.raises(ValueError, match="other ranges"):
        tune([2, 0])


def test_a_target_is_approached_by_a_parameter_of_the_rules():
    best = balance()
    assert best.settings["rules.pay"] == pytest.approx(3, abs=0.5)
    assert list(best.trials) == ["rules.pay", "score.hunters", "score"]
    with pytest.raises(ValueError, match="takes the place of metric"):
        balance(metric="duration")


@pytest.mark.slow
def test_a_tuning_that_is_killed_ends_with_the_trials_of_an_unbroken_one(tmp_path):
    program = f"""import os
from swarmai._experiments import search
from tests.league.test_tuning import balance
tell = search.Search.tell
search.Search.tell = lambda s, *rest: os.kill(os.getpid(), 9) if len(s.finished) == 11 else tell(s, *rest)
balance(out={str(tmp_path / "a?b")!r})"""
    assert (
        subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=False).returncode
        == -9
    )
    resumed, unbroken = balance(out=tmp_path / "a?b"), balance()
    assert resumed.trials.equals(unbroken.trials)
    assert resumed.held_out.equals(unbroken.held_out)
    with pytest.raises(ValueError, match="other ranges"):
        balance(out=tmp_path / "a?b", ranges={"rules.pay": (0.0, 5.0)})
    (tmp_path / "a?b" / "tuning.db").write_text("my notes, which are long enough to be no database")
    with pytest.raises(ValueError, match="damaged"):
        balance(out=tmp_path / "a?b")
