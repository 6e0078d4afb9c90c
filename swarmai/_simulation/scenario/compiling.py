"""Hands a scenario to the C core."""

from typing import Any

import numpy as np

from swarmai import _core
from swarmai._kernels.fuzzy.system import core_system
from swarmai._kernels.grid import core_grid

from . import objectives, schema
from .assets import Rules, built_in_rules
from .settings import Settings
from .spawn import spawn_cells
from .tables import Table


def stream_name(squad: str, salt: int) -> str:
    """What a squad's random streams are named after."""
    return f"{squad}.{salt}" if salt else squad


def _decision(choice: str | Rules, output: str | None = None) -> tuple[Any, bytes, int]:
    system = (built_in_rules(choice) if isinstance(choice, str) else choice).system
    cues = bytes(_core.CUES.index(name) for name in system.inputs)
    return core_system(system), cues, 0 if output is None else list(system.outputs).index(output)


def _squad(name: str, squad: Table, settings: Settings, team: int) -> tuple[Any, ...]:
    values = squad | {"formation.shape": schema.SHAPES.index(squad["formation.shape"])}
    has_two_attacks = squad["melee.damage"] > 0 and squad["shot.damage"] > 0
    target, attack = squad["target.choice"], squad["attack.choice"]
    strategy = settings.built_in(squad["strategy"])
    keys = [*schema.UNIT_PARAMETERS, *(strategy.parameters if strategy else ())]
    return (
        stream_name(name, settings.salt),
        team,
        squad["count"],
        squad["strategy"] if strategy else None,
        np.array([values[key] for key in keys], dtype=np.float64),
        spawn_cells(f"{name}.spawn", squad["spawn"], settings.map.grid),
        None if target == "nearest" else _decision(target),
        _decision("attack" if attack == "fuzzy" else attack, "melee")
        if has_two_attacks and attack != "both"
        else None,
    )


def compile_scenario(settings: Settings, squads: dict[str, Table], teams: tuple[str, ...]) -> _core.Scenario:
    """A squad whose strategy is not built in becomes an external one."""
    numbers = {team: number for number, team in enumerate(teams)}
    plans = tuple(_squad(name, squad, settings, numbers[squad["team"]]) for name, squad in squads.items())
    rules = objectives.compile_rules(settings, squads, teams)
    return _core.Scenario(core_grid(settings.map.grid), settings.time_limit, len(teams), plans, rules)
