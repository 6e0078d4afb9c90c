import copy
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmai import fuzzy
from swarmai._kernels.fuzzy.operators import MAMDANI_DEFUZZIFIERS
from tests.fuzzy.systems import DESIRABILITY, IDENTITY, ROCKET_INPUTS, ROCKET_RULES, rocket, systems

pytestmark = pytest.mark.filterwarnings("ignore:.*outside its range")


ROCKET = rocket()
DISTANCES = np.arange(0.0, 390.0, 3.0)


def desirability(distance, ammo=8, system=ROCKET, **options):
    return system.evaluate({"distance": distance, "ammo": ammo}, **options)["desirability"]


@pytest.mark.parametrize("defuzzifier", MAMDANI_DEFUZZIFIERS)
def test_a_batch_has_the_bits_of_single_calls(defuzzifier):
    distance, ammo = np.random.default_rng(0).uniform(-20, [[400], [40]], (2, 300))
    distance[:6], ammo[3:9] = [0, 25, 150, 1000, math.inf, math.nan], [0, 10, 30, 100, -math.inf, math.nan]
    inputs = ROCKET_INPUTS | {"ammo": replace(ROCKET_INPUTS["ammo"], clamp=True)}
    rules = [f"{rule} with {1 - index / 11}" for index, rule in enumerate(ROCKET_RULES)]
    system = fuzzy.System(
        inputs, {"desirability": replace(DESIRABILITY, default=5)}, rules, defuzzifier=defuzzifier
    )
    singles = [desirability(*pair, system) for pair in zip(distance, ammo, strict=True)]
    np.testing.assert_array_equal(desirability(distance, ammo, system), singles)


def test_arrays_broadcast_and_scalars_give_floats():
    table = desirability(DISTANCES[:, None], [2, 8, 20])
    assert table.shape == (130, 3)
    np.testing.assert_array_equal(table[:, 1], desirability(DISTANCES))
    assert desirability(np.empty((0, 3))).shape == (0, 3)
    for scalar in (201, 201.0, np.float32(201), np.int16(201), np.array(201)):
        assert type(desirability(scalar)) is float
        assert desirability(scalar) == table[67, 1]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: np.repeat(x, 2)[::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: np.asfortranarray(x.reshape(10, 13)),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.uint16),
        lambda x: x.astype(np.longdouble),
        lambda x: np.frombuffer(b"\0" + x.tobytes(), offset=1),
        list,
        pd.Series,
        lambda x: pd.array(x, "Int64"),
    ],
)
def test_any_layout_gives_the_result_of_a_plain_copy(form):
    np.testing.assert_array_equal(desirability(form(DISTANCES)).ravel(), desirability(DISTANCES))


def test_a_data_frame_gives_a_data_frame_with_its_index():
    frame = pd.DataFrame({"note": ["a", "b"], "ammo": [8, 20], "distance": [200, 30]}, index=["p", "q"])
    expected = pd.DataFrame({"desirability": desirability([200, 30], [8, 20])}, index=["p", "q"])
    pd.testing.assert_frame_equal(ROCKET.evaluate(frame), expected)
    np.testing.assert_array_equal(
        ROCKET.evaluate(frame.to_records())["desirability"], expected["desirability"]
    )


@pytest.mark.parametrize(
    "missing", [lambda x: x, np.ma.masked_invalid, lambda x: pd.Series(x, dtype="Float64")]
)
def test_a_missing_input_gives_nan_in_its_own_row_alone(missing):
    system = fuzzy.System(ROCKET_INPUTS, {"desirability": replace(DESIRABILITY, default=1)}, ROCKET_RULES)
    gaps = np.isin(np.arange(130), [5, 129])
    found = desirability(missing(np.where(gaps, np.nan, DISTANCES)), system=system)
    np.testing.assert_array_equal(found, np.where(gaps, np.nan, desirability(DISTANCES)))


def test_inputs_outside_the_range_are_used_as_they_are_unless_clamped():
    assert math.isnan(desirability(1001))
    inputs = {name: replace(variable, clamp=True) for name, variable in ROCKET_INPUTS.items()}
    clamped = fuzzy.System(inputs, ROCKET.outputs, ROCKET.rules)
    assert desirability(math.inf, -3, clamped) == desirability(1000, 0)


@pytest.mark.parametrize(
    ("inputs", "options", "error", "message"),
    [
        ({"distance": 1, "amo": 2}, {}, ValueError, '"ammo" has no value.*"amo"; did you mean "ammo"'),
        ({"distance": "far", "ammo": 2}, {}, TypeError, '"distance" must hold real numbers'),
        ({"distance": 1j, "ammo": 2}, {}, TypeError, "real numbers"),
        ({"distance": 10**400, "ammo": 2}, {}, ValueError, '"distance"'),
        ({"distance": [1, 2], "ammo": [1, 2, 3]}, {}, ValueError, r"distance \(2,\), ammo \(3,\)"),
        ([1, 2], {}, TypeError, "mapping"),
        ({"distance": 1, "ammo": 2}, {"defuzzifier": "strongest"}, ValueError, "unknown defuzzifier"),
        ({"distance": 1, "ammo": 2}, {"defuzzifier": []}, ValueError, "unknown defuzzifier"),
        ({"distance": 1, "ammo": 2}, {"workers": 0}, ValueError, "workers must be at least 1"),
    ],
)
def test_bad_inputs_are_named(inputs, options, error, message):
    with pytest.raises(error, match=message):
        ROCKET.evaluate(inputs, **options)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({}, "at least one input and one output"),
        ({"x": IDENTITY}, "both an input and an output"),
        ({"y": fuzzy.Variable((0, 1), {})}, "no terms"),
        ({"y": replace(IDENTITY, range=(0, math.inf))}, "finite range"),
        ({"y": fuzzy.Variable((0, 1), {"a": fuzzy.Linear([1, 2])})}, "2 coefficients for 1 inputs"),
        ({"y": fuzzy.Variable((0, 1), {"a": fuzzy.Constant(1), **IDENTITY.terms})}, "cannot be mixed"),
    ],
)
def test_outputs_that_cannot_work_are_refused(outputs, message):
    with pytest.raises(ValueError, match=message):
        fuzzy.System({"x": IDENTITY}, outputs, [])


def test_systems_are_immutable_and_equal_by_content():
    assert len({ROCKET, rocket(name="other"), copy.deepcopy(ROCKET), pickle.loads(pickle.dumps(ROCKET))}) == 1
    assert ROCKET not in (
        rocket(defuzzifier="bisector"),
        rocket(conjunction="product"),
        rocket(ROCKET_RULES[1:]),
    )
    assert pickle.loads(pickle.dumps(ROCKET.outputs["desirability"])) == ROCKET.outputs["desirability"]
    with pytest.raises(AttributeError):
        ROCKET.rules = ()
    with pytest.raises(TypeError):
        ROCKET.inputs["ammo"].terms["low"] = fuzzy.Triangle(0, 1, 2)


@pytest.mark.slow
@given(systems(), st.data())
def test_any_system_gives_values_in_range_and_explains_them(system, data):
    inputs = {name: data.draw(st.floats(-1, 11) | st.floats(allow_nan=False)) for name in system.inputs}
    outputs, trace = system.evaluate(inputs), system.explain(inputs)
    batch = system.evaluate({name: [value] * 65 for name, value in inputs.items()})
    assert ((trace.strengths >= 0) & (trace.strengths <= 1)).all()
    for name, value in outputs.items():
        np.testing.assert_array_equal(batch[name], value)
        output = system.outputs[name]
        default = np.clip(output.default, *output.range) if output.clamp else output.default
        if not any(trace.confidences[name].values()):
            np.testing.assert_equal(value, default)
        elif name in trace.shapes and not math.isnan(value) and value != default:
            assert -1e-9 <= value <= 10 + 1e-9


def test_a_clamped_output_clamps_its_default_too():
    output = fuzzy.Variable((0, 10), {"t": fuzzy.Triangle(0, 2, 4)}, default=-1, clamp=True)
    assert fuzzy.System({"x": IDENTITY}, {"y": output}, []).evaluate({"x": 1}) == {"y": 0}
