"""Objectives, fog, layers and neutrals: checks what their keys refer to."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import show, unknown

from .settings import Settings
from .spawn import spawn_cells
from .tables import Table


def zone_values(settings: Settings) -> dict[str, Table]:
    """Every key of every zone."""
    return {name: settings.defaults.zone | zone for name, zone in settings.zones.items()}


def zone_cells(settings: Settings, name: str) -> NDArray[np.int32]:
    """Its floor. One that has none, and no rule, is a door that is shut: then all of its rectangle."""
    zone, grid = zone_values(settings)[name], settings.map.grid
    if not isinstance(zone["area"], str) and not zone["arrivals"] and not zone["hold"]:
        x, y, width, height = zone["area"]
        inside = grid.passable[y : y + height, x : x + width]
        if inside.shape == (height, width) and not inside.any():
            return np.ascontiguousarray(np.argwhere(~inside)[:, ::-1] + (x, y), np.int32)
    return spawn_cells(f"zones.{name}.area", zone["area"], grid)


def _check_reference(key: str, kind: str, name: str | None, names: Collection[str]) -> None:
    if name is not None and name not in names:
        raise ValueError(f"{key}: {unknown(kind, name, names)}")


def _check_zone(name: str, zone: Table, squads: Mapping[str, Table], teams: Collection[str]) -> None:
    key = f"zones.{name}"
    if name in squads:
        raise ValueError(
            f"a zone and a squad are both called {show(name)}, so a goal could mean either; rename one"
        )
    if "area" not in zone:
        raise ValueError(f'{key} needs an area, such as area = "center" or [x, y, width, height]')
    _check_reference(f"{key}.team", "team", zone["team"], teams)
    _check_reference(f"{key}.squad", "squad", zone["squad"], squads)
    if zone["squad"] is not None and squads[zone["squad"]]["neutral"]:
        raise ValueError(f"{key}.squad {show(zone['squad'])} is neutral, so nobody could score")
    if zone["squad"] is not None and zone["team"] not in (None, squads[zone["squad"]]["team"]):
        raise ValueError(
            f"{key}.squad {show(zone['squad'])} is not of the team {show(zone['team'])}, "
            "so nobody could score"
        )


def check(settings: Settings, squads: Mapping[str, Table]) -> None:
    teams = dict.fromkeys(squad["team"] for squad in squads.values() if not squad["neutral"])
    if not teams:
        raise ValueError("a scenario needs a squad that is not neutral")
    if len(settings.layers) > _core.MAX_LAYERS:
        raise ValueError(f"{len(settings.layers):,} layers are more than the limit of {_core.MAX_LAYERS}")
    _check_reference("timeout_winner", "team", settings.timeout_winner, teams)
    if settings.fog and len(teams) > _core.MAX_TEAMS_IN_FOG:
        raise ValueError(
            f"{len(teams):,} teams are more than the limit of {_core.MAX_TEAMS_IN_FOG} under fog"
        )
    if len(settings.zones) > _core.MAX_ZONES:
        raise ValueError(f"{len(settings.zones):,} zones are more than the limit of {_core.MAX_ZONES}")
    for name, zone in zone_values(settings).items():
        _check_zone(name, zone, squads, teams)
        zone_cells(settings, name)
    goals = {**settings.zones, **squads}
    for name, squad in squads.items():
        _check_reference(f"{name}.goal", "squad or zone", squad["goal"], goals)
        if squad["goal"] == name:
            raise ValueError(f"{name}.goal is the squad itself; name another squad, or a zone")
