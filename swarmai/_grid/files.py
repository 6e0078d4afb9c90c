"""Finds a map's file, and picks its reader or writer."""

from .._checks import unknown
from .._files import DATA, PathLike, as_path, read_text, replacing
from . import text
from .terrain import Terrain

BUILT_IN = ("yard", "village", "city", "maze", "gorge")

_WRITERS = {".map": text.write_moving_ai, ".txt": text.write_plain}


def load(source: PathLike) -> Terrain:
    built_in = isinstance(source, str) and source in BUILT_IN
    path = DATA / "maps" / f"{source}.map" if built_in else as_path(source)
    return text.read(read_text(path), str(path))


def save(terrain: Terrain, destination: PathLike) -> None:
    path = as_path(destination)
    if path.suffix.lower() not in _WRITERS:
        raise ValueError(f"cannot save {path}: {unknown('map format', path.suffix, _WRITERS)}")
    data = _WRITERS[path.suffix.lower()](terrain)
    with replacing(path) as file:
        file.write(data)
