"""Maps as NumPy's .npy files. The header is checked before any data is read, and nothing is unpickled."""

import io
import math
import tokenize
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format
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

# NumPy parses the header as a Python literal, and lets the parser's own errors through.
_BAD_HEADER = (ValueError, TypeError, IndexError, SyntaxError, RecursionError, tokenize.TokenError)


def _read_header(file: BinaryIO, path: Path) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    head = io.BytesIO(file.read(4096))  # the header's own length field may claim gigabytes
    try:
        first_version = npy_format.read_magic(head) == (1, 0)
        reader = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        header = reader(head)
    except _BAD_HEADER as error:
        raise ValueError(f"{path} has a damaged .npy header; save it again with numpy.save") from error
    file.seek(head.tell())
    return header


def _read_array(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        shape, by_column, dtype = _read_header(file, path)
        check_shape(str(path), shape)
        if dtype.kind not in "biuf":
            raise ValueError(f"{path} holds values of type {dtype}; a map holds booleans or numbers")
        size = math.prod(shape) * dtype.itemsize
        if (found := path.stat().st_size - file.tell()) != size:
            raise ValueError(f"{path} has {found:,} bytes of data, but its header promises {size:,}")
        array = np.frombuffer(file.read(size), dtype).reshape(shape, order="F" if by_column else "C")
    return array.view(np.uint8) != 0 if dtype.kind == "b" else array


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
