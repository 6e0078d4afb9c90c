"""Bad input, threads, interrupts and leaks."""

import contextlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import swarmai as sw
from swarmai import _core
from swarmai._simulation.rl.report import Report
from tests.resources import assert_no_leak, stopped_by_ctrl_c
from tests.rl.episodes import arena, stand, steps


def started(**options):
    env = sw.rl.parallel_env("pacman", squads="runner", **options)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"squads": ["swram"]}, ValueError, 'did you mean "swarm"'),
        ({"squads": []}, ValueError, "at least one of swarm, character"),
        ({"squads": None}, TypeError, "squad's name or a list"),
        ({"reward": 1}, TypeError, "reward must be a function"),
        ({"ticks_per_step": 0}, ValueError, "ticks_per_step must be at least 1"),
        ({"neighbors": 65}, ValueError, "neighbors must be at most 64"),
        ({"record": "no"}, TypeError, "True or False"),
        ({"render_mode": "human"}, ValueError, "rgb_array"),
        ({"strategies": [len]}, TypeError, "map names to functions"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        sw.rl.parallel_env("hunt", **{"squads": "swarm"} | options)


def test_an_opponents_strategy_must_be_known_and_not_be_called_learner():
    scenario = sw.Scenario.load("duel").replace({"blue.strategy": "learner"})
    with pytest.raises(ValueError, match=r"blue\.strategy: unknown strategy"):
        sw.rl.parallel_env(scenario, squads="red")
    with pytest.raises(ValueError, match="give yours another name"):
        sw.rl.parallel_env(scenario, squads="red", strategies={"learner": len})


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ({}, ValueError, 'no action for "runner_0"'),
        ({"runner_1": (0, 0)}, ValueError, 'unknown agent "runner_1"'),
        ({"runner_0": (0, 0), "ghosts_0": (0, 0)}, ValueError, 'unknown agent "ghosts_0"'),
        ({"runner_0": (0, np.nan)}, ValueError, '"runner_0" must be a finite direction'),
        ({"runner_0": 3}, ValueError, "finite direction (x, y), not 3"),
        ({"runner_0": (1, 2, 3)}, ValueError, "finite direction"),
        ({"runner_0": ("1", "2")}, TypeError, "must hold real numbers"),
        ({"runner_0": (1j, 0)}, TypeError, "must hold real numbers"),
        ({"runner_0": None}, TypeError, "must hold real numbers"),
        ([(0, 0)], TypeError, "must map each agent's name"),
    ],
)
def test_a_bad_action_is_refused_before_anything_moves(actions, error, message):
    env = started()
    with pytest.raises(error, match=re.escape(message)):
        env.step(actions)
    assert env.match.tick == 0


def test_actions_for_agents_that_have_finished_are_ignored():
    env = sw.rl.parallel_env("duel", squads="red", ticks_per_step=5)
    list(steps(env, 0, stand))
    expected = env.match.metrics["state_hash"]
    everyone = dict.fromkeys(env.possible_agents, (0, 0))
    assert len({len(step[0]) for step in steps(env, 0, lambda *_: everyone)}) > 1
    assert env.match.metrics["state_hash"] == expected


@pytest.mark.parametrize(
    "direction",
    [
        [1, 0],
        (True, False),
        np.array([1, 0], ">f4"),
        np.array([0.0, 1])[::-1],
        np.array([1, 0], object),
        (1e300, 0),
    ],
)
def test_any_form_of_a_direction_moves_alike(direction):
    env, plain = started(), started()
    np.testing.assert_equal(env.step({"runner_0": direction}), plain.step({"runner_0": (1.0, 0.0)}))


def test_rewards_are_finite_against_a_squad_of_nobody():
    env = sw.rl.parallel_env(sw.Scenario.load("duel").replace({"blue.count": 0}), squads="red")
    env.reset(seed=0)
    _, rewards, terminated, *_ = env.step(stand(env, None))
    assert set(rewards.values()) == {1}
    assert all(terminated.values())


@pytest.mark.parametrize(
    ("result", "error", "message"),
    [
        ([1, 2], ValueError, "each of the 1 agents"),
        (np.inf, ValueError, "runner_0 is inf"),
        (None, TypeError, "real"),
    ],
)
def test_a_bad_reward_is_refused(result, error, message):
    with pytest.raises(error, match=message):
        started(reward=lambda step: result).step({"runner_0": (0, 0)})


def test_calls_out_of_order_say_what_to_do():
    env = sw.rl.parallel_env("hunt", squads="swarm", render_mode="rgb_array")
    for call in (env.state, env.render, lambda: env.step({})):
        with pytest.raises(RuntimeError, match=r"call env\.reset"):
            call()
    with pytest.raises(ValueError, match="seed must be at least 0"):
        env.reset(seed=-1)
    with pytest.raises(ValueError, match='unknown agent "swarm_8"'):
        env.action_space("swarm_8")
    with pytest.raises(RuntimeError, match=r"advance it with env\.step"):
        started().match.step()


def test_an_opponent_that_calls_back_into_the_environment_is_refused():
    scenario = sw.Scenario.load("duel").replace({"blue.strategy": "meddle"})
    env = sw.rl.parallel_env(
        scenario, squads="red", strategies={"meddle": lambda view: env.step(stand(env, None))}
    )
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="in use"):
        env.step(stand(env, None))


def test_a_reward_function_that_resets_the_environment_is_refused():
    env = started(reward=lambda step: env.reset())
    with pytest.raises(RuntimeError, match="in use"):
        env.step(stand(env, None))


def test_the_binding_refuses_ids_and_rows_that_do_not_fit():
    match = sw.Match(
        sw.Scenario.load("hunt").replace({"character.strategy": "mine"}), strategies={"mine": len}
    )
    match, controllers = match._core, match._controllers

    def hold(ids, neighbors=4, controllers=controllers):
        return _core.Learners(
            match, np.array(ids, np.int32), np.ones((len(ids), 2)), neighbors, False, True, controllers
        )

    def step(batch, rows=1, entries=122):
        _core.Step(batch, np.zeros((rows, 2)), np.full(rows, -1), 1, Report.empty(rows, entries, 4)).play(0)

    learners = hold([8])
    calls = [partial(hold, ids) for ids in ([9], [-1], [0], [0] * 10)]
    calls += [partial(hold, [8], 65), partial(hold, [8], 4, ()), partial(step, (None,))]
    calls += [partial(step, (learners,), *sizes) for sizes in [(0,), (1, 121)]]
    calls += [partial(learners.look, Report.empty(1, 122, 4), row) for row in (-1, 1)]
    for call in calls:
        with pytest.raises(ValueError, match="out of range"):
            call()
    with pytest.raises(RuntimeError, match="in use"):
        step((learners, learners), rows=2)
    learners.look(report := Report.empty(1, 122, 4), 0)
    assert report.observations[0, :2] == pytest.approx(2 * sw.Match("hunt").positions[8] / (48, 36) - 1)


@pytest.mark.threads
def test_one_environment_survives_two_threads():
    env = sw.rl.parallel_env("hunt", squads="swarm", ticks_per_step=5)
    actions = dict.fromkeys(env.possible_agents, (1, 1))

    def hammer(_):
        for turn in range(300):
            with contextlib.suppress(RuntimeError):
                env.step(actions) if turn % 50 else env.reset(seed=turn)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(hammer, range(2)))
    fresh = sw.rl.parallel_env("hunt", squads="swarm")
    np.testing.assert_equal(env.reset(seed=1), fresh.reset(seed=1))


def test_a_long_step_can_be_interrupted_and_the_episode_goes_on():
    env = sw.rl.parallel_env(
        arena("...", me={"count": 50}, time_limit=1e7), squads="me", ticks_per_step=2**40
    )
    env.reset(seed=0)
    ticks = []
    for _ in range(2):
        with stopped_by_ctrl_c():
            env.step(stand(env, None))
        ticks.append(env.match.tick)
    assert 0 < ticks[0] < ticks[1]


@pytest.mark.slow
@pytest.mark.memory
def test_episodes_leak_nothing():
    scenario = sw.Scenario.load("hunt").replace({"time_limit": 0.1})
    env = sw.rl.parallel_env(scenario, squads="swarm")
    assert_no_leak(lambda: list(steps(env, 0, stand)), env, env._task.scenario._core, times=500)


@pytest.mark.slow
def test_without_pettingzoo_the_error_says_how_to_install_the_extra():
    code = "import sys; sys.modules['pettingzoo'] = None; import swarmai; swarmai.play('hunt'); swarmai.rl"
    root = Path(sw.__file__).parents[1]
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=root)
    assert run.stderr.strip().endswith('pip install ".[rl]"')
