"""Flocks: Reynolds's boids, and the models of Vicsek and of Couzin."""

from .flock import Flock, world_of
from .settings import RANGES

__all__ = ["RANGES", "Flock", "world_of"]
