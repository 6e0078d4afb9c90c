"""Small pictures of a map and of what is on it, for a notebook's cells."""

import base64
import html
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from swarmai._base import colors

from . import palette

_MAX_IMAGE_SIDE = 512
_MAX_CELL_PIXELS = 24
_MAX_DOTS = 20_000


def terrain_image(grid: Any, *tints: tuple[NDArray[Any], str]) -> tuple[Image.Image, float]:
    """With its pixels to a cell. Each tint is a colour, with how much of it each cell gets, from 0 to 1."""
    skip = -(-max(grid.width, grid.height) // (2 * _MAX_IMAGE_SIDE))
    cells = np.s_[::skip, ::skip]
    pixels = palette.pixels(palette.indices(grid.passable[cells], grid.transparent[cells], grid.cost[cells]))
    for shares, color in tints:
        pixels = np.round(pixels + shares[cells][..., None] * (np.array(colors.rgb(color)) - pixels)).astype(
            np.uint8
        )
    image = Image.fromarray(pixels)
    zoom = max(1, min(_MAX_IMAGE_SIDE // max(image.size), _MAX_CELL_PIXELS))
    return image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST), zoom / skip


def draw_dots(
    image: Image.Image, places: NDArray[Any], radius: float, color: str, tails: NDArray[Any] | None = None
) -> None:
    """In pixels. A place of NaN is left out, and of very many only some are drawn."""
    draw, step = ImageDraw.Draw(image), len(places) // _MAX_DOTS + 1
    rows = np.column_stack([places, places if tails is None else places - tails])[::step]
    for x, y, *end in rows[~np.isnan(rows[:, 0])].tolist():
        draw.line((x, y, *end), color)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), color)


def to_html(image: Image.Image, caption: str) -> str:
    file, caption = io.BytesIO(), html.escape(caption)
    image.save(file, "PNG")
    return (
        f'<div><img src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}" alt="{caption}" '
        f'width="{min(image.width, _MAX_IMAGE_SIDE)}" style="max-width:100%;border:1px solid {colors.WALL}">'
        f"<br><small>{caption}</small></div>"
    )
