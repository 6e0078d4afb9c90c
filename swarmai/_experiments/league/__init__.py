"""The league: a `contest` says who plays whom, `run` plays that sweep, and `standings` ranks its `games`."""

from .run import league
from .standings import League

__all__ = ["League", "league"]
