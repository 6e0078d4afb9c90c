"""Draws the present moment of a match."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from swarmai._kernels.grid import palette
from swarmai._simulation.match import Match
from swarmai._simulation.match.picture import draw_agents
from swarmai._simulation.scenario import Scenario

_LONGER_SIDE = 768  # pixels
_TILED_SIDE = 2048  # recorders lay the pictures of all rows side by side, and keep every frame in memory
_MIN_SIDE = 32


def picture_size(scenarios: list[Scenario], rows: int) -> tuple[int, int]:
    """The width and height that hold any of these maps, since a film's frames must all be alike."""
    side = min(max(_TILED_SIDE / math.sqrt(rows), _MIN_SIDE), _LONGER_SIDE)
    shapes = np.array([(one.grid.width, one.grid.height) for one in scenarios])
    width, height = (side * shapes / shapes.max(axis=1, keepdims=True)).max(axis=0)
    return max(round(width), 1), max(round(height), 1)


def picture(match: Match, size: tuple[int, int]) -> NDArray[np.uint8]:
    """The map and the living agents, as (height, width, 3) RGB. What the map leaves over is black."""
    grid = match.grid
    scale = max(size) / max(grid.width, grid.height)
    kinds = Image.fromarray(palette.indices(grid.passable, grid.transparent))
    filled = max(round(grid.width * scale), 1), max(round(grid.height * scale), 1)
    kinds = kinds.resize(filled, Image.Resampling.NEAREST)
    image = Image.fromarray(palette.pixels(np.asarray(kinds))).crop((0, 0, *size))
    return np.array(draw_agents(image, scale, match.scenario, match.positions))
