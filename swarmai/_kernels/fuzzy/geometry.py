"""What is worked out once about an output's terms, so that each inference has little left to do."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .terms import Shape, Term, as_points

Side = tuple[float, float, float, float]  # x0, y0, x1, y1

# Beyond this many knots, walking the outline of the few terms that fire beats summing all bands.
_MAX_BANDED_KNOTS = 200


def _turning_points(term: Term, left: float, rising: float, falling: float, right: float) -> list[float]:
    """Where a pair of sigmoids peaks or dips, which has no closed form."""
    steps = np.linspace(-40, 40, 161)
    with np.errstate(over="ignore"):
        around = [center + steps / slope for center, slope in ((left, rising), (right, falling))]
    places = np.unique(np.concatenate([*around, np.linspace(left, right, 33)]).clip(-1e200, 1e200))
    rises = np.diff(term(places))
    moving = np.flatnonzero(rises)
    found = []
    for before, after in itertools.pairwise(moving):
        if (rises[before] > 0) != (rises[after] > 0):
            low, high = places[before], places[after + 1]
            for _ in range(10):
                closer = np.linspace(low, high, 33)
                heights = term(closer) * np.sign(rises[before])
                best = np.flatnonzero(heights == heights.max())
                low, high = closer[max(best[0] - 1, 0)], closer[min(best[-1] + 1, 32)]
            found.append(float(low + high) / 2)
    return found


def _crossed_peak(a: float, b: float, c: float, d: float) -> float:
    """Where a PiShape whose sides overlap is highest: one grows by the same share as the other shrinks."""

    def growth(distance: float, width: float) -> float:
        rest = 1 - distance / width
        return 2 / distance if rest >= 0.5 else 4 * rest / (1 - 2 * rest * rest) / width

    low, high = max(a, c), min(b, d)
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if growth(middle - a, b - a) > growth(d - middle, d - c) else (low, middle)
    return middle


def corners(term: Term) -> list[float]:
    """The places between which a shape is smooth and monotone; or a Sugeno term's constant."""
    shape, p = as_points(term._form())
    if shape == "LINEAR":
        return [p[-1]]
    if shape == "POINTS":
        return list(p[::2])
    if shape == "PI_SHAPE":
        peak = [_crossed_peak(*p)] if p[1] > p[2] else []
        return [x for x in (*p, (p[0] + p[1]) / 2, (p[2] + p[3]) / 2, *peak) if math.isfinite(x)]
    if shape == "GAUSSIAN_PRODUCT":
        ratio = p[3] / p[1]
        return [p[0], p[2], p[0] + (p[2] - p[0]) / (1 + ratio * ratio)] if p[0] > p[2] else [p[0], p[2]]
    if shape in ("SIGMOID_DIFFERENCE", "SIGMOID_PRODUCT"):
        return [p[0], p[3], *_turning_points(term, *p)]
    if shape == "COSINE":
        return [p[0] - p[1] / 2, p[0], p[0] + p[1] / 2]
    return [p[1] if shape == "CONCAVE" else p[0]]


def knots(places: Iterable[float], low: float, high: float) -> list[float]:
    """The ends of a range and the places inside it, in order."""
    return sorted({low, high, *(x for x in places if low < x < high)})


def representative(term: Shape, places: Sequence[float]) -> float:
    """The middle of a term's plateau, or else its peak, given its knots."""
    spans = list(itertools.pairwise(places))
    at_places, at_middles = term(places).tolist(), term([(a + b) / 2 for a, b in spans]).tolist()
    top = max(at_places + at_middles)
    flat = [span for i, span in enumerate(spans) if at_places[i] == at_middles[i] == at_places[i + 1] == top]
    if len(flat) == 1:
        return (flat[0][0] + flat[0][1]) / 2
    if flat:
        return math.fsum((b - a) * (a + b) / 2 for a, b in flat) / math.fsum(b - a for a, b in flat)
    peaks = [x for x, y in zip(places, at_places, strict=True) if y == max(at_places)]
    return math.fsum(peaks) / len(peaks)


def _side(term: Shape, x0: float, x1: float) -> Side:
    """A term of straight lines, between two knots."""
    points = as_points(term._form())[1]
    xs, ys = points[::2], points[1::2]
    after = bisect.bisect_right(xs, x0)
    a, b = max(after - 1, 0), min(after, len(xs) - 1)
    shares = [0.0 if a == b else (x - xs[a]) / (xs[b] - xs[a]) for x in (x0, x1)]
    complement, height, _ = term._modifiers()
    y0, y1 = (height * (ys[b] if share == 1 else ys[a] + (ys[b] - ys[a]) * share) for share in shares)
    return (x0, 1 - y0, x1, 1 - y1) if complement else (x0, y0, x1, y1)


def _lower(first: Side, second: Side) -> list[Side]:
    """The lower of two sides over the same span."""
    x0, y0, x1, y1 = first
    lead0, lead1 = y0 - second[1], y1 - second[3]
    low0, low1 = min(y0, second[1]), min(y1, second[3])
    if min(lead0, lead1) >= 0 or max(lead0, lead1) <= 0:
        return [(x0, low0, x1, low1)]
    share = lead0 / (lead0 - lead1)
    x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
    return [(x0, low0, x, y), (x, y, x1, low1)]


def _slices(side: Side, origin: float) -> Iterator[tuple[float, float, list[float]]]:
    """The block under a side and the wedge on it: bottom, depth, and coefficients of area and moment."""
    x0, y0, x1, y1 = side
    width, bottom, depth = x1 - x0, min(y0, y1), abs(y1 - y0)
    moment = width * ((x0 - origin) + width / 2)
    if bottom > 0:
        yield 0.0, bottom, [width, 0.0, moment, 0.0, 0.0]
    if depth > 0:
        # The wedge's slanted edge starts at `foot` and moves by `run` for each unit of height.
        foot, run = (x0 if y0 < y1 else x1) - origin, width / (y1 - y0)
        yield bottom, depth, [width, -abs(run) / 2, moment, -foot * abs(run) / 2, -run * abs(run) / 6]


def bands(terms: Sequence[Shape], places: Sequence[float], first_term: int) -> list[tuple[float, ...]]:
    """The centroid of terms under min and max as a sum of cubics, or nothing if it cannot be had so.

    Where at most two terms overlap, max(a, b) = a + b - min(a, b). The minimum of two cut terms is their
    overlap, a fixed shape, cut at the lower confidence.
    """
    straight = all(as_points(term._form())[0] == "POINTS" and term._modifiers()[2] == 1 for term in terms)
    if not straight or max(len(places), len(terms)) > _MAX_BANDED_KNOTS:
        return []
    sums: dict[tuple[float, ...], list[float]] = {}
    for x0, x1 in itertools.pairwise(places):
        sides = {index: _side(term, x0, x1) for index, term in enumerate(terms, first_term)}
        sides = {index: side for index, side in sides.items() if side[1] > 0 or side[3] > 0}
        if len(sides) > 2:
            return []
        parts = [((index, index), 1, side) for index, side in sides.items()]
        if len(sides) == 2:
            parts += [((min(sides), max(sides)), -1, side) for side in _lower(*sides.values())]
        for pair, sign, side in parts:
            for bottom, depth, coefficients in _slices(side, places[0]):
                total = sums.setdefault((*pair, bottom, depth), [0.0] * 5)
                total[:] = [old + sign * new for old, new in zip(total, coefficients, strict=True)]
    rows = [(*key, *total) for key, total in sums.items()]
    return rows if all(math.isfinite(value) for row in rows for value in row) else []
