"""The Scenario class."""

import dataclasses
import html
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np

from swarmai import _core as core
from swarmai._base.checks import choice, show, unknown
from swarmai._base.colors import squad_colors
from swarmai._base.files import PathLike
from swarmai._kernels.grid import Grid

from . import files, objectives, schema, settings
from .assets import Rules
from .compiling import core_arguments
from .defaults import RULES
from .spawn import spawn_cells
from .tables import Table


class Scenario:
    """A map, a time limit and squads. It never changes, and holds its map and fuzzy systems by content.

    Parameters
    ----------
    document : mapping
        The same tables as a scenario file has. The map may be a Grid, and a decision a fuzzy System.

    Examples
    --------
    >>> scenario = Scenario({"map": "yard", "squads": {"red": {"count": 3, "strategy": "flow"}, "blue": {}}})
    >>> scenario.squads, scenario["red.count"], scenario["red.speed"]
    (('red', 'blue'), 3, 3.0)
    """

    _settings: settings.Settings
    _squads: dict[str, Table]

    def __new__(cls, document: Mapping[str, Any]) -> Self:
        if isinstance(document, str | os.PathLike):
            raise TypeError(
                f"to read a scenario by name or path, use Scenario.load({show(os.fspath(document))})"
            )
        return cls._from_settings(settings.from_document(document, Path()))

    @classmethod
    def _from_settings(cls, stated: settings.Settings) -> Self:
        squads = settings.resolve(stated)
        for name, squad in squads.items():
            spawn_cells(f"{name}.spawn", squad["spawn"], stated.map.grid)
        objectives.check(stated, squads)
        scenario = object.__new__(cls)
        vars(scenario).update(_settings=stated, _squads=squads)
        return scenario

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a TOML file, or a built-in scenario such as "hunt", "duel" or "siege".

        Examples
        --------
        >>> Scenario.load("hunt").squads
        ('swarm', 'character')
        """
        file = files.find(path)
        document = files.read(file)
        try:
            return cls._from_settings(settings.from_document(document, file.parent))
        except (ValueError, TypeError) as error:
            raise ValueError(f"{file}: {error}") from None

    def save(self, path: PathLike) -> None:
        """Write a TOML file that stands alone: it holds the map, your fuzzy systems and all defaults."""
        files.write(self._settings, path)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A scenario with some keys changed.

        Parameters
        ----------
        changes : mapping
            Keys are "map", "time_limit", "timeout_winner", "fog", "salt", "<squad>.<key>",
            "units.<unit>.<key>", "zones.<zone>.<key>", "layers.<layer>.<key>" or "rules.<parameter>". A
            team's name stands for all its squads. A table under a key such as "squads.<name>" adds or
            replaces a whole one.
            None removes a whole one, or a stated value.

        Examples
        --------
        >>> bigger = Scenario.load("hunt").replace({"swarm.count": 12, "swarm.diffusion.transmit": 1.0})
        >>> bigger["swarm.count"]
        12
        """
        stated = self._settings
        for key, value in schema.entries("changes", changes).items():
            stated = settings.changed(stated, key, value)
        return self._from_settings(stated)

    def __getitem__(self, key: str) -> Any:
        """The value in force for a key of `replace`, whether it was stated or not."""
        if not isinstance(key, str):
            raise TypeError(f'a scenario\'s keys are strings such as "swarm.count", not {show(key)}')
        if key == "map" or key in RULES:
            return self.grid if key == "map" else getattr(self._settings, key)
        if settings.is_rules_key(self._settings, key):
            if (name := key.partition(".")[2]) not in (stated := self._settings.rules or {}):
                raise ValueError(f"{show(key)} is not stated, so the rules' own default is in force")
            return stated[name]
        if keys := settings.team_keys(self._settings, key):
            if any(self[other] != self[keys[0]] for other in keys):
                raise ValueError(
                    f"the squads of that team differ in {show(key)}; ask for one, as in {show(keys[0])}"
                )
            return self[keys[0]]
        group, name, inner = settings.locate(self._settings, key)
        if group == "units":
            base = {"base": self._settings.units.get(name, {}).get("base", name)}
            values = self._settings.defaults.parameters | settings.unit_values(self._settings, name) | base
            values = schema.with_derived(values)
        elif group == "zones":
            values = objectives.zone_values(self._settings).get(name, {})
        elif group == "layers":
            values = schema.LAYER_DEFAULTS | self._settings.layers.get(name, {})
        else:
            values = self._squads.get(name, {})
        if inner not in values and inner.startswith(schema.PARAMS):
            raise ValueError(f"{show(key)} is not stated, so the strategy's own default is in force")
        if inner not in values:
            raise ValueError(
                unknown("key", key, (f"{key.removesuffix(inner).rstrip('.')}.{k}" for k in values))
            )
        return values[inner].system if isinstance(values[inner], Rules) else values[inner]

    @property
    def grid(self) -> Grid:
        """The map."""
        return self._settings.map.grid

    @property
    def squads(self) -> tuple[str, ...]:
        """The squads' names. Agent ids run through them in this order."""
        return tuple(self._squads)

    @property
    def teams(self) -> tuple[str, ...]:
        """The teams' names, in the order of their first squads."""
        return tuple(dict.fromkeys(squad["team"] for squad in self._squads.values() if not squad["neutral"]))

    @cached_property
    def _core(self) -> "core.Scenario":
        return core.Scenario(*core_arguments(self._settings, self._squads, self.teams))

    @cached_property
    def _by_controls(self) -> dict[tuple[Any, ...], Self]:
        return {}

    def _identity(self) -> tuple[Any, ...]:
        squads = tuple((name, frozenset(squad.items())) for name, squad in self._squads.items())
        zones = objectives.zone_values(self._settings)
        rules = tuple((name, frozenset(zone.items())) for name, zone in zones.items())
        layers = tuple(
            (name, *(schema.LAYER_DEFAULTS | one).values()) for name, one in self._settings.layers.items()
        )
        own = None if (stated := rules_parameters(self)) is None else frozenset(stated.items())
        return self.grid, squads, rules, layers, own, *(self[key] for key in RULES)

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Scenario) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Callable[[settings.Settings], Self], tuple[settings.Settings]]:
        return self._from_settings, (self._settings,)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name}: a Scenario never changes, so use replace")

    def _title(self) -> str:
        name = self._settings.map.name or f"a {self.grid.width}×{self.grid.height} map"
        fog = " under fog" if self._settings.fog else ""
        return f"Scenario on {name}{fog}, for up to {self._settings.time_limit:g} s"

    def __repr__(self) -> str:
        squads = (f"{name} ({s['count']} {s['unit']}, {s['strategy']})" for name, s in self._squads.items())
        return f"<{self._title()}: {', '.join(squads)}>"

    def _repr_html_(self) -> str:
        columns = ("team", "count", "unit", "strategy", "spawn")
        rows = [("th", ["squad", *columns, "own values"])]
        for name, squad in self._squads.items():
            own = {k: v for k, v in self._settings.squads[name].items() if k not in columns}
            listed = ", ".join(f"{k} = {v.name if isinstance(v, Rules) else v}" for k, v in own.items())
            rows.append(("td", [name, *(squad[column] for column in columns), listed]))
        if not any(cells[-1] for _, cells in rows[1:]):
            rows = [(tag, cells[:-1]) for tag, cells in rows]
        table = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
            for tag, cells in rows
        )
        return (
            f"<div><b>{html.escape(self._title())}</b>"
            f'<div style="overflow-x: auto"><table>{table}</table></div>{self._starts()}</div>'
        )

    def _starts(self) -> str:
        from swarmai._kernels.grid.display import terrain_image, to_html

        tints, key = [], ""
        colors = squad_colors([squad["strategy"] for squad in self._squads.values()])
        for (name, squad), color in zip(self._squads.items(), colors, strict=True):
            x, y = spawn_cells(name, squad["spawn"], self.grid).T
            tints.append((np.zeros(self.grid.passable.shape, np.float32), color))
            tints[-1][0][y, x] = 0.15 if squad["spawn"] == "anywhere" else 0.5
            key += f'<span style="color:{color}">■</span> {html.escape(name)} '
        return (
            to_html(terrain_image(self.grid, *tints)[0], "Where the squads start") + f"<small>{key}</small>"
        )


def as_scenario(scenario: Scenario | PathLike) -> Scenario:
    """The scenario itself, or the one with this built-in name or path."""
    if isinstance(scenario, Scenario):
        return scenario
    if not isinstance(scenario, str | os.PathLike):
        raise TypeError(f"expected a Scenario, a built-in scenario's name or a path, not {show(scenario)}")
    return Scenario.load(scenario)


def scenario_to_document(scenario: Scenario) -> dict[str, Any]:
    """The scenario as plain values, which `Scenario` reads back."""
    return settings.to_document(scenario._settings)


def squad_values(scenario: Scenario) -> Mapping[str, Mapping[str, Any]]:
    """For each squad, the value in force for every key."""
    return scenario._squads


def squads_called(scenario: Scenario, name: object) -> list[str]:
    """The squad of that name, or else the squads of that team."""
    name = choice("squad", name, dict.fromkeys([*scenario.squads, *scenario.teams]))
    squads = scenario._squads
    return [name] if name in squads else [one for one in squads if squads[one]["team"] == name]


def rules_parameters(scenario: Scenario) -> Table | None:
    """Those that it states. None unless it is made for rules, as one with layers must be."""
    stated = scenario._settings
    return {} if stated.rules is None and stated.layers else stated.rules


def layer_names(scenario: Scenario) -> tuple[str, ...]:
    return tuple(scenario._settings.layers)


def zone_names(scenario: Scenario) -> tuple[str, ...]:
    return tuple(scenario._settings.zones)


def zone_tables(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """For each zone, the value in force for every key, and its "cells"."""
    zones = objectives.zone_values(scenario._settings)
    return {
        name: zone | {"cells": objectives.zone_cells(scenario._settings, name)}
        for name, zone in zones.items()
    }


def core_scenario(scenario: Scenario) -> core.Scenario:
    return scenario._core


def with_user_strategies(
    scenario: Scenario, controls: Mapping[str, schema.Control], rules: schema.Control | None = None
) -> Scenario:
    """The scenario with rules, and in which these names mean the user's strategies, whatever is built in."""
    stated = scenario._settings
    if (controls, rules) == (stated.controls, stated.rules_control):
        return scenario
    key = frozenset(controls.items()), rules
    if key not in scenario._by_controls:
        parameters = stated.rules if rules is None else stated.rules or {}
        stated = dataclasses.replace(stated, controls=dict(controls), rules=parameters, rules_control=rules)
        scenario._by_controls[key] = scenario._from_settings(stated)
    return scenario._by_controls[key]
