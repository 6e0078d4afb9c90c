import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import swarmai as sw
from swarmai._formats.maps import BUILT_IN

sides = st.integers(8, 70)
seeds = st.integers(0, 2**64 - 1)
each_generator = pytest.mark.parametrize("generate", [getattr(sw.maps, name) for name in BUILT_IN])


def exits(floor):
    """For each floor cell, how many of its four neighbours are floor."""
    return ndimage.convolve(floor * 1, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant")[floor]


def islands(floor):
    """The walls that one can walk round, each of which makes a loop."""
    return ndimage.label(np.pad(~floor, 1, constant_values=True), np.ones((3, 3)))[1] - 1


def runs(mask):
    labels, count = ndimage.label(mask)
    return [int((labels == run + 1).sum()) for run in range(count)]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_defaults_give_the_built_in_map(name):
    assert getattr(sw.maps, name)() == sw.Grid.load(name)


@each_generator
@given(width=sides, height=sides, seed=seeds)
def test_all_floor_is_connected_and_includes_the_corners(generate, width, height, seed):
    grid = generate(width, height, seed=seed)
    assert (grid.width, grid.height) == (width, height)
    assert ndimage.label(grid.passable)[1] == 1
    assert grid.passable[:: height - 1, :: width - 1].all()
    assert not grid.passable.all()


@each_generator
@pytest.mark.parametrize("size", [(512, 512), (8192, 8), (8, 8192)])
def test_large_maps_are_connected_and_not_empty(generate, size):
    floor = generate(*size).passable
    assert ndimage.label(floor)[1] == 1
    assert 0.3 < floor.mean() < 0.999


@each_generator
def test_the_seed_alone_chooses_the_layout(generate):
    maps = [generate(seed=seed) for seed in range(10)]
    assert len(set(maps)) == 10
    assert generate(seed=3) == maps[3]


@each_generator
def test_bad_arguments_are_named(generate):
    with pytest.raises(ValueError, match="width must be at most 8,192"):
        generate(10**9, 10)
    with pytest.raises(ValueError, match="height must be at least 8"):
        generate(10, 7)
    with pytest.raises(ValueError, match="seed must be at least 0"):
        generate(seed=-1)
    with pytest.raises(TypeError, match="width must be a whole number"):
        generate("48")


@given(sides, sides, seeds)
def test_a_city_is_symmetric_and_has_no_dead_end(width, height, seed):
    floor = sw.maps.city(width, height, seed=seed).passable
    assert (floor == floor[::-1, ::-1]).all()
    assert exits(floor).min() >= 2


def test_the_built_in_city_has_many_blocks_and_some_alleys():
    floor = sw.Grid.load("city").passable
    assert islands(floor) >= 25
    assert len(set(runs(~floor))) >= 8
    alleys = floor & ~ndimage.binary_opening(floor, np.ones((2, 2)))
    assert 0.01 < alleys.sum() / floor.sum() < 0.1


@given(sides, sides, seeds)
def test_a_maze_is_mirrored_corridors_one_cell_wide_without_a_dead_end(width, height, seed):
    floor = sw.maps.maze(width, height, seed=seed).passable
    assert not ndimage.binary_erosion(floor, np.ones((2, 2))).any()
    assert exits(floor).min() >= 2
    assert (floor == floor[:, ::-1]).all()


def test_the_built_in_maze_has_many_loops():
    assert islands(sw.Grid.load("maze").passable) >= 30


@given(seeds)
def test_a_gorge_is_two_chasms_that_only_their_bridges_cross(seed):
    grid = sw.maps.gorge(seed=seed)
    assert grid.passable[:, :10].all()
    assert grid.passable[:, -10:].all()
    for half in np.hsplit(grid.transparent & ~grid.passable, 2):
        widths = half.sum(axis=1)
        bridges = runs(widths == 0)
        assert len(bridges) in (2, 3)
        assert set(bridges) <= {2, 3}
        assert ndimage.label(half)[1] == len(bridges) + 1
        assert widths.max() <= 4
        assert max(runs((widths == 1) | (widths == 2))) >= 3
