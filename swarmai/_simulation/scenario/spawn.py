"""Where a squad may start."""

import weakref
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import choice, integer, show
from swarmai._kernels.grid import Grid, core_grid

Region = str | tuple[int, int, int, int]
Cells = tuple[tuple[int, int], ...]
Spawn = Region | Cells

# Each named region gathers round a point, given here in halves of the map's width and height.
_ANCHORS = {
    "top-left": (0, 0),
    "top": (1, 0),
    "top-right": (2, 0),
    "left": (0, 1),
    "center": (1, 1),
    "right": (2, 1),
    "bottom-left": (0, 2),
    "bottom": (1, 2),
    "bottom-right": (2, 2),
}
REGIONS = (*_ANCHORS, "anywhere")
_SHARE_OF_FLOOR = 1 / 25

_known: weakref.WeakKeyDictionary[Grid, dict[Region, NDArray[np.int32]]] = weakref.WeakKeyDictionary()


def read_spawn(key: str, value: Any) -> Spawn:
    is_list = isinstance(value, list)
    if is_list and any(isinstance(item, list) for item in value):
        if len(value) > _core.MAX_AGENTS:
            raise ValueError(f"{key} lists {len(value):,} cells, over the limit of {_core.MAX_AGENTS:,}")
        return tuple(_read_cell(key, cell) for cell in value)
    if isinstance(value, str) or (is_list and len(value) == 4):
        return read_region(key, value)
    raise ValueError(
        f"{key} must be a named region, [x, y, width, height] or a list of one or more cells "
        f"such as [[1, 1], [4, 2]], not {show(value)}"
    )


def _read_cell(key: str, cell: Any) -> tuple[int, int]:
    if not isinstance(cell, list) or len(cell) != 2:
        raise ValueError(f"each cell of {key} must be [x, y], not {show(cell)}")
    return integer(f"the x of a cell of {key}", cell[0]), integer(f"the y of a cell of {key}", cell[1])


def is_cell_list(spawn: Spawn) -> TypeGuard[Cells]:
    return isinstance(spawn[0], tuple)


def read_region(key: str, value: Any) -> Region:
    if isinstance(value, str):
        return choice(f"region for {key}:", "center" if value == "centre" else value, REGIONS)
    if not isinstance(value, list) or len(value) != 4:
        raise ValueError(f"{key} must be a named region or [x, y, width, height], not {show(value)}")
    parts = zip(("x", "y", "width", "height"), value, (0, 0, 1, 1), strict=True)
    x, y, width, height = (integer(f"the {part} of {key}", item, least) for part, item, least in parts)
    return x, y, width, height


def spawn_cells(key: str, spawn: Spawn, grid: Grid) -> NDArray[np.int32]:
    """The (x, y) of the listed cells, or of a region's floor cells in reading order."""
    return _listed(key, spawn, grid) if is_cell_list(spawn) else _region(key, cast(Region, spawn), grid)


def _listed(key: str, cells: Cells, grid: Grid) -> NDArray[np.int32]:
    passable = grid.passable
    for x, y in cells:
        if x >= grid.width or y >= grid.height:
            raise ValueError(
                f"the cell {[x, y]} of {key} is outside the map, which is {grid.width}×{grid.height}"
            )
        if not passable[y, x]:
            raise ValueError(f"the cell {[x, y]} of {key} is not floor")
    return np.array(cells, dtype=np.int32)


def _region(key: str, spawn: Region, grid: Grid) -> NDArray[np.int32]:
    known = _known.setdefault(grid, {})
    if spawn not in known:
        rows, columns = _named(key, spawn, grid) if isinstance(spawn, str) else _rectangle(key, spawn, grid)
        if len(known) >= 64:
            known.clear()
        cells = known[spawn] = np.stack([columns, rows], axis=1, dtype=np.int32)
        return cells
    return known[spawn]


def _rectangle(key: str, spawn: tuple[int, int, int, int], grid: Grid) -> tuple[NDArray[np.intp], ...]:
    x, y, width, height = spawn
    if x + width > grid.width or y + height > grid.height:
        raise ValueError(f"{key} {list(spawn)} reaches outside the map, which is {grid.width}×{grid.height}")
    rows, columns = np.nonzero(grid.passable[y : y + height, x : x + width])
    if len(rows) == 0:
        raise ValueError(f"{key} {list(spawn)} has no floor; move it, or use a named region such as top-left")
    return rows + y, columns + x


def _named(key: str, name: str, grid: Grid) -> tuple[NDArray[np.intp], ...]:
    """Named regions keep to the largest connected area, so the squads can reach each other on any map."""
    regions = core_grid(grid).regions()
    sizes = np.bincount(regions[grid.passable])
    if len(sizes) == 0:
        raise ValueError(f"{key} has no floor, and nor has the rest of the map")
    area = regions == sizes.argmax()
    if name != "anywhere":
        across, down = (
            (2 * np.arange(side, dtype=np.int32) + 1 - halves * side) ** 2
            for halves, side in zip(_ANCHORS[name], (grid.width, grid.height), strict=True)
        )
        distances = down[:, None] + across
        last = int(sizes.max() * _SHARE_OF_FLOOR)
        # Ties are all kept, so opposite regions of a symmetric map mirror each other.
        area &= distances <= np.partition(distances[area], last)[last]
    return np.nonzero(area)
