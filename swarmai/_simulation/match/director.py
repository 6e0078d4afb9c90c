"""Plays a user's strategy for one squad."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from swarmai import _core
from swarmai._base.checks import show
from swarmai._kernels.grid import Grid, core_grid
from swarmai._simulation.scenario import Scenario, squad_values, stream_name

from .compiled import compile_strategy, explain_failure
from .decorator import DecoratedStrategy, Strategy
from .parameters import Parameters, stated_parameters
from .view import Crowd, Lease, Shots, SquadView, submit

_Crowd = TypeVar("_Crowd", bound=Crowd)


class Brief(NamedTuple):
    """What a director needs of a scenario."""

    strategy: Strategy
    name: str
    parameters: Parameters
    squad: str
    members: int
    grid: Grid
    stream: str


class Director(_core.Pilot):
    """Stands between the core and one squad's strategy. A copy goes on exactly as it would."""

    def __new__(cls, brief: Brief, seed: int) -> Self:
        strategy = brief.strategy
        options = (
            (strategy.every, strategy.state, True)
            if isinstance(strategy, DecoratedStrategy)
            else (1, 0, False)
        )
        return super().__new__(cls, core_grid(brief.grid), brief.members, *options)

    def __init__(self, brief: Brief, seed: int) -> None:
        strategy = brief.strategy
        self.brief, self.compiled = brief, compile_strategy(strategy)
        self.function = strategy.function if isinstance(strategy, DecoratedStrategy) else strategy
        if self.compiled is not None:
            values = np.array(list((self.compiled.defaults | brief.parameters).values()), np.float64)
            grid = brief.grid
            self.attach(self.compiled.address, values, grid.passable, grid.transparent, grid.cost)
        self.begin(seed)

    def begin(self, seed: int) -> None:
        """Forgets any match before, and gets ready for the one with this seed."""
        self.seed = seed
        self.memory: dict[Any, Any] = {}
        vars(self).pop("rng", None)
        self.reset(int(_core.random_words(seed, f"{self.brief.stream}.random", 1)[0]))

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        words = _core.random_words(self.seed, f"{self.brief.stream}.strategy", 2)
        return np.random.Generator(np.random.PCG64(words))

    def __call__(self, tick: int, *arrays: Any) -> None:
        """The core calls this with the arrays of csrc/match/view.h: for a compiled strategy, if it fails."""
        # The fields are set directly, since keyword arguments would take as long as all the rest.
        view, lease, shape = _crowd(SquadView, arrays[:8]), Lease(self), arrays[-1].shape
        view.enemies, view.allies = _crowd(Crowd, arrays[8:16]), _crowd(Crowd, arrays[16:24])
        view.shots, view.goals, view.state = Shots(arrays[24], arrays[25]), arrays[26], arrays[27]
        view.grid, view.tick, view.rng, view.memory = self.brief.grid, tick, self.rng, self.memory
        view._lease = lease
        try:
            if self.compiled is None:
                result = self.function(view, **self.brief.parameters)
                submit(self, result, view.state, shape)
            else:
                with explain_failure(self.compiled.plain) as function:
                    result = function(view, **self.brief.parameters)
                    submit(self, result, view.state, shape)
        except Exception as error:
            who = f"strategy {show(self.brief.name)} of squad {show(self.brief.squad)}"
            error.add_note(f"in {who}, with seed {self.seed}, at tick {tick}")
            if isinstance(error, IndexError) and not len(arrays[8]):
                error.add_note("view.enemies is empty, as it may be under fog; view.goals says where to look")
            raise
        finally:
            lease.pilot = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Director, (self.brief, self.seed), (self.save(), self.rng, self.memory)

    def __setstate__(self, state: tuple[bytes, np.random.Generator, dict[Any, Any]]) -> None:
        saved, self.rng, self.memory = state
        self.load(saved)


def _crowd(kind: type[_Crowd], arrays: tuple[Any, ...]) -> _Crowd:
    new = object.__new__(kind)
    new.ids, new.positions, new.velocities, new.health, new.speeds, new.squads, new.ready, new.ages = arrays
    return new


def make_directors(
    scenario: Scenario, functions: Mapping[str, Strategy], seed: int
) -> tuple[Director | None, ...]:
    """One for each squad that plays one of the functions, and None for the others. Empty if none does."""

    def director(squad: str, values: Mapping[str, Any]) -> Director | None:
        name = values["strategy"]
        if name not in functions:
            return None
        parameters = stated_parameters(functions[name], squad, values)
        stream = stream_name(squad, scenario["salt"])
        return Director(
            Brief(functions[name], name, parameters, squad, values["count"], scenario.grid, stream), seed
        )

    return tuple(director(*entry) for entry in squad_values(scenario).items()) if functions else ()
