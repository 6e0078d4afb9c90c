"""SquadView's methods, for compiled code.

These raise bare errors. Python words them, when it goes through the call again.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import extending, types
from numba.core.imputils import impl_ret_borrowed

from ..requests import Request as _Request
from .tables import Fork, View, as_fork, request

# Numba takes the attributes of a module as constants, but not those of other objects.
Request: Any = type(np)("Request")
vars(Request).update(vars(_Request))


@extending.lower_setattr(View, "state")  # type: ignore[untyped-decorator]
def _set_state(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    def assign(view: Any, state: Any) -> None:
        if state.shape != view.state.shape:
            raise ValueError
        for row in range(state.shape[0]):
            for column in range(state.shape[1]):
                view.state[row, column] = state[row, column]

    context.compile_internal(builder, assign, types.void(*signature.args), arguments)


def _by_type(choose: Callable[..., Callable[..., Any]]) -> Any:
    """A function for compiled code, whose body `choose` picks from the types of the arguments."""
    return extending.overload(choose, strict=False)(choose)


def _method(body: Callable[..., Any], kind: type = View) -> None:
    extending.overload_method(kind, body.__name__)(functools.wraps(body)(lambda *_, **__: body))


@extending.register_jitable  # type: ignore[untyped-decorator]
def _ask(view: Any, number: int, arguments: Any, fork: int = 0) -> Any:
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


@_by_type
def _doubles(values: Any) -> Callable[..., Any]:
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


@_by_type
def _positions(points: Any) -> Callable[..., Any]:
    """One (x, y) pair or several, as doubles. Whole numbers stand for the centres of cells."""

    def checked(points: Any) -> Any:
        array = _doubles(points)
        if array.ndim > 2 or array.shape[-1] != 2:
            raise ValueError
        return array

    return (lambda points: _positions(_doubles(points) + 0.5)) if _is_whole(points) else checked


@_by_type
def _ids(values: Any) -> Callable[..., Any]:
    """As int64, with at least one axis."""

    def checked(values: Any) -> Any:
        array = _doubles(values)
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
        return lambda values: _ids(np.full(1, values))
    return (lambda values: values) if values == types.int64[::1] else checked


@_method
def toward(view: Any, goals: Any) -> Any:
    directions = np.empty((len(view.state), 2))
    _ask(view, Request.toward, (_positions(goals), directions))
    return directions


@_method
def distances(view: Any, positions: Any) -> Any:
    costs = np.empty((view.grid.height, view.grid.width))
    _ask(view, Request.distances, (_positions(positions), costs))
    return costs


@_method
def visible(view: Any, a: Any, b: Any) -> Any:
    return _ask(view, Request.visible, (_positions(a), _positions(b))) == 1


@_method
def random(view: Any) -> Any:
    return _ask(view, Request.random, ())


@_method
def draw_line(view: Any, points: Any) -> None:
    if _ask(view, Request.is_recording, ()):
        _ask(view, Request.draw_line, (_positions(points),))


@_method
def draw_field(view: Any, values: Any) -> None:
    if _ask(view, Request.is_recording, ()):
        _ask(view, Request.draw_field, (_doubles(values),))


@_method
def attack(view: Any, ids: Any) -> None:
    _ask(view, Request.attack, (_ids(ids),))


@_method
def builtin(view: Any, strategy: Any) -> Any:
    directions = np.empty((len(view.state), 2))
    _ask(view, Request.builtin, (_name(strategy), directions))
    return directions


@extending.register_jitable  # type: ignore[untyped-decorator]
def _export(view: Any, size: Any, fork: int = 0) -> Any:
    block = np.empty(int(size))
    _ask(view, Request.export, (block,), fork)
    return block


@_by_type
def _name(text: Any) -> Any:
    return (lambda text: text) if isinstance(text, types.UnicodeType) else None


@extending.register_jitable  # type: ignore[untyped-decorator]
def _whole(number: Any) -> int:
    if number != int(number):
        raise ValueError
    return int(number)


@_method
def fork(view: Any, enemy: Any = "flow", seed: Any = 0) -> Any:
    number = int(_ask(view, Request.fork, (_name(enemy), _whole(seed))))
    return as_fork([_export(view, _ask(view, Request.look, (), number), number)])


@_by_type
def _advance(view: Any, ticks: Any, directions: Any) -> Callable[..., Any]:
    if isinstance(directions, types.UnicodeType):
        return lambda view, ticks, directions: _ask(view, Request.play, (ticks, directions, view.state))
    return lambda view, ticks, directions: _ask(view, Request.hold, (ticks, _doubles(directions), view.state))


def step(view: Any, ticks: Any, directions: Any) -> None:
    view._blocks[0] = _export(view, _advance(view, _whole(ticks), directions))


def reset(view: Any) -> None:
    view._blocks[0] = _export(view, _ask(view, Request.reset, ()))


_method(step, Fork)
_method(reset, Fork)


def _present(typing_context: Any, value: Any) -> Any:
    """What an optional value holds. Raises if that is None."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        held = context.cast(builder, arguments[0], value, value.type)
        return impl_ret_borrowed(context, builder, value.type, held)

    return value.type(value), generate


_unwrap = extending.intrinsic(_present)


@_by_type
def submit(view: Any, directions: Any) -> Callable[..., Any]:
    """Hands the directions to the core, if they are such as it takes."""

    def hand_in(view: Any, directions: Any) -> None:
        _ask(view, Request.submit, (_doubles(directions), view.state))

    if isinstance(directions, types.Optional):
        return lambda view, directions: submit(view, _unwrap(directions))
    is_table = isinstance(directions, types.List | types.BaseTuple) or getattr(directions, "ndim", 0) == 2
    return hand_in if is_table else lambda view, directions: None
