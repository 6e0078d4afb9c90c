"""Maps as pictures, a pixel to a cell."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from swarmai._kernels.grid.terrain import CHASM, FLOOR, WALL, Terrain, first_cell

from . import doubts
from .doubts import OptionsNeededError, UnclearError
from .legend import Color, Legend, all_floor, paint
from .pixels import bands, on_white, open_picture

_COLORS = {WALL: (0, 0, 0), FLOOR: (255, 255, 255), CHASM: (0, 112, 255)}
_OUR_MARK = "Software", "swarmai"
_BRIGHTNESS = np.array((299, 587, 114), np.int32)  # in thousandths
_MIDDLE = 128
_SAMPLE_SIDE = 512
_FLAT_COLORS = 4  # a picture with no more was not smoothed
_FEW_COLORS = 32  # a picture with more has soft edges or noise
_NOISE = 24  # levels of a channel
_OTHER_TONE = 40  # levels that set a colour apart from the ink or the paper
_SOFT_EDGE = 2  # pixels


class _Palette(NamedTuple):
    """The colours in a sample of the pixels, commonest first."""

    colors: NDArray[np.int32]
    counts: NDArray[np.intp]
    blurred: bool


def _hex(color: NDArray[Any]) -> str:
    return "#" + bytes(np.rint(color).astype(int).tolist()).hex()


def _sorted_colors(pixels: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    packed, counts = np.unique(np.rint(pixels).astype(np.int32) @ (1 << 16, 1 << 8, 1), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return (packed[order, None] >> (16, 8, 0) & 255).astype(np.int32), counts[order]


def _palette(image: Image.Image) -> _Palette:
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    colors, counts = _sorted_colors(on_white(image.resize(size, Image.Resampling.NEAREST)))
    return _Palette(colors, counts, len(colors) > _FEW_COLORS or image.format in ("JPEG", "MPO"))


def _tolerance(color: Color, palette: _Palette) -> float:
    """In a blurred picture, half the way to the nearest common colour that is clearly another."""
    if not palette.blurred:
        return 0.5
    distances = np.abs(palette.colors[palette.counts >= 0.01 * palette.counts.sum()] - color).max(axis=1)
    return float(distances.min(where=distances > _NOISE, initial=255)) / 2


def _near(pixels: NDArray[Any], color: Color | NDArray[Any], tolerance: float) -> NDArray[np.bool_]:
    red, green, blue = np.moveaxis(np.abs(pixels - np.array(color, np.int32)) < tolerance, -1, 0)
    found: NDArray[np.bool_] = red & green & blue
    return found


def _find(image: Image.Image, color: Color, palette: _Palette) -> NDArray[np.bool_]:
    tolerance = _tolerance(color, palette)
    return np.concatenate([_near(on_white(band), color, tolerance) for _, band in bands(image)])


def _is_blue(pixels: NDArray[Any]) -> NDArray[np.bool_]:
    red, green, blue = np.moveaxis(pixels, -1, 0)
    found: NDArray[np.bool_] = (blue >= 128) & (blue >= green) & (blue >= red + 64)
    return found


def _by_brightness(image: Image.Image, threshold: float) -> Terrain:
    kinds = np.empty((image.height, image.width), np.uint8)
    for rows, band in bands(image):
        pixels = on_white(band)
        kinds[rows] = np.where(pixels @ _BRIGHTNESS >= 1000 * threshold, FLOOR, WALL)
        kinds[rows][_near(pixels, _COLORS[CHASM], _OTHER_TONE)] = CHASM
    return Terrain(kinds)


def _commonest(image: Image.Image, cells: NDArray[np.bool_]) -> NDArray[Any]:
    """The commonest colour in a sample of these cells."""
    if not cells.any():
        return np.zeros(3)
    step = 1 + int(np.count_nonzero(cells)) // _SAMPLE_SIDE**2
    some = [on_white(band)[cells[rows]][::step].copy() for rows, band in bands(image)]
    color: NDArray[Any] = _sorted_colors(np.concatenate(some))[0][0]
    return color


def _soft_edges(image: Image.Image, inked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Pixels beside the ink in a noisy picture, and greys on a slope from dark to light in a smoothed one."""
    from scipy import ndimage

    palette, edges = _palette(image), np.zeros(inked.shape, bool)
    if palette.blurred:
        edges |= ndimage.maximum_filter(inked, 2 * _SOFT_EDGE + 1)
    if len(palette.colors) > _FLAT_COLORS:
        level, is_grey = np.empty(inked.shape, np.uint8), np.empty(inked.shape, bool)
        for rows, band in bands(image):
            pixels = on_white(band)
            level[rows], is_grey[rows] = pixels[..., 1], np.ptp(pixels, axis=2) < _NOISE
        edges |= (
            is_grey & (ndimage.minimum_filter(level, 3) < level) & (level < ndimage.maximum_filter(level, 3))
        )
    return edges


def _check_tones(image: Image.Image, kinds: NDArray[np.uint8], named: NDArray[np.bool_], source: str) -> None:
    """A drawing by our rules has one ink, one paper and our blue. Any other tone could mean anything."""
    ink, paper = (_commonest(image, (kinds == kind) & ~named) for kind in (WALL, FLOOR))
    other, several = np.empty(kinds.shape, bool), False
    for rows, band in bands(image):
        pixels = on_white(band)
        like_paper = np.abs((pixels - paper) @ _BRIGHTNESS) < 1000 * _OTHER_TONE
        alike = np.where(kinds[rows] == WALL, _near(pixels, ink, _OTHER_TONE), like_paper)
        other[rows] = (~alike | _is_blue(pixels)) & (kinds[rows] != CHASM) & ~named[rows]
        several = several or not _near(pixels, paper if kinds[0, 0] == FLOOR else ink, 0.5).all()
    if several and not named.any() and kinds.min() == kinds.max() != CHASM:
        shade = "dark" if kinds[0, 0] == WALL else "light"
        raise UnclearError(f"{source} has several colours, but all of them are {shade}")
    if other.any():
        other &= ~_soft_edges(image, ((kinds != FLOOR) & ~other) | named)
    if other.any():
        x, y = first_cell(other)
        color = _hex(on_white(image.crop((x, y, x + 1, y + 1)))[0, 0])
        raise UnclearError(
            f'{source}: "{color}", as at ({x}, {y}), may be a wall, floor, a chasm or a mark. With no '
            'option, a picture has one dark tone for walls, a light one for floor, and "#0070ff" for chasms'
        )


def _check_sides(image: Image.Image, kinds: NDArray[np.uint8], source: str) -> None:
    if image.info.get(_OUR_MARK[0]) != _OUR_MARK[1] and doubts.is_mostly_inside_out(kinds == WALL):
        raise UnclearError(
            f"{source} is mostly one dark area with a light edge, so dark may be floor or wall"
        )


@contextlib.contextmanager
def _explained(image: Image.Image) -> Iterator[None]:
    try:
        yield
    except UnclearError as error:
        colors, counts, _ = _palette(image)
        subject = "It holds" if counts.sum() == image.width * image.height else "A sample of it holds"
        holds = doubts.listing(dict(zip(map(_hex, colors), counts.tolist(), strict=True)))
        raise OptionsNeededError(
            str(error),
            f"{subject} {holds}. {doubts.how_to_name('COLOUR')}. "
            "Or, with threshold=LEVEL from 0 to 255, whatever is darker is a wall",
        ) from None


def _painted(terrain: Terrain, image: Image.Image, legend: Legend) -> tuple[Terrain, NDArray[np.bool_]]:
    """The terrain with the legend's colours, and where those are."""
    named = np.zeros(terrain.kinds.shape, bool)
    if legend:
        palette = _palette(image)
        for color, meaning in legend.colors().items():
            terrain = paint(terrain, cells := _find(image, color, palette), meaning)
            named |= cells
    return terrain, named


def with_legend(terrain: Terrain, image: Image.Image, legend: Legend, source: str) -> Terrain:
    """For a picture whose usual meaning is beyond doubt."""
    terrain, _ = _painted(all_floor(terrain.kinds.shape) if legend.walls else terrain, image, legend)
    with _explained(image):
        doubts.check_result(terrain, legend, source)
    return terrain


def read(path: Path, kind: str, threshold: float | None, legend: Legend) -> Terrain:
    image, source = open_picture(path, kind), str(path)
    usual = _by_brightness(image, _MIDDLE if threshold is None else threshold)
    if legend.walls or threshold is not None:
        return with_legend(usual, image, legend, source)
    terrain, named = _painted(usual, image, legend)
    with _explained(image):
        _check_tones(image, terrain.kinds, named, source)
        if not named.any():
            _check_sides(image, terrain.kinds, source)
        doubts.check_result(terrain, legend, source)
    return terrain


def write(terrain: Terrain) -> bytes:
    if terrain.cost is not None:
        raise ValueError("a PNG map holds no costs")
    image = Image.fromarray(terrain.kinds)
    image.putpalette([channel for kind in sorted(_COLORS) for channel in _COLORS[kind]])
    file, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text(*_OUR_MARK)
    # A palette would limit what a paint program can draw on it.
    image.convert("RGB").save(file, "PNG", pnginfo=notes)
    return file.getvalue()
