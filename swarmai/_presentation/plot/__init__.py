"""Matplotlib figures of maps, matches and tables. Users know it as `swarmai.plot`."""

from .charts import metric, time_to_win
from .heatmap import heatmap
from .leagues import payoffs, standings
from .maps import field, grid, path
from .replays import occupancy, snapshot, trajectories

__all__ = [
    "field",
    "grid",
    "heatmap",
    "metric",
    "occupancy",
    "path",
    "payoffs",
    "snapshot",
    "standings",
    "time_to_win",
    "trajectories",
]
