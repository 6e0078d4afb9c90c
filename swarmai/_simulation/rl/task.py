"""What the environments share: their options, and the episodes that follow from those."""

import os
import secrets
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import choice, flag, integer, show
from swarmai._base.files import PathLike
from swarmai._kernels.grid import Grid
from swarmai._simulation.match import (
    MAX_TICKS,
    Match,
    Rules,
    SquadView,
    Strategy,
    check_strategies,
    strategy,
    with_rules,
)
from swarmai._simulation.match.match import controllers_of, core_match, restart
from swarmai._simulation.scenario import Scenario, as_scenario

from .actions import MOVE_COUNT, is_discrete
from .report import Report
from .rewards import Reward
from .roster import Roster, chosen_squads

LEARNER = "learner"  # the strategy that learning squads have in results and replays
_SEED_LIMIT = 10**15  # a spreadsheet keeps such a number whole
# More cached distances would keep pushing each other out, and cost more than they save.
_MAX_CACHED_BYTES = 220_000_000

Maps = Mapping[str, Grid | PathLike] | Iterable[Grid | PathLike]


def _learner(view: SquadView) -> NoReturn:
    raise RuntimeError("this match belongs to an environment; advance it with env.step(actions)")


def box(size: int) -> Box:
    return Box(-1, 1, (size,), np.float32)


def next_seed(last: int | None) -> int:
    if last is None:
        return secrets.randbelow(_SEED_LIMIT)
    return int(_core.random_words(last, "episode", 1)[0]) % _SEED_LIMIT


def spread_seed(seed: int, count: int) -> list[int]:
    """This seed and others that follow from it. With ``seed + 1`` and so on, runs would share episodes."""
    return [seed, *(int(word) % _SEED_LIMIT for word in _core.random_words(seed, "match", count)[1:])]


def _on_maps(scenario: Scenario, maps: Maps) -> dict[object, Scenario]:
    if isinstance(maps, str | os.PathLike | Grid) or not isinstance(maps, Iterable):
        raise TypeError(f"maps must be a list of maps, or a mapping of names to them, not {show(maps)}")
    scenarios: dict[object, Scenario] = {}
    for name, one in maps.items() if isinstance(maps, Mapping) else enumerate(maps):
        try:
            scenarios[name] = scenario.replace({"map": one})
        except (ValueError, TypeError) as error:
            raise type(error)(f"maps[{show(name)}]: {error}") from None
    if not scenarios:
        raise ValueError("maps is empty; leave it out to play on the scenario's own map")
    return scenarios


class Task:
    """The checked options of an environment."""

    def __init__(
        self,
        scenario: Scenario | PathLike,
        squads: str | Iterable[str],
        maps: Maps | None,
        reward: Reward | None,
        ticks_per_step: int,
        neighbors: int,
        strategies: Mapping[str, Strategy] | None,
        record: bool,
        render_mode: str | None,
        steering: bool,
        tactics: bool,
        actions: str,
        traits: bool,
        rules: Rules | None,
    ) -> None:
        scenario = as_scenario(scenario)
        squads = chosen_squads(scenario, squads)
        if reward is not None and not callable(reward):
            raise TypeError(f"reward must be a function that takes a Transition, not {show(reward)}")
        keys = [f"{squad}.strategy" for squad in squads]
        opponents = check_strategies(scenario.replace(dict.fromkeys(keys)), with_rules(strategies, rules))
        if LEARNER in opponents:
            raise ValueError(
                f"the learning squads' strategy is called {show(LEARNER)}; give yours another name"
            )
        # Each step gives the learners their orders, and puts off the call of this.
        learner = strategy(_learner, every=MAX_TICKS, steering=steering, tactics=tactics)
        self.strategies = opponents | {LEARNER: learner}
        self.scenario = scenario.replace(dict.fromkeys(keys, LEARNER))
        self.roster = Roster(self.scenario, squads)
        self.reward = reward
        self.ticks = integer("ticks_per_step", ticks_per_step, 1)
        self.neighbors = integer("neighbors", neighbors, 0, _core.MAX_OBSERVED_NEIGHBORS)
        self.discrete, self.traits = is_discrete(actions), flag("traits", traits)
        neutrals = any(scenario[f"{squad}.neutral"] for squad in scenario.squads)
        self.entries = _core.observation_size(self.neighbors, self.traits, neutrals)
        self.record = flag("record", record)
        self.render_mode = None if render_mode is None else choice("render_mode", render_mode, ["rgb_array"])
        self._named = {} if maps is None else _on_maps(self.scenario, maps)
        self._scenarios = list(self._named.values()) or [self.scenario]
        grids = [one.grid for one in self._scenarios]
        size = sum(2 * (grid.width + 2) * (grid.height + 2) * int(grid.passable.sum()) for grid in grids)
        self.caches = len(grids) == 1 or size <= _MAX_CACHED_BYTES
        self.spare: dict[int, Episode] = {}
        """A spent episode for each of some scenarios, by id. A match is quicker to restart than to make."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"spare": {}}

    def action_space(self) -> "Box | Discrete[Any]":
        return Discrete(MOVE_COUNT + self.neighbors) if self.discrete else box(2)

    def empty_report(self, rows: int) -> Report:
        return Report.empty(rows, self.entries, self.neighbors * self.discrete)

    def metadata(self) -> dict[str, Any]:
        return {"render_modes": ["rgb_array"], "render_fps": _core.TICKS_PER_SECOND / self.ticks}

    def scenarios(self, options: Mapping[str, Any] | None) -> list[Scenario]:
        """Those from which episodes are drawn after a reset with these options."""
        if options is None:
            return self._scenarios
        if not isinstance(options, Mapping):
            raise TypeError(f'options must be a mapping, like {{"map": "maze"}}, not {show(options)}')
        # PettingZoo's own test passes the option "options".
        if others := [key for key in options if key not in ("map", "options")]:
            raise ValueError(f'reset has no option {show(others[0])}; it knows only "map"')
        if (chosen := options.get("map")) is None:
            return self._scenarios
        if isinstance(chosen, str | int | np.integer) and chosen in self._named:
            return [self._named[chosen]]
        return [self.scenario.replace({"map": chosen})]


class Episode:
    """A match, and the core's hold on its learners. Before its first step, `learners.look` must be called."""

    def __init__(self, task: Task, scenario: Scenario, seed: int) -> None:
        self.task, self.scenario, self.seed = task, scenario, seed
        self.match = Match(scenario, seed=seed, record=task.record, strategies=task.strategies)
        self._attach()

    def _attach(self) -> None:
        match, roster = self.match, self.task.roster
        self.learners = _core.Learners(
            core_match(match),
            roster.ids,
            roster.life,
            self.task.neighbors,
            self.task.traits,
            self.task.caches,
            controllers_of(match),
        )

    @classmethod
    def draw(cls, task: Task, scenarios: list[Scenario], seed: int, spent: "Episode | None") -> "Episode":
        """The episode that this seed fixes. Where it can, it takes over the memory of `spent`."""
        scenario = scenarios[0]
        if len(scenarios) > 1:
            scenario = scenarios[int(_core.random_words(seed, "map", 1)[0]) % len(scenarios)]
        if spent is not None and spent.scenario is not scenario:
            if task.caches and len(scenarios) > 1 and not task.record:
                task.spare[id(spent.scenario)] = spent
            spent = task.spare.pop(id(scenario), None)
        if spent is None or task.record:
            return cls(task, scenario, seed)
        restart(spent.match, seed)
        spent.seed = seed
        return spent

    def state(self) -> NDArray[np.float32]:
        bodies, grid, roster = core_match(self.match).bodies(), self.scenario.grid, self.task.roster
        state = np.ones((len(bodies), 6), np.float32)
        state[:, 1:3] = 2 * bodies[:, :2] / (grid.width, grid.height) - 1
        state[:, 3:5] = bodies[:, 2:4] / roster.top_speed
        state[:, 5] = bodies[:, 4] / roster.full_health
        state[np.isnan(bodies[:, 4])] = 0
        return state.clip(-1, 1).reshape(-1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "learners"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._attach()
        self.learners.look(self.task.empty_report(len(self.task.roster.ids)), 0)
