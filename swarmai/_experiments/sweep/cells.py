"""The scenario of each condition of a design."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from swarmai._formats.maps import grid_from_document
from swarmai._kernels.grid import Grid
from swarmai._simulation.match import check_strategies, run_batch
from swarmai._simulation.scenario import Scenario, squad_values
from swarmai._simulation.scenario.schema import PARAMS

from .batch import Strategies
from .corrections import corrections_of
from .design import Design, Level, describe, settings_of
from .rows import Rows, column_types

# Checked scenarios wait to be played, up to this many. The others are made again when their turn comes.
_WAITING_SCENARIOS = 5_000
# A scenario that has been played holds its compiled form too, so fewer of those are kept.
_PLAYED_SCENARIOS = 16


class Cells:
    """Checks every condition, and gathers what they have between them."""

    def __init__(self, base: Scenario, design: Design, strategies: Strategies | None) -> None:
        self.design = design
        self.strategies: dict[str, Any] = {}
        """The Python strategies that some condition uses."""
        self.strategy_names: set[str] = set()
        """Those of every condition, built in or not."""
        self.corrections: set[str] = set()
        """Those that bear on some condition."""
        self.teams: dict[str, None] = {}
        self.time_limits: set[float] = set()
        self._base = base
        self._parameters: dict[str, bool] = {}
        """For each that the design sets, whether a strategy takes it."""
        self._grids: dict[int, tuple[object, Grid]] = {}
        self._lineups: list[frozenset[str]] = []
        self._distinct: dict[frozenset[str], frozenset[str]] = {}
        self._maps: dict[int, list[int]] = {}
        self._waiting: dict[int, Scenario] = {}
        for cell, levels in enumerate(design):
            try:
                self._check(cell, self.build(levels), strategies)
            except (ValueError, TypeError) as error:
                if levels:
                    error.add_note(f"In the condition {describe(levels)}.")
                raise
        for key in (key for key, taken in self._parameters.items() if not taken):
            raise ValueError(
                f"{key} would change nothing, since only your own strategies take such parameters; "
                f"set {key.partition('.')[0]}.strategy to yours"
            )
        self.scenario = functools.lru_cache(_PLAYED_SCENARIOS)(self._scenario)
        self.columns = column_types(run_batch(self.scenario(0), np.empty(0, np.uint64), self.strategies))

    def _check(self, cell: int, scenario: Scenario, strategies: Strategies | None) -> None:
        self.strategies.update(check_strategies(scenario, strategies))
        names = strategy_names(scenario)
        for squad, values in squad_values(scenario).items():
            stated = squad_values(self._base).get(squad, {})
            for key in (key for key in values.keys() - stated.keys() if key.startswith(PARAMS)):
                taken = self._parameters.get(f"{squad}.{key}") or values["strategy"] in self.strategies
                self._parameters[f"{squad}.{key}"] = taken
        self.strategy_names |= names
        self._lineups.append(self._distinct.setdefault(names, names))
        self.corrections |= corrections_of(scenario)
        self._maps.setdefault(id(scenario.grid), []).append(cell)
        if scenario.squads != self._waiting.get(0, scenario).squads:
            raise ValueError("all conditions must have the same squads; to leave one out, set its count to 0")
        self.teams.update(dict.fromkeys(scenario.teams))
        self.time_limits.add(float(scenario["time_limit"]))
        if cell < _WAITING_SCENARIOS:
            self._waiting[cell] = scenario

    def _scenario(self, cell: int) -> Scenario:
        return self._waiting.pop(cell) if cell in self._waiting else self.build(self.design.levels_of(cell))

    def build(self, levels: Mapping[str, Level]) -> Scenario:
        settings = settings_of(levels)
        if (content := settings.get("map")) is not None:
            # The conditions on one map share one grid. The content is kept so that its id is not reused.
            if id(content) not in self._grids:
                rows = {key: value for key, value in content.items() if key != "name"}
                self._grids[id(content)] = content, grid_from_document(rows)
            settings["map"] = self._grids[id(content)][1]
        return self._base.replace(settings)

    def in_order_of_play(self) -> Iterator[int]:
        """Map by map, since the matches on one map share a cache that has room for only a few."""
        return itertools.chain.from_iterable(self._maps.values())

    def lineup(self, cell: int) -> frozenset[str]:
        """The names of the strategies that meet there."""
        return self._lineups[cell]

    def lineups(self, rows: Rows) -> dict[frozenset[str], list[int]]:
        """The conditions that have finished rows, by lineup. The rows' design may be another."""
        found: dict[frozenset[str], list[int]] = {}
        for cell in rows.played_cells():
            own = rows.design is self.design
            names = self.lineup(cell) if own else strategy_names(self.build(rows.design.levels_of(cell)))
            found.setdefault(names, []).append(cell)
        return found


def strategy_names(scenario: Scenario) -> frozenset[str]:
    return frozenset(squad["strategy"] for squad in squad_values(scenario).values())
