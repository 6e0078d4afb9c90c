"""The searches that a match makes in the spatial index, against brute force."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import swarmai as sw


@st.composite
def searches(draw):
    """An index and points to search from: spread out, bunched, in a line, or on a lattice full of ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    side = draw(st.sampled_from([0.01, 48, 8192]))
    count = draw(st.sampled_from([0, 1, 2, 20, 32, 33, 200, 3000]))
    spread = [side * draw(st.sampled_from([0, 0.001, 0.1, 1])) for _ in range(2)]
    positions = (rng.uniform(0, side, 2) + rng.normal(0, spread, (count, 2))) % side
    stragglers = min(count, draw(st.integers(0, 3)))
    positions[:stragglers] = rng.uniform(0, side, (stragglers, 2))
    points = np.r_[rng.uniform(-side, 2 * side, (15, 2)), positions[:15] + rng.normal(0, side / 99, 2)]
    if draw(st.booleans()):
        positions, points = np.floor(positions), np.floor(points)
    radius = draw(st.sampled_from([0.001, 3, 100]))
    flock = sw.Flock(positions, (0, 0), size=(side, side), wrap=False, radius=radius)
    return (
        flock,
        points.astype(np.float32),
        np.float32(draw(st.sampled_from([0, 0.001, 0.6, 1, 5, 200, math.inf]))),
    )


THOROUGH = settings(max_examples=max(300, settings.default.max_examples))


@THOROUGH
@given(searches())
def test_nearest_is_the_closest_under_the_limit_and_the_lowest_id_among_equals(search):
    flock, points, reach = search
    for point in points:
        squared = ((flock.positions - point) ** 2).sum(axis=1)
        found = (squared < reach**2).any()
        expected = (squared.argmin(), squared.min()) if found else (-1, reach**2)
        assert flock._core.nearest(*point, reach**2) == expected


@THOROUGH
@given(searches())
def test_within_lists_exactly_those_closer_than_the_radius(search):
    flock, points, reach = search
    ids, distances = np.empty(len(flock) + 8, np.int32), np.empty(len(flock) + 8, np.float32)
    for point in points:
        squared = ((flock.positions - point) ** 2).sum(axis=1)
        count = flock._core.within(*point, reach, ids, distances)
        assert np.array_equal(np.sort(ids[:count]), np.flatnonzero(squared < reach**2))
        assert np.array_equal(distances[:count], squared[ids[:count]])
