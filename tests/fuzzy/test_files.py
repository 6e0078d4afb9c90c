import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmai import fuzzy
from swarmai._formats.fuzzy import fcl, fis, fll
from swarmai._kernels.fuzzy.operators import MAMDANI_DEFUZZIFIERS
from tests.fuzzy import plain
from tests.fuzzy.systems import rocket, systems
from tests.resources import in_own_process, refused_at_once

READERS = {"fll": fll.loads, "fis": fis.loads, "fcl": fcl.loads}
SAMPLES = {kind: (Path(__file__).parent / "samples" / f"guard.{kind}").read_text() for kind in READERS}
GUARD = fuzzy.System(
    {
        "noise": fuzzy.Variable(
            (0, 10), {"faint": fuzzy.Trapezoid(0, 0, 2, 6), "loud": fuzzy.Triangle(2, 10, 10)}
        ),
        "light": fuzzy.Variable((0, 1), {"dim": fuzzy.Gaussian(0, 0.25), "bright": fuzzy.Sigmoid(0.5, 8)}),
    },
    {"alarm": fuzzy.Variable((0, 100), {"calm": fuzzy.Triangle(0, 20, 50), "alert": fuzzy.Bell(80, 15, 2)})},
    [
        "if noise is faint and light is not dim then alarm is calm",
        "if noise is loud or light is dim then alarm is alert with 0.75",
    ],
    conjunction="product",
    disjunction="probabilistic_sum",
)
NAMES = {"noise", "faint", "loud", "light", "dim", "bright", "alarm", "calm", "alert"}

each_format = pytest.mark.parametrize("kind", READERS)


def edited(kind, *changes):
    text = SAMPLES[kind]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return READERS[kind](text, "guard")


def keywords_in(case):
    return lambda text: re.sub(
        r"\w+", lambda word: word[0] if word[0] in NAMES else case(word[0]), text
    ).encode()


SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "spaces and blank lines": lambda text: ("\n" + text.replace("\n", " \t\n\n  ")).encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "upper case": keywords_in(str.upper),
    "lower case": keywords_in(str.lower),
}


@each_format
@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_is_read_however_it_was_saved(tmp_path, kind, how):
    for name in (f"min vakt å.{kind.upper()}", "guard.txt"):
        (tmp_path / name).write_bytes(SAVED_AS[how](SAMPLES[kind]))
        assert fuzzy.load(tmp_path / name) == GUARD


@each_format
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accented_names_are_kept(tmp_path, kind, encoding):
    path = tmp_path / f"guard.{kind}"
    path.write_bytes(SAMPLES[kind].replace("noise", "ljudnivå").replace("calm", "détendu").encode(encoding))
    system = fuzzy.load(path)
    assert system.rules[0].text == "if ljudnivå is faint and light is not dim then alarm is détendu"


@each_format
@pytest.mark.parametrize("name", ["ljudniva\N{COMBINING RING ABOVE}", "शोर", "噪音"])
def test_a_name_may_be_in_any_script(kind, name):
    assert list(READERS[kind](SAMPLES[kind].replace("noise", name), "guard").inputs) == [name, "light"]


@pytest.mark.slow
@given(systems())
def test_any_system_survives_fll(system):
    read = fll.loads(fll.dumps(system), "saved")
    assert (read, read.name) == (system, system.name)


@given(systems())
def test_any_system_survives_pickling(system):
    read = pickle.loads(pickle.dumps(system))
    assert (read, read.name) == (system, system.name)


@pytest.mark.parametrize("defuzzifier", MAMDANI_DEFUZZIFIERS)
def test_every_defuzzifier_survives_saving(tmp_path, defuzzifier):
    rocket(defuzzifier=defuzzifier).save(tmp_path / "rocket.fll")
    assert fuzzy.load(tmp_path / "rocket.fll").outputs["desirability"].defuzzifier == defuzzifier


def test_other_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"written as \.fll"):
        GUARD.save(tmp_path / "guard.fis")
    with pytest.raises(FileNotFoundError):
        fuzzy.load(tmp_path / "guard.fis")
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(ValueError, match=r"notes\.txt is not a fuzzy system"):
        fuzzy.load(tmp_path / "notes.txt")


@pytest.mark.parametrize(
    ("kind", "old", "new", "line", "cause"),
    [
        ("fll", "is faint", "is feint", 22, 'unknown term "feint"; did you mean "faint"'),
        ("fll", "Gaussian", "Gauss", 9, 'kind of term "Gauss"; did you mean "Gaussian"'),
        ("fll", "Gaussian 0 0.25", "Function __import__('os')", 9, "formulas"),
        ("fll", "Gaussian 0 0.25", "Constant 1", 9, "only an output can have"),
        ("fll", "0 0.25", "0 0,25", 9, "write decimals with a point"),
        ("fll", "2 10 10", "2 10", 6, "takes 3 numbers"),
        ("fll", "2 10 10", "10 2 10", 6, "needs a <= b <= c"),
        ("fll", "term: loud", "term: faint", 6, "already defined on line 5"),
        ("fll", ": light", ": noise", 7, "already declared on line 3"),
        ("fll", "range: 0 1\n", "range: 1 0\n", 8, "low < high"),
        ("fll", "range: 0 1\n", "enabled: false\n", 8, "disabled"),
        ("fll", "range: 0 100", "", 11, "finite range"),
        ("fll", "default: nan", "lock-previous: true", 15, "lock-previous is not supported"),
        ("fll", "default: nan", "range: 0 5", 15, "already given on line 12"),
        ("fll", "default: nan", "defualt: 1", 15, 'did you mean "default"'),
        ("fll", "Centroid 100", "WeightedAverage", 14, "Tsukamoto"),
        ("fll", "implication: Minimum", "activation: Highest 2", 21, 'activation "Highest"'),
        ("fll", "AlgebraicSum", "Minimum", 20, 'disjunction "Minimum"'),
        (
            "fll",
            "calm\n  rule",
            "calm\nRuleBlock:\nimplication: AlgebraicProduct\nrule",
            25,
            "both min and product",
        ),
        ("fll", "RuleBlock:", "Engine: second", 18, "only one Engine"),
        ("fis", "'trimf'", "'mymf'", 20, 'kind of term "mymf"'),
        ("fis", "[2 10 10]", "[2 10 10 3]", 20, "takes 3 numbers"),
        ("fis", "[0.25 0]", "[exit(1) 0]", 26, "expected a number"),
        ("fis", "[0.25 0]", "[0,25 0]", 26, "write decimals with a point"),
        ("fis", "NumRules=2", "NumRules=3", 8, r"NumRules is 3, but \[Rules\] holds 2"),
        ("fis", "NumInputs=2", "NumInputs=999999999999", 6, r"no \[Input3\]"),
        ("fis", "NumInputs=2", "NumInputs=1", 22, "not among the sections"),
        ("fis", "NumMFs=2", "NumMFs=1", 20, "does not belong"),
        ("fis", "NumMFs=2", "NumMFs=999999999999", 15, "has no MF3"),
        ("fis", "'mamdani'", "'sugeno'", 13, "needs wtaver or wtsum"),
        ("fis", "'prod'", "'myand'", 9, 'conjunction "myand"'),
        ("fis", "1 -1, 1", "1 -3, 1", 37, 'term -3 of "light", which has 2'),
        ("fis", "1 -1, 1", "1, 1", 37, "1 numbers for 2 inputs"),
        ("fis", "(0.75) : 2", "(0.75) : 3", 38, "1 for and, or 2 for or"),
        ("fis", "(0.75) : 2", "(0.7", 38, "a rule looks like"),
        ("fcl", "IS calm", "IS clam", 29, 'unknown term "clam"'),
        ("fcl", "GAUSS 0 0.25", "FUNCTION (noise * 2)", 17, "formulas"),
        ("fcl", "GAUSS 0 0.25", "(0, 1) (noise, 0)", 17, "expected a number"),
        ("fcl", "GAUSS 0 0.25", "(0, 1) (1 0)", 17, "points look like"),
        ("fcl", "(0..100)", "(0...100)", 21, r"two numbers with \.\. between"),
        ("fcl", "(0 .. 1)", "(0 .. 1,5)", 16, "write decimals with a point"),
        ("fcl", "GAUSS 0 0.25", "GAUSS 0 0,25", 17, "write decimals with a point"),
        ("fcl", "GAUSS 0 0.25", "(0, 1) (0,5, 0)", 17, "points look like"),
        ("fcl", "WITH 0.75", "WITH 0,75", 30, "write decimals with a point"),
        ("fis", "(0.75)", "(0,75)", 38, "write decimals with a point"),
        ("fcl", "0 0 2 6;", "0 0 2 6", 12, "expected something like"),
        ("fcl", "METHOD : COG", "DEFAULT := NC", 24, "NC is not supported"),
        ("fcl", "METHOD : COG", "METHOD : COGX", 24, 'defuzzifier "COGX"'),
        ("fcl", "METHOD : COG", "ACCU : BSUM", 29, "both bounded_sum and max"),
        ("fcl", "(light IS dim)", "light IS dim AND noise IS faint", 30, "add brackets"),
        ("fcl", "FUZZIFY light", "FUZZIFY lihgt", 15, 'did you mean "light"'),
        ("fcl", "from it */", "from it", 27, "never closed"),
        ("fcl", "END_RULEBLOCK", "", 33, "expected END_RULEBLOCK"),
        ("fcl", "END_FUNCTION_BLOCK", "", 32, "without END_FUNCTION_BLOCK"),
        ("fcl", "END_FUNCTION_BLOCK", "END_FUNCTION_BLOCK\nFUNCTION_BLOCK b", 34, "only one FUNCTION_BLOCK"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(kind, old, new, line, cause):
    with pytest.raises(ValueError, match=f"^guard, line {line}: .*{cause}"):
        edited(kind, old, new)


@pytest.mark.slow
@in_own_process
def test_too_many_rules_and_brackets_are_refused_at_once():
    for kind, anchor, excess in [
        ("fll", "RuleBlock:\n", "rule: if noise is loud then alarm is calm\n" * 100_001),
        ("fis", "[Rules]\n", "1 1, 1 (1) : 1\n" * 100_001),
        ("fcl", "RULEBLOCK watch\n", "RULE 1 : IF noise IS loud THEN alarm IS calm;\n" * 100_001),
        ("fis", "NumRules=", "1" * 15),
    ]:
        with refused_at_once(r"line \d+: a system may have at most 100,000 rules"):
            edited(kind, anchor, anchor + excess)
    for kind, anchor in ("fll", "rule: if "), ("fcl", "1 : IF "):
        with refused_at_once(r"line \d+: brackets may nest at most 64 deep"):
            edited(kind, anchor, anchor + "(" * 10**6)


def test_matlab_negates_a_conclusions_shape():
    system = edited("fis", "1 -1, 1 (1)", "1 0, -1 (0.5)", "2 1, 2 (0.75)", "2 0, 2.2 (1)")
    x = np.linspace(0.0005, 99.9995, 100_000)
    calm, alert = (plain.membership(term, x) for term in GUARD.outputs["alarm"].terms.values())
    y = np.maximum(np.minimum(0.25, 1 - calm), np.minimum(0.25, alert**2))
    assert system.evaluate({"noise": 4, "light": 0})["alarm"] == pytest.approx(x @ y / y.sum())
    assert fll.loads(fll.dumps(system), "saved") == system


def test_matlab_names_may_hold_anything_and_repeat():
    system = edited(
        "fis", "'noise'", "'guard''s noise, in %'", "'loud'", "'faint'", "[0.25 0]", "[0.25, 0, 0, 0]"
    )
    assert list(system.inputs["guard's noise, in %"].terms) == ["faint", "faint_2"]
    assert system.evaluate({"guard's noise, in %": 4, "light": 0.3}) == GUARD.evaluate(
        {"noise": 4, "light": 0.3}
    )


def test_the_dialect_decides_how_sugeno_rules_share_a_term():
    changes = ("'mamdani'", "'sugeno'", "'centroid'", "'wtsum'", "1 -1, 1", "1 0, 2", "2 1, 2", "2 0, 2")
    changes += ("'trimf',[0 20 50]", "'constant',[1]", "'gbellmf',[15 2 80]", "'constant',[16]")
    at = {"noise": 4, "light": 0}
    with pytest.warns(UserWarning, match="MATLAB adds them"):
        assert edited("fis", *changes).evaluate(at) == {"alarm": 8}
    assert edited("fis", *changes, "'max'", "'sum'").evaluate(at) == {"alarm": 11}
    assert edited("fis", *changes, "% How", "#Generated with fuzzylite").evaluate(at) == {"alarm": 11}
    with pytest.warns(UserWarning, match="MATLAB adds them"):
        assert edited("fis", *changes, "% How", "# Unlike in fuzzylite").evaluate(at) == {"alarm": 8}


def test_fuzzylites_habits_are_followed():
    carried = edited("fll", "alarm is calm", "alarm is very calm and alarm is alert")
    assert carried.rules[0].text.endswith("alarm is very calm and alarm is very alert")
    assert edited("fll", "implication: Minimum", "activation: General").rules[0].threshold == 1e-6
    assert edited("fll", "implication: Minimum", "enabled: false").rules == ()
    assert edited("fll", "implication:", "activation:", "aggregation:", "accumulation:") == GUARD


def test_fcl_may_be_laid_out_freely():
    text = re.sub(r"//.*", "", SAMPLES["fcl"]).replace("\n", " ").replace("noise : REAL;", "noise,")
    assert fcl.loads(text, "one line") == GUARD


def with_terms(*terms, top=""):
    """The .fcl sample with other terms in the places of its six."""
    replacements = iter(terms)
    text = re.sub(r"(TERM \w+ := )[^;]+", lambda term: term[1] + next(replacements), SAMPLES["fcl"])
    return fcl.loads(top + text.replace("ACCU : MAX", "ACCU : NSUM"), "guard")


@pytest.mark.filterwarnings("ignore:.*NSUM")
def test_the_kinds_of_term_tell_the_dialect_of_an_unsigned_fcl_file():
    assert with_terms(*["TRIAN 0 1 2"] * 6).outputs["alarm"].aggregation == "sum"
    assert with_terms(*["Triangle 0 1 2"] * 6).outputs["alarm"].aggregation == "bounded_sum"


@pytest.mark.filterwarnings("ignore:.*NSUM")
@pytest.mark.parametrize(
    ("top", "word", "others", "center", "width"),
    [
        ("", "COSINE", "(0, 0) (1, 1)", 5, 4),
        ("", "Cosine", "TRIAN 0 1 2", 5, 4),
        ("", "COSINE", "Triangle 0 1 2", 2, 5),
        ("//Code automatically generated with fuzzylite 6.0.\n", "Cosine", "(0, 0) (1, 1)", 2, 5),
    ],
)
def test_a_cosine_has_the_parameters_of_its_dialect(top, word, others, center, width):
    system = with_terms(f"{word} 2 5", *[others] * 5, top=top)
    assert system.inputs["noise"].terms["faint"] == fuzzy.Cosine(center, width)


def test_a_cosine_of_either_dialect_is_refused():
    with pytest.raises(ValueError, match="line 12: Cosine takes a center and a width in FuzzyLite, but"):
        with_terms(*["Cosine 2 5"] * 6)


def test_fcl_singletons_and_points():
    system = edited(
        "fcl", "TRIAN 0 20 50", "20", "GBELL 15 2 80", "80", "COG", "COGS", "TRIAN 2 10 10", "(2,0)(10,1)"
    )
    assert system.evaluate({"noise": 12, "light": 1})["alarm"] == pytest.approx(80)


SPLICES = st.sampled_from(
    [
        *"\n \"'()[],;:=#%-.019",
        "",
        "nan",
        "inf",
        "1e999",
        "1e100",
        "1e-320",
        "not ",
        "any",
        "/*",
        "²",
        "İ",
        "\x0c",
    ]
)


@each_format
@given(data=st.data())
def test_a_damaged_file_is_refused_with_a_line_or_gives_a_working_system(kind, data):
    pieces = re.findall(r"\w+|\W", SAMPLES[kind])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(pieces)))
        pieces[at : at + data.draw(st.integers(0, 3))] = [data.draw(SPLICES | st.sampled_from(pieces))]
    refusal = None
    try:
        system = READERS[kind]("".join(pieces), "guard")
    except ValueError as error:
        refusal = str(error)
    if refusal is None:
        assert list(system.evaluate(dict.fromkeys(system.inputs, 0.5))) == list(system.outputs)
        assert fll.loads(fll.dumps(system), "saved") == system
    else:
        assert re.match(r"guard, line \d+: ", refusal)
