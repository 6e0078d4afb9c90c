"""Matches as PettingZoo environments, in which chosen squads learn against the built-in strategies."""

from ._environment import parallel_env
from ._rewards import Transition

__all__ = ["Transition", "parallel_env"]
