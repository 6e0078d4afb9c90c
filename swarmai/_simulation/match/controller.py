"""Plays a user's strategy for one squad, or a user's rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import show
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario import Scenario, squad_values

from .compiled import compile_strategy, explain_failure
from .decorator import Strategy, undecorated
from .parameters import Parameters, squad_parameters
from .requests import Caller, Request
from .strategies import RULES, parameters_of_rules
from .view import SquadView, fill, hand_in, numpy_generator
from .world import World, commit

Terrain = tuple[NDArray[np.uint8], NDArray[np.float64] | None] | None

FLAGS: dict[str, NDArray[np.uint8]] = {}
"""In a process that a referee watches, the byte that each function sets while it is being called."""


def grid_of(scenario: Scenario, terrain: Terrain) -> Grid:
    """From what the core gives of a terrain that rules may have changed."""
    if terrain is None:
        return scenario.grid
    kinds, costs = terrain[0][1:-1, 1:-1], None if terrain[1] is None else terrain[1][1:-1, 1:-1]
    return Grid(kinds & 1 != 0, transparent=kinds & 2 != 0, cost=costs)


class Controller(_core.Controller):
    """Stands between the core and one of the user's functions. A copy goes on exactly as it would.

    The match holds all that lasts from call to call, but for the Python objects `rng` and `memory`.
    """

    def __init__(
        self, strategy: Strategy, parameters: Parameters, scenario: Scenario, name: str, title: str
    ) -> None:
        self.strategy, self.parameters, self.scenario, self.title = strategy, parameters, scenario, title
        (self.function, options), self.compiled = undecorated(strategy), compile_strategy(strategy)
        self.play = Controller._play_rules if options.is_rules else Controller._play_strategy
        self.name = name
        self.take_terrain(None)
        if name in FLAGS:
            self.signal_by(FLAGS[name])

    def take_terrain(self, terrain: Terrain) -> None:
        """The core calls this whenever rules have changed the map."""
        self.grid = grid_of(self.scenario, terrain)
        self.set_parameters({})

    def set_parameters(self, changes: Parameters) -> None:
        grid, self.parameters = self.grid, self.parameters | changes
        if self.compiled is not None:
            values = np.array(list((self.compiled.defaults | self.parameters).values()), np.float64)
            self.attach(self.compiled.address, values, grid.passable, grid.transparent, grid.cost)

    def begin(self, seed: int) -> None:
        """Forgets any match before, and gets ready for the one with this seed."""
        self.seed = seed
        self.rng: np.random.Generator | None = None
        self.memory: dict[Any, Any] = {}

    def __call__(self, tick: int, *arrays: Any) -> None:
        """The core calls this with the arrays of an sw_view: for a compiled function, only if it fails."""
        caller = Caller(self)
        try:
            if self.compiled is None:
                self.play(self, self.function, caller, tick, arrays)
            else:
                with explain_failure(self.compiled.plain) as function:
                    self.play(self, function, caller, tick, arrays)
        except Exception as error:
            error.add_note(f"in {self.title}, with seed {self.seed}, at tick {tick}")
            vars(error)["raised_in"] = self.name
            raise
        finally:
            caller.controller = None

    def _play_strategy(
        self, function: Callable[..., Any], caller: Caller, tick: int, arrays: tuple[Any, ...]
    ) -> None:
        view = object.__new__(SquadView)
        fill(view, arrays)
        view.grid, view.tick, view.winner, view.memory = self.grid, tick, 0, self.memory
        view._caller, view._fork = caller, 0
        view.rng = self.rng = self.rng or numpy_generator(view)
        try:
            hand_in(view, Request.submit, (), function(view, **self.parameters))
        except IndexError as error:
            if not len(view.enemies.ids):
                error.add_note("view.enemies is empty, as it may be under fog; view.goals says where to look")
            raise

    def _play_rules(
        self, function: Callable[..., Any], caller: Caller, tick: int, arrays: tuple[Any, ...]
    ) -> None:
        world = World(caller, self.grid, tick, arrays)
        function(world, **self.parameters)
        commit(world)

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {"seed": self.seed, "rng": self.rng, "memory": self.memory}
        return Controller, (self.strategy, self.parameters, self.scenario, self.name, self.title), kept


Controllers = tuple[Controller | None, ...]


def make_controllers(scenario: Scenario, functions: Mapping[str, Strategy]) -> Controllers:
    """One for each squad that plays one of the functions, None for the others, and then one for any rules."""

    def controller(squad: str, values: Mapping[str, Any]) -> Controller | None:
        if (function := functions.get(values["strategy"])) is None:
            return None
        title = f"strategy {show(values['strategy'])} of squad {show(squad)}"
        return Controller(
            function, squad_parameters(function, squad, values), scenario, values["strategy"], title
        )

    squads = tuple(controller(*entry) for entry in squad_values(scenario).items())
    if (rules := functions.get(RULES)) is None:
        return squads
    return *squads, Controller(rules, parameters_of_rules(scenario, rules), scenario, RULES, "the rules")


def begin(controllers: Controllers, seed: int) -> None:
    for controller in filter(None, controllers):
        controller.begin(seed)
