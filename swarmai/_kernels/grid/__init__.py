"""The Grid class, and what other packages may ask of one."""

from .grid import (
    Grid,
    as_grid,
    core_grid,
    floor_cell,
    floor_cells,
    grid_from_terrain,
    is_weighted,
    map_cell,
    narrowed_core_grid,
    terrain_of,
)
from .terrain import MAX_SIDE

__all__ = [
    "MAX_SIDE",
    "Grid",
    "as_grid",
    "core_grid",
    "floor_cell",
    "floor_cells",
    "grid_from_terrain",
    "is_weighted",
    "map_cell",
    "narrowed_core_grid",
    "terrain_of",
]
