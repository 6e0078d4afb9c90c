"""Turns the core's logs into a replay."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._core import LOGS, TICKS_PER_SECOND
from swarmai._simulation.replay import (
    ZONE_CELL,
    Recording,
    Replay,
    ScentInfo,
    SquadInfo,
    ZoneInfo,
    replay_from_recording,
    with_drawings,
)
from swarmai._simulation.scenario import Scenario, core_scenario, layer_names, squad_values, zone_tables
from swarmai._version import MODEL_VERSION

DEFAULT_LIMIT = 2 << 30

_BYTES_A_FRAME = sum(LOGS[name].itemsize for name in ("positions", "health", "states"))


def check_size(scenario: Scenario, limit: int) -> None:
    """Refuses at once a match whose frames alone could pass the limit."""
    agents = sum(squad["count"] for squad in squad_values(scenario).values())
    size = (round(scenario["time_limit"] * TICKS_PER_SECOND) + 1) * agents * _BYTES_A_FRAME
    if size > limit:
        raise ValueError(
            f"recording {agents:,} agents for up to {scenario['time_limit']:g} s could take {size:,} bytes, "
            f"over the limit of {limit:,}; shorten time_limit or raise record_limit"
        )


def _scent_info(scenario: Scenario, index: int) -> ScentInfo | None:
    if (diffusion := core_scenario(scenario).diffusion(index)) is None:
        return None
    # The core holds float32, whose shortest decimal form is what the scenario stated.
    rate, decay, iterations, transmit = (float(str(np.float32(value))) for value in diffusion)
    return ScentInfo(rate, decay, int(iterations), transmit)


def _ticks(seconds: float) -> int:
    """As the core rounds them."""
    return max(int(seconds * TICKS_PER_SECOND + 0.5), int(seconds > 0))


def _zones(scenario: Scenario, scores: NDArray[np.void]) -> dict[str, Any]:
    """The fields of a Recording that are about zones."""
    infos, cells = [], []
    for index, (name, zone) in enumerate(zone_tables(scenario).items()):
        team = zone["team"] if zone["squad"] is None else scenario[f"{zone['squad']}.team"]
        infos.append(ZoneInfo(name, team, zone["arrivals"], _ticks(zone["hold"])))
        cells.append(np.insert(zone["cells"], 0, index, axis=1).astype("<i2").ravel().view(ZONE_CELL))
    return {"zones": tuple(infos), "zone_cells": np.concatenate(cells), "scores": scores} if infos else {}


def squad_infos(scenario: Scenario) -> tuple[SquadInfo, ...]:
    keys = ("neutral", "unit", "strategy", "count", "radius", "health", "vital")
    return tuple(
        SquadInfo(
            name=name,
            team=squad["team"] or name,
            scent=_scent_info(scenario, index),
            enter=_ticks(squad["enter"]),
            vision=float(squad["vision"]) if scenario["fog"] else None,
            **{key: squad[key] for key in keys},
        )
        for index, (name, squad) in enumerate(squad_values(scenario).items())
    )


def to_replay(scenario: Scenario, metrics: dict[str, Any], pieces: Sequence[tuple[bytes, ...]]) -> Replay:
    """`pieces` is what the core's `logs` gives."""
    logs: dict[str, Any] = {
        name: np.frombuffer(b"".join(parts), row)
        for (name, row), parts in zip(LOGS.items(), zip(*pieces, strict=True), strict=True)
    }
    squads = squad_infos(scenario)
    shape = (metrics["ticks"] + 1, sum(squad.count for squad in squads))
    shapes = {"positions": (*shape, 2), "health": shape, "states": shape}
    shapes["scent_agents"] = (len(logs["scent_agents"]) // max(shape[1], 1), shape[1])
    shapes |= dict.fromkeys(("route_cells", "scent_cells", "line_points"), (-1, 2))
    logs |= {name: logs[name].view(LOGS[name][0]).reshape(shapes[name]) for name in shapes}
    drawn = [logs.pop(name) for name in ("draw_calls", "line_points", "field_cells")]
    logs |= _zones(scenario, logs.pop("scores"))
    if not scenario["fog"]:
        del logs["sightings"]
    logs["layers"] = layer_names(scenario)
    about = scenario.grid, metrics["seed"], MODEL_VERSION, squads, metrics
    return replay_from_recording(with_drawings(Recording(*about, **logs), *drawn))
