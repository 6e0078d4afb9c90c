"""Arguments, returned arrays, copies and pickles."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.diffusion.reference import PRECISIONS, exact, fed, histories, open_grid, random_history


@pytest.fixture
def field():
    return fed(sw.Grid.from_text("....\n.#~.\n...."), (0, 0), 3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rate": 0.26}, ValueError, r"at most 0\.25, not 0\.26.*diverges"),
        ({"rate": 0}, ValueError, "rate must be above 0"),
        ({"rate": float("nan")}, ValueError, "rate must be finite"),
        ({"rate": "fast"}, TypeError, "rate must be a number"),
        ({"decay": -0.1}, ValueError, r"decay must be at least 0 and below 1, not -0\.1"),
        ({"decay": 1}, ValueError, "below 1, not 1"),
        ({"precision": "float64"}, ValueError, 'unknown precision "float64"'),
    ],
)
def test_bad_settings_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        sw.DiffusionField(open_grid(2, 2), **options)


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("set_sources", ([(0, 0), (1, 1)],), ValueError, r"source\[1\] = \(1, 1\) is in a wall"),
        ("set_sources", ([(-1, 0)],), ValueError, r"\(-1, 0\) is outside"),
        ("set_sources", ([(0.5, 0)],), ValueError, r"\(0\.5, 0\.0\) is not a cell"),
        ("set_sources", ([(np.nan, 0)],), ValueError, "finite"),
        ("set_sources", ([0, 1, 2],), ValueError, "shape"),
        ("set_sources", ([(0, 2)], np.inf), ValueError, r"strength must be from -1e\+30 to 1e\+30, not inf"),
        ("set_sources", ([(0, 2), (1, 2)], [1, np.nan]), ValueError, r"strength\[1\] must be from"),
        ("set_sources", ([(0, 2), (1, 2)], [1, 2, 3]), ValueError, "one for each of the 2 cells"),
        ("set_sources", ([(0, 2)], "strong"), TypeError, "strength"),
        ("set_blockers", ([(2, 1)],), ValueError, r"blocker \(2, 1\) is in a chasm"),
        ("set_blockers", ([(1, 0)], 1.5), ValueError, r"transmit must be from 0 to 1, not 1\.5"),
        ("set_blockers", ([(1, 0)], -1e-60), ValueError, "transmit must be from 0 to 1"),
        ("set_blockers", ([(1, 0)], True), TypeError, "transmit must be a number"),
        ("step", (-1,), ValueError, "iterations must be at least 0"),
        ("step", (2.5,), ValueError, "whole number"),
        ("step", (2**63,), ValueError, "at most"),
        ("climb", ((1, 1),), ValueError, r"start \(1, 1\) is in a wall"),
        ("climb", ((4, 0),), ValueError, "outside"),
    ],
)
def test_a_bad_call_is_explained_and_changes_nothing(field, method, arguments, error, message):
    before = pickle.dumps(field)
    with pytest.raises(error, match=message):
        getattr(field, method)(*arguments)
    assert pickle.dumps(field) == before


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "sliced": lambda array: np.repeat(array, 2, axis=0)[::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "float16": lambda array: array.astype(np.float16),
    "long double": lambda array: array.astype(np.longdouble),
    "object": lambda array: array.astype(object),
    "list": lambda array: array.tolist(),
    "pandas": lambda array: (pd.Series if array.ndim == 1 else pd.DataFrame)(
        array, index=range(9, 9 + len(array))
    ),
}


def outcome(sources, strength, blockers, transmit, start):
    field = sw.DiffusionField(open_grid(7, 5))
    field.set_sources(sources, strength)
    field.set_blockers(blockers, transmit)
    field.step(12)
    return exact(field), field.climb(start).tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_result_of_a_plain_array(layout):
    arguments = [[(0, 1), (6, 2), (3, 4)], [500.0, -2, 64], [(1, 1), (5, 0)], [0.5, 0.125], [6, 0]]
    plain = [np.array(argument) for argument in arguments]
    assert outcome(*map(LAYOUTS[layout], plain)) == outcome(*plain)


def test_broadcast_arrays_small_integers_and_single_cells_will_do():
    expected = outcome([(1, 2)], 9.0, [(2, 2)], 1.0, (6, 0))
    repeated = np.broadcast_to(np.uint8([1, 2]), (4, 2))
    assert outcome(repeated, np.broadcast_to(np.int8(9), 4), (2, 2), 1, np.uint64([6, 0])) == expected


def test_a_field_keeps_its_own_copy_of_what_it_is_given():
    cells, strength = np.int32([[0, 0]]), np.float32([8])
    field = sw.DiffusionField(open_grid(3, 1))
    field.set_sources(cells, strength)
    cells[0, 0], strength[0] = 2, 1
    field.step()
    assert field.values.tolist() == [[8, 2, 0]]


def test_returned_arrays_outlast_steps_and_the_field():
    field = fed(open_grid(9, 4), (0, 0), 5)
    arrays = [field.values, field.log_values, field.sign, field.climb((3, 1))]
    assert [array.dtype for array in arrays] == [np.float32, np.float64, np.int8, np.int32]
    kept = [array.copy() for array in arrays]
    field.step(40)
    assert field.sign.all()
    del field
    for array, before in zip(arrays, kept, strict=True):
        np.testing.assert_array_equal(array, before)


def test_the_arrays_cannot_be_written_to(field):
    with pytest.raises(ValueError, match="read-only"):
        field.values[0, 0] = 1


def test_a_map_name_stands_for_a_grid():
    field = sw.DiffusionField("city", decay=0.05)
    assert field.grid == sw.Grid.load("city")
    assert repr(field) == '<DiffusionField 48×36, rate=0.25, decay=0.05, precision="auto">'


TWINS = [copy.copy, copy.deepcopy, lambda field: pickle.loads(pickle.dumps(field))]


def assert_twins_go_on_alike(history, precision, make_twin):
    field = history.play(precision)
    twin = make_twin(field)
    before = exact(field)
    twin.step(21)
    assert exact(field) == before
    field.step(21)
    assert exact(twin) == exact(field)
    for each in (field, twin):
        history.phases[0].place(each)
        each.step(5)
    assert exact(twin) == exact(field)


@given(histories(decades=20, longest=60), st.sampled_from(PRECISIONS), st.sampled_from(TWINS))
def test_a_copy_or_pickle_goes_on_with_the_same_bits(history, precision, make_twin):
    assert_twins_go_on_alike(history, precision, make_twin)


@pytest.mark.parametrize("make_twin", TWINS)
def test_so_does_that_of_a_field_that_is_swept_in_bands(make_twin):
    history = random_history(3, 256, 140)
    sources = np.argwhere(history.grid.passable.T)[::50]
    last = replace(history.phases[0], sources=sources, strength=np.float32(sources[:, 0]), iterations=3)
    assert_twins_go_on_alike(replace(history, phases=[*history.phases, last]), "auto", make_twin)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (5, (0, 2**30)),  # scent in a wall
        (1, (1, 0)),  # a fraction with no level
        (1, (2**23, 2**30)),  # bits between the sign and the fraction
        (1, (0, 2**30 + 228)),  # stronger than any source
        (1, (0, 2**32 - 1)),
    ],
)
def test_scent_that_no_field_can_hold_is_not_loaded(field, cell, words):
    before = exact(field)
    damaged = np.frombuffer(before, "<u4").reshape(-1, 2).copy()
    damaged[cell] = words
    for scent in (damaged.tobytes(), before[:-1], before + before):
        with pytest.raises(ValueError, match="out of range"):
            field._core.load(scent)
    assert exact(field) == before


@pytest.mark.parametrize(("cell", "value"), [((1, 1), 1), ((4, 0), 1), ((0, -1), 1), ((0, 0), np.nan)])
def test_the_core_checks_cells_and_values_for_itself(field, cell, value):
    for place in (field._core.set_sources, field._core.set_blockers):
        with pytest.raises(ValueError, match="out of range"):
            place(np.int32([cell]), np.float32([value]))


def test_an_option_cannot_be_changed_afterwards():
    with pytest.raises(AttributeError, match="cannot set decay"):
        sw.DiffusionField("city").decay = 0.5
