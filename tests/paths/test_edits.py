"""Grids that with_cells makes."""

import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.paths.grids import both_engines, fewer, random_grid, scattered, seeds
from tests.resources import assert_no_leak, in_own_process, spare_memory, stopped_by_ctrl_c, traced

GRID = sw.Grid.from_text(".3#\n.~.")


def rebuilt(grid):
    return sw.Grid(grid.passable, cost=grid.cost, transparent=grid.transparent)


def edit_both(rng, grid, twin, costs):
    """One random edit, by with_cells and by way of arrays."""
    count = rng.choice([1, 1, 1, 2, 12])
    places = rng.choice(grid.width * grid.height, count)
    y, x = np.divmod(np.unique(places), grid.width)
    floor = rng.random(len(x)) < 0.5
    clear = floor | (rng.random(len(x)) < 0.3)
    cost = rng.choice(costs, len(x)) if rng.random() < 0.5 else None
    passable, transparent = np.array(twin.passable), np.array(twin.transparent)
    all_costs = np.where(passable, twin.cost, 1)
    passable[y, x], transparent[y, x] = floor, clear
    all_costs[y, x] = all_costs[y, x] if cost is None else cost
    return (
        grid.with_cells(np.c_[x, y], passable=floor, cost=cost, transparent=clear),
        sw.Grid(passable, cost=all_costs, transparent=transparent),
    )


def answers(grid, floor):
    """What searches and sight give between some cells, down to the choice among equal routes."""
    found = []
    for start, goal in itertools.pairwise(floor):
        for options in ({}, {"method": "astar"}, {"diagonal": False}):
            path = sw.find_path(grid, start, goal, **options)
            found.append(path and (path, path.expanded))
    return found, [
        (sw.distance_field(grid, cell).tobytes(), grid.field_of_view(cell).tobytes()) for cell in floor[:1]
    ]


def some_floor(rng, grid, count):
    floor = np.argwhere(grid.passable.T)
    return rng.choice(floor, count).tolist() if len(floor) else []


@pytest.mark.parametrize(
    ("kind", "costs"), [("unit", [1]), ("unit", [1, 1, 4]), ("equal", [0.3]), ("mild", [0.01, 5, 99])]
)
@fewer
@given(seed=seeds, kept=st.integers(1, 4))
def test_any_edits_give_what_a_fresh_grid_would_and_leave_earlier_grids_alone(kind, costs, seed, kept):
    rng = np.random.default_rng(seed)
    first = random_grid(rng, kind, side=rng.choice([4, 40]))[0]
    versions = [(first, rebuilt(first))]
    for _ in range(8):
        versions.append(edit_both(rng, *versions[rng.integers(len(versions))], costs))
        if len(versions) > kept:
            del versions[rng.integers(len(versions) - 1)]  # a later edit overwrites its arrays
        grid, twin = versions[rng.integers(len(versions))]
        floor = some_floor(rng, twin, 3)
        assert answers(grid, floor) == answers(twin, floor)
    for grid, twin in versions:
        assert grid == twin
        assert hash(grid) == hash(twin)
        assert (grid._core.regions() == twin._core.regions()).all()


@pytest.mark.parametrize("walls", [0, 0.001, 0.05])
def test_jumps_stay_right_across_open_ground(walls):
    rng = np.random.default_rng(0)
    grid = twin = sw.Grid(rng.random((170, 300)) >= walls).prepare()
    for _ in range(12):
        grid, twin = edit_both(rng, grid, twin, [1])
        for start, goal in np.reshape(some_floor(rng, twin, 40), (-1, 2, 2)).tolist():
            ours, fresh = sw.find_path(grid, start, goal), sw.find_path(twin, start, goal)
            assert (ours, ours.expanded) == (fresh, fresh.expanded)


@pytest.mark.parametrize(
    ("cells", "options", "text"),
    [
        ((2, 0), {}, ".3.\n.~."),
        ((1, 0), {}, ".3#\n.~."),
        ((1, 0), {"cost": 1}, "..#\n.~."),
        ((1, 0), {"passable": False}, ".##\n.~."),
        ((1, 0), {"cost": math.inf}, ".##\n.~."),
        ((0, 0), {"passable": False, "transparent": True}, "~3#\n.~."),
        ([(0, 0), (1, 1)], {"cost": [2, 5]}, "23#\n.5."),
        ([(0, 0), (0, 0)], {"passable": [True, False]}, "#3#\n.~."),
        ([], {}, ".3#\n.~."),
    ],
)
def test_options_make_floor_walls_and_chasms(cells, options, text):
    edited = GRID.with_cells(cells, **options)
    assert edited == pickle.loads(pickle.dumps(edited)) == sw.Grid.from_text(text)
    assert not edited.cost.flags.writeable


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ((3, 0), {}, r"cells \(3, 0\) is outside"),
        ([(0, 0), (0, -1)], {}, r"cells\[1\] = \(0, -1\) is outside"),
        ((0.5, 0), {}, "not a cell"),
        ((0, 0), {"cost": 0}, r"cell \(0, 0\) costs 0"),
        ((0, 0), {"cost": math.nan}, "costs nan"),
        ((0, 0), {"cost": 1e301}, "at most 1e300"),
        ((0, 0), {"cost": [1, 2]}, "one for each of the 1 cells"),
        ((0, 0), {"passable": 5}, "give costs as cost="),
        ((0, 0), {"transparent": False}, "passable but not transparent"),
    ],
)
def test_bad_edits_are_explained(cells, options, message):
    with pytest.raises(ValueError, match=message):
        GRID.with_cells(cells, **options)


def test_a_match_on_an_edited_and_prepared_map_is_the_match_on_a_fresh_one():
    city = sw.Grid.load("city")
    floor = np.argwhere(city.passable.T)
    edited = city.with_cells(floor[::5], cost=3).with_cells(floor[7::90], passable=False).prepare()
    settings = {"swarm.strategy": "astar"}
    ours, fresh = (
        sw.Match(sw.Scenario.load("hunt").replace(settings | {"map": grid}))
        for grid in (edited, rebuilt(edited))
    )
    ours.step(200)
    fresh.step(200)
    for column in ("state_hash", "swarm.nodes_expanded"):
        assert ours.metrics[column] == fresh.metrics[column]
    assert (ours.positions == fresh.positions).all()


def toggle(grid, times):
    for index in range(times):
        grid = grid.with_cells((1 + index % 29, 1 + index % 23), passable=index % 3 > 0)
        path = sw.find_path(grid, (0, 0), (5, 0))
    return grid, path


@pytest.mark.slow
@pytest.mark.memory
@both_engines
def test_ten_thousand_edits_take_no_more_memory_than_ten(weighted):
    few, many = (traced(lambda n=n: toggle(scattered(128, weighted), n)) for n in (10, 10_000))
    assert many.peak < 1.02 * few.peak
    grid = scattered(8, weighted)
    assert_no_leak(lambda: toggle(grid, 3)[0].passable, grid, times=2_000)
    assert_no_leak(lambda: toggle(rebuilt(grid), 5), times=500)


@both_engines
def test_an_edit_in_a_loop_allocates_next_to_nothing(weighted):
    grids = [toggle(scattered(256, weighted), 5)[0]]
    assert traced(lambda: toggle(grids.pop(), 20)).peak < 256**2


@pytest.mark.threads
@both_engines
def test_threads_may_edit_and_search_one_family(weighted):
    def work(grid, seed):
        rng, found = np.random.default_rng(seed), []
        for cell in rng.integers(1, 39, (150, 2)).tolist():
            edited = grid.with_cells(cell, passable=False).with_cells(cell[::-1])
            found.append(sw.find_path(edited, (0, 0), cell, nearest=True))
            found.append(sw.find_path(grid, (0, 0), cell, nearest=True))
        return found

    shared = scattered(40, weighted).with_cells((0, 1))
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(work, [shared] * 3, range(3)))
    assert found == [work(scattered(40, weighted), seed) for seed in range(3)]


@pytest.mark.slow
def test_ctrl_c_stops_a_large_edit():
    grid = sw.Grid(np.ones((2000, 2000), bool)).prepare()
    cells = np.tile((1000, 1000), (3900, 1))
    with stopped_by_ctrl_c():
        while True:
            grid.with_cells(cells, passable=np.arange(len(cells)) % 2)
    assert sw.find_path(grid.with_cells((1, 0), passable=False), (0, 0), (2, 0)).cost == 4


@in_own_process
@pytest.mark.slow
def test_an_edit_that_runs_out_of_memory_leaves_the_grid_usable():
    grid = sw.Grid(np.ones((3000, 3000), bool)).prepare()
    for megabytes in (4, 30, 120):  # too little for the terrain, the jumps, and the costs
        with spare_memory(megabytes), pytest.raises(MemoryError):
            grid.with_cells((1, 0), cost=9)
    assert sw.find_path(grid.with_cells((1, 0), passable=False), (0, 0), (2, 0)).cost == 4
