"""What a replay holds of zones and fog."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._base.checks import frozen

from .recording import LOST, SEEN, TICKS_PER_SECOND, Recording


@dataclass(frozen=True, eq=False)
class Zone:
    """A zone, and how near each team came to winning by it. Get one from `Replay.zones`.

    Attributes
    ----------
    cells : (k, 2) int16 array
        Its floor, as (x, y).
    arrivals : int
        The agents that win by getting there, or 0.
    hold : float
        The seconds there that win, or 0.
    progress : dict of team to (frames,) float64 array
        From 0 to 1, for each team that may score. With both rules it is that of the nearer one.
    """

    cells: NDArray[np.int16]
    arrivals: int
    hold: float
    progress: dict[str, NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What one team knows in one frame, by agent id. Get one from `Replay.knowledge`.

    Attributes
    ----------
    positions : (agents, 2) float32 array
        Where it last saw each. NaN for those that it knows to be dead, or has never seen.
    ages : (agents,) float64 array
        The seconds since then: 0 for its own agents and those in sight, and NaN where the position is.
    """

    positions: NDArray[np.float32]
    ages: NDArray[np.float64]


class Tally(NamedTuple):
    """One team's way towards one of a zone's rules."""

    team: str
    counts: NDArray[np.int32]  # (frames,) agents, or ticks if it is timed
    needed: int
    timed: bool


def tallies(recording: Recording, index: int) -> Iterator[Tally]:
    """One for each rule of a zone and each team that may score there."""
    zone, scores = recording.zones[index], recording.scores[recording.scores["zone"] == index]
    for number, team in enumerate(recording.teams):
        rows = scores[scores["team"] == number]
        for column, needed in (("arrivals", zone.arrivals), ("held", zone.hold)):
            if needed and zone.team in (None, team):
                counts = np.zeros(recording.ticks + 1, np.int32)
                np.maximum.at(counts, rows["tick"], rows[column])
                yield Tally(team, np.maximum.accumulate(counts), needed, column == "held")


def zone_cells(recording: Recording, index: int) -> NDArray[np.int16]:
    own = recording.zone_cells[recording.zone_cells["zone"] == index]
    return np.column_stack([own["x"], own["y"]])


def zones_of(recording: Recording) -> dict[str, Zone]:
    zones = {}
    for index, zone in enumerate(recording.zones):
        best = {team: np.zeros(recording.ticks + 1) for team in recording.teams if zone.team in (None, team)}
        for team, counts, needed, _ in tallies(recording, index):
            best[team] = np.maximum(best[team], counts / needed)
        progress = {team: frozen(np.minimum(shares, 1)) for team, shares in best.items()}
        cells = frozen(zone_cells(recording, index))
        zones[zone.name] = Zone(cells, zone.arrivals, zone.hold / TICKS_PER_SECOND, progress)
    return zones


def latest_sightings(sightings: NDArray[np.void], team: int, frame: int) -> NDArray[np.void]:
    """The last row up to this frame for each enemy that the team has seen, in the order of their ids."""
    rows = sightings[(sightings["team"] == team) & (sightings["tick"] <= frame)][::-1]
    latest: NDArray[np.void] = rows[np.unique(rows["agent"], return_index=True)[1]]
    return latest


def remembered(recording: Recording, latest: NDArray[np.void], frame: int) -> dict[int, int]:
    """The frame in which each was last in sight. Every team learns of a death, but not of a neutral's."""
    neutral = np.array([squad.neutral for squad in recording.squads])[recording.squad_indices()]
    lost = latest[(latest["seen"] == LOST) & (neutral | ~np.isnan(recording.health[frame]))[latest["agent"]]]
    return dict(zip(lost["agent"].tolist(), (lost["tick"] - 1).tolist(), strict=True))


def knowledge_at(recording: Recording, team: object, frame: int) -> Knowledge:
    number = recording.teams.index(checks.choice("team", team, recording.teams))
    seen = np.full(recording.positions.shape[1], frame)  # when each agent was last in sight, or -1
    if recording.fog:
        others = np.array([squad.team != team or squad.neutral for squad in recording.squads])
        seen[others[recording.squad_indices()]] = -1
        latest = latest_sightings(recording.sightings, number, frame)
        seen[latest["agent"][latest["seen"] == SEEN]] = frame
    seen[np.isnan(recording.health[frame])] = -1
    for agent, last in remembered(recording, latest, frame).items() if recording.fog else ():
        seen[agent] = last
    positions = recording.positions[seen, np.arange(len(seen))]
    positions[seen < 0] = np.nan
    return Knowledge(frozen(positions), frozen(np.where(seen < 0, np.nan, (frame - seen) / TICKS_PER_SECOND)))
