"""The Grid class."""

import io
import math
import os
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core as core
from swarmai._base.checks import number, show
from swarmai._base.files import PathLike

from . import arrays, clearance, places, resize
from .terrain import CHASM, FLOOR, WALL, Terrain

if TYPE_CHECKING:
    from swarmai._formats.maps.files import LayerLike, LegendLike, WallsLike

_Scalar = TypeVar("_Scalar", bound=np.generic)

_CLEARANCES_KEPT = 4


def _read_only(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A copy held in bytes, which nobody can make writeable again."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def _read_only_costs(floor: NDArray[np.bool_], cost: ArrayLike) -> NDArray[np.float64]:
    """Infinity off the floor. Row by row, since a whole copy may take half a gigabyte and hold up Ctrl-C."""
    data = io.BytesIO()
    for floor_row, cost_row in zip(floor, np.broadcast_to(cost, floor.shape), strict=True):
        data.write(np.where(floor_row, cost_row, np.inf).tobytes())
    return np.frombuffer(data.getvalue(), np.float64).reshape(floor.shape)


class Grid:
    """A map of floor, walls and chasms. It never changes, and equals any grid with the same cells.

    Walls stop movement and sight; chasms stop movement alone. Cells are ``(x, y)`` from the top left,
    and arrays over the map are indexed ``[y, x]``.

    Parameters
    ----------
    passable : array of shape (height, width)
        True, or 1, on floor. At most 8,192 cells a side.
    cost : array of the same shape, optional
        What it costs to enter each floor cell: a positive number, or ``inf`` to make it a wall.
        Ignored where `passable` is false. By default all floor costs 1.
    transparent : array of the same shape, optional
        True on floor and on chasms. By default there are no chasms.

    Examples
    --------
    >>> grid = Grid([[1, 1, 0], [1, 1, 1]], cost=[[1, 5, 1], [1, 1, 1]])
    >>> grid
    <Grid 3×2: 5 floor, 1 wall, costs 1 to 5>
    >>> float(grid.cost[0, 1])
    5.0
    """

    _shape: tuple[int, int]  # beside it, a new grid has its _terrain, and an edited one its _core

    def __new__(
        cls, passable: ArrayLike, *, cost: ArrayLike | None = None, transparent: ArrayLike | None = None
    ) -> Self:
        return cls._from_terrain(arrays.from_arrays(passable, cost, transparent))

    @classmethod
    def _from_terrain(cls, terrain: Terrain) -> Self:
        """Equal maps get equal arrays: no costs if all are 1, and otherwise infinity off the floor."""
        kinds, cost = terrain
        if cost is not None:
            floor = kinds == FLOOR
            cost = _read_only_costs(floor, cost) if (floor & (cost != 1)).any() else None
        grid = object.__new__(cls)
        vars(grid).update(_shape=kinds.shape, _terrain=Terrain(_read_only(kinds), cost))
        return grid

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Make a grid from rows of ``.`` for floor, ``#`` for a wall and ``~`` for a chasm.

        A digit is floor of that cost, and 0 a wall. Moving AI's letters and header work too.
        Blank lines and a shared indent are ignored.

        Examples
        --------
        >>> Grid.from_text("..#\\n.~.")
        <Grid 3×2: 4 floor, 1 wall, 1 chasm>
        """
        from swarmai._formats.maps import files

        return cls._from_terrain(files.from_text(text))

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        legend: "LegendLike | None" = None,
        walls: "WallsLike | None" = None,
        layer: "LayerLike | None" = None,
        threshold: float | None = None,
    ) -> Self:
        """Read a map file, or one of the built-in maps.

        Parameters
        ----------
        path : str or path
            "yard", "village", "city", "maze" or "gorge"; or a Moving AI, text, CSV, .npy, ROS or Tiled
            file, or a picture. Among numbers, 0 is a wall and a positive number is the cost of a floor
            cell. In a picture, dark is a wall, light or transparent is floor, and #0070ff is a chasm.
        legend : mapping, optional
            "wall", "floor", "chasm" or a cost, for a symbol, colour, number or tile ID:
            ``{"Z": "wall", "#0000ff": "floor", 7: 2.5}``. The rest keep their usual meaning.
        walls : str, number or list, optional
            The symbols (``"#%"``), numbers (``[77, 395]``) or colours (``"black"``) that are walls.
            All else is then floor of cost 1, spaces included, and short rows end in wall.
        layer : str or list of str, optional
            The layers of a Tiled map whose tiles or objects are walls.
        threshold : float, optional
            The brightness, from 0 to 255, below which a picture's pixel is a wall.

        Raises
        ------
        ValueError
            If the file leaves in doubt what is a wall. The message lists what it holds.

        Examples
        --------
        >>> city = Grid.load("city")
        >>> city.width, city.height
        (48, 36)
        """
        from swarmai._formats.maps import files

        return cls._from_terrain(
            files.load(path, legend=legend, walls=walls, layer=layer, threshold=threshold)
        )

    def resized(self, width: int) -> Self:
        """The same map, `width` cells across, with its height in proportion.

        A new cell is a wall if any cell that it covers is one, and likewise a chasm. So thin walls stay,
        and a passage less than two new cells wide may close. Costs are averaged.

        Examples
        --------
        >>> Grid.from_text("...#..\\n...#..").resized(3).passable
        array([[ True, False,  True]])
        """
        return self._from_terrain(resize.resized(self._terrain, width))

    def save(self, path: PathLike) -> None:
        """Write the map as .map (Moving AI), .txt, .csv, .tsv, .npy or .png, by the name's ending.

        Raises
        ------
        ValueError
            If that format cannot hold the map's costs or chasms. CSV holds both.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "gorge.png")
        ...     Grid.load("gorge").save(path)
        ...     Grid.load(path) == Grid.load("gorge")
        True
        """
        from swarmai._formats.maps import files

        files.save(self._terrain, path)

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._shape[1]

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._shape[0]

    # Each caller gets a view of its own, since even a read-only array can be given another shape.
    @property
    def passable(self) -> NDArray[np.bool_]:
        """True on floor. Read-only, of shape (height, width)."""
        return self._passable.view()

    @property
    def transparent(self) -> NDArray[np.bool_]:
        """True on floor and on chasms. Read-only, of shape (height, width)."""
        return self._transparent.view()

    @property
    def cost(self) -> NDArray[np.float64]:
        """The cost of entering each cell, ``inf`` off the floor. Read-only, of shape (height, width)."""
        return self._cost.view()

    def visible(self, a: ArrayLike, b: ArrayLike) -> bool:
        """Whether no wall lies on the straight line between two places.

        Parameters
        ----------
        a, b : (x, y)
            Two whole numbers name a cell, and stand for its centre. Others are an exact position.

        Examples
        --------
        >>> grid = Grid.from_text(".~.#.")
        >>> grid.visible((0, 0), (2, 0)), grid.visible((2, 0), (4, 0))
        (True, False)
        """
        return self._core.visible(
            *places.position(self._shape, "a", a), *places.position(self._shape, "b", b)
        )

    def field_of_view(self, origin: ArrayLike, *, radius: float | None = None) -> NDArray[np.bool_]:
        """Everything that can be seen from the centre of a cell.

        Parameters
        ----------
        origin : (x, y)
            A cell. From inside a wall, nothing is in view.
        radius : float, optional
            The greatest distance between the centres of the origin and a cell in view.

        Returns
        -------
        ndarray of shape (height, width)
            On floor and chasms it equals ``visible(origin, cell)``. Walls that face the origin are in view
            too, so that they can be drawn.

        Examples
        --------
        >>> Grid.from_text(".~.#.").field_of_view((0, 0))
        array([[ True,  True,  True,  True, False]])
        """
        # A small view takes less time than the general checks, so the usual arguments skip them.
        if radius is None:
            radius = math.inf
        elif type(radius) is not float and not (type(radius) is int and 0 <= radius < 2**53):
            radius = number("radius", radius, 0)
        seen = self._core.field_of_view(origin, radius)
        if seen is None:
            radius = radius if radius == math.inf else number("radius", radius, 0)
            return self.field_of_view(map_cell(self, "origin", origin), radius=radius)
        return seen

    def with_cells(
        self,
        cells: ArrayLike,
        *,
        passable: ArrayLike = True,
        cost: ArrayLike | None = None,
        transparent: ArrayLike | None = None,
    ) -> Self:
        """A new grid with some cells changed. It takes over most of this one's set-up, so it is cheap.

        Each option is one value, or one for each cell. Of a cell named twice, the later entry counts.

        Parameters
        ----------
        cells : (x, y), or array of shape (n, 2)
        passable : bool
            True makes floor, and False a wall.
        cost : float, optional
            The cost of the floor, or ``inf`` for a wall. By default floor keeps its cost, and new floor
            costs 1.
        transparent : bool, optional
            True with ``passable=False`` makes a chasm.

        Examples
        --------
        >>> closed = Grid.from_text("..#..")
        >>> closed.with_cells((2, 0), cost=3)
        <Grid 5×1: 5 floor, costs 1 to 3>
        >>> closed
        <Grid 5×1: 4 floor, 1 wall>
        """
        checked = places.cells(self._shape, "cells", cells)
        edited = self._core.edited(checked, *arrays.changes(checked, passable, cost, transparent))
        grid = object.__new__(type(self))
        vars(grid).update(_shape=self._shape, _core=edited)
        return grid

    def prepare(self) -> Self:
        """Spend time and memory now, so that `find_path` and `path_costs` are faster later.

        Where floor has unequal costs, this measures the distances to landmarks, which take 64 bytes a cell.
        Routes cost the same afterwards, but the choice among equally cheap ones may differ. On other grids
        it only does the set-up that the first search would.

        Returns
        -------
        Grid
            This grid. Copies, and grids that `with_cells` makes from it, have no landmarks.

        Examples
        --------
        >>> Grid.from_text("1191").prepare()
        <Grid 4×1: 4 floor, costs 1 to 9>
        """
        self._core.prepare()
        return self

    @cached_property
    def _terrain(self) -> Terrain:
        floor, clear, cost = self._core.layers()
        kinds = np.where(floor, np.uint8(FLOOR), clear * np.uint8(CHASM))
        return Terrain(_read_only(kinds), None if cost is None else _read_only_costs(floor, cost))

    @cached_property
    def _narrowed(self) -> Callable[[int], "core.Grid"]:
        # It does not refer to the grid, which is therefore freed without waiting for the collector.
        narrow = partial(clearance.narrowed, self._passable, self._transparent, self._terrain.cost)
        return lru_cache(_CLEARANCES_KEPT)(narrow)

    @cached_property
    def _passable(self) -> NDArray[np.bool_]:
        return _read_only(self._terrain.kinds == FLOOR)

    @cached_property
    def _transparent(self) -> NDArray[np.bool_]:
        return _read_only(self._terrain.kinds != WALL)

    @cached_property
    def _cost(self) -> NDArray[np.float64]:
        cost = self._terrain.cost
        return _read_only_costs(self._passable, 1.0) if cost is None else cost

    @cached_property
    def _core(self) -> "core.Grid":
        return core.Grid(self._passable, self._transparent, self._terrain.cost)

    @cached_property
    def _hash(self) -> int:
        return hash((self.width, *(layer.tobytes() for layer in self._terrain if layer is not None)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grid):
            return NotImplemented
        if is_weighted(self) != is_weighted(other) or not np.array_equal(
            self._terrain.kinds, other._terrain.kinds
        ):
            return False
        return not is_weighted(self) or np.array_equal(self._cost, other._cost)

    def __reduce__(self) -> tuple[Callable[[Terrain], Self], tuple[Terrain]]:
        return self._from_terrain, (self._terrain,)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name}: a Grid never changes, so make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"cannot delete {name}: a Grid never changes")

    def _summary(self) -> str:
        kinds, cost = self._terrain
        names = {FLOOR: "floor", WALL: "wall", CHASM: "chasm"}
        parts = [f"{n:,} {name}" for kind, name in names.items() if (n := np.count_nonzero(kinds == kind))]
        if cost is not None:
            parts.append(f"costs {cost.min():g} to {cost.max(where=self._passable, initial=0):g}")
        return f"Grid {self.width}×{self.height}: {', '.join(parts)}"

    def __repr__(self) -> str:
        return f"<{self._summary()}>"

    def _repr_html_(self) -> str:
        from .display import terrain_image, to_html

        return to_html(terrain_image(self)[0], self._summary() + " (browner is costlier)" * is_weighted(self))


def as_grid(grid: Grid | PathLike) -> Grid:
    """The grid itself, or the one with this built-in name or path."""
    if isinstance(grid, Grid):
        return grid
    if not isinstance(grid, str | os.PathLike):
        raise TypeError(
            f"expected a Grid, a built-in map's name or a path, not {show(grid)}; "
            "make a Grid from an array with Grid(passable)"
        )
    return Grid.load(grid)


def core_grid(grid: Grid) -> core.Grid:
    """The grid as the C core holds it."""
    return grid._core


def narrowed_core_grid(grid: Grid, margin: int) -> core.Grid:
    """The same with only the floor that has `margin` cells of floor on every side."""
    return grid._narrowed(margin) if margin else grid._core


def is_weighted(grid: Grid) -> bool:
    """Whether any floor costs other than 1."""
    return grid._terrain.cost is not None


def grid_from_terrain(terrain: Terrain) -> Grid:
    return Grid._from_terrain(terrain)


def terrain_of(grid: Grid) -> Terrain:
    return grid._terrain


def map_cell(grid: Grid, name: str, value: Any) -> tuple[int, int]:
    """One (x, y) that is whole and inside the map."""
    return places.cell(grid._shape, name, value)


def floor_cell(grid: Grid, name: str, value: Any) -> tuple[int, int]:
    """One (x, y) that is whole, inside the map and passable."""
    x, y = map_cell(grid, name, value)
    if not grid._passable[y, x]:
        raise _not_floor(grid, name, x, y)
    return x, y


def floor_cells(grid: Grid, name: str, value: ArrayLike) -> NDArray[np.int32]:
    """A new (n, 2) array of cells that are whole, inside the map and passable."""
    cells = places.cells(grid._shape, name, value)
    if (blocked := ~grid._passable[cells[:, 1], cells[:, 0]]).any():
        raise _not_floor(grid, *places.first_bad(name, cells, blocked))
    return cells


def _not_floor(grid: Grid, label: str, x: int, y: int) -> ValueError:
    kind = "chasm" if grid._transparent[y, x] else "wall"
    return ValueError(f"{label} ({x}, {y}) is in a {kind}; choose a floor cell")
