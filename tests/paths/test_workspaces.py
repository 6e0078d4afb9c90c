"""What a grid keeps between calls: reuse, threads, interrupts and memory."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import swarmai as sw
from swarmai import _core
from tests.paths.grids import both_engines, scattered
from tests.resources import assert_no_leak, in_own_process, spare_memory, stopped_by_ctrl_c, traced


def random_cells(grid, *shape):
    return np.random.default_rng(1).choice(np.argwhere(grid.passable.T), shape)


def answer(grid, index, start, goal):
    """Each kind of query in turn, since they share one workspace."""
    diagonal = index % 2 == 0
    if index % 5 == 0:
        return sw.distance_field(grid, [start, goal], diagonal=diagonal).tobytes()
    path = sw.find_path(grid, start, goal, diagonal=diagonal, method="auto" if index % 3 else "astar")
    return path and (path, path.expanded)


@pytest.mark.threads
@both_engines
def test_a_used_grid_answers_like_a_fresh_one_also_from_two_threads(weighted):
    grid = scattered(40, weighted)
    queries = [(index, *ends) for index, ends in enumerate(random_cells(grid, 500, 2))]
    expected = [answer(scattered(40, weighted), *query) for query in queries]
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(lambda: [answer(grid, *query) for query in queries]) for _ in range(2)]
    assert [run.result() for run in runs] == [expected] * 2
    assert [answer(grid, *query) for query in queries] == expected


@pytest.mark.threads
@both_engines
def test_a_batch_is_the_same_on_any_number_of_workers(weighted):
    grid = scattered(80, weighted)
    starts, goals = random_cells(grid, 2, 1500)
    alone = sw.path_costs(grid, starts, goals, workers=1)
    for workers in (2, 5):
        assert (sw.path_costs(scattered(80, weighted), starts, goals, workers=workers) == alone).all()


@both_engines
def test_answers_hold_when_the_query_numbers_wrap_round(weighted):
    grid = scattered(8, weighted)
    starts, goals = random_cells(grid, 2, 101)
    expected = sw.path_costs(grid, starts, goals, workers=1)
    costs = sw.path_costs(grid, np.tile(starts, (1400, 1)), np.tile(goals, (1400, 1)), workers=1)
    assert (costs.reshape(-1, 101) == expected).all()


def test_no_route_is_known_without_a_search():
    passable = np.ones((300, 300), bool)
    passable[150] = False
    grid = sw.Grid(passable)
    grid.visible((0, 0), (0, 0))
    assert traced(lambda: sw.find_path(grid, (0, 0), (299, 299))).kept < passable.size


@pytest.mark.slow
@both_engines
@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.threads)])
def test_ctrl_c_stops_a_batch_and_its_grid_can_be_used_again(weighted, diagonal, workers):
    grid = scattered(300, weighted)
    starts = random_cells(grid, 100_000)
    before = sw.find_path(grid, (0, 0), (299, 299), diagonal=diagonal)
    with stopped_by_ctrl_c(after=0.1):
        sw.path_costs(grid, starts, (299, 299), diagonal=diagonal, workers=workers)
    assert sw.find_path(grid, (0, 0), (299, 299), diagonal=diagonal) == before


@pytest.fixture
def cancel():
    event = threading.Event()
    _core.set_cancel_event(event)
    yield event
    _core.set_cancel_event(None)


@pytest.mark.parametrize("spread", [pytest.param(0.5, marks=pytest.mark.slow), 6])
def test_one_long_search_can_be_stopped(cancel, spread):
    cost = 10 ** np.random.default_rng(0).uniform(-spread, spread, (2000, 2000))
    grid = sw.Grid(np.ones(cost.shape, bool), cost=cost)
    near = sw.find_path(grid, (0, 0), (1, 0))
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        sw.find_path(grid, (0, 0), (1999, 1999))
    for field in (sw.distance_field, sw.flow_field):
        with pytest.raises(KeyboardInterrupt):
            field(grid, (0, 0))
    cancel.clear()
    assert sw.find_path(grid, (0, 0), (1, 0)) == near


def use_every_way(grid):
    for method in ("astar", "auto"):
        sw.find_path(grid, (0, 0), (grid.width - 1, 0), method=method)
    sw.path_costs(grid, (0, 0), (1, 0))
    sw.distance_field(grid, (0, 0))


@both_engines
def test_searches_keep_at_most_forty_bytes_a_cell(weighted):
    grid = scattered(256, weighted)
    grid.visible((0, 0), (0, 0))
    assert 8 < traced(lambda: use_every_way(grid)).kept / 256**2 <= 40


@pytest.mark.slow
@pytest.mark.memory
@both_engines
def test_repeated_calls_leak_nothing(weighted):
    grid, cell = scattered(8, weighted), (7, 7)
    assert_no_leak(lambda: sw.find_path(grid, (0, 0), cell), grid, grid._core, cell)
    assert_no_leak(lambda: use_every_way(sw.Grid(grid.passable, cost=grid.cost)), grid, times=500)


@in_own_process
@pytest.mark.slow
def test_failed_allocation_raises_and_leaves_the_grid_usable():
    grid = sw.Grid(np.ones((3000, 3000), bool))
    grid.visible((0, 0), (0, 0))
    searches = [partial(sw.find_path, grid, (0, 0), (9, 0), method=method) for method in ("astar", "jps")]
    for megabytes in (30, 110):  # too little for anything, and enough for only the first array
        with spare_memory(megabytes):
            for call in [partial(sw.distance_field, grid, (0, 0)), *searches]:
                with pytest.raises(MemoryError):
                    call()
    assert [search().cost for search in searches] == [9, 9]
