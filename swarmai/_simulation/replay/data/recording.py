"""What a match hands over when it has been recorded."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pydantic import Field

from swarmai import _core
from swarmai._base import checks
from swarmai._kernels.grid.terrain import MAX_SIDE

if TYPE_CHECKING:
    import pandas as pd

    from swarmai._kernels.grid import Grid

TICKS_PER_SECOND = _core.TICKS_PER_SECOND
STATES = _core.STATES
LEADER_BIT = _core.LEADER_BIT
KINDS = _core.EVENT_KINDS
# The kinds of event whose value is an index, and the names that it indexes.
DETAILS = {"state": STATES, "message": _core.MESSAGE_KINDS, "end": _core.OUTCOMES}

EVENT, SHOT, ROUTE, SCENT = (_core.LOGS[name] for name in ("events", "shots", "routes", "scents"))
DRAWING = np.dtype([(name, "<i4") for name in ("tick", "until", "squad", "points", "cells")])
FIELD_CELL = _core.LOGS["field_cells"]
ZONE_CELL = np.dtype([(name, "<i2") for name in ("zone", "x", "y")])
SCORE, SIGHTING, CHANGE, POINTS = (_core.LOGS[name] for name in ("scores", "sightings", "changes", "points"))
LOST, SEEN, FORGOTTEN = range(3)  # a sighting's `seen`

_MAX_SHOTS_COMPARED = 32
_POSITIONS_AT_ONCE = 1 << 18

# The bounds on the fields below are checked when a file is read.
_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Length = Annotated[float, Field(ge=0, le=MAX_SIDE)]


@dataclass(frozen=True)
class ScentInfo:
    """The settings of a squad's diffusion field."""

    rate: Annotated[float, Field(gt=0, le=0.25)]
    decay: Annotated[float, Field(ge=0, lt=1)]
    iterations: Annotated[int, Field(ge=1, le=10_000)]
    transmit: Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class SquadInfo:
    """A squad as it spawned. `radius` and `health` are those of each of its agents."""

    name: str
    team: str
    unit: str
    strategy: str
    count: _Count
    radius: _Length
    health: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    scent: ScentInfo | None
    enter: _Count = 0  # the first frame that has it, which may be past the last
    vital: bool = False
    vision: _Length | None = None  # None without fog
    neutral: bool = False


@dataclass(frozen=True)
class ZoneInfo:
    """A zone's rules. One that is 0 does not apply."""

    name: str
    team: str | None  # the only one that may score
    arrivals: _Count
    hold: _Count  # ticks


def _empty(kind: DTypeLike, *row: int) -> Callable[[], NDArray[Any]]:
    return functools.partial(np.empty, (0, *row), kind)


@dataclass(frozen=True, eq=False)
class Recording:
    """A match, frame by frame. Frame t is the state after t ticks. Ids run through the squads in order.

    A new field here or in SquadInfo needs a default, which is what a file without it means.
    """

    grid: Grid
    seed: int
    model_version: int
    squads: tuple[SquadInfo, ...]
    metrics: dict[str, Any]
    positions: NDArray[np.float32]  # (frames, agents, 2), NaN once dead
    health: NDArray[np.float32]  # (frames, agents), NaN once dead
    states: NDArray[np.uint8]  # (frames, agents): an index into STATES, and LEADER_BIT
    events: NDArray[np.void]  # EVENT, in order; the tick is the first frame that shows the effect
    shots: NDArray[np.void]  # SHOT, a row for each shot in flight in each frame
    routes: NDArray[np.void]  # ROUTE, each followed until its tick `until` or the agent's next route
    route_cells: NDArray[np.int16]  # (sum of lengths, 2), in the order of the routes
    event_kinds: tuple[str, ...] = KINDS  # longer in a file from a later release
    # docs/reference/replay-files.md describes the rest. A team's number is its place in `teams`.
    scents: NDArray[np.void] = field(default_factory=_empty(SCENT))
    scent_agents: NDArray[np.uint8] = field(default_factory=_empty(np.uint8, 0))
    scent_cells: NDArray[np.int16] = field(default_factory=_empty(np.int16, 2))
    drawings: NDArray[np.void] = field(default_factory=_empty(DRAWING))
    line_points: NDArray[np.float32] = field(default_factory=_empty(np.float32, 2))
    field_cells: NDArray[np.void] = field(default_factory=_empty(FIELD_CELL))
    zones: tuple[ZoneInfo, ...] = ()
    zone_cells: NDArray[np.void] = field(default_factory=_empty(ZONE_CELL))
    scores: NDArray[np.void] = field(default_factory=_empty(SCORE))
    sightings: NDArray[np.void] = field(default_factory=_empty(SIGHTING))
    layers: tuple[str, ...] = ()
    changes: NDArray[np.void] = field(default_factory=_empty(CHANGE))
    points: NDArray[np.void] = field(default_factory=_empty(POINTS))

    @property
    def ticks(self) -> int:
        return len(self.positions) - 1

    @property
    def teams(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(squad.team for squad in self.squads if not squad.neutral))

    @property
    def authors(self) -> tuple[str, ...]:
        """What a drawing's `squad` indexes: the squads, the rules, and then the layers."""
        return *(squad.name for squad in self.squads), "the rules", *self.layers

    @property
    def fog(self) -> bool:
        return self.squads[0].vision is not None

    def agent_batches(self) -> Iterator[slice]:
        """The agents, a few at a time. Small pieces bound the memory, and let Ctrl-C in."""
        frames, agents = self.health.shape
        step = max(1, _POSITIONS_AT_ONCE // frames)
        return (slice(start, start + step) for start in range(0, agents, step))

    def on_floor(self, agents: slice) -> NDArray[np.bool_]:
        """(agents, frames) flags: whether each is alive and on what is floor at any time."""
        floor, laid = self.grid.passable.copy(), self.changes[self.changes["cost"] > 0]
        floor[laid["y"], laid["x"]] = True
        x, y = self.positions[:, agents].T
        with np.errstate(invalid="ignore"):  # the cell of a NaN is arbitrary, and is not used
            cells = y.astype(np.int32) * self.grid.width + x.astype(np.int32)
        return np.asarray(floor.take(cells, mode="clip") & ~np.isnan(x))

    def frame(self, name: str, tick: object) -> int:
        """The frame that a user's argument means. A negative one counts from the end."""
        return checks.integer(name, tick, -self.ticks - 1, self.ticks) % (self.ticks + 1)

    def squad_index(self, name: object) -> int:
        names = [squad.name for squad in self.squads]
        return names.index(checks.choice("squad", name, names))

    def squad_indices(self) -> NDArray[np.intp]:
        """Each agent's index into `squads`."""
        return np.repeat(np.arange(len(self.squads)), [squad.count for squad in self.squads])

    def events_of(self, kind: str) -> NDArray[np.void]:
        return self.events.compress(self.events["kind"] == KINDS.index(kind))

    def entries(self) -> NDArray[np.intp]:
        """The first frame that has each agent, or the number of frames if it never enters."""
        return np.array([min(squad.enter, self.ticks + 1) for squad in self.squads])[self.squad_indices()]

    def births(self, frame: int) -> NDArray[np.intp]:
        """The frame in which each agent's latest life began, or else in which it will enter."""
        spawns, births = self._spawns[self._spawns["tick"] <= frame], self.entries()
        np.maximum.at(births, spawns["agent"], spawns["tick"])
        return births

    def last_alive(self, frame: int) -> NDArray[np.intp]:
        """The latest frame up to this one in which each agent lives, or -1."""
        ends, agents = self._ends_of_lives
        last = np.where(np.isnan(self.health[frame]), -1, frame)
        np.maximum.at(last, agents[ends < frame], ends[ends < frame])
        return last

    @functools.cached_property
    def _spawns(self) -> NDArray[np.void]:
        spawns = self.events_of("spawn")
        return spawns.compress(spawns["agent"] >= 0)

    @functools.cached_property
    def _ends_of_lives(self) -> tuple[NDArray[np.intp], ...]:
        dead = np.isnan(self.health)
        return np.nonzero(dead[:-1] < dead[1:])

    def shot_velocities(self) -> NDArray[np.float32]:
        """(shots, 2) cells a tick, for drawing; zero for a shot in its first frame.

        Rows do not say which shot they are, so each is taken to continue the nearest one that its shooter
        had in flight a frame before, if that is nearer than the shooter.
        """
        shots = self.shots
        places = np.column_stack([shots["x"], shots["y"]])
        keys = shots["agent"].astype(np.int64) * (self.ticks + 2) + shots["tick"]
        order = np.argsort(keys, kind="stable")
        first, end = (np.searchsorted(keys[order], keys - 1, side=side) for side in ("left", "right"))
        velocities = np.zeros_like(places)
        least = np.hypot(*(places - self.positions[shots["tick"] - 1, shots["agent"]]).T)
        for offset in range(min((end - first).max(initial=0), _MAX_SHOTS_COMPARED)):
            rows = np.flatnonzero(first + offset < end)
            steps = places[rows] - places[order[first[rows] + offset]]
            lengths = np.hypot(*steps.T)
            nearer = ~(lengths >= least[rows])  # a dead shooter's distance is NaN
            velocities[rows[nearer]], least[rows[nearer]] = steps[nearer], lengths[nearer]
        return velocities


def agent_table(squads: Sequence[SquadInfo]) -> pd.DataFrame:
    """A row for each agent, in the order of their ids."""
    import pandas as pd

    rows = [(squad.name, squad.team, squad.unit, squad.strategy) for squad in squads]
    table = pd.DataFrame(rows, columns=["squad", "team", "unit", "strategy"])
    agents = table.loc[table.index.repeat([squad.count for squad in squads])]
    return agents.reset_index(drop=True).rename_axis("id").reset_index()
