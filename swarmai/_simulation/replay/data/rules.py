"""What a replay holds of the work of a user's rules: changes to the map, layers and scores."""

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._kernels.grid import Grid

from .drawings import drawing_at
from .recording import Recording


def changes_up_to(recording: Recording, frame: int) -> NDArray[np.void]:
    return recording.changes[: np.searchsorted(recording.changes["tick"], frame, side="right")]


def grid_at(recording: Recording, frame: int) -> Grid:
    grid, changes = recording.grid, changes_up_to(recording, frame)
    if not len(changes):
        return grid
    passable, transparent, cost = grid.passable.copy(), grid.transparent.copy(), grid.cost.copy()
    cells = changes["y"], changes["x"]
    passable[cells] = transparent[cells] = changes["cost"] > 0
    cost[cells] = changes["cost"]
    return Grid(passable, transparent=transparent, cost=np.where(passable, cost, np.inf))


def layer_at(recording: Recording, name: object, frame: int) -> NDArray[np.float32]:
    index = recording.layers.index(checks.choice("layer", name, recording.layers))
    drawing = drawing_at(recording, len(recording.squads) + 1 + index, frame)
    if drawing is None or drawing.field is None:
        return checks.frozen(np.zeros(recording.grid.passable.shape, np.float32))
    return checks.frozen(np.nan_to_num(drawing.field))


def scores_of(recording: Recording) -> dict[str, NDArray[np.float32]]:
    """Each team's points in each frame."""
    scores, frames = {}, np.arange(recording.ticks + 1)
    for number, team in enumerate(recording.teams):
        rows = recording.points[recording.points["team"] == number]
        points = np.append(np.float32(0), rows["points"])
        scores[team] = checks.frozen(points[np.searchsorted(rows["tick"], frames, side="right")])
    return scores
