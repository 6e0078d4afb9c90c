"""Draws the present moment of a match, which need not be recorded."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from swarmai._base.colors import squad_colors
from swarmai._kernels.grid.display import draw_dots
from swarmai._simulation.scenario import Scenario, squad_values

_MIN_RADIUS = 2


def draw_agents(
    image: Image.Image, scale: float, scenario: Scenario, positions: NDArray[np.float32]
) -> Image.Image:
    squads = squad_values(scenario).values()
    colors = squad_colors([squad["strategy"] for squad in squads])
    places = np.split(positions * scale, np.cumsum([squad["count"] for squad in squads])[:-1])
    for squad, color, centres in zip(squads, colors, places, strict=True):
        draw_dots(image, centres, max(squad["radius"] * scale, _MIN_RADIUS), color)
    return image
