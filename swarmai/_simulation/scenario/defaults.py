"""What a scenario's keys are when it does not state them.

A scenario keeps the defaults that it was made with, and is saved with them, so no release can change it.
"""

import functools
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from swarmai._base.checks import choice
from swarmai._base.files import DATA

from . import schema
from .tables import Table, read_entry, read_table, table_to_document

RULES: Table = {"time_limit": 180.0, "timeout_winner": None, "fog": False, "salt": 0}
"""The plain keys at the top of a scenario, and their defaults."""

_TABLES = {"scenario": schema.TOP, "squad": schema.SQUAD, "zone": schema.ZONE, "parameters": schema.UNIT}
_GROUPS = ("strategies", "units")


@dataclass(frozen=True)
class Defaults:
    """Its tables are never changed."""

    scenario: Table
    squad: Table
    zone: Table
    parameters: Table
    strategies: dict[str, Table]
    """For each built-in strategy, the parameters that have other defaults under it."""
    units: dict[str, Table]
    """The built-in units."""


@functools.cache
def built_in_units() -> dict[str, Table]:
    tables = tomllib.loads((DATA / "units.toml").read_text(encoding="utf-8"))
    return {name: read_entry("units", name, table, DATA) for name, table in tables.items()}


def current_defaults() -> Defaults:
    """Those of this release."""
    return Defaults(
        scenario=RULES,
        squad=schema.SQUAD_DEFAULTS | schema.ROLE_DEFAULTS,
        zone=schema.ZONE_DEFAULTS,
        parameters=schema.UNIT_DEFAULTS,
        strategies={name: strategy.defaults for name, strategy in schema.STRATEGIES.items()},
        units=built_in_units(),
    )


def read_defaults(document: object, own_units: Collection[str], folder: Path) -> Defaults:
    """The stored defaults, with this release's for each key, strategy and unit that they lack."""
    stored = schema.entries("defaults", document)
    for part in stored:
        choice("table of defaults", part, (*_TABLES, *_GROUPS))
    parts = vars(current_defaults())
    if "units" in stored:
        # A unit of the user's would build on one that has since been built in under its name.
        parts["units"] = {name: unit for name, unit in parts["units"].items() if name not in own_units}
    for part, section in _TABLES.items():
        parts[part] = parts[part] | read_table(section, f"defaults.{part}", stored.get(part, {}), folder)
    for part in _GROUPS:
        parts[part] = parts[part] | {
            name: read_table(schema.UNIT, f"defaults.{part}.{name}", table, folder)
            for name, table in schema.entries(f"defaults.{part}", stored.get(part, {})).items()
        }
    return Defaults(**parts)


def defaults_to_document(defaults: Defaults) -> Table:
    document = {part: table_to_document(getattr(defaults, part)) for part in _TABLES}
    for part in _GROUPS:
        document[part] = {name: table_to_document(table) for name, table in getattr(defaults, part).items()}
    return document
