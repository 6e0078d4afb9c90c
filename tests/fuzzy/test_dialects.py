"""Files on which engines differ. Figures for jFuzzyLogic come from running it, and are good to 0.01."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmai import fuzzy
from swarmai._formats.fuzzy import fll
from tests.fuzzy import plain
from tests.resources import in_own_process, refused_at_once

pytestmark = pytest.mark.filterwarnings("error")

SAMPLES = Path(__file__).parent / "samples"
FORMULA = "(a * 2.0) + 1.0"
FUZZYLITE = ("FUNCTION_BLOCK t", "// generated with fuzzylite\nFUNCTION_BLOCK t")


def edited(folder, name, *changes):
    text = (SAMPLES / name).read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    (folder / name).write_text(text)
    return fuzzy.load(folder / name)


@pytest.mark.parametrize(
    ("name", "changes", "at", "expected"),
    [
        ("linear_function.fcl", (), (0.25,), 1.375),
        ("bracketed_conclusion.fcl", (), (0.25,), 3),
        ("hamacher_alone.fcl", (), (5, 5), 41.99),
        ("hamacher_alone.fcl", ("AND : HAMACHER", "OR : EINSTEIN"), (5, 5), 41.99),
        ("hamacher_alone.fcl", ("ACCU", "OR : EINSTEIN; ACCU"), (5, 5), 41.99),
        ("equal_singletons.fcl", (), (2, 3), 38.26),
        ("equal_singletons.fcl", FUZZYLITE, (2, 3), (1.6 * 20 + 0.55 * 80) / 2.15),
    ],
)
def test_a_file_gives_what_its_engine_gives(tmp_path, name, changes, at, expected):
    system = edited(tmp_path, name, *changes)
    assert system.evaluate(dict(zip("ab", at, strict=False)))["y"] == pytest.approx(expected, abs=0.01)
    assert fll.loads(fll.dumps(system), "saved") == system


def test_a_singleton_that_a_condition_tests_keeps_its_confidence(tmp_path):
    system = edited(tmp_path, "equal_singletons.fcl", "IF b IS lo THEN", "IF y IS k THEN")
    assert system.explain({"a": 2, "b": 3}).strengths[-1] == pytest.approx(0.1)


def test_fuzzylites_words_keep_their_true_duals(tmp_path):
    assert edited(tmp_path, "hamacher_alone.fcl", "HAMACHER", "HPROD").rules[0].disjunction == "hamacher_sum"


@pytest.mark.parametrize(
    ("formula", "term"),
    [
        (FORMULA, fuzzy.Linear([2, 0], 1)),
        ("b-a-1", fuzzy.Linear([-1, 1], -1)),
        ("-(a - 2 * (b + 1e-1)) / 4 * 2", fuzzy.Linear([-0.5, 1], 0.1)),
        ("1 - 2 * -a + ~b + a", fuzzy.Linear([3, -1], 1)),
        ("8 / 2 / 2 - .5", fuzzy.Constant(1.5)),
    ],
)
def test_a_linear_formula_is_a_linear_term(tmp_path, formula, term):
    as_fcl = edited(tmp_path, "linear_function.fcl", " a : REAL", "a, b : REAL", FORMULA, formula)
    later_input = ("RuleBlock:", "InputVariable: b\nRuleBlock:", "Maximum", "none")
    as_fll = edited(tmp_path, "sugeno_maximum.fll", *later_input, "Constant 0", f"Function {formula}")
    assert as_fcl.outputs["y"].terms["p"] == as_fll.outputs["y"].terms["p"] == term


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("a * (a + 1)", "multiplies inputs"),
        ("1 / a", "divides by an input"),
        ("a / (1 - 1)", "divides by 0"),
        ("a ^ 2", r'has "\^"'),
        ("2 a", 'has "a"'),
        ("0,5 * a", "write decimals with a point"),
        ("sin(a)", '"sin" is neither'),
        ("y + 1", '"y" is neither'),
        ("__import__('os').getcwd()", '"__import__" is neither'),
        ("(a + 1", "not closed"),
        ("a +", "cut short"),
        ("1e300 * 1e300 * a", "must be finite"),
    ],
)
def test_any_other_formula_is_refused(tmp_path, formula, cause):
    with pytest.raises(ValueError, match=f"line 13: .*{cause}"):
        edited(tmp_path, "linear_function.fcl", FORMULA, formula)


@given(st.lists(st.sampled_from([*"a+-*/()~^,.e", "2", "0", "1e99", " "]), max_size=12).map("".join))
def test_a_random_formula_is_refused_or_is_a_term(formula):
    text = (SAMPLES / "sugeno_maximum.fll").read_text().replace("Maximum", "none")
    try:
        outcome = fll.loads(text.replace("Constant 0", f"Function {formula}"), "t").outputs["y"].terms["p"]
    except ValueError as error:
        outcome = str(error)
    assert isinstance(outcome, fuzzy.Linear | fuzzy.Constant) or outcome.startswith("t, line 11: ")


@pytest.mark.slow
@in_own_process
def test_deep_brackets_are_refused_at_once(tmp_path):
    for anchor in "FUNCTION (", "THEN ":
        with refused_at_once("brackets may nest at most 64 deep"):
            edited(tmp_path, "linear_function.fcl", anchor, anchor + "(" * 10**5)


@pytest.mark.parametrize("then", ["(y is p) and (z is q)", "(y is p, z is q)", "((y is p) and z is q)"])
def test_conclusions_may_stand_in_brackets(then):
    assert fuzzy.Rule(f"if a is lo then {then} with 0.5").text == "if a is lo then y is p and z is q with 0.5"


@pytest.mark.parametrize(
    ("name", "message", "ours", "theirs"),
    [
        ("normalised_sum.fcl", "line 7: NSUM .* jFuzzyLogic", ("NSUM", "SUM"), ("NSUM", "BSUM")),
        (
            "mixed_operators.fcl",
            "line 7: AND : PROD .* jFuzzyLogic .* AND is min",
            FUZZYLITE,
            ("AND : PROD;", ""),
        ),
    ],
)
def test_a_departure_of_jfuzzylogic_from_the_standard_warns(tmp_path, name, message, ours, theirs):
    with pytest.warns(UserWarning, match=f"{name}, {message}") as caught:
        result = fuzzy.load(SAMPLES / name).evaluate(at := {"a": 4, "b": 4})
    assert [warning.filename for warning in caught] == [__file__]
    assert edited(tmp_path, name, *ours).evaluate(at) == pytest.approx(result)
    assert edited(tmp_path, name, *theirs).evaluate(at) != pytest.approx(result)


def test_an_operator_that_no_rule_uses_raises_no_doubt(tmp_path):
    assert edited(tmp_path, "mixed_operators.fcl", "hi AND b", "hi OR b").rules[0].conjunction == "product"


def test_the_two_fuzzylites_differ_on_rules_that_share_a_term(tmp_path):
    name, at = "sugeno_maximum.fll", {"a": 0.25}
    with pytest.warns(UserWarning, match="FuzzyLite 6. pyfuzzylite 8 merges"):
        assert fuzzy.load(SAMPLES / name).evaluate(at) == {"y": 2.0}
    assert edited(tmp_path, name, "Maximum", "none").evaluate(at) == {"y": 2.0}
    assert edited(tmp_path, name, "TakagiSugeno", "Merged").evaluate(at) == {"y": 2.5}
    assert edited(tmp_path, name, "  rule: if a is hi then y is p\n", "").evaluate(at) == {"y": 2.5}


def test_not_in_a_conclusion_is_refused_and_names_the_complement():
    low = fuzzy.LeftShoulder(0, 1)
    level = fuzzy.Variable((0, 1), {"low": low, "other": fuzzy.Hedged(low, complement=True)})

    def system(rule):
        return fuzzy.System({"a": level}, {"y": level}, [rule])

    text = "if a is low then y is not low"
    with pytest.raises(ValueError, match=r"acts on the strength.*Hedged\(shape, complement=True\)"):
        system(text)
    negated = system(fuzzy.Rule(text))
    assert negated.evaluate({"a": 0.999})["y"] == pytest.approx(1 / 3, abs=1e-4)
    assert system("if a is low then y is other").evaluate({"a": 0})["y"] == pytest.approx(2 / 3)
    assert negated == pickle.loads(pickle.dumps(negated))
    assert negated == fll.loads(fll.dumps(negated), "saved")


SIDES = {
    "trapmf": lambda x, a, b, c, d: np.minimum((x - a) / (b - a), (d - x) / (d - c)).clip(0, 1),
    "pimf": lambda x, a, b, c, d: plain.s_shape(x, a, b) * (1 - plain.s_shape(x, c, d)),
}


@pytest.mark.parametrize(("kind", "peak"), [("trapmf", 0.8), ("pimf", 0.92**2)])
def test_shoulders_that_overlap_give_a_peak_below_1(tmp_path, kind, peak):
    system = edited(tmp_path, "guard.fis", "'trimf',[2 10 10]", f"'{kind}',[1 6 4 9]")
    assert system.inputs["noise"].terms["loud"](5) == pytest.approx(peak)
    assert fll.loads(fll.dumps(system), "saved") == system


@pytest.mark.parametrize("kind", SIDES)
@pytest.mark.parametrize("corners", [(10, 60, 40, 90), (10, 95, 30, 50), (20, 30, 0, 90)])
def test_such_a_term_is_defuzzified_by_its_true_shape(tmp_path, kind, corners):
    term = f"'{kind}',{list(corners)}"
    system = edited(tmp_path, "guard.fis", "'trimf',[0 20 50]", term, "1 -1, 1", "1 0, 1", "(0.75)", "(0)")
    x, at = np.linspace(0, 100, 200_001), {"noise": 0, "light": 0}
    y = SIDES[kind](x, *corners)
    assert system.evaluate(at)["alarm"] == pytest.approx(x @ y / y.sum(), abs=1e-3)
    for defuzzifier in "mean_of_maximum", "average_of_maxima":
        assert system.evaluate(at, defuzzifier=defuzzifier)["alarm"] == pytest.approx(x[y.argmax()], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("guard.fis", "DefuzzMethod", "TypeReductionMethod='karnikmendel'\nDefuzzMethod", "a type-2 system"),
        ("guard.fis", "MF1=", "MF1U=", "a type-2 system"),
        ("guard.fcl", "VAR_OUTPUT", "VAR limit : REAL; END_VAR VAR_OUTPUT", "VAR block is not supported"),
        ("guard.fcl", "END_RULEBLOCK", "END_RULEBLOCK OPTIONS END_OPTIONS", "OPTIONS block is not supported"),
        ("guard.fcl", "GAUSS 0 0.25", "Arc 0 1", "Arc terms are not supported"),
        ("guard.fll", "Gaussian", "Arc", "Arc terms are not supported"),
        ("guard.fll", "Gaussian", "SemiEllipse", "SemiEllipse terms are not supported"),
        ("sugeno_maximum.fll", "Constant 0", "Function 2 * x", "a rule's strength in FuzzyLite"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, name, old, new, cause):
    with pytest.raises(ValueError, match=f"line [0-9]+: .*{cause}"):
        edited(tmp_path, name, old, new)
