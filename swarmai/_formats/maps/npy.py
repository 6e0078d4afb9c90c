"""Maps as NumPy's .npy files. The size is checked before any data is read, and nothing is unpickled."""

import io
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
    from_walls,
    is_cost,
    to_numbers,
)

from . import misreadings
from .walls import UnclearCellError, Walls, plain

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


def _by_number_rule(array: NDArray[Any], path: Path) -> Terrain:
    if array.dtype == bool:
        return Terrain(array.astype(np.uint8))
    if array.dtype == np.uint8 and array.max() == 255 and ((array == 0) | (array == 255)).all():
        raise UnclearCellError(
            f"{path} holds only 0 and 255, which could be a picture or a cost of 255; "
            "save array > 0 for plain floor, or floats for costs",
            0,
        )
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = array.astype(np.float64, copy=False)
    if (invalid := ~is_cost(numbers) & (numbers != 0)).any():
        x, y = first_cell(invalid)
        raise UnclearCellError(
            f"{path}, cell ({x}, {y}): {show(array[y, x])} is not a cell; {NUMBER_RULE}",
            plain(numbers[0, 0]) if np.isfinite(numbers[0, 0]) else 0,
        )
    return Terrain(floor_of(numbers), numbers)


def read(path: Path, walls: Walls | None) -> Terrain:
    array = _read_array(path)
    if walls:
        wall = walls.among(array)
        misreadings.check_found(wall, walls, str(path))
        return from_walls(wall)
    terrain = _by_number_rule(array, path)
    if not np.isinf(array).any():  # whoever writes infinity means a wall
        misreadings.check_numbers(terrain, str(path), whole=array.dtype.kind != "f")
    return terrain


def write(terrain: Terrain) -> bytes:
    if (terrain.kinds == CHASM).any():
        raise ValueError("a .npy map holds no chasms")
    file = io.BytesIO()
    np.save(file, terrain.kinds == FLOOR if terrain.cost is None else to_numbers(terrain))
    return file.getvalue()
