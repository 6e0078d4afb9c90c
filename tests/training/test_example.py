"""The training example, for a short while, and the manual's code that needs torch."""

import subprocess
import sys

from stable_baselines3 import PPO

import swarmai as sw
from tests.test_docs import BLOCK, ROOT, markdown
from tests.test_examples import EXAMPLES, OUTPUTS, numbers


def test_the_trained_policy_beats_its_untrained_self_on_unseen_maps(tmp_path):
    options = ["--steps", "400000", "--seconds", "1e9", "--maps", "5"]
    command = [sys.executable, "-W", "error::UserWarning", EXAMPLES / "training.py", *options]
    output = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert numbers(output, "trained")[0] > numbers(output, "untrained")[0] + 0.25
    assert {file.name for file in tmp_path.iterdir()} == OUTPUTS["training"]
    assert PPO.load(tmp_path / "policy.zip").num_timesteps >= 400_000


def test_a_masked_learner_improves_on_battle(tmp_path):
    command = [sys.executable, EXAMPLES / "micro.py", "--steps", "600000", "--maps", "20"]
    output = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert numbers(output, "trained")[0] > 1.5 * numbers(output, "untrained")[0]


def test_the_manuals_model_plays_in_a_sweep():
    blocks = BLOCK.findall(markdown(ROOT / "docs/reinforcement-learning.md"))
    [code] = [code for language, code in blocks if language == "py"]
    exec(code, names := {})
    scenario = sw.Scenario.load("duel").replace({"red.strategy": "trained", "time_limit": 5})
    tables = [
        sw.sweep(scenario, repeats=2, strategies={"trained": names["trained"]}, workers=workers).table
        for workers in (1, 2)
    ]
    assert tables[0]["state_hash"].tolist() == tables[1]["state_hash"].tolist()
