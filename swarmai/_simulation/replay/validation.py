"""Checks that what a file holds is a match, so that the code which reads a recording can trust it."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._core import MAX_ZONES
from swarmai._kernels.grid.terrain import MAX_SIDE

from .recording import DETAILS, KINDS, LEADER_BIT, STATES, Recording, ScentInfo, SquadInfo, ZoneInfo

_MAX_AGENTS = 1_000_000
_MAX_ITERATIONS = 10_000
_MAX_FLOAT = float(np.finfo(np.float32).max)
_SCENT_ARRAYS = ("scents", "scent_agents", "scent_cells")
_DRAWING_ARRAYS = ("drawings", "line_points", "field_cells")
_ZONE_ARRAYS = ("zone_cells", "scores")
_MAX_COUNT = 2**31 - 1


def _record(name: str, value: object, kind: type) -> dict[str, Any]:
    """The values of the dataclass's fields. One with a default may be absent, and other keys are skipped."""
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}
    needed = [key for key, default in defaults.items() if default is dataclasses.MISSING]
    if not isinstance(value, dict) or not set(needed) <= set(value):
        raise ValueError(f"{name} must have the keys {', '.join(needed)}, but is {checks.show(value)}")
    return {key: value.get(key, default) for key, default in defaults.items()}


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {checks.show(value)}")
    return value.encode().decode()  # refuses half a surrogate pair, which JSON allows and no page can hold


def _scent(value: object) -> ScentInfo:
    scent = _record("a scent", value, ScentInfo)
    if scent["rate"] == 0 or scent["decay"] == 1:
        raise ValueError("a scent's rate must be above 0 and its decay below 1")
    return ScentInfo(
        rate=checks.number("rate", scent["rate"], 0, 0.25),
        decay=checks.number("decay", scent["decay"], 0, 1),
        iterations=checks.integer("iterations", scent["iterations"], 1, _MAX_ITERATIONS),
        transmit=checks.number("transmit", scent["transmit"], 0, 1),
    )


def _squad(value: object) -> SquadInfo:
    squad = _record("a squad", value, SquadInfo)
    return SquadInfo(
        **{key: _text(f"a squad's {key}", squad[key]) for key in ("name", "team", "unit", "strategy")},
        count=checks.integer("count", squad["count"], 0, _MAX_AGENTS),
        radius=checks.number("radius", squad["radius"], 0, MAX_SIDE),
        health=checks.number("health", squad["health"], 0),
        scent=None if squad["scent"] is None else _scent(squad["scent"]),
        enter=checks.integer("enter", squad["enter"], 0, _MAX_COUNT),
        vital=checks.flag("vital", squad["vital"]),
        vision=None if squad["vision"] is None else checks.number("vision", squad["vision"], 0, MAX_SIDE),
    )


def _zone(value: object) -> ZoneInfo:
    zone = _record("a zone", value, ZoneInfo)
    rules = [checks.integer(f"a zone's {key}", zone[key], 0, _MAX_COUNT) for key in ("arrivals", "hold")]
    team = None if zone["team"] is None else _text("a zone's team", zone["team"])
    return ZoneInfo(_text("a zone's name", zone["name"]), team, *rules)


def zones(header: Mapping[str, object]) -> tuple[ZoneInfo, ...]:
    listed = header.get("zones", [])
    if not isinstance(listed, list) or len(listed) > MAX_ZONES:
        raise ValueError(f"zones must be a list of at most {MAX_ZONES}, not {checks.show(listed)}")
    found = tuple(map(_zone, listed))
    if len({zone.name for zone in found}) < len(found):
        raise ValueError("two zones have the same name")
    return found


def squads(header: Mapping[str, object]) -> tuple[SquadInfo, ...]:
    listed = header.get("squads")
    if not isinstance(listed, list):
        raise ValueError(f"squads must be a list, not {checks.show(listed)}")
    found = tuple(map(_squad, listed))
    checks.integer("the number of agents", sum(squad.count for squad in found), 1, _MAX_AGENTS)
    if len({squad.name for squad in found}) < len(found):
        raise ValueError("two squads have the same name")
    return found


def event_kinds(header: Mapping[str, object]) -> tuple[str, ...]:
    """Ours, and then any that a later release has added."""
    listed = header.get("event_kinds", [])
    if not isinstance(listed, list):
        raise ValueError(f"event_kinds must be a list, not {checks.show(listed)}")
    return (*KINDS, *(_text("a kind of event", name) for name in listed[len(KINDS) :]))


def metrics(header: Mapping[str, object]) -> dict[str, Any]:
    found = header.get("metrics")
    if not isinstance(found, dict) or any(isinstance(value, list | dict) for value in found.values()):
        raise ValueError(f"metrics must map names to numbers or text, but is {checks.show(found)}")
    for value in found.values():
        if isinstance(value, str):
            _text("a metric", value)
    # A file has null both for a number that is NaN and for a text that is None.
    texts = ("outcome", "winner", "reason")
    return {name: math.nan if value is None and name not in texts else value for name, value in found.items()}


def _has_all(shapes: Mapping[str, object], names: tuple[str, ...]) -> bool:
    """Whether a file has these optional arrays, which come together."""
    absent = [name for name in names if name not in shapes]
    if 0 < len(absent) < len(names):
        raise ValueError(f'it has no array "{absent[0]}"')
    return not absent


def check_shapes(shapes: Mapping[str, tuple[int, ...]], squads: tuple[SquadInfo, ...]) -> None:
    """Needs no data, so a file that only claims a huge size is refused at once."""
    agents = sum(squad.count for squad in squads)
    frames = checks.integer("the number of frames", shapes["positions"][0], 1, _MAX_COUNT)
    height = checks.integer("the map's height", shapes["passable"][0], 1, MAX_SIDE)
    width = checks.integer("the map's width", shapes["passable"][-1], 1, MAX_SIDE)
    expected = {
        **dict.fromkeys(("passable", "transparent", "cost"), (height, width)),
        "positions": (frames, agents, 2),
        **dict.fromkeys(("health", "states"), (frames, agents)),
        **{name: shapes[name][:1] for name in ("events", "shots", "routes")},
        "route_cells": (shapes["route_cells"][0], 2),
    }
    _has_all(shapes, _ZONE_ARRAYS)
    expected |= {name: shapes[name][:1] for name in (*_ZONE_ARRAYS, "sightings") if name in shapes}
    if _has_all(shapes, _DRAWING_ARRAYS):
        expected |= {name: shapes[name][:1] for name in ("drawings", "field_cells")}
        expected["line_points"] = (shapes["line_points"][0], 2)
    if _has_all(shapes, _SCENT_ARRAYS):
        expected["scents"] = shapes["scents"][:1]
        expected["scent_agents"] = (shapes["scents"][0], agents)
        expected["scent_cells"] = (shapes["scent_cells"][0], 2)
    for name, shape in expected.items():
        if shapes[name] != shape:
            raise ValueError(f'"{name}" must have the shape {shape}, not {shapes[name]}')


def _within(name: str, values: NDArray[Any], low: float, high: float) -> None:
    for value in (values.min(), values.max()) if values.size else ():
        if not low <= value.item() <= high:
            raise ValueError(f"{name} must be from {low:,} to {high:,}, not {checks.show(value)}")


def _check_frames(recording: Recording, frames: slice) -> None:
    positions, health = recording.positions[frames], recording.health[frames]
    alive = ~np.isnan(health)
    if not np.isnan(positions[~alive]).all():
        raise ValueError("an agent has a position but no health")
    x, y = positions[alive].T
    _within("an agent's x", np.floor(x), 0, recording.grid.width - 1)
    _within("an agent's y", np.floor(y), 0, recording.grid.height - 1)
    if not np.isfinite(health[alive]).all():
        raise ValueError("an agent's health is infinite")
    _within("an agent's state", recording.states[frames] & (LEADER_BIT - 1), 0, len(STATES) - 1)


def _check_tables(recording: Recording) -> None:
    last_agent = recording.positions.shape[1] - 1
    events, shots, routes = recording.events, recording.shots, recording.routes
    for name, table, nobody in (("an event", events, -1), ("a shot", shots, 0), ("a route", routes, 0)):
        _within(f"{name}'s tick", table["tick"], 0, recording.ticks)
        _within(f"{name}'s agent", table["agent"], nobody, last_agent)
    _within("an event's kind", events["kind"], 0, len(recording.event_kinds) - 1)
    _within("an event's other agent", events["other"], -1, last_agent)
    for kind, names in DETAILS.items():
        _within(f"the value of a {kind} event", recording.events_of(kind)["value"], 0, len(names) - 1)
    _within("an event's value", events["value"], -_MAX_FLOAT, _MAX_FLOAT)
    for axis in "xy":
        _within(f"a shot's {axis}", shots[axis], -MAX_SIDE, 2 * MAX_SIDE)
    _within("a route's length", routes["length"], 0, len(recording.route_cells))
    if routes["length"].sum(dtype=np.int64) != len(recording.route_cells):
        raise ValueError("the lengths of the routes do not add up to the number of their cells")
    _within("a route's x", recording.route_cells[:, 0], 0, recording.grid.width - 1)
    _within("a route's y", recording.route_cells[:, 1], 0, recording.grid.height - 1)


def _check_order(recording: Recording) -> None:
    for name in ("events", "shots", "routes"):
        if (np.diff(getattr(recording, name)["tick"]) < 0).any():
            raise ValueError(f"the {name} are not in order of tick")
    dead, entries = np.isnan(recording.health), recording.entries()
    entering = np.flatnonzero(entries <= recording.ticks)
    appearances = np.count_nonzero(dead[:-1] > dead[1:]) + np.count_nonzero(~dead[0])
    early = dead.argmin(axis=0)[entering] != entries[entering]
    if appearances != len(entering) or early.any() or dead[entries[entering], entering].any():
        raise ValueError(
            "an agent is dead in the first frame of its squad, is there before it, or comes back to life"
        )


def _check_zones(recording: Recording) -> None:
    cells, scores = recording.zone_cells, recording.scores
    if set(() if cells is None else np.unique(cells["zone"]).tolist()) != set(range(len(recording.zones))):
        raise ValueError("each zone must have cells, and each cell a zone")
    if cells is None or scores is None:
        return
    if not {zone.team for zone in recording.zones} <= {None, *recording.teams}:
        raise ValueError("a zone's team has no squad")
    _within("a zone's x", cells["x"], 0, recording.grid.width - 1)
    _within("a zone's y", cells["y"], 0, recording.grid.height - 1)
    _check_changes(recording, "score", scores)
    _within("a score's zone", scores["zone"], 0, len(recording.zones) - 1)
    for name in ("arrivals", "held"):
        _within(f"a score's {name}", scores[name], 0, _MAX_COUNT)


def _check_changes(recording: Recording, name: str, rows: NDArray[np.void]) -> None:
    _within(f"a {name}'s tick", rows["tick"], 0, recording.ticks)
    _within(f"a {name}'s team", rows["team"], 0, len(recording.teams) - 1)
    if (np.diff(rows["tick"]) < 0).any():
        raise ValueError(f"the {name}s are not in order of tick")


def _check_fog(recording: Recording) -> None:
    rows = recording.sightings
    if any((squad.vision is None) != (rows is None) for squad in recording.squads):
        raise ValueError("the sightings and the squads' vision must come together")
    if rows is None:
        return
    _check_changes(recording, "sighting", rows)
    _within("a sighting's agent", rows["agent"], 0, recording.positions.shape[1] - 1)
    _within("a sighting's seen", rows["seen"], 0, 1)
    frames = rows["tick"] - 1 + rows["seen"]
    if (frames < 0).any() or np.isnan(recording.health[frames, rows["agent"]]).any():
        raise ValueError("a team sees an agent that is not on the map")


def _check_scent(recording: Recording, step: int) -> None:
    scents, agents, cells = recording.scents, recording.scent_agents, recording.scent_cells
    if scents is None or agents is None or cells is None:
        return
    _within("a scent's tick", scents["tick"], 1, recording.ticks)
    _within("a scent's squad", scents["squad"], 0, len(recording.squads) - 1)
    if (np.diff(scents["tick"]) < 0).any() or len(np.unique(scents[["tick", "squad"]])) < len(scents):
        raise ValueError("the scents must be in order of tick, with at most one row a tick for a squad")
    counts = np.concatenate([scents["sources"], scents["blockers"]])
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(cells):
        raise ValueError("the scents' sources and blockers do not add up to the number of their cells")
    _within("a scent's x", cells[:, 0], 0, recording.grid.width - 1)
    _within("a scent's y", cells[:, 1], 0, recording.grid.height - 1)
    _check_on_floor(recording, cells)
    for start in range(0, len(scents), step):
        rows = slice(start, start + step)
        _check_on_floor(recording, recording.positions[scents["tick"][rows] - 1][agents[rows] != 0])


def _check_on_floor(recording: Recording, places: NDArray[Any]) -> None:
    x, y = places.astype(np.intp).T
    if np.isnan(places).any() or not recording.grid.passable[y, x].all():
        raise ValueError("a scent's source or blocker is dead or off the floor")


def _check_drawings(recording: Recording) -> None:
    drawings, points, cells = recording.drawings, recording.line_points, recording.field_cells
    if drawings is None or points is None or cells is None:
        return
    _within("a drawing's tick", drawings["tick"], 0, recording.ticks)
    _within("a drawing's last tick", drawings["until"], 0, recording.ticks)
    _within("a drawing's squad", drawings["squad"], 0, len(recording.squads) - 1)
    rows = drawings[np.argsort(drawings["squad"], kind="stable")]
    overlap = (np.diff(rows["squad"]) == 0) & (rows["tick"][1:] <= rows["until"][:-1])
    if overlap.any() or (rows["until"] < rows["tick"]).any():
        raise ValueError("a squad's drawings must be in order of tick, with one on show at a time")
    for name, data in (("points", points), ("cells", cells)):
        if (drawings[name] < 0).any() or drawings[name].sum(dtype=np.int64) != len(data):
            raise ValueError(f"the drawings' {name} do not add up to the number stored")
    if ((drawings["points"] == 0) & (drawings["cells"] == 0)).any():
        raise ValueError("a drawing has neither points nor cells")
    if not (np.isfinite(points).all(axis=1) | np.isnan(points).all(axis=1)).all():
        raise ValueError("a line's point must be finite, or else NaN in both x and y")
    _within("a field's x", cells["x"], 0, recording.grid.width - 1)
    _within("a field's y", cells["y"], 0, recording.grid.height - 1)
    _within("a field's value", cells["value"], -_MAX_FLOAT, _MAX_FLOAT)


def check_values(recording: Recording) -> None:
    step = recording.frames_at_once
    with np.errstate(invalid="ignore"):  # a damaged float may be a signalling NaN
        for start in range(0, recording.ticks + 1, step):
            _check_frames(recording, slice(start, start + step))
        _check_tables(recording)
        _check_order(recording)
        _check_scent(recording, step)
        _check_drawings(recording)
        _check_zones(recording)
        _check_fog(recording)
