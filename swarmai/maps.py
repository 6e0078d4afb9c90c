"""Map generators, and a reader for Moving AI's benchmark problems.

A generator takes a size and a seed, and gives the same map on every platform. All of its floor is
connected, and includes the four corners. With no arguments it gives the built-in map of its name.
"""

from ._formats.maps.scen import read_scen
from ._kernels.maps import city, gorge, maze, suite, village, yard

__all__ = ["city", "gorge", "maze", "read_scen", "suite", "village", "yard"]
