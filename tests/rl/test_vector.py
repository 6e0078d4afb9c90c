"""The vector environment, against parallel environments that each play one of its matches."""

import copy
import pickle

import numpy as np
import pytest

import swarmai as sw
from swarmai._base.files import DATA
from swarmai._simulation.scenario.schema import STRATEGIES
from tests.rl.episodes import KILLER, ROUTE, arena, vector_steps

SCENARIOS = sorted(path.stem for path in (DATA / "scenarios").iterdir())
MAPS = sw.maps.suite(3)


def closer(step):
    return step.before[:, 11] - step.after[:, 11] + 3 * step.damage_taken + step.died + step.ids


def wobble(view):
    return view.rng.normal(0, 1, (len(view.ids), 2))


def check_match(single, seed, rows, results):
    """Plays the actions of these rows of a vector environment, and returns the number of episodes."""
    names, episodes = single.possible_agents, 0
    seen = single.reset(seed=seed)[0]
    for before, actions, (after, rewards, terminated, truncated, infos) in results:
        padded = [seen[name] if name in single.agents else 0 * before[0] for name in names]
        np.testing.assert_array_equal(before[rows], padded)
        seen, paid, _, cut, notes = single.step(dict(zip(names, actions[rows], strict=True)))
        assert rewards[rows].tolist() == [paid.get(name, 0) for name in names]
        assert truncated[rows].tolist() == [cut.get(name, False) for name in names]
        assert (terminated ^ truncated)[rows].tolist() == [not single.agents] * len(names)
        assert infos["alive"][rows].tolist() == after[rows].any(axis=1).tolist()
        if not single.agents:
            last = [seen.get(name, 0 * before[0]) for name in names]
            np.testing.assert_array_equal(np.stack(infos["final_obs"][rows]), last)
            final = {key: values[rows] for key, values in infos["final_info"].items()}
            assert final["alive"].tolist() == np.any(last, axis=1).tolist()
            assert final["metrics"][0]["state_hash"] == single.match.metrics["state_hash"]
            np.testing.assert_array_equal(final["state"][-1], single.state())
            assert all(final[key][-1] == value for key, value in next(iter(notes.values())).items())
            seen, episodes = single.reset()[0], episodes + 1
    return episodes


@pytest.mark.threads
@pytest.mark.parametrize(
    ("name", "changes", "options", "workers"),
    [
        ("duel", {}, {"squads": ["red", "blue"]}, 1),
        ("duel", {}, {"squads": "blue", "maps": MAPS, "reward": closer}, 2),
        ("hunt", {"time_limit": 25}, {"squads": "swarm", "neighbors": 1}, 3),
        ("duel", {"red.strategy": "w", "time_limit": 20}, {"squads": "blue", "strategies": {"w": wobble}}, 2),
    ],
)
def test_each_match_is_the_parallel_environment_with_its_seed(name, changes, options, workers):
    scenario = sw.Scenario.load(name).replace(changes)
    env = sw.rl.vector_env(scenario, matches=3, workers=workers, ticks_per_step=20, **options)
    results, learners = list(vector_steps(env, [5, 6, 7], 90)), len(env.possible_agents)
    for match in range(3):
        single = sw.rl.parallel_env(scenario, ticks_per_step=20, **options)
        assert check_match(single, 5 + match, slice(match * learners, (match + 1) * learners), results) >= 1
        np.testing.assert_array_equal(env.state()[match], single.state())


def check_restarts(scenario, squad):
    """A parallel environment makes a new match for each episode."""
    options = {"squads": squad, "ticks_per_step": 90}
    env = sw.rl.vector_env(scenario, matches=1, **options)
    steps = vector_steps(env, 0, 2 * int(scenario["time_limit"] / 3) + 1)
    results, first = [next(steps)], env.matches
    results += steps
    assert env.matches == first
    single = sw.rl.parallel_env(scenario, **options)
    assert check_match(single, 0, slice(None), results) >= 2
    timeless = [
        {key: value for key, value in match.metrics.items() if "planner" not in key}
        for match in (env.matches[0], single.match)
    ]
    np.testing.assert_equal(*timeless)


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_match_started_again_in_place_plays_as_a_new_one_in_every_scenario(name):
    scenario = sw.Scenario.load(name).replace({"time_limit": 45})
    for squad in (scenario.squads[0], scenario.squads[-1]):
        check_restarts(scenario, squad)


@pytest.mark.parametrize("fog", [False, True])
@pytest.mark.parametrize("strategy", sorted(STRATEGIES))
def test_a_match_started_again_in_place_plays_as_a_new_one_against_every_strategy(strategy, fog):
    changes = {"blue.strategy": strategy, "time_limit": 15, "fog": fog}
    check_restarts(sw.Scenario.load("duel").replace(changes), "red")


def test_the_dead_wait_for_their_match_and_only_the_living_are_truncated():
    squads = {"doomed": {"at": (0, 0)}, "killer": {"at": (1, 0), **KILLER}, "safe": {"at": (4, 0)}}
    scenario = arena("..#..", time_limit=0.1, **squads)
    env = sw.rl.vector_env(scenario, squads=["doomed", "safe"], matches=1, reward=lambda step: 1)
    assert env.reset(seed=0)[1]["alive"].tolist() == [True, True]
    steps = [env.step([(x, 0), (0, 0)]) for x in (0, np.nan, np.inf)]
    assert [step[1].tolist() for step in steps] == [[1, 1], [0, 1], [0, 1]]
    assert [step[2].tolist() for step in steps] == [[False, False], [False, False], [True, False]]
    assert [step[3].tolist() for step in steps] == [[False, False], [False, False], [False, True]]
    assert [step[4]["alive"].tolist() for step in steps] == [[False, True], [False, True], [True, True]]


def test_an_episode_ends_with_its_last_learner_though_its_allies_play_on():
    squads = {"me": {"at": (0, 0)}, "foe": {"at": (1, 0), **KILLER}, "ally": {"at": (4, 0), "team": "me"}}
    env = sw.rl.vector_env(arena("..#..", **squads), squads="me", matches=1)
    [(_, _, (_, rewards, terminated, _, infos))] = vector_steps(env, 0, 1)
    assert (rewards[0], terminated[0], infos["final_info"]["outcome"][0]) == (-0.5, True, None)


def episode_seeds(seed, matches=64):
    scenario = sw.Scenario.load("duel").replace({"time_limit": 0.1})
    env = sw.rl.vector_env(scenario, squads="red", matches=matches, ticks_per_step=3)
    ends = [infos["final_info"]["metrics"][::8] for *_, (*_, infos) in vector_steps(env, seed, 10)]
    return [metrics["seed"] for step in ends for metrics in step]


def test_runs_with_neighbouring_seeds_share_no_episode():
    first, second = episode_seeds(0), episode_seeds(1)
    assert len({*first, *second}) == 2 * 640
    assert (first[0], second[0], first) == (0, 1, episode_seeds(0))


def test_a_list_has_a_seed_for_each_match_or_each_row():
    assert episode_seeds([9, 4], 2)[:2] == [9, 4]
    assert episode_seeds(np.arange(16), 2)[:2] == [0, 8]
    assert episode_seeds([None, 4], 2)[1] == 4
    with pytest.raises(ValueError, match="each of the 2 matches"):
        episode_seeds([1, 2, 3], 2)


def test_an_episode_statistic_counts_every_step_and_an_older_gymnasium_is_refused(monkeypatch):
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    scenario = sw.Scenario.load("duel").replace({"time_limit": 0.1})
    env = RecordEpisodeStatistics(sw.rl.vector_env(scenario, squads="red", matches=1))
    ends = [infos for *_, (*_, infos) in vector_steps(env, 0, 9) if "episode" in infos]
    assert [infos["episode"]["l"][0] for infos in ends] == [3, 3, 3]
    monkeypatch.setattr("gymnasium.__version__", "1.3.0")
    with pytest.raises(ImportError, match=r"Gymnasium 1\.4"):
        sw.rl.vector_env("duel", squads="red")


def test_each_row_has_a_picture_and_all_are_of_one_size_as_a_film_needs():
    maps = ["city", sw.Grid(np.ones((40, 20), bool))]
    env = sw.rl.vector_env("duel", squads="red", matches=8, maps=maps, render_mode="rgb_array")
    env.reset(seed=0)
    assert len({match.scenario.grid for match in env.matches}) == 2
    assert np.array(env.render()).shape == (64, 256, 256, 3)


def test_every_map_is_drawn_about_equally_often():
    env = sw.rl.vector_env("duel", squads="red", matches=150, maps=list(MAPS.values()))
    env.reset(seed=0)
    grids = [match.scenario.grid for match in env.matches]
    assert all(35 < grids.count(grid) < 65 for grid in MAPS.values())


@pytest.mark.parametrize("make", ["parallel_env", "vector_env"])
def test_a_reset_may_name_the_map_which_holds_until_the_next(make):
    def grids():
        return {match.scenario.grid for match in getattr(env, "matches", None) or [env.match]}

    scenario, (name, grid) = sw.Scenario.load("duel").replace({"time_limit": 0.1}), [*MAPS.items()][1]
    env = getattr(sw.rl, make)(scenario, squads="red", maps=MAPS, ticks_per_step=3)
    for chosen, expected in (("maze", sw.Grid.load("maze")), (name, grid), (grid, grid)):
        env.reset(seed=0, options={"map": chosen})
        env.step(np.zeros((512, 2)) if make == "vector_env" else dict.fromkeys(env.agents, (0, 0)))
        assert grids() == {expected}
    env.reset(options={"map": "maze"})
    env.reset()
    assert grids() <= set(MAPS.values())
    with pytest.raises(ValueError, match='no option "time_limit"'):
        env.reset(options={"time_limit": 5})
    with pytest.raises((ValueError, FileNotFoundError), match="mase"):
        env.reset(options={"map": "mase"})


def test_a_reset_may_pick_from_a_list_of_maps_by_a_numpy_index():
    env = sw.rl.parallel_env("duel", squads="red", maps=["yard", "maze"])
    env.reset(options={"map": np.int64(1)})
    assert env.match.scenario.grid == sw.Grid.load("maze")


def test_a_recorded_episode_comes_with_its_replay():
    env = sw.rl.vector_env("duel", squads="red", matches=1, ticks_per_step=10_000, record=True)
    [(_, _, (*_, infos))] = vector_steps(env, 4, 1)
    replay = infos["final_info"]["replay"][0]
    assert (replay.metrics["seed"], replay.ticks) == (4, infos["final_info"]["metrics"][0]["ticks"])


def test_a_reward_function_sees_every_match_before_any_starts_again():
    def reward(step):
        with pytest.raises(AttributeError, match=r"step\.matches"):
            _ = step.match.tick
        return np.repeat([match.tick for match in step.matches], 8)

    scenario = sw.Scenario.load("duel").replace({"time_limit": 1})
    env = sw.rl.vector_env(scenario, squads="red", matches=2, ticks_per_step=15, reward=reward)
    assert [set(result[1]) for *_, result in vector_steps(env, 0, 3)] == [{15}, {30}, {15}]


def test_what_is_returned_never_changes_and_may_be_changed():
    env, twin = (
        sw.rl.vector_env("duel", squads="red", matches=2, ticks_per_step=60, reward=closer) for _ in range(2)
    )
    kept = [(result, copy.deepcopy(result)) for result in vector_steps(env, 0, 30)]
    twin.reset(seed=0)
    for result, original in kept:
        np.testing.assert_equal(result[2][:4], original[2][:4])
        observations, rewards, *_, infos = twin.step(result[1])
        np.testing.assert_equal(rewards, result[2][1])
        observations[:], infos["alive"][:] = 9, False


@pytest.mark.threads
@pytest.mark.parametrize("clone", [copy.copy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_midway_goes_on_alike(clone):
    env = clone(sw.rl.vector_env("duel", squads="red", matches=3, workers=2, ticks_per_step=30))
    *_, (_, _, (observations, *_)) = vector_steps(env, 0, 11)
    twin = clone(env)
    for _ in range(30):
        result = env.step(observations[:, ROUTE])
        np.testing.assert_equal(twin.step(observations[:, ROUTE])[:4], result[:4])
        observations = result[0]
    np.testing.assert_equal(twin.reset(), env.reset())


def test_gymnasiums_wrappers_take_it():
    from gymnasium.wrappers import vector

    env = sw.rl.vector_env("duel", squads="red", matches=2, ticks_per_step=30, render_mode="rgb_array")
    wrapped = vector.DictInfoToList(vector.RecordEpisodeStatistics(vector.ClipAction(env)))
    returns, episodes = np.zeros(16), 0
    for observations, _, (_, rewards, *_, infos) in vector_steps(wrapped, 0, 60):
        assert observations in env.observation_space
        returns += rewards
        for row, info in enumerate(infos):
            if "final_obs" in info:
                assert info["final_obs"] in env.single_observation_space
                assert info["final_info"]["outcome"] == "win"
                assert info["episode"]["r"] == pytest.approx(returns[row])
                returns[row], episodes = 0, episodes + 1
    assert episodes >= 32
    assert [picture.shape for picture in wrapped.render()] == [(384, 512, 3)] * 16
    wrapped.close()
