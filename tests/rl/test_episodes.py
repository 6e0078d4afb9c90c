"""PettingZoo's contract, endings, seeds and rewards."""

import copy
import pickle
import warnings

import numpy as np
import pytest

import swarmai as sw
from tests.rl.episodes import KILLER, arena, chase, stand, steps, transcript


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes", "squads"),
    [
        ("hunt", {"time_limit": 20}, ["swarm"]),
        ("duel", {}, ["red"]),
        ("pacman", {"time_limit": 5}, ["ghosts", "runner"]),
        ("warband", {"time_limit": 30}, ["archers", "heroes"]),
    ],
)
def test_pettingzoos_own_tests_pass_without_a_warning(name, changes, squads):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    def make():
        return sw.rl.parallel_env(sw.Scenario.load(name).replace(changes), squads=squads, ticks_per_step=5)

    with warnings.catch_warnings(action="error"):
        env = make()
        parallel_api_test(env, num_cycles=2000)
        assert not env.agents
        parallel_seed_test(make)


def test_it_converts_to_pettingzoos_turn_based_interface():
    from pettingzoo.test import api_test
    from pettingzoo.utils import parallel_to_aec

    env = sw.rl.parallel_env("duel", squads="red", ticks_per_step=15, render_mode="rgb_array")
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", "Observation numpy array is all zeros")  # those of the dead
        api_test(parallel_to_aec(env), num_cycles=100)


def test_whole_episodes_repeat_from_a_seed():
    first, second = (sw.rl.parallel_env("hunt", squads="swarm", ticks_per_step=3) for _ in range(2))
    episode = transcript(steps(first, 5))
    assert transcript(steps(second, 6)) != episode
    assert transcript(steps(second, 5)) == episode == transcript(steps(first, 5))


def test_a_reset_without_a_seed_follows_from_the_last_seed():
    def seeds_after(seed):
        env = sw.rl.parallel_env("hunt", squads="swarm")
        env.reset(seed=seed)
        return [env.reset() and env.match.metrics["seed"] for _ in range(20)]

    assert seeds_after(1) == seeds_after(1)
    assert len({*seeds_after(1), *seeds_after(2)}) == 40
    assert not {*seeds_after(None)} & {*seeds_after(None)}


@pytest.mark.parametrize("ticks", [1, 4])
@pytest.mark.parametrize(("name", "squad"), [("hunt", "swarm"), ("duel", "blue"), ("warband", "heroes")])
def test_an_episode_is_the_match_that_a_python_strategy_plays_with_its_directions(name, squad, ticks):
    env = sw.rl.parallel_env(name, squads=squad, ticks_per_step=ticks)
    noise, taken = np.random.default_rng(0), []

    def policy(env, observations):
        taken.append(
            {agent: way + noise.normal(0, 0.5, 2) for agent, way in chase(env, observations).items()}
        )
        return taken[-1]

    last = list(steps(env, 11, policy))[-1]
    first_id = env.match.agents.query("squad == @squad")["id"].min()

    def again(view):
        return [taken[view.tick // ticks][f"{squad}_{agent - first_id}"] for agent in view.ids]

    scenario = sw.Scenario.load(name).replace({f"{squad}.strategy": "again"})
    metrics = sw.play(scenario, seed=11, strategies={"again": again}).metrics
    assert metrics["state_hash"] == env.match.metrics["state_hash"]
    assert np.nansum(env.match.health) < sw.Match(name).health.sum()
    assert all(info == {key: metrics[key] for key in ("outcome", "winner")} for info in last[4].values())


def test_an_agent_that_dies_is_reported_once_and_never_returns():
    env = sw.rl.parallel_env("duel", squads="red", record=True)
    finished, early = set(), 0
    for observations, rewards, terminated, truncated, infos in steps(env, 0):
        acted = set(env.possible_agents) - finished
        assert all(part.keys() == acted for part in (observations, rewards, terminated, truncated, infos))
        dead = {f"red_{index}" for index in np.flatnonzero(np.isnan(env.match.health[:8]))}
        assert all(terminated[agent] and not observations[agent].any() for agent in dead - finished)
        if env.agents:
            assert {agent for agent in acted if terminated[agent]} == dead - finished
            assert env.agents == [agent for agent in env.possible_agents if agent not in dead]
            early += len(dead - finished)
        finished = dead
    assert early == np.isnan(env.match.replay.health[-2, :8]).sum() > 1


def test_the_time_limit_truncates_the_living_and_a_death_on_the_last_tick_terminates():
    squads = {"doomed": {"at": (0, 0)}, "killer": {"at": (1, 0), **KILLER}, "safe": {"at": (4, 0)}}
    env = sw.rl.parallel_env(arena("..#..", time_limit=1 / 30, **squads), squads=["doomed", "safe"])
    [(_, _, terminated, truncated, infos)] = steps(env, 0, stand)
    assert terminated == {"doomed_0": True, "safe_0": False}
    assert truncated == {"doomed_0": False, "safe_0": True}
    assert infos["safe_0"] == {"outcome": "timeout", "winner": None}


@pytest.mark.parametrize(
    ("foe", "rewards", "outcome"),
    [({}, {"me_0": 2, "foe_0": -1}, "win"), (KILLER, {"me_0": 0, "foe_0": 0}, "draw")],
)
def test_a_win_or_a_draw_terminates_everyone_even_on_the_last_tick(foe, rewards, outcome):
    scenario = arena("..", me={"at": (0, 0), **KILLER}, foe={"at": (1, 0), **foe}, time_limit=1 / 30)
    env = sw.rl.parallel_env(scenario, squads=["me", "foe"], ticks_per_step=10)
    [(_, given, terminated, truncated, infos)] = steps(env, 0, stand)
    assert given == pytest.approx(rewards)
    assert all(terminated.values())
    assert not any(truncated.values())
    assert infos["me_0"]["outcome"] == outcome
    assert env.step({}) == ({}, {}, {}, {}, {})
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step({"me_0": (0, 0)})


def test_the_episode_ends_with_the_last_learner_though_its_allies_play_on():
    scenario = arena(
        "..#..", me={"at": (0, 0)}, foe={"at": (1, 0), **KILLER}, ally={"at": (4, 0), "team": "me"}
    )
    env = sw.rl.parallel_env(scenario, squads="me")
    [(_, rewards, terminated, _, infos)] = steps(env, 0, stand)
    assert (rewards, terminated, infos) == ({"me_0": -0.5}, {"me_0": True}, {"me_0": {}})
    assert not env.match.done


def test_a_team_without_enemies_runs_to_the_limit():
    env = sw.rl.parallel_env(arena("...", me={"count": 2}, time_limit=1), squads="me", ticks_per_step=7)
    results = list(steps(env, 0))
    assert [sum(step[1].values()) for step in results] == [0] * 5
    assert all(results[-1][3].values())


def test_the_default_reward_adds_up_from_the_recorded_hits():
    env = sw.rl.parallel_env("warband", squads=["warriors", "heroes"], ticks_per_step=3, record=True)
    returns, last_tick = dict.fromkeys(env.possible_agents, 0.0), {}
    for _, rewards, *_ in steps(env, 2):
        for agent, reward in rewards.items():
            returns[agent] += reward
            last_tick[agent] = env.match.tick
    replay = env.match.replay
    teams, hits = replay.agents["team"].to_numpy(), replay.events.query("kind == 'hit'")
    ids = replay.agents.query("squad in ['warriors', 'heroes']")["id"]
    for name, agent in zip(env.possible_agents, ids, strict=True):
        mates = teams == teams[agent]
        dealt = hits["damage"][mates[hits["agent"]] & (hits["tick"] <= last_tick[name])].sum()
        taken = hits["damage"][hits["other"] == agent].sum()
        won = replay.metrics["winner"] == teams[agent] and last_tick[name] == replay.ticks
        expected = dealt / replay.health[0, ~mates].sum() - taken / replay.health[0, mates].sum() + won
        assert returns[name] == pytest.approx(expected, abs=1e-5)
    assert len(hits) > 20


def test_a_reward_function_sees_both_sides_of_the_step():
    seen = []

    def reward(step):
        seen.append((step.before.copy(), step.after.copy(), step.died))
        return step.ids + 0.5

    env = sw.rl.parallel_env("duel", squads="blue", reward=reward, ticks_per_step=5)
    observations, _ = env.reset(seed=0)
    while env.agents:
        agents, actions = env.agents, copy.deepcopy(chase(env, observations))
        before = [observations[agent].copy() for agent in agents]
        observations[agents[0]][:] = 9  # as a wrapper that normalises in place would
        observations, rewards, *_ = env.step(actions)
        assert rewards == {agent: int(agent[5:]) + 8.5 for agent in agents}
        after = list(observations.values())
        np.testing.assert_equal(seen[-1], (np.array(before), np.array(after), ~np.any(after, axis=1)))
    assert any(died.any() for *_, died in seen)


def test_an_opponent_may_be_written_in_python():
    scenario = sw.Scenario.load("duel").replace({"blue.strategy": "west", "time_limit": 2})

    def west(view):
        return view.rng.normal((-1, 0), 1, (len(view.ids), 2))

    env = sw.rl.parallel_env(scenario, squads="red", strategies={"west": west})
    for seed in (0, 1):
        list(steps(env, seed, stand))
        strategies = {"west": west, "still": lambda view: 0 * view.positions}
        played = sw.play(scenario.replace({"red.strategy": "still"}), seed=seed, strategies=strategies)
        assert env.match.metrics["state_hash"] == played.metrics["state_hash"]


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_midway_goes_on_alike(clone):
    env = clone(sw.rl.parallel_env("hunt", squads="swarm", ticks_per_step=10))
    observations, _ = env.reset(seed=4)
    for _ in range(50):
        observations = env.step(chase(env, observations))[0]
    twin = clone(env)
    assert env.agents
    while env.agents:
        actions = chase(env, observations)
        result = env.step(actions)
        assert transcript([twin.step(actions)]) == transcript([result])
        observations = result[0]
    np.testing.assert_equal(twin.reset(), env.reset())


def test_a_recorded_episode_saves_as_a_replay(tmp_path):
    env = sw.rl.parallel_env("duel", squads="red", record=True, ticks_per_step=2)
    list(steps(env, 0))
    env.match.replay.save(tmp_path / "episode.npz")
    replay = sw.Replay.load(tmp_path / "episode.npz")
    np.testing.assert_array_equal(replay.positions[-1], env.match.positions)
    assert set(replay.agents["strategy"]) == {"learner", "diffusion"}


def test_wrappers_find_a_generator_that_each_reset_seeds():
    env = sw.rl.parallel_env("hunt", squads="swarm")
    draws = [env.reset(seed=seed) and env.unwrapped.np_random.random(2).tolist() for seed in (1, 2, 1)]
    assert draws[0] == draws[2] != draws[1]
    assert env.np_random.random(2).tolist() != draws[0]
