"""What the readers of all formats share: a draft of a system that remembers where each part was written."""

import collections
import contextlib
import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from swarmai._base.checks import show
from swarmai._base.warn import warn
from swarmai._kernels.fuzzy.compile import Part, PartError
from swarmai._kernels.fuzzy.rules import MAX_RULES, Is, Rule, check_rule_count, parts_of
from swarmai._kernels.fuzzy.system import System
from swarmai._kernels.fuzzy.terms import Shape, Term
from swarmai._kernels.fuzzy.variable import Variable, check_name


@dataclass
class DraftVariable:
    name: str
    line: int
    is_output: bool
    range: tuple[float, float] = (-math.inf, math.inf)
    terms: dict[str, Term] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def has_shapes(self) -> bool:
        return isinstance(next(iter(self.terms.values()), None), Shape)

    @functools.cached_property
    def first_equals(self) -> dict[str, str]:
        """For each term's name, that of the first equal term. Ask only once all terms are there."""
        firsts: dict[Term, str] = {}
        return {name: firsts.setdefault(term, name) for name, term in self.terms.items()}

    def settle(self, kind: str, value: str) -> None:
        """Sets a method that several rule blocks may name, but on which they must agree."""
        if self.options.setdefault(kind, value) != value:
            raise ValueError(
                f"output {show(self.name)} gets both {self.options[kind]} and {value} as its {kind}; "
                "more than one is not supported"
            )


class Draft:
    """A reader sets `line` as it goes. Inside `located`, any ValueError is given that line."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.name = ""
        self.line = 1
        self.variables: dict[str, DraftVariable] = {}
        self.rules: list[Rule] = []
        self._lines: dict[Part, int] = {}
        self._warnings: list[str] = []

    @contextlib.contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            line = self._lines.get(error.part, self.line) if isinstance(error, PartError) else self.line
            raise ValueError(f"{self.source}, line {line}: {error}") from None
        for message in self._warnings:
            warn(message)

    def warn_later(self, message: str) -> None:
        """Warns that engines read this line differently, once the whole file has proved sound."""
        self._warnings.append(f"{self.source}, line {self.line}: {message}")

    def limit_rules(self, text: str, pattern: str, start: int = 0) -> None:
        """Refuses too many rules before any is parsed."""
        matches = re.compile(pattern, re.IGNORECASE | re.MULTILINE).finditer(text, start)
        for excess in itertools.islice(matches, MAX_RULES, MAX_RULES + 1):
            self.line = text.count("\n", 0, excess.end()) + 1
            check_rule_count(MAX_RULES + 1)

    def mark(self, part: Part) -> None:
        self._lines[part] = self.line

    def add_variable(self, name: str, *, is_output: bool) -> DraftVariable:
        if check_name("a variable", name) in self.variables:
            raise ValueError(f"variable {show(name)} is already declared on line {self.variables[name].line}")
        self.mark((name,))
        self.mark((name, None))
        self.variables[name] = DraftVariable(name, self.line, is_output)
        return self.variables[name]

    def add_term(self, variable: DraftVariable, name: str, term: Term) -> None:
        if check_name("a term", name) in variable.terms:
            raise ValueError(
                f"term {show(name)} is already defined on line {self._lines[variable.name, name]}"
            )
        self.mark((variable.name, name))
        variable.terms[name] = term

    def add_rule(self, rule: Rule) -> None:
        self.mark(len(self.rules))
        self.rules.append(rule)

    def concluded(self, rule: Rule) -> Iterable[DraftVariable]:
        """The outputs of a rule. Names that are wrong are reported when the system is built."""
        variables = (self.variables.get(conclusion.variable) for conclusion in parts_of(rule).conclusions)
        return [variable for variable in variables if variable is not None and variable.is_output]

    def by_value(self, conclusion: Is) -> Is:
        """The conclusion with the first of a Sugeno output's equal terms, unless its rules add up anyway."""
        variable = self.variables.get(conclusion.variable)
        if variable is None or variable.has_shapes or variable.options.get("aggregation", "sum") == "sum":
            return conclusion
        return conclusion._replace(term=variable.first_equals.get(str(conclusion.term), conclusion.term))

    def sharing_terms(self) -> set[str]:
        """The outputs with a term that several rules conclude."""
        counts = collections.Counter(
            (it.variable, it.term) for rule in self.rules for it in parts_of(rule).conclusions
        )
        return {variable for (variable, _), count in counts.items() if count > 1}

    def build(self) -> System:
        inputs: dict[str, Variable] = {}
        outputs: dict[str, Variable] = {}
        last_line = self.line
        for name, variable in self.variables.items():
            self.line = variable.line
            made = Variable(variable.range, variable.terms, **variable.options)
            (outputs if variable.is_output else inputs)[name] = made
        self.line = last_line
        return System(inputs, outputs, self.rules, name=self.name)
