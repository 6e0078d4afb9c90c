"""Turns what earlier releases stored into today's format."""

from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

Document = dict[str, Any]


def _manifest_1_to_2(old: Document) -> Document:
    """The layout is the same. Version 2 only kept release 1.0 from adding rows."""
    return old


def _manifest_2_to_3(old: Document) -> Document:
    # `columns` listed those of every row, and `all_columns` was there if `reason` came on top.
    new = old | {"columns": old.get("all_columns", old["columns"])}
    # A function had a hash for each of its parts. Pieces name a measure by that of its source.
    for kind in ("strategies", "measures"):
        new[kind] = {name: hashes["source"] for name, hashes in old.get(kind, {}).items()}
    # The scenario's migration lets the units that it names hunt unarmed, as those of a level could too.
    keys = (key for factor in old["factors"] for level in factor["levels"] for key in level["settings"])
    units: Document = {key.split(".")[1]: {} for key in keys if key.startswith("units.")}
    new["scenario"] = old["scenario"] | {"units": units | old["scenario"]["units"]}
    return new


_MANIFEST_STEPS: list[Callable[[Document], Document]] = [_manifest_1_to_2, _manifest_2_to_3]

FORMAT_VERSION = len(_MANIFEST_STEPS) + 1


def migrate_manifest(document: Document, version: int) -> Document:
    """Keys that today's format lacks are left in. The scenario has a version of its own."""
    try:
        for step in _MANIFEST_STEPS[version - 1 :]:
            document = step(document)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it lacks the layout of format version {version} ({error!r})") from None
    return document


def migrate_piece(table: Any, columns: Mapping[str, str]) -> Any:
    """Before format 3 only a match with objectives had a reason, and a folder could hold both kinds."""
    if "reason" in columns and "reason" not in table.column_names:
        return table.append_column("reason", pa.nulls(len(table), pa.large_string()))
    return table
