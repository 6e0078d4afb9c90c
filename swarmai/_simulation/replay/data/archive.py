"""The .npz file of a replay. docs/reference/replay-files.md gives its layout."""

import math
import os
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from swarmai._base import checks
from swarmai._base.files import replacing
from swarmai._kernels.grid import Grid
from swarmai._kernels.grid.terrain import MAX_SIDE

from .header import read_header, read_version, write_header
from .migration import ADDED_ARRAYS, FORMAT_VERSION, with_implied_scents
from .recording import (
    CHANGE,
    DRAWING,
    EVENT,
    FIELD_CELL,
    POINTS,
    ROUTE,
    SCENT,
    SCORE,
    SHOT,
    SIGHTING,
    ZONE_CELL,
    Recording,
)
from .validation import check_values

# Each array's type and shape. A length that has a name is the same wherever that name stands.
_Layout = dict[str, tuple[DTypeLike, tuple[str | int, ...]]]
_MAP: _Layout = {
    "passable": ("?", ("height", "width")),
    "transparent": ("?", ("height", "width")),
    "cost": ("<f8", ("height", "width")),
}
_MATCH: _Layout = {
    "positions": ("<f4", ("frames", "agents", 2)),
    "health": ("<f4", ("frames", "agents")),
    "states": ("u1", ("frames", "agents")),
    "events": (EVENT, ("events",)),
    "shots": (SHOT, ("shots",)),
    "routes": (ROUTE, ("routes",)),
    "route_cells": ("<i2", ("route_cells", 2)),
    "scents": (SCENT, ("scents",)),
    "scent_agents": ("u1", ("scents", "agents")),
    "scent_cells": ("<i2", ("scent_cells", 2)),
    "drawings": (DRAWING, ("drawings",)),
    "line_points": ("<f4", ("line_points", 2)),
    "field_cells": (FIELD_CELL, ("field_cells",)),
    "zone_cells": (ZONE_CELL, ("zone_cells",)),
    "scores": (SCORE, ("scores",)),
    "sightings": (SIGHTING, ("sightings",)),
    "changes": (CHANGE, ("changes",)),
    "points": (POINTS, ("points",)),
}
_MAX_HEADER_BYTES = 64 << 20
_BEST_DEFLATION = 1032  # no deflate stream expands by more
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RecursionError,
    SyntaxError,
    tokenize.TokenError,
    TypeError,
    ValueError,
)


class _RefusedError(ValueError):
    """The file may well be sound, but cannot be opened here."""


def write(path: Path, recording: Recording) -> None:
    arrays: dict[str, Any] = {"header": np.frombuffer(write_header(recording), np.uint8)}
    for owner, layout in ((recording.grid, _MAP), (recording, _MATCH)):
        # Fortran order puts an agent's frames side by side, where they compress better.
        arrays |= {name: np.asfortranarray(getattr(owner, name), kind) for name, (kind, _) in layout.items()}
    if not recording.fog:
        del arrays["sightings"]
    with replacing(path) as file:
        np.savez_compressed(file, **arrays)


def read(path: Path, max_bytes: int) -> Recording:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_archive(archive, os.fstat(file.fileno()).st_size, max_bytes)
        except _RefusedError as error:
            raise ValueError(f"{path} {error}") from None
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged, or is not a replay saved as .npz: {error}") from None


def _read_archive(archive: zipfile.ZipFile, file_size: int, max_bytes: int) -> Recording:
    (length,) = _shape(archive, "header", "u1", file_size)
    if length > _MAX_HEADER_BYTES:
        raise ValueError(f"its header has {length:,} bytes, and the limit is {_MAX_HEADER_BYTES:,}")
    text = _array(archive, "header").tobytes()
    if (version := read_version(text)) > FORMAT_VERSION:
        raise _RefusedError(
            f"has replay format version {version}, and this swarmai reads up to version {FORMAT_VERSION}; "
            "upgrade swarmai to open it"
        )
    fields = read_header(text)

    stored = {name.removesuffix(".npy") for name in archive.namelist()}
    absent = {name for group in ADDED_ARRAYS if stored.isdisjoint(group) for name in group}
    layout = {name: entry for name, entry in (_MAP | _MATCH).items() if name not in absent}
    shapes = {name: _shape(archive, name, kind, file_size) for name, (kind, _) in layout.items()}
    _check_shapes(layout, shapes, agents=sum(squad.count for squad in fields["squads"]))
    needed = sum(archive.getinfo(f"{name}.npy").file_size for name in layout)
    if "scents" in absent:
        needed += math.prod(shapes["states"]) * sum(squad.scent is not None for squad in fields["squads"])
    if needed > max_bytes:
        raise _RefusedError(
            f"needs {needed:,} bytes of memory, and the limit is {max_bytes:,}; raise max_bytes to open it"
        )

    arrays: dict[str, Any] = {name: _array(archive, name) for name in layout}
    recording = Recording(grid=Grid(**{name: arrays.pop(name) for name in _MAP}), **fields, **arrays)
    if any((squad.vision is None) != ("sightings" in absent) for squad in recording.squads):
        raise ValueError("the sightings and the squads' vision must come together")
    check_values(recording)
    return with_implied_scents(recording) if "scents" in absent else recording


def _check_shapes(layout: _Layout, shapes: dict[str, tuple[int, ...]], agents: int) -> None:
    lengths: dict[str | int, int] = {"agents": agents, 2: 2}
    for name, (_, axes) in layout.items():
        lengths = dict(zip(axes, shapes[name], strict=False)) | lengths
        if shapes[name] != (expected := tuple(lengths.get(axis, axis) for axis in axes)):
            raise ValueError(f'"{name}" must have the shape {expected}, not {shapes[name]}')
    checks.integer("the number of frames", lengths["frames"], 1, 2**31 - 1)
    for side in ("height", "width"):
        checks.integer(f"the map's {side}", lengths[side], 1, MAX_SIDE)


def _shape(archive: zipfile.ZipFile, name: str, kind: DTypeLike, file_size: int) -> tuple[int, ...]:
    """An array's shape, once it is known that the file could hold that much. No data is read."""
    try:
        member = archive.getinfo(f"{name}.npy")
    except KeyError:
        raise ValueError(f'it has no array "{name}"') from None
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f'"{name}" is encrypted, or compressed with something other than deflate')
    if not 0 <= member.header_offset <= file_size - member.compress_size:
        raise ValueError(f'"{name}" lies outside the file')
    with archive.open(member) as stream:
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f'"{name}" is not in version 1.0 of the .npy format')
        shape, _, found = np.lib.format.read_array_header_1_0(stream)
        start = stream.tell()
    if found != kind:
        raise ValueError(f'"{name}" must hold {np.dtype(kind)}, not {found}')
    size = start + math.prod(shape) * found.itemsize
    held = min(member.file_size, member.compress_size * _BEST_DEFLATION)
    if min(shape, default=-1) < 0 or not size == member.file_size == held:
        raise ValueError(f'"{name}" claims the shape {checks.show(shape)}, which is not what the file holds')
    return shape


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as stream:
        return np.lib.format.read_array(stream, allow_pickle=False)
