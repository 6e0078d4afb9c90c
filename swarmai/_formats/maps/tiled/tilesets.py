"""What a Tiled map's tilesets say of their tiles."""

import bisect
import os
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from swarmai._base.checks import show
from swarmai._kernels.grid.terrain import MAX_COST

from .documents import Document, children, properties, read_part, real, whole

TILE_ID = 0x0FFFFFFF  # the bits above flip and turn the tile

# Tiled has no property of its own for this. These are the names that games use.
_BLOCKS = (
    "collides",
    "collide",
    "collidable",
    "collision",
    "solid",
    "blocked",
    "blocking",
    "obstacle",
    "wall",
)
_LETS_THROUGH = ("walkable", "passable")
_BY_ID: Any = object()  # where a tileset keeps its index of tiles; no file can have this key
_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def blocks(element: Document) -> bool | None:
    """Whether the properties of a tile, an object or a layer call it a wall, if they say."""
    for name, value in properties(element).items():
        if name in _BLOCKS or name in _LETS_THROUGH:
            truth = _TRUTHS.get(str(value).strip().lower())
            if truth is None:
                raise ValueError(f"the property {name} must be true or false, not {show(value)}")
            return truth == (name in _BLOCKS)
    return None


def cost_of(element: Document) -> float | None:
    if "cost" not in (stated := properties(element)):
        return None
    cost = real(stated, "cost", limit=MAX_COST)
    if cost <= 0:
        raise ValueError(f"the property cost must be positive, not {show(stated['cost'])}")
    return cost


class Tile(NamedTuple):
    element: Document
    tileset: Document

    @property
    def shapes(self) -> list[Document]:
        """Its collision shapes."""
        group = self.element.get("objectgroup")
        return children(group, "objects") if isinstance(group, dict) else []

    @property
    def blocks(self) -> bool | None:
        stated = blocks(self.element)
        return True if stated is None and self.shapes else stated

    @property
    def size(self) -> tuple[float, float]:
        """In pixels. A tileset of separate pictures has a size for each."""
        width, height = (
            real(self.element, f"image{side}") or real(self.tileset, f"tile{side}")
            for side in ("width", "height")
        )
        return width, height


class Tilesets:
    """The tilesets of a map, and the other files that it names. Each is read once."""

    def __init__(self, document: Document, folder: Path) -> None:
        self._folder = folder
        self._parts: dict[str, Document] = {}
        self.missing: list[str] = []
        listed = {whole(it, "firstgid"): it for it in children(document, "tilesets")}
        self._sources = {first: PureWindowsPath(str(it.get("source"))).name for first, it in listed.items()}
        self._tilesets = [(first, self._tileset(listed[first])) for first in sorted(listed)]

    def _tileset(self, reference: Document) -> Document:
        tileset = self.part(reference["source"]) if "source" in reference else reference
        if _BY_ID not in tileset:
            tileset[_BY_ID] = {whole(tile, "id"): tile for tile in _listed_tiles(tileset)}
        return tileset

    def part(self, name: object) -> Document:
        """A tileset or a template, at its path or beside the map. One that is missing is empty."""
        for path in (self._folder / str(name), self._folder / PureWindowsPath(str(name)).name):
            if os.path.isfile(path):
                if (key := os.path.realpath(path)) not in self._parts:
                    self._parts[key] = read_part(path)
                return self._parts[key]
        self.missing.append(str(name))
        return {}

    def renumbered(self, number: int, template: Document) -> int:
        """The map's number for a tile that a template counts from its own tileset."""
        own = template.get("tileset")
        for first, name in self._sources.items():
            if isinstance(own, dict) and name == PureWindowsPath(str(own.get("source"))).name:
                return number - whole(own, "firstgid") + first
        raise ValueError("a template has a tile of a tileset that the map lacks")

    def tile(self, number: int) -> Tile:
        index = bisect.bisect_right(self._tilesets, number & TILE_ID, key=lambda pair: pair[0])
        if not index:
            return Tile({}, {})
        first, tileset = self._tilesets[index - 1]
        return Tile(tileset[_BY_ID].get((number & TILE_ID) - first, {}), tileset)


def _listed_tiles(tileset: Document) -> list[Document]:
    """Before Tiled 1.2, JSON kept the tiles and their properties apart, each by its ID."""
    tiles, stated = tileset.get("tiles", {}), tileset.get("tileproperties", {})
    if not (isinstance(tiles, dict) and isinstance(stated, dict)):
        return children(tileset, "tiles")
    return [
        {
            **(tile if isinstance(tile := tiles.get(key), dict) else {}),
            "id": key,
            "properties": stated.get(key, []),
        }
        for key in tiles | stated
    ]
