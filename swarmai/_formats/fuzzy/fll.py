"""Reads the FuzzyLite Language. docs/reference/fuzzy-files.md lists the few words that we add to it."""

import itertools
import math
import re
from dataclasses import dataclass, field
from typing import Any

from swarmai._base.checks import number, show
from swarmai._kernels.fuzzy.operators import ALLOWED
from swarmai._kernels.fuzzy.rules import QUOTED, Parser, Rule, parts_of, spell_rule, unquote
from swarmai._kernels.fuzzy.system import System
from swarmai._kernels.fuzzy.variable import check_name, check_range

from .fll_terms import read_term
from .fll_words import DEFUZZIFIERS, GENERAL_THRESHOLD, OPERATORS
from .fll_writer import dumps as dumps
from .reading import Draft, DraftVariable
from .tokens import keyword, look_up, method, to_number

_INPUT_KEYS = ("description", "enabled", "range", "lock-range", "term")
_KEYS = {
    "Engine": ("description",),
    "InputVariable": _INPUT_KEYS,
    "OutputVariable": (*_INPUT_KEYS, "aggregation", "implication", "defuzzifier", "default", "lock-previous"),
    "RuleBlock": (
        "description",
        "enabled",
        "conjunction",
        "disjunction",
        "implication",
        "activation",
        "rule",
    ),
}
_OLDER_KEYS = {"accumulation": "aggregation", "lock-valid": "lock-previous"}
_BEFORE_COMMENT = re.compile(rf'(?:{QUOTED}|[^#"]++|"[^#]*+)*+')
_TERM = re.compile(rf'({QUOTED}|[^\s"]\S*)\s+(\S.*)')


@dataclass
class _Section:
    kind: str
    name: str
    line: int
    entries: list[tuple[int, str, str]] = field(default_factory=list)  # line, key, value


def _sections(text: str, draft: Draft) -> list[_Section]:
    sections: list[_Section] = []
    seen: dict[str, int] = {}
    for draft.line, line in enumerate(text.split("\n"), 1):
        content = (
            line[: match.end()] if "#" in line and (match := _BEFORE_COMMENT.match(line)) else line
        ).strip()
        if not content:
            continue
        key, colon, value = (part.strip() for part in content.partition(":"))
        if not colon:
            raise ValueError(f'expected "key: value", but found {show(content)}')
        known = (*_KEYS, *(_KEYS[sections[-1].kind] if sections else ()))
        key = keyword("key", _OLDER_KEYS.get(key.lower(), key), known)
        if key == "Engine" and any(section.kind == key for section in sections):
            raise ValueError("a file can hold only one Engine")
        if key in _KEYS:
            sections.append(_Section(key, value, draft.line))
            seen = {}
        elif key not in ("term", "rule") and seen.setdefault(key, draft.line) != draft.line:
            raise ValueError(f"{key} is already given on line {seen[key]}")
        elif key != "description":
            sections[-1].entries.append((draft.line, key, value))
    return sections


def _truth(value: str) -> bool:
    return look_up("truth value", value, {"true": True, "false": False})


def _set_operator(options: dict[str, str], kind: str, word: str) -> None:
    if word.lower() not in ("", "none"):
        options[kind] = method(kind, word, OPERATORS)


def _read_defuzzifier(value: str, variable: DraftVariable) -> bool:
    """Returns whether rules that share a term add up, as in FuzzyLite 6, whatever the aggregation."""
    word, *options = value.split() or ["none"]
    if word.lower() == "none":
        return False
    name = variable.options["defuzzifier"] = look_up("defuzzifier", word, DEFUZZIFIERS)
    if len(options) > 1:
        raise ValueError(f"{word} takes at most one parameter, not {len(options)}")
    if not name.startswith("weighted"):
        for resolution in options:  # we need none, but it must be a number
            to_number(resolution)
        return False
    if options and options[0].lower() == "tsukamoto":
        raise ValueError("Tsukamoto inference is not supported")
    kinds = {"Automatic": True, "TakagiSugeno": True, "Merged": False}
    return look_up("kind of weighting", options[0], kinds) if options else True


def _read_variable(section: _Section, draft: Draft, inputs: list[str]) -> bool:
    """Returns whether it states an aggregation that FuzzyLite 6 ignores."""
    variable = draft.add_variable(unquote(section.name), is_output=section.kind == "OutputVariable")
    adds = False
    for draft.line, key, value in section.entries:
        if key == "term":
            if not (match := _TERM.fullmatch(value)):
                raise ValueError(f'a term looks like "low Triangle 0 1 2", not {show(value)}')
            term = read_term(match[2].split(), inputs, is_output=variable.is_output)
            draft.add_term(variable, unquote(match[1]), term)
        elif key == "range":
            if len(ends := value.split()) != 2:
                raise ValueError(f"a range takes two numbers, not {show(value)}")
            variable.range = check_range([to_number(end) for end in ends])
        elif key == "enabled" and not _truth(value):
            raise ValueError("disabled variables are not supported; remove the variable and its rules")
        elif key == "lock-range":
            variable.options["clamp"] = _truth(value)
        elif key == "default":
            variable.options["default"] = to_number(value)
        elif key == "defuzzifier":
            adds = _read_defuzzifier(value, variable)
            draft.mark((variable.name, None))
        elif key in ALLOWED:
            _set_operator(variable.options, key, value)
    ignored = adds and variable.options.get("aggregation", "sum") != "sum"
    if adds:
        variable.options["aggregation"] = "sum"
    return ignored


def _warn_of_aggregation(outputs: list[str], draft: Draft) -> None:
    for name in sorted(draft.sharing_terms().intersection(outputs)) if outputs else ():
        draft.line = draft.variables[name].line
        draft.warn_later(
            f"Sugeno rules that share a term of {show(name)} add up, as in FuzzyLite 6. pyfuzzylite 8 merges "
            'them by the aggregation: for its results, end the defuzzifier with "Merged" in place of any '
            'other parameter. For these, write "aggregation: none"'
        )


def fuzzylite_rule(text: str, operators: dict[str, Any]) -> Rule:
    """In FuzzyLite, a conclusion's hedges also apply to the conclusions that follow it after "and"."""
    rule = Rule(text, **operators)
    if not any(conclusion.hedges for conclusion in parts_of(rule).conclusions[:-1]):
        return rule
    parser = Parser(text)
    condition, (first, *others), weight = parser.rule()
    conclusions = [first]
    for separator, conclusion in zip(parser.separators, others, strict=True):
        carried = conclusions[-1].hedges if separator == "and" else ()
        conclusions.append(conclusion._replace(hedges=(*conclusion.hedges, *carried)[:100]))
    return Rule(spell_rule(condition, conclusions, weight), **operators)


def _threshold(activation: str) -> float:
    word, *rest = activation.split() or ["none"]
    usual = look_up("activation", word, {"General": GENERAL_THRESHOLD, "none": 0.0, "Threshold": None})
    if usual is not None and not rest:
        return usual
    if usual is not None or len(rest) != 2 or rest[0] not in (">", ">="):
        raise ValueError(
            f'only "General", "Threshold > x" and "Threshold >= x" are supported, not {show(activation)}'
        )
    threshold = number("a threshold", to_number(rest[1]), 0, 1)
    return math.nextafter(threshold, 2) if rest[0] == ">" and threshold > 0 else threshold


def _read_rules(section: _Section, draft: Draft, own_implication: set[str]) -> None:
    operators: dict[str, Any] = {}
    enabled = True
    for draft.line, key, value in section.entries:
        if key == "enabled":
            enabled = _truth(value)
        elif key == "activation" and value.lower() in map(str.lower, OPERATORS):
            _set_operator(operators, "implication", value)  # its name before FuzzyLite 6
        elif key == "activation":
            operators["threshold"] = _threshold(value)
        elif key in ALLOWED:
            _set_operator(operators, key, value)
    implication = operators.pop("implication", None)
    for draft.line, key, value in section.entries:
        if key == "rule" and enabled:
            draft.add_rule(fuzzylite_rule(value, operators))
            for output in draft.concluded(draft.rules[-1]):
                if implication and output.name not in own_implication and output.has_shapes:
                    output.settle("implication", implication)


def loads(text: str, source_name: str) -> System:
    """The system in a text. Errors name `source_name` and the line."""
    draft = Draft(source_name)
    with draft.located():
        draft.limit_rules(text, r"^[ \t]*+rule[ \t]*+:")
        sections = _sections(text, draft)
        inputs, ignoring = [], []
        for section in sections:
            draft.line = section.line
            inputs += [unquote(section.name)] if section.kind == "InputVariable" else []
        for section in sections:
            draft.line = section.line
            if section.kind == "Engine" and section.name:
                quoted = re.fullmatch(QUOTED, section.name)
                draft.name = check_name(
                    "a system", unquote(section.name) if quoted else " ".join(section.name.split())
                )
            elif section.kind.endswith("Variable") and _read_variable(section, draft, inputs):
                ignoring.append(unquote(section.name))
        own = {name for name, variable in draft.variables.items() if "implication" in variable.options}
        for section in sections:
            if section.kind == "RuleBlock":
                _read_rules(section, draft, own)
        system = draft.build()
        for draft.line, key, value in itertools.chain.from_iterable(section.entries for section in sections):
            if key == "lock-previous" and _truth(value):
                raise ValueError(
                    "lock-previous is not supported, since a result never depends on an earlier one"
                )
        _warn_of_aggregation(ignoring, draft)
        return system
