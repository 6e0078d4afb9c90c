"""Maps from the Tiled editor. A tile in the chosen layer is a wall, so tilesets are never opened."""

import base64
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show, unknown
from swarmai._base.warn import warn
from swarmai._kernels.grid.terrain import MAX_SIDE, Terrain, bounding_box, check_size, from_walls

from . import misreadings
from .tiled_documents import Document
from .walls import Walls, advice

LayerLike = str | Sequence[str]

_TILE_ID = 0x0FFFFFFF  # the bits above flip and turn the tile
_NOT_CSV = re.compile(r"[^0-9,\s]|[0-9]{11}|[0-9]\s+[0-9]|,\s*,|^\s*,", re.ASCII)


class _Layer(NamedTuple):
    path: str  # its groups' names and its own, joined by slashes
    name: str
    content: Document


class _Block(NamedTuple):
    """A rectangle of tiles: a whole layer, or a chunk of an infinite one."""

    layer: _Layer
    x: int
    y: int
    width: int
    height: int
    data: object


def _whole(element: Document, key: str) -> int:
    value = element.get(key)
    if not (isinstance(value, int | str) and re.fullmatch("-?[0-9]{1,18}", str(value).strip())):
        raise ValueError(f"{key} must be a whole number, not {show(value)}")
    return int(value)


def _children(element: Document, key: str) -> list[Document]:
    children = element.get(key, [])
    if not (isinstance(children, list) and all(isinstance(child, dict) for child in children)):
        raise ValueError(f"{key} must be a list of objects, not {show(children)}")
    return children


def _layers(group: Document, prefix: str = "") -> Iterator[_Layer]:
    if len(prefix) > 500:
        raise ValueError("its groups are nested too deeply")
    for layer in _children(group, "layers"):
        name = layer.get("name", "")
        name = name if isinstance(name, str) else show(name)
        if layer.get("type") == "group":
            yield from _layers(layer, f"{prefix}{name}/")
        else:
            yield _Layer(prefix + name, name, layer)


def _has_tiles(layer: _Layer) -> bool:
    return bool(layer.content.get("type", "tilelayer") == "tilelayer")


def _choose(layers: list[_Layer], given: LayerLike | None) -> list[_Layer]:
    tiled = list(filter(_has_tiles, layers))
    paths = [layer.path for layer in tiled]
    if not tiled:
        raise ValueError("it has no tile layer; walls drawn as objects cannot be read")
    if given is None:
        if len(tiled) == 1:
            return tiled
        likely = next((path for path in paths if re.search("(?i)wall|colli|block|obstacle", path)), paths[-1])
        raise ValueError(
            f"it has {len(tiled)} tile layers: {', '.join(map(show, paths[:20]))}. "
            f"To choose the one with the walls, {advice(likely[:200], 'layer')}"
        )
    names = [given] if isinstance(given, str) else given
    if not (isinstance(names, Sequence) and names and all(isinstance(name, str) for name in names)):
        raise TypeError(f"layer must be a layer's name, or a list of names, not {show(given)}")
    chosen = []
    for name in names:
        found = [it for it in tiled if it.path == name] or [it for it in tiled if it.name == name]
        if len(found) > 1:
            raise ValueError(f'several layers are called {show(name)}; write "group/name", or rename one')
        if not found and any(name in (layer.path, layer.name) for layer in layers):
            raise ValueError(f"the layer {show(name)} holds no tiles; walls drawn as objects cannot be read")
        if not found:
            raise ValueError(unknown("layer", name, paths))
        chosen += found
    return chosen


def _decompress(data: bytes, method: object, size: int) -> bytes:
    """Stops just past the size that the layer should have."""
    if not method:
        return data
    decompressor: Any
    failure: type[Exception]
    if method in ("zlib", "gzip"):
        decompressor, failure = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error
    elif method == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        decompressor, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        raise ValueError(unknown("compression", show(method).strip('"'), ("zlib", "gzip", "zstd")))
    try:
        tiles: bytes = decompressor.decompress(data, size + 1)
    except failure as error:
        raise ValueError(f"its {method} data is damaged ({error})") from None
    if len(tiles) <= size and not decompressor.eof:
        raise ValueError(f"its {method} data is cut short")
    return tiles


def _numbers(block: _Block) -> NDArray[Any]:
    data, layer, size = block.data, block.layer.content, 4 * block.width * block.height
    if layer.get("encoding") not in (None, "", "csv", "base64"):
        raise ValueError(f'the encoding must be "csv" or "base64", not {show(layer["encoding"])}')
    if isinstance(data, list) and set(map(type, data)) <= {int} and all(0 <= n < 2**32 for n in data):
        return np.array(data, np.uint32)
    if isinstance(data, str) and layer.get("encoding") == "base64":
        try:
            packed = base64.b64decode("".join(data.split()), validate=True)
        except ValueError as error:
            raise ValueError(f"its base64 data is damaged ({error})") from None
        tiles = _decompress(packed, layer.get("compression"), size)
        if len(tiles) > size:
            raise ValueError(f"it has more tiles than its {block.width} × {block.height}")
        return np.frombuffer(tiles, "<u4", len(tiles) // 4)
    if isinstance(data, str) and not _NOT_CSV.search(data):
        numbers = np.fromstring(data.strip().rstrip(","), np.int64, sep=",")
        if numbers.max(initial=0) < 2**32:
            return numbers
    raise ValueError("its tiles must be whole numbers from 0 to 4294967295, with commas between them")


def _tiles(block: _Block) -> NDArray[Any]:
    """Each cell's tile ID, or 0."""
    try:
        numbers = _numbers(block)
        if numbers.size != block.width * block.height:
            raise ValueError(f"it has {numbers.size:,} tiles, not {block.width} × {block.height}")
    except ValueError as error:
        raise ValueError(f"layer {show(block.layer.path)}: {error}") from None
    tiles: NDArray[Any] = numbers.reshape(block.height, block.width) & _TILE_ID
    return tiles


def _chunks(layers: list[_Layer], source: str) -> list[_Block]:
    blocks = [
        _Block(layer, x, y, width, height, chunk.get("data"))
        for layer in layers
        for chunk in _children(layer.content, "chunks")
        for x, y, width, height in [(_whole(chunk, key) for key in ("x", "y", "width", "height"))]
    ]
    for block in blocks:
        check_size(source, block.width, block.height)
    if sum(block.width * block.height for block in blocks) > MAX_SIDE**2:
        raise ValueError(f"its layers together have more than {MAX_SIDE:,} × {MAX_SIDE:,} tiles")
    return blocks


def _bounds(blocks: list[_Block]) -> tuple[int, int, int, int]:
    """The left, top, width and height of the rectangle that has tiles."""
    xs, ys = [], []
    for block in blocks:
        if (used := _tiles(block) != 0).any():
            rows, columns = bounding_box(used)
            xs += [block.x + columns.start, block.x + columns.stop]
            ys += [block.y + rows.start, block.y + rows.stop]
    if not xs:
        raise ValueError("it is an infinite map without a tile")
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def read(document: Document, source: str, layer: LayerLike | None, walls: Walls | None) -> Terrain:
    if (orientation := document.get("orientation", "orthogonal")) not in (
        "orthogonal",
        "isometric",
        "oblique",
    ):
        raise ValueError(f"its orientation is {show(orientation)}, and a grid has rows of square cells")
    layers = list(_layers(document))
    chosen = _choose(layers, layer)
    if any(it.content.get("chunks") for it in layers):
        blocks = _chunks(list(filter(_has_tiles, layers)), source)
        left, top, width, height = _bounds(blocks)
        blocks = [block for block in blocks if any(block.layer is it for it in chosen)]
    else:
        left, top, width, height = 0, 0, _whole(document, "width"), _whole(document, "height")
        blocks = [_Block(it, 0, 0, width, height, it.content.get("data")) for it in chosen]
        for it in chosen:
            size = {"width": width, "height": height} | it.content
            if (_whole(size, "width"), _whole(size, "height")) != (width, height):
                raise ValueError(f"layer {show(it.path)} does not have the map's size, {width} × {height}")
    check_size(source, width, height)
    wall, corner = np.zeros((height, width), bool), 1
    for block in blocks:
        x, y = block.x - left, block.y - top
        tiles = _tiles(block)[max(0, -y) : max(0, height - y), max(0, -x) : max(0, width - x)]
        found = walls.among(tiles) if walls else tiles != 0
        wall[max(0, y) :, max(0, x) :][: tiles.shape[0], : tiles.shape[1]] |= found
        if x <= 0 and y <= 0 and tiles.size:
            corner = int(tiles[0, 0])
    if walls:
        misreadings.check_found(wall, walls, source)
    elif wall.all():
        warn(
            f"{source}: every cell has a tile, and so is read as a wall. "
            f"To name the tiles that are walls, {advice([corner])}"
        )
    return from_walls(wall)
