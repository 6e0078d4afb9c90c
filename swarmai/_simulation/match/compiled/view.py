"""The view as Numba sees it: a pointer to an sw_view of csrc/match/perception, with SquadView's methods.

These raise bare errors. Python words them, when it goes through the call again.
"""

import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.np.arrayobj import populate_array

from swarmai import _core

_ARRAYS, _ADDRESSES = _core.describe_view()
_INDEX = {name: index for index, (name, _, _) in enumerate(_ARRAYS)}
_DTYPES = {"q": types.int64, "d": types.float64, "?": types.boolean}
_WORD = ir.IntType(64)


class Part(types.Type):  # type: ignore[misc]
    """The arrays whose names have one prefix, such as "enemies."."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        super().__init__(f"view.{prefix}".rstrip("."))


class View(Part):
    """The whole, which alone has methods."""


VIEW = View("")
extending.register_model(Part)(extending.models.OpaqueModel)
extending.register_model(View)(extending.models.OpaqueModel)


def _type_of(name: str) -> Any:
    if name in _INDEX:
        _, code, dimensions = _ARRAYS[_INDEX[name]]
        dtype = _DTYPES[code]
        return types.Array(dtype, dimensions, "C", readonly=name.startswith("grid.")) if dimensions else dtype
    if name in ("grid.height", "grid.width"):
        return types.int64
    return Part(f"{name}.") if any(known.startswith(f"{name}.") for known in _INDEX) else None


@extending.infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Part

    def generic_resolve(self, part: Part, attribute: str) -> Any:
        return _type_of(part.prefix + attribute)


def _entry(builder: Any, view: Any, name: str) -> list[Any]:
    """The address, rows and columns of an array. They stay the same throughout a call."""
    table = builder.bitcast(view, _WORD.as_pointer())
    words = [builder.load(builder.gep(table, [_WORD(3 * _INDEX[name] + i)])) for i in range(3)]
    for word in words:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return words


@extending.lower_getattr_generic(Part)  # type: ignore[untyped-decorator]
def _attribute(context: Any, builder: Any, part: Part, view: Any, attribute: str) -> Any:
    name = part.prefix + attribute
    kind = _type_of(name)
    if isinstance(kind, Part):
        return view
    if name not in _INDEX:
        return _entry(builder, view, "grid.passable")[1 if attribute == "height" else 2]
    address, rows, columns = _entry(builder, view, name)
    if not isinstance(kind, types.Array):
        return builder.load(builder.inttoptr(address, _WORD.as_pointer()))
    if name != "state" and part.prefix != "grid.":
        columns = _WORD(2)
    array = context.make_array(kind)(context, builder)
    size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    shape, strides = (
        ([rows], [size]) if kind.ndim == 1 else ([rows, columns], [builder.mul(columns, size), size])
    )
    populate_array(array, builder.inttoptr(address, array.data.type), shape, strides, size, meminfo=None)
    return array._getvalue()


@extending.lower_setattr(View, "state")  # type: ignore[untyped-decorator]
def _set_state(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    def assign(view: Any, state: Any) -> None:
        if state.shape != view.state.shape:
            raise ValueError
        for row in range(state.shape[0]):
            for column in range(state.shape[1]):
                view.state[row, column] = state[row, column]

    context.compile_internal(builder, assign, types.void(*signature.args), arguments)


def _request(name: str, result: Any, *arguments: Any) -> Any:
    """A function of csrc/match/control/requests.h."""
    llvmlite.binding.add_symbol(f"sw_request_{name}", _ADDRESSES[name])
    return types.ExternalFunction(f"sw_request_{name}", result(VIEW, *arguments))


_DOUBLES = types.CPointer(types.float64)
_toward = _request("toward", types.int32, _DOUBLES, types.int64, _DOUBLES)
_distances = _request("distances", types.int32, _DOUBLES, types.int64, _DOUBLES)
_visible = _request("visible", types.int32, _DOUBLES, _DOUBLES)
_random = _request("random", types.float64)
_is_recording = _request("is_recording", types.int32)
_draw_line = _request("draw_line", types.int32, _DOUBLES, types.int64)
_draw_field = _request("draw_field", types.int32, _DOUBLES, types.int64, types.int64)
_submit = _request("submit", types.int32, _DOUBLES, types.int64, types.int64)


def _by_type(choose: Callable[..., Callable[..., Any]]) -> Any:
    """A function for compiled code, whose body `choose` picks from the types of the arguments."""
    return extending.overload(choose, strict=False)(choose)


def _method(body: Callable[..., Any]) -> None:
    extending.overload_method(View, body.__name__)(functools.wraps(body)(lambda *_, **__: body))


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


@_method
def toward(view: Any, goals: Any) -> Any:
    points, directions = _positions(goals), np.empty((len(view.state), 2))
    if _toward(view, points.ctypes, points.size // 2, directions.ctypes):
        raise ValueError
    return directions


@_method
def distances(view: Any, positions: Any) -> Any:
    points, costs = _positions(positions), np.empty((view.grid.height, view.grid.width))
    if _distances(view, points.ctypes, points.size // 2, costs.ctypes):
        raise ValueError
    return costs


@_method
def visible(view: Any, a: Any, b: Any) -> Any:
    first, second = _positions(a), _positions(b)
    answer = _visible(view, first.ctypes, second.ctypes) if first.ndim == second.ndim == 1 else -1
    if answer < 0:
        raise ValueError
    return answer == 1


@_method
def random(view: Any) -> Any:
    return _random(view)


@_method
def draw_line(view: Any, points: Any) -> None:
    if _is_recording(view):
        line = _positions(points)
        if _draw_line(view, line.ctypes, line.size // 2):
            raise ValueError


@_method
def draw_field(view: Any, values: Any) -> None:
    if _is_recording(view):
        array = _doubles(values)
        if array.ndim != 2 or _draw_field(view, array.ctypes, array.shape[0], array.shape[-1]):
            raise ValueError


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
        array = _doubles(directions)
        if array.ndim == 2:
            _submit(view, array.ctypes, array.shape[0], array.shape[-1])

    if isinstance(directions, types.Optional):
        return lambda view, directions: submit(view, _unwrap(directions))
    is_table = isinstance(directions, types.List | types.BaseTuple) or getattr(directions, "ndim", 0) == 2
    return hand_in if is_table else lambda view, directions: None
