"""Fuzzy inference: Mamdani and Sugeno systems, built in Python or read from .fll, .fis and .fcl files."""

from ._formats.fuzzy import load
from ._kernels.fuzzy.curves import (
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
from ._kernels.fuzzy.rule_bases import combs_rules, rule_table
from ._kernels.fuzzy.rules import Rule
from ._kernels.fuzzy.system import Explanation, System
from ._kernels.fuzzy.terms import (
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
from ._kernels.fuzzy.variable import Variable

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
