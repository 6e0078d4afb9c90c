"""The map generators. Users know them as `swarmai.maps`."""

from .city import city
from .gorge import gorge
from .maze import maze
from .suite import suite
from .village import village
from .yard import yard

__all__ = ["city", "gorge", "maze", "suite", "village", "yard"]
