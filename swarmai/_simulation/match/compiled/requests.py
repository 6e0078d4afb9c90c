"""What compiled views and worlds share: converting arguments, and their common methods.

These raise bare errors. Python words them, when it goes through the call again.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numba import extending, types

from .. import requests
from .tables import Asker, request

# Numba takes the attributes of a module as constants, but not those of other objects.
Request: Any = ModuleType("Request")
vars(Request).update(vars(requests.Request))


def by_type(choose: Callable[..., Callable[..., Any]]) -> Any:
    """A function for compiled code, whose body `choose` picks from the types of the arguments."""
    return extending.overload(choose, strict=False)(choose)


def method(kind: type) -> Callable[[Callable[..., Any]], None]:
    def register(body: Callable[..., Any]) -> None:
        extending.overload_method(kind, body.__name__)(functools.wraps(body)(lambda *_, **__: body))

    return register


def assignable(kind: type, attribute: str) -> None:
    """Has `view.attribute = values` copy into the array."""

    def copy(target: Any, values: Any) -> None:
        if values.shape != target.shape:
            raise ValueError
        for place, value in np.ndenumerate(values.copy()):
            target[place] = value

    @extending.lower_setattr(kind, attribute)  # type: ignore[untyped-decorator]
    def assign(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        owner, given = signature.args
        own = context.typing_context.resolve_getattr(owner, attribute)
        target = context.get_getattr(owner, attribute)(context, builder, owner, arguments[0], attribute)
        context.compile_internal(builder, copy, types.void(own, given), [target, arguments[1]])
        context.nrt.decref(builder, own, target)


@extending.register_jitable  # type: ignore[untyped-decorator]
def ask(view: Any, number: int, arguments: Any, fork: int = 0) -> Any:
    answer = request(view, fork, number, arguments)
    if np.isnan(answer):
        raise ValueError
    return answer


def _stack(values: Any) -> Any:
    """Numba's np.array takes no list of arrays."""
    array = np.empty((len(values), len(values[0]) if len(values) else 2))
    for i in range(len(values)):
        if len(values[i]) != array.shape[1]:
            raise ValueError
        for j in range(array.shape[1]):
            array[i, j] = values[i][j]
    return array


@by_type
def doubles(values: Any) -> Callable[..., Any]:
    """As a contiguous array of float64."""
    if isinstance(values, types.List | types.UniTuple) and isinstance(values.dtype, types.Array):
        return _stack
    if isinstance(values, types.Tuple) and all(isinstance(row, types.Array) for row in values):
        return lambda values: np.vstack(values).astype(np.float64)
    if not isinstance(values, types.Array):
        return lambda values: np.array(values, np.float64)
    if (values.dtype, values.layout) == (types.float64, "C"):
        return lambda values: values
    return lambda values: np.ascontiguousarray(values.astype(np.float64))


def _is_whole(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_whole, kind))
    return (
        _is_whole(kind.dtype)
        if isinstance(kind, types.Array | types.List)
        else isinstance(kind, types.Integer)
    )


@by_type
def as_positions(points: Any) -> Callable[..., Any]:
    """One (x, y) pair or several, as doubles. Whole numbers stand for the centres of cells."""

    def checked(points: Any) -> Any:
        array = doubles(points)
        if array.ndim > 2 or array.shape[-1] != 2:
            raise ValueError
        return array

    return (lambda points: as_positions(doubles(points) + 0.5)) if _is_whole(points) else checked


@by_type
def as_ids(values: Any) -> Callable[..., Any]:
    """As int64, with at least one axis."""

    def checked(values: Any) -> Any:
        array = doubles(values)
        for value in array.flat:
            if not abs(value) < 2**53 or value != np.floor(value):
                raise ValueError
        return array.astype(np.int64)

    def refuse(values: Any) -> Any:
        if values is not None:
            raise ValueError
        return np.empty(0, np.int64)

    if getattr(values, "dtype", values) == types.boolean:
        return refuse
    if isinstance(values, types.Number):
        return lambda values: as_ids(np.full(1, values))
    return (lambda values: values) if values == types.int64[::1] else checked


@by_type
def as_name(text: Any) -> Any:
    return (lambda text: text) if isinstance(text, types.UnicodeType) else None


@extending.register_jitable  # type: ignore[untyped-decorator]
def as_whole(number: Any) -> int:
    if number != int(number):
        raise ValueError
    return int(number)


@method(Asker)
def visible(view: Any, a: Any, b: Any) -> Any:
    return ask(view, Request.visible, (as_positions(a), as_positions(b))) == 1


@method(Asker)
def random(view: Any) -> Any:
    return ask(view, Request.random, ())


@method(Asker)
def draw_line(view: Any, points: Any) -> None:
    if ask(view, Request.is_recording, ()):
        ask(view, Request.draw_line, (as_positions(points),))


@method(Asker)
def draw_field(view: Any, values: Any) -> None:
    if ask(view, Request.is_recording, ()):
        ask(view, Request.draw_field, (doubles(values),))


@method(Asker)
def zone(view: Any, name: Any) -> Any:
    cells = np.empty((int(ask(view, Request.zone, (as_name(name), np.empty(0, np.int64)))), 2), np.int64)
    ask(view, Request.zone, (name, cells))
    return cells


@method(Asker)
def score(view: Any, team: Any) -> Any:
    return ask(view, Request.score, (as_name(team),))
