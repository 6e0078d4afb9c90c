"""Reads the Fuzzy Control Language of IEC 61131-7, as jFuzzyLogic and FuzzyLite write it."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

from swarmai._base.checks import show, unknown
from swarmai._kernels.fuzzy import curves, geometry
from swarmai._kernels.fuzzy.rules import NUMBER, Is, Parser, Rule, parts_of, spell_rule, walk
from swarmai._kernels.fuzzy.system import System
from swarmai._kernels.fuzzy.terms import Constant, Points, Term, Trapezoid, Triangle, arguments
from swarmai._kernels.fuzzy.variable import check_name, check_range

from .fcl_operators import Setting, connectives, overridden, read_setting
from .fll import fuzzylite_rule
from .fll_terms import KINDS, read_term
from .fll_words import GENERAL_THRESHOLD
from .formulas import read_formula
from .reading import Draft, DraftVariable
from .tokens import keyword, look_up, make_term, paired, signed_by_fuzzylite, to_number

_DEFUZZIFIERS = {
    "COG": "centroid",
    "COA": "bisector",
    "MM": "mean_of_maximum",
    "LM": "smallest_of_maximum",
    "RM": "largest_of_maximum",
    "COGS": "weighted_average",
    "COGF": "weighted_average",
    "COGSS": "weighted_sum",
}
# jFuzzyLogic's terms. COSINE is the one word that FuzzyLite has too, with other parameters.
_TERMS: dict[str, tuple[int, Callable[..., Term]]] = {
    "TRIAN": (3, Triangle),
    "TRAPE": (4, Trapezoid),
    "GAUSS": (2, curves.Gaussian),
    "GAUSS2": (4, curves.GaussianProduct),
    "GBELL": (3, lambda width, slope, center: curves.Bell(center, width, slope)),
    "SIGM": (2, lambda slope, center: curves.Sigmoid(center, slope)),
    "COSINE": (2, lambda reach, center: curves.Cosine(center, 2 * reach)),
}
_UNSUPPORTED_BLOCKS = {
    "VAR": "write numbers in place of its local variables",
    **dict.fromkeys(("OPTION", "OPTIONS"), "it holds one vendor's settings, so remove it"),
}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)|\(\*.*?(?:\*\)|\Z)", re.DOTALL)
_NAMED = r"(?:FUNCTION_BLOCK|(?:DE)?FUZZIFY|RULEBLOCK)(?!\w)"
_KEYWORD = rf"(?:END_(?:VAR|{_NAMED})|VAR_INPUT|VAR_OUTPUT|{_NAMED})(?!\w)"
_RULE_START = r"RULE\s++[\w.]++\s*+:"
_NAME = rf"\s++(?!{_KEYWORD}|\w++\s*+:|TERM\s|{_RULE_START})(?P<name>[^\s;]++)"
# A heading with its name, or else a statement. FuzzyLite ends its rules with no semicolon.
_STATEMENT = re.compile(
    rf"(?P<keyword>(?P<named>{_NAMED})|{_KEYWORD})(?(named)(?:{_NAME})?)"
    rf"|(?P<body>[^\s;](?:(?!(?<!\w)(?:{_KEYWORD}|{_RULE_START}))[^;])*+)",
    re.IGNORECASE,
)
_POINT = re.compile(r"\s*+\(\s*+([^\s,()]++)\s*+,\s*+([^\s,()]++)\s*+\)\s*+,?")


def _blank(comment: re.Match[str]) -> str:
    """Keeps a comment's lines. One that is never closed leaves a mark, which is then refused."""
    text = comment[0]
    closed = text.startswith("//") or (len(text) >= 4 and text.endswith("*/" if text[0] == "/" else "*)"))
    return " " + "\n" * text.count("\n") if closed else " ;\0;"


def _match(pattern: str, text: str, example: str) -> re.Match[str]:
    if not (match := re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL)):
        raise ValueError(f'expected something like "{example}", but found {show(text)}')
    return match


def _extent(term: Term) -> list[float]:
    """What a term adds to the range of a variable that states none, as jFuzzyLogic estimates it."""
    if isinstance(term, curves.Gaussian | curves.GaussianProduct):
        values = arguments(term)
        return [values[0] - 4 * values[1], values[-2] + 4 * values[-1]]
    if isinstance(term, curves.Sigmoid):
        return [term.center - 9 / term.slope, term.center + 9 / term.slope]
    if isinstance(term, curves.Bell):
        reach = term.width * 999 ** min(1 / (2 * term.slope), 20)
        return [float(f"{end:.12g}") for end in (term.center - reach, term.center + reach)]  # libm varies
    return geometry.corners(term)


def _dialect(text: str) -> Literal["fuzzylite", "jfuzzylogic"] | None:
    """The engine that the kinds of term point to, if there is just one. Older FuzzyLite signs no file."""
    words = {word.upper() for word in re.findall(r":=\s*+(\w++)", text)} - {"COSINE", "FUNCTION"}
    fuzzylite, jfuzzylogic = bool(words & {*map(str.upper, KINDS)}), bool(words & {*_TERMS})
    return None if fuzzylite == jfuzzylogic else "fuzzylite" if fuzzylite else "jfuzzylogic"


class _Reader:
    def __init__(self, text: str, draft: Draft) -> None:
        self._draft = draft
        self._text = _COMMENT.sub(_blank, text)
        self._dialect = "fuzzylite" if signed_by_fuzzylite(text, "//") else _dialect(self._text)
        self._fuzzylite = self._dialect == "fuzzylite"
        self._statements = self._split()
        self._described: dict[str, int] = {}

    def _split(self) -> Iterator[re.Match[str]]:
        line, position = 1, 0
        for match in _STATEMENT.finditer(self._text):
            line += self._text.count("\n", position, match.start())
            self._draft.line, position = line, match.start()
            if match["body"] == "\0":
                raise ValueError("a comment starts here and is never closed")
            yield match

    def _block(self, heading: str) -> Iterator[str]:
        """The statements up to a block's end."""
        opened = self._draft.line
        for match in self._statements:
            if match["keyword"] and match["keyword"].upper() == f"END_{heading}":
                return
            if match["keyword"]:
                raise ValueError(f"expected END_{heading}, but found {show(match[0])}")
            yield match["body"].rstrip()
        raise ValueError(f"the file ends inside the {heading} block of line {opened}")

    def read(self) -> None:
        draft = self._draft
        draft.limit_rules(self._text, rf"\b{_RULE_START}")
        first = next(self._statements, None)
        if first is None or (first["keyword"] or "").upper() != "FUNCTION_BLOCK":
            raise ValueError(f"expected FUNCTION_BLOCK, but found {show(first[0]) if first else 'nothing'}")
        draft.name = check_name("a system", first["name"]) if first["name"] else ""
        blocks = ("VAR_INPUT", "VAR_OUTPUT", "FUZZIFY", "DEFUZZIFY", "RULEBLOCK", "END_FUNCTION_BLOCK")
        for match in self._statements:
            word = match["keyword"] or match["body"].split()[0]
            if remedy := _UNSUPPORTED_BLOCKS.get(word.upper()):
                raise ValueError(f"the standard's {word.upper()} block is not supported; {remedy}")
            heading = keyword("block", word, blocks)
            if heading == "END_FUNCTION_BLOCK":
                break
            if heading == "RULEBLOCK":
                self._read_rules()
            elif heading.endswith("FUZZIFY"):
                self._read_terms(heading, match["name"] or "")
            else:
                self._declare(heading)
        else:
            raise ValueError("the file ends without END_FUNCTION_BLOCK")
        if next(self._statements, None):
            raise ValueError("a file can hold only one FUNCTION_BLOCK, and nothing after it")
        for variable in draft.variables.values():
            self._finish(variable)
        if not self._fuzzylite:
            self._merge_singletons()

    def _declare(self, heading: str) -> None:
        for statement in self._block("VAR"):
            if statement.upper().startswith("RANGE") and ":=" in statement and self._draft.variables:
                next(reversed(self._draft.variables.values())).range = self._range(statement)
                continue
            names = _match(r"([^:]+):\s*+(?:L?REAL|[USDL]{0,2}INT)", statement, "speed : REAL;")[1]
            for name in names.split(","):
                plain = _match(r"[^\s()]+", name.strip(), "speed : REAL;")[0]
                self._draft.add_variable(plain, is_output=heading == "VAR_OUTPUT")

    @staticmethod
    def _range(statement: str) -> tuple[float, float]:
        ends = _match(r"RANGE\s*+:=\s*+\(([^()]*+)\)", statement, "RANGE := (0 .. 10);")[1].split("..")
        if len(ends) != 2 or "..." in statement:
            raise ValueError(f"a range takes two numbers with .. between them, not {show(statement)}")
        return check_range([to_number(end.strip()) for end in ends])

    def _setting(self, statement: str) -> Setting:
        key, word = _match(r"(\w++)\s*+:\s*+(\w++)", statement, "AND : MIN;").groups()
        setting = read_setting(key, word, fuzzylite=self._fuzzylite)
        if (setting.word, setting.name) == ("NSUM", "sum"):
            self._draft.warn_later(
                "NSUM scales the whole sum, as the standard says. jFuzzyLogic cuts it off at 1: "
                "write BSUM for its results, or SUM for these"
            )
        return setting

    def _term(self, text: str, is_output: bool) -> Term:
        if re.fullmatch(NUMBER, text):
            return Constant(float(text)) if is_output else Triangle(*[float(text)] * 3)
        if text.startswith("("):
            if _POINT.sub("", text):
                raise ValueError(f"points look like (0, 1) (5, 0), not {show(text)}")
            return Points(paired([to_number(value) for point in _POINT.findall(text) for value in point]))
        word, *values = re.sub(r"^(\w+)\(", r"\1 (", text).split()
        if word == "Cosine" and self._dialect is None:
            raise ValueError(
                "Cosine takes a center and a width in FuzzyLite, but half a width and a center in "
                'jFuzzyLogic; write COSINE for the latter, or start with "// generated with fuzzylite"'
            )
        kind = keyword("kind of term", word, (*KINDS, *_TERMS) if self._fuzzylite else (*_TERMS, *KINDS))
        if kind in _TERMS:
            return make_term(kind, [to_number(value) for value in values], *_TERMS[kind])
        inputs = [name for name, variable in self._draft.variables.items() if not variable.is_output]
        if kind == "Function" and is_output and not self._fuzzylite:
            return read_formula(" ".join(values), inputs)
        return read_term([kind, *values], inputs, is_output=is_output)

    def _read_terms(self, heading: str, name: str) -> None:
        is_output = heading == "DEFUZZIFY"
        variable = self._draft.variables.get(name)
        if variable is None or variable.is_output != is_output:
            declared = [key for key, other in self._draft.variables.items() if other.is_output == is_output]
            raise ValueError(unknown("output" if is_output else "input", name, declared))
        if name in self._described:
            raise ValueError(f"{show(name)} already has a {heading} block on line {self._described[name]}")
        self._described[name] = self._draft.line
        keys = ("TERM", "RANGE", *(("METHOD", "DEFAULT", "ACCU") if is_output else ()))
        seen: set[str] = set()
        for statement in self._block(heading):
            key = keyword("statement", re.split(r"[\s:]", statement, maxsplit=1)[0], keys)
            if key in seen and key != "TERM":
                raise ValueError(f"{key} is given twice")
            seen.add(key)
            self._describe(variable, key, statement)

    def _describe(self, variable: DraftVariable, key: str, statement: str) -> None:
        if key == "TERM":
            match = _match(r"TERM\s++([^\s:]++)\s*+:=\s*+([^:]+)", statement, "TERM low := (0, 1) (5, 0);")
            self._draft.add_term(variable, match[1], self._term(match[2], variable.is_output))
        elif key == "RANGE":
            variable.range = self._range(statement)
        elif key == "METHOD":
            word = _match(r"METHOD\s*+:\s*+(\w+)", statement, "METHOD : COG;")[1]
            variable.options["defuzzifier"] = look_up("defuzzifier", word, _DEFUZZIFIERS)
            self._draft.mark((variable.name, None))
        elif key == "ACCU":
            variable.settle("aggregation", self._setting(statement).name)
        else:
            value = _match(r"DEFAULT\s*+:=\s*+(.+)", statement, "DEFAULT := 0;")[1]
            if value.upper().endswith("NC"):
                raise ValueError(
                    "DEFAULT := NC is not supported, since a result never depends on an earlier one; "
                    "give a number, or nan"
                )
            variable.options["default"] = to_number(value)

    def _read_rules(self) -> None:
        settings: dict[str, Setting] = {}
        rules, opened = [], self._draft.line
        for statement in self._block("RULEBLOCK"):
            if start := re.match(_RULE_START, statement, re.IGNORECASE):
                rules.append((self._draft.line, statement[start.end() :]))
                continue
            setting = self._setting(statement)
            if (earlier := settings.setdefault(setting.kind, setting)).name != setting.name:
                raise ValueError(
                    f"the block has both {earlier.name} and {setting.name} as its {setting.kind}"
                )
        operators, names = connectives(settings.values()), {kind: it.name for kind, it in settings.items()}
        end, first_rule = self._draft.line, len(self._draft.rules)
        for self._draft.line, text in rules:
            self._draft.add_rule(self._rule(text, operators))
            for output in self._draft.concluded(self._draft.rules[-1]):
                if output.has_shapes:
                    output.settle("implication", names.get("implication", "min"))
                if "aggregation" in names:
                    output.settle("aggregation", names["aggregation"])
        if not self._fuzzylite and (message := overridden(settings.values(), self._draft.rules[first_rule:])):
            self._draft.line = opened
            self._draft.warn_later(message)
        self._draft.line = end

    def _rule(self, text: str, operators: dict[str, Any]) -> Rule:
        if self._fuzzylite:
            return fuzzylite_rule(text, {**operators, "threshold": GENERAL_THRESHOLD})
        parser = Parser(text)
        parser.rule()
        if parser.leans_on_precedence:
            raise ValueError(
                "the standard takes AND before OR, but jFuzzyLogic reads from left to right, "
                "and here they differ; add brackets"
            )
        return Rule(text, **operators)

    def _merge_singletons(self) -> None:
        """jFuzzyLogic accumulates singletons by value. A term that a condition tests must keep its own."""
        rules = self._draft.rules
        parts = (part for rule in rules for part in walk(parts_of(rule).condition))
        tested = {(part.variable, part.term) for part in parts if isinstance(part, Is)}
        for index, rule in enumerate(rules):
            condition, written, weight = parts_of(rule)
            merged = tuple(
                it if (it.variable, it.term) in tested else self._draft.by_value(it) for it in written
            )
            if merged != written:
                text = spell_rule(condition, merged, weight)
                rules[index] = dataclasses.replace(rule, text=text)

    def _finish(self, variable: DraftVariable) -> None:
        self._draft.line = variable.line
        ends = [end for term in variable.terms.values() for end in _extent(term)]
        if variable.range == (-math.inf, math.inf) and ends and min(ends) < max(ends):
            variable.range = check_range((min(ends), max(ends)))
        if variable.is_output and self._fuzzylite and not variable.has_shapes:
            variable.options["aggregation"] = "sum"
        elif variable.is_output and not self._fuzzylite:
            variable.options.setdefault("aggregation", "sum")  # jFuzzyLogic's default


def loads(text: str, source_name: str) -> System:
    """The system in a text. Errors name `source_name` and the line."""
    draft = Draft(source_name)
    with draft.located():
        _Reader(text, draft).read()
        return draft.build()
