"""What a user's strategy is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import numeric_array, pairs
from swarmai._kernels.grid import Grid

_Answer = TypeVar("_Answer")
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def _empty(*columns: int, dtype: type = np.float64) -> Callable[[], Any]:
    """The default of a field that a view made by hand may leave out."""
    return lambda: np.empty((0, *columns), dtype)


@dataclass(slots=True, eq=False)
class Crowd:
    """Living agents, in the order of their ids."""

    ids: Integers
    positions: Floats
    velocities: Floats
    health: Floats
    _: KW_ONLY
    speeds: Floats = field(default_factory=_empty())
    squads: Integers = field(default_factory=_empty(dtype=np.int64))
    ready: Floats = field(default_factory=_empty())
    ages: Floats = field(default_factory=_empty())


@dataclass(slots=True, eq=False)
class Shots:
    """Shots in flight."""

    positions: Floats = field(default_factory=_empty(2))
    velocities: Floats = field(default_factory=_empty(2))


def _nobody() -> Crowd:
    return Crowd(np.empty(0, np.int64), *(np.empty(shape, np.float64) for shape in ((0, 2), (0, 2), 0)))


@dataclass(slots=True, eq=False)
class SquadView(Crowd):
    """What a strategy is given each time it is called. The arrays are its own to keep or change.

    Its methods work only during that call. They take positions as ``(x, y)``, and whole numbers name a cell
    and stand for its centre.

    Attributes
    ----------
    ids, health : arrays of shape (n,)
        The squad's living agents.
    positions, velocities : arrays of shape (n, 2)
        In cells, and cells a second.
    speeds, squads, ready, ages : arrays of shape (n,)
        Each one's full speed, the index of its squad, the seconds until it can attack (infinite if it has no
        weapon), and the seconds since the team saw it.
    enemies, allies
        The same eight arrays for the enemies that the team knows of, and for the team's other squads.
    shots
        The ``positions`` and ``velocities`` of the enemies' shots.
    goals : array of shape (k, 2)
        The positions to head for: the enemies', unless the scenario has objectives or fog.
    state : array of shape (n, state)
        Numbers that each agent keeps through the match, all 0 at first. `strategy` sets how many.
    grid : Grid
        The map.
    tick : int
        The ticks played so far.
    rng : numpy.random.Generator
        Seeded by the match's seed, its map and the squad's name. A compiled strategy has only `random`.
    memory : dict
        Empty at the start of a match, and kept from tick to tick. A compiled strategy has only `state`.

    Examples
    --------
    >>> import swarmai as sw
    >>> def chase(view):
    ...     return view.toward(view.goals[0])
    >>> scenario = sw.Scenario.load("hunt").replace({"swarm.strategy": "chase", "time_limit": 1})
    >>> sw.play(scenario, strategies={"chase": chase}).metrics["ticks"]
    30
    """

    enemies: Crowd
    grid: Grid
    tick: int
    rng: np.random.Generator
    memory: dict[Any, Any]
    _: KW_ONLY
    allies: Crowd = field(default_factory=_nobody)
    shots: Shots = field(default_factory=Shots)
    goals: Floats = field(default_factory=_empty(2))
    state: Floats = field(default_factory=_empty(0))
    _controller: _core.Controller | None = field(default=None, repr=False)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """A copy has the arrays, but no hold on the match."""
        return None, {one.name: getattr(self, one.name) for one in fields(self)} | {"_controller": None}

    def toward(self, goals: ArrayLike) -> Floats:
        """A direction for each agent, at full speed along the best route. It stops at its goal.

        Parameters
        ----------
        goals : array of shape (2,) or (n, 2)
            One position for all, or one each. An agent that cannot get there goes as near as it can.

        Returns
        -------
        array of shape (n, 2)
        """
        directions = _ask(controller_of(self).toward, "the goals", goals)
        if directions is None:
            raise ValueError(
                f"toward takes one position, or one for each of the {len(self.ids)} living agents, "
                f"not {np.size(goals) // 2}"
            )
        return directions

    def distances(self, positions: ArrayLike) -> Floats:
        """The cost of the best route from each cell to the nearest position, as `distance_field` gives it.

        Parameters
        ----------
        positions : array of shape (2,) or (k, 2)
            For one that is not on floor, the nearest floor stands in.

        Returns
        -------
        array of shape (height, width)
            Infinite where there is no route.
        """
        return _given(_ask(controller_of(self).distances, "the positions", positions))

    def visible(self, a: ArrayLike, b: ArrayLike) -> bool:
        """Whether no wall lies on the straight line between two positions. Nothing off the map is visible."""
        seen = controller_of(self).visible(a, b)
        return (
            _given(controller_of(self).visible(_position("a", a), _position("b", b)))
            if seen is None
            else seen
        )

    def random(self) -> float:
        """A number from 0 up to 1. The match's seed, its map and the squad's name fix the sequence."""
        return controller_of(self).random()

    def draw_line(self, points: ArrayLike) -> None:
        """Show a line through (k, 2) positions in the replay, until the next call. NaN leaves a gap."""
        if controller_of(self).is_recording():
            _ask(controller_of(self).draw_line, "the points", points)

    def draw_field(self, values: ArrayLike) -> None:
        """Shade the map by a (height, width) array until the next call, except where it is not finite."""
        if controller_of(self).is_recording():
            array = _doubles(numeric_array("the values", values))
            if not controller_of(self).draw_field(array):
                raise ValueError(
                    f"draw_field takes a value for each cell, of shape {self.grid.passable.shape}, "
                    f"not shape {array.shape}"
                )


def controller_of(view: SquadView) -> _core.Controller:
    if view._controller is None:
        raise RuntimeError("a view's methods work only until the strategy that was given it returns")
    return view._controller


def _ask(request: Callable[[object], _Answer | None], name: str, points: ArrayLike) -> _Answer | None:
    """The points are converted, and then checked, only if the core does not take them as they are."""
    answer = request(points)
    if answer is None:
        answer = request(_centred(numeric_array(name, points)))
    return request(_positions(name, points)) if answer is None else answer


def _given(answer: _Answer | None) -> _Answer:
    """The core's answer to arguments that have been checked."""
    assert answer is not None
    return answer


def _doubles(array: NDArray[Any]) -> Floats:
    return np.array(array, np.float64, order="C")


def _centred(array: NDArray[Any]) -> Floats:
    return _doubles(array) + 0.5 if array.dtype.kind in "iu" else _doubles(array)


def _positions(name: str, value: ArrayLike) -> Floats:
    return _centred(pairs(name, value))


def _position(name: str, value: ArrayLike) -> Floats:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be one position (x, y), not of shape {np.shape(value)}")
    return _positions(name, value).reshape(2)


def submit(controller: _core.Controller, result: ArrayLike, state: ArrayLike, shape: tuple[int, ...]) -> None:
    """Hands what a strategy returned to the core, with the view's state, which began with this shape."""
    if controller.submit(result, state):
        return
    directions = _doubles(numeric_array("the directions that a strategy returns", result))
    state = _doubles(numeric_array("view.state", state)) if shape[1] else np.empty(shape)
    if controller.submit(directions, state):
        return
    if state.shape != shape:
        raise ValueError(f"view.state must keep its shape, {shape}, but now has shape {state.shape}")
    if directions.shape != (shape[0], 2):
        raise ValueError(
            f"a strategy must return a direction for each living agent, of shape ({shape[0]}, 2), "
            f"not shape {directions.shape}"
        )
    row = int(np.argmin(np.isfinite(directions).all(axis=1)))
    raise ValueError(
        f"a strategy's directions must be finite, but row {row} is {tuple(directions[row].tolist())}; "
        "look for NaN from dividing by a zero length"
    )
