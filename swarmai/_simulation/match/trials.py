"""Private matches that show whether a user's strategy can be trusted to give the match of its seed."""

import random
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._simulation.scenario import Scenario, core_scenario

from .compiled import compile_strategy, describe_line
from .controller import Controllers, begin, make_controllers
from .decorator import Strategy, strategy, undecorated
from .view import SquadView

_COMPARED_CALLS = 10
_MAX_COMPARED_TICKS = 300
_TOLERANCE = 1e-3  # cells, which is far above what rounding does in so few calls
_QUIET_SECONDS = 0.02

_compared: set[int] = set()
"""The addresses of the compiled strategies that have passed."""


def _played(scenario: Scenario, controllers: Controllers, seed: int, ticks: int) -> NDArray[Any]:
    match = _core.Match(core_scenario(scenario), seed, 0)
    begin(controllers, seed)
    match.step(ticks, controllers)
    return match.bodies()[:, :2]


def _stand(view: SquadView, **parameters: Any) -> NDArray[np.float64]:
    return np.zeros((len(view.ids), 2))


def compare_compiled(scenario: Scenario, functions: Mapping[str, Strategy]) -> None:
    """Refuses a compiled strategy whose first calls differ from Python's. Each is tried once in a process."""
    for name, given in functions.items():
        if (compiled := compile_strategy(given)) is None or compiled.address in _compared:
            continue
        function, options = undecorated(given)
        interpreted = strategy(function, **options._asdict() | {"compiled": False})
        # The user's other strategies stand still, since they may count their calls.
        one, other = (make_controllers(scenario, {**functions, name: way}) for way in (given, interpreted))
        for controller in filter(None, one + other):
            if controller.function is not function and controller.compiled is None:
                controller.function = _stand
        ticks = min(_COMPARED_CALLS * options.every, _MAX_COMPARED_TICKS)
        try:
            places = _played(scenario, one, 0, ticks)
        except Exception:
            continue  # the real match raises it, if it comes to that
        with np.errstate(all="ignore"):
            expected = _played(scenario, other, 0, ticks)
        if not np.allclose(places, expected, rtol=0, atol=_TOLERANCE, equal_nan=True):
            code = function.__code__
            raise ValueError(
                f"{code.co_name} plays otherwise when compiled, within {ticks} ticks; see the function at "
                f"{describe_line(code.co_filename, code.co_firstlineno)}\nLook for ties in argsort (pass "
                'kind="mergesort"), an output array that is also an input, or whole numbers that overflow'
            )
        _compared.add(compiled.address)


def _global_generators() -> object:
    """The state behind `random.random` and `np.random.random`."""
    state: Any = np.random.get_state(legacy=False)  # noqa: NPY002
    words = [np.asarray(value).tolist() for value in state["state"].values()]
    return random.getstate(), words, state["has_gauss"]


class _DrawError(ValueError):
    pass


def _watched(function: Strategy) -> Strategy:
    def call(view: SquadView, **parameters: Any) -> Any:
        before = _global_generators()
        directions = function(view, **parameters)
        if _global_generators() != before:
            raise _DrawError
        return directions

    return call


def _first_draw(scenario: Scenario, functions: Mapping[str, Strategy], seed: int) -> str | None:
    """Which strategy's call first moves a global generator, and when."""
    controllers = make_controllers(scenario, functions)
    for controller in filter(None, controllers):
        controller.function = _watched(controller.function)
    try:
        _played(scenario, controllers, seed, 2**62)
    except _DrawError as error:
        return error.__notes__[0]
    return None


def refuse_chance(
    play: Callable[[], None], scenario: Scenario, functions: Mapping[str, Strategy], seed: int
) -> None:
    """Calls `play`, and refuses its match if a strategy drew from a global generator, however seldom.

    Reading the generators takes longer than a tick, so single calls are watched only once they have moved.
    """
    if all(undecorated(function)[1].compiled for function in functions.values()):
        play()
        return
    before = _global_generators()
    play()
    if _global_generators() == before:
        return
    # Another thread may have drawn. A strategy draws at the same tick each time, and never while it rests.
    where = _first_draw(scenario, functions, seed)
    if where is None or where != _first_draw(scenario, functions, seed):
        return
    before = _global_generators()
    time.sleep(_QUIET_SECONDS)
    if _global_generators() == before:
        raise ValueError(
            f"np.random or random was used {where}. They ignore the match's seed, so it would not repeat; "
            "draw from view.rng or view.random() instead"
        )
