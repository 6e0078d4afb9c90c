"""Inputs at and beyond the ends of their ranges."""

import numpy as np
import pytest

from swarmai.fuzzy import System, Triangle, Variable

pytestmark = pytest.mark.filterwarnings("error")

LEVEL = Variable((0, 100), {"low": Triangle(0, 0, 100), "high": Triangle(0, 100, 100)})
RULES = ["if heat is low then fan is low", "if heat is high then fan is high"]
SYSTEM = System({"heat": LEVEL}, {"fan": LEVEL}, RULES)


@pytest.mark.parametrize(("near", "end"), [(100.0000001, 100), (-1e-9, 0)])
def test_rounding_past_an_end_gives_the_answer_at_that_end(near, end):
    expected = SYSTEM.evaluate({"heat": end})["fan"]
    assert SYSTEM.evaluate({"heat": near})["fan"] == expected
    assert SYSTEM.evaluate({"heat": np.full(100, near)})["fan"] == pytest.approx(expected)


@pytest.mark.parametrize("heat", [120.0, [50, np.nan, 120]])
def test_an_input_that_leaves_an_output_without_a_value_is_named(heat):
    with pytest.warns(UserWarning, match='"heat" is 120, outside its range of 0 to 100'):
        assert np.isnan(SYSTEM.evaluate({"heat": heat})["fan"]).any()


def test_a_default_or_a_missing_input_needs_no_word():
    assert np.isnan(SYSTEM.evaluate({"heat": np.nan})["fan"])
    fan = Variable(LEVEL.range, LEVEL.terms, default=7)
    assert System({"heat": LEVEL}, {"fan": fan}, RULES).evaluate({"heat": 120}) == {"fan": 7}
