"""Brings the document of a stored scenario up to the newest format."""

import tomllib

from swarmai._base.checks import integer
from swarmai._base.files import DATA

from . import schema
from .tables import Table


def _from_1(document: Table) -> Table:
    """Format 2 only added keys."""
    return document


def _from_2(document: Table) -> Table:
    """Format 3 holds its defaults. Earlier ones took those of the release, the same in 1.0 and 1.1."""
    defaults = tomllib.loads((DATA / "migrations" / "defaults-1.1.toml").read_text(encoding="utf-8"))
    # A new unit could hunt without stating its damage. Among the defaults, the 0 gives way to any later base.
    for name, unit in schema.entries("units", document.get("units", {})).items():
        if schema.entries(f"units.{name}", unit).get("base", name) == name:
            defaults["units"].setdefault(name, {"melee.damage": 0.0})
    return {"defaults": defaults} | document


_STEPS = (_from_1, _from_2)
FORMAT_VERSION = len(_STEPS) + 1


def migrate(stored: object) -> Table:
    """The document in the newest format, less its format_version. One that has none is taken to be new."""
    document = schema.entries("a scenario", stored)
    version = integer("format_version", document.pop("format_version", FORMAT_VERSION), 1)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this scenario has format version {version}, but this swarmai reads up to {FORMAT_VERSION}; "
            "upgrade swarmai"
        )
    for step in _STEPS[version - 1 :]:
        document = step(document)
    return document
