"""Fields of view, edits and what follows a route, on one thread, through the Python API.

Figures for 512² are geometric means over the five Moving AI maps of that size, and 256² is the top left
quarter of each. Fields of view are from 50 random floor cells. tcod's symmetric shadowcasting has its array
ready, and sees more than we do, because its lines may graze a wall; it is checked for that. Its time grows
with the map whatever the radius, so on 512² it also gets a row in which it is given only the square in range.

An edit walls up one random floor cell, and then finds a route of about ten steps near it. Each of 50 edits
builds on the last, and the grid before it is dropped. The other side makes a new `Grid` from arrays, and
must give the same costs.
"""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import tcod.constants
import tcod.map

import swarmai as sw

from .harness import Row, best_times, duration, require
from .problems import NOTE as NOTE
from .problems import Cell, Problems, Times, all_problems, comparison, is_large, with_costs

CALLS = 50

Edit = tuple[Cell, Cell, Cell]  # the new wall, and a start and a goal


def random_floor(grid: sw.Grid) -> list[Cell]:
    cells = np.random.default_rng(0).choice(np.argwhere(grid.passable.T), CALLS, replace=False)
    return [(x, y) for x, y in cells.tolist()]


def against_tcod(grid: sw.Grid, radius: int | None, *, cropped: bool = False) -> Times:
    origins, clear = random_floor(grid), np.array(grid.transparent)
    algorithm = tcod.constants.FOV_SYMMETRIC_SHADOWCAST

    def ours(x: int, y: int) -> np.ndarray:
        return grid.field_of_view((x, y), radius=radius)

    def whole(x: int, y: int) -> np.ndarray:
        return tcod.map.compute_fov(clear, (y, x), radius or 0, algorithm=algorithm)

    def in_square(x: int, y: int) -> np.ndarray:
        left, top, seen = max(x - radius, 0), max(y - radius, 0), np.zeros(clear.shape, bool)
        square = slice(top, y + radius + 1), slice(left, x + radius + 1)
        seen[square] = tcod.map.compute_fov(clear[square], (y - top, x - left), radius, algorithm=algorithm)
        return seen

    def look_from_each(look: Callable[[int, int], np.ndarray]) -> None:
        for x, y in origins:
            look(x, y)

    peer, counts = in_square if cropped else whole, np.zeros(3)
    for origin in origins:
        a, b = ours(*origin) & clear, peer(*origin) & clear
        counts += [np.count_nonzero(seen) for seen in (a, b, a & b)]
    require(counts[2] > 0.95 * counts[0] and counts[2] > 0.4 * counts[1], "field of view")
    times = best_times(partial(look_from_each, ours), partial(look_from_each, peer))
    return [seconds / CALLS for seconds in times]


def random_edits(grid: sw.Grid) -> list[Edit]:
    walls = random_floor(grid)
    last = grid.with_cells(walls, passable=False)
    edits = []
    for x, y in walls:
        window = sw.Grid(last.passable[max(y - 12, 0) : y + 13, max(x - 12, 0) : x + 13])
        floor, corner = np.argwhere(window.passable.T), np.array([max(x - 12, 0), max(y - 12, 0)])
        start = floor[np.abs(floor + corner - (x, y)).sum(axis=1).argmin()]
        goal = floor[np.abs(sw.distance_field(window, start).T[window.passable.T] - 10).argmin()]
        edits.append(((x, y), tuple((start + corner).tolist()), tuple((goal + corner).tolist())))
    return edits


def against_new_grid(first: sw.Grid, *, weighted: bool, kept: bool = False) -> Times:
    edits, cost = random_edits(first), np.array(first.cost) if weighted else None

    def ours() -> list[float]:
        grid, costs, history = first, [], []
        for wall, start, goal in edits:
            grid = grid.with_cells(wall, passable=False)
            costs.append(sw.find_path(grid, start, goal).cost)
            history += [grid] * kept
        return costs

    fresh_costs = []

    def afresh() -> None:
        passable = np.array(first.passable)
        for (x, y), start, goal in edits:
            passable[y, x] = False
            fresh_costs.append(sw.find_path(sw.Grid(passable, cost=cost), start, goal).cost)

    times = best_times(ours, rounds=3) + best_times(afresh, rounds=1)
    require(ours() == fresh_costs, "routes after edits")
    return [seconds / CALLS for seconds in times]


def following_rows(maps: list[Problems]) -> Iterator[Row]:
    def pull_taut(paths: list[sw.Path]) -> None:
        for path in paths:
            path.waypoints()

    flows, pulls = [], []
    for problems in maps:
        paths = [sw.find_path(problems.grid, *ends) for ends in problems.ends]
        flows += best_times(partial(sw.flow_field, problems.grid, problems.ends[-1][1]))
        pulls.append(best_times(partial(pull_taut, paths))[0] / len(paths))
    yield Row("flow_field, 512²", duration(statistics.geometric_mean(flows)))
    yield Row(
        "waypoints, 512², for the routes of the paths benchmark", duration(statistics.geometric_mean(pulls))
    )


def run() -> Iterator[Row]:
    maps = [problems for problems in all_problems() if is_large(problems.grid)]
    large = [problems.grid for problems in maps]
    for name, grids in (("city", [sw.Grid.load("city")]), ("512²", large)):
        for reach, radius in (("radius 20", 20), ("unlimited", None)):
            times = [against_tcod(grid, radius) for grid in grids]
            yield comparison(f"Field of view, {name}, {reach}", "tcod", times, 1.5)
    times = [against_tcod(grid, 20, cropped=True) for grid in large]
    yield comparison("Field of view, 512², radius 20", "tcod on the square in range", times, None)
    work = "Change a cell and find a short route"
    for name, grids in (("256²", [sw.Grid(grid.passable[:256, :256]) for grid in large]), ("512²", large)):
        times = [against_new_grid(grid, weighted=False) for grid in grids]
        yield comparison(f"{work}, {name}", "a new Grid", times, 20)
        times = [against_new_grid(with_costs(grid), weighted=True) for grid in grids]
        yield comparison(f"{work}, {name}, with costs", "a new Grid", times, 20)
    times = [against_new_grid(large[0], weighted=False, kept=True)]
    yield comparison(f"{work}, one 512² map, keeping every grid", "a new Grid", times, None)
    yield from following_rows(maps)
