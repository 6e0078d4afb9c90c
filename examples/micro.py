"""Train an army for `battle` with MaskablePPO, choosing moves and targets, and test it on unseen maps.

Needs the "rl" extra and sb3-contrib.
"""

import argparse

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

import swarmai as sw

TICKS_PER_STEP = 8
ROUTE_COST = 11  # an entry of an observation, from docs/reference/environments.md


def reward(step: sw.rl.Transition) -> NDArray[np.float64]:
    """The default, and a little for closing in: at first, agents that wander would hardly meet an enemy."""
    closer = step.before[:, ROUTE_COST] - step.after[:, ROUTE_COST]
    return step.damage_dealt - step.damage_taken + step.won + np.where(step.died | step.won, 0, closer)


def evaluate(name: str, model: MaskablePPO, scenario: sw.Scenario, maps: int) -> None:
    policy = sw.rl.as_strategy(
        lambda observations, masks: model.predict(observations, action_masks=masks, deterministic=True)[0],
        ticks_per_step=TICKS_PER_STEP,
        actions="discrete",
        traits=True,
    )
    results = sw.sweep(
        scenario.replace({"red.strategy": "policy"}),
        {"map": sw.maps.suite(maps)},
        repeats=1,
        strategies={"policy": policy},
        workers=1,
        progress=False,
    )
    table = results.table
    dealt = (table["red_soldiers.damage_dealt"] + table["red_bowmen.damage_dealt"]).mean()
    print(f"{name} {dealt:.0f} damage of 480, and {(table['winner'] == 'red').mean():.0%} wins against flow")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3_000_000, help="of training")
    parser.add_argument("--maps", type=int, default=40, help="in the test")
    options = parser.parse_args()
    torch.set_num_threads(2)

    scenario = sw.Scenario.load("battle").replace({"time_limit": 45})
    env = sw.rl.sb3_env(
        sw.rl.vector_env(
            scenario,
            squads="red",
            maps=sw.maps.suite(100, seed=1),  # the test's are those of seed 0
            reward=reward,
            ticks_per_step=TICKS_PER_STEP,
            actions="discrete",
            traits=True,
        )
    )
    model = MaskablePPO(
        "MlpPolicy",
        env,
        rollout_buffer_class=env.rollout_buffer_class,  # leaves out the rows of the dead
        learning_rate=lambda left: 2e-3 * left,
        n_steps=16,
        batch_size=1024,
        n_epochs=3,
        seed=0,
        device="cpu",
    )
    evaluate("untrained", model, scenario, options.maps)
    model.learn(options.steps)
    evaluate("trained", model, scenario, options.maps)


if __name__ == "__main__":
    main()
