"""The PettingZoo environment."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from swarmai import _core
from swarmai._base.checks import frozen, integer
from swarmai._base.files import PathLike
from swarmai._simulation.match import Match, Rules, Strategy
from swarmai._simulation.scenario import Scenario

from .actions import action_mask, decode
from .exclusive import Exclusive
from .report import ALIVE, GONE, REWARD, TERMINATED, TRUNCATED, Report
from .rewards import Reward, checked_rewards, transition
from .task import Episode, Maps, Task, box, next_seed

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]
Step = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


class Environment(Exclusive, ParallelEnv[str, NDArray[np.float32], Any]):  # type: ignore[misc]
    """A scenario as a PettingZoo parallel environment. `parallel_env` makes one."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task, self._roster = task, task.roster
        self._episode: Episode | None = None
        self._acting: list[str] = []  # `agents` is a copy, which wrappers and users are free to change
        self.agents: list[str] = []
        self.possible_agents = list(self._roster.names)
        self.render_mode = task.render_mode
        self.metadata = {"name": "swarmai_v0", **task.metadata(), "is_parallelizable": True}

    @cached_property
    def np_random(self) -> np.random.Generator:
        """For wrappers that draw, and seeded by each reset. The match does not use it."""
        return np.random.default_rng(None if self._episode is None else self._episode.seed)

    @cached_property
    def observation_spaces(self) -> dict[str, Box]:
        return dict.fromkeys(self._roster.names, box(self._task.entries))

    @cached_property
    def action_spaces(self) -> dict[str, Space[Any]]:
        # One each, so that each can be seeded.
        return {agent: self._task.action_space() for agent in self._roster.names}

    @cached_property
    def state_space(self) -> Box:
        return box(6 * len(self._roster.full_health))

    def observation_space(self, agent: str) -> Box:
        """Floats from -1 to 1, laid out alike for every agent."""
        self._roster.check_name(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """A direction (x, y), which means full speed from length 1; or the number of a discrete action."""
        self._roster.check_name(agent)
        return self.action_spaces[agent]

    @property
    def match(self) -> Match:
        """The present episode, for its metrics, positions and replay. Each reset starts a new one."""
        return self._started().match

    def _started(self) -> Episode:
        if self._episode is None:
            raise RuntimeError("there is no episode yet; call env.reset() first")
        return self._episode

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start the match with this seed or, without one, with a seed that follows from the last.

        ``options={"map": "maze"}`` plays this episode on that map.
        """
        with self._exclusively():
            scenarios = self._task.scenarios(options)
            if seed is None:
                seed = next_seed(None if self._episode is None else self._episode.seed)
            episode = Episode.draw(self._task, scenarios, integer("seed", seed, 0, 2**64 - 1), None)
            agents = self._roster.names
            report = self._task.empty_report(len(agents))
            episode.learners.look(report, 0)
            self._episode, self._scenarios = episode, scenarios
            self.__dict__.pop("np_random", None)
            self._carry_on(agents, np.arange(len(agents)), report)
            return dict(zip(agents, report.observations, strict=True)), self._infos(agents, report, {})

    def _infos(self, agents: list[str], report: Report, ending: dict[str, Any]) -> Infos:
        if not self._task.discrete:
            return {agent: ending.copy() for agent in agents}
        masks = action_mask(report.targets, report.flags[ALIVE]).view(
            np.int8
        )  # as Discrete.sample takes them
        return {agent: ending | {"action_mask": mask} for agent, mask in zip(agents, masks, strict=True)}

    def _carry_on(self, agents: list[str], rows: NDArray[np.intp], report: Report) -> None:
        """Keep what the next step needs about the agents that will act in it."""
        self._acting, self.agents, self._rows, self._targets = agents, list(agents), rows, report.targets
        if self._task.reward is not None:
            # The caller may change its observations in place, and a reward function must not see that.
            self._before, self._alive = report.observations.copy(), report.flags[ALIVE]

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Send each of `agents` in its direction, and report on all of them."""
        with self._exclusively():
            return self._step(actions)

    def _step(self, actions: Mapping[str, Any]) -> Step:
        episode, agents = self._started(), self._acting
        if not agents:
            if actions:
                raise RuntimeError("the episode is over; call env.reset()")
            return {}, {}, {}, {}, {}
        if self._task.discrete:
            report = self._play(
                episode, *decode(self._roster.numbers(actions, agents), self._targets, agents.__getitem__)
            )
        else:
            report = self._play(episode, self._roster.directions(actions, agents), None)
        rewards = self._rewards(report)
        terminated, truncated = report.flags[GONE] | report.flags[TERMINATED], report.flags[TRUNCATED]
        ending = {}
        if np.count_nonzero(finished := terminated | truncated):
            if episode.match.done:
                metrics = episode.match.metrics
                ending = {"outcome": metrics["outcome"], "winner": metrics["winner"]}
            left = np.flatnonzero(~finished)
            self._carry_on(list(compress(agents, ~finished)), self._rows[left], report.of(left))
        else:
            self._carry_on(agents, self._rows, report)
        return (
            dict(zip(agents, report.observations, strict=True)),
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict(zip(agents, terminated.tolist(), strict=True)),
            dict(zip(agents, truncated.tolist(), strict=True)),
            self._infos(agents, report, ending),
        )

    def _play(
        self, episode: Episode, directions: NDArray[np.float64], aims: NDArray[np.int64] | None
    ) -> Report:
        """The core has a row for every learner, and PettingZoo only for those that have not finished."""
        count = len(self._roster.names)

        def padded(values: NDArray[Any], filler: int) -> NDArray[Any]:
            everyones = np.full((count, *values.shape[1:]), filler, values.dtype)
            everyones[self._rows] = values
            return everyones

        if len(directions) < count:
            directions, aims = padded(directions, 0), None if aims is None else padded(aims, -1)
        report = self._task.empty_report(count)
        _core.Step((episode.learners,), directions, aims, self._task.ticks, report).play(0)
        return report if len(self._rows) == count else report.of(self._rows)

    def _rewards(self, report: Report) -> NDArray[np.float64]:
        if self._task.reward is None:
            return report.numbers[REWARD]  # type: ignore[no-any-return]
        step = transition(frozen(self._roster.ids[self._rows]), self._before, report, (self.match,))
        return checked_rewards(self._task.reward(step), self._alive, self._acting.__getitem__)

    def state(self) -> NDArray[np.float32]:
        """Six entries for each agent of the match, by id: alive, x, y, vx, vy and health, as observed."""
        return self._started().state()

    def render(self) -> NDArray[np.uint8] | None:
        """An RGB picture of the map and the agents, or None without a `render_mode`."""
        from .rendering import picture, picture_size

        return None if self.render_mode is None else picture(self.match, picture_size(self._scenarios, 1))


def parallel_env(
    scenario: Scenario | PathLike,
    *,
    squads: str | Iterable[str],
    maps: Maps | None = None,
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
) -> Environment:
    """A PettingZoo parallel environment in which some squads learn, and the others keep their strategies.

    The manual's page on reinforcement learning gives the observation entry by entry.

    Parameters
    ----------
    scenario : Scenario, built-in name or path
    squads : str or list of str
        The learners, by squad or by team. Their agents are named ``"<squad>_0"``, ``"<squad>_1"`` and so on.
    maps : list or mapping of maps, optional
        Each episode's seed draws one of them, in place of the scenario's own.
    reward : function, optional
        Takes a `Transition`, and returns one number or one for each agent that acted.
    ticks_per_step : int
        The ticks for which an action is held, of which 30 make a second.
    neighbors : int
        How many of the nearest mates, and of the nearest enemies, an observation holds: up to 64.
    strategies : mapping of name to function, optional
        Strategies written in Python, which the other squads may name.
    record : bool
        Whether to record each episode, for ``env.match.replay``.
    render_mode : "rgb_array" or None
    steering, tactics : bool
        Whether the unit's steering applies to the learners, and whether they charge and stand off as hunters
        do. See `strategy`.
    actions : "continuous" or "discrete"
        A continuous action is a direction, and attacks are automatic. A discrete one is 0 to stand, 1 to 8 to
        move clockwise from east, or 9 + k to attack the k-th enemy observed. The infos then have an
        ``"action_mask"``.
    traits : bool
        Whether an observation ends with what kind of unit the agent and each neighbour is.
    rules : function, optional
        The rules of a game of your own. The default reward then has the points that the team scores.

    Returns
    -------
    pettingzoo.ParallelEnv
        Its attribute ``match`` is the `Match` of the present episode.

    Examples
    --------
    >>> env = parallel_env("duel", squads=["red"])
    >>> observations, infos = env.reset(seed=7)
    >>> while env.agents:
    ...     along_the_route = {agent: observations[agent][9:11] for agent in env.agents}
    ...     observations, rewards, terminated, truncated, infos = env.step(along_the_route)
    >>> env.match.metrics["red.damage_dealt"] > 0
    True
    """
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
    return Environment(task)
