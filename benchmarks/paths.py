"""Routes and distance fields, on one thread, through the Python API.

Route figures are geometric means over the seven Moving AI maps that are above 100 cells in both directions.
Each map gives 24 problems, spread evenly through its `.scen` file from the shortest to the longest, and each
side makes one call for each problem and returns the whole route. Both sides are set up beforehand, and our
set-up is listed apart. Every route is checked: ours and w9-pathfinding's against the published length,
4-connected ones against each other, and pyastar2d's diagonal ones for being unbroken and on the floor. With
diagonals pyastar2d solves an easier problem: its diagonal steps cost 1 and may cut corners.

The rows with costs give each cell a random cost from 1 to 10, and use the five 512×512 maps. Unless marked,
their routes are 4-connected, which is where the peers solve our problem. The peer is the faster on each map
of pyastar2d and dijkstra3d's bidirectional search.

Distance fields are from one goal on the same five maps, and 8-connected unless marked. SciPy's Dijkstra has a
prebuilt graph. dijkstra3d works in float32 and cuts corners, and its `distance_field` gives diagonal steps
length 1, so its 8-connected fields are checked only for being no higher than ours. Without costs, the faster
of that and its `euclidean_distance_field` counts. Memory is all that tracemalloc sees a grid gain, beyond its
terrain, from a route by each method that applies and a distance field.
"""

import math
import statistics
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import dijkstra3d
import numpy as np
import pyastar2d
from scipy.sparse.csgraph import dijkstra
from w9_pathfinding import envs, pf

import swarmai as sw

from .harness import Row, best_times, duration, require
from .problems import NOTE as NOTE
from .problems import (
    PROBLEMS,
    Cell,
    Problems,
    Times,
    all_problems,
    comparison,
    is_large,
    reverse_graph,
    with_costs,
)

ROUNDS = 3


def our_routes(grid: sw.Grid, problems: Problems, **options: object) -> list[sw.Path]:
    return [sw.find_path(grid, start, goal, **options) for start, goal in problems.ends]


def per_route(*contenders: Callable[[], object]) -> Times:
    return [seconds / PROBLEMS for seconds in best_times(*contenders, rounds=ROUNDS)]


def against_pyastar2d(problems: Problems, *, diagonal: bool) -> Times:
    grid = problems.grid
    weights = grid.cost.astype(np.float32)

    def peer() -> list[np.ndarray]:
        return [pyastar2d.astar_path(weights, a[::-1], b[::-1], diagonal) for a, b in problems.ends]

    ours = partial(our_routes, grid, problems, diagonal=diagonal, method="astar")
    for path, theirs, length in zip(ours(), peer(), problems.lengths, strict=True):
        require(np.array_equal(theirs[[0, -1], ::-1], path.cells[[0, -1]]), "the ends of a route")
        their_cost = grid.cost[tuple(theirs[1:].T)].sum()
        if diagonal:
            require(abs(path.cost - length) < 0.01, "our A*")
            require(their_cost < math.inf and np.abs(np.diff(theirs, axis=0)).max() == 1, "pyastar2d")
        else:
            require(math.isclose(path.cost, their_cost, rel_tol=1e-4), "4-connected A*")
    return per_route(ours, peer)


def with_costs_against_both(problems: Problems) -> tuple[Times, Times]:
    """The times of plain routes and of prepared ones."""
    plain, prepared = with_costs(problems.grid), with_costs(problems.grid).prepare()
    by_row = plain.cost.astype(np.float32)
    by_column = by_row.T  # indexed [x, y], in the Fortran order that dijkstra3d needs no copy of

    def astar() -> list[np.ndarray]:
        return [pyastar2d.astar_path(by_row, a[::-1], b[::-1])[:, ::-1] for a, b in problems.ends]

    def both_ways() -> list[np.ndarray]:
        return [
            dijkstra3d.dijkstra(by_column, a, b, connectivity=4, bidirectional=True) for a, b in problems.ends
        ]

    ours = [partial(our_routes, grid, problems, diagonal=False) for grid in (plain, prepared)]
    for path, guided, *theirs in zip(ours[0](), ours[1](), astar(), both_ways(), strict=True):
        require(math.isclose(path.cost, guided.cost, rel_tol=1e-12), "prepared route")
        for route in theirs:
            require(
                math.isclose(path.cost, plain.cost.T[tuple(route[1:].T)].sum(), rel_tol=0.01),
                "a peer's route",
            )
    plain_time, prepared_time, *peer_times = per_route(*ours, astar, both_ways)
    return [plain_time, min(peer_times)], [prepared_time, min(peer_times)]


def diagonals_with_costs(problems: Problems) -> Times:
    """Its diagonal steps cost what straight ones do and cut corners, so its routes need only be unbroken."""
    plain, prepared = with_costs(problems.grid), with_costs(problems.grid).prepare()
    costs = plain.cost.astype(np.float32).T

    def peer() -> list[np.ndarray]:
        return [
            dijkstra3d.dijkstra(costs, a, b, connectivity=8, bidirectional=True) for a, b in problems.ends
        ]

    ours = partial(our_routes, prepared, problems)
    for path, guided, theirs in zip(our_routes(plain, problems), ours(), peer(), strict=True):
        require(math.isclose(path.cost, guided.cost, rel_tol=1e-12), "prepared route")
        require(np.abs(np.diff(theirs.astype(int), axis=0)).max() == 1, "dijkstra3d's route")
    return per_route(ours, peer)


def against_w9(problems: Problems) -> Times:
    world = envs.Grid(
        np.where(problems.grid.passable, 1, -1).tolist(),
        diagonal_movement=envs.DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    finder = pf.AStar(world)

    def peer() -> list[list[Cell]]:
        return [finder.find_path(start, goal) for start, goal in problems.ends]

    ours = partial(our_routes, problems.grid, problems)
    for path, theirs, length in zip(ours(), peer(), problems.lengths, strict=True):
        require(abs(path.cost - length) < 0.01, "find_path")
        require(abs(world.calculate_cost(theirs) - length) < 0.01, "w9-pathfinding")
    return per_route(ours, peer)


def against_scipy(grid: sw.Grid, goal: Cell) -> Times:
    ours = partial(sw.distance_field, grid, goal)
    peer = partial(dijkstra, reverse_graph(grid), indices=goal[1] * grid.width + goal[0])
    require(np.allclose(ours().ravel(), peer(), rtol=1e-12, atol=0), "distance field")
    return best_times(ours, peer, rounds=ROUNDS)


def against_dijkstra3d(grid: sw.Grid, goal: Cell, *, diagonal: bool = True) -> Times:
    ours = partial(sw.distance_field, grid, goal, diagonal=diagonal)
    costs = grid.cost.astype(np.float32).T
    peers = [partial(dijkstra3d.distance_field, costs, goal, connectivity=8 if diagonal else 4)]
    if grid.cost.max(where=grid.passable, initial=1) == 1:
        peers.append(partial(dijkstra3d.euclidean_distance_field, np.array(grid.passable).T, goal))
    field = ours()
    reached = np.isfinite(field)
    # Its routes lead away from the goal, so they pay for the other end.
    expected = field[reached] + grid.cost[reached] - grid.cost[goal[::-1]]
    for peer in peers:
        excess = peer().T[reached] - expected
        require((excess if diagonal else abs(excess)).max() < 1, "dijkstra3d's field")
    our_time, *peer_times = best_times(ours, *peers, rounds=ROUNDS)
    return [our_time, min(peer_times)]


def speed_rows(maps: list[Problems]) -> Iterator[Row]:
    times: dict[tuple[str, str, float | None], list[Times]] = defaultdict(list)
    for problems in maps:
        grid, weighted, goal = problems.grid, with_costs(problems.grid), problems.ends[-1][1]
        times["A*, 4-connected", "pyastar2d", 8].append(against_pyastar2d(problems, diagonal=False))
        times["A*, 8-connected", "pyastar2d", 3].append(against_pyastar2d(problems, diagonal=True))
        times["find_path, auto, 8-connected", "w9-pathfinding", 30].append(against_w9(problems))
        if is_large(grid):
            plain, prepared = with_costs_against_both(problems)
            times["Route with costs, 512²", "pyastar2d or dijkstra3d", None].append(plain)
            times["Route with costs, 512², prepared", "pyastar2d or dijkstra3d", 6].append(prepared)
            times["Route with costs, 512², prepared, 8-connected", "dijkstra3d", 8].append(
                diagonals_with_costs(problems)
            )
            times["Distance field, 512²", "SciPy", 8].append(against_scipy(grid, goal))
            times["Distance field, 512²", "dijkstra3d", 10].append(against_dijkstra3d(grid, goal))
            times["Distance field, 512², with costs", "SciPy", None].append(against_scipy(weighted, goal))
            times["Distance field, 512², with costs", "dijkstra3d", 3].append(
                against_dijkstra3d(weighted, goal)
            )
            straight = against_dijkstra3d(weighted, goal, diagonal=False)
            times["Distance field, 512², with costs, 4-connected", "dijkstra3d", None].append(straight)
    for (work, peer, at_least), measured in times.items():
        yield comparison(work, peer, measured, at_least)


def preparation_rows(maps: list[Problems]) -> Iterator[Row]:
    grids = [with_costs(problems.grid) for problems in maps if is_large(problems.grid)]
    seconds = max(best_times(grid.prepare, rounds=1)[0] for grid in grids)
    yield Row("prepare, 512², with costs, the slowest map", duration(seconds), "", seconds, " s", at_most=1)
    grid = with_costs(grids[0])
    grid.visible((0, 0), (0, 0))  # builds the terrain
    tracemalloc.start()
    grid.prepare()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row(
        "prepare, 512², peak memory", f"{peak / 1e6:.1f} MB", "", peak / 512**2, " bytes a cell", at_most=80
    )


def set_up_rows(maps: list[Problems]) -> Iterator[Row]:
    def first_route(problems: Problems, method: str) -> None:
        start = problems.ends[0][0]
        sw.find_path(sw.Grid(problems.grid.passable), start, start, method=method)

    for method in ("astar", "jps"):
        times = [best_times(partial(first_route, problems, method))[0] for problems in maps]
        yield Row(
            f"Set-up from an array, once for a grid, {method}", duration(statistics.geometric_mean(times))
        )
    city, calls = sw.Grid.load("city"), 10_000
    (seconds,) = best_times(lambda: [sw.find_path(city, (0, 0), (1, 0)).cost for _ in range(calls)])
    yield Row("find_path, one step (the cost of a call)", duration(seconds / calls))


def memory_row(work: str, grid: sw.Grid, start: Cell, goal: Cell) -> Row:
    grid.visible(start, goal)  # builds the terrain
    tracemalloc.start()
    for method in ("astar", "auto"):
        sw.find_path(grid, start, goal, method=method)
    sw.distance_field(grid, goal)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return Row(work, f"{kept / 1e6:.1f} MB", "", kept / grid.passable.size, " bytes a cell", at_most=40)


def run() -> Iterator[Row]:
    maps = all_problems()
    yield from speed_rows(maps)
    yield from preparation_rows(maps)
    yield from set_up_rows(maps)
    grid, ends = maps[0].grid, maps[0].ends[-1]
    yield memory_row("Search memory, 512², jump table included", sw.Grid(grid.passable), *ends)
    yield memory_row("Search memory, 512², with costs", with_costs(grid), *ends)
