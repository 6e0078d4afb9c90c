"""Which of a scenario's strategies are the user's own. Inside the package, rules go along with those."""

from collections.abc import Mapping
from typing import Any

from swarmai._base.checks import show, unknown
from swarmai._simulation.scenario import (
    Scenario,
    rules_parameters,
    squad_values,
    squads_called,
    with_user_strategies,
)
from swarmai._simulation.scenario.schema import PARAMETERS, PARAMS, STRATEGIES, Control

from .decorator import DecoratedStrategy, Rules, Strategy, undecorated
from .decorator import rules as as_rules
from .parameters import Parameters, squad_parameters, stated_parameters, strategy_parameters

RULES = "<rules>"
"""The name that rules have among the user's strategies."""


def title_of(name: str) -> str:
    return "the rules' function" if name == RULES else f"the strategy {show(name)}"


def with_rules(strategies: Mapping[str, Strategy] | None, rules: Rules | None) -> dict[str, Strategy]:
    """All the user's functions, by name."""
    if strategies is not None and not isinstance(strategies, Mapping):
        raise TypeError(
            f'strategies must map names to functions, like {{"mine": mine}}, not {show(strategies)}'
        )
    if rules is None:
        return dict(strategies or {})
    if isinstance(rules, DecoratedStrategy) and not rules.options.is_rules:
        raise TypeError(f"{rules!r} is no rules; decorate those with sw.rules")
    return {**(strategies or {}), RULES: rules if isinstance(rules, DecoratedStrategy) else as_rules(rules)}


def parameters_of_rules(scenario: Scenario, rules: Rules) -> Parameters:
    return stated_parameters(rules, rules_parameters(scenario) or {}, "rules.", "the rules' function")


def check_strategies(scenario: Scenario, strategies: Mapping[str, Strategy] | None) -> dict[str, Strategy]:
    """The Python strategies that the scenario uses. Raises if it names one that is nowhere to be found.

    The user's strategy goes before a built-in one of the same name, so that a new one breaks nobody's code.
    """
    strategies = with_rules(strategies, None)
    for name, function in strategies.items():
        if not isinstance(name, str) or not callable(function):
            raise TypeError(f"strategies must map names to functions, not {show(name)} to {show(function)}")
        if name != RULES and undecorated(function)[1].is_rules:
            raise TypeError(f"{show(name)} is rules, and no strategy; pass it as rules=")
    used: dict[str, Strategy] = {}
    if RULES in strategies:
        parameters_of_rules(scenario, used.setdefault(RULES, strategies[RULES]))
    elif rules_parameters(scenario) is not None:
        raise ValueError(
            "this scenario is made for rules of your own, and would be another game without them; "
            "pass rules=function in Python, or --rules FILE.py:NAME to a command"
        )
    for squad, values in squad_values(scenario).items():
        name = values["strategy"]
        if name in strategies:
            used[name] = strategies[name]
            squad_parameters(strategies[name], squad, values)
        elif name not in STRATEGIES:
            problem = unknown("strategy", name, [*STRATEGIES, *strategies.keys() - {RULES}])
            hint = f" If it is your own, pass strategies={{{show(name)}: function}} in Python,"
            hint += f" or --strategy FILE.py:{name} to a command."
            raise ValueError(f"{squad}.strategy: {problem}{'' if problem.endswith('?') else '.' + hint}")
    return used


def with_strategies(scenario: Scenario, functions: Mapping[str, Strategy]) -> Scenario:
    """The scenario in which the squads that name these functions are controlled as those ask."""
    options = {name: undecorated(function)[1] for name, function in functions.items()}
    controls = {name: Control(o.every, o.state, o.steering, o.tactics) for name, o in options.items()}
    rules = controls.pop(RULES, None)
    return with_user_strategies(scenario, controls, rules)


def check_any_is_used(given: Mapping[str, Strategy] | None, used: Mapping[str, Strategy]) -> None:
    """A built-in strategy's results could pass for those of the caller's own."""
    if (names := [name for name in given or () if name != RULES]) and not used.keys() - {RULES}:
        name = show(names[0])
        raise ValueError(
            f'no squad uses the strategy {name}; set "<squad>.strategy" to {name}, or leave the strategy out'
        )


def parameter_of(scenario: Scenario, functions: Mapping[str, Strategy], key: str) -> Any:
    """The value in force for any key, or None. A number is an int only if it must be whole."""
    squad, marker, name = key.partition(f".{PARAMS}")
    owner = (
        scenario[f"{squads_called(scenario, squad.removeprefix('squads.'))[0]}.strategy"] if marker else ""
    )
    if not marker and key.startswith("rules."):
        owner, name = RULES, key.removeprefix("rules.")
    default = strategy_parameters(functions[owner]).get(name) if owner in functions else None
    try:
        value = scenario[key]
    except ValueError:
        return default
    if default is not None or type(value) not in (int, float):
        return value if default is None else type(default)(value)
    declared = PARAMETERS.get(key.partition(".")[2]) or PARAMETERS.get(key.split(".", 2)[-1])
    is_whole = (
        declared.kind == "WHOLE" if declared else key.rpartition(".")[2] in ("count", "arrivals", "salt")
    )
    return int(value) if is_whole else float(value)
