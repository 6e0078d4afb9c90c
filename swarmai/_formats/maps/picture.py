"""Maps as pictures, a pixel to a cell."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from swarmai._base.warn import warn
from swarmai._kernels.grid.terrain import CHASM, FLOOR, WALL, Terrain, first_cell, from_walls

from . import misreadings
from .pixels import bands, on_white, open_picture
from .walls import UnclearCellError, Walls, advice

UNEXPLORED = 205  # the grey that ROS saves for what a robot has not seen

_COLORS = {WALL: (0, 0, 0), FLOOR: (255, 255, 255), CHASM: (0, 112, 255)}
_SAMPLE_SIDE = 512
_FEW_COLORS = 32  # a picture with more has soft edges or noise
_NOISE = 24  # levels of a channel


def _hex(color: NDArray[Any]) -> str:
    return "#" + bytes(color.tolist()).hex()


def _palette(image: Image.Image) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The colours in a sample of the pixels, commonest first, and their shares."""
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    sample = np.rint(on_white(image.resize(size, Image.Resampling.NEAREST))).astype(np.int32)
    packed, counts = np.unique(sample @ (1 << 16, 1 << 8, 1), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return (packed[order, None] >> (16, 8, 0) & 255).astype(np.int32), counts[order] / counts.sum()


def _tolerance(color: tuple[int, ...], common: NDArray[np.int32]) -> float:
    """Half the way to the nearest common colour that is clearly another."""
    distances = np.abs(common - color).max(axis=1)
    return float(distances.min(where=distances > _NOISE, initial=255)) / 2


def _read_walls(image: Image.Image, source: str, walls: Walls) -> Terrain:
    colors, (palette, shares) = walls.colors(), _palette(image)
    blurred = len(palette) > _FEW_COLORS or image.format in ("JPEG", "MPO")
    tolerances = [_tolerance(color, palette[shares >= 0.01]) if blurred else 0.5 for color in colors]
    wall = np.zeros((image.height, image.width), bool)
    for rows, band in bands(image):
        pixels = on_white(band)
        for color, tolerance in zip(colors, tolerances, strict=True):
            red, green, blue = np.moveaxis(np.abs(pixels - np.array(color, np.int32)) < tolerance, -1, 0)
            wall[rows] |= red & green & blue
    misreadings.check_found(
        wall, walls, source, f"; its commonest colours are {', '.join(map(_hex, palette[:5]))}"
    )
    return from_walls(wall)


def _check(kinds: NDArray[np.uint8], colored: NDArray[np.bool_], greys: NDArray[Any], source: str) -> None:
    """`greys` counts the pixels of each grey level."""
    if greys[UNEXPLORED] >= 0.01 * kinds.size and greys[250:].any():
        warn(
            f"{source}: grey {UNEXPLORED} is read as floor, but it is what ROS saves for unexplored space. "
            f"Load the map's .yaml file, or {advice(['black', '#cdcdcd'])}. If that grey is floor, "
            'say so with walls="black"'
        )
    plain_walls = np.count_nonzero((kinds == WALL) & ~colored)
    for kind, name in ((WALL, "walls"), (CHASM, "chasms")):
        marks = (kinds == kind) & colored
        if 0 < np.count_nonzero(marks) <= min(max(4, 0.01 * kinds.size), plain_walls / 4):
            warn(
                f"{source}: a few coloured pixels, as at {first_cell(marks)}, look like marks for a start "
                f"or a goal, but are read as {name}. If they are floor, {advice('black')}. "
                f"If not, paint them {_hex(np.array(_COLORS[kind]))}"
            )
            return


def read(path: Path, kind: str, walls: Walls | None) -> Terrain:
    image = open_picture(path, kind)
    if walls:
        return _read_walls(image, str(path), walls)
    kinds = np.empty((image.height, image.width), np.uint8)
    colored, greys = np.empty(kinds.shape, bool), np.zeros(256, np.intp)
    darkest, lightest = 255_000, 0
    for rows, band in bands(image):
        red, green, blue = np.moveaxis(on_white(band), -1, 0)
        brightness = 299 * red + 587 * green + 114 * blue
        is_blue = (blue >= 128) & (blue >= green) & (blue >= red + 64)
        kinds[rows] = np.where(is_blue, CHASM, np.where(brightness >= 128_000, FLOOR, WALL))
        darkest, lightest = min(darkest, brightness.min()), max(lightest, brightness.max())
        spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
        colored[rows] = (spread >= 64) & (brightness != np.dot((299, 587, 114), _COLORS[CHASM]))
        greys += np.bincount(red[spread == 0].astype(np.intp), minlength=256)
    if darkest != lightest and kinds.min() == kinds.max():
        shade = {WALL: "dark", FLOOR: "light", CHASM: "blue"}[int(kinds[0, 0])]
        raise UnclearCellError(
            f"{path} has several colours, but all of them are {shade}; "
            "draw walls in black, floor in white and chasms in blue",
            _hex(min(_palette(image)[0][:2], key=np.sum)),
        )
    _check(kinds, colored, greys, str(path))
    return Terrain(kinds)


def write(terrain: Terrain) -> bytes:
    if terrain.cost is not None:
        raise ValueError("a PNG map holds no costs")
    image = Image.fromarray(terrain.kinds)
    image.putpalette([channel for kind in sorted(_COLORS) for channel in _COLORS[kind]])
    file = io.BytesIO()
    image.convert("RGB").save(file, "PNG")  # a palette would limit what a paint program can draw on it
    return file.getvalue()
