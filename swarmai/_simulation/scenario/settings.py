"""What a scenario states, checked; and what that comes to for each squad."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swarmai import _core
from swarmai._base.checks import show, unknown

from . import schema
from .assets import Map, read_map
from .defaults import RULES, Defaults, defaults_to_document, read_defaults
from .migration import FORMAT_VERSION, migrate
from .tables import Table, read_entry, table_to_document

_DAMAGE_KEYS = ("melee.damage", "shot.damage")


@dataclass(frozen=True)
class Settings:
    """Its tables hold only what was stated, so a change of unit shows through. They are never changed."""

    map: Map
    units: dict[str, Table]
    squads: dict[str, Table]
    zones: dict[str, Table]
    layers: dict[str, Table]
    rules: Table | None
    """The parameters of the user's rules. None unless it is made for some."""
    time_limit: float
    timeout_winner: str | None
    fog: bool
    salt: int
    defaults: Defaults
    controls: Mapping[str, schema.Control] = field(default_factory=dict)
    """The user's own strategies by name, which go before the built-in ones. This is never stored."""
    rules_control: schema.Control | None = None
    """How the user's rules are called. Nor is this."""

    def built_in(self, strategy: str) -> schema.BuiltInStrategy | None:
        return None if strategy in self.controls else schema.STRATEGIES.get(strategy)


def from_document(document: object, folder: Path) -> Settings:
    """From the tables of a scenario file. Paths in it are relative to `folder`."""
    top = migrate(document)
    stored_defaults = top.pop("defaults", {})
    top = schema.TOP.check("", top)
    if "map" not in top:
        raise ValueError('a scenario needs a map, such as map = "city"')
    groups: dict[str, Any] = {
        group: {
            name: read_entry(group, name, table, folder)
            for name, table in schema.entries(group, top.get(group, {})).items()
        }
        for group in schema.SECTIONS
    }
    defaults = read_defaults(stored_defaults, groups["units"], folder)
    rules: Table = {key: top.get(key, defaults.scenario[key]) for key in RULES}
    own = _read_rules(top["rules"]) if "rules" in top else None
    return Settings(read_map(top["map"], folder), **groups, **rules, rules=own, defaults=defaults)


def _read_rules(table: object) -> Table:
    return {
        key: schema.check_param(f"rules.{key}", value)
        for key, value in schema.entries("rules", table).items()
    }


def is_rules_key(settings: Settings, key: str) -> bool:
    """A squad may be called rules, and then keeps its own keys."""
    head, _, rest = key.partition(".")
    return head == "rules" and not (head in settings.squads and (rest in schema.SQUAD.keys or "." in rest))


def to_document(settings: Settings) -> Table:
    """Plain data that stands alone. What the user wrote comes first."""
    rules = {key: getattr(settings, key) for key in RULES}
    return {
        "format_version": FORMAT_VERSION,
        "time_limit": settings.time_limit,
        **{key: value for key, value in rules.items() if value != settings.defaults.scenario[key]},
        **{
            group: {name: table_to_document(table) for name, table in getattr(settings, group).items()}
            for group in schema.SECTIONS
            if group != "layers" or settings.layers
        },
        **({} if settings.rules is None else {"rules": dict(settings.rules)}),
        "map": settings.map.to_document(),
        "defaults": defaults_to_document(settings.defaults),
    }


def locate(settings: Settings, key: str) -> tuple[str, str, str]:
    """A dotted key as its group (units, squads, zones or layers), the name in it, and the rest, if any."""
    head, _, rest = key.partition(".")
    # A squad may be called zones or layers, and then has the keys that none of those claims.
    means_zones = head in ("zones", "layers") and (
        head not in settings.squads or rest.partition(".")[0] in getattr(settings, head)
    )
    if (head in ("units", "squads") or means_zones) and rest:
        name, _, rest = rest.partition(".")
        if (
            not rest
            or name in getattr(settings, head)
            or (head == "units" and name in settings.defaults.units)
        ):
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
        problem = unknown(kind := head.removesuffix("s"), name, getattr(settings, head))
        raise ValueError(f'{problem} (To add a {kind}, give "{head}.{name}" a table.)')
    if rest in schema.SQUAD.keys:
        problem = unknown("key", key, [f"{squad}.{rest}" for squad in settings.squads])
        raise ValueError(f'{problem} (To add a squad, give "squads.{head}" a table.)')
    raise ValueError(unknown("key", key, ["map", *RULES, *known]))


def team_keys(settings: Settings, key: str) -> list[str]:
    """For a key that begins with the name of a team and of no squad, that key of each of its squads."""
    head, _, rest = key.partition(".")
    if not rest or head in settings.squads or head in schema.SECTIONS:
        return []
    return [f"{name}.{rest}" for name, squad in settings.squads.items() if squad.get("team") == head]


def changed(settings: Settings, key: str, value: Any) -> Settings:
    """The settings with one key set. None removes what was stated for it."""
    if key == "map":
        return replace(settings, map=read_map(value, Path()))
    if key in RULES:
        if value is None and key != "time_limit":
            return replace(settings, **{key: settings.defaults.scenario[key]})
        return replace(settings, **schema.TOP.check("", {key: value}))
    if is_rules_key(settings, key):
        if not (name := key.partition(".")[2]):
            return replace(settings, rules=None if value is None else _read_rules(value))
        if value is None and settings.rules is None:
            return settings
        others = {other: kept for other, kept in (settings.rules or {}).items() if other != name}
        return replace(settings, rules=others | ({} if value is None else _read_rules({name: value})))
    if keys := team_keys(settings, key):
        return functools.reduce(lambda so_far, one: changed(so_far, one, value), keys, settings)
    group, name, inner = locate(settings, key)
    tables = dict(getattr(settings, group))
    if not inner and value is None:
        if tables.pop(name, None) is None:
            raise ValueError(unknown(group.removesuffix("s"), name, tables))
    elif not inner:
        tables[name] = read_entry(group, name, value, Path())
    elif value is None and (inner.startswith(schema.PARAMS) or inner in schema.SECTIONS[group].keys):
        tables[name] = {other: kept for other, kept in tables.get(name, {}).items() if other != inner}
    else:
        tables[name] = tables.get(name, {}) | read_entry(group, name, {inner: value}, Path())
    groups: dict[str, Any] = {group: tables}
    return replace(settings, **groups)


def unit_chain(settings: Settings, name: str) -> list[str]:
    """The names of a unit and of its bases, in that order."""
    units, built_in = settings.units, settings.defaults.units
    chain: list[str] = []
    while name in units and name not in chain:
        chain.append(name)
        name = units[name].get("base", name)
    if name in chain[:-1]:
        raise ValueError(f"the bases of units.{chain[0]} run in a circle: {', '.join([*chain, name])}")
    if name not in chain and name not in built_in:
        raise ValueError(unknown("unit", name, [*units, *built_in]))
    return chain if name in chain else [*chain, name]


def unit_values(settings: Settings, name: str) -> Table:
    """What a unit and its bases state. One that shares a built-in unit's name builds on it."""
    chain = unit_chain(settings, name)
    values = dict(settings.defaults.units.get(chain[-1], {}))
    for unit in reversed(chain):
        values |= settings.units.get(unit, {})
    values.pop("base", None)
    return values


def resolve(settings: Settings) -> dict[str, Table]:
    """Every key of every squad: its own values over its unit's, over the defaults."""
    if not settings.squads:
        raise ValueError("a scenario needs a squad, such as [squads.swarm]")
    if len(settings.squads) > _core.MAX_SQUADS:
        raise ValueError(f"{len(settings.squads):,} squads are more than the limit of {_core.MAX_SQUADS:,}")
    unit = functools.cache(functools.partial(unit_values, settings))
    defaults = settings.defaults
    for name in settings.units:
        unit(name)
    squads = {}
    for name, stated in settings.squads.items():
        squad: Table = defaults.squad | {"team": name} | stated
        if squad["neutral"]:
            for key in stated.keys() & {"team", "vital"}:
                raise ValueError(f"{name} is neutral, and has no part in who wins; leave out {name}.{key}")
            squad["team"] = None
        strategy = defaults.strategies[squad["strategy"]] if settings.built_in(squad["strategy"]) else {}
        squads[name] = schema.with_derived(defaults.parameters | strategy | unit(squad["unit"]) | squad)
    agents = sum(squad["count"] for squad in squads.values())
    if agents > _core.MAX_AGENTS:
        raise ValueError(f"{agents:,} agents are more than the limit of {_core.MAX_AGENTS:,} in a match")
    for name, squad in squads.items():
        built_in, own = settings.built_in(squad["strategy"]), settings.controls.get(squad["strategy"])
        if (built_in and built_in.hunts) or (own and own.tactics):
            _check_hunter(settings, squads, name)
    return squads


def _check_hunter(settings: Settings, squads: Mapping[str, Table], name: str) -> None:
    """Refuses a squad that would go for its enemies with a new unit that nobody thought to arm."""
    squad = squads[name]
    chain = unit_chain(settings, squad["unit"])
    tables = [settings.squads[name], *(settings.units.get(unit, {}) for unit in chain)]
    is_stated = any(key in table for table in tables for key in _DAMAGE_KEYS)
    if is_stated or chain[-1] in settings.defaults.units or any(squad[key] for key in _DAMAGE_KEYS):
        return
    enemies = [other for other in squads if squads[other]["team"] not in (None, squad["team"])]
    if enemies and not squad["neutral"] and squad["goal"] in (None, *enemies):
        raise ValueError(
            f"the squad {show(name)} hunts, but its unit {show(squad['unit'])} has no attack; give "
            f'units.{chain[-1]} a base, such as base = "swarmer", or state melee.damage or shot.damage '
            "(0 if it is meant to be harmless)"
        )
