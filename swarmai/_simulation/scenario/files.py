"""Scenario files, in TOML."""

import io
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from swarmai._base.checks import unknown
from swarmai._base.files import DATA, PathLike, as_path, read_bytes, write_text

from . import schema
from .settings import Settings, to_document
from .tables import Table

BUILT_IN = ("hunt", "chase", "duel", "battle", "pacman", "warband", "siege", "escort", "hide")
_MAX_BYTES = 256 << 20


def find(source: PathLike) -> Path:
    """The file behind a built-in name or a path."""
    if isinstance(source, str) and source in BUILT_IN:
        return DATA / "scenarios" / f"{source}.toml"
    path = as_path(source)
    if not path.suffix and not path.exists():
        raise FileNotFoundError(unknown("scenario", os.fspath(source), BUILT_IN))
    if path.suffix.lower() in (".map", ".png", ".pgm", ".csv", ".npy", ".tmx", ".tmj"):
        raise ValueError(f'{path} is a map, not a scenario; set the key "map" of one such as hunt to it')
    return path


def _read_utf8(path: Path) -> str:
    not_utf8 = f"{path} is not UTF-8 text, which TOML demands; save it as UTF-8"
    content = io.BytesIO(read_bytes(path, max_bytes=_MAX_BYTES))
    try:
        text = io.TextIOWrapper(content, encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise ValueError(not_utf8) from None
    if "\0" in text:  # UTF-16 without a mark can be valid UTF-8
        raise ValueError(not_utf8)
    return text


def read(path: Path) -> Table:
    text = _read_utf8(path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(f"{path}: its values are nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{path}: not valid TOML: {error}{_advice(str(error), text)}") from None


def _advice(problem: str, text: str) -> str:
    """The line at fault, with any invisible character spelt out, and the likeliest cure."""
    number = re.search(r"at line (\d+)", problem)
    line = text.split("\n")[int(number[1]) - 1][:100] if number else ""
    spelt = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)
    quoted = f" in `{spelt}`" if line else ""
    if re.search(r"escape|hex|scalar", problem, re.I):
        return f"{quoted}; write a path with / or in 'single quotes'"
    if problem.startswith("Invalid value"):
        return f'{quoted}; write text in "straight quotes", true and false in lower case, and a list in [ ]'
    return quoted


def _nested(table: Table) -> Table:
    nested: dict[str, Any] = {}
    for key, value in table.items():
        group, dot, inner = key.partition(".")
        if dot:
            nested.setdefault(group, {})[inner] = value
        else:
            nested[key] = value
    return nested


def write(settings: Settings, path: PathLike) -> None:
    import tomli_w

    document = to_document(settings)
    for group in schema.SECTIONS:
        if document.get(group):
            document[group] = {name: _nested(table) for name, table in document[group].items()}
        else:
            document.pop(group, None)
    write_text(path, tomli_w.dumps(document, multiline_strings=True))
