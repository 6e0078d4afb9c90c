"""Finds a map's file, and picks its reader or writer."""

import errno
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from swarmai._base.checks import number, show, unknown
from swarmai._base.files import DATA, PathLike, as_path, read_text, replacing
from swarmai._kernels.grid.terrain import Terrain

from . import npy, table, text, tiled
from .doubts import OptionsNeededError
from .legend import Legend
from .legend import LegendLike as LegendLike
from .legend import WallsLike as WallsLike
from .lines import filled_lines
from .tiled import LayerLike as LayerLike

BUILT_IN = ("yard", "village", "city", "maze", "gorge")

_MAX_TEXT_BYTES = 160 << 20  # room for the largest map at two bytes a cell: UTF-16, or CSV
_PICTURES = {  # by Pillow's names
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{0,14}\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "PPM": rb"P[1-6]\s",
}
_OTHER_PICTURES = (".tga", ".psd", ".xcf", ".ico", ".avif", ".heic", ".dds", ".aseprite")
_ARCHIVES = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
_XML = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|[A-Za-z][\w.:-]*(\s+[\w:]+\s*=|>\s*<))")
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"0-9])')
_ROS_KEY = re.compile(r"""(^|[{,]) *["']?(image|free_thresh)["']? *:""", re.MULTILINE)
_TILED = "a Tiled map"

_Reader = Callable[[Legend], Terrain]


def _write_png(terrain: Terrain) -> bytes:
    from . import picture

    return picture.write(terrain)


_WRITERS: dict[str, Callable[[Terrain], bytes]] = {
    ".map": text.write_moving_ai,
    ".txt": text.write_plain,
    ".csv": partial(table.write, delimiter=","),
    ".tsv": partial(table.write, delimiter="\t"),
    ".npy": npy.write,
    ".png": _write_png,
}


def _find(source: PathLike) -> Path:
    if isinstance(source, str) and source in BUILT_IN:
        return DATA / "maps" / f"{source}.map"
    path = as_path(source)
    if isinstance(source, str) and source == path.stem and not os.path.lexists(path):
        raise FileNotFoundError(errno.ENOENT, f"{unknown('map', source, BUILT_IN)} (nor is it a file)")
    return path


def _signature(path: Path) -> bytes:
    if not path.is_file():  # a pipe can be read only once
        return b""
    with path.open("rb") as file:
        return file.read(16)


def _picture_format(signature: bytes) -> str | None:
    return next((name for name, start in _PICTURES.items() if re.match(start, signature, re.DOTALL)), None)


def _read_picture(path: Path, kind: str, threshold: float | None, legend: Legend) -> Terrain:
    from . import picture

    return picture.read(path, kind, threshold, legend)


def _read_ros(content: str, path: Path, legend: Legend) -> Terrain:
    from . import ros

    settings = ros.read_settings(content, path)
    if not (kind := _picture_format(_signature(settings.image))):
        raise ValueError(f"{path}: its image, {settings.image}, is not a picture; save that as PGM or PNG")
    return ros.read(settings, kind, legend)


def _text_reader(path: Path, layer: LayerLike | None) -> tuple[str, _Reader]:
    content, source = read_text(path, max_bytes=_MAX_TEXT_BYTES), str(path)
    first = next((line.text for line in filled_lines(content)), "")
    suffix = path.suffix.lower()
    is_json = _JSON.match(content) or (suffix in (".tmj", ".json") and '"layers"' in content)
    if _XML.match(content) or (suffix == ".tmx" and "<map " in content):
        return _TILED, partial(tiled.read, tiled.from_xml(content, source), path, layer)
    if _ROS_KEY.search(content, 0, 4096) and (suffix in (".yaml", ".yml") or not is_json):
        return "a ROS map", partial(_read_ros, content, path)
    if is_json:
        return _TILED, partial(tiled.read, tiled.from_json(content, source), path, layer)
    if first.lstrip().lower().startswith("version"):
        raise ValueError(f"{path} is a list of problems, not a map; read it with swarmai.maps.read_scen")
    if text.has_header(first):
        return "a Moving AI map", partial(text.read_moving_ai, filled_lines(content), source)
    if suffix in (".yaml", ".yml") and ":" in content:
        return "a ROS map", partial(_read_ros, content, path)
    if suffix in (".csv", ".tsv") or table.is_table(first):
        return "a table", partial(table.read, content, source)
    return "a text map", partial(text.read_file, content, source)


def _reader(path: Path, layer: LayerLike | None, threshold: float | None) -> tuple[str, _Reader]:
    """The file's format and its reader. Goes by content, since people name files freely."""
    signature = _signature(path)
    if kind := _picture_format(signature):
        return f"a {kind.replace('PPM', 'Netpbm')} picture", partial(_read_picture, path, kind, threshold)
    if signature.startswith(npy.SIGNATURE):
        return "a NumPy array", partial(npy.read, path)
    if signature.startswith(_ARCHIVES):
        raise ValueError(f"{path} is a workbook or an archive; save the map alone as CSV or .npy")
    if signature and path.suffix.lower() in (".png", ".npy"):
        raise ValueError(f"{path} is damaged, or is not the {path.suffix} file that its name says")
    if signature.count(0) > 1 and path.suffix.lower() in _OTHER_PICTURES:
        raise ValueError(f"{path} is a {path.suffix} picture, which cannot be read; save it as PNG")
    return _text_reader(path, layer)


def load(
    source: PathLike,
    *,
    legend: LegendLike | None,
    walls: WallsLike | None,
    layer: LayerLike | None,
    threshold: float | None,
) -> Terrain:
    path, named = _find(source), Legend(walls, legend)
    if threshold is not None:
        threshold = number("threshold", threshold, 0, 255)
        if named.walls:
            raise ValueError("walls and threshold each say what a wall is; give one of them")
    kind, read = _reader(path, layer, threshold)
    if layer is not None and kind != _TILED:
        raise ValueError(f"{path} is {kind}, and only Tiled maps have layers; leave out layer")
    if threshold is not None and not kind.endswith("picture"):
        raise ValueError(f"{path} is {kind}, and only pictures take a threshold; leave it out")
    try:
        return read(named)
    except OptionsNeededError as error:
        cause, options = error.args
        raise ValueError(
            f"{cause if str(path) in cause else f'{path}: {cause}'} (read as {kind}). {options}. "
            'A scenario takes options as map = {file = "...", legend = {KEY = MEANING}}, and the command as '
            "--legend KEY=MEANING"
        ) from None
    except ValueError as error:
        problem = str(error) if str(path) in str(error) else f"{path}: {error}"
        raise ValueError(f"{problem} (read as {kind})") from error.__cause__


def from_text(content: str) -> Terrain:
    if not isinstance(content, str):
        raise TypeError(f"text must be a string with a line for each row, not {show(content)}")
    return text.read(content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), "the map")


def save(terrain: Terrain, destination: PathLike) -> None:
    path = as_path(destination)
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"cannot save {path}: a map's name must end in one of {', '.join(_WRITERS)}")
    try:
        data = _WRITERS[suffix](terrain)
    except ValueError as error:
        raise ValueError(f"cannot save {path}: {error}; .csv holds any map") from None
    if suffix != ".npy" and len(data) > _MAX_TEXT_BYTES:
        raise ValueError(f"cannot save {path}: as text it would be too large to load again; use .npy")
    with replacing(path) as file:
        file.write(data)
