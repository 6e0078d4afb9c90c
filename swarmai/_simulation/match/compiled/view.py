"""SquadView's own methods, for compiled code."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import extending, types
from numba.core.imputils import impl_ret_borrowed

from .requests import (
    Request,
    as_ids,
    as_name,
    as_positions,
    as_whole,
    ask,
    assignable,
    by_type,
    doubles,
    method,
)
from .tables import Fork, View, as_fork

assignable(View, "state")


@method(View)
def toward(view: Any, goals: Any) -> Any:
    directions = np.empty((len(view.state), 2))
    ask(view, Request.toward, (as_positions(goals), directions))
    return directions


@method(View)
def distances(view: Any, positions: Any) -> Any:
    costs = np.empty((view.grid.height, view.grid.width))
    ask(view, Request.distances, (as_positions(positions), costs))
    return costs


@method(View)
def attack(view: Any, ids: Any) -> None:
    ask(view, Request.attack, (as_ids(ids),))


@by_type
def _at_least_one(values: Any) -> Callable[..., Any]:
    is_one = isinstance(values, types.Number | types.Boolean)
    return (lambda values: np.full(1, float(values))) if is_one else (lambda values: doubles(values))


@method(View)
def act(view: Any, values: Any) -> None:
    ask(view, Request.act, (_at_least_one(values),))


@method(View)
def layer(view: Any, name: Any) -> Any:
    values = np.empty((view.grid.height, view.grid.width))
    ask(view, Request.layer, (as_name(name), values))
    return values


@method(View)
def builtin(view: Any, strategy: Any) -> Any:
    directions = np.empty((len(view.state), 2))
    ask(view, Request.builtin, (as_name(strategy), directions))
    return directions


@extending.register_jitable  # type: ignore[untyped-decorator]
def _export(view: Any, size: Any, fork: int = 0) -> Any:
    block = np.empty(int(size))
    ask(view, Request.export, (block,), fork)
    return block


@method(View)
def fork(view: Any, enemy: Any = "flow", seed: Any = 0) -> Any:
    number = int(ask(view, Request.fork, (as_name(enemy), as_whole(seed))))
    return as_fork([_export(view, ask(view, Request.look, (), number), number)])


@by_type
def _advance(view: Any, ticks: Any, directions: Any) -> Callable[..., Any]:
    if isinstance(directions, types.UnicodeType):
        return lambda view, ticks, directions: ask(view, Request.play, (ticks, directions, view.state))
    return lambda view, ticks, directions: ask(view, Request.hold, (ticks, doubles(directions), view.state))


@method(Fork)
def step(view: Any, ticks: Any, directions: Any) -> None:
    view.blocks_[0] = _export(view, _advance(view, as_whole(ticks), directions))


@method(Fork)
def reset(view: Any) -> None:
    view.blocks_[0] = _export(view, ask(view, Request.reset, ()))


def _present(typing_context: Any, value: Any) -> Any:
    """What an optional value holds. Raises if that is None."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        held = context.cast(builder, arguments[0], value, value.type)
        return impl_ret_borrowed(context, builder, value.type, held)

    return value.type(value), generate


_unwrap = extending.intrinsic(_present)


@by_type
def submit(view: Any, directions: Any) -> Callable[..., Any]:
    """Hands the directions to the core, if they are such as it takes."""

    def hand_in(view: Any, directions: Any) -> None:
        ask(view, Request.submit, (doubles(directions), view.state))

    if isinstance(directions, types.Optional):
        return lambda view, directions: submit(view, _unwrap(directions))
    is_table = isinstance(directions, types.List | types.BaseTuple) or getattr(directions, "ndim", 0) == 2
    return hand_in if is_table else lambda view, directions: None
