import math
import pickle

import numpy as np
import pytest

from swarmai import fuzzy
from tests.fuzzy import plain
from tests.fuzzy.systems import CURVES, LINES, defuzzify


@pytest.mark.parametrize("term", CURVES + LINES, ids=repr)
def test_a_term_follows_its_formula(term):
    x = np.random.default_rng(0).uniform(-5, 15, 2000)
    np.testing.assert_allclose(term(x), plain.membership(term, x), rtol=0, atol=2e-15)
    assert pickle.loads(pickle.dumps(term)) == term
    assert eval(repr(term), vars(fuzzy)) == term


@pytest.mark.parametrize("term", CURVES + LINES, ids=repr)
def test_a_term_has_its_limits_at_infinity_and_passes_nan_on(term):
    assert term([-math.inf, math.inf]) == pytest.approx(term([-1e20, 1e20]))
    assert math.isnan(term(math.nan))


def test_our_exp_log_and_cos_are_as_accurate_as_the_c_library():
    x = np.linspace(0, 745, 20_001)
    np.testing.assert_allclose(fuzzy.Spike(0, 10)(x), np.exp(-(10 * x / 10)), rtol=7e-16, atol=1e-323)
    x = np.concatenate([np.geomspace(1e-320, 1, 10_001), np.linspace(0.1, 1, 10_001)])
    np.testing.assert_allclose(fuzzy.Hedged(fuzzy.RightShoulder(0, 1), power=0.01)(x), x**0.01, rtol=3e-15)
    x = np.linspace(-0.5, 0.5, 20_001)
    np.testing.assert_allclose(fuzzy.Cosine(0, 1)(x), np.cos(np.pi * x) ** 2, rtol=0, atol=7e-16)


def test_an_infinite_foot_makes_a_shoulder():
    assert fuzzy.Triangle(-math.inf, 2, 4)([-math.inf, -1e9, 2, 3]).tolist() == [1, 1, 1, 0.5]
    assert defuzzify([(fuzzy.Rectangle(6, math.inf), 1)]) == 8
    assert defuzzify([(fuzzy.Rectangle(-math.inf, math.inf), 1)]) == 5


def test_points_take_the_larger_value_on_a_jump():
    assert fuzzy.Points([(1, 0.2), (1, 0.9), (2, 0.9), (2, 0.1)])([0, 1, 2, 3]).tolist() == [
        0.2,
        0.9,
        0.9,
        0.1,
    ]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: fuzzy.Triangle(3, 2, 4), ValueError, r"Triangle\(3.0, 2.0, 4.0\) needs a <= b <= c"),
        (lambda: fuzzy.Triangle(0, math.nan, 4), ValueError, "Triangle's b must be finite"),
        (lambda: fuzzy.Triangle(0, "1", 4), TypeError, 'must be a number, not "1"'),
        (lambda: fuzzy.Triangle(0, 1, 1e200), ValueError, "at most"),
        (lambda: fuzzy.Triangle(0, 1, 2, height=2), ValueError, "height must be at most 1"),
        (lambda: fuzzy.LeftShoulder(5, 1), ValueError, "top < foot"),
        (lambda: fuzzy.Gaussian(0, 0), ValueError, "deviation > 0"),
        (lambda: fuzzy.Points([(1, 0), (0, 1)]), ValueError, "ascending"),
        (lambda: fuzzy.Points([(0, 1.5)]), ValueError, "membership must be at most 1"),
        (lambda: fuzzy.Points([1, 2, 3]), ValueError, "pairs"),
        (lambda: fuzzy.Linear(3), TypeError, "one for each input"),
        (lambda: fuzzy.Hedged(fuzzy.Constant(1)), TypeError, "takes a shape"),
        (lambda: fuzzy.Variable((1, 1), {}), ValueError, "low < high"),
        (lambda: fuzzy.Variable(5, {}), TypeError, r"\(low, high\)"),
        (lambda: fuzzy.Variable((0, 1), {"a": (0, 1, 2)}), TypeError, "such as Triangle"),
        (lambda: fuzzy.Variable((0, 1), {"a\nb": LINES[0]}), ValueError, "printable"),
        (lambda: fuzzy.Variable((0, 1), {}, defuzzifier="centriod"), ValueError, 'did you mean "centroid"'),
    ],
)
def test_bad_parameters_are_named(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_sugeno_value_has_no_membership():
    with pytest.raises(TypeError, match=r"Constant\(3.0\) is not a fuzzy set"):
        fuzzy.Constant(3)(1)
