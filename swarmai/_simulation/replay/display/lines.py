"""Cuts the lines that strategies drew to the map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FARTHEST = 1e9  # cells; from here a double still finds the edge of the map exactly enough


def segments(points: NDArray[np.float32], width: int, height: int) -> NDArray[np.float64]:
    """(n, 2, 2): both ends of each straight piece, cut to the map. A point on its own has no length."""
    padded = np.pad(points.astype(float), ((1, 1), (0, 0)), constant_values=np.nan)
    padded /= np.fmax(np.abs(padded).max(axis=1, keepdims=True) / _FARTHEST, 1)
    there = ~np.isnan(padded[:, 0])
    rows = np.flatnonzero(there[1:-1] & (there[2:] | ~there[:-2])) + 1
    start, size = padded[rows], np.array([width, height])
    step = padded[rows + there[rows + 1]] - start
    # The shares of the step at which it crosses the map's two edges, on each axis.
    safe = np.where(step == 0, 1e-200, step)
    crossings = np.sort([(-1e-6 - start) / safe, (size + 1e-6 - start) / safe], axis=0)
    shares: NDArray[Any] = np.stack([crossings[0].max(1, initial=0), crossings[1].min(1, initial=1)], axis=1)
    on_map = shares[:, 0] <= shares[:, 1]
    ends = start[on_map, None] + shares[on_map, :, None] * step[on_map, None]
    return np.asarray(ends.clip(0, size))
