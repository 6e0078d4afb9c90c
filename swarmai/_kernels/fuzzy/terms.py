"""Terms: the shapes of fuzzy sets, and the values of Sugeno outputs."""

import dataclasses
import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import flag, number, numeric_array, show

# Squares and sums of such numbers stay finite.
MAX_MAGNITUDE = 1e100

Form = tuple[str, tuple[float, ...]]


def bounded(name: str, value: object, *, infinite: bool = False) -> float:
    """A number of a safe size, or infinity where that is allowed."""
    if infinite and isinstance(value, numbers.Real) and value in (-math.inf, math.inf):
        return float(value)
    return number(name, value, -MAX_MAGNITUDE, MAX_MAGNITUDE) + 0.0


def floats(name: str, value: ArrayLike) -> NDArray[Any]:
    """A numeric array, with NaN for masked entries."""
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, numeric_array(name, value.data))
    return numeric_array(name, value)


class Term:
    """The base of all terms. Terms are immutable, and equal if their kind and parameters are."""

    def __call__(self, x: ArrayLike) -> Any:
        """The membership of a number or an array. Constant and Linear terms have none."""
        raise TypeError(f"{self!r} is not a fuzzy set, so nothing has a membership in it")

    def _form(self) -> Form:
        """The core's name for the shape, and the parameters that it takes."""
        raise TypeError(f"{type(self).__name__} is not a built-in term; describe its shape with Points")

    def _options(self) -> dict[str, Any]:
        return {}

    def __repr__(self) -> str:
        options = [f"{name}={value!r}" for name, value in self._options().items()]
        return f"{type(self).__name__}({', '.join([*map(repr, arguments(self)), *options])})"


def arguments(term: Term) -> list[Any]:
    """What the term was made with, but for its keywords."""
    return [getattr(term, name) for name in getattr(term, "__match_args__", ())]


@dataclass(frozen=True, repr=False)
class Shape(Term):
    """A fuzzy set. Call it for the membership of a number or an array. `height` scales it."""

    height: float = field(default=1.0, kw_only=True)

    _shape: ClassVar[str]
    _demand: ClassVar[str]
    _open_ended: ClassVar[bool] = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "height", number("height", self.height, 0, 1))
        self._convert()
        if not self._is_valid():
            raise ValueError(f"{self!r} needs {self._demand}")

    def __call__(self, x: ArrayLike) -> Any:
        shape, parameters = self._form()
        values = np.array(floats("x", x), np.float64, order="C")
        row = self._row(shape, 0, 0, len(parameters), 0.0)
        _core.fuzzy_membership(row, np.array(parameters), values.reshape(-1))
        return values if values.ndim else float(values)

    def _convert(self) -> None:
        for item in dataclasses.fields(self)[1:]:
            label = f"{type(self).__name__}'s {item.name}"
            value = bounded(label, getattr(self, item.name), infinite=self._open_ended)
            object.__setattr__(self, item.name, value)

    def _is_valid(self) -> bool:
        return True

    def _options(self) -> dict[str, Any]:
        return {} if self.height == 1 else {"height": self.height}

    def _form(self) -> Form:
        return (self._shape, tuple(arguments(self))) if hasattr(self, "_shape") else super()._form()

    def _modifiers(self) -> tuple[bool, float, float]:
        """Complement, height and power."""
        return False, self.height, 1.0

    def _row(self, shape: str, variable: int, first: int, count: int, value: float) -> tuple[float, ...]:
        """An entry of the core's table of terms."""
        return (_core.FUZZY_CODES[shape], variable, first, count, *self._modifiers(), value)


class _Straight(Shape):
    """A trapezoid, or a special case of one."""

    _open_ended = True

    def _corners(self) -> tuple[float, ...]:
        return tuple(arguments(self))

    def _is_valid(self) -> bool:
        a, b, c, d = self._corners()
        return a <= b <= c <= d and b < math.inf and c > -math.inf

    def _form(self) -> Form:
        a, b, c, d = self._corners()
        return "TRAPEZOID", (a, a if math.isinf(a) else b, d if math.isinf(d) else c, d)


@dataclass(frozen=True, repr=False)
class Triangle(_Straight):
    """Rises from `a` to its peak at `b`, and falls to `c`.

    Examples
    --------
    >>> Triangle(0, 10, 30)([5, 10, 25])
    array([0.5 , 1.  , 0.25])
    """

    a: float
    b: float
    c: float
    _demand = "a <= b <= c, with b finite"

    def _corners(self) -> tuple[float, ...]:
        return self.a, self.b, self.b, self.c


@dataclass(frozen=True, repr=False)
class Trapezoid(_Straight):
    """Rises from `a` to `b`, and falls from `c` to `d`. An infinite foot leaves that side at the top.

    Examples
    --------
    >>> Trapezoid(7.5, 8.5, 10, 10)(10)
    1.0
    """

    a: float
    b: float
    c: float
    d: float
    _demand = "a <= b <= c <= d, with some finite x from b to c"


@dataclass(frozen=True, repr=False)
class Rectangle(_Straight):
    """1 from `start` to `end`, both included, and 0 elsewhere. An infinite end makes a step.

    Examples
    --------
    >>> Rectangle(1, 2)([0, 1, 2, 3])
    array([0., 1., 1., 0.])
    """

    start: float
    end: float
    _demand = "start <= end, with some finite x between them"

    def _corners(self) -> tuple[float, ...]:
        return self.start, self.start, self.end, self.end


@dataclass(frozen=True, repr=False)
class LeftShoulder(_Straight):
    """1 up to `top`, and then falls to `foot`.

    Examples
    --------
    >>> LeftShoulder(25, 150)([-1000, 50])
    array([1. , 0.8])
    """

    top: float
    foot: float
    _demand = "top < foot"
    _open_ended = False

    def _is_valid(self) -> bool:
        return self.top < self.foot

    def _corners(self) -> tuple[float, ...]:
        return -math.inf, -math.inf, self.top, self.foot


@dataclass(frozen=True, repr=False)
class RightShoulder(_Straight):
    """Rises from `foot` to `top`, and stays at 1.

    Examples
    --------
    >>> RightShoulder(10, 30)([15, 1000])
    array([0.25, 1.  ])
    """

    foot: float
    top: float
    _demand = "foot < top"
    _open_ended = False

    def _is_valid(self) -> bool:
        return self.foot < self.top

    def _corners(self) -> tuple[float, ...]:
        return self.foot, self.top, math.inf, math.inf


@dataclass(frozen=True, repr=False)
class Points(Shape):
    """Straight lines through (x, membership) points, and level beyond the first and the last.

    Two points with the same x make a jump, at which the larger membership holds.

    Examples
    --------
    >>> Points([(0, 1), (2, 0.5), (4, 0)])([-1, 1, 3])
    array([1.  , 0.75, 0.25])
    """

    points: Sequence[tuple[float, float]]
    _demand = "at least one point, and x in ascending order"

    def _convert(self) -> None:
        array = numeric_array("points", self.points)
        if array.ndim != 2 or array.shape[1] != 2:
            raise ValueError(f"points must be (x, membership) pairs, not {show(self.points)}")
        points = [(bounded("x", x), number("a membership", y, 0, 1)) for x, y in array.astype(float).tolist()]
        object.__setattr__(self, "points", tuple(points))

    def _is_valid(self) -> bool:
        places = [x for x, _ in self.points]
        return bool(places) and places == sorted(places)

    def _form(self) -> Form:
        return "POINTS", tuple(value for point in self.points for value in point)


@dataclass(frozen=True, repr=False)
class Hedged(Shape):
    """Another shape raised to a power, or 1 minus that: "very high" or "not high" as a set of its own.

    Examples
    --------
    >>> Hedged(Triangle(0, 2, 4), power=2, complement=True)(1)
    0.75
    """

    term: Shape
    height: float = field(default=1.0, init=False, kw_only=True)
    """Always 1. The term has a height of its own."""
    power: float = field(default=1.0, kw_only=True)
    complement: bool = field(default=False, kw_only=True)
    _demand = "a power above 0"

    def _convert(self) -> None:
        if not isinstance(self.term, Shape) or isinstance(self.term, Hedged):
            raise TypeError(f"Hedged takes a shape that is not hedged already, not {show(self.term)}")
        object.__setattr__(self, "power", bounded("power", self.power))
        object.__setattr__(self, "complement", flag("complement", self.complement))

    def _is_valid(self) -> bool:
        return self.power > 0

    def _options(self) -> dict[str, Any]:
        return {"power": self.power, "complement": self.complement}

    def _form(self) -> Form:
        return as_points(self.term._form())

    def _modifiers(self) -> tuple[bool, float, float]:
        return self.complement, self.term.height, self.power


@dataclass(frozen=True, repr=False)
class Constant(Term):
    """A Sugeno output's fixed value, also called a singleton.

    Examples
    --------
    >>> Constant(15)
    Constant(15.0)
    """

    value: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", bounded("Constant's value", self.value))

    def _form(self) -> Form:
        return "LINEAR", (self.value,)


@dataclass(frozen=True, repr=False)
class Linear(Term):
    """A Sugeno output's value: a coefficient for each input, in the system's order, plus a constant.

    Examples
    --------
    >>> Linear([2, 0.5], 10)
    Linear((2.0, 0.5), 10.0)
    """

    coefficients: Sequence[float]
    constant: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.coefficients, Iterable):
            raise TypeError(f"coefficients must be a list, one for each input, not {show(self.coefficients)}")
        coefficients = tuple(bounded("a coefficient", value) for value in self.coefficients)
        object.__setattr__(self, "coefficients", coefficients)
        object.__setattr__(self, "constant", bounded("Linear's constant", self.constant))

    def _form(self) -> Form:
        return "LINEAR", (*self.coefficients, self.constant)


def as_points(form: Form) -> Form:
    """A trapezoid as a list of points. Other shapes stay as they are."""
    shape, corners = form
    if shape != "TRAPEZOID":
        return form
    points = [(x, y) for x, y in zip(corners, (0.0, 1.0, 1.0, 0.0), strict=True) if math.isfinite(x)]
    return "POINTS", tuple(value for point in points or [(0.0, 1.0)] for value in point)
