"""Linguistic variables."""

import dataclasses
import functools
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from types import MappingProxyType
from typing import Any, TypeVar

from swarmai._base.checks import choice, flag, show

from .geometry import corners
from .operators import AGGREGATIONS, DEFUZZIFIERS, IMPLICATIONS, MAMDANI_DEFUZZIFIERS, SUGENO_DEFUZZIFIERS
from .terms import Shape, Term, bounded

_Item = TypeVar("_Item")


def check_name(kind: str, name: object) -> str:
    """Any printable text will do as a name."""
    if not isinstance(name, str):
        raise TypeError(f"the name of {kind} must be text, not {show(name)}")
    if not name or not name.isprintable():
        raise ValueError(f"the name of {kind} must be printable and not empty, not {name[:200]!r}")
    return "".join(name)


def named(kind: str, items: Mapping[str, _Item], expected: type, example: str) -> dict[str, _Item]:
    """A checked copy of a mapping from names to terms or variables."""
    if not isinstance(items, Mapping):
        raise TypeError(f"expected a mapping from each {kind}'s name to {example}, not {show(items)}")
    for name, item in items.items():
        if not isinstance(item, expected):
            raise TypeError(f"{kind} {show(name)} must be {example}, not {show(item)}")
    return {check_name(f"each {kind}", name): item for name, item in items.items()}


def check_range(ends: Any) -> tuple[float, float]:
    if not isinstance(ends, Iterable) or isinstance(ends, str) or len(pair := tuple(ends)) != 2:
        raise TypeError(f"a range must be (low, high), not {show(ends)}")
    low, high = (bounded("the end of a range", end, infinite=True) for end in pair)
    if not low < high:
        raise ValueError(f"a range needs low < high, not ({low:g}, {high:g})")
    return low, high


@dataclass(frozen=True, eq=False, repr=False)
class Variable:
    """A quantity, and the terms that describe it. It is immutable.

    Parameters
    ----------
    range
        (low, high). A Mamdani output is defuzzified over this range, which must then be finite.
    terms
        Shapes by name. A Sugeno output has Constant and Linear terms instead.
    clamp
        Whether a value outside the range is moved to the nearer end. Otherwise it is used as it is.
    default
        An output's value when no rule fires.
    defuzzifier, implication, aggregation
        An output's methods. They default to "centroid", "min" and "max", and for a Sugeno output to
        "weighted_average", "product" and "sum".

    Examples
    --------
    >>> from swarmai.fuzzy import LeftShoulder, RightShoulder
    >>> ammo = Variable((0, 100), {"low": LeftShoulder(0, 10), "loads": RightShoulder(10, 30)})
    >>> ammo.terms["low"](8)
    0.2
    """

    range: tuple[float, float]
    terms: Mapping[str, Term]
    _: KW_ONLY
    clamp: bool = False
    default: float = math.nan
    defuzzifier: str | None = None
    implication: str | None = None
    aggregation: str | None = None

    def __post_init__(self) -> None:
        missing = isinstance(self.default, numbers.Real) and self.default != self.default
        checked = {
            "range": check_range(self.range),
            "terms": MappingProxyType(named("term", self.terms, Term, "a term such as Triangle(0, 1, 2)")),
            "clamp": flag("clamp", self.clamp),
            # One shared NaN, since tuples compare their items by identity first.
            "default": math.nan if missing else bounded("default", self.default, infinite=True),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        methods = {"defuzzifier": DEFUZZIFIERS, "implication": IMPLICATIONS, "aggregation": AGGREGATIONS}
        for kind, known in methods.items():
            if getattr(self, kind) is not None:
                choice(kind, getattr(self, kind), known)

    @property
    def _shapes(self) -> dict[str, Shape]:
        return {name: term for name, term in self.terms.items() if isinstance(term, Shape)}

    @property
    def _is_sugeno(self) -> bool:
        return any(not isinstance(term, Shape) for term in self.terms.values())

    def _view(self) -> tuple[float, float]:
        """The range, with an infinite end moved to a little beyond the terms."""
        marks = [end for end in self.range if math.isfinite(end)]
        if len(marks) == 2:
            return self.range
        for term in self.terms.values():
            marks += corners(term)
        low, high = min(marks, default=0.0), max(marks, default=0.0)
        margin = (high - low) / 4 or max(abs(low), 1.0)
        return max(self.range[0], low - margin), min(self.range[1], high + margin)

    def _as_output(self, **methods: str | None) -> "Variable":
        """A copy with every method settled. Those given here take precedence."""
        sugeno = self._is_sugeno
        usual = ("weighted_average", "product", "sum") if sugeno else ("centroid", "min", "max")
        settled: dict[str, Any] = {
            kind: (getattr(self, kind) or default) if methods[kind] is None else methods[kind]
            for kind, default in zip(("defuzzifier", "implication", "aggregation"), usual, strict=True)
        }
        output = dataclasses.replace(self, **settled)
        return dataclasses.replace(output, implication="product") if sugeno else output

    def _check_defuzzifier(self, name: str, defuzzifier: str | None) -> None:
        if self._is_sugeno and defuzzifier not in SUGENO_DEFUZZIFIERS:
            raise ValueError(
                f"output {show(name)} has constant or linear terms, which have no shape for {defuzzifier}; "
                f"choose from {', '.join(SUGENO_DEFUZZIFIERS)}"
            )
        if not self._is_sugeno and defuzzifier not in MAMDANI_DEFUZZIFIERS:
            raise ValueError(
                f"output {show(name)} has shapes as terms, and their {defuzzifier} (Tsukamoto inference) "
                f"is not supported; choose from {', '.join(MAMDANI_DEFUZZIFIERS)}"
            )

    def _key(self) -> tuple[object, ...]:
        methods = (self.defuzzifier, self.implication, self.aggregation)
        return (self.range, tuple(self.terms.items()), self.clamp, self.default, *methods)

    def _options(self) -> dict[str, Any]:
        options = dataclasses.fields(self)[2:]
        return {
            option.name: value
            for option in options
            if (value := getattr(self, option.name)) is not option.default
        }

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Variable) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Variable, **self._options()), (self.range, dict(self.terms))

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options().items())
        return f"Variable({self.range}, {dict(self.terms)}{options})"
