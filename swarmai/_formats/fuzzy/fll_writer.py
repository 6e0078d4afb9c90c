"""Writes the FuzzyLite Language."""

import itertools
import re
from collections.abc import Iterator

from swarmai._kernels.fuzzy.operators import ALLOWED
from swarmai._kernels.fuzzy.rules import Rule, parts_of, quote, spell_rule
from swarmai._kernels.fuzzy.system import System
from swarmai._kernels.fuzzy.terms import Shape
from swarmai._kernels.fuzzy.variable import Variable

from .fll_terms import spell_term
from .fll_words import GENERAL_THRESHOLD, WORDS


def _variable_lines(
    kind: str, name: str, variable: Variable, *, with_implication: bool = False
) -> Iterator[str]:
    yield f"{kind}: {quote(name)}"
    yield "  enabled: true"
    yield f"  range: {variable.range[0]!r} {variable.range[1]!r}"
    yield f"  lock-range: {str(variable.clamp).lower()}"
    if variable.defuzzifier is not None:
        merged = variable.defuzzifier.startswith("weighted") and variable.aggregation != "sum"
        yield from [f"  implication: {WORDS[variable.implication]}"] * with_implication
        yield f"  aggregation: {WORDS[variable.aggregation]}"
        yield f"  defuzzifier: {WORDS[variable.defuzzifier]}{' Merged' * merged}"
        yield f"  default: {variable.default!r}"
        yield "  lock-previous: false"
    for label, term in variable.terms.items():
        yield f"  term: {quote(label)} {spell_term(term)}"


def _rule_line(rule: Rule) -> str:
    if any(conclusion.hedges for conclusion in parts_of(rule).conclusions[:-1]):
        return "  rule: " + spell_rule(*parts_of(rule), ", ")
    return f"  rule: {rule}"


def dumps(system: System) -> str:
    """The text from which `fll.loads` gives an equal system."""
    mamdani = {
        name: output.implication
        for name, output in system.outputs.items()
        if any(isinstance(term, Shape) for term in output.terms.values())
    }
    implied: dict[str, set[str | None]] = {name: set() for name in mamdani}

    def block_of(rule: Rule) -> tuple[tuple[str | None, ...], float]:
        outputs = [
            conclusion.variable for conclusion in parts_of(rule).conclusions if conclusion.variable in mamdani
        ]
        implication = mamdani[outputs[0]] if outputs else "product"
        for name in outputs:
            implied[name].add(implication)
        return (rule.conjunction, rule.disjunction, implication), rule.threshold

    blocks = []
    for (operators, threshold), rules in itertools.groupby(system.rules, block_of):
        blocks += ["RuleBlock:", "  enabled: true"]
        blocks += [f"  {kind}: {WORDS[name]}" for kind, name in zip(ALLOWED, operators, strict=False)]
        activation = {GENERAL_THRESHOLD: "General", 0: "Threshold > 0"}.get(
            threshold, f"Threshold >= {threshold!r}"
        )
        blocks += [f"  activation: {activation}", *map(_rule_line, rules)]
    plain_title = re.fullmatch(r"(?:[\w.\-]+(?: [\w.\-]+)*)?", system.name)
    lines = [f"Engine: {system.name if plain_title else quote(system.name)}".rstrip()]
    for name, variable in system.inputs.items():
        lines += _variable_lines("InputVariable", name, variable)
    for name, variable in system.outputs.items():
        differs = name in mamdani and (implied[name] or {"min"}) != {mamdani[name]}
        lines += _variable_lines("OutputVariable", name, variable, with_implication=differs)
    return "\n".join([*lines, *blocks, ""])
