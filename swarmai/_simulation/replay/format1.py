"""What replay format 1 can hold, and what it leaves unsaid. It is frozen: release 1.0.0 reads it."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._core import BLOCKER_BIT, LEADER_BIT, SOURCE_BIT

from .recording import SCENT_CELL, Recording, ScentMarks, SquadInfo

_SQUAD_KEYS = ("name", "team", "unit", "strategy", "count", "radius", "health", "scent")
_FIELDS = (
    *("grid", "seed", "model_version", "squads", "metrics"),
    *("positions", "health", "states", "events", "shots", "routes", "route_cells"),
)
_CHECKED_FIELDS = ("event_kinds", "scents", "scent_agents", "scent_cells")
_EVENT_KINDS = 7
_STATES = 6
_DETAILS = {"state": _STATES, "message": 2, "end": 3}


def _in_pieces(recording: Recording, frames: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    step = recording.frames_at_once
    return [frames[start : start + step] for start in range(0, len(frames), step)]


def scent_marks(recording: Recording, index: int, ticks: int) -> ScentMarks:
    """The format stores no sources or blockers, since in release 1.0 they followed from the positions.

    The living agents of other teams are sources and the squad's own are blockers, but one in mid-jump over a
    chasm is neither. A dead squad's field stands still.
    """
    squads = recording.squad_indices()
    members = squads == index
    enemies = np.array([other.team != recording.squads[index].team for other in recording.squads])[squads]
    roles = (enemies * SOURCE_BIT + members * BLOCKER_BIT).astype(np.uint8)
    stepped, agents = np.empty(ticks, bool), np.empty((ticks, len(squads)), np.uint8)
    for frames in _in_pieces(recording, np.arange(ticks)):
        positions = recording.positions[frames]
        alive = ~np.isnan(positions[..., 0])
        cells = np.fmax(positions, 0).astype(np.int16)  # fmax turns NaN into 0
        stepped[frames] = alive[:, members].any(axis=1)
        standing = alive & recording.grid.passable[cells[..., 1], cells[..., 0]]
        agents[frames] = roles * (standing & stepped[frames, None])
    return ScentMarks(stepped, agents, np.empty(0, SCENT_CELL))


def _marked(recording: Recording, marks: ScentMarks, frames: NDArray[np.intp], role: int) -> NDArray[np.intp]:
    """A number for each pair of a frame and a cell that has the role in it, sorted."""
    rows, agents = np.nonzero(marks.agents[frames] & role)
    x, y = recording.positions[frames[rows], agents].astype(np.intp).T
    cells = marks.cells[(marks.cells["role"] == role) & np.isin(marks.cells["frame"], frames)]
    places = np.hstack([(frames[rows], y, x), (cells["frame"], cells["y"], cells["x"])])
    return np.unique(np.ravel_multi_index(tuple(places), (recording.ticks, *recording.grid.passable.shape)))


def same_marks(recording: Recording, first: ScentMarks, second: ScentMarks) -> bool:
    """Whether they give the same scent. Of several agents on one cell, any may stand for it."""
    differ = (first.agents != second.agents).any(axis=1)
    differ[first.cells["frame"]] = differ[second.cells["frame"]] = True
    return np.array_equal(first.stepped, second.stepped) and all(
        np.array_equal(_marked(recording, first, frames, role), _marked(recording, second, frames, role))
        for frames in _in_pieces(recording, np.flatnonzero(differ))
        for role in (SOURCE_BIT, BLOCKER_BIT)
    )


def _adds_nothing(record: Recording | SquadInfo, known: tuple[str, ...]) -> bool:
    """Whether every field that came after this format has its default."""
    later = (field for field in dataclasses.fields(record) if field.name not in known)
    return all(np.array_equal(getattr(record, field.name), np.asarray(field.default)) for field in later)


def _implies_scent(recording: Recording, index: int) -> bool:
    recorded = recording.scent_marks(index, recording.ticks)
    return recorded is None or same_marks(recording, recorded, scent_marks(recording, index, recording.ticks))


def holds(recording: Recording) -> bool:
    """Whether release 1.0.0 would open the recording, and get all of it right."""
    return bool(
        _adds_nothing(recording, _FIELDS + _CHECKED_FIELDS)
        and all(_adds_nothing(squad, _SQUAD_KEYS) for squad in recording.squads)
        and (recording.events["kind"] < _EVENT_KINDS).all()
        and all((recording.events_of(kind)["value"] < count).all() for kind, count in _DETAILS.items())
        and (recording.states & (LEADER_BIT - 1)).max() < _STATES
        and all(_implies_scent(recording, i) for i, squad in enumerate(recording.squads) if squad.scent)
    )


def squad_entry(squad: SquadInfo) -> dict[str, Any]:
    """Release 1.0.0 refuses an entry with any other keys."""
    entry = dataclasses.asdict(squad)
    return {key: entry[key] for key in _SQUAD_KEYS}
