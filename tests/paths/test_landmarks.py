"""Routes on prepared grids."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.paths.grids import COSTS, each_kind, fewer, random_grid, scattered, seeds
from tests.paths.reference import check_routes
from tests.resources import assert_no_leak, in_own_process, spare_memory, stopped_by_ctrl_c, traced


@each_kind
@fewer
@given(seed=seeds, diagonal=st.booleans())
def test_prepared_routes_are_legal_and_cost_the_least(kind, seed, diagonal):
    grid, cells = random_grid(np.random.default_rng(seed), kind, side=30)
    check_routes(grid.prepare(), cells[1:], cells[0], diagonal)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["patches", "mild", "steep", "wild"])
def test_prepared_and_plain_costs_are_equal_where_routes_are_longer_than_sixteen_bits(kind):
    rng = np.random.default_rng(0)
    passable = np.ones((181, 800), bool)
    passable[2::6, :-2] = passable[5::6, 2:] = False
    plain, prepared = (sw.Grid(passable, cost=cost) for cost in [COSTS[kind](rng, passable.shape)] * 2)
    ends = rng.choice(np.argwhere(passable.T), (2, 15))
    for diagonal in (False, True):
        costs = [sw.path_costs(grid, *ends, diagonal=diagonal) for grid in (plain, prepared.prepare())]
        np.testing.assert_allclose(*costs, rtol=1e-12)


@pytest.mark.parametrize("diagonal", [False, True])
def test_landmarks_spare_most_of_the_search_in_every_region_but_only_when_asked_for(diagonal):
    cost = np.random.default_rng(0).uniform(1, 10, (121, 60))
    cost[60] = np.inf
    grid = sw.Grid(np.ones(cost.shape, bool), cost=cost)

    def expanded(grid):
        return np.array(
            [sw.find_path(grid, (5, y), (50, y + 40), diagonal=diagonal).expanded for y in (9, 70)]
        )

    plain = expanded(grid)
    assert (expanded(grid) == plain).all()
    assert grid.prepare() is grid
    assert (expanded(grid) < plain / 2).all()
    assert (expanded(grid.with_cells([])) == plain).all()


def test_preparation_takes_at_most_eighty_bytes_a_cell():
    grid = scattered(256, weighted=True)
    grid.visible((0, 0), (0, 0))
    usage = traced(grid.prepare)
    assert 60 * 256**2 < usage.kept <= usage.peak <= 80 * 256**2
    assert traced(grid.prepare).peak < 1000


@pytest.mark.threads
def test_a_grid_may_be_prepared_while_others_search_it():
    grid = scattered(60, weighted=True)
    expected = sw.find_path(grid, (0, 0), (59, 59)).cost

    def work(index):
        return sw.find_path(grid.prepare() if index in (20, 21) else grid, (0, 0), (59, 59)).cost

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_allclose(list(pool.map(work, range(200))), expected, rtol=1e-12)


@pytest.mark.slow
def test_ctrl_c_stops_preparation_and_leaves_the_grid_as_it_was():
    grid = scattered(1500, weighted=True)
    before = sw.find_path(grid, (0, 0), (40, 0))
    with stopped_by_ctrl_c(after=0.1):
        grid.prepare()
    assert sw.find_path(grid, (0, 0), (40, 0)).expanded == before.expanded


@pytest.mark.slow
@pytest.mark.memory
def test_preparation_leaks_nothing():
    assert_no_leak(lambda: sw.Grid.from_text("12\n34").prepare(), times=500)


@in_own_process
@pytest.mark.slow
def test_preparation_without_the_memory_raises():
    grid = scattered(1500, weighted=True)
    before = sw.find_path(grid, (0, 0), (9, 0))
    for megabytes in (10, 130):
        with spare_memory(megabytes), pytest.raises(MemoryError):
            grid.prepare()
    assert sw.find_path(grid, (0, 0), (9, 0)) == before


@pytest.mark.parametrize("highest", [2, 1e9])
def test_a_straight_route_over_level_ground_takes_no_more_search_for_the_landmarks(highest):
    cost = np.ones((200, 200))
    cost[0, -1] = highest
    grid = sw.Grid(np.ones(cost.shape, bool), cost=cost)
    plain = sw.find_path(grid, (20, 20), (150, 120), diagonal=False).expanded
    assert sw.find_path(grid.prepare(), (20, 20), (150, 120), diagonal=False).expanded == plain < 300
