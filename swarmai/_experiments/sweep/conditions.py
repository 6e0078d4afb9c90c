"""The scenario of each condition of a design."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from swarmai._formats.maps import grid_from_document
from swarmai._kernels.grid import Grid
from swarmai._simulation.match import RULES, Strategy, check_strategies
from swarmai._simulation.scenario import Scenario, rules_parameters, squad_values
from swarmai._simulation.scenario.schema import PARAMS

from .design import Design, Label, Level, describe, settings_of

Strategies = Mapping[str, Strategy]
Lineup = frozenset[str]
"""The names of the strategies that meet in a condition, and that of any rules."""

# Checked conditions wait to be played, up to this many. The others are made again when their turn comes.
_WAITING = 5_000


class Condition(NamedTuple):
    """All that a worker or a check needs to know of one condition."""

    scenario: Scenario
    lineup: Lineup
    description: str


class Conditions:
    """Checks every condition of a design, and gathers what they have between them."""

    def __init__(self, base: Scenario, design: Design, strategies: Strategies | None) -> None:
        self.design = design
        self.strategies: dict[str, Strategy] = {}
        """The Python strategies that some condition uses."""
        self.strategy_names: set[str] = set()
        """Those of every condition, built in or not."""
        self.teams: dict[str, None] = {}
        self._base = base
        self._parameters: dict[str, bool] = {}
        """For each that the design sets, whether a strategy takes it."""
        self._grids: dict[int, tuple[object, Grid]] = {}
        self._lineups: dict[tuple[Label, ...], Lineup] = {}
        self._distinct: dict[Lineup, Lineup] = {}
        self._by_map: dict[int, list[int]] = {}
        self._waiting: dict[int, Condition] = {}
        for index, levels in enumerate(design):
            try:
                condition = self.make(levels)
                self._check(condition.scenario, strategies)
            except (ValueError, TypeError) as error:
                if levels:
                    error.add_note(f"In the condition {describe(levels)}.")
                raise
            self._keep(index, levels, condition)
        for key in (key for key, taken in self._parameters.items() if not taken):
            raise ValueError(
                f"{key} would change nothing, since only your own strategies take such parameters; "
                f"set {key.partition('.')[0]}.strategy to yours"
            )
        self.first = self._waiting[0]

    def make(self, levels: Mapping[str, Level]) -> Condition:
        """The condition with these levels, which need not be one of this design."""
        settings = settings_of(levels)
        if (content := settings.get("map")) is not None:
            # The conditions on one map share one grid. The content is kept so that its id is not reused.
            if id(content) not in self._grids:
                self._grids[id(content)] = content, grid_from_document(content)
            settings["map"] = self._grids[id(content)][1]
        scenario = self._base.replace(settings)
        lineup = frozenset(squad["strategy"] for squad in squad_values(scenario).values())
        lineup |= set() if rules_parameters(scenario) is None else {RULES}
        return Condition(scenario, self._distinct.setdefault(lineup, lineup), describe(levels))

    def in_order_of_play(self) -> Iterator[int]:
        """Map by map, since the matches on one map share a cache that has room for only a few."""
        return itertools.chain.from_iterable(self._by_map.values())

    def take(self, index: int) -> Condition:
        """Hands a condition over for good, since a scenario that has been played holds much more memory."""
        return self._waiting.pop(index, None) or self.make(self.design.levels_of(index))

    def lineup(self, levels: Mapping[str, Level]) -> Lineup:
        return self._lineups.get(self._labels(levels)) or self.make(levels).lineup

    def _labels(self, levels: Mapping[str, Level]) -> tuple[Label, ...]:
        return tuple(levels[name].label for name in self.design.levels)

    def _check(self, scenario: Scenario, strategies: Strategies | None) -> None:
        self.strategies.update(check_strategies(scenario, strategies))
        if self._waiting and scenario.squads != self._waiting[0].scenario.squads:
            raise ValueError("all conditions must have the same squads; to leave one out, set its count to 0")
        if RULES in self.strategies and self._waiting and scenario.teams != self._waiting[0].scenario.teams:
            raise ValueError(
                "under rules all conditions must have the same teams, since each has a column of scores"
            )
        for squad, values in squad_values(scenario).items():
            stated = squad_values(self._base).get(squad, {})
            for key in (key for key in values.keys() - stated.keys() if key.startswith(PARAMS)):
                taken = self._parameters.get(f"{squad}.{key}") or values["strategy"] in self.strategies
                self._parameters[f"{squad}.{key}"] = taken

    def _keep(self, index: int, levels: Mapping[str, Level], condition: Condition) -> None:
        self.strategy_names |= condition.lineup
        self.teams.update(dict.fromkeys(condition.scenario.teams))
        self._lineups[self._labels(levels)] = condition.lineup
        self._by_map.setdefault(id(condition.scenario.grid), []).append(index)
        if index < _WAITING:
            self._waiting[index] = condition
