"""Fuzzy systems, and their explanations of a result."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from swarmai import _core
from swarmai._base.checks import choice, show
from swarmai._base.files import PathLike, as_path, write_text
from swarmai._base.threads import worker_count

from . import batch, coverage, display, explain
from .compile import Tables, blaming_rule
from .definition import Definition
from .operators import CODES, CONJUNCTIONS, DEFUZZIFIERS, DISJUNCTIONS
from .rules import MAX_RULES, Rule, check_rule_count
from .terms import Shape
from .variable import Variable, check_name, named

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_A_VARIABLE = "a Variable((low, high), terms)"


def _refuse_negated_shapes(rules: Iterable[Rule], outputs: Mapping[str, Variable]) -> None:
    for rule in rules:
        for name, hedges, term in rule._parts.conclusions:
            if "not" in hedges and name in outputs and isinstance(outputs[name].terms.get(str(term)), Shape):
                raise ValueError(
                    f'in the rule {show(rule.text)}, "not" after "then" acts on the strength: the weaker the '
                    f"condition, the more the rule concludes {show(term)}. For the term's complement, "
                    "add a term Hedged(shape, complement=True). If the strength is meant, write Rule(text)"
                )


def _as_rules(
    rules: Iterable[str | Rule],
    outputs: Mapping[str, Variable],
    conjunction: str | None,
    disjunction: str | None,
) -> tuple[Rule, ...]:
    if isinstance(rules, str):
        rules = [line for line in rules.splitlines() if line.strip()]
    if not isinstance(rules, Iterable):
        raise TypeError(f"rules must be a list of texts, not {show(rules)}")
    listed = list(itertools.islice(rules, MAX_RULES + 1))
    check_rule_count(len(listed))
    operators: dict[str, Any] = {}
    if conjunction is not None:
        operators["conjunction"] = choice("conjunction", conjunction, CONJUNCTIONS)
    if disjunction is not None:
        operators["disjunction"] = choice("disjunction", disjunction, DISJUNCTIONS)
    made = []
    for index, rule in enumerate(listed):
        if isinstance(rule, Rule):
            made.append(dataclasses.replace(rule, **operators) if operators else rule)
        else:
            with blaming_rule(index, rule):
                made.append(Rule(rule, **operators))
    _refuse_negated_shapes(itertools.compress(made, (isinstance(it, str) for it in listed)), outputs)
    return tuple(made)


class System:
    """A Mamdani or Sugeno fuzzy system. It is immutable, and equal to any with the same variables and rules.

    Parameters
    ----------
    inputs, outputs
        Variables by name.
    rules
        Texts or Rule objects, or one text with a rule on each line.
    conjunction, disjunction
        If given, the "and" and the "or" of every rule. Otherwise a text has "min" and "max".
    implication, aggregation, defuzzifier
        If given, the methods of every output. Otherwise each keeps its own; see Variable.
    name
        A title for files and displays.

    Examples
    --------
    >>> from swarmai.fuzzy import LeftShoulder, RightShoulder
    >>> level = Variable((0, 10), {"low": LeftShoulder(2, 8), "high": RightShoulder(2, 8)})
    >>> system = System(
    ...     inputs={"threat": level},
    ...     outputs={"speed": level},
    ...     rules=["if threat is low then speed is low", "if threat is high then speed is high"],
    ... )
    >>> system.evaluate({"threat": 6.5}, defuzzifier="average_of_maxima")
    {'speed': 7.0}
    >>> system.evaluate({"threat": [0, 5, 10]})["speed"].round(2)
    array([2.8, 5. , 7.2])
    """

    __slots__ = ("_codes", "_core", "_inputs", "_name", "_outputs", "_rules")

    def __init__(
        self,
        inputs: Mapping[str, Variable],
        outputs: Mapping[str, Variable],
        rules: Iterable[str | Rule],
        *,
        conjunction: str | None = None,
        disjunction: str | None = None,
        implication: str | None = None,
        aggregation: str | None = None,
        defuzzifier: str | None = None,
        name: str = "",
    ) -> None:
        self._name = "" if isinstance(name, str) and not name else check_name("a system", name)
        self._inputs = {
            label: Variable(variable.range, variable.terms, clamp=variable.clamp)
            for label, variable in named("input", inputs, Variable, _A_VARIABLE).items()
        }
        self._outputs = {
            label: variable._as_output(
                implication=implication, aggregation=aggregation, defuzzifier=defuzzifier
            )
            for label, variable in named("output", outputs, Variable, _A_VARIABLE).items()
        }
        if not self._inputs or not self._outputs:
            raise ValueError("a fuzzy system needs at least one input and one output")
        self._rules = _as_rules(rules, self._outputs, conjunction, disjunction)
        tables = Tables(self._inputs, self._outputs, self._rules)
        self._core = _core.FuzzySystem(tables, (*self._inputs, *self._outputs))
        self._codes: dict[str | None, int] = {None: CODES["as_declared"]}  # the defuzzifiers checked so far

    @property
    def name(self) -> str:
        """The title, which may be empty."""
        return self._name

    @property
    def inputs(self) -> Mapping[str, Variable]:
        """The inputs by name, in order."""
        return MappingProxyType(self._inputs)

    @property
    def outputs(self) -> Mapping[str, Variable]:
        """The outputs by name, in order, each with its methods filled in."""
        return MappingProxyType(self._outputs)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules, in the order in which they fire."""
        return self._rules

    def evaluate(
        self,
        inputs: "Mapping[str, ArrayLike] | pd.DataFrame",
        *,
        defuzzifier: str | None = None,
        workers: int | None = None,
    ) -> Any:
        """The outputs for the given inputs.

        Parameters
        ----------
        inputs
            A number or an array for each input, broadcast together, or a DataFrame with a column for each.
            Other names are ignored. A NaN makes the outputs of its own row NaN.
        defuzzifier
            A method to use for every output, in place of its own.
        workers
            The most threads to use on a large batch. The default is one for each core.

        Returns
        -------
        dict or DataFrame
            A float or an array for each output. A DataFrame gives a DataFrame with the same index.
        """
        try:
            code = self._codes[defuzzifier]
        except (KeyError, TypeError):
            code = self._check_defuzzifier(defuzzifier)
        if workers is not None:
            workers = worker_count(workers)
        return self._core.call(inputs, code) or self._evaluate_arrays(inputs, defuzzifier, workers)

    def _check_defuzzifier(self, defuzzifier: Any) -> int:
        code = CODES[choice("defuzzifier", defuzzifier, DEFUZZIFIERS)]
        for name, variable in self._outputs.items():
            variable._check_defuzzifier(name, defuzzifier)
        return self._codes.setdefault(defuzzifier, code)

    def _evaluate_arrays(self, inputs: Any, defuzzifier: str | None, workers: int | None) -> Any:
        arrays = batch.gather(self._inputs, inputs)
        results = batch.evaluate(self._core, arrays, len(self._outputs), self._codes[defuzzifier], workers)
        outputs = dict(zip(self._outputs, results, strict=True))
        batch.explain_gaps(self._inputs, arrays, outputs)
        pandas = sys.modules.get("pandas")
        if pandas is not None and isinstance(inputs, pandas.DataFrame):
            return pandas.DataFrame(outputs, index=inputs.index, copy=False)
        return outputs if arrays[0].ndim else {name: float(value) for name, value in outputs.items()}

    def explain(self, inputs: Mapping[str, float], *, defuzzifier: str | None = None) -> "Explanation":
        """Every stage of one inference: memberships, rule strengths, and each output's shape and value."""
        evaluate = functools.partial(self.evaluate, defuzzifier=defuzzifier)
        stages = explain.trace(self._definition, self._core, evaluate, inputs)
        return Explanation(system=self, **vars(stages))

    def uncovered(self, *, threshold: float = 0.0, max_points: int | None = None) -> "pd.DataFrame":
        """Inputs, within their ranges, for which no rule reaches an output.

        It tries every combination of the corners of the inputs' terms and of the places midway between them.

        Parameters
        ----------
        threshold
            An output counts as reached if one of its terms has a confidence above this.
        max_points
            If there are more combinations, it tries a fixed sample of this size. Without it, over a million
            are refused.

        Returns
        -------
        DataFrame
            A column for each input and a row for each gap, indexed by the name of the output.
        """
        return coverage.uncovered(self._definition, self._core, threshold, max_points)

    def save(self, path: PathLike) -> None:
        """Writes a FuzzyLite ``.fll`` file, from which `load` gives an equal system."""
        from swarmai._formats.fuzzy import fll

        if as_path(path).suffix.lower() != ".fll":
            raise ValueError(f"cannot save {path}: a fuzzy system is written as .fll")
        write_text(path, fll.dumps(self))

    def plot(self) -> "Figure":
        """Draws the terms of every variable, a panel for each."""
        from . import plots

        return plots.system(self._definition)

    def plot_variable(self, name: str, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the terms of one input or output."""
        from . import plots

        return plots.variable(self._definition, name, ax)

    def plot_surface(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        output: str | None = None,
        fixed: Mapping[str, float] | None = None,
        defuzzifier: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws an output over two inputs as a contour map, or over one as a curve.

        Parameters
        ----------
        x, y
            The inputs on the axes. The default is the first two that are not fixed. `x` alone gives a curve.
        output
            The default is the first.
        fixed
            Values for other inputs. The rest are held at the middle of their ranges.
        ax
            Where to draw. Three-dimensional axes give a relief.
        """
        from . import plots

        evaluate = functools.partial(self.evaluate, defuzzifier=defuzzifier)
        return plots.surface(self._definition, x, y, output, fixed, evaluate, ax)

    @property
    def _definition(self) -> Definition:
        return Definition(self._name, self._inputs, self._outputs, self._rules)

    def _key(self) -> tuple[object, ...]:
        return tuple(self._inputs.items()), tuple(self._outputs.items()), self._rules

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, System) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(System, name=self._name), (self._inputs, self._outputs, self._rules)

    def __repr__(self) -> str:
        return f"<{display.summary(self._definition)}>"

    def _repr_html_(self) -> str:
        return display.system_html(self._definition)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Explanation(explain.Stages):
    """What `System.explain` found. Print it for a summary.

    Attributes
    ----------
    system
        The system that was asked.
    inputs, outputs
        The values, by name. Inputs are as given, before any clamping.
    memberships
        For each input, its degree in each term.
    strengths
        For each of ``system.rules``, how strongly it fired, weight included.
    confidences
        For each output, the aggregated strength of each term.
    shapes
        For each Mamdani output, (x, height) arrays that sample the shape that was defuzzified.

    Examples
    --------
    >>> from swarmai.fuzzy import Constant, RightShoulder, System, Variable
    >>> heat = Variable((0, 40), {"high": RightShoulder(20, 30)})
    >>> fan = Variable((0, 100), {"fast": Constant(100)}, defuzzifier="weighted_sum")
    >>> system = System({"heat": heat}, {"fan": fan}, ["if heat is high then fan is fast"])
    >>> system.explain({"heat": 24})
    heat = 24: high 0.4
      0.400  if heat is high then fan is fast
    fan = 40: fast 0.4
    """

    system: System

    def plot(self) -> "Figure":
        """Draws the inputs on their terms, the strongest rules, and each output's shape and value."""
        from . import plots

        return plots.explanation(self.system._definition, self)

    def __repr__(self) -> str:
        def lines(values: dict[str, float], degrees: dict[str, dict[str, float]]) -> list[str]:
            return [
                f"{name} = {value:g}: "
                + (", ".join(f"{term} {x:.3g}" for term, x in degrees[name].items() if x > 0) or "no term")
                for name, value in values.items()
            ]

        fired = explain.fired_rules(self.system._definition, self.strengths)
        rules = [f"  {strength:.3f}  {text}" for strength, text in fired] or ["  no rule fires"]
        return "\n".join(
            [*lines(self.inputs, self.memberships), *rules, *lines(self.outputs, self.confidences)]
        )


def core_system(system: System) -> _core.FuzzySystem:
    """The system as the C core holds it."""
    return system._core
