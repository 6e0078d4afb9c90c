"""Fuzzy inference: Mamdani and Sugeno systems, built in Python or read from .fll, .fis and .fcl files."""

from ._curves import (
    Bell,
    Concave,
    Cosine,
    Gaussian,
    GaussianProduct,
    PiShape,
    Sigmoid,
    SigmoidDifference,
    SigmoidProduct,
    Spike,
    SShape,
    ZShape,
)
from ._explain import Explanation
from ._load import load
from ._rule_bases import combs_rules, rule_table
from ._rules import Rule
from ._system import System
from ._terms import (
    Constant,
    Hedged,
    LeftShoulder,
    Linear,
    Points,
    Rectangle,
    RightShoulder,
    Term,
    Trapezoid,
    Triangle,
)
from ._variable import Variable

__all__ = [
    "Bell",
    "Concave",
    "Constant",
    "Cosine",
    "Explanation",
    "Gaussian",
    "GaussianProduct",
    "Hedged",
    "LeftShoulder",
    "Linear",
    "PiShape",
    "Points",
    "Rectangle",
    "RightShoulder",
    "Rule",
    "SShape",
    "Sigmoid",
    "SigmoidDifference",
    "SigmoidProduct",
    "Spike",
    "System",
    "Term",
    "Trapezoid",
    "Triangle",
    "Variable",
    "ZShape",
    "combs_rules",
    "load",
    "rule_table",
]
