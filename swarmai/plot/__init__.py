"""Plots of maps, matches and sweeps. Each draws on `ax`, or on a new figure, and returns the axes."""

from ._charts import metric, time_to_win
from ._heatmap import heatmap
from ._maps import field, grid, path
from ._replays import occupancy, trajectories

__all__ = ["field", "grid", "heatmap", "metric", "occupancy", "path", "time_to_win", "trajectories"]
