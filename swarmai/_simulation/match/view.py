"""What a user's strategy is given."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from swarmai._base.checks import choice, integer, numeric_array, show
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario.schema import STRATEGIES

from .requests import (
    NOBODY,
    Asker,
    Caller,
    Floats,
    Integers,
    Request,
    ask,
    ask_about,
    controller_of,
    doubles,
    whole_numbers,
)


@dataclass(slots=True, eq=False)
class Crowd:
    """Living agents, in the order of their ids."""

    ids: Integers
    positions: Floats
    velocities: Floats
    health: Floats
    speeds: Floats
    squads: Integers
    ready: Floats
    ages: Floats
    radii: Floats
    ranges: Floats
    damage: Floats
    full_health: Floats
    marks: Floats


@dataclass(slots=True, eq=False)
class Shots:
    """Shots in flight."""

    positions: Floats
    velocities: Floats


@dataclass(slots=True, eq=False)
class SquadView(Crowd, Asker):
    """What a strategy is given each time it is called. The arrays are its own to keep or change.

    Its methods work only during that call. They take positions as ``(x, y)``, and whole numbers name a cell
    and stand for its centre.

    Attributes
    ----------
    ids, health : arrays of shape (n,)
        The squad's living agents.
    positions, velocities : arrays of shape (n, 2)
        In cells, and cells a second.
    speeds, squads, ready, ages : arrays of shape (n,)
        Each one's full speed, the index of its squad, the seconds until it can attack (infinite if it has no
        weapon), and the seconds since the team saw it.
    radii, ranges, damage, full_health : arrays of shape (n,)
        Each one's radius, the distance between centres within which it can hurt an enemy, the damage of that
        attack, and the life that it began with.
    marks : array of shape (n,)
        The first column of the rules' ``state``, or 0.
    enemies, allies, neutrals
        The same arrays for the enemies that the team knows of, its other squads, and the neutrals.
    shots
        The ``positions`` and ``velocities`` of the enemies' shots.
    goals : array of shape (k, 2)
        The positions to head for: the enemies', unless the scenario has objectives or fog.
    state : array of shape (n, state)
        Numbers that each agent keeps through the match, all 0 at first. `strategy` sets how many.
    grid : Grid
        The map.
    tick : int
        The ticks played so far.
    winner : int
        In a fork, 1 if the team has won and -1 if it has lost. Otherwise 0.
    rng : numpy.random.Generator
        Seeded by the match's seed, its map and the squad's name. A compiled strategy has only `random`.
    memory : dict
        Empty at the start of a match, and kept from tick to tick. A compiled strategy has only `state`.

    Examples
    --------
    >>> import swarmai as sw
    >>> def chase(view):
    ...     return view.toward(view.goals[0])
    >>> scenario = sw.Scenario.load("hunt").replace({"swarm.strategy": "chase", "time_limit": 1})
    >>> sw.play(scenario, strategies={"chase": chase}).metrics["ticks"]
    30
    """

    enemies: Crowd
    grid: Grid
    tick: int
    rng: np.random.Generator
    memory: dict[Any, Any]
    allies: Crowd
    neutrals: Crowd
    shots: Shots
    goals: Floats
    state: Floats
    winner: int
    _caller: Caller = field(repr=False)
    _fork: int = field(repr=False)
    _shape: tuple[int, ...] = field(repr=False)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """A copy has the arrays, but no hold on the match."""
        kept = {one.name: getattr(self, one.name, None) for one in fields(self)}
        return None, kept | {"_caller": NOBODY}

    def toward(self, goals: ArrayLike) -> Floats:
        """A direction for each agent, at full speed along the best route. It stops at its goal.

        Parameters
        ----------
        goals : array of shape (2,) or (n, 2)
            One position for all, or one each. An agent that cannot get there goes as near as it can.

        Returns
        -------
        array of shape (n, 2)
        """
        directions = np.empty((self._shape[0], 2))
        if ask_about(self, Request.toward, "the goals", goals, directions) is None:
            raise ValueError(
                f"toward takes one position, or one for each of the {len(self.ids)} living agents, "
                f"not {np.size(goals) // 2}"
            )
        return directions

    def distances(self, positions: ArrayLike) -> Floats:
        """The cost of the best route from each cell to the nearest position, as `distance_field` gives it.

        Parameters
        ----------
        positions : array of shape (2,) or (k, 2)
            For one that is not on floor, the nearest floor stands in.

        Returns
        -------
        array of shape (height, width)
            Infinite where there is no route.
        """
        costs = np.empty((self.grid.height, self.grid.width))
        ask_about(self, Request.distances, "the positions", positions, costs)
        return costs

    def attack(self, ids: ArrayLike) -> None:
        """Have each agent attack only one enemy, when it can, until the next call.

        Parameters
        ----------
        ids : int or array of shape (n,)
            The id of an enemy or a neutral for each agent, or one for all. -1 holds fire, as a dead one does.
        """
        if ask(self, Request.attack, ids) is None:
            targets = whole_numbers("the ids to attack", ids)
            if ask(self, Request.attack, targets) is None:
                raise ValueError(self._wrong_target(targets))

    def _wrong_target(self, targets: Integers) -> str:
        if targets.shape not in ((1,), self.ids.shape):
            return f"attack takes one id, or {len(self.ids)}: one for each agent, not shape {targets.shape}"
        wrong = next(one for one in targets if ask(self, Request.attack, np.array([one])) is None)
        what = (
            "a friend" if wrong in self.ids or wrong in self.allies.ids else "no enemy that the team knows of"
        )
        return f"cannot attack {wrong}, which is {what}; take ids from view.enemies.ids, or -1 to hold fire"

    def act(self, values: ArrayLike) -> None:
        """Give each agent a number, or all one. Rules find it in ``world.actions`` until the next call."""
        array = np.atleast_1d(doubles(numeric_array("the actions", values)))
        if ask(self, Request.act, array) is None:
            raise ValueError(
                f"act takes one finite number, or {len(self.ids)}: one for each agent, not {show(values)}"
            )

    def builtin(self, strategy: str) -> Floats:
        """Where a built-in strategy would send each agent, if it took over the squad now: shape (n, 2)."""
        directions = np.empty((self._shape[0], 2))
        ask(self, Request.builtin, choice("built-in strategy", strategy, STRATEGIES), directions)
        return directions

    def fork(self, *, enemy: str = "flow", seed: int = 0) -> Fork:
        """A private match that starts from what the team knows now. It changes nothing in the real one.

        Parameters
        ----------
        enemy : str
            The built-in strategy that every other squad plays in it, allies included.
        seed : int
            Fixes its chance events, such as wind-ups.

        Returns
        -------
        Fork
            A view of that match, which also has ``step(ticks, directions)`` and ``reset()``. It lasts until
            the strategy returns.
        """
        number = ask(
            self, Request.fork, choice("built-in strategy", enemy, STRATEGIES), integer("seed", seed)
        )
        future = object.__new__(Fork)
        future.grid, future._caller, future._fork = self.grid, self._caller, int(number or 0)
        future._begin()
        return future


class Fork(SquadView):
    """What `SquadView.fork` returns. Each step and reset gives it new arrays."""

    __slots__ = ()

    def step(self, ticks: int, directions: ArrayLike | str) -> None:
        """Play so many ticks, or fewer if the match ends.

        The squad holds (n, 2) directions, or plays the built-in strategy of that name.
        `attack` lasts for one step.
        """
        ticks = integer("ticks", ticks)
        if isinstance(directions, str):
            strategy = choice("built-in strategy", directions, STRATEGIES)
            hand_in(self, Request.play, (ticks, strategy), None)
        else:
            hand_in(self, Request.hold, (ticks,), directions)
        self._look()

    def reset(self) -> None:
        """Go back to the present."""
        ask(self, Request.reset)
        self._begin()

    def _begin(self) -> None:
        self.memory = {}
        with contextlib.suppress(AttributeError):
            del self.rng
        self._look()

    def _look(self) -> None:
        self.tick, self.winner, arrays = controller_of(self).arrays_of(self._fork)
        fill(self, arrays)

    def __getattr__(self, name: str) -> Any:
        """`rng` is made on first use, since that takes as long as several ticks."""
        if name != "rng" or self._caller.controller is None:
            raise AttributeError(f"a view has no attribute {name!r}")
        self.rng = numpy_generator(self)
        return self.rng


_Crowd = TypeVar("_Crowd", bound=Crowd)
_SIZE = len(fields(Crowd))


def _crowd(new: _Crowd, arrays: tuple[Any, ...]) -> _Crowd:
    (
        new.ids,
        new.positions,
        new.velocities,
        new.health,
        new.speeds,
        new.squads,
        new.ready,
        new.ages,
        new.radii,
        new.ranges,
        new.damage,
        new.full_health,
        new.marks,
    ) = arrays
    return new


def fill(view: SquadView, arrays: tuple[Any, ...]) -> None:
    """From the arrays of an sw_view. Keyword arguments would take as long as all the rest of a call."""
    _crowd(view, arrays[:_SIZE])
    view.enemies = _crowd(object.__new__(Crowd), arrays[_SIZE : 2 * _SIZE])
    view.allies = _crowd(object.__new__(Crowd), arrays[2 * _SIZE : 3 * _SIZE])
    view.neutrals = _crowd(object.__new__(Crowd), arrays[3 * _SIZE : 4 * _SIZE])
    view.shots, view.goals, view.state = Shots(arrays[-4], arrays[-3]), arrays[-2], arrays[-1]
    view._shape = view.state.shape


def numpy_generator(view: SquadView) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(int(ask(view, Request.numpy_seed) or 0)))


def hand_in(view: SquadView, request: int, before: tuple[Any, ...], result: ArrayLike | None) -> None:
    """Makes a request that ends with the view's state, after the directions if it takes any."""
    shape, takes_directions = view._shape, request != Request.play
    if takes_directions and ask(view, request, *before, result, view.state) is not None:
        return
    state = doubles(numeric_array("view.state", view.state)) if shape[1] else np.empty(shape)
    if state.shape != shape:
        raise ValueError(f"view.state must keep its shape, {shape}, but now has shape {state.shape}")
    if not takes_directions:
        ask(view, request, *before, state)
        return
    directions = doubles(numeric_array("the directions that a strategy returns", cast(ArrayLike, result)))
    if ask(view, request, *before, directions, state) is not None:
        return
    if directions.shape != (shape[0], 2):
        raise ValueError(
            f"a strategy must return a direction for each living agent, of shape ({shape[0]}, 2), "
            f"not shape {directions.shape}"
        )
    row = int(np.argmin(np.isfinite(directions).all(axis=1)))
    raise ValueError(
        f"a strategy's directions must be finite, but row {row} is {tuple(directions[row].tolist())}; "
        "look for NaN from dividing by a zero length"
    )
