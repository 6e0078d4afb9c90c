"""Arrays of any layout are taken, and bad arguments are named."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import swarmai as sw
from tests.flock.reference import scatter, state

LAYOUTS = {
    "sliced": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": lambda array: np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(-1, 2),
    "float16": lambda array: array.astype(np.float16),
    "float64": lambda array: array.astype(np.float64),
    "longdouble": lambda array: array.astype(np.longdouble),
    "uint8": lambda array: array.astype(np.uint8),
    "object": lambda array: array.astype(object),
    "list": lambda array: array.tolist(),
    "DataFrame": lambda array: pd.DataFrame(array, index=range(len(array), 0, -1)),
    "nullable DataFrame": lambda array: pd.DataFrame(array).convert_dtypes(),
}


def fly(positions, velocities, forces, size=(60, 60)):
    flock = sw.Flock(positions, velocities, size=size, max_speed=5)
    flock.step(3, forces=forces)
    return state(flock)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_result_of_a_plain_copy(layout):
    plain = np.random.default_rng(0).integers(0, 60, (3, 50, 2)).astype(np.float32)
    assert fly(*map(LAYOUTS[layout], plain)) == fly(*plain)


def test_one_pair_stands_for_all():
    positions = scatter(50, 60)[0]
    tiled = np.tile([0.5, -1], (50, 1))
    expected = fly(positions, tiled, tiled)
    assert fly(positions, (0.5, -1), pd.Series([0.5, -1]), size=np.array([60, 60])) == expected
    assert fly(positions, *[np.broadcast_to([0.5, -1], (50, 2))] * 2) == expected


def test_arrays_in_and_out_are_independent_of_the_flock():
    positions, velocities = scatter(50, 60)
    given_positions = positions.copy()
    flock = sw.Flock(given_positions, velocities, size=(60, 60))
    given_positions[:] = 0
    before = flock.positions
    flock.step(5)
    assert not np.array_equal(flock.positions, positions)
    del flock
    assert before.dtype == np.float32
    assert np.array_equal(before, positions)
    with pytest.raises(ValueError, match="read-only"):
        before[0] = 1


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"positions": [(1, 1), (np.nan, 2)]}, ValueError, r"positions must be finite, but row 1 is \(nan"),
        ({"positions": [(1, 1), (1e300, 2)]}, ValueError, r"positions must be within ±1e\+09, but row 1"),
        ({"positions": [(1, 1, 1), (2, 2, 2)]}, ValueError, r"positions .* not shape \(2, 3\)"),
        ({"positions": [("a", "b")]}, TypeError, "positions must hold real numbers"),
        (
            {"positions": [(1, 1), (2, 10.5)], "wrap": False},
            ValueError,
            r"\(10, 10\), but row 1 is \(2.0, 10.5",
        ),
        ({"velocities": [(0, 0)]}, ValueError, r"velocities must have shape \(2, 2\).*not shape \(1, 2\)"),
        ({"velocities": [(0, 0), (0, -np.inf)]}, ValueError, "velocities must be finite"),
        ({"size": 10}, ValueError, r"size must be \(width, height\), not 10"),
        ({"size": (10, 0)}, ValueError, "the height in size must be at least 1e-06, not 0"),
        ({"size": (np.inf, 1)}, ValueError, "the width in size must be finite"),
        ({"wrap": "no"}, TypeError, "wrap must be True or False"),
        ({"radius": -1}, ValueError, "radius must be at least 1e-06, not -1"),
        ({"separation_radius": -1}, ValueError, "separation_radius must be at least 0"),
        ({"cohesion": np.nan}, ValueError, "cohesion must be finite"),
        ({"separation": 1e30}, ValueError, "separation must be at most"),
        ({"alignment": "0.2"}, TypeError, "alignment must be a number"),
        ({"min_speed": 2}, ValueError, "min_speed must be at most max_speed, 1, not 2"),
        ({"max_speed": -1}, ValueError, "max_speed must be at least 0"),
        ({"max_neighbors": 0}, ValueError, "max_neighbors must be at least 1, not 0"),
        ({"max_neighbors": 2.5}, ValueError, "max_neighbors must be a whole number"),
        ({"workers": 0}, ValueError, "workers must be at least 1"),
    ],
)
def test_a_bad_argument_is_named(change, error, message):
    with pytest.raises(error, match=message):
        sw.Flock(**{"positions": [(1, 1), (2, 2)], "velocities": (0, 0), "size": (10, 10)} | change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"steps": -1}, "steps must be at least 0"),
        ({"steps": 1.5}, "steps must be a whole number"),
        ({"forces": np.zeros((4, 2))}, r"forces must have shape \(3, 2\)"),
        ({"steps": np.float32("inf")}, "steps must be a whole number"),
        ({"steps": Fraction(10**400)}, "steps must be at most"),
        ({"forces": np.ma.masked_array([1, 2], [False, True])}, "forces has masked entries"),
        ({"forces": (np.nan, 0)}, "forces must be finite"),
    ],
)
def test_a_bad_step_is_named_and_changes_nothing(arguments, message):
    flock = sw.Flock(*scatter(3, 10), size=(10, 10))
    before = state(flock)
    with pytest.raises(ValueError, match=message):
        flock.step(**arguments)
    assert state(flock) == before


LENGTHS = st.sampled_from([1e-6, 1, 1e9]) | st.floats(1e-6, 1e9)
WEIGHTS = st.floats(-1e6, 1e6)


@given(
    st.integers(0, 70).flatmap(lambda n: arrays(float, (3, n, 2), elements=st.floats(-1e9, 1e9))),
    st.tuples(LENGTHS, LENGTHS),
    st.lists(st.just(0) | LENGTHS, min_size=2, max_size=2).map(sorted),
    st.fixed_dictionaries(
        {"wrap": st.booleans(), "radius": LENGTHS, "separation_radius": LENGTHS}
        | dict.fromkeys(["cohesion", "separation", "alignment"], WEIGHTS)
        | {"max_neighbors": st.none() | st.integers(1, 2**62)}
    ),
)
def test_any_allowed_arguments_keep_agents_inside_and_at_allowed_speeds(vectors, size, speeds, options):
    positions, velocities, forces = vectors
    if not options["wrap"]:
        positions = positions % size
    flock = sw.Flock(positions, velocities, size=size, min_speed=speeds[0], max_speed=speeds[1], **options)
    flock.step(4, forces=forces)
    assert ((flock.positions >= 0) & (flock.positions <= np.float32(size))).all()
    speed = np.linalg.norm(flock.velocities.astype(float), axis=1)
    assert ((speed >= speeds[0] * 0.9999) & (speed <= speeds[1] * 1.0001)).all()


def test_length_and_repr_say_what_it_is():
    flock = sw.Flock(*scatter(1200, 10), size=(10, 12.5), wrap=False)
    assert len(flock) == 1200
    assert repr(flock) == "<Flock of 1,200 in a bounded world of 10×12.5>"


def test_an_option_cannot_be_changed_afterwards():
    with pytest.raises(AttributeError, match="cannot set wrap"):
        sw.Flock([(1, 1)], (0, 0), size=(9, 9)).wrap = False
