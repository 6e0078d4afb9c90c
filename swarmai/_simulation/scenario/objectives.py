"""Objectives and fog: checks what their keys refer to, and hands them to the core."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import show, unknown

from . import schema
from .settings import Settings
from .spawn import spawn_cells
from .tables import Table


def zone_values(settings: Settings) -> dict[str, Table]:
    """Every key of every zone."""
    return {name: settings.defaults.zone | zone for name, zone in settings.zones.items()}


def zone_cells(settings: Settings, name: str) -> NDArray[np.int32]:
    return spawn_cells(f"zones.{name}.area", settings.zones[name]["area"], settings.map.grid)


def are_used(settings: Settings, squads: Mapping[str, Table]) -> bool:
    has_roles = any(squad[key] for squad in squads.values() for key in schema.ROLE_DEFAULTS)
    return has_roles or bool(settings.zones) or settings.timeout_winner is not None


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
    if not zone["arrivals"] and not zone["hold"]:
        raise ValueError(f"{key} has no rule; give it arrivals (agents) or hold (seconds), above 0")
    _check_reference(f"{key}.team", "team", zone["team"], teams)
    _check_reference(f"{key}.squad", "squad", zone["squad"], squads)
    if zone["squad"] is not None and zone["team"] not in (None, squads[zone["squad"]]["team"]):
        raise ValueError(
            f"{key}.squad {show(zone['squad'])} is not of the team {show(zone['team'])}, "
            "so nobody could score"
        )


def check(settings: Settings, squads: Mapping[str, Table]) -> None:
    teams = dict.fromkeys(squad["team"] for squad in squads.values())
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


def compile_rules(settings: Settings, squads: Mapping[str, Table], teams: tuple[str, ...]) -> tuple[Any, ...]:
    """What read_rules in csrc/python/scenario.c takes."""
    numbers: list[dict[str | None, int]] = [
        {name: number for number, name in enumerate(names)} for names in (teams, squads, settings.zones)
    ]
    team, squad, zone = (known.get for known in numbers)
    zones = tuple(
        (zone_cells(settings, name), team(z["team"], -1), squad(z["squad"], -1), z["arrivals"], z["hold"])
        for name, z in zone_values(settings).items()
    )
    roles = tuple(
        (squad(s["goal"], -1), zone(s["goal"], -1), s["enter"], s["vital"], s["vision"])
        for s in squads.values()
    )
    return are_used(settings, squads), settings.fog, team(settings.timeout_winner, -1), zones, roles
