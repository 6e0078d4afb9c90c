"""Slow, independent versions of what the engine computes: textbook formulas, fractions and dense sampling."""

import itertools
import math
from fractions import Fraction
from functools import reduce

import numpy as np

from swarmai import fuzzy

NORMS = {
    "min": np.minimum,
    "product": lambda a, b: a * b,
    "einstein_product": lambda a, b: a * b / (2 - (a + b - a * b)),
    "hamacher_product": lambda a, b: a * b / np.maximum(a + b - a * b, 1e-300),
    "bounded_difference": lambda a, b: np.maximum(0, a + b - 1),
    "drastic_product": lambda a, b: np.where(a == 1, b, np.where(b == 1, a, 0)),
    "nilpotent_minimum": lambda a, b: np.where(a + b > 1, np.minimum(a, b), 0),
    "max": np.maximum,
    "sum": lambda a, b: a + b,
    "bounded_sum": lambda a, b: np.minimum(1, a + b),
    "probabilistic_sum": lambda a, b: a + b - a * b,
    "einstein_sum": lambda a, b: (a + b) / (1 + a * b),
    "hamacher_sum": lambda a, b: 1 - NORMS["hamacher_product"](1 - a, 1 - b),
    "drastic_sum": lambda a, b: np.where(a == 0, b, np.where(b == 0, a, 1)),
    "nilpotent_maximum": lambda a, b: np.where(a + b < 1, np.maximum(a, b), 1),
}


def gaussian(x, mean, deviation):
    return np.exp(-((x - mean) ** 2) / (2 * deviation**2))


def sigmoid(x, center, slope):
    return (1 + np.tanh(slope * (x - center) / 2)) / 2


def s_shape(x, a, b):
    cases = [x <= a, x <= (a + b) / 2, x < b]
    return np.select(cases, [0, 2 * ((x - a) / (b - a)) ** 2, 1 - 2 * ((x - b) / (b - a)) ** 2], 1)


def vertices(term):
    """The points of a term of straight lines, or None."""
    match term:
        case fuzzy.Points(points):
            return points
        case fuzzy.Triangle(a, b, c):
            return [(a, 0), (b, 1), (c, 0)]
        case fuzzy.Trapezoid(a, b, c, d):
            return [(a, 0), (b, 1), (c, 1), (d, 0)]
        case fuzzy.Rectangle(a, b):
            return [(a, 0), (a, 1), (b, 1), (b, 0)]
        case fuzzy.LeftShoulder(top, foot) | fuzzy.RightShoulder(foot, top):
            return sorted([(top, 1), (foot, 0)])
    return None


CURVES = {
    fuzzy.Gaussian: gaussian,
    fuzzy.GaussianProduct: lambda x, a, s, b, t: (
        gaussian(np.minimum(x, a), a, s) * gaussian(np.maximum(x, b), b, t)
    ),
    fuzzy.Bell: lambda x, center, width, slope: 1 / (1 + abs((x - center) / width) ** (2 * slope)),
    fuzzy.Sigmoid: sigmoid,
    fuzzy.SigmoidDifference: lambda x, a, s, t, b: abs(sigmoid(x, a, s) - sigmoid(x, b, t)),
    fuzzy.SigmoidProduct: lambda x, a, s, t, b: sigmoid(x, a, s) * sigmoid(x, b, t),
    fuzzy.SShape: s_shape,
    fuzzy.ZShape: lambda x, a, b: 1 - s_shape(x, a, b),
    fuzzy.PiShape: lambda x, a, b, c, d: s_shape(x, a, b) * (1 - s_shape(x, c, d)),
    fuzzy.Cosine: lambda x, c, width: (
        (abs(x - c) < width / 2) * (1 + np.cos(2 * np.pi * (x - c) / width)) / 2
    ),
    fuzzy.Spike: lambda x, center, width: np.exp(-abs(10 / width * (x - center))),
    fuzzy.Concave: lambda x, i, e: (e - i) / (2 * e - i - (np.minimum(x, e) if i < e else np.maximum(x, e))),
}


def membership(term, x):
    """Exactly on a jump it may take either side."""
    if isinstance(term, fuzzy.Hedged):
        value = membership(term.term, x) ** term.power
        return 1 - value if term.complement else value
    if points := vertices(term):
        return term.height * np.interp(x, *zip(*points, strict=True))
    return term.height * CURVES[type(term)](x, *(getattr(term, name) for name in term.__match_args__))


def sampled(cuts, implication, aggregation, count=200_000):
    """The centroid, bisector and outline on (0, 10), from the middles of many equal strips."""
    edges = np.linspace(0, 10, count + 1)
    x = (edges[1:] + edges[:-1]) / 2
    y = reduce(NORMS[aggregation], (NORMS[implication](level, membership(term, x)) for term, level in cuts))
    return x @ y / y.sum(), np.interp(y.sum() / 2, np.cumsum(y), edges[1:]), x, y


def exact_outline(cuts, implication, aggregation):
    """The outline of straight terms on (0, 10), as (x0, y0, x1, y1) in fractions."""
    terms = [[(Fraction(x), Fraction(y) * Fraction(t.height)) for x, y in vertices(t)] for t, _ in cuts]
    levels = [Fraction(level) for _, level in cuts]

    def heights(x):
        for points, level in zip(terms, levels, strict=True):
            inside = [(p, q) for p, q in itertools.pairwise(points) if p[0] < x < q[0]]
            (x0, y0), (x1, y1) = inside[0] if inside else [points[0 if x < points[0][0] else -1]] * 2
            y = y0 if x0 == x1 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            yield y * level if implication == "product" else y

    def implied(x):
        return [min(pair) for pair in zip(heights(x), levels, strict=True)]

    def outline(x):
        return [{"max": max, "sum": sum, "bounded_sum": lambda ys: min(1, sum(ys))}[aggregation](implied(x))]

    def ends(function, a, b):
        """Extrapolated from inside, since a term may jump at either end."""
        pairs = zip(function(a + (b - a) / 3), function(b - (b - a) / 3), strict=True)
        return [(2 * u - v, 2 * v - u) for u, v in pairs]

    knots = {Fraction(0), Fraction(10), *(x for points in terms for x, _ in points if 0 < x < 10)}
    for lines in (lambda x: [*heights(x), *levels], lambda x: [*implied(x), sum(implied(x)), 1]):
        for a, b in itertools.pairwise(sorted(knots)):
            for (u0, u1), (v0, v1) in itertools.combinations(ends(lines, a, b), 2):
                if (u0 - v0) * (u1 - v1) < 0:
                    knots.add(a + (b - a) * (u0 - v0) / (u0 - v0 - u1 + v1))
    return [(a, y0, b, y1) for a, b in itertools.pairwise(sorted(knots)) for y0, y1 in ends(outline, a, b)]


def exact(cuts, implication, aggregation):
    """Each defuzzifier's value, or None if the outline is empty."""
    sides = exact_outline(cuts, implication, aggregation)
    areas = [(b - a) * (u + v) / 2 for a, u, b, v in sides]
    if not any(areas):
        return None
    moment = sum((b - a) * (a * (2 * u + v) + b * (u + 2 * v)) / 6 for a, u, b, v in sides)
    top = max(max(u, v) for _, u, _, v in sides)
    peaks = sorted({x for a, u, b, v in sides for x, y in ((a, u), (b, v)) if y == top})
    flat = [(a, b) for a, u, b, v in sides if u == v == top]
    length = sum(b - a for a, b in flat)
    halves = []
    for (a, u, b, v), area, reached in zip(sides, areas, itertools.accumulate(areas), strict=True):
        if area and 0 <= (wanted := sum(areas) / 2 - (reached - area)) <= area:
            slope = (v - u) / (b - a)
            halves.append(a + ((math.sqrt(u * u + 2 * slope * wanted) - u) / slope if slope else wanted / u))
    return {
        "centroid": moment / sum(areas),
        "bisector": (halves[0] + halves[-1]) / 2,
        "mean_of_maximum": sum(b * b - a * a for a, b in flat) / 2 / length
        if flat
        else sum(peaks) / len(peaks),
        "smallest_of_maximum": peaks[0],
        "largest_of_maximum": peaks[-1],
    }
