"""Boids in an open rectangle, or among the walls of a map."""

import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import (
    FixedOptions,
    flag,
    frozen,
    integer,
    number,
    numeric_array,
    pairs,
    show,
    table_shape,
)
from swarmai._base.files import PathLike
from swarmai._base.threads import ThreadPool, worker_count
from swarmai._kernels.grid import Grid, as_grid, core_grid

from .settings import MAX_AGENTS, MAX_LENGTH, MIN_LENGTH, RANGES, checked_settings, for_core

# A thread is started for each call, which pays only if it has this many agents to move.
_AGENTS_PER_THREAD = 10_000
# Threads take small parts in turn, since one in a dense part of the flock takes longer.
_AGENTS_PER_PART = 2000
_DRAWN_CELLS = 64

_Result = TypeVar("_Result")


class Flock(FixedOptions):
    """Agents that steer by Reynolds's three rules, or by Vicsek's or Couzin's model.

    By Reynolds's rules, an agent with k neighbours, at offsets d and with velocities v, steers by::

        cohesion * Σd / k  +  alignment * Σv / k  -  separation * Σ d / max(|d|², 0.0001)

    The same arguments and steps give the same bits. A flock can be copied and pickled, and the copy carries
    on exactly as the original would. Its radii, weights, speeds and angles are attributes, which can be set
    between steps.

    Parameters
    ----------
    positions : array_like, shape (n, 2)
        The (x, y) of up to 10 million agents. In a bounded world they must lie inside it, and on a
        grid they must be on its floor.
    velocities : array_like, shape (n, 2) or (2,)
        In distance per step: one for each agent, or one for all.
    size : (float, float)
        The world's width and height. A grid has its own.
    grid : Grid, built-in name or path, optional
        A map, on which lengths are in cells. Agents steer round its walls, chasms and edges, and never
        enter one.
    wrap : bool
        Whether opposite edges are joined. If not, agents bounce off them. Those of a grid are always walls.
    model : "reynolds", "vicsek" or "couzin"
        In Vicsek's, each heading becomes the mean of those within `radius`, its own included. In Couzin's, an
        agent turns from any within `separation_radius`. With none there, it aligns with those within
        `alignment_radius` and heads for those further off. Both move at `max_speed`, and have no weights.
    radius : float
        Agents closer than this are neighbours.
    separation_radius : float
        The last sum is over the neighbours closer than this.
    alignment_radius, cohesion_radius : float, optional
        The reach of those two rules, where it is not `radius`.
    view_angle : float
        The field of view, in radians. What lies behind it is not heeded, except by Couzin's repulsion.
    noise : float
        In each step, each heading turns by an angle drawn evenly from a range this wide, in radians.
    max_turn : float, optional
        The most radians by which a heading turns in a step, noise included.
    seed : int
        Fixes the noise.
    cohesion, separation, alignment : float
        The weights of the rules. 0 switches a rule off, and a negative weight reverses it.
    min_speed, max_speed : float
        Each step clamps every speed to this range.
    max_neighbors : int, optional
        An agent with more neighbours heeds this many, drawn afresh each step and favouring no direction.
        A step then takes time linear in n, however dense the flock.
    workers : int, optional
        The most threads to use; by default one for each core. It never changes the results.

    Examples
    --------
    >>> import numpy as np
    >>> import swarmai as sw
    >>> rng = np.random.default_rng(0)
    >>> flock = sw.Flock(rng.uniform(0, 150, (400, 2)), rng.normal(size=(400, 2)), size=(150, 150))
    >>> flock.step(1000)
    >>> bool(np.linalg.norm(flock.velocities.mean(axis=0)) > 0.9)  # they have agreed on a heading
    True
    """

    def __init__(
        self,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        size: ArrayLike | None = None,
        grid: Grid | PathLike | None = None,
        wrap: bool = True,
        model: Literal["reynolds", "vicsek", "couzin"] = "reynolds",
        radius: float = 15,
        separation_radius: float = 1,
        alignment_radius: float | None = None,
        cohesion_radius: float | None = None,
        view_angle: float = math.tau,
        noise: float = 0.0,
        max_turn: float | None = None,
        seed: int = 0,
        cohesion: float = 0.01,
        separation: float = 0.1,
        alignment: float = 0.2,
        min_speed: float = 0,
        max_speed: float = 1,
        max_neighbors: int | None = None,
        workers: int | None = None,
    ) -> None:
        grid = None if grid is None else as_grid(grid)
        settings = checked_settings(
            {
                "size": _world_size(size, grid),
                "wrap": flag("wrap", wrap) and grid is None,
                "model": model,
                "radius": radius,
                "separation_radius": separation_radius,
                "alignment_radius": alignment_radius,
                "cohesion_radius": cohesion_radius,
                "cohesion": cohesion,
                "separation": separation,
                "alignment": alignment,
                "min_speed": min_speed,
                "max_speed": max_speed,
                "view_angle": view_angle,
                "noise": noise,
                "max_turn": max_turn,
                "max_neighbors": max_neighbors,
                "seed": seed,
            }
        )
        if workers is not None:
            workers = worker_count(workers)
        places = _vectors("positions", positions)
        if grid is not None:
            _require_on_floor(places, grid)
        elif not settings["wrap"]:
            _require_inside(places, settings["size"])
        speeds = _per_agent("velocities", velocities, len(places))
        if len(speeds) != len(places):
            speeds = speeds.repeat(len(places), axis=0)
        self.__setstate__(
            {
                "settings": settings,
                "grid": grid,
                "workers": workers,
                "positions": places,
                "velocities": speeds,
                "order": None,
                "steps": 0,
            }
        )

    @property
    def positions(self) -> NDArray[np.float32]:
        """Where the agents are: a read-only (n, 2) array in the order given, which never changes."""
        return self._read("positions")

    @property
    def velocities(self) -> NDArray[np.float32]:
        """How fast the agents move, in distance per step, in the same form as `positions`."""
        return self._read("velocities")

    @property
    def order(self) -> float:
        """The length of the mean heading: 0 in disorder, and 1 when all move the same way."""
        return float(np.hypot(*_units(self.velocities).sum(axis=0)) / max(self._count, 1))

    @property
    def rotation(self) -> float:
        """The size of the mean angular momentum of the headings about the centre: 1 in a perfect mill."""
        places, size = self.positions.astype(np.float64), np.array(self._settings["size"])
        if self._settings["wrap"]:  # a group that lies across an edge is put together first
            centre = np.angle(np.exp(1j * math.tau * places / size).sum(axis=0)) / math.tau * size
            places = (places - centre + size / 2) % size
        (x, y), (u, v) = (
            _units(places - places.sum(axis=0) / max(self._count, 1)).T,
            _units(self.velocities).T,
        )
        return float(abs((x * v - y * u).sum()) / max(self._count, 1))

    if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

        def __getattr__(self, name: str) -> float | None:
            if name not in RANGES:
                raise AttributeError(f"a Flock has no attribute {name!r}")
            return self._settings[name]

    def __setattr__(self, name: str, value: object) -> None:
        if name not in RANGES:
            super().__setattr__(name, value)
            return
        with self._lock:
            self.__setstate__(
                self.__getstate__() | {"settings": checked_settings(self._settings | {name: value})}
            )

    def step(self, steps: int = 1, *, forces: ArrayLike | None = None) -> None:
        """Advance the flock.

        In a step, all agents at once add their steering and their force to their velocity, clamp their
        speed, and move. Ctrl-C leaves the flock at the last step that it completed.

        Parameters
        ----------
        steps : int
            How many steps to take.
        forces : array_like, shape (n, 2) or (2,), optional
            Added to the velocities in each of these steps: one for each agent, or one for all.

        Examples
        --------
        >>> import swarmai as sw
        >>> flock = sw.Flock([(5, 5)], [(0, 0)], size=(100, 100))
        >>> flock.step(2, forces=(0.25, 0))
        >>> flock.positions.tolist(), flock.velocities.tolist()
        ([[5.75, 5.0]], [[0.5, 0.0]])
        """
        steps = integer("steps", steps)
        pushes = None if forces is None else _per_agent("forces", forces, self._count)
        self._alone(lambda: self._advance(steps, pushes))

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        width, height = self._settings["size"]
        world = "wrapped" if self._settings["wrap"] else "bounded" if self._grid is None else "walled"
        return f"<Flock of {self._count:,} in a {world} world of {width:g}×{height:g}>"

    def _repr_html_(self) -> str:
        from swarmai._kernels.grid.display import draw_dots, terrain_image, to_html

        grid, cells = world_of(self)
        image, scale = terrain_image(grid)
        draw_dots(image, self.positions * cells * scale, 2, "#0072b2", _units(self.velocities) * 7)
        return to_html(image, f"{repr(self)[1:-1]}: order {self.order:.2f}, rotation {self.rotation:.2f}")

    def __getstate__(self) -> dict[str, Any]:
        return self._alone(
            lambda: {
                "settings": self._settings,
                "grid": self._grid,
                "workers": self._workers,
                "positions": self._core.positions(),
                "velocities": self._core.velocities(),
                "order": self._core.order(),
                "steps": self._core.steps(),
            }
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        positions, velocities = _packed(state["positions"]), _packed(state["velocities"])
        grid = state["grid"]
        options = for_core(state["settings"])
        options["grid"] = None if grid is None else core_grid(grid)
        self._core = _core.Flock(positions, velocities, state["order"], state["steps"], **options)
        self._grid: Grid | None = grid
        self._settings: dict[str, Any] = state["settings"]
        self._workers: int | None = state["workers"]
        self._count = len(positions)
        self._arrays: dict[str, NDArray[np.float32]] = {}
        self._lock: threading.RLock = vars(self).get("_lock") or threading.RLock()
        self._in_use = False

    def _alone(self, work: Callable[[], _Result]) -> _Result:
        """Other threads wait their turn. A signal handler cannot, so it is refused."""
        with self._lock:
            if self._in_use:
                raise RuntimeError("this flock is in use by the call that led here")
            try:
                self._in_use = True
                return work()
            finally:
                self._in_use = False

    def _read(self, name: str) -> NDArray[np.float32]:
        # Kept until the next step, so that `flock.positions[i]` in a loop does not copy n agents each time.
        def cached() -> NDArray[np.float32]:
            if name not in self._arrays:
                self._arrays[name] = frozen(getattr(self._core, name)())
            return self._arrays[name]

        return self._alone(cached)

    def _advance(self, steps: int, forces: NDArray[np.float32] | None) -> None:
        self._arrays.clear()
        threads = self._count // _AGENTS_PER_THREAD
        if not steps or threads < 2 or (threads := min(threads, worker_count(self._workers))) < 2:
            self._core.step(steps, forces)
            return
        self._core.plan(steps, self._count // _AGENTS_PER_PART)
        with ThreadPool(threads - 1) as pool:
            pool.share(lambda _: self._core.work(forces), threads)


def world_of(flock: Flock) -> tuple[Grid, NDArray[np.float64]]:
    """A map to draw it on, and the cells of that in each unit across and down."""
    size = np.array(flock._settings["size"])
    shape = np.maximum(np.round(_DRAWN_CELLS * size / size.max()), 1).astype(int)
    grid = flock._grid or Grid(np.ones(shape[::-1], bool))
    return grid, (grid.width, grid.height) / size


def _units(vectors: NDArray[Any]) -> NDArray[np.float64]:
    wide = vectors.astype(np.float64)
    wide /= np.maximum(np.hypot(*wide.T), 1e-30)[:, None]
    return wide


def _world_size(size: ArrayLike | None, grid: Grid | None) -> tuple[float, float]:
    if grid is None:
        if size is None:
            raise TypeError("a flock needs a world: give size=(width, height), or a grid")
        return _size(size)
    if size is not None and _size(size) != (grid.width, grid.height):
        raise ValueError(
            f"size is {show(size)}, but the grid is {grid.width}×{grid.height} cells; leave out size"
        )
    return grid.width, grid.height


def _size(size: ArrayLike) -> tuple[float, float]:
    sides = numeric_array("size", size)
    if sides.shape != (2,):
        raise ValueError(f"size must be (width, height), not {show(size)}")
    return (
        number("the width in size", sides[0], MIN_LENGTH, MAX_LENGTH),
        number("the height in size", sides[1], MIN_LENGTH, MAX_LENGTH),
    )


def _packed(array: NDArray[Any]) -> NDArray[np.float32]:
    packed = np.ascontiguousarray(array, np.float32)
    return packed if packed.flags.aligned else packed.copy()


def _vectors(name: str, value: ArrayLike) -> NDArray[np.float32]:
    shape = table_shape(value) or (value := numeric_array(name, value)).shape
    if len(shape) == 2 and shape[0] > MAX_AGENTS:
        raise ValueError(f"a flock holds at most {MAX_AGENTS:,} agents, but {name} has {shape[0]:,} rows")
    array = pairs(name, value)
    if array.size and max(float(array.max()), -float(array.min())) > MAX_LENGTH:
        row = int(np.argmax((np.abs(array.astype(np.longdouble)) > MAX_LENGTH).any(axis=1)))
        raise ValueError(
            f"{name} must be within ±{MAX_LENGTH:g}, but row {row} is {tuple(array[row].tolist())}"
        )
    return _packed(array)


def _per_agent(name: str, value: ArrayLike, count: int) -> NDArray[np.float32]:
    """A row for each agent, or a single row if `value` is one bare pair."""
    array = numeric_array(name, value)
    vectors = _vectors(name, array)
    if len(vectors) != count and array.shape != (2,):
        raise ValueError(
            f"{name} must have shape ({count}, 2), a row for each agent, or be one (x, y) pair for all, "
            f"not shape {array.shape}"
        )
    return vectors


def _require_inside(positions: NDArray[np.float32], size: tuple[float, float]) -> None:
    outside = (positions < 0) | (positions > np.array(size, np.float32))
    if outside.any():
        row = int(np.argmax(outside.any(axis=1)))
        x, y = positions[row]
        raise ValueError(
            f"with wrap=False, positions must lie from (0, 0) to ({size[0]:g}, {size[1]:g}), "
            f"but row {row} is ({x!s}, {y!s})"
        )


def _require_on_floor(positions: NDArray[np.float32], grid: Grid) -> None:
    inside = np.asarray(((positions >= 0) & (positions < (grid.width, grid.height))).all(axis=1))
    columns, rows = (positions * inside[:, None]).astype(np.intp).T
    on_floor = inside & grid.passable[rows, columns]
    if not on_floor.all():
        row = int(np.argmin(on_floor))
        x, y = positions[row]
        place = "in a wall or chasm" if inside[row] else f"outside its {grid.width}×{grid.height} cells"
        raise ValueError(f"positions must be on the grid's floor, but row {row} is ({x!s}, {y!s}), {place}")
