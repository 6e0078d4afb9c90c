"""Reads the .fis files of MATLAB, Octave and FuzzyLite."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from swarmai._base.checks import integer, show
from swarmai._kernels.fuzzy import curves
from swarmai._kernels.fuzzy.operators import ALLOWED, CONJUNCTIONS, DISJUNCTIONS
from swarmai._kernels.fuzzy.rules import Is, Join, Rule, check_rule_count, spell_rule
from swarmai._kernels.fuzzy.system import System
from swarmai._kernels.fuzzy.terms import (
    Constant,
    Hedged,
    LeftShoulder,
    Linear,
    Points,
    Rectangle,
    RightShoulder,
    Shape,
    Term,
    Trapezoid,
    Triangle,
)
from swarmai._kernels.fuzzy.variable import check_name, check_range

from .fll import fuzzylite_rule
from .fll_terms import binary, ramp
from .fll_words import GENERAL_THRESHOLD
from .reading import Draft, DraftVariable
from .tokens import keyword, look_up, make_term, method, paired, signed_by_fuzzylite, to_number

_OPERATORS = {
    **{name: name for name in (*CONJUNCTIONS, *DISJUNCTIONS, "sum")},
    "prod": "product",
    "algebraic_product": "product",
    "probor": "probabilistic_sum",
    "algebraic_sum": "probabilistic_sum",
    "normalized_sum": "bounded_sum",
}
_DEFUZZIFIERS = {
    "centroid": "centroid",
    "centroid_integral": "centroid",
    "bisector": "bisector",
    "mom": "mean_of_maximum",
    "som": "smallest_of_maximum",
    "lom": "largest_of_maximum",
    "wtaver": "weighted_average",
    "wtsum": "weighted_sum",
}
# Widths may be negative after tuning, which changes nothing.
_TERMS: dict[str, tuple[int, Callable[..., Term]]] = {
    "trimf": (3, Triangle),
    "trapmf": (4, Trapezoid),
    "linsmf": (2, lambda a, b: Rectangle(a, math.inf) if a == b else RightShoulder(a, b)),
    "linzmf": (2, lambda a, b: Rectangle(-math.inf, a) if a == b else LeftShoulder(a, b)),
    "gaussmf": (2, lambda width, mean: curves.Gaussian(mean, abs(width))),
    "gauss2mf": (4, lambda w1, m1, w2, m2: curves.GaussianProduct(m1, abs(w1), m2, abs(w2))),
    "gbellmf": (3, lambda width, slope, center: curves.Bell(center, abs(width), slope)),
    "sigmf": (2, lambda slope, center: curves.Sigmoid(center, slope)),
    "dsigmf": (4, lambda s1, c1, s2, c2: curves.SigmoidDifference(c1, s1, s2, c2)),
    "psigmf": (4, lambda s1, c1, s2, c2: curves.SigmoidProduct(c1, s1, s2, c2)),
    "smf": (2, curves.SShape),
    "zmf": (2, curves.ZShape),
    "pimf": (4, curves.PiShape),
    "constant": (1, Constant),
    "rampmf": (2, ramp),
    "rectmf": (2, Rectangle),
    "binarymf": (2, binary),
    "concavemf": (2, curves.Concave),
    "cosinemf": (2, curves.Cosine),
    "spikemf": (2, curves.Spike),
}
# By the hundredths of a term's index. Octave takes any of them as ten times a power.
_HEDGES: dict[int, tuple[str, ...]] = {0: (), 5: ("somewhat",), 20: ("very",), 40: ("very", "very")}
_FUZZYLITE_HEDGES = _HEDGES | {1: ("seldom",), 30: ("extremely",), 99: ("any",)}

_METHOD_KEYS = ("AndMethod", "OrMethod", "ImpMethod", "AggMethod", "DefuzzMethod")
_SYSTEM_KEYS = ("Name", "Type", "Version", "NumInputs", "NumOutputs", "NumRules", *_METHOD_KEYS)
_STRING = r"'((?:[^']|'')*+)'"
_TERM = re.compile(rf"{_STRING}\s*:\s*{_STRING}\s*,\s*(.*)")
_RULE = re.compile(r"([^,(]*),([^(]*)\(([^)]*)\)\s*:\s*(\S+)")
_BEFORE_COMMENT = re.compile(r"(?:'[^']*+'?|[^#%']++)*+")


@dataclass
class _Section:
    title: str
    draft: Draft
    line: int
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)
    rules: list[tuple[int, str]] = field(default_factory=list)

    def take(self, key: str) -> str:
        """Removes an entry, and moves the draft to its line."""
        self.draft.line = self.line
        if key.lower() not in self.entries:
            raise ValueError(f"[{self.title}] has no {key}")
        self.draft.line, value = self.entries.pop(key.lower())
        return value

    def text(self, key: str) -> str:
        value = self.take(key)
        if value.startswith("'") and not re.fullmatch(_STRING, value):
            raise ValueError(f"{key} needs one text in single quotes, not {show(value)}")
        return value[1:-1].replace("''", "'") if value.startswith("'") else value

    def count(self, key: str) -> int:
        return integer(key, to_number(self.take(key)))

    def finish(self, known: str) -> None:
        for key, (line, _) in self.entries.items():
            self.draft.line = line
            raise ValueError(f"{show(key)} does not belong in [{self.title}], which takes {known}")


def _sections(text: str, draft: Draft) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    section = None
    for draft.line, line in enumerate(text.split("\n"), 1):
        content = (match[0] if (match := _BEFORE_COMMENT.match(line)) else line).strip()
        if heading := re.fullmatch(r"\[\s*(\w+)\s*\]", content):
            if heading[1].lower() in sections:
                raise ValueError(f"{content} already starts on line {sections[heading[1].lower()].line}")
            section = sections[heading[1].lower()] = _Section(heading[1], draft, draft.line)
        elif content and section is None:
            raise ValueError(f"expected [System], but found {show(content)}")
        elif content and section is not None and section.title.lower() == "rules":
            section.rules.append((draft.line, content))
        elif content and section is not None:
            key, equals, value = (part.strip() for part in content.partition("="))
            if not equals:
                raise ValueError(f"expected Key=value, but found {show(content)}")
            if key.lower() in section.entries:
                raise ValueError(f"{key} is already given on line {section.entries[key.lower()][0]}")
            section.entries[key.lower()] = (draft.line, value)
    return sections


def _vector(text: str) -> list[float]:
    if not (text.startswith("[") and text.endswith("]")):
        raise ValueError(f"expected numbers in square brackets, but found {show(text)}")
    # Commas may separate the numbers, but in [0,25 1] one is more likely a decimal comma.
    words = text[1:-1].split()
    parted = r"[\s,]+" if len(words) == 1 else r"(?<!\d),|,(?!\d)"
    return [to_number(part) for word in words for part in re.split(parted, word) if part]


def _crossed_trapezoid(a: float, b: float, c: float, d: float) -> Term:
    """MATLAB takes the lower of the two sides, so shoulders that overlap make a low triangle."""
    if not (-math.inf < a <= b < math.inf and -math.inf < c <= d < math.inf and c < b and a < d):
        return Trapezoid(a, b, c, d)
    height = min((d - a) / ((b - a) + (d - c)), 1.0)
    return Triangle(a, min(a + height * (b - a), d), d, height=height)


def _term(word: str, values: list[float], *, fuzzylite: bool) -> Term:
    kind = keyword("kind of term", word, (*_TERMS, "linear", "discretemf"))
    if kind == "discretemf":
        return Points(paired(values))
    if kind == "linear":
        return Linear(values[:-1], *values[-1:])
    count, make = (4, _crossed_trapezoid) if kind == "trapmf" and not fuzzylite else _TERMS[kind]
    # Early versions of MATLAB fill every list up to four numbers with zeros.
    padded = len(values) == 4 and not any(values[count:])
    return make_term(kind, values[:count] if padded else values, count, make)


class _Reader:
    def __init__(self, text: str, draft: Draft) -> None:
        self._draft = draft
        self._sections = _sections(text, draft)
        self._fuzzylite = signed_by_fuzzylite(text, "#")
        self._operators: dict[str, Any] = {"threshold": GENERAL_THRESHOLD if self._fuzzylite else 0.0}
        self._variables: dict[str, list[tuple[DraftVariable, list[str]]]] = {"Input": [], "Output": []}

    def _section(self, title: str) -> _Section:
        if title.lower() not in self._sections:
            raise ValueError(f"the file has no [{title}] section")
        return self._sections.pop(title.lower())

    def read(self) -> None:
        draft, head = self._draft, self._section("System")
        self._refuse_type_2(head)
        rule_count, rule_count_line = head.count("NumRules"), draft.line
        check_rule_count(rule_count)
        draft.name = check_name("a system", name) if (name := head.text("Name")) else ""
        options = self._read_methods(head)
        for kind in ("Input", "Output"):
            count, line = head.count(f"Num{kind}s"), draft.line
            for number in range(1, count + 1):
                draft.line = line
                self._read_variable(self._section(f"{kind}{number}"), kind, options)
        head.entries.pop("version", None)
        head.finish(", ".join(_SYSTEM_KEYS))
        draft.line = rule_count_line
        rules = self._section("Rules").rules if rule_count or "rules" in self._sections else []
        if len(rules) != rule_count:
            raise ValueError(f"NumRules is {rule_count}, but [Rules] holds {len(rules)}")
        for section in self._sections.values():
            draft.line = section.line
            raise ValueError(
                f"[{section.title}] is not among the sections that NumInputs and NumOutputs announce"
            )
        for draft.line, text in rules:
            self._read_rule(text)
        merged = options.get("aggregation", "sum")
        if options["defuzzifier"].startswith("weighted") and merged != "sum" and draft.sharing_terms():
            draft.line = head.line
            draft.warn_later(
                f"Sugeno rules that share a term are merged by {merged}, as the file says and Octave does. "
                'MATLAB adds them: for its results, set AggMethod to "sum".'
            )

    def _refuse_type_2(self, head: _Section) -> None:
        for section in (head, *self._sections.values()):
            for key, (line, value) in section.entries.items():
                if re.fullmatch(r"typered\w*|mf[0-9]+[ul]", key) or (key == "type" and "2" in value):
                    self._draft.line = line
                    raise ValueError("this is a type-2 system, and only type-1 systems are supported")

    def _read_methods(self, head: _Section) -> dict[str, str]:
        """Sets the rules' operators, and returns the outputs' methods."""
        sugeno = look_up("type of system", head.text("Type"), {"mamdani": False, "sugeno": True})
        methods = {}
        for kind, key in zip(ALLOWED, _METHOD_KEYS, strict=False):
            if word := head.text(key):
                methods[kind] = method(kind, word, _OPERATORS)
        methods["defuzzifier"] = look_up("defuzzifier", head.text("DefuzzMethod"), _DEFUZZIFIERS)
        if sugeno != methods["defuzzifier"].startswith("weighted"):
            raise ValueError("a Sugeno system needs wtaver or wtsum, and a Mamdani system another method")
        if sugeno and self._fuzzylite:
            methods["aggregation"] = "sum"
        self._operators |= {
            kind: methods.pop(kind) for kind in ("conjunction", "disjunction") if kind in methods
        }
        return methods

    def _read_variable(self, section: _Section, kind: str, options: dict[str, str]) -> None:
        variable = self._draft.add_variable(section.text("Name"), is_output=kind == "Output")
        variable.options.update(options if variable.is_output else {})
        if len(ends := _vector(section.take("Range"))) != 2:
            raise ValueError(f"a range takes two numbers, not {len(ends)}")
        variable.range = check_range(ends)
        count = section.count("NumMFs")
        for number in range(1, count + 1):
            if not (match := _TERM.fullmatch(value := section.take(f"MF{number}"))):
                raise ValueError(f"a term looks like 'low':'trimf',[0 1 2], not {show(value)}")
            # Rules refer to terms by number, so names may repeat.
            name = match[1].replace("''", "'")
            name = f"{name}_{number}" if name in variable.terms or not name else name
            self._draft.add_term(
                variable, name, _term(match[2], _vector(match[3]), fuzzylite=self._fuzzylite)
            )
        section.finish(f"Name, Range, NumMFs and as many MF lines as that announces, here {count}")
        self._variables[kind].append((variable, list(variable.terms)))

    def _propositions(self, kind: str, text: str) -> list[Is]:
        indices, variables = [to_number(word) for word in text.split()], self._variables[kind]
        if len(indices) != len(variables):
            raise ValueError(f"the rule has {len(indices)} numbers for {len(variables)} {kind.lower()}s")
        found = []
        for index, (variable, names) in zip(indices, variables, strict=True):
            if index == 0:
                continue
            number, hundredths = divmod(round(abs(index) * 100), 100) if abs(index) < 1e9 else (0, 0)
            known = _FUZZYLITE_HEDGES if self._fuzzylite else _HEDGES
            hedges = (*["not"] * (index < 0), *known.get(hundredths, (hundredths / 10,)))
            if "any" not in hedges and not 1 <= number <= len(names):
                raise ValueError(
                    f"the rule names term {index:g} of {show(variable.name)}, which has {len(names)}"
                )
            if self._fuzzylite and hundredths not in known:
                raise ValueError(f"the hedge in {index:g} is not one of FuzzyLite's")
            proposition = Is(variable.name, hedges, None if "any" in hedges else names[number - 1])
            if variable.is_output and not self._fuzzylite:
                proposition = self._conclusion(variable, proposition, hundredths / 10 or 1.0)
            found.append(proposition)
        return found

    def _conclusion(self, variable: DraftVariable, conclusion: Is, power: float) -> Is:
        """MATLAB and Octave hedge a Mamdani conclusion's shape, where our rules hedge its strength.

        Octave raises a singleton's strength to the inverse of the power, and merges singletons by value.
        """
        term = variable.terms[str(conclusion.term)]
        if isinstance(term, Shape) and conclusion.hedges:
            term = Hedged(term, power=power, complement="not" in conclusion.hedges)
            name = " ".join([*map(str, conclusion.hedges), str(conclusion.term)])
            while variable.terms.setdefault(name, term) != term:
                name += "'"
            return Is(variable.name, (), name)
        if power != 1:
            conclusion = conclusion._replace(hedges=(*["not"] * ("not" in conclusion.hedges), 1 / power))
        return self._draft.by_value(conclusion)

    def _read_rule(self, text: str) -> None:
        if not (match := _RULE.fullmatch(text)):
            raise ValueError(f'a rule looks like "1 2, 3 (1) : 1", not {show(text)}')
        conditions, conclusions = (
            self._propositions("Input", match[1]),
            self._propositions("Output", match[2]),
        )
        if not conditions or not conclusions:
            raise ValueError(
                "the rule names no input or no output; a .fis file cannot hold rules that test an output"
            )
        if (connective := to_number(match[4])) not in (1, 2):
            raise ValueError(f"a rule ends in 1 for and, or 2 for or, not {match[4]}")
        condition = Join("and" if connective == 1 else "or", tuple(conditions))
        text = spell_rule(condition, conclusions, to_number(match[3].strip()))
        self._draft.add_rule(
            fuzzylite_rule(text, self._operators) if self._fuzzylite else Rule(text, **self._operators)
        )


def loads(text: str, source_name: str) -> System:
    """The system in a text. Errors name `source_name` and the line."""
    draft = Draft(source_name)
    with draft.located():
        if heading := re.search(r"^[ \t]*+\[[ \t]*+rules[ \t]*+\]", text, re.IGNORECASE | re.MULTILINE):
            draft.limit_rules(text, r"^[ \t]*+[-+0-9]", heading.end())
        _Reader(text, draft).read()
        return draft.build()
