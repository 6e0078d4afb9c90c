"""A map as plain values, which scenarios and sweeps keep inside their own TOML and JSON."""

from typing import Any

from swarmai._base.checks import show
from swarmai._kernels.grid import Grid, grid_from_terrain, terrain_of
from swarmai._kernels.grid.arrays import from_arrays
from swarmai._kernels.grid.terrain import CHASM, FLOOR, to_numbers

from . import text
from .lines import Line


def grid_to_document(grid: Grid) -> dict[str, Any]:
    terrain = terrain_of(grid)
    document: dict[str, Any] = {"rows": text.to_rows(terrain.kinds)}
    if terrain.cost is not None:
        document["cost"] = to_numbers(terrain).tolist()  # JSON has no infinity
    return document


def grid_from_document(document: object) -> Grid:
    """Keys other than "rows" and "cost" belong to the caller."""
    rows = document.get("rows") if isinstance(document, dict) else None
    if not (isinstance(document, dict) and isinstance(rows, list) and all(isinstance(r, str) for r in rows)):
        raise ValueError(f'a map needs "rows", a list of strings such as "..#", but this is {show(document)}')
    terrain = text.read_plain((Line(number, row) for number, row in enumerate(rows, 1)), "the map")
    if "cost" not in document:
        return grid_from_terrain(terrain)
    if terrain.cost is not None:
        raise ValueError('the map gives costs twice: as digits in "rows", and in "cost"')
    weighted = from_arrays(terrain.kinds == FLOOR, document["cost"], None)
    weighted.kinds[terrain.kinds == CHASM] = CHASM
    return grid_from_terrain(weighted)
