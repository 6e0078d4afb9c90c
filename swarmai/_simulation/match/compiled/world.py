"""World's own methods, for compiled code."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import extending, types

from swarmai._core import TICKS_PER_SECOND

from .requests import Request, as_ids, as_name, as_positions, as_whole, ask, assignable, by_type, method
from .tables import World

for _name in ("positions", "health", "speeds", "state"):
    assignable(World, _name)

extending.overload_attribute(World, "time")(lambda world: lambda world: world.tick / TICKS_PER_SECOND)


@by_type
def _name_or_none(name: Any) -> Callable[..., Any]:
    """The core takes "" for None."""

    def unless_empty(name: Any) -> Any:
        if not len(as_name(name)):
            raise ValueError
        return name

    if isinstance(name, types.Optional):
        return lambda name: "" if name is None else name + ""
    return (lambda name: "") if isinstance(name, types.NoneType | types.Omitted) else unless_empty


@by_type
def _cells(world: Any, cells: Any) -> Callable[..., Any]:
    is_zone = isinstance(cells, types.UnicodeType)
    return (lambda world, cells: world.zone(cells)) if is_zone else (lambda world, cells: as_ids(cells))


@by_type
def _flag(value: Any) -> Any:
    return (lambda value: int(value)) if isinstance(value, types.Boolean) else None


@extending.register_jitable  # type: ignore[untyped-decorator]
def _finite(value: Any) -> float:
    if not np.isfinite(value):
        raise ValueError
    return float(value)


@method(World)
def ids(world: Any, squad: Any = None) -> Any:
    found = np.empty(len(world.health), np.int64)
    return found[: int(ask(world, Request.ids, (world.health, _name_or_none(squad), found)))]


@method(World)
def near(world: Any, position: Any, radius: Any, squad: Any = None) -> Any:
    found = np.empty(len(world.health), np.int64)
    given = (
        world.positions,
        world.health,
        as_positions(position),
        _finite(radius),
        _name_or_none(squad),
        found,
    )
    return found[: int(ask(world, Request.near, given))]


@method(World)
def inside(world: Any, zone: Any) -> Any:
    found = np.empty(len(world.health), np.int64)
    return found[: int(ask(world, Request.inside, (world.positions, world.health, as_name(zone), found)))]


@method(World)
def damage(world: Any, id: Any, amount: Any, by: Any = -1) -> None:
    ask(world, Request.damage, (world.health, as_whole(id), _finite(amount), as_whole(by)))


@method(World)
def revive(world: Any, id: Any, position: Any) -> None:
    ask(world, Request.revive, (world.positions, world.health, as_whole(id), as_positions(position)))


@method(World)
def set_cells(world: Any, cells: Any, passable: Any = True, cost: Any = 1.0) -> None:
    listed = _cells(world, cells)
    if listed.size:
        ask(world, Request.set_cells, (listed, _flag(passable), float(cost)))


@method(World)
def layer(world: Any, name: Any) -> Any:
    row = int(ask(world, Request.open_layer, (as_name(name),)))
    return world._layers[row].reshape((world.grid.height, world.grid.width))


@method(World)
def add_score(world: Any, team: Any, points: Any) -> None:
    ask(world, Request.add_score, (as_name(team), float(points)))


@method(World)
def end(world: Any, winner: Any) -> None:
    ask(world, Request.end, (_name_or_none(winner),))


@extending.register_jitable  # type: ignore[untyped-decorator]
def commit(world: Any, result: Any) -> None:
    ask(world, Request.commit, (world.positions, world.health, world.speeds, world.state))
