"""FuzzyLite's spelling of terms, which its dialects of .fis and FCL share."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from swarmai._kernels.fuzzy import curves, terms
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
    arguments,
)

from .formulas import read_formula
from .tokens import keyword, paired, to_number


def ramp(foot: float, top: float) -> Shape:
    if foot == top:
        raise ValueError(f"a ramp needs two different ends, but both are {foot:g}")
    return RightShoulder(foot, top) if foot < top else LeftShoulder(top, foot)


def binary(start: float, direction: float) -> Shape:
    if not (direction > start or direction < start):
        raise ValueError(f"a binary term's direction must lie to one side of its start, {start:g}")
    return Rectangle(start, math.inf) if direction > start else Rectangle(-math.inf, start)


_SAME_NAME: tuple[type[Shape], ...] = (
    terms.Triangle,
    terms.Trapezoid,
    Rectangle,
    curves.Gaussian,
    curves.GaussianProduct,
    curves.Bell,
    curves.Sigmoid,
    curves.SigmoidDifference,
    curves.SigmoidProduct,
    curves.SShape,
    curves.ZShape,
    curves.PiShape,
    curves.Cosine,
    curves.Spike,
    curves.Concave,
)
_SHAPES: dict[str, tuple[int, Callable[..., Shape]]] = {
    **{kind.__name__: (len(kind.__match_args__), kind) for kind in _SAME_NAME},
    "Ramp": (2, ramp),
    "Binary": (2, binary),
}
_UNSUPPORTED = ("Arc", "SemiEllipse")
KINDS = (*_SHAPES, "Discrete", "Constant", "Linear", "Hedged", "Function", *_UNSUPPORTED)


def _read_hedged(words: Sequence[str], inputs: Sequence[str]) -> Term:
    complement = bool(words) and words[0].lower() == "not"
    power, *rest = words[complement:] or [""]
    inner = None if not rest or rest[0].lower() == "hedged" else read_term(rest, inputs, is_output=False)
    if not isinstance(inner, Shape):
        raise ValueError('a hedged term looks like "Hedged not 2 Triangle 0 1 2", with or without "not"')
    return Hedged(inner, power=to_number(power), complement=complement)


def read_term(words: Sequence[str], inputs: Sequence[str], *, is_output: bool) -> Term:
    """A term from its kind and parameters. One more number than a shape needs is its height."""
    kind = keyword("kind of term", words[0], KINDS)
    if kind in _UNSUPPORTED:
        raise ValueError(f"{kind} terms are not supported; give points along the curve as a Discrete term")
    if kind == "Function":
        if not is_output:
            raise ValueError("Function terms (formulas) are not supported as shapes; use Discrete")
        if re.search(r"(?<![\w.])x(?![\w.])", formula := " ".join(words[1:])):
            raise ValueError(
                "Function terms (formulas) of x, a rule's strength in FuzzyLite, are not supported"
            )
        return read_formula(formula, inputs)
    if kind == "Hedged":
        return _read_hedged(words[1:], inputs)
    values = [to_number(word) for word in words[1:]]
    if kind == "Constant":
        if len(values) != 1:
            raise ValueError(f"Constant takes 1 number, not {len(values)}")
        return Constant(values[0])
    if kind == "Linear":
        input_count = len(inputs)
        if len(values) - input_count not in (0, 1):
            raise ValueError(
                f"Linear takes {input_count} coefficients and a constant, not {len(values)} numbers"
            )
        return Linear(values[:input_count], *values[input_count:])
    count = len(values) // 2 * 2 if kind == "Discrete" else _SHAPES[kind][0]
    if len(values) - count not in (0, 1):
        raise ValueError(f"{kind} takes {count} numbers and perhaps a height, not {len(values)} numbers")
    shape = Points(paired(values[:count])) if kind == "Discrete" else _SHAPES[kind][1](*values[:count])
    return replace(shape, height=values[count]) if values[count:] else shape


def spell_term(term: Term) -> str:
    if isinstance(term, Hedged):
        return f"Hedged {'not ' * term.complement}{term.power!r} {spell_term(term.term)}"
    kind, values = type(term).__name__, arguments(term)
    if isinstance(term, LeftShoulder | RightShoulder):
        kind, values = "Ramp", [term.foot, term.top]
    elif isinstance(term, Points):
        kind, values = "Discrete", [value for point in term.points for value in point]
    elif isinstance(term, Linear):
        values = [*term.coefficients, term.constant]
    if isinstance(term, Shape) and term.height != 1:
        values.append(term.height)
    return " ".join([kind, *map(repr, values)])
