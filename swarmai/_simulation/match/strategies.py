"""Which of a scenario's strategies are the user's own."""

from collections.abc import Mapping

from swarmai._base.checks import show, unknown
from swarmai._simulation.scenario import Scenario, squad_values, with_user_strategies
from swarmai._simulation.scenario.schema import STRATEGIES, Control

from .decorator import Strategy, undecorated
from .parameters import stated_parameters


def check_strategies(scenario: Scenario, strategies: Mapping[str, Strategy] | None) -> dict[str, Strategy]:
    """The Python strategies that the scenario uses. Raises if it names one that is nowhere to be found.

    The user's strategy goes before a built-in one of the same name, so that a new one breaks nobody's code.
    """
    strategies = {} if strategies is None else strategies
    if not isinstance(strategies, Mapping):
        raise TypeError(
            f'strategies must map names to functions, like {{"mine": mine}}, not {show(strategies)}'
        )
    for name, function in strategies.items():
        if not isinstance(name, str) or not callable(function):
            raise TypeError(f"strategies must map names to functions, not {show(name)} to {show(function)}")
    used = {}
    for squad, values in squad_values(scenario).items():
        name = values["strategy"]
        if name in strategies:
            used[name] = strategies[name]
            stated_parameters(strategies[name], squad, values)
        elif name not in STRATEGIES:
            problem = unknown("strategy", name, [*STRATEGIES, *strategies])
            hint = f" If it is your own, pass strategies={{{show(name)}: function}} in Python,"
            hint += f" or --strategy FILE.py:{name} to a command."
            raise ValueError(f"{squad}.strategy: {problem}{'' if problem.endswith('?') else '.' + hint}")
    return used


def with_strategies(scenario: Scenario, functions: Mapping[str, Strategy]) -> Scenario:
    """The scenario in which the squads that name these functions are controlled as those ask."""
    options = {name: undecorated(function)[1] for name, function in functions.items()}
    controls = {name: Control(o.every, o.state, o.steering, o.tactics) for name, o in options.items()}
    return with_user_strategies(scenario, controls)


def check_any_is_used(given: Mapping[str, Strategy] | None, used: Mapping[str, Strategy]) -> None:
    """A built-in strategy's results could pass for those of the caller's own."""
    if given and not used:
        name = show(next(iter(given)))
        raise ValueError(
            f'no squad uses the strategy {name}; set "<squad>.strategy" to {name}, or leave the strategy out'
        )
