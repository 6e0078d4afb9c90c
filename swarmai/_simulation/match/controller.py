"""Plays a user's strategy for one squad."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from swarmai import _core
from swarmai._base.checks import show
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario import Scenario, squad_values

from .compiled import compile_strategy, explain_failure
from .decorator import Strategy, undecorated
from .parameters import Parameters, stated_parameters
from .requests import Caller, Request
from .view import SquadView, fill, hand_in, numpy_generator


class Controller(_core.Controller):
    """Stands between the core and one squad's strategy. A copy goes on exactly as it would.

    The match holds all that lasts from call to call, but for the Python objects `rng` and `memory`.
    """

    def __init__(self, strategy: Strategy, parameters: Parameters, grid: Grid, title: str) -> None:
        self.strategy, self.parameters, self.grid, self.title = strategy, parameters, grid, title
        self.function, self.compiled = undecorated(strategy)[0], compile_strategy(strategy)
        if self.compiled is not None:
            values = np.array(list((self.compiled.defaults | parameters).values()), np.float64)
            self.attach(self.compiled.address, values, grid.passable, grid.transparent, grid.cost)

    def begin(self, seed: int) -> None:
        """Forgets any match before, and gets ready for the one with this seed."""
        self.seed = seed
        self.rng: np.random.Generator | None = None
        self.memory: dict[Any, Any] = {}

    def __call__(self, tick: int, *arrays: Any) -> None:
        """The core calls this with the arrays of an sw_view: for a compiled strategy, only if it fails."""
        view = object.__new__(SquadView)
        fill(view, arrays)
        view.grid, view.tick, view.winner, view.memory = self.grid, tick, 0, self.memory
        caller = view._caller = Caller(self)
        view._fork = 0
        try:
            view.rng = self.rng = self.rng or numpy_generator(view)
            if self.compiled is None:
                hand_in(view, Request.submit, (), self.function(view, **self.parameters))
            else:
                with explain_failure(self.compiled.plain) as function:
                    hand_in(view, Request.submit, (), function(view, **self.parameters))
        except Exception as error:
            error.add_note(f"in {self.title}, with seed {self.seed}, at tick {tick}")
            if isinstance(error, IndexError) and not len(view.enemies.ids):
                error.add_note("view.enemies is empty, as it may be under fog; view.goals says where to look")
            raise
        finally:
            caller.controller = None

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {"seed": self.seed, "rng": self.rng, "memory": self.memory}
        return Controller, (self.strategy, self.parameters, self.grid, self.title), kept


Controllers = tuple[Controller | None, ...]


def make_controllers(scenario: Scenario, functions: Mapping[str, Strategy]) -> Controllers:
    """One for each squad that plays one of the functions, and None for the others."""

    def controller(squad: str, values: Mapping[str, Any]) -> Controller | None:
        if (function := functions.get(values["strategy"])) is None:
            return None
        title = f"strategy {show(values['strategy'])} of squad {show(squad)}"
        return Controller(function, stated_parameters(function, squad, values), scenario.grid, title)

    return tuple(controller(*entry) for entry in squad_values(scenario).items())


def begin(controllers: Controllers, seed: int) -> None:
    for controller in filter(None, controllers):
        controller.begin(seed)
