"""Shortest routes, distance fields and flow fields."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import choice, flag, frozen, integer
from swarmai._base.files import PathLike
from swarmai._base.threads import run_in_slices, worker_count

from .grid import MAX_SIDE, Grid, as_grid, core_grid, floor_cell, floor_cells, map_cell, narrowed_core_grid

_Method = Literal["auto", "astar", "jps"]
_Found = tuple[NDArray[np.int32], float, int]  # cells, cost and nodes expanded

# Queries × cells that take roughly as long as starting a thread. Jumps cross most cells for free.
_ASTAR_CELLS_PER_THREAD = 1_000_000
_JUMP_CELLS_PER_THREAD = 4_000_000


class Path:
    """A best route, as `find_path` returns it. It never changes.

    Examples
    --------
    >>> path = find_path(Grid.from_text("...\\n##."), (0, 0), (2, 1))
    >>> path
    <Path from (0, 0) to (2, 1): 4 cells, cost 3>
    >>> path.cells.tolist()
    [[0, 0], [1, 0], [2, 0], [2, 1]]
    """

    __slots__ = ("_clearance", "_found", "_grid")

    def __init__(self, _grid: Grid, _found: _Found, _clearance: int, /) -> None:
        self._grid = _grid
        self._found = _found
        self._clearance = _clearance

    @property
    def cells(self) -> NDArray[np.int32]:
        """Every (x, y) from the start to the goal, both included. Read-only, of shape (n, 2)."""
        return self._found[0].view()

    @property
    def cost(self) -> float:
        """The sum over the steps of their length times the cost of the cell entered."""
        return self._found[1]

    @property
    def expanded(self) -> int:
        """How many nodes the search expanded: cells for A*, jump points for jump point search."""
        return self._found[2]

    def waypoints(self) -> NDArray[np.float64]:
        """The route pulled taut: the few positions between which a unit can walk in straight lines.

        They are centres of the route's cells, from the start's to the goal's. No line touches a wall or a
        chasm, not even at a corner. Lines keep the route's clearance, and take no short cut over dearer
        floor that costs more than it saves.

        Returns
        -------
        ndarray of shape (k, 2)

        Examples
        --------
        >>> find_path(Grid.from_text(".....\\n....."), (0, 0), (4, 1)).waypoints().tolist()
        [[0.5, 0.5], [4.5, 1.5]]
        """
        cells = _core.waypoints(narrowed_core_grid(self._grid, self._clearance), self._found[0])
        return cells.astype(np.float64) + 0.5

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Path):
            return NotImplemented
        return self.cost == other.cost and np.array_equal(self.cells, other.cells)

    def __hash__(self) -> int:
        return hash((self.cost, self.cells.tobytes()))

    def __reduce__(self) -> tuple[Callable[..., "Path"], tuple[object, ...]]:
        return _restore_path, (self._grid, *self._found, self._clearance)

    def __repr__(self) -> str:
        start, goal = map(tuple, self.cells[[0, -1]].tolist())
        count = len(self.cells)
        return f"<Path from {start} to {goal}: {count:,} cell{'s' * (count > 1)}, cost {self.cost:g}>"


def _restore_path(grid: Grid, cells: NDArray[np.int32], cost: float, expanded: int, clearance: int) -> Path:
    return Path(grid, (frozen(cells), cost, expanded), clearance)


def _uses_jumps(core: _core.Grid, diagonal: bool, method: object) -> bool:
    """Whether `method` means jump point search here."""
    if type(method) is not str or method not in ("auto", "astar"):
        method = choice("method", method, ("auto", "astar", "jps"))
    can_jump = diagonal and core.uniform
    if method == "jps" and not can_jump:
        need = "all floor to cost the same" if diagonal else "diagonal=True"
        raise ValueError(f'method "jps" needs {need}; use "astar" or "auto"')
    return can_jump and method != "astar"


def _nearest_route(
    core: _core.Grid, start: tuple[int, int], goal: tuple[int, int], diagonal: bool, jump: bool
) -> _Found | None:
    """The cheapest route to any of the nearest cells. Ties turn with the query, to favour no corner."""
    ends = sorted(_core.nearest_cells(core, start, goal).tolist(), reverse=goal < start)
    routes = (_core.find_path(core, start, end, diagonal, jump) for end in ends)
    return min((route for route in routes if route), key=lambda route: route[1], default=None)


def find_path(
    grid: Grid | PathLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    diagonal: bool = True,
    method: _Method = "auto",
    nearest: bool = False,
    clearance: int = 0,
) -> Path | None:
    """Find a cheapest route between two cells.

    A step costs its length, 1 or √2, times the cost of the cell entered. The first call on a grid sets up
    what later ones reuse, so keep the `Grid` rather than passing its name each time.

    Parameters
    ----------
    grid : Grid, str or path
        The map, or a built-in name or file.
    start, goal : (x, y)
        Floor cells.
    diagonal : bool
        Whether steps may be diagonal. Such a step needs floor on both sides: no corner is cut.
    method : {"auto", "astar", "jps"}
        All give the least cost. Jump point search needs diagonal steps and floor of one cost, and "auto"
        uses it wherever it can.
    nearest : bool
        If the goal cannot be reached, end on the reachable cell that is nearest to it in a straight line.
        The goal may then be a wall or a chasm.
    clearance : int
        The cells of floor that the route needs on every side: 1 for a unit of 3×3 cells. There is no route
        from a start that lacks them.

    Returns
    -------
    Path or None
        None if there is no route.

    Examples
    --------
    >>> grid = Grid.from_text("...#.\\n...#.")
    >>> round(find_path(grid, (0, 0), (2, 1)).cost, 3)
    2.414
    >>> find_path(grid, (0, 0), (2, 1), diagonal=False).cost
    3.0
    >>> find_path(grid, (0, 0), (4, 0)) is None
    True
    >>> find_path(grid, (0, 0), (4, 0), nearest=True)
    <Path from (0, 0) to (2, 0): 3 cells, cost 2>
    """
    # A short search takes less time than the general checks, so the usual arguments skip them.
    if type(grid) is not Grid:
        grid = as_grid(grid)
    if type(diagonal) is not bool:
        diagonal = flag("diagonal", diagonal)
    if type(nearest) is not bool:
        nearest = flag("nearest", nearest)
    if type(clearance) is not int or not 0 <= clearance <= MAX_SIDE:
        clearance = integer("clearance", clearance, 0, MAX_SIDE)
    core = narrowed_core_grid(grid, clearance)
    jump = _uses_jumps(core, diagonal, method)
    found = _core.find_path(core, start, goal, diagonal, jump)
    if found is False or (found is None and nearest):
        start, goal = map_cell(grid, "start", start), map_cell(grid, "goal", goal)
        found = _core.find_path(core, start, goal, diagonal, jump)
        if not found and nearest:
            found = _nearest_route(core, start, goal, diagonal, jump) or False
        if found is False:  # an end is off the floor, which is an error, or else it lacks the clearance
            floor_cell(grid, "start", start)
            if not nearest:
                floor_cell(grid, "goal", goal)
    return Path(grid, found, clearance) if found else None


def path_costs(
    grid: Grid | PathLike,
    starts: ArrayLike,
    goals: ArrayLike,
    *,
    diagonal: bool = True,
    method: _Method = "auto",
    workers: int | None = None,
) -> NDArray[np.float64]:
    """Find the cost of the cheapest route for many pairs of cells, on several threads.

    Parameters
    ----------
    grid, diagonal, method
        As for `find_path`.
    starts, goals : array of shape (n, 2)
        Floor cells, paired in order. Either may be one cell, which is then used for every pair.
    workers : int, optional
        The most threads to use; by default, every core. The result does not depend on it.

    Returns
    -------
    ndarray of shape (n,)
        The costs, ``inf`` where there is no route.

    Examples
    --------
    >>> path_costs(Grid.from_text("...#."), [(0, 0), (1, 0), (4, 0)], (2, 0)).tolist()
    [2.0, 1.0, inf]
    """
    grid, diagonal = as_grid(grid), flag("diagonal", diagonal)
    workers = None if workers is None else worker_count(workers)
    jump = _uses_jumps(core_grid(grid), diagonal, method)
    ends = floor_cells(grid, "starts", starts), floor_cells(grid, "goals", goals)
    counts = len(ends[0]), len(ends[1])
    if counts[0] != counts[1] and 1 not in counts:
        raise ValueError(
            f"there are {counts[0]:,} starts and {counts[1]:,} goals; give as many of each, or one of either"
        )
    start_cells, goal_cells = map(np.ascontiguousarray, np.broadcast_arrays(*ends))
    core, costs = core_grid(grid), np.empty(len(start_cells))
    if jump:
        core.prepare()  # once, not in every thread

    def search(part: slice) -> None:
        _core.path_costs(core, start_cells[part], goal_cells[part], diagonal, jump, costs[part])

    cells_per_thread = _JUMP_CELLS_PER_THREAD if jump else _ASTAR_CELLS_PER_THREAD
    per_thread = min(1 + cells_per_thread // (grid.width * grid.height), 2_000)
    run_in_slices(search, len(costs), workers, per_thread=per_thread)
    return costs


def distance_field(grid: Grid | PathLike, goals: ArrayLike, *, diagonal: bool = True) -> NDArray[np.float64]:
    """Find the cost from every cell to its nearest goal.

    Parameters
    ----------
    grid, diagonal
        As for `find_path`.
    goals : (x, y), or array of shape (n, 2)
        Floor cells.

    Returns
    -------
    ndarray of shape (height, width)
        At ``[y, x]``, the cost of the cheapest route from (x, y) to any goal. It is ``inf`` off the floor
        and where there is no route.

    Examples
    --------
    >>> distance_field(Grid.from_text(".....#."), [(0, 0), (4, 0)]).tolist()
    [[0.0, 1.0, 2.0, 1.0, 0.0, inf, inf]]
    """
    grid, diagonal = as_grid(grid), flag("diagonal", diagonal)
    cells = floor_cells(grid, "goals", goals)
    costs = np.empty((grid.height, grid.width))
    _core.distance_field(core_grid(grid), cells, diagonal, costs)
    return costs


def flow_field(grid: Grid | PathLike, goals: ArrayLike, *, diagonal: bool = True) -> NDArray[np.float64]:
    """Find the direction in which to leave every cell for its nearest goal.

    Parameters
    ----------
    grid, goals, diagonal
        As for `distance_field`.

    Returns
    -------
    ndarray of shape (height, width, 2)
        At ``[y, x]``, the unit vector (dx, dy) of the first step of a cheapest route; rounded, it is that
        step. It is zero on goals, off the floor and where there is no route.

    Examples
    --------
    >>> flow_field(Grid.from_text("...#."), (1, 0))[0].tolist()
    [[1.0, 0.0], [0.0, 0.0], [-1.0, 0.0], [0.0, 0.0], [0.0, 0.0]]
    """
    grid, diagonal = as_grid(grid), flag("diagonal", diagonal)
    cells = floor_cells(grid, "goals", goals)
    directions = np.empty((grid.height, grid.width, 2))
    _core.flow_field(core_grid(grid), cells, diagonal, directions)
    return directions


def grid_of(path: Path) -> Grid:
    """The map on which the path was found."""
    return path._grid
