"""Checks that what a file holds is a match, so that the code which reads a recording can trust it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._kernels.grid.terrain import MAX_SIDE

from .recording import DETAILS, FORGOTTEN, LEADER_BIT, STATES, Recording

_MAX_FLOAT = float(np.finfo(np.float32).max)


def _within(name: str, values: NDArray[Any], low: float, high: float) -> None:
    for value in (values.min(), values.max()) if values.size else ():
        if not low <= value.item() <= high:
            raise ValueError(f"{name} must be from {low:,} to {high:,}, not {checks.show(value)}")


def _on_map(recording: Recording, owner: str, x: NDArray[Any], y: NDArray[Any]) -> None:
    _within(f"{owner}'s x", x, 0, recording.grid.width - 1)
    _within(f"{owner}'s y", y, 0, recording.grid.height - 1)


def _add_up(name: str, counts: NDArray[np.int32], rows: NDArray[Any]) -> None:
    """Each count is that of some of the rows."""
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(rows):
        raise ValueError(f"{name} do not add up to the number stored")


def _check_agents(recording: Recording, agents: slice) -> None:
    (x, y), health = recording.positions[:, agents].T, recording.health[:, agents].T
    if any((np.isnan(axis) != np.isnan(health)).any() for axis in (x, y)):
        raise ValueError("an agent has a position but no health, or health but no position")
    _on_map(recording, "an agent", *(np.floor(np.where(np.isnan(axis), 0, axis)) for axis in (x, y)))
    if np.isinf(health).any():
        raise ValueError("an agent's health is infinite")
    _within("an agent's state", recording.states[:, agents] & (LEADER_BIT - 1), 0, len(STATES) - 1)


def _check_lives(recording: Recording) -> None:
    dead, entries = np.isnan(recording.health), recording.entries()
    entering = np.flatnonzero(entries <= recording.ticks)
    frames, agents = np.nonzero(dead[:-1] > dead[1:])
    spawns, count = recording.events_of("spawn"), dead.shape[1]
    spawned = np.isin(
        (frames + 1) * count + agents, spawns["tick"].astype(np.int64) * count + spawns["agent"]
    )
    unexplained = ~spawned & (frames + 1 != entries[agents])
    early = dead.argmin(axis=0)[entering] != entries[entering]
    if (
        unexplained.any()
        or not dead[:, entries > recording.ticks].all()
        or early.any()
        or dead[entries[entering], entering].any()
    ):
        raise ValueError(
            "an agent is dead in the first frame of its squad, is there before it, "
            "or comes back to life without a spawn event"
        )


def _check_references(recording: Recording) -> None:
    """In any table, a column with one of these names is an index."""
    counts = {
        "tick": recording.ticks + 1,
        "agent": recording.health.shape[1],
        "other": recording.health.shape[1],
        "squad": len(recording.squads),
        "team": len(recording.teams),
        "zone": len(recording.zones),
        "kind": len(recording.event_kinds),
    }
    for name in ("event", "shot", "route", "scent", "score", "sighting", "change", "point", "drawing"):
        table = getattr(recording, f"{name}s")
        counts["squad"] = len(recording.authors if name == "drawing" else recording.squads)
        for column in filter(counts.__contains__, table.dtype.names):
            may_be_nobody = name == "event" and column in ("agent", "other")
            _within(f"each {name}'s {column}", table[column], -1 if may_be_nobody else 0, counts[column] - 1)
        if name != "drawing" and (np.diff(table["tick"]) < 0).any():
            raise ValueError(f"the {name}s are not in order of tick")


def _check_events(recording: Recording) -> None:
    for kind, names in DETAILS.items():
        _within(f"the value of a {kind} event", recording.events_of(kind)["value"], 0, len(names) - 1)
    _within("an event's value", recording.events["value"], -_MAX_FLOAT, _MAX_FLOAT)
    for axis in "xy":
        _within(f"a shot's {axis}", recording.shots[axis], -MAX_SIDE, 2 * MAX_SIDE)


def _check_routes(recording: Recording) -> None:
    _add_up("the routes' cells", recording.routes["length"], recording.route_cells)
    _on_map(recording, "a route", *recording.route_cells.T)


def _check_zones(recording: Recording) -> None:
    cells = recording.zone_cells
    if np.unique(cells["zone"]).tolist() != list(range(len(recording.zones))):
        raise ValueError("each zone must have cells, and each cell a zone")
    if not {zone.team for zone in recording.zones} <= {None, *recording.teams}:
        raise ValueError("a zone's team has no squad")
    _on_map(recording, "a zone", cells["x"], cells["y"])
    for name in ("arrivals", "held"):
        _within(f"a score's {name}", recording.scores[name], 0, 2**31 - 1)


def _check_sightings(recording: Recording) -> None:
    rows = recording.sightings
    _within("a sighting's seen", rows["seen"], 0, FORGOTTEN)
    rows = rows[rows["seen"] != FORGOTTEN]
    frames = rows["tick"] - 1 + rows["seen"]
    if (frames < 0).any() or np.isnan(recording.health[frames, rows["agent"]]).any():
        raise ValueError("a team sees an agent that is not on the map")


def _check_rules(recording: Recording) -> None:
    changes = recording.changes
    _on_map(recording, "a change", changes["x"], changes["y"])
    _within("a change's cost", changes["cost"][changes["cost"] != 0], 9e-7, 1e6)
    _within("a team's points", recording.points["points"], -_MAX_FLOAT, _MAX_FLOAT)


def _check_scents(recording: Recording) -> None:
    scents, cells = recording.scents, recording.scent_cells
    _within("a scent's tick", scents["tick"], 1, recording.ticks)
    if len(np.unique(scents["tick"].astype(np.int64) << 32 | scents["squad"])) < len(scents):
        raise ValueError("the scents must have at most one row a tick for a squad")
    _add_up("the scents' cells", np.concatenate([scents["sources"], scents["blockers"]]), cells)
    _on_map(recording, "a scent", *cells.T)
    if not len(recording.changes) and not recording.grid.passable[cells[:, 1], cells[:, 0]].all():
        raise ValueError("a scent's cell is off the floor")
    for agents in recording.agent_batches() if len(scents) else ():
        on_floor = recording.on_floor(agents).take(scents["tick"] - 1, axis=1)
        if (recording.scent_agents[:, agents].T * ~on_floor).any():
            raise ValueError("a scent's source or blocker is dead or off the floor")


def _check_drawings(recording: Recording) -> None:
    drawings, points, cells = recording.drawings, recording.line_points, recording.field_cells
    _within("a drawing's last tick", drawings["until"], 0, recording.ticks)
    rows = drawings[np.argsort(drawings["squad"], kind="stable")]
    overlap = (np.diff(rows["squad"]) == 0) & (rows["tick"][1:] <= rows["until"][:-1])
    if overlap.any() or (rows["until"] < rows["tick"]).any():
        raise ValueError("a squad's drawings must be in order of tick, with one on show at a time")
    _add_up("the drawings' points", drawings["points"], points)
    _add_up("the drawings' cells", drawings["cells"], cells)
    if ((drawings["points"] == 0) & (drawings["cells"] == 0)).any():
        raise ValueError("a drawing has neither points nor cells")
    if not (np.isfinite(points).all(axis=1) | np.isnan(points).all(axis=1)).all():
        raise ValueError("a line's point must be finite, or else NaN in both x and y")
    _on_map(recording, "a field", cells["x"], cells["y"])
    _within("a field's value", cells["value"], -_MAX_FLOAT, _MAX_FLOAT)


def check_values(recording: Recording) -> None:
    """Each check may rely on those before it."""
    with np.errstate(invalid="ignore"):  # a damaged float may be a signalling NaN
        for agents in recording.agent_batches():
            _check_agents(recording, agents)
        _check_lives(recording)
        _check_references(recording)
        _check_events(recording)
        _check_routes(recording)
        _check_rules(recording)
        _check_scents(recording)
        _check_drawings(recording)
        _check_zones(recording)
        _check_sightings(recording)
