"""Strategies that Numba compiles. Importing this does not import Numba."""

from .compiler import compile_strategy
from .failures import describe_line, explain_failure

__all__ = ["compile_strategy", "describe_line", "explain_failure"]
