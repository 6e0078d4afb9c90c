"""Reads and writes one table of a scenario: a unit, a squad, a zone or a layer."""

from pathlib import Path
from typing import Any

from . import schema
from .assets import Rules, read_decision
from .spawn import read_region, read_spawn

Table = dict[str, Any]


def read_table(section: schema.Section, name: str, table: object, folder: Path) -> Table:
    """The table, checked and with dotted keys. Paths in it are relative to `folder`."""
    flat = schema.flatten(name, table)
    params = [key for key in flat if key.startswith(schema.PARAMS) and section is schema.SQUAD]
    values = section.check(f"{name}.", {key: flat[key] for key in flat if key not in params})
    values |= {key: schema.check_param(f"{name}.{key}", flat[key]) for key in params}
    for key in values.keys() & schema.DECISIONS.keys():
        values[key] = read_decision(f"{name}.{key}", values[key], folder)
    if "spawn" in values:
        values["spawn"] = read_spawn(f"{name}.spawn", values["spawn"])
    if "area" in values:
        values["area"] = read_region(f"{name}.area", values["area"])
    if "team" in values:
        schema.check_name("team", values["team"])
    return values


def read_entry(group: str, name: str, table: object, folder: Path) -> Table:
    """The table with this name among the units, squads, zones or layers."""
    schema.check_name(group.removesuffix("s"), name)
    return read_table(schema.SECTIONS[group], name if group == "squads" else f"{group}.{name}", table, folder)


def table_to_document(table: Table) -> Table:
    """Plain data, with any fuzzy systems by content. TOML has no None, so a key with none is left out."""
    return {
        key: value.to_document() if isinstance(value, Rules) else schema.plain(value)
        for key, value in table.items()
        if value is not None
    }
