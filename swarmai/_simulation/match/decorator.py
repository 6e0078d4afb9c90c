"""`strategy` and `rules`, which give a user's function its options."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict, Unpack, overload

from swarmai import _core
from swarmai._base.checks import FixedOptions, flag, integer, show

Strategy = Callable[..., Any]
Rules = Callable[..., Any]

MAX_TICKS = _core.MAX_SECONDS * _core.TICKS_PER_SECOND


class Options(NamedTuple):
    """Those of `strategy` or `rules`. A function that has not been decorated has the defaults."""

    every: int = 1
    state: int = 0
    compiled: bool = False
    steering: bool = True
    tactics: bool = False
    is_rules: bool = False


class DecoratedStrategy(FixedOptions):
    """A function and how it is to be played. Calling this calls the function."""

    function: Strategy
    options: Options

    def __init__(self, function: Strategy, options: Options) -> None:
        functools.update_wrapper(self, function, updated=())
        vars(self).update(options._asdict(), function=function, options=options)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __deepcopy__(self, memo: dict[int, Any]) -> "DecoratedStrategy":
        return DecoratedStrategy(copy.deepcopy(self.function, memo), self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        # The function's name now belongs to this object, so pickle itself could not find it.
        from swarmai._base.pickling import pickle_by_value

        return _unpack, (pickle_by_value(self.function), self.options)

    def __repr__(self) -> str:
        name = getattr(self, "__name__", None) or show(self.function)
        shown = list(self.options._asdict().items())[: 3 if self.options.is_rules else -1]
        options = ", ".join(f"{key}={value}" for key, value in shown)
        return f"<{'rules' if self.options.is_rules else 'strategy'} {name}: {options}>"


def _unpack(function: bytes, options: Options) -> DecoratedStrategy:
    import cloudpickle

    return DecoratedStrategy(cloudpickle.loads(function), options)


def undecorated(strategy: Strategy) -> tuple[Strategy, Options]:
    """The function itself, and its options."""
    return (
        (strategy.function, strategy.options)
        if isinstance(strategy, DecoratedStrategy)
        else (strategy, Options())
    )


def is_compiled(strategy: Strategy) -> bool:
    return undecorated(strategy)[1].compiled


class _RulesKeywords(TypedDict, total=False):
    every: int
    state: int
    compiled: bool


class _Keywords(_RulesKeywords, total=False):
    steering: bool
    tactics: bool


@overload
def strategy(function: Strategy, /, **options: Unpack[_Keywords]) -> DecoratedStrategy: ...
@overload
def strategy(**options: Unpack[_Keywords]) -> Callable[[Strategy], DecoratedStrategy]: ...
def strategy(
    function: Strategy | None = None,
    /,
    *,
    every: int = 1,
    state: int = 0,
    compiled: bool = False,
    steering: bool = True,
    tactics: bool = False,
) -> DecoratedStrategy | Callable[[Strategy], DecoratedStrategy]:
    """Decorate a function from a `SquadView` to a direction for each living agent.

    Its arguments whose defaults are numbers, True or False are its parameters, which a scenario sets by keys
    such as ``"hunters.params.lead"``.

    Parameters
    ----------
    function
        The strategy. If it has been decorated before, the new options replace all the old ones.
    every : int
        The ticks from one call to the next. Agents keep their directions in between. With 1, a squad that
        covers over a cell a tick is called in each substep, with the same ``view.tick``.
    state : int
        The columns of ``view.state``.
    compiled : bool
        Whether Numba compiles it on first use, so that it runs at the speed of C and without the GIL.
    steering : bool
        Whether the unit's flocking, wander, formation, dodging, fear and smoothing apply to its directions.
    tactics : bool
        Whether its agents charge a near enemy and stand off to shoot, as those of a built-in hunter do.

    Examples
    --------
    >>> import swarmai as sw
    >>> @sw.strategy(every=3)
    ... def ahead(view, lead=0.0):
    ...     return view.toward(view.enemies.positions[0] + lead * view.enemies.velocities[0])
    >>> changes = {"swarm.strategy": "ahead", "swarm.params.lead": 0.5, "time_limit": 1}
    >>> sw.play(sw.Scenario.load("hunt").replace(changes), strategies={"ahead": ahead})
    <MatchResult: a timeout after 1.0 s>
    """
    services = flag("steering", steering), flag("tactics", tactics)
    return _decorated(function, every, state, compiled, *services, False)


@overload
def rules(function: Rules, /, **options: Unpack[_RulesKeywords]) -> DecoratedStrategy: ...
@overload
def rules(**options: Unpack[_RulesKeywords]) -> Callable[[Rules], DecoratedStrategy]: ...
def rules(
    function: Rules | None = None, /, *, every: int = 1, state: int = 0, compiled: bool = False
) -> DecoratedStrategy | Callable[[Rules], DecoratedStrategy]:
    """Decorate a function that changes a `World`, in each tick after movement and before judgement.

    Its arguments whose defaults are numbers, True or False are its parameters, which a scenario sets by keys
    such as ``"rules.heal"``.

    Parameters
    ----------
    function
        The rules.
    every : int
        The ticks from one call to the next.
    state : int
        The columns of ``world.state``.
    compiled : bool
        Whether Numba compiles it on first use.

    Examples
    --------
    >>> import swarmai as sw
    >>> @sw.rules(every=30)
    ... def king_of_the_hill(world, radius=12.0):
    ...     for team in ("red", "blue"):
    ...         world.add_score(team, len(world.near((24.0, 18.0), radius, team)))
    >>> sw.play("duel", rules=king_of_the_hill).metrics["score.red"] > 0
    True
    """
    return _decorated(function, every, state, compiled, True, False, True)


def _decorated(
    function: Strategy | None, every: int, state: int, compiled: bool, *others: bool
) -> DecoratedStrategy | Callable[[Strategy], DecoratedStrategy]:
    every, state = integer("every", every, 1, MAX_TICKS), integer("state", state, 0, _core.MAX_STATE)
    options = Options(every, state, flag("compiled", compiled), *others)

    def decorate(function: Strategy) -> DecoratedStrategy:
        function = undecorated(function)[0]
        if not callable(function):
            kind = "rules" if options.is_rules else "a strategy"
            raise TypeError(f"{kind} must be a function, not {show(function)}; give options by name")
        if compiled and not inspect.isfunction(function):
            raise TypeError(f"only a plain function can be compiled, not {show(function)}")
        return DecoratedStrategy(function, options)

    return decorate if function is None else decorate(function)
