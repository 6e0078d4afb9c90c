"""The cells that the objects of a Tiled map cover."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._kernels.grid.terrain import MAX_SIDE

from .documents import Document, children, real, whole
from .tilesets import Tilesets

Points = NDArray[np.float64]

_SNAP = 0.2  # of a cell: shapes drawn by hand overshoot, which would close the passage beside them
_NUDGE = 1e-6  # of a cell
_MAX_SIDES = 100_000
_MAX_CELLS = 4 * MAX_SIDE**2
_CELLS_A_STEP = 32  # what a step along a side costs, in cells filled
_BOX = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_ANGLES = np.linspace(0, 2 * math.pi, 32, endpoint=False)
_CIRCLE = (np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) + 1) / 2
_FLIPS = np.array([1 << 31, 1 << 30])
_ANCHORS = {  # the point of a tile that its object's position names
    "topleft": (0, 0), "top": (0.5, 0), "topright": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottomleft": (0, 1), "bottom": (0.5, 1), "bottomright": (1, 1),
}  # fmt: skip


class Outline(NamedTuple):
    points: Points
    closed: bool


def _pair(element: Document, first: str, second: str) -> Points:
    return np.array([real(element, first), real(element, second)])


def has_extent(item: Document) -> bool:
    """Points and texts only label the map."""
    if item.get("point") or "text" in item:
        return False
    return bool({"gid", "polygon", "polyline"} & item.keys() or _pair(item, "width", "height").any())


def _placed(item: Document, points: Points) -> Points:
    angle = math.radians(real(item, "rotation"))
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + _pair(item, "x", "y"))


def _shape(item: Document) -> Outline:
    for kind in ("polygon", "polyline"):
        if kind in item:
            points = np.array([_pair(point, "x", "y") for point in children(item, kind)]).reshape(-1, 2)
            return Outline(_placed(item, points), kind == "polygon")
    unit = _CIRCLE if item.get("ellipse") else _BOX
    return Outline(_placed(item, unit * _pair(item, "width", "height")), True)


def outlines(item: Document, tilesets: Tilesets) -> Iterator[Outline]:
    """In pixels. A tile has its collision shapes, or else its rectangle."""
    if "gid" not in item:
        yield _shape(item)
        return
    number = whole(item, "gid")
    tile = tilesets.tile(number)
    size = _pair(item, "width", "height") if real(item, "width") else np.array(tile.size)
    if not size.all():
        raise ValueError(f"the size of an object of tile {number} is not stated, nor is its tileset here")
    anchor = _ANCHORS.get(str(tile.tileset.get("objectalignment")), _ANCHORS["bottomleft"])
    shapes = [_shape(shape) for shape in tile.shapes if has_extent(shape)] if all(tile.size) else []
    for points, closed in [(it.points / tile.size, it.closed) for it in shapes] or [(_BOX, True)]:
        flipped = np.where(number & _FLIPS, 1 - points, points)
        yield Outline(_placed(item, (flipped - anchor) * size), closed)


def _snapped(points: Points) -> Points:
    """Corners move to a grid line nearby, unless that could flatten the shape."""
    lines = np.rint(points)
    roomy = np.ptp(points, axis=0) > 2 * _SNAP
    return np.where(np.abs(points - lines) <= np.where(roomy, _SNAP, _NUDGE), lines, points)


def _along(start: Points, end: Points, size: Points) -> Points:
    """A point of the line in each cell that it crosses."""
    shares = [np.array([0.0, 1.0])]
    for first, last, limit in zip(start, end, size, strict=True):
        if first != last:
            low, high = max(min(first, last), 0), min(max(first, last), limit)
            shares.append((np.arange(math.ceil(low), math.floor(high) + 1) - first) / (last - first))
    cuts = np.unique(np.concatenate(shares).round(9))
    return np.asarray(start + (cuts[:-1, None] + cuts[1:, None]) / 2 * (end - start))


def _fill(box: NDArray[np.bool_], points: Points) -> None:
    """Sets the cells whose centres are inside. `points` are relative to the box."""
    crossings = np.zeros((box.shape[0], box.shape[1] + 1), bool)
    for (x0, y0), (x1, y1) in itertools.pairwise([*points.tolist(), points[0].tolist()]):
        top, bottom = (min(max(math.ceil(y - 0.5), 0), len(box)) for y in sorted((y0, y1)))
        if top < bottom:
            rows = np.arange(top, bottom)
            xs = x0 + (rows + 0.5 - y0) / (y1 - y0) * (x1 - x0)
            crossings[rows, np.ceil(xs - 0.5).clip(0, box.shape[1]).astype(int)] ^= True
    box |= np.logical_xor.accumulate(crossings, axis=1)[:, :-1]


def _trace(covered: NDArray[np.bool_], points: Points, *, closed: bool) -> None:
    """Sets the cells that the sides cross. A side on a grid line counts for the cell inside it."""
    size, following = np.array(covered.shape[::-1], float), np.roll(points, -1, axis=0)
    turn = np.sign(np.sum(points[:, 0] * following[:, 1] - following[:, 0] * points[:, 1]).round(9)) * closed
    for start, end in list(zip(points, following, strict=True))[: None if closed else -1]:
        if (step := end - start).any():
            inward = turn * np.sign([-step[1], step[0]]) if turn else np.ones(2)
            cells = np.floor(_along(start, end, size) + _NUDGE * inward)
            x, y = cells[((cells >= 0) & (cells < size)).all(axis=1)].astype(int).T
            covered[y, x] = True


def cover(shapes: Iterable[Outline], width: int, height: int) -> NDArray[np.bool_]:
    """The cells that any of the shapes reaches into, so that thin walls stay. Points are in cells."""
    planned, sides, work = [], 0, 0
    for points, closed in shapes:
        sides += len(points) or 1
        if len(points):
            snapped = _snapped(points)
            low, high = (
                end.clip(0, (width, height)).astype(int)
                for end in (np.floor(snapped.min(axis=0)), np.ceil(snapped.max(axis=0)))
            )
            planned.append((snapped, closed, low, high))
            work += int(np.prod(high - low) + _CELLS_A_STEP * len(points) * np.sum(high - low))
        if sides > _MAX_SIDES or work > _MAX_CELLS:
            raise ValueError(
                f"its objects have over {_MAX_SIDES:,} sides, or cover the largest map several times over; "
                "draw the walls as tiles"
            )
    covered = np.zeros((height, width), bool)
    for points, closed, low, high in planned:
        if closed:
            _fill(covered[low[1] : high[1], low[0] : high[0]], points - low)
        _trace(covered, points, closed=closed)
    return covered
