"""Draws the present moment of a match."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from swarmai._base.colors import squad_colors
from swarmai._kernels.grid import palette
from swarmai._simulation.match import Match
from swarmai._simulation.scenario import Scenario, squad_values

_LONGER_SIDE = 768  # pixels
_TILED_SIDE = 2048  # recorders lay the pictures of all rows side by side, and keep every frame in memory
_MIN_SIDE = 32
_MIN_RADIUS = 2


def picture_size(scenarios: list[Scenario], rows: int) -> tuple[int, int]:
    """The width and height that hold any of these maps, since a film's frames must all be alike."""
    side = min(max(_TILED_SIDE / math.sqrt(rows), _MIN_SIDE), _LONGER_SIDE)
    shapes = np.array([(one.grid.width, one.grid.height) for one in scenarios])
    width, height = (side * shapes / shapes.max(axis=1, keepdims=True)).max(axis=0)
    return max(round(width), 1), max(round(height), 1)


def picture(match: Match, size: tuple[int, int]) -> NDArray[np.uint8]:
    """The map and the living agents, as (height, width, 3) RGB. What the map leaves over is black."""
    grid, squads = match.grid, squad_values(match.scenario).values()
    scale = max(size) / max(grid.width, grid.height)
    kinds = Image.fromarray(palette.indices(grid.passable, grid.transparent))
    filled = max(round(grid.width * scale), 1), max(round(grid.height * scale), 1)
    kinds = kinds.resize(filled, Image.Resampling.NEAREST)
    image = Image.fromarray(palette.pixels(np.asarray(kinds))).crop((0, 0, *size))

    draw = ImageDraw.Draw(image)
    colors = squad_colors([squad["strategy"] for squad in squads])
    places = np.split(match.positions * scale, np.cumsum([squad["count"] for squad in squads])[:-1])
    for squad, color, centres in zip(squads, colors, places, strict=True):
        radius = max(squad["radius"] * scale, _MIN_RADIUS)
        for x, y in centres[~np.isnan(centres[:, 0])].tolist():
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), color)
    return np.array(image)
