"""The layers of a Tiled map, and the tile in each of their cells."""

import base64
import math
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show, unknown
from swarmai._kernels.grid.terrain import MAX_SIDE, bounding_box, check_size

from .documents import Document, children, properties, real, whole
from .tilesets import TILE_ID

LayerLike = str | Sequence[str]

_MAX_CELLS = 4 * MAX_SIDE**2  # of all layers together
_NOT_CSV = re.compile(r"[^0-9,\s]|[0-9]{11}|[0-9]\s+[0-9]|,\s*,|^\s*,", re.ASCII)


class Layer(NamedTuple):
    path: str  # its groups' names and its own, joined by slashes
    name: str
    offset: tuple[float, float]  # in pixels
    content: Document


class _Block(NamedTuple):
    """A rectangle of tiles: a whole layer, or a chunk of an infinite one."""

    layer: Layer
    x: int
    y: int
    width: int
    height: int
    data: object


def layers_of(group: Document, parent: Layer | None = None) -> Iterator[Layer]:
    """The layers of tiles and of objects, from the bottom up, with their groups' offsets and properties."""
    prefix, (x, y) = (f"{parent.path}/", parent.offset) if parent else ("", (0.0, 0.0))
    if len(prefix) > 500:
        raise ValueError("its groups are nested too deeply")
    for content in children(group, "layers"):
        name = content.get("name", "")
        name = name if isinstance(name, str) else show(name)
        stated = (properties(parent.content) if parent else {}) | properties(content)
        offset = x + real(content, "offsetx"), y + real(content, "offsety")
        layer = Layer(prefix + name, name, offset, content | {"properties": stated})
        if content.get("type") == "group":
            yield from layers_of(content, layer)
        elif has_tiles(layer) or content["type"] == "objectgroup":
            yield layer


def has_tiles(layer: Layer) -> bool:
    return bool(layer.content.get("type", "tilelayer") == "tilelayer")


def choose(layers: list[Layer], given: LayerLike) -> list[Layer]:
    names = [given] if isinstance(given, str) else given
    if not (isinstance(names, Sequence) and names and all(isinstance(name, str) for name in names)):
        raise TypeError(f"layer must be a layer's name, or a list of names, not {show(given)}")
    chosen = []
    for name in names:
        found = [it for it in layers if it.path == name] or [it for it in layers if it.name == name]
        if not found:
            raise ValueError(unknown("layer", name, [layer.path for layer in layers]))
        if len(found) > 1:
            raise ValueError(f'several layers are called {show(name)}; write "group/name", or rename one')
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
    tiles: NDArray[Any] = numbers.reshape(block.height, block.width) & TILE_ID
    return tiles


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


class Canvas:
    """The rectangle of cells that a map covers. An infinite one covers the tiles of all its layers."""

    def __init__(self, document: Document, layers: list[Layer]) -> None:
        self._document = document
        orientation = document.get("orientation", "orthogonal")
        if orientation not in ("orthogonal", "isometric", "oblique"):
            raise ValueError(f"its orientation is {show(orientation)}, and a grid has rows of square cells")
        if not layers:
            raise ValueError("it has no layer of tiles or objects")
        self.is_top_down = orientation == "orthogonal"
        infinite = any(layer.content.get("chunks") for layer in layers)
        found = self._chunks if infinite else self._whole_layer
        self._blocks = {id(layer): found(layer) for layer in layers if has_tiles(layer)}
        blocks = [block for listed in self._blocks.values() for block in listed]
        for block in blocks:
            check_size("a layer", block.width, block.height)
        _check_work(sum(block.width * block.height for block in blocks))
        left, top, width, height = _bounds(blocks) if infinite else (0, 0, *self._size(document))
        check_size("its size", width, height)
        _check_work(width * height * len(self._blocks))
        self.corner, self.shape = (left, top), (height, width)

    @property
    def tile_size(self) -> tuple[int, int]:
        """In pixels."""
        size = whole(self._document, "tilewidth"), whole(self._document, "tileheight")
        if min(size) < 1:
            raise ValueError("its tiles have no size")
        return size

    def _size(self, element: Document) -> tuple[int, int]:
        stated = self._document | element
        return whole(stated, "width"), whole(stated, "height")

    def _shift(self, layer: Layer) -> tuple[int, int]:
        """A layer's offset, to the nearest cell. Seen from the side it is a height, and moves nothing."""
        if not self.is_top_down or not any(layer.offset):
            return 0, 0
        x, y = (
            math.ceil(pixels / side - 0.5) for pixels, side in zip(layer.offset, self.tile_size, strict=True)
        )
        return x, y

    def _whole_layer(self, layer: Layer) -> list[_Block]:
        width, height = self._size(self._document)
        if self._size(layer.content) != (width, height):
            raise ValueError(f"layer {show(layer.path)} does not have the map's size, {width} × {height}")
        return [_Block(layer, *self._shift(layer), width, height, layer.content.get("data"))]

    def _chunks(self, layer: Layer) -> list[_Block]:
        dx, dy = self._shift(layer)
        return [
            _Block(layer, x + dx, y + dy, width, height, chunk.get("data"))
            for chunk in children(layer.content, "chunks")
            for x, y, width, height in [(whole(chunk, key) for key in ("x", "y", "width", "height"))]
        ]

    def tiles(self, layer: Layer) -> NDArray[np.uint32]:
        """Each cell's tile ID, or 0."""
        cells = np.zeros(self.shape, np.uint32)
        for block in self._blocks[id(layer)]:
            x, y = block.x - self.corner[0], block.y - self.corner[1]
            height, width = self.shape
            tiles = _tiles(block)[max(0, -y) : max(0, height - y), max(0, -x) : max(0, width - x)]
            place = cells[max(0, y) :, max(0, x) :][: tiles.shape[0], : tiles.shape[1]]
            np.copyto(place, tiles, "unsafe", where=tiles != 0)
        return cells


def _check_work(cells: int) -> None:
    if cells > _MAX_CELLS:
        raise ValueError(f"its layers together have more cells than four of {MAX_SIDE:,} × {MAX_SIDE:,}")
