"""The way into baselines.py, which is imported only on demand."""

from typing import Any

from gymnasium.vector import VectorEnv

from swarmai._base.checks import show

from .vector import VectorEnvironment


def sb3_env(env: "VectorEnv[Any, Any, Any]") -> Any:
    """A `vector_env` as a VecEnv of stable-baselines3, in which an agent's episode ends when it dies.

    Until its match starts again, the row of a dead agent is zeros. To keep those out of the training, give
    PPO or A2C the adapter's ``rollout_buffer_class``::

        env = sw.rl.sb3_env(sw.rl.vector_env("duel", squads=["red"]))
        model = PPO("MlpPolicy", env, rollout_buffer_class=env.rollout_buffer_class)

    With discrete actions, that class suits sb3-contrib's MaskablePPO, which finds the masks by itself.

    Parameters
    ----------
    env : gymnasium.vector.VectorEnv
        What `vector_env` returned, with or without wrappers.

    Returns
    -------
    stable_baselines3.common.vec_env.VecEnv
    """
    if not isinstance(env, VectorEnv) or not isinstance(env.unwrapped, VectorEnvironment):
        raise TypeError(f"sb3_env takes what sw.rl.vector_env returns, not {show(env)}")
    try:
        from .baselines import BaselinesEnvironment
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"sb3_env needs stable-baselines3, and {error.name} is missing: pip install stable-baselines3",
            name=error.name,
        ) from error
    return BaselinesEnvironment(env)
