"""What a match hands over when it has been recorded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base import checks

if TYPE_CHECKING:
    import pandas as pd

    from swarmai._kernels.grid import Grid

TICKS_PER_SECOND = _core.TICKS_PER_SECOND
STATES = _core.STATES
LEADER_BIT = _core.LEADER_BIT
KINDS = _core.EVENT_KINDS
# The kinds of event whose value is an index, and the names that it indexes.
DETAILS = {"state": STATES, "message": _core.MESSAGE_KINDS, "end": _core.OUTCOMES}

EVENT, SHOT, ROUTE = (_core.LOGS[name] for name in ("events", "shots", "routes"))
SCENT_CELL = np.dtype([("frame", "i4"), ("role", "u1"), ("x", "i2"), ("y", "i2")])
DRAWING = np.dtype([(name, "<i4") for name in ("tick", "until", "squad", "points", "cells")])
FIELD_CELL = _core.LOGS["field_cells"]
ZONE_CELL = np.dtype([(name, "<i2") for name in ("zone", "x", "y")])
SCORE, SIGHTING = _core.LOGS["scores"], _core.LOGS["sightings"]

_MAX_SHOTS_COMPARED = 32
_POSITIONS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class ScentInfo:
    """The settings of a squad's diffusion field."""

    rate: float
    decay: float
    iterations: int
    transmit: float


class ScentMarks(NamedTuple):
    """The sources and blockers with which one squad's field goes from each frame to the next.

    A role is SOURCE_BIT or BLOCKER_BIT.
    """

    stepped: NDArray[np.bool_]  # (ticks,): false where the field stands still
    agents: NDArray[np.uint8]  # (ticks, agents): the roles of the cell under each agent
    cells: NDArray[np.void]  # SCENT_CELL, in order of frame: the other cells that have a role


@dataclass(frozen=True)
class SquadInfo:
    """A squad as it spawned. `radius` and `health` are those of each of its agents."""

    name: str
    team: str
    unit: str
    strategy: str
    count: int
    radius: float
    health: float
    scent: ScentInfo | None
    enter: int = 0  # the first frame that has it, which may be past the last
    vital: bool = False
    vision: float | None = None  # None without fog


@dataclass(frozen=True)
class ZoneInfo:
    """A zone's rules. One that is 0 does not apply."""

    name: str
    team: str | None  # the only one that may score
    arrivals: int
    hold: int  # ticks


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
    # What the fields were stepped with, as docs/reference/replay-files.md describes.
    # None if it is what format 1 implies.
    scents: NDArray[np.void] | None = None
    scent_agents: NDArray[np.uint8] | None = None
    scent_cells: NDArray[np.int16] | None = None
    # What the strategies drew, or None if they drew nothing.
    drawings: NDArray[np.void] | None = None  # DRAWING, each on show from frame `tick` to frame `until`
    line_points: NDArray[np.float32] | None = None  # (sum of points, 2); NaN parts one line from the next
    field_cells: NDArray[np.void] | None = None  # FIELD_CELL, in the order of the drawings
    # The zones. Both arrays are None if there are none. A team's number is its place in `teams`.
    zones: tuple[ZoneInfo, ...] = ()
    zone_cells: NDArray[np.void] | None = None  # ZONE_CELL
    scores: NDArray[np.void] | None = None  # SCORE, a row for each change
    sightings: NDArray[np.void] | None = None  # SIGHTING, a row for each change; None without fog

    @property
    def ticks(self) -> int:
        return len(self.positions) - 1

    @property
    def teams(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(squad.team for squad in self.squads))

    @property
    def frames_at_once(self) -> int:
        """How many to work on at a time. Small pieces bound the memory, and let Ctrl-C in."""
        return max(1, _POSITIONS_AT_ONCE // int(self.positions.shape[1]))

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

    def deaths(self) -> NDArray[np.intp]:
        """The first frame in which each agent is dead, or the number of frames if it survives."""
        return np.asarray(self.entries() + np.count_nonzero(~np.isnan(self.health), axis=0))

    def scent_marks(self, index: int, ticks: int) -> ScentMarks | None:
        """What was recorded for a squad's field in the first `ticks` ticks."""
        if self.scents is None or self.scent_agents is None or self.scent_cells is None:
            return None
        wanted = (self.scents["squad"] == index) & (self.scents["tick"] <= ticks)
        frames = self.scents["tick"][wanted] - 1
        stepped, agents = np.zeros(ticks, bool), np.zeros((ticks, self.positions.shape[1]), np.uint8)
        stepped[frames], agents[frames] = True, self.scent_agents[wanted]

        counts = np.column_stack([self.scents["sources"], self.scents["blockers"]])
        places = self.scent_cells[np.repeat(wanted, counts.sum(axis=1))]
        cells = np.empty(len(places), SCENT_CELL)
        cells["x"], cells["y"] = places.T
        cells["frame"] = np.repeat(frames, counts[wanted].sum(axis=1))
        roles = np.tile([_core.SOURCE_BIT, _core.BLOCKER_BIT], len(frames))
        cells["role"] = np.repeat(roles, counts[wanted].ravel())
        return ScentMarks(stepped, agents, cells)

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
