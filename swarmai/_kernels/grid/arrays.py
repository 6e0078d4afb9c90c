"""Checks the `passable`, `cost` and `transparent` of a new grid, and of the cells that an edit changes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai._base.checks import numeric_array, show, table_shape

from .terrain import CHASM, MAX_COST, Terrain, check_shape, first_cell, is_cost

Mask = NDArray[np.bool_]
_FirstCell = Callable[[Mask], tuple[int, ...]]  # the cell that a mask's first true entry stands for


def _mask(name: str, array: NDArray[Any], first: _FirstCell) -> Mask:
    if array.dtype != bool and (other := (array != 0) & (array != 1)).any():
        raise ValueError(
            f"{name} must hold True and False, or 1 and 0, but cell {first(other)} is "
            f"{show(array.flat[other.argmax()])}; "
            "pass a comparison such as array > 0, and give costs as cost="
        )
    # Comparing also tidies booleans that are a view of other bytes than 0 and 1.
    mask: Mask = (array.view(np.uint8) if array.dtype == bool else array) != 0
    return mask


def _costs(array: NDArray[Any], floor: Mask, first: _FirstCell) -> NDArray[np.float64]:
    """Takes cells of infinite cost out of `floor`."""
    with np.errstate(over="ignore", invalid="ignore"):
        cost = array.astype(np.float64, copy=False)
    if (invalid := floor & ~is_cost(cost)).any():
        raise ValueError(
            "cost must be positive and at most 1e300, or inf for a wall, "
            f"but cell {first(invalid)} costs {cost.flat[invalid.argmax()]}"
        )
    floor &= np.isfinite(cost)
    return cost


def _transparency(array: NDArray[Any], floor: Mask, first: _FirstCell) -> Mask:
    clear = _mask("transparent", array, first)
    if (hidden := floor & ~clear).any():
        raise ValueError(
            f"cell {first(hidden)} is passable but not transparent; floor is both, "
            "a chasm is transparent only, and a wall is neither"
        )
    return clear


def _layer(name: str, value: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    if listed := table_shape(value):
        check_shape(name, listed)
    array = numeric_array(name, value)
    if shape is None:
        check_shape(name, array.shape)
    elif array.shape != shape:
        raise ValueError(f"{name} must have the map's shape, {shape}, not {array.shape}")
    return array


def from_arrays(passable: ArrayLike, cost: ArrayLike | None, transparent: ArrayLike | None) -> Terrain:
    if isinstance(passable, str):
        raise TypeError(f"passable must be an array, not {show(passable)}; use Grid.load or Grid.from_text")
    floor = _mask("passable", _layer("passable", passable), first_cell)
    costs = None if cost is None else _costs(_layer("cost", cost, floor.shape), floor, first_cell)
    kinds = floor.astype(np.uint8)
    if transparent is not None:
        clear = _transparency(_layer("transparent", transparent, floor.shape), floor, first_cell)
        kinds[clear & ~floor] = CHASM
    return Terrain(kinds, costs)


def _for_each(name: str, value: ArrayLike, count: int) -> NDArray[Any]:
    array = numeric_array(name, value)
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be one value, or one for each of the {count:,} cells, not of shape {array.shape}"
        )
    return np.full(count, array)


def changes(
    cells: NDArray[np.int32], passable: ArrayLike, cost: ArrayLike | None, transparent: ArrayLike | None
) -> tuple[Mask, Mask, NDArray[np.float64]]:
    """Passable, transparent and cost for each cell, as the core takes them. NaN keeps a cell's cost."""
    count = len(cells)
    # A small edit takes less time than the general checks, so the usual arguments skip them.
    plain_cost = cost is None or ((type(cost) is float or type(cost) is int) and 0 < cost <= MAX_COST)
    if count == 1 and type(passable) is bool and plain_cost and transparent is None:
        floor = np.array([passable])
        return floor, floor, np.array([math.nan if cost is None else cost], np.float64)

    def first(mask: Mask) -> tuple[int, ...]:
        return tuple(cells[mask.argmax()].tolist())

    floor = _mask("passable", _for_each("passable", passable, count), first)
    costs = np.full(count, math.nan) if cost is None else _costs(_for_each("cost", cost, count), floor, first)
    if transparent is None:
        return floor, floor, costs
    return floor, _transparency(_for_each("transparent", transparent, count), floor, first), costs
