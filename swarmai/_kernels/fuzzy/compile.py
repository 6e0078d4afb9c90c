"""Checks that variables and rules fit together, and writes the tables of csrc/fuzzy/model.h."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence

from swarmai._base.checks import show, unknown

from . import geometry
from .operators import CODES
from .rules import Condition, Is, Join, Not, Rule
from .terms import Linear, Shape, Term, as_points
from .variable import Variable

Row = tuple[float, ...]
# A rule's index, (variable,), (variable, term), or (variable, None) for its defuzzifier.
Part = int | tuple[str | None, ...]

_POWERS = {"very": 2.0, "somewhat": 0.5}


class PartError(ValueError):
    """Says which part of a system is at fault, so that a reader can give its line."""

    part: Part


@contextlib.contextmanager
def blaming(part: Part, prefix: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as cause:
        error = PartError(prefix + str(cause))
        error.part = getattr(cause, "part", part)
        raise error from None


def blaming_rule(index: int, text: object) -> contextlib.AbstractContextManager[None]:
    return blaming(index, f"in the rule {show(text)}: ")


def slack(variable: Variable) -> float:
    """How far beyond its range an input counts as the nearer end. A millionth covers float32's rounding."""
    width = variable.range[1] - variable.range[0]
    return math.inf if variable.clamp else 1e-6 * width if math.isfinite(width) else 0.0


def _bounds(variable: Variable) -> tuple[float, float]:
    return variable.range if variable.clamp else (-math.inf, math.inf)


class Tables:
    def __init__(
        self, inputs: Mapping[str, Variable], outputs: Mapping[str, Variable], rules: Sequence[Rule]
    ) -> None:
        self.numbers: list[float] = []
        self.needs: list[int] = []
        self.terms: list[Row] = []
        self.inputs: list[Row] = []
        self.outputs: list[Row] = []
        self.bands: list[Row] = []
        self.steps: list[Row] = []
        self.conclusions: list[Row] = []
        self.rules: list[Row] = []
        self._indices: dict[str, dict[str, int]] = {}
        self._output_names = outputs.keys()
        for name, variable in inputs.items():
            self._add_input(name, variable)
        for name, variable in outputs.items():
            with blaming((name,)):
                self._add_output(name, variable)
        for index, rule in enumerate(rules):
            with blaming_rule(index, rule.text):
                self._add_rule(rule)

    def _add_term(self, variable: str, name: str, term: Term, representative: float) -> None:
        is_output = variable in self._output_names
        shape, parameters = as_points(term._form()) if is_output else term._form()
        place = (len(self.outputs if is_output else self.inputs), len(self.numbers), len(parameters))
        self._indices[variable][name] = len(self.terms)
        self.numbers += parameters
        if isinstance(term, Shape):
            self.terms.append(term._row(shape, *place, representative))
        else:
            self.terms.append((CODES["linear"], *place, False, 1.0, 1.0, parameters[-1]))

    def _add_input(self, name: str, variable: Variable) -> None:
        self._indices[name] = {}
        for label, term in variable.terms.items():
            with blaming((name, label)):
                if not isinstance(term, Shape):
                    raise ValueError(
                        f"input {show(name)} has the term {term!r}, which only an output can have"
                    )
            self._add_term(name, label, term, 0.0)
        self.inputs.append((*variable.range, slack(variable)))

    def _add_output(self, name: str, variable: Variable) -> None:
        if name in self._indices:
            raise ValueError(f"{show(name)} is both an input and an output")
        if not variable.terms:
            raise ValueError(f"output {show(name)} has no terms")
        with blaming((name, None)):
            variable._check_defuzzifier(name, variable.defuzzifier)
        self._indices[name] = {}
        first_term, first_band = len(self.terms), len(self.bands)
        knots = self._add_values(name, variable) if variable._is_sugeno else self._add_shapes(name, variable)
        runs = (first_term, len(variable.terms), len(self.numbers), len(knots), first_band)
        methods = [
            CODES[str(method)]
            for method in (variable.implication, variable.aggregation, variable.defuzzifier)
        ]
        self.outputs.append(
            (*runs, len(self.bands) - first_band, *methods, variable.default, *_bounds(variable))
        )
        self.numbers += knots

    def _add_values(self, name: str, variable: Variable) -> list[float]:
        """Adds a Sugeno output's terms. It has no outline, so any two knots will do."""
        for label, term in variable.terms.items():
            with blaming((name, label), f"term {show(label)} of output {show(name)}: "):
                if isinstance(term, Shape):
                    raise ValueError("shapes cannot be mixed with constant or linear terms")
                if isinstance(term, Linear) and len(term.coefficients) != len(self.inputs):
                    raise ValueError(
                        f"there are {len(term.coefficients)} coefficients for {len(self.inputs)} inputs"
                    )
            self._add_term(name, label, term, 0.0)
        return [0.0, 1.0]

    def _add_shapes(self, name: str, variable: Variable) -> list[float]:
        """Adds a Mamdani output's terms and bands, and returns its knots."""
        if not all(map(math.isfinite, variable.range)):
            raise ValueError(f"output {show(name)} needs a finite range, not {variable.range}")
        first_term, shapes = len(self.terms), variable._shapes
        places: set[float] = set()
        for label, shape in shapes.items():
            own = geometry.knots(geometry.corners(shape), *variable.range)
            self._add_term(name, label, shape, geometry.representative(shape, own))
            places.update(own)
        knots = sorted(places)
        if (variable.implication, variable.aggregation) == ("min", "max"):
            self.bands += geometry.bands(list(shapes.values()), knots, first_term)
        return knots

    def _index(self, proposition: Is) -> int:
        variable, _, term = proposition
        if variable not in self._indices:
            raise ValueError(unknown("variable", variable, self._indices))
        terms = self._indices[variable]
        if term is None and "any" in map(str.lower, terms):
            raise ValueError(
                f'"any" is both a hedge and a term of {show(variable)}; quote or rename the term'
            )
        if term is not None and term not in terms:
            raise ValueError(f"for {show(variable)}, " + unknown("term", term, terms))
        return 0 if term is None else terms[term]  # the hedge "any" ignores what it is applied to

    def _add_hedges(self, proposition: Is) -> None:
        for hedge in reversed(proposition.hedges):
            power = _POWERS.get(hedge) if isinstance(hedge, str) else hedge
            self.steps.append((CODES[str(hedge)], 0, 0.0) if power is None else (CODES["power"], 0, power))

    def _add_steps(self, condition: Condition, rule: Rule) -> None:
        if isinstance(condition, Is):
            self.steps.append((CODES["push"], self._index(condition), 0.0))
            self._add_hedges(condition)
        elif isinstance(condition, Not):
            self._add_steps(condition.part, rule)
            self.steps.append((CODES["not"], 0, 0.0))
        else:
            norm = CODES[rule.conjunction if condition.word == "and" else rule.disjunction]
            for position, part in enumerate(condition.parts):
                self._add_steps(part, rule)
                self.steps += [(CODES["combine"], norm, 0.0)] if position else []

    def _add_rule(self, rule: Rule) -> None:
        first_need, first_step, first_conclusion = len(self.needs), len(self.steps), len(self.conclusions)
        condition, rest = rule._parts.condition, []
        for part in (
            condition.parts if isinstance(condition, Join) and condition.word == "and" else [condition]
        ):
            if isinstance(part, Is) and not part.hedges and part.variable not in self._output_names:
                self.needs.append(self._index(part))
            else:
                rest.append(part)
        self._add_steps(Join("and", tuple(rest)), rule)
        runs = (first_need, len(self.needs) - first_need, first_step, len(self.steps) - first_step)
        settings = (CODES[rule.conjunction], rule._parts.weight, rule.threshold)
        self.rules.append((*runs, first_conclusion, len(rule._parts.conclusions), *settings))
        for conclusion in rule._parts.conclusions:
            self.conclusions.append((self._index(conclusion), len(self.steps), len(conclusion.hedges)))
            self._add_hedges(conclusion)
            if conclusion.variable not in self._output_names:
                raise ValueError(f"{show(conclusion.variable)} is an input, and only outputs can follow then")
