"""Bad input, failures, forks and leaks in the vector environment."""

import multiprocessing
import re
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from tests.resources import assert_no_leak, stopped_by_ctrl_c
from tests.rl.episodes import arena, vector_steps


def started(scenario="pacman", **options):
    env = sw.rl.vector_env(scenario, **{"squads": "runner", "matches": 3} | options)
    env.reset(seed=0)
    return env


def workers():
    return {thread for thread in threading.enumerate() if thread.name.startswith("swarmai")}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"matches": 0}, ValueError, "matches must be at least 1"),
        ({"matches": 10**9}, ValueError, "matches must be at most"),
        ({"workers": 0}, ValueError, "workers must be at least 1"),
        ({"maps": "maze"}, TypeError, "maps must be a list"),
        ({"maps": []}, ValueError, "maps is empty"),
        ({"maps": {"solid": 7}}, TypeError, 'maps["solid"]'),
        ({"scenario": arena("..", runner={"count": 0}, other={})}, ValueError, "no agents"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=re.escape(message)):
        started(**options)


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        (np.zeros((2, 2)), ValueError, "shape (3, 2)"),
        (np.zeros(6), ValueError, "not shape (6,)"),
        ((0, 0), ValueError, "shape (3, 2)"),
        ([(0, 0), (0, 0), (0, np.nan)], ValueError, "row 2 (runner_0 of match 2) is (0.0, nan)"),
        ([(0, 0), (np.inf, 0), (0, 0)], ValueError, "row 1"),
        ({"runner_0": (0, 0)}, TypeError, "real numbers"),
        (np.zeros((3, 2), complex), TypeError, "real numbers"),
    ],
)
def test_a_bad_action_is_refused_before_any_match_has_moved(actions, error, message):
    env = started(workers=2)
    with pytest.raises(error, match=re.escape(message)):
        env.step(actions)
    assert [match.tick for match in env.matches] == [0, 0, 0]
    np.testing.assert_equal(env.step(np.ones((3, 2))), started().step(np.ones((3, 2))))


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        lambda a: a.astype(">f4"),
        lambda a: a[::-1].copy()[::-1],
    ],
)
def test_any_form_of_the_actions_moves_alike(convert):
    actions = np.array([(1, 0), (0, -1), (-1, 1)])
    np.testing.assert_equal(started().step(convert(actions)), started().step(actions.astype(float)))


def test_calls_out_of_order_say_what_to_do():
    env = sw.rl.vector_env("pacman", squads="runner", matches=3)
    for call in (env.state, lambda: env.matches, lambda: env.step(np.zeros((3, 2)))):
        with pytest.raises(RuntimeError, match=r"call env\.reset"):
            call()
    with pytest.raises(ValueError, match="seed must be at most"):
        env.reset(seed=2**64)
    env = started(reward=lambda step: env.reset())
    with pytest.raises(RuntimeError, match="in use"):
        env.step(np.zeros((3, 2)))


def test_a_reward_that_is_not_finite_names_its_row():
    with pytest.raises(ValueError, match=r"row 1 \(runner_0 of match 1\) is nan"):
        started(reward=lambda step: [0, np.nan, 0]).step(np.zeros((3, 2)))


@pytest.mark.threads
def test_an_opponent_that_fails_in_a_worker_is_reported_and_a_reset_mends_it():
    def fragile(view):
        if threading.current_thread() is threading.main_thread():
            failed.wait(60)  # or it might play every match itself
        elif not failed.is_set():
            failed.set()
            raise KeyError("lost")
        return 0 * view.positions

    failed = threading.Event()
    scenario = sw.Scenario.load("pacman").replace({"ghosts.strategy": "fragile"})
    env = started(scenario, workers=2, strategies={"fragile": fragile})
    for _ in range(30):  # the worker may fail before or after the main thread has begun
        failed.clear()
        env.reset(seed=0)
        with pytest.raises(KeyError, match="lost"):
            env.step(np.zeros((3, 2)))
    with pytest.raises(RuntimeError, match=r"failed part of the way; call env\.reset"):
        env.step(np.zeros((3, 2)))
    assert len(list(vector_steps(env, 0, 2))) == 2


def test_ctrl_c_stops_every_worker():
    others = workers()
    env = started(arena("...", runner={"count": 50}, time_limit=1e7), workers=2, ticks_per_step=2**40)
    with stopped_by_ctrl_c():
        env.step(np.zeros((150, 2)))
    assert workers() <= others


def test_closing_ends_the_workers():
    others, env = workers(), started(workers=2)
    env.step(np.zeros((3, 2)))
    assert workers() - others
    env.close()
    assert workers() <= others


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_a_forked_child_starts_workers_of_its_own():
    env = started(workers=2)
    env.step(np.zeros((3, 2)))
    child = multiprocessing.get_context("fork").Process(target=env.step, args=[np.zeros((3, 2))], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.slow
@pytest.mark.memory
@pytest.mark.parametrize("maps", [None, ["city", "yard"]])
def test_episodes_leak_nothing(maps):
    env = started(sw.Scenario.load("pacman").replace({"time_limit": 0.1}), maps=maps, ticks_per_step=3)
    # Matches on the two maps differ in size, so each round ends on the same ones.
    assert_no_leak(lambda: list(vector_steps(env, 0, 2)), env, times=200)


def test_the_adapter_says_what_it_takes_and_what_to_install(monkeypatch):
    with pytest.raises(TypeError, match=r"takes what sw\.rl\.vector_env returns"):
        sw.rl.sb3_env(sw.rl.parallel_env("hunt", squads="swarm"))
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(ModuleNotFoundError, match="pip install stable-baselines3"):
        sw.rl.sb3_env(started())
