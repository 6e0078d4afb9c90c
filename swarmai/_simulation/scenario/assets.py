"""Maps and fuzzy systems. A scenario holds them by content, so it never depends on a file."""

from __future__ import annotations

import functools
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarmai._base.checks import choice, show, unknown
from swarmai._base.files import DATA, as_path
from swarmai._core import CUES
from swarmai._formats.maps import BUILT_IN, grid_from_document, grid_to_document
from swarmai._kernels.grid import Grid

from .schema import DECISIONS, plain

if TYPE_CHECKING:
    from swarmai._kernels.fuzzy import System

_MAP_OPTIONS = ("legend", "walls", "layer", "threshold")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Map:
    """A grid, with the name or path that it was given by."""

    grid: Grid
    name: str | None = field(compare=False)

    def to_document(self) -> dict[str, Any]:
        content = grid_to_document(self.grid)
        return {"name": self.name or f"map-{_digest(content)}", **content}


@dataclass(frozen=True)
class Rules:
    """A user's fuzzy system, as the text of a .fll file."""

    text: str
    name: str = field(compare=False)

    @property
    def system(self) -> System:
        return _parse(self.text, self.name)

    def to_document(self) -> dict[str, Any]:
        return {"name": self.name, "fll": self.text}


@functools.cache
def _built_in_grid(name: str) -> Grid:
    return Grid.load(name)


@functools.lru_cache(maxsize=64)
def _parse(text: str, name: str) -> System:
    from swarmai._formats.fuzzy import fll

    return fll.loads(text, name)


@functools.cache
def built_in_rules(name: str) -> Rules:
    return Rules((DATA / "decisions" / f"{name}.fll").read_text(encoding="utf-8"), name)


def _read_map_file(table: Mapping[str, Any], folder: Path) -> Map:
    for key in table:
        choice("key of a map file", key, ("file", *_MAP_OPTIONS, "width", "name"))
    file = table["file"]
    path = file if isinstance(file, str) and file in BUILT_IN else folder / as_path(file)
    grid = Grid.load(path, **{key: table[key] for key in _MAP_OPTIONS if key in table})
    options = [f"{key}={table[key]}" for key in (*_MAP_OPTIONS, "width") if key in table]
    name = table.get("name", " ".join([os.fspath(file), *options]))
    return Map(grid.resized(table["width"]) if "width" in table else grid, str(name))


def read_map(value: object, folder: Path) -> Map:
    """From a Grid, a built-in name, a path relative to `folder`, or a table with rows or a file."""
    if isinstance(value, Grid):
        return Map(value, next((name for name in BUILT_IN if _built_in_grid(name) == value), None))
    if isinstance(value, Mapping) and "file" in value and "rows" not in value:
        return _read_map_file(value, folder)
    if isinstance(value, Mapping):
        content = {key: item for key, item in value.items() if key != "name"}
        return Map(grid_from_document(content), str(value["name"]) if "name" in value else None)
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"map must be a built-in map's name, a path or a Grid, not {show(value)}")
    if isinstance(value, str) and value in BUILT_IN:
        return Map(_built_in_grid(value), value)
    path = folder / as_path(value)
    if not value or not (path.suffix or path.exists()):
        raise ValueError(unknown("map", os.fspath(value), BUILT_IN))
    return Map(Grid.load(path), os.fspath(value))


def read_decision(key: str, value: object, folder: Path) -> str | Rules:
    """A built-in choice as it is; or the rules in a System, a path relative to `folder`, or a table."""
    choices = DECISIONS[".".join(key.split(".")[-2:])]
    if isinstance(value, str) and value in choices:
        return value
    from swarmai._formats.fuzzy import fll, load
    from swarmai._kernels import fuzzy

    if isinstance(value, fuzzy.System):
        text = fll.dumps(value)
        rules = Rules(text, f"rules-{_digest(text)}")
    elif isinstance(value, Mapping) and isinstance(value.get("fll"), str) and set(value) <= {"name", "fll"}:
        rules = Rules(value["fll"], str(value.get("name", f"rules-{_digest(value['fll'])}")))
    elif isinstance(value, str | os.PathLike):
        if not as_path(value).suffix:
            raise ValueError(
                f"{key}: {unknown('choice', os.fspath(value), choices)} It may also be a fuzzy file."
            )
        rules = Rules(fll.dumps(load(folder / as_path(value))), os.fspath(value))
    else:
        raise TypeError(f"{key} must be {', '.join(choices)}, a fuzzy file or a System, not {show(value)}")
    _check_fit(f"{key}: {rules.name}", rules.system, attack=key.endswith("attack.choice"))
    return rules


def _check_fit(where: str, system: System, *, attack: bool) -> None:
    for name, variable in system.inputs.items():
        if name not in CUES:
            raise ValueError(f"{where} has an {unknown('input', name, CUES)}")
        if tuple(variable.range) != (0, 1):
            raise ValueError(f"{where} must give {name} the range 0 to 1, as a share, not {variable.range}")
    if attack and set(system.outputs) != {"melee", "shot"}:
        raise ValueError(f"{where} must have the outputs melee and shot, not {', '.join(system.outputs)}")
    if not attack and len(system.outputs) != 1:
        raise ValueError(f"{where} must have one output, the enemy's desirability, not {len(system.outputs)}")


def is_decision(key: str) -> bool:
    return key.endswith(tuple(f".{name}" for name in DECISIONS))


def freeze(key: str, value: Any) -> Any:
    """The value of a key as plain data that `Scenario.replace` takes without reading any file."""
    if key == "map":
        return read_map(value, Path()).to_document()
    if is_decision(key) and value is not None:
        decision = read_decision(key, value, Path())
        return decision if isinstance(decision, str) else decision.to_document()
    if isinstance(value, Mapping):
        return {name: freeze(f"{key}.{name}", item) for name, item in value.items()}
    return plain(value)


def label(frozen: Any) -> Any:
    """The number or text that stands for a frozen value in a table."""
    if isinstance(frozen, dict) and "name" in frozen:
        return frozen["name"]
    return json.dumps(frozen) if frozen is None or isinstance(frozen, list | dict) else frozen
