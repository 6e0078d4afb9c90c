"""The adapter for stable-baselines3. `make test-training` installs that, and runs this folder."""

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, PPO, SAC
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack

import swarmai as sw
from tests.rl.episodes import KILLER, arena

torch.set_num_threads(1)
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def three_fates():
    """In three steps: one dies in the first, one lives to the time limit, and one enters in the second."""
    squads = {"doomed": {"at": (0, 0)}, "killer": {"at": (1, 0), **KILLER}, "safe": {"at": (4, 0)}}
    scenario = arena("..#..", time_limit=0.1, **squads, late={"at": (3, 0), "enter": 2 / 30})
    squads = ["doomed", "safe", "late"]
    return sw.rl.sb3_env(sw.rl.vector_env(scenario, squads=squads, matches=1, reward=lambda step: 1))


def test_an_episode_is_a_life_and_only_the_time_limit_truncates_it():
    env = three_fates()
    env.reset()
    for _ in range(2):
        steps = [env.step(np.zeros((3, 2))) for _ in range(3)]
        assert [step[2].tolist() for step in steps] == [[1, 0, 0], [0, 0, 1], [1, 1, 1]]
        lives = [[note["episode"]["r"] if "episode" in note else None for note in step[3]] for step in steps]
        assert lives == [[1, None, None], [None] * 3, [None, 3, 1]]
        assert [note["TimeLimit.truncated"] for note in steps[2][3]] == [False, True, True]
        assert [note["terminal_observation"].any() for note in steps[2][3]] == [False, True, True]


def test_seeds_and_options_reach_the_environment():
    inner, twin = (sw.rl.vector_env("duel", squads="red", matches=2) for _ in range(2))
    env = sw.rl.sb3_env(inner)
    env.seed(7)
    env.set_options({"map": "maze"})
    env.reset()
    twin.reset(seed=7, options={"map": "maze"})
    np.testing.assert_array_equal(inner.state(), twin.state())
    env.set_options([{"map": "maze"}] * 16)
    with pytest.raises(ValueError, match="same options for all matches"):
        env.set_options([{"map": "maze"}] * 8 + [{"map": "city"}] * 8)


def test_each_row_acts_for_the_agent_that_it_observes():
    options = {"squads": "red", "matches": 3, "ticks_per_step": 60}
    env, twin = sw.rl.sb3_env(sw.rl.vector_env("duel", **options)), sw.rl.vector_env("duel", **options)
    env.seed(7)
    seen, expected = env.reset(), twin.reset(seed=7)[0]
    rows = [expected.tolist().index(row) for row in seen.tolist()]
    assert sorted(rows) == list(range(24))
    ends = 0
    for _ in range(30):
        seen, rewards, _, notes = env.step(seen[:, 9:11])
        expected, paid, _, _, infos = twin.step(expected[:, 9:11])
        np.testing.assert_array_equal(seen, expected[rows])
        np.testing.assert_array_equal(rewards, paid[rows].astype(np.float32))
        for note, row in zip(notes, rows, strict=True):
            if note and "final_obs" in infos and infos["_final_obs"][row]:
                np.testing.assert_array_equal(note["terminal_observation"], infos["final_obs"][row])
                ends += 1
    assert ends


@pytest.mark.parametrize("matches", [4, 64])
def test_evaluation_takes_its_lives_from_as_many_matches_and_agents_as_it_can(matches):
    scenario = sw.Scenario.load("duel").replace({"time_limit": 1 / 30})
    env = sw.rl.vector_env(scenario, squads="red", matches=matches, reward=lambda step: range(8 * matches))
    env = sw.rl.sb3_env(env)
    rows, _ = evaluate_policy(A2C("MlpPolicy", env), env, return_episode_rewards=True)
    assert len({row // 8 for row in rows}) == min(matches, 10)
    assert len({row % 8 for row in rows}) >= 5


def test_matches_on_maps_of_several_shapes_render_as_one_picture():
    maps = ["city", sw.Grid(np.ones((40, 20), bool))]
    env = sw.rl.sb3_env(sw.rl.vector_env("duel", squads="red", matches=8, maps=maps, render_mode="rgb_array"))
    env.seed(0)
    env.reset()
    assert env.render().shape == (2048, 2048, 3)


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("algorithm", [PPO, A2C])
def test_the_buffer_hands_out_the_living_alone_with_the_returns_of_their_lives(algorithm, stacked):
    env = three_fates()
    options = {
        "rollout_buffer_class": env.rollout_buffer_class,
        "n_steps": 6,
        "gamma": 1.0,
        "gae_lambda": 1.0,
    }
    options |= {"batch_size": 3} if algorithm is PPO else {}
    model = algorithm("MlpPolicy", VecFrameStack(env, 2) if stacked else env, **options)
    model.policy.predict_values = lambda rows: torch.zeros(len(rows), 1)  # nothing after the time limit
    model.learn(18)
    returns = torch.cat([batch.returns for batch in model.rollout_buffer.get(3)])
    assert sorted(returns.tolist()) == pytest.approx(sorted([1, 3, 2, 1, 1] * 2), abs=1e-5)


def test_a_rollout_in_which_nobody_has_entered_leaves_the_policy_alone():
    scenario = sw.Scenario.load("duel").replace({"red.enter": 60})
    env = sw.rl.sb3_env(sw.rl.vector_env(scenario, squads="red", matches=1))
    model = PPO("MlpPolicy", env, rollout_buffer_class=env.rollout_buffer_class, n_steps=8)
    before = model.policy.action_net.bias.clone()
    assert torch.equal(model.learn(64).policy.action_net.bias, before)


def test_evaluation_counts_lives_and_not_the_waits_between_them():
    env = three_fates()
    model = SAC("MlpPolicy", env, buffer_size=100, learning_starts=6, batch_size=4).learn(12)
    returns, lengths = evaluate_policy(model, env, n_eval_episodes=6, return_episode_rewards=True)
    assert sorted(returns) == sorted(lengths) == [1, 1, 1, 1, 3, 3]
