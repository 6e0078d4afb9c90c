"""Private matches that show whether a user's strategy can be trusted to give the match of its seed."""

import random
import sys
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._simulation.scenario import Scenario, core_scenario

from .compiled import compile_strategy, describe_line
from .controller import Controllers, begin, make_controllers
from .decorator import DecoratedStrategy, Strategy, undecorated
from .view import SquadView
from .world import World

_COMPARED_CALLS = 10
_MAX_COMPARED_TICKS = 300
_TOLERANCE = 1e-3  # cells, which is far above what rounding does in so few calls

_cleared: set[tuple[object, ...]] = set()
"""The strategies that drew nothing while something else did. Watching them again would only cost time."""


def _played(scenario: Scenario, controllers: Controllers, seed: int, ticks: int) -> NDArray[Any]:
    match = _core.Match(core_scenario(scenario), seed, 0)
    begin(controllers, seed)
    match.step(ticks, controllers)
    return match.bodies()[:, [0, 1, 4]]


def _stand(view: SquadView | World, **parameters: Any) -> NDArray[np.float64] | None:
    return np.zeros((len(view.ids), 2)) if isinstance(view, SquadView) else None


def compare_compiled(scenario: Scenario, functions: Mapping[str, Strategy]) -> None:
    """Refuses a compiled strategy whose first calls differ from Python's. Each is tried once."""
    for name, given in functions.items():
        if (compiled := compile_strategy(given)) is None or compiled.is_trusted:
            continue
        function, options = undecorated(given)
        interpreted = DecoratedStrategy(function, options._replace(compiled=False))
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
        compiled.trust()


def _numpy_state() -> object:
    """That behind `np.random.random`."""
    state: Any = np.random.get_state(legacy=False)  # noqa: NPY002
    return [np.asarray(value).tolist() for value in state["state"].values()], state["has_gauss"]


class _DrawError(ValueError):
    pass


def _watched(function: Strategy) -> Strategy:
    """Libraries such as Dask draw from `random` in other threads, so only this thread's calls of it count."""

    def notice(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and called in (random.random, random.getrandbits):
            raise _DrawError

    def call(view: SquadView, **parameters: Any) -> Any:
        before, profiler = _numpy_state(), sys.getprofile()
        sys.setprofile(notice)
        try:
            directions = function(view, **parameters)
        finally:
            sys.setprofile(profiler)
        if _numpy_state() != before:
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

    Watching a call takes longer than a tick, so the match is played again for that only if a generator moved.
    """
    parts = [undecorated(function) for function in functions.values()]
    suspects = tuple(getattr(one, "__code__", type(one)) for one, options in parts if not options.compiled)
    if not suspects or suspects in _cleared:
        play()
        return
    before = random.getstate(), _numpy_state()
    play()
    if (random.getstate(), _numpy_state()) == before:
        return
    # Another thread may draw from NumPy during a call, but hardly at the same tick twice.
    where = _first_draw(scenario, functions, seed)
    if where is None or where != _first_draw(scenario, functions, seed):
        _cleared.add(suspects)
        return
    raise ValueError(
        f"np.random or random was used {where}. They ignore the match's seed, so it would not repeat; "
        "draw from view.rng, view.random() or world.random() instead"
    )
