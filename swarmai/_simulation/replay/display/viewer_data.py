"""Packs a recording for the viewer, whose viewer_data.js unpacks it."""

import base64
import dataclasses
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._kernels.grid import Grid
from swarmai._simulation.replay.data.recording import LEADER_BIT, STATES, Recording
from swarmai._simulation.replay.data.scent import first_cells

from . import captions, theme, viewer_drawings
from .zones import ZoneOverlay, zone_overlays

_MAX_STEPS_PER_CELL = 128
_MAX_SCENT_CELLS = 1024 * 1024  # beyond this a browser cannot keep up with the clock


def _column(values: NDArray[Any]) -> dict[str, object]:
    """Differences, with the sign in the lowest bit and the bytes in planes, deflate to a few bits each."""
    size = values.dtype.itemsize
    whole = np.ascontiguousarray(values).reshape(-1).view(f"i{size}")
    steps = np.diff(whole, prepend=whole.dtype.type(0))
    zigzag = ((steps << 1) ^ (steps >> (8 * size - 1))).astype(f"<i{size}", copy=False)
    planes = zigzag.view(np.uint8).reshape(-1, size).T.tobytes()
    compressor, step = zlib.compressobj(), 1 << 20  # in pieces, so that Ctrl-C is heard
    packed = b"".join(compressor.compress(planes[at : at + step]) for at in range(0, len(planes), step))
    text = base64.b64encode(packed + compressor.flush()).decode()
    return {"size": size, "float": values.dtype.kind == "f", "base64": text}


def _steps(coordinates: NDArray[np.float32], steps_per_cell: int) -> NDArray[np.uint16]:
    """Rounding down to a power of two keeps everyone in their cell, which the scent depends on."""
    return np.asarray((np.nan_to_num(coordinates) * steps_per_cell).clip(0, 65535), np.uint16)


def _tracks(recording: Recording, steps_per_cell: int) -> dict[str, NDArray[Any]]:
    """An agent waits at its start, and stays where it died."""
    x, y = (_steps(recording.positions[..., axis].T, steps_per_cell) for axis in (0, 1))
    for agents in recording.agent_batches():
        alive = ~np.isnan(recording.health[:, agents].T)
        frames = np.where(alive, np.arange(alive.shape[1]), alive.argmax(axis=1)[:, None])
        for track in (x, y):
            track[agents] = np.take_along_axis(track[agents], np.maximum.accumulate(frames, axis=1), axis=1)
    return {"x": x, "y": y, "health": recording.health.T, "state": recording.states.T}


def event_table(events: NDArray[np.void]) -> dict[str, NDArray[Any]]:
    return {
        name: events[name] + (name in ("agent", "other"))
        for name in ("tick", "kind", "value", "agent", "other")
    }


def shot_table(
    shots: NDArray[np.void], velocities: NDArray[np.floating[Any]], steps_per_cell: int
) -> dict[str, NDArray[Any]]:
    places = {name: _steps(shots[name], steps_per_cell) for name in ("x", "y")}
    return {
        "tick": shots["tick"],
        "agent": shots["agent"],
        **places,
        "dx": velocities[:, 0],
        "dy": velocities[:, 1],
    }


def _tables(recording: Recording, steps_per_cell: int) -> dict[str, dict[str, NDArray[Any]]]:
    events, shots, routes = recording.events, recording.shots, recording.routes
    terrain, changed = theme.terrain_kinds(recording)
    velocities = np.round(recording.shot_velocities() * 64) / 64
    return {
        "map": {"terrain": terrain},
        "changes": {"kind": changed, **{name: recording.changes[name] for name in ("tick", "x", "y")}},
        "points": {name: recording.points[name] for name in ("tick", "team", "points")},
        "tracks": _tracks(recording, steps_per_cell),
        "events": event_table(events),
        "shots": shot_table(shots, velocities, steps_per_cell),
        "routes": {name: routes[name] for name in ("tick", "agent", "until", "length")},
        "routeCells": {"x": recording.route_cells[:, 0], "y": recording.route_cells[:, 1]},
        "scentCells": {"x": recording.scent_cells[:, 0], "y": recording.scent_cells[:, 1]},
        "sightings": {name: recording.sightings[name] for name in ("tick", "team", "agent", "seen")},
        **viewer_drawings.tables(recording, steps_per_cell),
    }


def _scent_table(recording: Recording, index: int) -> dict[str, NDArray[Any]]:
    """A row for each tick in which the squad's field took its steps."""
    own = recording.scents["squad"] == index
    return {
        **{name: recording.scents[name][own] for name in ("tick", "sources", "blockers")},
        "firstCell": first_cells(recording)[own].astype(np.uint32),
        "agents": recording.scent_agents[own].T,
    }


def _packed(table: dict[str, NDArray[Any]]) -> dict[str, object]:
    return {name: _column(values) for name, values in table.items()}


def _missing_layers(recording: Recording) -> dict[str, str]:
    """The layers that have nothing to show, each with the reason."""
    missing = {}
    if not any(squad.scent for squad in recording.squads):
        missing["scent"] = "No squad follows scent"
    elif recording.grid.width * recording.grid.height > _MAX_SCENT_CELLS:
        missing["scent"] = "This map is too large to work out its scent here; use replay.field()"
    if not len(recording.routes):
        missing["routes"] = "Nobody planned a route"
    if not len(recording.drawings):
        missing["drawings"] = "Nothing was drawn"
    if not len(recording.events_of("aim")):
        missing["aims"] = "Nobody chose a target"
    if not recording.zones:
        missing["zones"] = "This match has no zones"
    return missing


def _squads(recording: Recording, *, scent: bool) -> list[dict[str, Any]]:
    squads = []
    for index, style in enumerate(theme.squad_styles(recording)):
        squad = dataclasses.asdict(recording.squads[index]) | dataclasses.asdict(style)
        if scent and squad["scent"]:
            squad["scent"]["colors"] = [(*color, 255) for color in style.scent_colors()]
            squad["scent"]["decades"] = theme.scent_decades(recording, index)
            squad["scent"]["steps"] = _packed(_scent_table(recording, index))
        else:
            squad["scent"] = None
        squads.append(squad)
    return squads


def _zone(zone: ZoneOverlay) -> dict[str, object]:
    ends = {
        name: _packed({axis: pairs[..., index].astype(np.uint16) for index, axis in enumerate("xy")})
        for name, pairs in (("rows", zone.rows), ("outline", zone.outline))
    }
    meters = [vars(meter) | {"counts": _column(meter.counts)} for meter in zone.meters]
    return vars(zone) | ends | {"meters": meters}


def steps_per_cell(grid: Grid) -> int:
    return min(_MAX_STEPS_PER_CELL, 65536 >> (max(grid.width, grid.height) - 1).bit_length())


def pack(recording: Recording, title: str) -> dict[str, object]:
    """Everything that the viewer shows of one match, as JSON data."""
    grid = recording.grid
    missing = _missing_layers(recording)
    states = recording.states[~np.isnan(recording.health)] & (LEADER_BIT - 1)
    return {
        "title": title,
        "outcome": captions.outcome(recording.metrics, recording.ticks),
        "seed": str(recording.seed),  # JavaScript would round a large one
        "ticks": recording.ticks,
        "width": grid.width,
        "height": grid.height,
        "stepsPerCell": steps_per_cell(grid),
        "missingLayers": missing,
        "kinds": recording.event_kinds,
        "states": [state for state in range(len(STATES)) if state in states],
        "squads": _squads(recording, scent="scent" not in missing),
        "authors": [
            {
                "label": captions.drawing_label(recording, index),
                "color": style.color,
                "fieldColors": style.field_colors(),
            }
            for index, style in enumerate(theme.author_styles(recording))
        ],
        "teams": recording.teams,
        "fog": recording.fog,
        "zones": [_zone(zone) for zone in zone_overlays(recording)],
        "tables": {name: _packed(table) for name, table in _tables(recording, steps_per_cell(grid)).items()},
    }
