"""The lines and fields that strategies and rules draw."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import frozen

from .recording import DRAWING, Recording


@dataclass(frozen=True, eq=False)
class Drawing:
    """What a squad's strategy has on show in one frame. Get one from `Replay.drawing`.

    Attributes
    ----------
    tick : int
        The frame that the strategy saw when it drew this.
    lines : tuple of (k, 2) float32 arrays
        The positions along each line. A line with gaps comes in pieces.
    field : (H, W) float32 array or None
        NaN where it is blank.
    """

    tick: int
    lines: tuple[NDArray[np.float32], ...]
    field: NDArray[np.float32] | None


class DrawingRow(NamedTuple):
    """A row of the drawings, with its share of the line points and field cells."""

    tick: int
    until: int
    squad: int
    points: NDArray[np.float32]
    cells: NDArray[np.void]


def with_drawings(
    recording: Recording, calls: NDArray[np.void], points: NDArray[np.float32], cells: NDArray[np.void]
) -> Recording:
    """Gathers the core's log of calls into drawings, and works out how long each is on show."""
    if not len(points) and not len(cells):
        return recording
    begins = calls["erases"] != 0
    begins[0] = True
    begins[1:] |= (np.diff(calls["tick"]) != 0) | (np.diff(calls["squad"]) != 0)
    firsts = np.flatnonzero(begins)
    table = np.zeros(len(firsts), DRAWING)
    for name in ("tick", "squad"):
        table[name] = calls[name][firsts]
    for name in ("points", "cells"):
        table[name] = np.add.reduceat(calls[name], firsts)
    squads = recording.squad_indices()
    for squad in np.unique(table["squad"]):
        own = table["squad"] == squad
        alive = np.flatnonzero(~np.isnan(recording.health[:, squads == squad]).all(axis=1))
        last = alive.max(initial=-1) if squad < len(recording.squads) else recording.ticks
        table["until"][own] = np.append(table["tick"][own][1:] - 1, last)
    shown = table["until"] >= table["tick"]
    if not shown.all():  # a tick that failed was played again
        points, cells = points[shown.repeat(table["points"])], cells[shown.repeat(table["cells"])]
    table = table[shown & ((table["points"] > 0) | (table["cells"] > 0))]
    return replace(recording, drawings=table, line_points=points, field_cells=cells)


class Drawings:
    """Finds the drawings of one recording."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._table = recording.drawings
        self._ends = [np.cumsum(self._table[name], dtype=np.int64) for name in ("points", "cells")]

    def _rows(self, rows: NDArray[np.bool_]) -> Iterator[DrawingRow]:
        points, cells = self._recording.line_points, self._recording.field_cells
        for row in np.flatnonzero(rows):
            tick, until, squad, point_count, cell_count = self._table[row].item()
            point_end, cell_end = (ends[row] for ends in self._ends)
            own = points[point_end - point_count : point_end], cells[cell_end - cell_count : cell_end]
            yield DrawingRow(tick, until, squad, *own)

    def at(self, frame: int) -> list[DrawingRow]:
        """Those on show, in the order of their squads."""
        rows = (self._table["tick"] <= frame) & (frame <= self._table["until"])
        return sorted(self._rows(rows), key=lambda drawing: drawing.squad)

    def of(self, squad: int) -> list[DrawingRow]:
        """All of a squad's, in order."""
        return list(self._rows(self._table["squad"] == squad))

    def squads_with_fields(self) -> list[int]:
        return [int(squad) for squad in np.unique(self._table["squad"][self._table["cells"] > 0])]


def last_values(cells: NDArray[np.void], width: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Each cell once, as y × width + x in rising order, and the last value that it was given."""
    indices, rows = np.unique((cells["y"].astype(np.intp) * width + cells["x"])[::-1], return_index=True)
    return indices, cells["value"][::-1][rows]


def field_array(cells: NDArray[np.void], shape: tuple[int, ...]) -> NDArray[np.float32]:
    field = np.full(shape, np.nan, np.float32)
    field.put(*last_values(cells, shape[1]))
    return field


def drawing_at(recording: Recording, squad: int, frame: int) -> Drawing | None:
    for drawing in Drawings(recording).at(frame):
        if drawing.squad == squad:
            ends = np.flatnonzero(np.diff(np.isnan(drawing.points[:, 0]), prepend=True, append=True))
            lines = tuple(frozen(drawing.points[start:end].copy()) for start, end in ends.reshape(-1, 2))
            shape = recording.grid.passable.shape
            field = frozen(field_array(drawing.cells, shape)) if len(drawing.cells) else None
            return Drawing(drawing.tick, lines, field)
    return None
