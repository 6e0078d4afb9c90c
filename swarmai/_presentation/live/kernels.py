"""A flock and a diffusion field, each dressed as a match of one squad so that the viewer can paint it."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._core import LOGS
from swarmai._kernels.diffusion import DiffusionField, move_field, settings_of, sources_of
from swarmai._kernels.flock import RANGES, Flock, world_of
from swarmai._kernels.grid import Grid
from swarmai._simulation.replay import Recording, ScentInfo, SquadInfo

from .stage import Sliders, Stage, Tables, repainted, scent_table, terrain_table

_MAX_AGENTS = 50_000


def _opening(grid: Grid, squad: SquadInfo) -> Recording:
    shape = (1, squad.count)
    agents = np.zeros((*shape, 2), np.float32), np.ones(shape, np.float32), np.zeros(shape, np.uint8)
    events, shots, routes = (np.empty(0, LOGS[name]) for name in ("events", "shots", "routes"))
    return Recording(grid, 0, 0, (squad,), {}, *agents, events, shots, routes, np.empty((0, 2), np.int16))


class FlockStage(Stage):
    def __init__(self, flock: Flock, sliders: Sliders | None) -> None:
        if len(flock) > _MAX_AGENTS:
            raise ValueError(f"a live flock has at most {_MAX_AGENTS:,} agents, not {len(flock):,}")
        self._flock, self._start = flock, flock.__getstate__()
        super().__init__(sliders)
        self.tools = self.tools if self._start["grid"] else ()
        grid, self._scale = world_of(flock)
        self.opening = _opening(grid, SquadInfo("flock", "flock", "", "diffusion", len(flock), 0.1, 1, None))
        self._drawn = grid

    def checked_value(self, key: str, low: float, high: float) -> float:
        for end in (low, high):
            setattr(copy.copy(self._flock), checks.choice("slider", key, RANGES), end)
        value = getattr(self._flock, key)
        return float(
            value if value is not None else high if key == "max_turn" else self._start["settings"]["radius"]
        )

    def slide(self, key: str, value: float) -> bool:
        setattr(self._flock, key, value)
        return False

    def restart(self) -> None:
        self._flock.__setstate__(self._start | {"settings": self._flock.__getstate__()["settings"]})
        self.tick = 0

    def step(self) -> None:
        self._flock.step()
        self.tick += 1

    def use(self, tool: str, cells: NDArray[np.intp]) -> None:
        """A cell with an agent in it stays floor."""
        state = self._flock.__getstate__()
        grid = repainted(state["grid"], cells, floor=tool == "erase")
        x, y = taken = state["positions"].astype(np.intp).T
        self._flock.__setstate__(state | {"grid": repainted(grid, taken.T[~grid.passable[y, x]], floor=True)})

    def frame(self, *, whole: bool) -> Tables:
        tables: Tables = {"agents": {"places": (self._flock.positions * self._scale).astype(np.float32)}}
        if self.tools and ((grid := world_of(self._flock)[0]) is not self._drawn or whole):
            tables |= terrain_table(grid)
            self._drawn = grid
        return tables

    def status(self) -> str:
        return f"step {self.tick:,} · order {self._flock.order:.2f} · rotation {self._flock.rotation:.2f}"

    def picture(self) -> str:
        return self._flock._repr_html_()


class FieldStage(Stage):
    tools = ("source", "wall", "erase")

    def __init__(self, field: DiffusionField, sliders: Sliders | None) -> None:
        self._field, self._start, self._iterations = field, field.__getstate__(), 4
        super().__init__(sliders)
        self.opening = _opening(
            field.grid, SquadInfo("scent", "scent", "", "diffusion", 0, 0, 1, ScentInfo(0.25, 0, 1, 0))
        )
        self._drawn: Any = None

    def checked_value(self, key: str, low: float, high: float) -> float:
        if checks.choice("slider", key, ("rate", "decay", "iterations")) == "iterations":
            for end in (low, high):
                checks.integer(key, end, 0, 10_000)
            return self._iterations
        for end in (low, high):
            move_field(copy.copy(self._field), self._field.grid, **{key: end})
        return settings_of(self._field)[key]

    def slide(self, key: str, value: float) -> bool:
        if key == "iterations":
            self._iterations = int(value)
        else:
            move_field(self._field, self._field.grid, **{key: value})
        return False

    def restart(self) -> None:
        settings = settings_of(self._field)
        self._field.__setstate__(self._start)
        move_field(self._field, self._field.grid, **settings)
        self.tick = 0

    def step(self) -> None:
        self._field.step(self._iterations)
        self.tick += 1

    def use(self, tool: str, cells: NDArray[np.intp]) -> None:
        """Erasing takes away sources too."""
        field = self._field
        if tool != "source":
            move_field(field, repainted(field.grid, cells, floor=tool == "erase"))
        sources, strengths = sources_of(field)
        kept = ~(sources[:, None] == cells).all(axis=2).any(axis=1)
        new = cells[field.grid.passable[cells[:, 1], cells[:, 0]] & (tool == "source")]
        strength = np.abs(strengths).max(initial=0) or 1000
        field.set_sources(
            np.concatenate([sources[kept], new]), np.append(strengths[kept], np.full(len(new), strength))
        )

    def frame(self, *, whole: bool) -> Tables:
        tables = scent_table(self._field) if whole or self.scent_is_due() else {}
        if self._field.grid is not self._drawn or whole:
            tables |= terrain_table(self._field.grid)
            self._drawn = self._field.grid
        sources, strengths = sources_of(self._field)
        return tables | {"sources": {"cells": sources.astype(np.int32), "strengths": strengths}}

    def status(self) -> str:
        return f"step {self.tick:,}"

    def picture(self) -> str:
        return self._field._repr_html_()
