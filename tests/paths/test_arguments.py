import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from swarmai import _core

GRID = sw.Grid.from_text("..#.\n.~..\n....")

CALLS = {
    "start": lambda cell: sw.find_path(GRID, cell, (0, 0)),
    "goal": lambda cell: sw.find_path(GRID, (0, 0), cell),
    "starts": lambda cell: sw.path_costs(GRID, cell, (0, 0)),
    "goals": lambda cell: sw.distance_field(GRID, cell),
}

LAYOUTS = {
    "sliced": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "Fortran": np.asfortranarray,
    "broadcast": lambda array: np.broadcast_to(array, (3, *array.shape))[1],
    "read-only": lambda array: np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape),
    "byte-swapped": lambda array: array.astype(">i4"),
    "uint8": lambda array: array.astype(np.uint8),
    "uint64": lambda array: array.astype(np.uint64),
    "float32": lambda array: array.astype(np.float32),
    "list": lambda array: array.tolist(),
    "NumPy scalars": tuple,
    "pandas": lambda array: pd.DataFrame(array) if array.ndim == 2 else pd.Series(array, index=["x", "y"]),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(
    "cell", [(2, 0), (1, 1), (4, 0), (0, 3), (-1, 0), (0, -1), (2**32, 0), (6, 0), (0.5, 1.0)]
)
def test_a_cell_that_is_not_floor_is_named(name, cell):
    for given_as in (cell, np.array(cell), tuple(np.array(cell))):
        with pytest.raises(ValueError, match=re.escape(f"{name} {cell}")):
            CALLS[name](given_as)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("cell", [(math.nan, 0), (0, 0, 0), None, "ab", (True, False), (2**70, 0), 3])
def test_what_is_not_a_cell_is_refused(name, cell):
    with pytest.raises((ValueError, TypeError), match=name):
        CALLS[name](cell)


@pytest.mark.parametrize("cost", [0, -1, math.nan, 1e308])
def test_a_cost_must_be_positive_and_safe_to_add(cost):
    with pytest.raises(ValueError, match="cost"):
        sw.find_path(sw.Grid([[1, 1]], cost=[[1, cost]]), (0, 0), (1, 0))


@pytest.mark.parametrize("function", [sw.find_path, sw.path_costs])
@pytest.mark.parametrize(
    ("grid", "options", "error", "message"),
    [
        (GRID, {"method": "A*"}, ValueError, "unknown method"),
        (GRID, {"method": np.array(["auto", "jps"])}, ValueError, "unknown method"),
        (GRID, {"method": "jps", "diagonal": False}, ValueError, "needs diagonal=True"),
        (sw.Grid.from_text("12"), {"method": "jps"}, ValueError, "cost the same"),
        (GRID, {"diagonal": "no"}, TypeError, "True or False"),
        ([[1, 1]], {}, TypeError, "expected a Grid"),
    ],
)
def test_bad_options_are_explained(function, grid, options, error, message):
    with pytest.raises(error, match=message):
        function(grid, (0, 0), (1, 0), **options)


def test_starts_and_goals_must_pair_up():
    with pytest.raises(ValueError, match="2 starts and 3 goals"):
        sw.path_costs(GRID, [(0, 0)] * 2, [(0, 0)] * 3)
    with pytest.raises(ValueError, match="workers must be at least 1"):
        sw.path_costs(GRID, (0, 0), (0, 0), workers=0)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_the_result_of_a_plain_array(layout):
    starts, goals = np.array([[0, 0], [3, 0], [1, 2]]), np.array([[3, 1], [0, 2], [1, 0]])
    assert sw.find_path(GRID, layout(starts[1]), layout(goals[1])) == sw.find_path(GRID, (3, 0), (0, 2))
    assert (sw.path_costs(GRID, layout(starts), layout(goals)) == sw.path_costs(GRID, starts, goals)).all()
    assert (sw.distance_field(GRID, layout(goals)) == sw.distance_field(GRID, goals)).all()


def test_numpy_options_count_as_plain_ones():
    assert sw.find_path(GRID, (3, 0), (2, 2), diagonal=np.True_, method=np.str_("jps")).cost < 3
    assert sw.find_path(GRID, (3, 0), (2, 2), diagonal=np.False_).cost == 3


junk = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.integers() | st.floats() | st.just("01"),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=6,
)


@given(name=st.sampled_from(list(CALLS)), value=junk)
def test_anything_gives_an_answer_or_an_error_that_names_the_argument(name, value):
    try:
        CALLS[name](value)
    except (ValueError, TypeError) as error:
        message = str(error)
    else:
        assert all(GRID.passable[y, x] for x, y in np.array(value).astype(int).reshape(-1, 2))
        return
    assert name in message


def test_the_core_checks_what_memory_safety_needs():
    core, inside, outside = GRID._core, np.zeros((1, 2), np.int32), np.full((1, 2), 99, np.int32)
    with pytest.raises(ValueError, match="out of range"):
        _core.path_costs(core, inside, outside, True, False, np.empty(1))
    with pytest.raises(ValueError, match="out of range"):
        _core.distance_field(core, outside, True, np.empty((3, 4)))
    with pytest.raises(ValueError, match="out of range"):
        _core.find_path(sw.Grid.from_text("12")._core, (0, 0), (1, 0), True, True)
    with pytest.raises(ValueError, match="out of range"):
        _core.Grid(GRID.passable, GRID.passable, np.full((3, 4), np.nan))
    with pytest.raises(TypeError, match="shape"):
        _core.distance_field(core, inside, True, np.empty((3, 3)))
    with pytest.raises(TypeError, match="core grid"):
        _core.find_path(GRID, (0, 0), (1, 0), True, False)


@pytest.mark.parametrize(("goal", "advice"), [((35, 47), r"cells are \(x, y\)"), ((46.5, 35.5), "astype")])
def test_a_likely_slip_in_a_cell_gets_advice(goal, advice):
    with pytest.raises(ValueError, match=advice):
        sw.find_path("city", (0, 0), goal)
