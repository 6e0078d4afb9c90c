"""The adapter for stable-baselines3. Importing this module imports torch."""

import importlib.util
import time
from collections.abc import Generator
from typing import Any, NoReturn

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

_HAS_MASKS = importlib.util.find_spec("sb3_contrib") is not None


class _Living:
    """For a rollout buffer: trains on living agents alone."""

    def get(self: Any, batch_size: int | None = None) -> Generator[Any, None, None]:
        next(super().get(1))  # type: ignore[misc]  # it flattens the arrays
        living = np.flatnonzero(self.observations.reshape(len(self.observations), -1).any(axis=1))
        if len(living) < 2:
            # An algorithm needs a batch of two, so it gets one that leaves the policy as it is.
            living = np.arange(2)
            self.advantages[living] = 0
        np.random.shuffle(living)  # noqa: NPY002, since a model's seed sets the global generator
        for batch in np.array_split(living, max(len(living) // (batch_size or len(living)), 1)):
            yield self._get_samples(batch)


# Saved models name these two classes, so they must not move.
class LivingRolloutBuffer(_Living, RolloutBuffer):  # type: ignore[misc]
    pass


if _HAS_MASKS:
    from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

    class LivingMaskableRolloutBuffer(_Living, MaskableRolloutBuffer):  # type: ignore[misc]
        pass


class BaselinesEnvironment(VecEnv):  # type: ignore[misc]
    """A vector environment as stable-baselines3 wants it. `sb3_env` makes one."""

    @property
    def rollout_buffer_class(self) -> type:
        """For PPO or A2C or, with discrete actions, for MaskablePPO."""
        return (
            LivingMaskableRolloutBuffer
            if self.has_attr("action_masks") and _HAS_MASKS
            else LivingRolloutBuffer
        )

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        self._env, self._started_at = env, time.time()
        # `evaluate_policy` takes its episodes from the last rows, so each row here is of the next match,
        # and of its next learner.
        learners = len(env.unwrapped.possible_agents)  # type: ignore[attr-defined]
        turn, match = np.divmod(np.arange(env.num_envs), env.num_envs // learners)
        self._rows = match * learners + (turn + match) % learners
        self._places = np.argsort(self._rows)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if isinstance(options, list) and any(one != options[0] for one in options):
            raise ValueError(
                "set_options takes the same options for all matches; to play on several maps, pass them "
                "to vector_env as maps"
            )
        super().set_options(options)

    def reset(self) -> NDArray[np.float32]:
        observations, infos = self._env.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._alive, self._infos = infos["alive"][self._rows], infos
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        return observations[self._rows]  # type: ignore[no-any-return]

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = np.asarray(actions)[self._places] if len(actions) == self.num_envs else actions

    def step_wait(self) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_], list[Any]]:
        """An episode here is one agent's life, or the wait between two. Only a life is reported as one."""
        *arrays, infos = self._env.step(self._actions)
        observations, rewards, terminated, truncated = (np.asarray(one)[self._rows] for one in arrays)
        was_alive, self._alive = self._alive, infos["alive"][self._rows]
        self._infos = infos
        ended = terminated | truncated
        dones = (was_alive != self._alive) | (was_alive & ended)
        self._returns += rewards
        self._lengths += was_alive
        notes: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(dones).tolist():
            last = infos["final_obs"][self._rows[row]] if ended[row] else np.zeros_like(observations[row])
            notes[row] = {"terminal_observation": last, "TimeLimit.truncated": bool(truncated[row])}
            if was_alive[row]:
                seconds = time.time() - self._started_at
                notes[row]["episode"] = {"r": self._returns[row], "l": self._lengths[row], "t": seconds}
        self._returns[dones], self._lengths[dones] = 0, 0
        return observations, rewards.astype(np.float32), dones, notes

    def close(self) -> None:
        self._env.close()

    def get_images(self) -> list[Any]:
        pictures = self._env.render()
        return [] if pictures is None else [pictures[row] for row in self._rows]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotImplementedError("the rows are no separate environments; use the one given to sb3_env")

    def has_attr(self, attr_name: str) -> bool:
        return (
            isinstance(self.action_space, Discrete)
            if attr_name == "action_masks"
            else hasattr(self._env, attr_name)
        )

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> Any:
        """MaskablePPO asks for its masks in this way."""
        if method_name != "action_masks" or not self.has_attr(method_name):
            self.set_attr()
        return self._infos["action_mask"][self._rows[list(self._get_indices(indices))]]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """It reports episodes as a Monitor does, which makes `evaluate_policy` count lives alone."""
        return [wrapper_class is Monitor] * len(self._get_indices(indices))
