"""Maps as NumPy's .npy files. The size is checked before any data is read, and nothing is unpickled."""

import io
import math
import tokenize
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._kernels.grid.terrain import (
    CHASM,
    FLOOR,
    NUMBER_RULE,
    Terrain,
    check_shape,
    first_cell,
    floor_of,
    is_cost,
    to_numbers,
)

from . import doubts
from .doubts import UnclearError
from .legend import Legend, all_floor, holding, paint

SIGNATURE = b"\x93NUMPY"

# NumPy parses the header as a Python literal, of any length that it claims, and lets every error through.
_DAMAGED = (
    *(ValueError, TypeError, IndexError, OverflowError, MemoryError),
    *(SyntaxError, RecursionError, tokenize.TokenError),
)


def _read_array(path: Path) -> NDArray[Any]:
    try:
        stored = np.load(path, mmap_mode="r")
    except _DAMAGED as error:
        raise ValueError(
            f"{path} is damaged, cut short, or holds Python objects; save its numbers again with numpy.save"
        ) from error
    check_shape(str(path), stored.shape)
    if stored.dtype.kind not in "biuf":
        raise ValueError(f"{path} holds values of type {stored.dtype}; a map holds booleans or numbers")
    if extra := path.stat().st_size - stored.offset - stored.nbytes:
        raise ValueError(f"{path} has {extra:,} bytes after its array; save the map alone")
    array = np.array(stored)
    return array.view(np.uint8) != 0 if array.dtype == bool else array


def _by_number_rule(array: NDArray[Any], named: dict[float, float], path: Path) -> Terrain:
    if array.dtype == bool:
        terrain = Terrain(array.astype(np.uint8))
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            numbers = array.astype(np.float64, copy=bool(named))
        invalid = ~is_cost(numbers) & (numbers != 0)
        for number in named:
            invalid &= ~holding(array, number)
        if invalid.any():
            x, y = first_cell(invalid)
            raise UnclearError(f"{path}, cell ({x}, {y}): {show(array[y, x])} is not a cell; {NUMBER_RULE}")
        terrain = Terrain(floor_of(numbers), numbers)
    # Whoever writes infinity means a wall, and without a 0 there is nothing to mistake for one.
    if not np.isinf(array).any() and not (named and array.all()):
        doubts.check_numbers(terrain, named, str(path), whole=array.dtype.kind != "f")
    return terrain


def read(path: Path, legend: Legend) -> Terrain:
    array, named = _read_array(path), legend.numbers()
    with doubts.explained(lambda: doubts.census(map(_countable, array.flat)), "NUMBER"):
        terrain = all_floor(array.shape) if legend.walls else _by_number_rule(array, named, path)
        for number, meaning in named.items():
            terrain = paint(terrain, holding(array, number), meaning)
        doubts.check_result(terrain, legend, str(path))
    return terrain


def _countable(number: Any) -> float:
    """One NaN for all, since no two are equal."""
    return float(number) if number == number else math.nan


def write(terrain: Terrain) -> bytes:
    if (terrain.kinds == CHASM).any():
        raise ValueError("a .npy map holds no chasms")
    array: NDArray[Any] = terrain.kinds == FLOOR if terrain.cost is None else to_numbers(terrain)
    if doubts.about_numbers(terrain, whole=False):
        array = np.where(array, array, np.inf)
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
