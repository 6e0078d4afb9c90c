"""Collaborative diffusion: scent that spreads over the floor, for agents to climb."""

from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import FixedOptions, choice, frozen, integer, number, numeric_array, show
from swarmai._base.files import PathLike

from .grid import Grid, as_grid, core_grid, floor_cell, floor_cells

MAX_RATE = 0.25
MAX_STRENGTH = 1e30
PRECISIONS = ("auto", "float32", "wide")  # in the order of the core's sw_precision

_Scalar = TypeVar("_Scalar", bound=np.generic)


class DiffusionField(FixedOptions):
    """Scent that sources emit, the floor spreads and blockers absorb.

    With walls, chasms and the outside at 0, one iteration sets each cell from its four neighbours::

        u' = transmit * (1 - decay) * ((1 - 4 * rate) * u + rate * sum(neighbours))

    A field starts at zero. It can be copied and pickled, and one thread may use it at a time.

    Parameters
    ----------
    grid
        A `Grid`, a built-in map's name or a path. Terrain costs do not affect scent.
    rate
        The share of its scent that a cell passes to each neighbour: above 0, and at most 0.25.
    decay
        The share of all scent that each iteration removes: at least 0, and below 1. Behind a moving
        source it clears away false peaks.
    precision
        "float32" cuts scent off below 1.2e-38, some 70 cells down a corridor. "wide" has the same
        digits and an exponent for each cell, so the scent does not run out. "auto" gives exactly the
        results of "wide", at the speed of "float32" whenever the field fits in that range.

    Examples
    --------
    >>> import swarmai as sw
    >>> field = sw.DiffusionField(sw.Grid.from_text("...\\n.#.\\n..."))
    >>> field.set_sources([(0, 0)])
    >>> field.set_blockers([(1, 0)])
    >>> field.step(50)
    >>> field.climb((2, 1)).tolist()
    [[2, 1], [2, 2], [1, 2], [0, 2], [0, 1], [0, 0]]
    """

    def __init__(
        self,
        grid: Grid | PathLike,
        *,
        rate: float = MAX_RATE,
        decay: float = 0.0,
        precision: Literal["auto", "float32", "wide"] = "auto",
    ) -> None:
        rate, decay = _checked_rate(rate), _checked_decay(decay)
        form = PRECISIONS.index(choice("precision", precision, PRECISIONS))
        grid = as_grid(grid)
        self._adopt(grid, _core.Field(core_grid(grid), rate, decay, form))

    def _adopt(self, grid: Grid, core_field: _core.Field) -> None:
        self._grid = grid
        self._core = core_field
        self._arrays: dict[str, NDArray[Any]] = {}

    @classmethod
    def _wrap(cls, grid: Grid, core_field: _core.Field) -> Self:
        field = cls.__new__(cls)
        field._adopt(grid, core_field)
        return field

    @property
    def grid(self) -> Grid:
        """The map."""
        return self._grid

    def set_sources(self, cells: ArrayLike, strength: ArrayLike = 1000.0) -> None:
        """Replace the sources. Each is pinned to its strength before and after every iteration.

        Parameters
        ----------
        cells
            Floor cells, as (x, y) pairs. A cell that repeats takes the strength of greatest size.
        strength
            One number or one for each cell, from -1e30 to 1e30. A negative source repels.

        Examples
        --------
        >>> import swarmai as sw
        >>> field = sw.DiffusionField(sw.Grid.from_text("....."))
        >>> field.set_sources([(0, 0), (4, 0)], strength=[100, -40])
        >>> field.step()
        >>> field.values.tolist()
        [[100.0, 25.0, 0.0, -10.0, -40.0]]
        """
        checked = floor_cells(self._grid, "source", cells)
        strengths = _one_or_each("strength", strength, len(checked), -MAX_STRENGTH, MAX_STRENGTH)
        self._core.set_sources(checked, strengths)

    def set_blockers(self, cells: ArrayLike, transmit: ArrayLike = 0.0) -> None:
        """Replace the blockers. A source on the same cell still emits.

        Parameters
        ----------
        cells
            Floor cells, as (x, y) pairs. A cell that repeats takes its least transmit.
        transmit
            The share of scent that a blocker lets through: one number or one for each cell, from 0 to 1.

        Examples
        --------
        >>> import swarmai as sw
        >>> field = sw.DiffusionField(sw.Grid.from_text("..."))
        >>> field.set_sources([(1, 0)])
        >>> field.set_blockers([(2, 0)], transmit=0.5)
        >>> field.step()
        >>> field.values.tolist()
        [[250.0, 1000.0, 125.0]]
        """
        checked = floor_cells(self._grid, "blocker", cells)
        self._core.set_blockers(checked, _one_or_each("transmit", transmit, len(checked), 0, 1))

    def add(self, cells: ArrayLike, amounts: ArrayLike) -> None:
        """Deposit scent, which then spreads and decays. A source is pinned instead.

        Parameters
        ----------
        cells
            Floor cells, as (x, y) pairs. A cell that repeats gets each amount.
        amounts
            One number or one for each cell, from -1e30 to 1e30.

        Examples
        --------
        >>> import swarmai as sw
        >>> field = sw.DiffusionField(sw.Grid.from_text("..."))
        >>> field.add([(1, 0), (1, 0)], 4)
        >>> field.step()
        >>> field.values.tolist()
        [[2.0, 0.0, 2.0]]
        """
        checked = floor_cells(self._grid, "deposit", cells)
        self._core.add(checked, _one_or_each("amounts", amounts, len(checked), -MAX_STRENGTH, MAX_STRENGTH))
        self._arrays = {}

    def step(self, iterations: int = 1) -> None:
        """Spread the scent, by one cell an iteration.

        How iterations are split into calls does not change the result, but a few long calls are
        the fastest. After Ctrl-C the field has done a whole number of them.
        """
        iterations = integer("iterations", iterations)
        try:
            self._core.step(iterations)
        finally:
            self._arrays = {}

    def _cached(self, read: Callable[[], NDArray[_Scalar]]) -> NDArray[_Scalar]:
        arrays = self._arrays  # another thread's step replaces it, so nothing stale gets into the new one
        if read.__name__ not in arrays:
            arrays[read.__name__] = frozen(read())
        return arrays[read.__name__]

    @property
    def values(self) -> NDArray[np.float32]:
        """The scent, as a read-only (H, W) array. Scent that is too weak for float32 shows as 0."""
        return self._cached(self._core.values)

    @property
    def log_values(self) -> NDArray[np.float64]:
        """`ln |scent|` over the field's whole range, as a read-only (H, W) array: -inf where it is 0."""
        return self._cached(self._core.log_values)

    @property
    def sign(self) -> NDArray[np.int8]:
        """The sign of the scent, however weak, as a read-only (H, W) array of -1, 0 and 1."""
        return self._cached(self._core.sign)

    def climb(self, start: ArrayLike) -> NDArray[np.int32]:
        """The (n, 2) cells from `start` up to a peak.

        Each step goes to the strongest of the eight neighbours, and cuts no corner. The route is `start`
        alone if no neighbour is stronger, as where the scent has not arrived yet.
        """
        return self._core.climb(*floor_cell(self._grid, "start", start))

    def __copy__(self) -> Self:
        return self._wrap(self._grid, self._core.copy())

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self.__copy__()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._grid, self._core.settings(), *self._core.save()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        grid, settings, scent, sources, blockers = state
        core_field = _core.Field(core_grid(grid), *settings)
        core_field.load(scent)
        core_field.set_sources(*sources)
        core_field.set_blockers(*blockers)
        self._adopt(grid, core_field)

    def _repr_html_(self) -> str:
        from swarmai._kernels.grid.display import terrain_image, to_html

        logs = self.log_values
        low, high = np.quantile(logs[np.isfinite(logs)], [0.02, 1]) if np.isfinite(logs).any() else (0, 0)
        shares = 0.8 * np.clip(1 + (logs - high) / max(high - low, 1), 0, 1)
        image, _ = terrain_image(
            self._grid, (shares * (self.sign > 0), "#0072b2"), (shares * (self.sign < 0), "#d55e00")
        )
        return to_html(image, f"{repr(self)[1:-1]}. Blue is scent and red its opposite, on a log scale.")

    def __repr__(self) -> str:
        rate, decay, form = self._core.settings()
        return (
            f"<DiffusionField {self._grid.width}×{self._grid.height}, "
            f'rate={rate:g}, decay={decay:g}, precision="{PRECISIONS[form]}">'
        )


def field_from_core(grid: Grid, core_field: _core.Field) -> DiffusionField:
    """A field around a core field that was made on this grid, and that nothing else uses."""
    return DiffusionField._wrap(grid, core_field)


def settings_of(field: DiffusionField) -> dict[str, float]:
    return dict(zip(("rate", "decay"), field._core.settings(), strict=False))


def sources_of(field: DiffusionField) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The cells of its sources, and their strengths."""
    return field._core.save()[1]


def move_field(field: DiffusionField, grid: Grid, **settings: float) -> None:
    """Gives a field another map of its size, rate or decay. What is then off the floor is lost."""
    _, (rate, decay, form), scent, *marks = field.__getstate__()
    kept = np.frombuffer(scent, np.uint64) * grid.passable.ravel()
    rate, decay = _checked_rate(settings.get("rate", rate)), _checked_decay(settings.get("decay", decay))
    on_floor = [grid.passable[cells[:, 1], cells[:, 0]] for cells, _ in marks]
    marks = [(cells[rows], values[rows]) for (cells, values), rows in zip(marks, on_floor, strict=True)]
    field.__setstate__((grid, (rate, decay, form), kept.tobytes(), *marks))


def _checked_rate(rate: object) -> float:
    checked = number("rate", rate)
    if checked > MAX_RATE:
        raise ValueError(
            f"rate must be at most {MAX_RATE}, not {show(rate)}: above that a cell gives its four "
            "neighbours more than it has, and the field diverges"
        )
    if checked <= 0:
        raise ValueError(f"rate must be above 0 and at most {MAX_RATE}, not {show(rate)}")
    return checked


def _checked_decay(decay: object) -> float:
    checked = number("decay", decay)
    if not 0 <= checked < 1:
        raise ValueError(f"decay must be at least 0 and below 1, not {show(decay)}")
    return checked


def _one_or_each(name: str, value: ArrayLike, count: int, low: float, high: float) -> NDArray[np.float32]:
    """One number, or one for each of `count` cells, as an array."""
    if type(value) is float and low <= value <= high:  # the usual case, and set on every tick
        return np.array([value], np.float32)
    array = numeric_array(name, value)
    if array.dtype == bool:
        raise TypeError(f"{name} must be a number or one for each cell, not {show(value)}")
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be a number or one for each of the {count:,} cells, not shape {array.shape}"
        )
    # The bounds are rounded to the array's precision, or float32(1e30) would be out of range.
    values = array.reshape(-1).astype(np.promote_types(array.dtype, np.float32))
    if (bad := ~((values >= low) & (values <= high))).any():
        index = int(bad.argmax())
        label = f"{name}[{index}]" if array.ndim else name
        raise ValueError(f"{label} must be from {low:g} to {high:g}, not {show(array.flat[index])}")
    return values.astype(np.float32, copy=False)
