"""Makes requests of the core for a user's function. csrc/match/control/requests.h lists them."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import choice, numeric_array, pairs, show
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario import layer_names, zone_names

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ARRAYS, _REQUESTS, ADDRESSES = _core.describe_view()
Request = SimpleNamespace(**{name: number for number, name in enumerate(_REQUESTS)})


@dataclass(slots=True, eq=False)
class Caller:
    """One call of the function. It has no controller once that has ended."""

    controller: Any


NOBODY = Caller(None)


class Asker:
    """The methods that a view has in common with the world of rules."""

    __slots__ = ()
    grid: Grid
    _caller: Caller
    _fork: int

    def visible(self, a: ArrayLike, b: ArrayLike) -> bool:
        """Whether no wall lies on the straight line between two positions. Nothing off the map is visible."""
        seen = ask(self, Request.visible, a, b)
        return bool(ask(self, Request.visible, position("a", a), position("b", b)) if seen is None else seen)

    def layer(self, name: str) -> Floats:
        """A copy of a layer that the rules keep, of shape (height, width)."""
        values = np.empty((self.grid.height, self.grid.width))
        if ask(self, Request.layer, name, values) is None:
            choice("layer", name, layer_names(controller_of(self).scenario))
        return values

    def zone(self, name: str) -> Integers:
        """The cells of a zone, of shape (k, 2)."""
        count = ask(self, Request.zone, name, np.empty(0, np.int64))
        if count is None:
            choice("zone", name, zone_names(controller_of(self).scenario))
        cells = np.empty((int(count or 0), 2), np.int64)
        ask(self, Request.zone, name, cells)
        return cells

    def score(self, team: str) -> float:
        """The points that the rules have given a team."""
        if (points := ask(self, Request.score, team)) is None:
            choice("team", team, controller_of(self).scenario.teams)
        return points or 0.0

    def random(self) -> float:
        """A number from 0 up to 1. The match's seed fixes the sequence, with its map and who asks."""
        return ask(self, Request.random) or 0.0

    def draw_line(self, points: ArrayLike) -> None:
        """Show a line through (k, 2) positions in the replay, until the next call. NaN leaves a gap."""
        if ask(self, Request.is_recording):
            ask_about(self, Request.draw_line, "the points", points)

    def draw_field(self, values: ArrayLike) -> None:
        """Shade the map by a (height, width) array until the next call, except where it is not finite."""
        if ask(self, Request.is_recording):
            array = doubles(numeric_array("the values", values))
            if ask(self, Request.draw_field, array) is None:
                raise ValueError(
                    f"draw_field takes a value for each cell, of shape {self.grid.passable.shape}, "
                    f"not shape {array.shape}"
                )


def controller_of(asker: Asker) -> Any:
    if (controller := asker._caller.controller) is None:
        raise RuntimeError("a view's methods work only until the function that was given it returns")
    return controller


def ask(asker: Asker, request: int, *arguments: Any) -> float | None:
    """None if the core does not take the arguments as they are, so that they must be converted or checked."""
    controller = asker._caller.controller or controller_of(asker)
    answer: float | None = controller.ask(asker._fork, request, *arguments)
    if answer is None and asker._fork and controller.ask(asker._fork, Request.look) is None:
        raise RuntimeError(
            f"this fork is no more: a strategy keeps the {_core.MAX_FORKS} that it used last. "
            "To try many moves, reset one fork"
        )
    return answer


def ask_about(asker: Asker, request: int, name: str, points: ArrayLike, *others: Any) -> float | None:
    """For a request whose first argument is positions."""
    answer = ask(asker, request, points, *others)
    if answer is None:
        answer = ask(asker, request, _centred(numeric_array(name, points)), *others)
    return ask(asker, request, _centred(pairs(name, points)), *others) if answer is None else answer


def doubles(array: NDArray[Any]) -> Floats:
    return np.array(array, np.float64, order="C")


def _centred(array: NDArray[Any]) -> Floats:
    return doubles(array) + 0.5 if array.dtype.kind in "iu" else doubles(array)


def position(name: str, value: ArrayLike) -> Floats:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be one position (x, y), not of shape {np.shape(value)}")
    return _centred(pairs(name, value)).reshape(2)


def whole_numbers(name: str, value: ArrayLike) -> Integers:
    """With at least one axis. Floats such as 3.0 count, since a strategy keeps ids in its state."""
    array = numeric_array(name, value)
    if array.dtype.kind == "b" or not ((np.abs(array) < 2**53) & (array == np.floor(array))).all():
        raise ValueError(f"{name} must be whole numbers, not {show(value)}")
    return np.array(array, np.int64, order="C", ndmin=1)
