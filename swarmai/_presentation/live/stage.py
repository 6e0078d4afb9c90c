"""What the live view needs of the thing that it runs."""

import abc
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._core import SCENT_STRENGTH
from swarmai._kernels.diffusion import DiffusionField
from swarmai._kernels.grid import Grid, palette
from swarmai._simulation.replay import Recording
from swarmai._simulation.replay.display.theme import decades_of

Sliders = Mapping[str, tuple[float, float]]
Tables = dict[str, dict[str, NDArray[Any]]]

_SCENT_CELLS_A_FRAME = 1 << 14


class Stage(abc.ABC):
    """`opening` is the first frame, and `frame` brings the tables of viewer_live.js up to date."""

    tools: tuple[str, ...] = ("wall", "erase")
    """What dragging on the map can do."""
    team: str | None = None
    """Whose knowledge is shown."""
    tick = 0
    ending = ""
    """Why it cannot go on, if so."""
    opening: Recording

    def __init__(self, sliders: Sliders | None) -> None:
        if sliders is not None and not isinstance(sliders, Mapping):
            raise TypeError(f"sliders must map keys to (low, high), not {show(sliders)}")
        self.sliders: dict[str, dict[str, Any]] = {}
        for key, ends in (sliders or {}).items():
            if not isinstance(ends, tuple | list) or len(ends) != 2:
                raise TypeError(f"the slider {show(key)} needs a pair (low, high), not {show(ends)}")
            low, high = (checks.number(f"the slider {show(key)}", end) for end in ends)
            if low >= high:
                raise ValueError(f"the slider {show(key)} must rise, not go from {low:g} to {high:g}")
            value = self.checked_value(key, low, high)
            step = 1 if isinstance(value, int) else 10.0 ** math.floor(math.log10((high - low) / 50))
            self.sliders[key] = {"low": low, "high": high, "step": step, "value": value}

    @abc.abstractmethod
    def checked_value(self, key: str, low: float, high: float) -> float:
        """The value now, as an int if it must be whole. Raises if the key or an end would be refused."""

    @abc.abstractmethod
    def slide(self, key: str, value: float) -> bool:
        """Returns whether that took a restart."""

    @abc.abstractmethod
    def restart(self) -> None: ...

    @abc.abstractmethod
    def step(self) -> None: ...

    @abc.abstractmethod
    def use(self, tool: str, cells: NDArray[np.intp]) -> None: ...

    @abc.abstractmethod
    def frame(self, *, whole: bool) -> Tables:
        """What has changed since the last one, or `whole`, all that has since the opening."""

    @abc.abstractmethod
    def status(self) -> str: ...

    @abc.abstractmethod
    def picture(self) -> str:
        """HTML for a saved notebook."""

    def scent_is_due(self) -> bool:
        """That of a large map is sent less often."""
        return self.tick % (self.opening.grid.passable.size // _SCENT_CELLS_A_FRAME + 1) == 0


def terrain_table(grid: Grid) -> Tables:
    return {"map": {"terrain": palette.indices(grid.passable, grid.transparent, grid.cost)}}


def scent_table(field: DiffusionField) -> Tables:
    """With its peak where the viewer's scale ends."""
    logs = np.where(field.sign > 0, field.log_values, -np.inf)
    logs += math.log(SCENT_STRENGTH) - logs.max(initial=-1e30)
    return {"scent": {"logs": logs.astype(np.float32), "decades": np.array([decades_of(logs)], np.int32)}}


def repainted(grid: Grid, cells: NDArray[np.intp], *, floor: bool) -> Grid:
    passable, transparent, (x, y) = grid.passable.copy(), grid.transparent.copy(), cells.T
    passable[y, x] = transparent[y, x] = floor
    return Grid(passable, transparent=transparent, cost=np.where(grid.passable, grid.cost, 1))
