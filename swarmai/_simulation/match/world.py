"""What a user's rules are given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmai._base.checks import choice, flag, frozen, integer, number, numeric_array, show
from swarmai._core import TICKS_PER_SECOND
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario import squads_called, zone_names
from swarmai._simulation.scenario.schema import UNIT_PARAMETERS

from .requests import (
    Asker,
    Caller,
    Floats,
    Integers,
    Request,
    ask,
    controller_of,
    doubles,
    whole_numbers,
)
from .requests import position as as_position

_CHANGEABLE = ("positions", "health", "speeds", "state")
_MAX_VALUE = 1e30  # of a layer or a score
_MIN_COST, _MAX_COST = 1e-6, 1e6


@dataclass(slots=True, eq=False)
class Hits:
    """The strikes and shots that have landed, in order. `damage` is the life that each took."""

    attackers: Integers
    victims: Integers
    damage: Floats


class World(Asker):
    """What rules are given each time they are called: the whole truth, by agent id.

    The match takes over their changes when they return, and none if they raise. The methods work only during
    that call.

    Attributes
    ----------
    positions, health, speeds, state : arrays
        Of shape (agents, 2), (agents,), (agents,) and (agents, state), for the rules to change. A position
        off the floor goes to the nearest floor. Health of 0 or less kills, and only `revive` brings the dead
        back. Strategies see the first column of `state` as ``marks``.
    velocities, radii, squads : arrays
        To read. A squad is its index in the scenario.
    actions : array of shape (agents,)
        What each agent's strategy gave to ``view.act``, or 0.
    hits
        The ``attackers``, ``victims`` and ``damage`` of the strikes and shots since the last call.
    tick, time
        The ticks and the seconds played before this tick: 0 in the first call.
    grid : Grid
        The map as it is now.

    Examples
    --------
    >>> import swarmai as sw
    >>> def sudden_death(world):
    ...     if len(world.hits.victims):
    ...         world.end("red" if world.hits.attackers[0] in world.ids("red") else "blue")
    >>> sw.play("duel", rules=sudden_death).metrics["reason"]
    'rules'
    """

    __slots__ = (
        *_CHANGEABLE,
        *("velocities", "radii", "squads", "actions", "hits", "tick", "time", "grid"),
        *("_caller", "_fork", "_shapes", "_layers"),
    )
    positions: Floats
    health: Floats
    speeds: Floats
    state: Floats

    def __init__(self, caller: Caller, grid: Grid, tick: int, arrays: tuple[Any, ...]) -> None:
        self.positions, self.health, self.speeds, self.state = arrays[:4]
        self.velocities, self.radii, self.squads, self.actions = map(frozen, arrays[4:8])
        self.hits = Hits(*arrays[8:])
        self.grid, self.tick, self.time = grid, tick, tick / TICKS_PER_SECOND
        self._caller, self._fork = caller, 0
        self._shapes = self.positions.shape, self.health.shape, self.speeds.shape, self.state.shape
        self._layers: dict[str, Floats] = {}

    def _tidy(self) -> None:
        """The rules may have put other arrays in the place of those that they were given."""
        for name, shape in zip(_CHANGEABLE, self._shapes, strict=True):
            array = numeric_array(f"world.{name}", getattr(self, name))
            if array.shape != shape:
                raise ValueError(
                    f"world.{name} must keep its shape, {shape}, but now has shape {array.shape}"
                )
            setattr(self, name, np.require(array, np.float64, ["C", "W", "A", "E"]))

    def _id(self, name: str, value: object, least: int = 0) -> int:
        return integer(name, value, least, len(self.radii) - 1)

    def _squad(self, name: str | None) -> str:
        if name is not None:
            squads_called(controller_of(self).scenario, name)
        return name or ""

    def ids(self, squad: str | None = None) -> Integers:
        """The living agents of a squad or a team, or all."""
        found = np.empty(len(self.radii), np.int64)
        if (count := ask(self, Request.ids, self.health, squad, found)) is None:
            self._tidy()
            count = ask(self, Request.ids, self.health, self._squad(squad), found)
        return found[: int(count or 0)]

    def near(self, position: ArrayLike, radius: float, squad: str | None = None) -> Integers:
        """Those of `ids` whose bodies reach within `radius` of a position."""
        found = np.empty(len(self.radii), np.int64)
        if (
            count := ask(self, Request.near, self.positions, self.health, position, radius, squad, found)
        ) is None:
            self._tidy()
            given = as_position("the position", position), number("radius", radius, 0), self._squad(squad)
            count = ask(self, Request.near, self.positions, self.health, *given, found)
        return found[: int(count or 0)]

    def inside(self, zone: str) -> Integers:
        """The living agents whose centres are in a zone."""
        found = np.empty(len(self.radii), np.int64)
        if (count := ask(self, Request.inside, self.positions, self.health, zone, found)) is None:
            self._tidy()
            zone = choice("zone", zone, zone_names(controller_of(self).scenario))
            count = ask(self, Request.inside, self.positions, self.health, zone, found)
        return found[: int(count or 0)]

    def damage(self, id: int, amount: float, by: int = -1) -> None:
        """Take life from an agent at once, with the events and metrics of a hit by the agent `by`, if any."""
        given = self._id("the id", id), number("the amount", amount, 0), self._id("by", by, -1)
        if ask(self, Request.damage, self.health, *given) is None:
            self._tidy()
            ask(self, Request.damage, self.health, *given)

    def revive(self, id: int, position: ArrayLike) -> None:
        """Give an agent, dead or alive, a new life at a position, with full health."""
        self._tidy()
        given = self._id("the id", id), as_position("the position", position)
        if ask(self, Request.revive, self.positions, self.health, *given) is None:
            raise ValueError(f"agent {id} cannot be revived, since its squad has yet to enter")

    def set_cells(self, cells: ArrayLike | str, passable: bool = True, cost: float = 1.0) -> None:
        """Make cells, or a zone's, floor of this cost or else wall, from the next tick."""
        listed = self.zone(cells) if isinstance(cells, str) else whole_numbers("the cells", cells)
        given = int(flag("passable", passable)), number("cost", cost, _MIN_COST, _MAX_COST)
        if listed.size and ask(self, Request.set_cells, listed, *given) is None:
            raise ValueError(
                f"the cells must be (x, y) pairs on the map, which is {self.grid.width}×{self.grid.height}, "
                f"not {show(cells)}"
            )

    def layer(self, name: str) -> Floats:
        """A layer, of shape (height, width), to read and to change in place."""
        if not isinstance(name, str) or name not in self._layers:
            self._layers[name] = super().layer(name)
        return self._layers[name]

    def add_score(self, team: str, points: float) -> None:
        """At the time limit, the highest score wins."""
        if ask(self, Request.add_score, team, number("the points", points)) is None:
            raise ValueError(f"a score must stay within ±{_MAX_VALUE:g}, not {self.score(team) + points:g}")

    def end(self, winner: str | None) -> None:
        """End the match with this tick. None is a draw, and so are two winners."""
        teams = controller_of(self).scenario.teams
        ask(self, Request.end, "" if winner is None else choice("team", winner, teams))


def _check(name: str, values: Floats, low: float, high: float) -> None:
    for place in np.argwhere(~((values >= low) & (values <= high) & np.isfinite(values)))[:1].tolist():
        rule = "finite" if not np.isfinite(values[*place]) else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be {rule}, but {name}{place} is {values[*place]}")


def commit(world: World) -> None:
    """Hands the core all that the rules have changed in their arrays."""
    for name, values in world._layers.items():
        ask(world, Request.write_layer, name, doubles(values).reshape(world.grid.height, world.grid.width))
    if ask(world, Request.commit, world.positions, world.health, world.speeds, world.state) is not None:
        return
    world._tidy()
    if ask(world, Request.commit, world.positions, world.health, world.speeds, world.state) is not None:
        return
    for name in _CHANGEABLE:
        bounds = (0, UNIT_PARAMETERS["speed"].max) if name == "speeds" else (-np.inf, np.inf)
        _check(f"world.{name}", getattr(world, name), *bounds)
    for name, values in world._layers.items():
        _check(f"world.layer({show(name)})", values, -_MAX_VALUE, _MAX_VALUE)
    raise ValueError("set_cells would leave the map without any floor")
