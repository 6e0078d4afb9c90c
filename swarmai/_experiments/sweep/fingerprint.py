"""A hash of a strategy's or a measure's source and parameters.

It does not follow what the function reads, such as helpers, globals and weights. Those may hold a memo or a
counter, which changes and does no harm, so they are left to `verify`, which plays matches again.
"""

import ast
import dis
import functools
import hashlib
import inspect
import numbers
import textwrap
from pathlib import PurePath
from types import CodeType

from swarmai._simulation.match import DecoratedStrategy


def fingerprint(function: object) -> str:
    """The same in every process."""
    return hashlib.sha256(ascii(_description(function)).encode()).hexdigest()[:32]


def _description(function: object) -> object:
    if isinstance(function, DecoratedStrategy):
        return _description(function.function), *function.options
    if isinstance(function, functools.partial):
        return _description(function.func), _constant(function.args), _keywords(function.keywords)
    if inspect.ismethod(function):
        return _description(function.__func__)
    if hasattr(function, "__wrapped__"):
        return _description(function.__wrapped__)
    if inspect.isfunction(function):
        defaults = _constant(function.__defaults__), _keywords(function.__kwdefaults__ or {})
        return _source(function.__code__), defaults
    if inspect.isfunction(call := type(function).__call__):
        return _description(call)
    return getattr(function, "__qualname__", type(function).__qualname__)


def _source(code: CodeType) -> object:
    """The source without comments or layout, or the bytecode where there is none to be had."""
    # A lambda's source is its whole line, which may well hold `repeats=` too.
    if code.co_name != "<lambda>":
        try:
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code))))
        except (OSError, SyntaxError):
            pass
    return _constant(code)


def _keywords(values: dict[str, object]) -> object:
    return _constant(tuple(sorted(values.items())))


def _constant(value: object) -> object:
    """A value that cannot change, without addresses or order by hash. Any other counts by its type alone."""
    if value is None or isinstance(value, numbers.Number | str | bytes | PurePath):
        return str(value)
    if isinstance(value, tuple):
        return [_constant(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(ascii(_constant(item)) for item in value)
    if isinstance(value, CodeType):
        return [(step.opname, _constant(step.argval)) for step in dis.get_instructions(value)]
    return type(value).__name__
