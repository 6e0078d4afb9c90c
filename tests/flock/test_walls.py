"""Flocks on a map."""

import copy
import gc
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import swarmai as sw
from tests.flock.reference import state

ROOM = sw.Grid(np.ones((40, 40), bool))


def on_floor(grid, count, **options):
    """Many agents start on the very edge or corner of a cell."""
    rng = np.random.default_rng(0)
    cells = rng.choice(np.argwhere(grid.passable)[:, ::-1], count)
    return sw.Flock(
        cells + rng.choice([0, 0.5, 0.999], (count, 2)), rng.normal(size=(count, 2)), grid=grid, **options
    )


def track(flock, steps, **options):
    places = [flock.positions]
    for _ in range(steps):
        flock.step(**options)
        places.append(flock.positions)
    return np.array(places, float)


def assert_over_floor(grid, places, *, samples=9):
    """At each position, and between them unless within rounding of a floor cell's edge."""
    floor = np.pad(grid.passable, 1)

    def is_floor(points):
        x, y = np.floor(points).astype(int).T + 1
        return floor[y, x]

    assert is_floor(places).all()
    for share in np.linspace(0, 1, samples)[1:-1]:
        points = (places[:-1] + share * np.diff(places, axis=0)).reshape(-1, 2)
        doubtful = points[~is_floor(points)]
        near = [is_floor(doubtful + np.array([x, y])) for x in (-1e-4, 1e-4) for y in (-1e-4, 1e-4)]
        assert np.any(near, axis=0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "forces"),
    [
        ("city", {}, None),
        ("maze", {"radius": 2, "min_speed": 0.1, "max_speed": 0.3}, None),
        ("gorge", {"min_speed": 3, "max_speed": 7}, (0.5, 2)),
    ],
)
def test_no_agent_enters_or_crosses_a_wall_in_10000_steps(name, options, forces):
    grid = sw.Grid.load(name)
    places = track(on_floor(grid, 50, **options), 10_000, forces=forces)
    assert_over_floor(grid, places)
    assert np.linalg.norm(np.diff(places[-100:], axis=0), axis=2).mean() > 0.1  # they have not just stopped


@given(
    arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 7))).filter(np.any),
    st.sampled_from([0, 1e-9, 0.01, 0.5, 1, 3, 1e9]),
    st.sampled_from([None, (1, 1), (-1e9, 0)]),
)
def test_on_any_map_at_any_speed_agents_keep_to_their_own_region(passable, speed, forces):
    grid = sw.Grid(passable)
    places = track(on_floor(grid, 12, min_speed=speed, max_speed=speed), 20, forces=forces)
    assert_over_floor(grid, places)
    for start, end in zip(places[0].astype(int), places[-1].astype(int), strict=True):
        assert sw.find_path(grid, start, end) is not None


@pytest.mark.parametrize("speed", [0.05, 0.3, 1])
def test_an_agent_heading_for_a_pillar_goes_round_it_without_slowing(speed):
    passable = np.ones((21, 40), bool)
    passable[9:12, 15:18] = False
    flock = sw.Flock([(5.5, 10.5)], (speed, 0), grid=sw.Grid(passable), min_speed=speed, max_speed=speed)
    places = track(flock, round(22 / speed), forces=(speed * speed / 4, 0))[:, 0]
    steps = np.diff(places, axis=0)
    assert places[-1, 0] > 20
    np.testing.assert_allclose(np.hypot(*steps.T), speed, rtol=1e-3)
    assert steps[:, 0].min() > -0.3 * speed  # a bounce would go straight back


def test_an_agent_turns_round_in_a_dead_end():
    flock = sw.Flock([(8.5, 0.5)], (0.2, 0), grid=sw.Grid.from_text("." * 12), min_speed=0.2, max_speed=0.2)
    assert track(flock, 80)[:, 0, 0].min() < 4


def test_far_from_walls_a_grid_changes_nothing():
    rng = np.random.default_rng(0)
    start = rng.uniform(15, 25, (100, 2)), rng.normal(size=(100, 2))
    walled, free = (sw.Flock(*start, size=(40, 40), wrap=False, grid=grid) for grid in (ROOM, None))
    np.testing.assert_array_equal(track(walled, 8), track(free, 8))


@pytest.mark.parametrize("duplicate", [copy.copy, lambda flock: pickle.loads(pickle.dumps(flock))])
def test_a_copy_keeps_the_walls(duplicate):
    flock = on_floor(sw.Grid(sw.Grid.load("maze").passable), 80)
    twin = duplicate(flock)
    flock.step(50)
    expected = state(flock)
    del flock
    gc.collect()
    twin.step(50)
    assert state(twin) == expected


@pytest.mark.threads
def test_any_number_of_workers_gives_the_same_bits_among_walls():
    grid = sw.Grid(np.tile(sw.Grid.load("city").passable, (6, 6)))
    flocks = [on_floor(grid, 30_000, radius=2, workers=workers) for workers in (1, 2, 3)]
    for flock in flocks:
        flock.step(5)
    assert len(set(map(state, flocks))) == 1


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"positions": [(0, 0), (1.5, 0.5)]}, ValueError, r"row 1 is \(1.5, 0.5\), in a wall or chasm"),
        ({"positions": [(2, 0)]}, ValueError, "row 0 .* in a wall or chasm"),
        ({"positions": [(4, 0)]}, ValueError, "outside its 4×1 cells"),
        ({"positions": [(0, -1e9)]}, ValueError, "outside its 4×1 cells"),
        ({"size": (4, 2)}, ValueError, "the grid is 4×1 cells"),
        ({"grid": None}, TypeError, "give size=.* or a grid"),
        ({"grid": np.ones((3, 3))}, TypeError, "expected a Grid"),
    ],
)
def test_a_flock_that_does_not_fit_its_grid_is_explained(change, error, message):
    with pytest.raises(error, match=message):
        sw.Flock(**{"positions": [(0, 0)], "velocities": (0, 0), "grid": sw.Grid.from_text(".#~.")} | change)


@pytest.mark.parametrize("value", [np.nan, np.inf, -3e38])
def test_a_damaged_pickle_cannot_leave_the_floor(value):
    grid = sw.Grid.load("maze")
    flock = on_floor(grid, 60)
    saved = flock.__getstate__()
    with pytest.raises(ValueError, match="out of range"):
        flock.__setstate__(saved | {"grid": ROOM})
    saved["velocities"][::5, 1] = value
    flock.__setstate__(saved)
    assert_over_floor(grid, track(flock, 5))
