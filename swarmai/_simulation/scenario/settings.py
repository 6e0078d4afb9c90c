"""What a scenario states, checked; and what that comes to for each squad."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swarmai import _core
from swarmai._base.checks import integer, unknown
from swarmai._base.files import DATA

from . import schema, versions
from .assets import Map, Rules, read_decision, read_map
from .spawn import read_spawn

DEFAULT_TIME_LIMIT = 180.0

RULES: dict[str, Any] = {"time_limit": DEFAULT_TIME_LIMIT, "timeout_winner": None, "fog": False, "salt": 0}
"""The plain keys at the top of a scenario, and their defaults."""

Table = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """Only what was stated, so a change of unit still shows through. Its tables are never changed."""

    map: Map
    time_limit: float = DEFAULT_TIME_LIMIT
    units: dict[str, Table] = field(default_factory=dict)
    squads: dict[str, Table] = field(default_factory=dict)
    zones: dict[str, Table] = field(default_factory=dict)
    timeout_winner: str | None = None
    fog: bool = False
    salt: int = 0
    overridden: frozenset[str] = frozenset()
    """Built-in strategies whose names the user has given to functions. This is never stored."""

    def built_in(self, strategy: str) -> schema.BuiltInStrategy | None:
        return None if strategy in self.overridden else schema.STRATEGIES.get(strategy)


def _read_table(section: schema.Section, name: str, table: object, folder: Path) -> Table:
    flat = schema.flatten(name, table)
    params = [key for key in flat if key.startswith(schema.PARAMS) and section is schema.SQUAD]
    values = section.check(f"{name}.", {key: flat[key] for key in flat if key not in params})
    values |= {key: schema.check_param(f"{name}.{key}", flat[key]) for key in params}
    for key in values.keys() & schema.DECISIONS.keys():
        values[key] = read_decision(f"{name}.{key}", values[key], folder)
    for key in values.keys() & {"spawn", "area"}:
        values[key] = read_spawn(f"{name}.{key}", values[key])
    if "team" in values:
        schema.check_name("team", values["team"])
    return values


def _read_entry(group: str, name: str, table: object, folder: Path) -> Table:
    schema.check_name(group.removesuffix("s"), name)
    return _read_table(
        schema.SECTIONS[group], name if group == "squads" else f"{group}.{name}", table, folder
    )


def from_document(document: object, folder: Path) -> Settings:
    """From the tables of a scenario file. Paths in it are relative to `folder`."""
    top = schema.entries("a scenario", document)
    version = integer("format_version", top.pop("format_version", versions.NEWEST), 1)
    if version > versions.NEWEST:
        raise ValueError(
            f"this scenario has format version {version}, but this swarmai reads up to {versions.NEWEST}; "
            "upgrade swarmai"
        )
    top = schema.TOP.check("", top)
    if "map" not in top:
        raise ValueError('a scenario needs a map, such as map = "city"')
    groups: dict[str, Any] = {
        group: {
            name: _read_entry(group, name, table, folder)
            for name, table in schema.entries(group, top.get(group, {})).items()
        }
        for group in schema.SECTIONS
    }
    rules = {key: top[key] for key in top.keys() & RULES.keys()}
    return Settings(read_map(top["map"], folder), **groups, **rules)


def to_document(settings: Settings) -> Table:
    """Plain data, with the map and any fuzzy systems by content."""

    def stated(table: Table) -> Table:
        return {key: v.to_document() if isinstance(v, Rules) else schema.plain(v) for key, v in table.items()}

    document = {
        "map": settings.map.to_document(),
        "time_limit": settings.time_limit,
        **{key: value for key, default in RULES.items() if (value := getattr(settings, key)) != default},
        "units": {name: stated(table) for name, table in settings.units.items()},
        "squads": {name: stated(table) for name, table in settings.squads.items()},
    }
    if settings.zones:
        document["zones"] = {name: stated(table) for name, table in settings.zones.items()}
    return {"format_version": versions.lowest_version(document)} | document


def locate(settings: Settings, key: str) -> tuple[str, str, str]:
    """A dotted key as its group (units, squads or zones), the name in that group, and the rest, if any."""
    head, _, rest = key.partition(".")
    # A squad may be called zones, and then has the keys that no zone claims.
    means_zones = head == "zones" and (
        head not in settings.squads or rest.partition(".")[0] in settings.zones
    )
    if (head in ("units", "squads") or means_zones) and rest:
        name, _, rest = rest.partition(".")
        if not rest or name in getattr(settings, head) or (head == "units" and name in built_in_units()):
            return head, name, rest
    elif head in settings.squads and rest:
        return "squads", head, rest
    known = [f"{squad}.{inner}" for squad in list(settings.squads)[:20] for inner in schema.SQUAD.keys]
    known += [f"units.{unit}.{inner}" for unit in list(settings.units)[:20] for inner in schema.UNIT.keys]
    known += [f"zones.{zone}.{inner}" for zone in settings.zones for inner in schema.ZONE.keys]
    owned = [whole for whole in known if whole.partition(".")[2] == key]
    if owned:
        hint = schema.params_hint(owned[0].removesuffix(key), key)
        raise ValueError(f'unknown key "{key}"; name the squad too, as in "{owned[0]}"{hint}')
    if means_zones and rest:
        problem = unknown("zone", name, settings.zones)
        raise ValueError(f'{problem} (To add a zone, give "zones.{name}" a table.)')
    if rest in schema.SQUAD.keys:
        problem = unknown("key", key, [f"{squad}.{rest}" for squad in settings.squads])
        raise ValueError(f'{problem} (To add a squad, give "squads.{head}" a table.)')
    raise ValueError(unknown("key", key, ["map", *RULES, *known]))


def changed(settings: Settings, key: str, value: Any) -> Settings:
    """The settings with one key set. None removes what was stated for it."""
    if key == "map":
        return replace(settings, map=read_map(value, Path()))
    if key in RULES:
        if value is None and key != "time_limit":
            return replace(settings, **{key: RULES[key]})
        return replace(settings, **schema.TOP.check("", {key: value}))
    group, name, inner = locate(settings, key)
    tables = dict(getattr(settings, group))
    if not inner and value is None:
        if tables.pop(name, None) is None:
            raise ValueError(unknown(group.removesuffix("s"), name, tables))
    elif not inner:
        tables[name] = _read_entry(group, name, value, Path())
    elif value is None and (inner.startswith(schema.PARAMS) or inner in schema.SECTIONS[group].keys):
        tables[name] = {other: kept for other, kept in tables.get(name, {}).items() if other != inner}
    else:
        tables[name] = tables.get(name, {}) | _read_entry(group, name, {inner: value}, Path())
    groups: dict[str, Any] = {group: tables}
    return replace(settings, **groups)


@functools.cache
def built_in_units() -> dict[str, Table]:
    tables = tomllib.loads((DATA / "units.toml").read_text(encoding="utf-8"))
    return {name: _read_entry("units", name, table, DATA) for name, table in tables.items()}


def unit_values(units: Mapping[str, Table], name: str) -> Table:
    """What a unit and its bases state. One that shares a built-in unit's name builds on it."""
    chain: list[str] = []
    while name in units and name not in chain:
        chain.append(name)
        name = units[name].get("base", name)
    if name in chain[:-1]:
        raise ValueError(f"the bases of units.{chain[0]} run in a circle: {', '.join([*chain, name])}")
    if name not in chain and name not in built_in_units():
        raise ValueError(unknown("unit", name, [*units, *built_in_units()]))
    values = dict(built_in_units().get(name, {}))
    for link in reversed(chain):
        values |= units[link]
    values.pop("base", None)
    return values


def resolve(settings: Settings) -> dict[str, Table]:
    """Every key of every squad: its own values over its unit's, over the defaults."""
    if not settings.squads:
        raise ValueError("a scenario needs a squad, such as [squads.swarm]")
    if len(settings.squads) > _core.MAX_SQUADS:
        raise ValueError(f"{len(settings.squads):,} squads are more than the limit of {_core.MAX_SQUADS:,}")
    unit = functools.cache(functools.partial(unit_values, settings.units))
    for name in settings.units:
        unit(name)
    squads = {}
    for name, stated in settings.squads.items():
        squad: Table = schema.SQUAD_DEFAULTS | schema.ROLE_DEFAULTS | {"team": name} | stated
        strategy = settings.built_in(squad["strategy"])
        defaults = schema.UNIT_DEFAULTS | (strategy.defaults if strategy else {})
        squads[name] = defaults | unit(squad["unit"]) | squad
        squads[name].setdefault("vision", squads[name]["sight"])
    agents = sum(squad["count"] for squad in squads.values())
    if agents > _core.MAX_AGENTS:
        raise ValueError(f"{agents:,} agents are more than the limit of {_core.MAX_AGENTS:,} in a match")
    return squads
