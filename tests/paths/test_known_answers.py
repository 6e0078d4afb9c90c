import copy
import math
import pickle

import numpy as np
import pytest

import swarmai as sw
from tests.paths.reference import check_route

METHODS = ["auto", "astar", "jps"]


def open_grid(width, height):
    return sw.Grid(np.ones((height, width), bool))


def weighted(costs):
    return sw.Grid(np.ones(np.shape(costs), bool), cost=costs)


@pytest.mark.parametrize("method", METHODS)
def test_a_straight_route_is_straight(method):
    path = sw.find_path(open_grid(5, 3), (0, 1), (4, 1), method=method)
    assert path.cells.tolist() == [[x, 1] for x in range(5)]
    assert path.cost == 4


@pytest.mark.parametrize("method", METHODS)
def test_a_diagonal_costs_root_two(method):
    path = sw.find_path(open_grid(3, 3), (0, 0), (2, 1), method=method)
    assert path.cost == pytest.approx(1 + math.sqrt(2), rel=1e-15)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("text", "goal"), [(".#.", (2, 0)), (".~.", (2, 0)), (".#\n#.", (1, 1))])
def test_no_route_crosses_a_wall_a_chasm_or_a_corner(text, goal, method):
    grid = sw.Grid.from_text(text)
    assert sw.find_path(grid, (0, 0), goal, method=method) is None
    assert sw.path_costs(grid, (0, 0), goal, method=method).tolist() == [math.inf]
    assert sw.distance_field(grid, goal)[0, 0] == math.inf


@pytest.mark.parametrize(
    ("grid", "method"), [(open_grid(1, 1), method) for method in METHODS] + [(weighted([[2, 3]]), "auto")]
)
def test_a_route_to_the_start_is_one_cell(grid, method):
    path = sw.find_path(grid, (0, 0), (0, 0), method=method)
    assert (path.cells.tolist(), path.cost, path.expanded) == ([[0, 0]], 0, 0)


@pytest.mark.parametrize(
    ("costs", "goal", "expected"),
    [
        ([[1] * 5, [0.1] * 5], (4, 0), 1.5),
        ([[1, 2, 1, 1], [1, 1, 1, 1]], (3, 0), 4),
        ([[7, 1, 3]], (2, 0), 4),
        ([[1, math.inf, 1], [1, 1, 1]], (2, 0), 4),
        ([[2.5] * 3], (2, 0), 5),
    ],
)
def test_a_step_costs_the_cell_entered(costs, goal, expected):
    grid = weighted(costs)
    assert sw.find_path(grid, (0, 0), goal, diagonal=False).cost == pytest.approx(expected, rel=1e-15)
    assert sw.distance_field(grid, goal, diagonal=False)[0, 0] == pytest.approx(expected, rel=1e-15)


def test_a_field_measures_to_the_nearest_goal_and_never_changes():
    grid = open_grid(5, 1)
    field = sw.distance_field(grid, [(0, 0), (4, 0), (0, 0)])
    sw.distance_field(grid, (2, 0))
    sw.find_path(grid, (0, 0), (4, 0))
    assert field.tolist() == [[0, 1, 2, 1, 0]]


@pytest.mark.parametrize("grid", [open_grid(2, 2), weighted([[1, 2], [3, 4]])])
def test_no_goals_and_no_pairs_are_allowed(grid):
    assert np.isposinf(sw.distance_field(grid, [])).all()
    assert sw.path_costs(grid, [], []).shape == (0,)
    assert sw.path_costs(grid, [], (0, 0)).shape == (0,)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("width", "height"), [(8192, 2), (2, 8192), (400, 300)])
def test_routes_may_be_longer_than_any_one_jump(width, height, method):
    grid, goal = open_grid(width, height), (width - 1, height - 1)
    path = sw.find_path(grid, (0, 0), goal, method=method)
    check_route(grid, path, (0, 0), goal)
    assert path.cost == pytest.approx(abs(width - height) + math.sqrt(2) * min(goal), rel=1e-15)


@pytest.mark.parametrize("diagonal", [False, True])
def test_astar_expands_only_its_route_on_open_ground(diagonal):
    path = sw.find_path(open_grid(90, 60), (80, 3), (2, 50), diagonal=diagonal, method="astar")
    assert path.expanded == len(path.cells) - 1


@pytest.mark.parametrize("cost", [1, 3])
def test_auto_jumps_wherever_floor_costs_the_same(cost):
    grid = weighted(np.full((50, 50), cost))
    auto, astar, jps = (sw.find_path(grid, (0, 0), (49, 20), method=method) for method in METHODS)
    assert auto.expanded == jps.expanded < astar.expanded


def test_a_path_is_a_constant_value():
    path = sw.find_path("city", (0, 0), (47, 35))
    for twin in (path, pickle.loads(pickle.dumps(path)), copy.deepcopy(path)):
        assert (twin, hash(twin), twin.expanded) == (path, hash(path), path.expanded)
        with pytest.raises(ValueError, match="read-only"):
            twin.cells[0] = 1
        with pytest.raises(AttributeError):
            twin.cost = 0
    assert path != sw.find_path("city", (47, 35), (0, 0))
