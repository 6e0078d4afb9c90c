import base64
import copy
import io
import json
import pickle
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import given
from PIL import Image, ImageColor

import swarmai as sw
from swarmai._base.colors import CHASM, FLOOR, WALL
from swarmai._formats.maps import grid_from_document, grid_to_document
from swarmai._kernels.grid import as_grid, floor_cell, floor_cells
from tests.maps.strategies import grids
from tests.resources import assert_no_leak

SMALL = sw.Grid.from_text("..#\n.~3")

LAYOUTS = {
    "sliced": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "fortran": np.asfortranarray,
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "byte-swapped": lambda a: a.astype(">f8"),
    "uint8": lambda a: a.astype(np.uint8),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "objects": lambda a: a.astype(object),
    "lists": lambda a: a.tolist(),
    "pandas": pd.DataFrame,
    "nullable": lambda a: pd.DataFrame(a).convert_dtypes(),
}


def test_text_gives_floor_walls_chasms_and_costs():
    assert (SMALL.width, SMALL.height) == (3, 2)
    assert SMALL.passable.tolist() == [[True, True, False], [True, False, True]]
    assert SMALL.transparent.tolist() == [[True, True, False], [True, True, True]]
    assert SMALL.cost.tolist() == [[1, 1, np.inf], [1, np.inf, 3]]


def test_text_may_be_an_indented_block():
    assert sw.Grid.from_text("\n    ..#  \r\n\n    .~3\n    ") == SMALL


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_array_gives_what_a_plain_copy_gives(layout):
    cost = np.array([[1, 1, 1], [1, 1, 3]])
    assert sw.Grid(layout(SMALL.passable), cost=layout(cost), transparent=layout(SMALL.transparent)) == SMALL
    cells = floor_cells(SMALL, "goals", layout(np.array([[1, 0], [2, 1]])))
    assert (cells.tolist(), cells.dtype, cells.flags.c_contiguous) == ([[1, 0], [2, 1]], np.int32, True)
    assert sw.Grid.from_text("..#\n...").visible(*np.asarray(layout(np.array([[0, 0], [2, 1]]))))


def test_broadcast_arrays_and_untidy_booleans_work():
    row = sw.Grid(np.broadcast_to([True, False], (2, 2)), cost=np.broadcast_to(2, (2, 2)))
    assert row == sw.Grid.from_text("2#\n2#")
    assert sw.Grid(np.array([[2, 0]], np.uint8).view(bool)) == sw.Grid.from_text(".#")


def test_an_infinite_cost_is_a_wall_and_costs_under_walls_are_ignored():
    assert sw.Grid([[1, 1, 0]], cost=[[1, np.inf, np.nan]]) == sw.Grid.from_text(".##")


@pytest.mark.parametrize("cost", [0, -1, np.nan, -np.inf, 1e301])
def test_a_bad_cost_names_its_cell(cost):
    with pytest.raises(ValueError, match=r"cell \(1, 0\) costs"):
        sw.Grid([[1, 1]], cost=[[1, cost]])


@pytest.mark.parametrize(
    ("passable", "options", "error", "message"),
    [
        ([1, 1], {}, ValueError, r"shape \(height, width\)"),
        ([[]], {}, ValueError, "not 0 × 1"),
        ([[1, 1], [1]], {}, ValueError, "regular array"),
        ([[1, 5]], {}, ValueError, r"cell \(1, 0\) is 5.*cost="),
        ([[1, np.nan]], {}, ValueError, r"cell \(1, 0\) is nan"),
        ([["."]], {}, TypeError, "real numbers"),
        ("city", {}, TypeError, "Grid.load"),
        ([[1, 1]], {"cost": [[1], [1]]}, ValueError, r"shape, \(1, 2\), not \(2, 1\)"),
        ([[1, 1]], {"transparent": [[1, 0]]}, ValueError, r"cell \(1, 0\) is passable but not transparent"),
        (np.broadcast_to(True, (10**6, 10**6)), {}, ValueError, "8,192 cells a side"),
    ],
)
def test_bad_arrays_are_refused(passable, options, error, message):
    with pytest.raises(error, match=message):
        sw.Grid(passable, **options)


def test_a_grid_never_changes():
    passable, cost = np.ones((2, 2), bool), np.full((2, 2), 2.0)
    grid = sw.Grid(passable, cost=cost)
    passable[0, 0], cost[0, 1] = False, 9
    grid.__init__([[0]])
    for array in (grid.passable, grid.transparent, grid.cost):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(AttributeError, match="never changes"):
        grid.cost = cost
    assert grid == sw.Grid.from_text("22\n22")


def test_grids_differ_by_shape_terrain_and_cost():
    texts = ["..", ".\n.", ".#", ".~", ".2", ".3"]
    for one in texts:
        for other in texts:
            assert (sw.Grid.from_text(one) == sw.Grid.from_text(other)) == (one == other)
    assert len({sw.Grid([[1, 1]]), sw.Grid([[1, 1]], cost=[[1, 1]])}) == 1
    assert SMALL != "..#\n.~3"


@given(grids())
def test_every_kind_of_copy_is_equal(grid):
    assert grid._core is grid._core
    document = grid_to_document(grid)
    for other in (
        pickle.loads(pickle.dumps(grid)),
        copy.deepcopy(grid),
        sw.Grid(grid.passable, cost=grid.cost, transparent=grid.transparent),
        grid_from_document(json.loads(json.dumps(document, allow_nan=False))),
        grid_from_document(tomllib.loads(tomli_w.dumps(document))),
    ):
        assert (other, hash(other)) == (grid, hash(grid))
        assert not other.passable.flags.writeable


def test_a_document_has_costs_only_if_needed():
    assert grid_to_document(sw.Grid.from_text(".#\n~.")) == {"rows": [".#", "~."]}


@pytest.mark.parametrize(
    "document",
    [
        None,
        {},
        {"rows": ".."},
        {"rows": []},
        {"rows": [1]},
        {"rows": ["..", "."]},
        {"rows": [".\n."]},
        {"rows": [".."], "cost": [[1]]},
        {"rows": [".."], "cost": [[1, 0]]},
        {"rows": [".2"], "cost": [[1, 3]]},
    ],
)
def test_a_bad_document_is_refused(document):
    with pytest.raises(ValueError, match=r"map|cost"):
        grid_from_document(document)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ((2, 0), "start (2, 0) is in a wall"),
        ((1, 1), "start (1, 1) is in a chasm"),
        ((3, 0), "start (3, 0) is outside"),
        ((-1, 1), "start (-1, 1) is outside"),
        ((2**32, 0), "start (4294967296, 0) is outside"),
        ((10**30, 0), "is outside"),
        ((0.5, 0), "start (0.5, 0.0) is not a cell"),
        ((np.nan, 0), "must be finite"),
        ([(0, 0), (1, 0)], "one (x, y) pair"),
    ],
)
def test_a_bad_cell_is_named(cell, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        floor_cell(SMALL, "start", cell)


def test_a_bad_cell_among_many_is_named_with_its_index():
    with pytest.raises(ValueError, match=re.escape("goals[1] = (2, 0) is in a wall")):
        floor_cells(SMALL, "goals", [(0, 0), (2, 0)])
    with pytest.raises(TypeError, match="not booleans"):
        floor_cells(SMALL, "goals", np.ones((2, 2), bool))


def test_sight_runs_between_centres_of_cells_or_exact_positions():
    grid = sw.Grid.from_text(".#.\n.~.")
    assert grid.visible((0, 1), (2, 1))
    assert not grid.visible((0, 0), (2, 0))
    assert not grid.visible((0, 0), (2, 1))
    assert grid.visible((0.1, 0.9), (2.5, 1.9))
    with pytest.raises(ValueError, match=r"b \(3, 0\) is outside"):
        grid.visible((0, 0), (3, 0))


def test_a_name_or_a_path_stands_for_a_grid(tmp_path):
    SMALL.save(tmp_path / "small.txt")
    assert as_grid(SMALL) is SMALL
    assert as_grid(tmp_path / "small.txt") == SMALL
    assert as_grid("maze") == sw.maps.maze()
    with pytest.raises(TypeError, match=r"Grid\(passable\)"):
        as_grid(np.ones((2, 2)))


def displayed(grid):
    return Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', grid._repr_html_())[1])))


def test_a_notebook_shows_terrain_and_costs():
    image = displayed(SMALL)
    zoom = image.width // 3
    floor, wall, chasm, costly = (
        image.getpixel((x * zoom, y * zoom)) for x, y in [(0, 0), (2, 0), (1, 1), (2, 1)]
    )
    assert [floor, wall, chasm] == [ImageColor.getrgb(c) for c in (FLOOR, WALL, CHASM)]
    assert costly not in (floor, wall, chasm)
    assert "3×2: 4 floor, 1 wall, 1 chasm, costs 1 to 3" in SMALL._repr_html_()


def test_the_display_of_a_large_map_stays_small():
    assert max(displayed(sw.Grid(np.ones((3, 8192)))).size) <= 1024


def test_grids_and_generators_need_numpy_alone():
    code = "import sys, swarmai as sw; sw.Grid.load('city'), sw.maps.city(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "swarmai.maps" in loaded.split()
    assert not {"PIL", "pandas", "scipy", "matplotlib"} & set(loaded.split())


@pytest.mark.threads
def test_threads_may_share_a_new_grid():
    grid = sw.maps.city(200, 200)
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda y: grid.visible((0, 0), (5, y)), range(200)))
    assert seen == [grid.visible((0, 0), (5, y)) for y in range(200)]


@pytest.mark.memory
@pytest.mark.slow
def test_making_and_dropping_grids_leaks_nothing():
    assert_no_leak(lambda: sw.Grid([[1, 1]], cost=[[1, 2]]).visible((0, 0), (1, 0)), times=2000)
