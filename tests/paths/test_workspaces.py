"""What a grid keeps between calls: reuse, threads, interrupts and memory."""

import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from swarmai import _core

both_engines = pytest.mark.parametrize("weighted", [False, True], ids=["uniform", "weighted"])


def scattered(side, weighted):
    """A new grid, the same each time, whose edge is floor."""
    rng = np.random.default_rng(0)
    passable = np.pad(rng.random((side - 2, side - 2)) > 0.2, 1, constant_values=True)
    return sw.Grid(passable, cost=rng.integers(1, 4, passable.shape) if weighted else None)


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
    assert bytes_kept(lambda: sw.find_path(grid, (0, 0), (299, 299))) < passable.size


@pytest.fixture
def cancel():
    event = threading.Event()
    _core.set_cancel_event(event)
    yield event
    _core.set_cancel_event(None)


@both_engines
@pytest.mark.parametrize("diagonal", [False, True])
def test_a_batch_can_be_stopped_and_its_grid_used_again(cancel, weighted, diagonal):
    grid = scattered(300, weighted)
    starts = random_cells(grid, 100_000)
    before = sw.find_path(grid, (0, 0), (299, 299), diagonal=diagonal)
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        sw.path_costs(grid, starts, (299, 299), diagonal=diagonal, workers=1)
    cancel.clear()
    assert sw.find_path(grid, (0, 0), (299, 299), diagonal=diagonal) == before


def test_one_long_search_can_be_stopped(cancel):
    cost = 10 ** np.random.default_rng(0).uniform(-6, 6, (2000, 2000))
    grid = sw.Grid(np.ones(cost.shape, bool), cost=cost)
    near = sw.find_path(grid, (0, 0), (1, 0))
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        sw.find_path(grid, (0, 0), (1999, 1999))
    with pytest.raises(KeyboardInterrupt):
        sw.distance_field(grid, (0, 0))
    cancel.clear()
    assert sw.find_path(grid, (0, 0), (1, 0)) == near


def bytes_kept(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def use_every_way(grid):
    for method in ("astar", "auto"):
        sw.find_path(grid, (0, 0), (grid.width - 1, 0), method=method)
    sw.path_costs(grid, (0, 0), (1, 0))
    sw.distance_field(grid, (0, 0))


@both_engines
def test_searches_keep_at_most_forty_bytes_a_cell(weighted):
    grid = scattered(256, weighted)
    grid.visible((0, 0), (0, 0))
    assert 8 < bytes_kept(lambda: use_every_way(grid)) / 256**2 <= 40


@both_engines
def test_repeated_calls_leak_nothing(weighted):
    grid, cell = scattered(8, weighted), (7, 7)

    def work(repeats):
        for _ in range(repeats):
            use_every_way(sw.Grid(grid.passable, cost=grid.cost))
            for _ in range(100):
                sw.find_path(grid, (0, 0), cell)

    work(20)
    references = [sys.getrefcount(value) for value in (grid, grid._core, cell)]
    assert bytes_kept(lambda: work(200)) < 50_000
    assert [sys.getrefcount(value) for value in (grid, grid._core, cell)] == references


OUT_OF_MEMORY = """
import resource, numpy as np, swarmai as sw
grid = sw.Grid(np.ones((3000, 3000), bool))
grid.visible((0, 0), (0, 0))
calls = [lambda name=name: sw.find_path(grid, (0, 0), (9, 0), method=name) for name in ("astar", "jps")]
limits = resource.getrlimit(resource.RLIMIT_AS)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for spare in (30, 110):  # MB: too little for anything, and enough for only the first array
    resource.setrlimit(resource.RLIMIT_AS, (used + spare * 2**20, limits[1]))
    for call in [lambda: sw.distance_field(grid, (0, 0)), *calls]:
        try:
            call()
        except MemoryError:
            print("refused")
resource.setrlimit(resource.RLIMIT_AS, limits)
print(*(call().cost for call in calls))
"""


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_failed_allocation_raises_and_leaves_the_grid_usable():
    output = subprocess.run([sys.executable, "-c", OUT_OF_MEMORY], capture_output=True, text=True, check=True)
    assert output.stdout.split() == ["refused"] * 6 + ["9.0", "9.0"]
