"""Rounds and thins the drawings to the size of a page. viewer_drawings.js reads them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._simulation.replay.data.drawings import DrawingRow, Drawings, last_values
from swarmai._simulation.replay.data.recording import Recording

from .lines import segments

_MAX_SIZE = 10_000_000  # field cells, of which each takes five bytes of the browser's memory
_POINT_SIZE = 4  # a line's point takes as much of the page as this many cells
_MAX_STEPS = 250  # between a field's least and greatest values, so that a level fits a byte
_COUNTS = ("tick", "until", "squad", "drawn", "firstEnd", "ends", "firstCell", "cells")
_SCALE = ("low", "high", "step")


def _size(drawing: DrawingRow) -> int:
    return len(drawing.cells) + _POINT_SIZE * len(drawing.points)


def _new_sizes(drawings: Sequence[DrawingRow]) -> list[int]:
    """The size of each drawing, or 0 if it is the same as the one before."""
    sizes, before = [], None
    for drawing in drawings:
        content = drawing.points.tobytes(), drawing.cells.tobytes()
        sizes.append(0 if content == before else _size(drawing))
        before = content
    return sizes


def _rounded(values: NDArray[np.float32]) -> tuple[NDArray[np.uint8], tuple[float, float, float]]:
    """Each value's number of steps above the least, and the scale.

    A step is 1, 2 or 5 times a power of ten, so that small whole numbers stay exact.
    """
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    least = max((high - low) / _MAX_STEPS, 1e-37)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    levels = np.floor(values.astype(float) / step + 0.5) - math.floor(low / step + 0.5)
    return levels.astype(np.uint8), (low, high, step)


def tables(recording: Recording, steps_per_cell: int) -> dict[str, dict[str, NDArray[Any]]]:
    """A drawing that repeats the one before, or that there is no room for, shares that one's data."""
    grid, drawings = recording.grid, Drawings(recording)
    squads = [drawings.of(squad) for squad in range(len(recording.authors))]
    new_sizes = [_new_sizes(own) for own in squads]
    share = min(_MAX_SIZE / max(sum(map(sum, new_sizes)), 1), 1)
    counts, scales = [], []
    ends, cells, levels = [np.empty((0, 2))], [np.empty(0, np.uint32)], [np.empty(0, np.uint8)]
    end_count = cell_count = 0
    for own, sizes in zip(squads, new_sizes, strict=True):
        room, stale = 0.0, False
        for drawing, size in zip(own, sizes, strict=True):
            stale |= size > 0
            if stale and room >= 0:
                indices, values = last_values(drawing.cells, grid.width)
                rounded, scale = _rounded(values)
                ends.append(segments(drawing.points, grid.width, grid.height).reshape(-1, 2))
                cells.append(indices.astype(np.uint32))
                levels.append(rounded)
                data = end_count, len(ends[-1]), cell_count, len(indices)
                end_count, cell_count = end_count + len(ends[-1]), cell_count + len(indices)
                room, stale = room - _size(drawing), False
            if not stale:
                drawn = drawing.tick
            room += size * share
            counts.append((drawing.tick, drawing.until, drawing.squad, drawn, *data))
            scales.append(scale)
    x, y = (np.concatenate(ends).T * steps_per_cell).round().clip(0, 65535).astype(np.uint16)
    return {
        "drawings": {
            **dict(zip(_COUNTS, np.array(counts, np.uint32).reshape(-1, len(_COUNTS)).T, strict=True)),
            **dict(zip(_SCALE, np.array(scales, np.float32).reshape(-1, len(_SCALE)).T, strict=True)),
        },
        "lineEnds": {"x": x, "y": y},
        "fieldCells": {"cell": np.concatenate(cells), "level": np.concatenate(levels)},
    }
