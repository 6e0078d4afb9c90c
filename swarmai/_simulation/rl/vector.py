"""The Gymnasium vector environment: many matches, stepped together."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import integer, numeric_array
from swarmai._base.files import PathLike
from swarmai._base.threads import ThreadPool, worker_count
from swarmai._simulation.match import Match, Rules, Strategy
from swarmai._simulation.scenario import Scenario

from .actions import action_mask, decode
from .exclusive import Exclusive
from .report import ALIVE, REWARD, TERMINATED, TRUNCATED, Report
from .rewards import Reward, checked_rewards, transition
from .task import Episode, Maps, Task, box, next_seed, spread_seed

_MAX_ROWS = 10**7
_MAX_SEED = 2**64 - 1

Infos = dict[str, Any]
Flags = NDArray[np.bool_]


def _with_masks(values: dict[str, Any], mask: Flags) -> Infos:
    """Gymnasium pairs each key with one that tells which rows have it."""
    return values | {f"_{key}": mask.copy() for key in values}


class VectorEnvironment(Exclusive, VectorEnv):
    """Matches as a Gymnasium vector environment, with a row for each learner. `vector_env` makes one."""

    def __init__(self, task: Task, matches: int, workers: int) -> None:
        super().__init__()
        self._task, self._match_count = task, matches
        self._pool = ThreadPool(min(workers, matches) - 1)  # the calling thread is a worker too
        self._episodes: list[Episode] = []
        self._in_step = False  # still true after a step that failed, which leaves some matches ahead
        self.possible_agents = list(task.roster.names)
        self.num_envs = rows = matches * len(self.possible_agents)
        self._every_row = np.ones(rows, bool)
        self.single_observation_space, self.single_action_space = box(task.entries), task.action_space()
        self.observation_space = Box(-1, 1, (rows, task.entries), np.float32)
        self.action_space = batch_space(self.single_action_space, rows)
        self.render_mode = task.render_mode
        self.metadata = task.metadata() | {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}

    @property
    def matches(self) -> tuple[Match, ...]:
        """The present episodes. Read them now: a later episode may be played in the same object."""
        return tuple(episode.match for episode in self._started())

    @cached_property
    def _batch(self) -> tuple[_core.Learners, ...]:
        return tuple(episode.learners for episode in self._episodes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_batch"}

    def _started(self) -> list[Episode]:
        if not self._episodes:
            raise RuntimeError("there are no episodes yet; call env.reset() first")
        return self._episodes

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], Infos]:
        """Start every match, from one seed or a list with one for each. None follows from the last."""
        with self._exclusively():
            task, count = self._task, self._match_count
            scenarios = task.scenarios(options)
            seeds = self._seeds(seed)
            if seed is not None or not self._episodes:
                super().reset(seed=seeds[0])
            spent: Sequence[Episode | None] = self._episodes or [None] * count
            self._episodes = []  # in case this fails part of the way
            episodes = [Episode.draw(task, scenarios, *pair) for pair in zip(seeds, spent, strict=True)]
            report = task.empty_report(self.num_envs)
            for index, episode in enumerate(episodes):
                episode.learners.look(report, index * len(self.possible_agents))
            self._scenarios, self._episodes, self._in_step = scenarios, episodes, False
            self.__dict__.pop("_batch", None)
            return report.observations, self._carry_on(report)

    def _seeds(self, seed: Any) -> list[int]:
        count = self._match_count
        if seed is None:
            seed = [None] * count
        elif not np.iterable(seed) or isinstance(seed, str):
            return spread_seed(integer("seed", seed, 0, _MAX_SEED), count)
        given = list(itertools.islice(seed, self.num_envs + 1))
        if len(given) not in (count, self.num_envs):
            raise ValueError(
                f"a list of seeds needs one for each of the {count} matches, or of the {self.num_envs} rows"
            )
        last: Sequence[int | None] = [episode.seed for episode in self._episodes] or [None] * count
        if not self._episodes and all(one is None for one in given):
            return spread_seed(next_seed(None), count)
        return [
            next_seed(before) if one is None else integer("seed", one, 0, _MAX_SEED)
            for one, before in zip(given[:: len(given) // count], last, strict=True)
        ]

    def _carry_on(self, report: Report) -> Infos:
        """Keep copies of what the next step needs, since the caller may change what it is given."""
        alive = report.flags[ALIVE]
        self._alive, self._targets = alive.copy(), report.targets
        self._before = None if self._task.reward is None else report.observations.copy()
        masks = {"action_mask": action_mask(report.targets, alive)} if self._task.discrete else {}
        return _with_masks({"alive": alive} | masks, self._every_row)

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.float64], Flags, Flags, Infos]:
        """Send each living learner in its direction. A match that ends starts its next episode at once."""
        with self._exclusively():
            self._started()
            if self._in_step:
                raise RuntimeError("the last step failed part of the way; call env.reset()")
            orders = (
                decode(actions, self._targets, self._name_row)
                if self._task.discrete
                else (self._directions(actions), None)
            )
            self._in_step = True
            report = self._play(*orders)
            rewards = self._rewards(report)
            terminated, truncated = report.flags[TERMINATED], report.flags[TRUNCATED]
            ended = terminated | truncated
            endings = self._start_next_episodes(report, ended) if np.count_nonzero(ended) else {}
            infos = self._carry_on(report) | endings
            self._in_step = False
            return report.observations, rewards, terminated, truncated, infos

    def _name_row(self, row: int) -> str:
        match, learner = divmod(row, len(self.possible_agents))
        return f"row {row} ({self.possible_agents[learner]} of match {match})"

    def _directions(self, actions: ArrayLike) -> NDArray[np.float64]:
        array = numeric_array("actions", actions)
        if array.shape != (self.num_envs, 2):
            raise ValueError(
                f"actions must have shape ({self.num_envs}, 2), a direction for each learner of each match, "
                f"not shape {array.shape}"
            )
        directions = np.array(array, np.float64, order="C")
        finite = np.isfinite(directions)
        if np.count_nonzero(finite) < finite.size and (wrong := self._alive & ~finite.all(axis=1)).any():
            row = int(wrong.argmax())
            given = tuple(directions[row].tolist())
            raise ValueError(f"actions must be finite, but that of {self._name_row(row)} is {given}")
        return directions

    def _play(self, directions: NDArray[np.float64], aims: NDArray[np.int64] | None) -> Report:
        report = self._task.empty_report(self.num_envs)
        step = _core.Step(self._batch, directions, aims, self._task.ticks, report)
        self._pool.share(step.play, self._match_count)
        return report

    def _rewards(self, report: Report) -> NDArray[np.float64]:
        if self._task.reward is None or self._before is None:
            return report.numbers[REWARD]  # type: ignore[no-any-return]
        step = transition(
            np.tile(self._task.roster.ids, self._match_count), self._before, report, self.matches
        )
        return checked_rewards(self._task.reward(step), self._alive, self._name_row)

    def _start_next_episodes(self, report: Report, ended: Flags) -> Infos:
        """Puts their first observations in the report, and returns the infos on the episodes that ended."""
        task, learners = self._task, len(self.possible_agents)
        final_observations = np.empty(self.num_envs, object)
        keys = ["outcome", "winner", "metrics", "state", *["replay"] * task.record]
        final = {key: np.empty(self.num_envs, object) for key in keys}
        final["alive"] = report.flags[ALIVE] & ended
        start = task.empty_report(learners)
        for index in np.flatnonzero(ended[::learners]).tolist():
            rows, episode = slice(index * learners, (index + 1) * learners), self._episodes[index]
            final_observations[rows] = np.fromiter(report.observations[rows].copy(), object, learners)
            metrics = episode.match.metrics
            final["outcome"][rows], final["winner"][rows] = metrics["outcome"], metrics["winner"]
            final["metrics"][rows].fill(metrics)
            final["state"][rows].fill(episode.state())
            if task.record:
                final["replay"][rows].fill(episode.match.replay)
            episode = Episode.draw(task, self._scenarios, next_seed(episode.seed), episode)
            episode.learners.look(start, 0)
            self._episodes[index] = episode
            report.observations[rows], report.flags[ALIVE, rows] = start.observations, start.flags[ALIVE]
            report.targets[rows] = start.targets
        self.__dict__.pop("_batch", None)
        return _with_masks({"final_obs": final_observations, "final_info": _with_masks(final, ended)}, ended)

    def state(self) -> NDArray[np.float32]:
        """A row for each match, as `parallel_env` gives it: six entries for each of its agents."""
        return np.array([episode.state() for episode in self._started()])

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """For each row an RGB picture of its match, all of one size, or None without a `render_mode`."""
        from .rendering import picture, picture_size

        if self.render_mode is None:
            return None
        matches, size = self.matches, picture_size(self._scenarios, self.num_envs)
        pictures = [picture(match, size) for match in matches]
        return tuple(one for one in pictures for _ in self.possible_agents)

    def close_extras(self, **kwargs: Any) -> None:
        """Ends the workers' threads. Gymnasium's `close` calls it."""
        self._pool.shutdown()


def vector_env(
    scenario: Scenario | PathLike,
    *,
    squads: str | Iterable[str],
    matches: int = 64,
    maps: Maps | None = None,
    workers: int | None = 1,
    reward: Reward | None = None,
    ticks_per_step: int = 1,
    neighbors: int = 4,
    strategies: Mapping[str, Strategy] | None = None,
    record: bool = False,
    render_mode: str | None = None,
    steering: bool = True,
    tactics: bool = False,
    actions: str = "continuous",
    traits: bool = False,
    rules: Rules | None = None,
) -> VectorEnvironment:
    """A Gymnasium vector environment that plays many matches at once, with a row for each learner of each.

    Row r is in match ``r // learners``. A row's episode is its match: while its agent is dead, or has yet to
    enter, it observes zeros, earns 0 and has its action ignored, and ``infos["alive"]`` is false. A match
    that ends starts again in the same step, and leaves its last observations in ``infos["final_obs"]``.

    Parameters
    ----------
    scenario, squads, maps, reward, ticks_per_step, neighbors, strategies, render_mode, steering, tactics
        As for `parallel_env`.
    actions, traits, rules
        The same. ``infos["action_mask"]`` has a row for each learner.
    matches : int
        How many are played side by side.
    workers : int or None
        Threads that share the matches; None is every core. The results do not depend on it.
    record : bool
        Whether to record each episode, for ``infos["final_info"]["replay"]``.

    Returns
    -------
    gymnasium.vector.VectorEnv
        Its attribute ``matches`` has the `Match` of each present episode, and ``possible_agents`` names the
        rows of one match.

    Examples
    --------
    >>> env = vector_env("duel", squads=["red"], matches=4, ticks_per_step=10)
    >>> observations, infos = env.reset(seed=0)
    >>> observations.shape
    (32, 122)
    >>> while "final_info" not in infos:
    ...     observations, rewards, terminated, truncated, infos = env.step(observations[:, 9:11])
    >>> int(terminated.sum())
    8
    """
    # Before 1.4, RecordEpisodeStatistics loses a step of each episode that starts in the step of the last.
    if [int(part) for part in re.findall(r"\d+", gymnasium.__version__)] < [1, 4]:
        raise ImportError(f"vector_env needs Gymnasium 1.4 or later, not {gymnasium.__version__}")
    task = Task(
        scenario,
        squads,
        maps,
        reward,
        ticks_per_step,
        neighbors,
        strategies,
        record,
        render_mode,
        steering,
        tactics,
        actions,
        traits,
        rules,
    )
    if not (learners := len(task.roster.ids)):
        raise ValueError("the learning squads have no agents, so there would be no rows")
    matches = integer("matches", matches, 1, _MAX_ROWS // learners)
    return VectorEnvironment(task, matches, worker_count(workers))
