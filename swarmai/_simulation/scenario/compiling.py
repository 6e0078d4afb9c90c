"""Hands a scenario to the C core."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from swarmai import _core
from swarmai._kernels.fuzzy.system import core_system
from swarmai._kernels.grid import core_grid

from . import objectives, schema
from .assets import Rules, built_in_rules
from .settings import Settings
from .spawn import is_cell_list, spawn_cells
from .tables import Table

Numbers = dict[str | None, int]


def _decision(choice: str | Rules, output: str | None = None) -> tuple[Any, bytes, int]:
    system = (built_in_rules(choice) if isinstance(choice, str) else choice).system
    cues = bytes(_core.CUES.index(name) for name in system.inputs)
    return core_system(system), cues, 0 if output is None else list(system.outputs).index(output)


def _numbers(names: Iterable[str]) -> Numbers:
    return {name: number for number, name in enumerate(names)}


def _squad(name: str, squad: Table, settings: Settings, numbers: Mapping[str, Numbers]) -> tuple[Any, ...]:
    values = squad | {"formation.shape": schema.SHAPES.index(squad["formation.shape"])}
    has_two_attacks = squad["melee.damage"] > 0 and squad["shot.damage"] > 0
    target, attack = squad["target.choice"], squad["attack.choice"]
    strategy = settings.built_in(squad["strategy"])
    return (
        f"{name}.{settings.salt}",  # its random streams are named after this
        numbers["teams"].get(squad["team"], len(numbers["teams"])),  # neutrals come last
        squad["count"],
        squad["strategy"] if strategy else settings.controls.get(squad["strategy"], schema.Control()),
        np.array([values[key] for key in schema.PARAMETERS], dtype=np.float64),
        spawn_cells(f"{name}.spawn", squad["spawn"], settings.map.grid),
        None if target == "nearest" else _decision(target),
        _decision("attack" if attack == "fuzzy" else attack, "melee")
        if has_two_attacks and attack != "both"
        else None,
        numbers["squads"].get(squad["goal"], -1),
        numbers["zones"].get(squad["goal"], -1),
        squad["enter"],
        squad["vital"],
        squad["vision"],
        is_cell_list(squad["spawn"]),
        squad["respawn"],
        name,
        squad["team"] or name,
    )


def _zone(name: str, zone: Table, settings: Settings, numbers: Mapping[str, Numbers]) -> tuple[Any, ...]:
    team, squad = numbers["teams"].get(zone["team"], -1), numbers["squads"].get(zone["squad"], -1)
    return objectives.zone_cells(settings, name), team, squad, zone["arrivals"], zone["hold"], name


def _rules(settings: Settings) -> tuple[Any, ...] | None:
    if (control := settings.rules_control) is None:
        return None
    layers = ((name, schema.LAYER_DEFAULTS | layer) for name, layer in settings.layers.items())
    return control.every, control.state, tuple((name, one["rate"], one["decay"]) for name, one in layers)


def core_arguments(settings: Settings, squads: dict[str, Table], teams: tuple[str, ...]) -> tuple[Any, ...]:
    """What makes a _core.Scenario. Teams, squads and zones go by number, with -1 for none."""
    numbers = {"teams": _numbers(teams), "squads": _numbers(squads), "zones": _numbers(settings.zones)}
    return (
        core_grid(settings.map.grid),
        settings.time_limit,
        len(teams),
        tuple(_squad(*squad, settings, numbers) for squad in squads.items()),
        tuple(_zone(*zone, settings, numbers) for zone in objectives.zone_values(settings).items()),
        numbers["teams"].get(settings.timeout_winner, -1),
        settings.fog,
        _rules(settings),
    )
