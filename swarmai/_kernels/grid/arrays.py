"""Terrain from the arrays that `Grid` is called with."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai._base.checks import numeric_array, show, table_shape

from .terrain import CHASM, Terrain, check_shape, first_cell, is_cost


def _layer(name: str, value: ArrayLike, shape: tuple[int, ...] | None) -> NDArray[Any]:
    if listed := table_shape(value):
        check_shape(name, listed)
    array = numeric_array(name, value)
    if shape is None:
        check_shape(name, array.shape)
    elif array.shape != shape:
        raise ValueError(f"{name} must have the map's shape, {shape}, not {array.shape}")
    return array


def _mask(name: str, value: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[np.bool_]:
    array = _layer(name, value, shape)
    if array.dtype != bool and (other := (array != 0) & (array != 1)).any():
        x, y = first_cell(other)
        raise ValueError(
            f"{name} must hold True and False, or 1 and 0, but cell ({x}, {y}) is {show(array[y, x])}; "
            "pass a comparison such as array > 0, and give costs as cost="
        )
    # Comparing also tidies booleans that are a view of other bytes than 0 and 1.
    mask: NDArray[np.bool_] = (array.view(np.uint8) if array.dtype == bool else array) != 0
    return mask


def checked_costs(value: ArrayLike, floor: NDArray[np.bool_]) -> NDArray[np.float64]:
    with np.errstate(over="ignore", invalid="ignore"):
        cost = _layer("cost", value, floor.shape).astype(np.float64, copy=False)
    if (invalid := floor & ~is_cost(cost)).any():
        x, y = first_cell(invalid)
        raise ValueError(
            "cost must be positive and at most 1e300, or inf for a wall, "
            f"but cell ({x}, {y}) costs {cost[y, x]}"
        )
    return cost


def from_arrays(passable: ArrayLike, cost: ArrayLike | None, transparent: ArrayLike | None) -> Terrain:
    if isinstance(passable, str):
        raise TypeError(f"passable must be an array, not {show(passable)}; use Grid.load or Grid.from_text")
    floor = _mask("passable", passable)
    costs = None if cost is None else checked_costs(cost, floor)
    if costs is not None:
        floor &= np.isfinite(costs)
    kinds = floor.astype(np.uint8)
    if transparent is not None:
        clear = _mask("transparent", transparent, floor.shape)
        if (hidden := floor & ~clear).any():
            raise ValueError(
                f"cell {first_cell(hidden)} is passable but not transparent; floor is both, "
                "a chasm is transparent only, and a wall is neither"
            )
        kinds[clear & ~floor] = CHASM
    return Terrain(kinds, costs)
