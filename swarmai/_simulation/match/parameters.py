"""The parameters of a user's strategy, which a scenario sets by keys such as "hunters.params.spread"."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from swarmai._base import checks
from swarmai._base.checks import show, unknown
from swarmai._simulation.scenario.schema import PARAMS

Parameters = dict[str, bool | int | float]

_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
# A compiled strategy receives every parameter as a float, which holds whole numbers up to this.
_MAX_WHOLE = 2**53


def strategy_parameters(function: Callable[..., Any]) -> Parameters:
    """The arguments after the view whose defaults are numbers or Booleans, with those defaults."""
    try:
        arguments = list(inspect.signature(function).parameters.values())[1:]
    except (ValueError, TypeError):  # a function written in C need not have a signature
        return {}
    found: Parameters = {}
    for argument in arguments:
        if argument.kind in _BY_KEYWORD:
            default = argument.default
            if isinstance(default, bool | np.bool_):
                found[argument.name] = bool(default)
            elif isinstance(default, numbers.Integral):
                found[argument.name] = int(default)
            elif isinstance(default, numbers.Real):
                found[argument.name] = float(default)
    return found


def squad_parameters(function: Callable[..., Any], squad: str, values: Mapping[str, Any]) -> Parameters:
    stated = {key.removeprefix(PARAMS): value for key, value in values.items() if key.startswith(PARAMS)}
    return stated_parameters(
        function, stated, f"{squad}.{PARAMS}", f"the strategy {show(values['strategy'])}"
    )


def stated_parameters(
    function: Callable[..., Any], stated: Mapping[str, Any], prefix: str, title: str
) -> Parameters:
    """Each in the type of its default. Raises on an unknown one."""
    defaults = strategy_parameters(function) if stated else {}
    for name in stated:
        if name not in defaults:
            problem = unknown("parameter", prefix + name, [prefix + known for known in defaults])
            raise ValueError(
                f"{problem}{'' if problem.endswith('?') else '.'} "
                f"The parameters of {title} are its arguments whose defaults are numbers, True or False."
            )
    return {name: _like(defaults[name], prefix + name, value) for name, value in stated.items()}


def _like(default: float, key: str, value: object) -> bool | int | float:
    if isinstance(default, bool):
        return checks.flag(key, value)
    if isinstance(default, float):
        return checks.number(key, value)
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(
            f"{key} must be a whole number, not {show(value)}; to allow fractions, "
            f"write its default as {default}.0"
        )
    return checks.integer(key, value, -_MAX_WHOLE, _MAX_WHOLE)
