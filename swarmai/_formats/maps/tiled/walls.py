"""Decides what is a wall in a Tiled map: by its marks, or by the layers and tiles that the user names."""

import collections
import functools
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._formats.maps import doubts
from swarmai._formats.maps.doubts import OptionsNeededError, UnclearError
from swarmai._formats.maps.legend import A_WALL, Legend, all_floor, paint, spelt
from swarmai._kernels.grid.terrain import WALL, Terrain

from . import objects
from .documents import Document, children, properties, whole
from .layers import Canvas, Layer, LayerLike, choose, has_tiles, layers_of
from .tilesets import TILE_ID, Tile, Tilesets, blocks, cost_of

_SOUNDS_SOLID = re.compile("wall|colli|block|obstacle|solid", re.IGNORECASE)
_LISTED_LAYERS = 20


class _Map:
    def __init__(self, document: Document, folder: Path) -> None:
        self.document = document
        self.layers = list(layers_of(document))
        self.canvas = Canvas(document, self.layers)
        self._folder = folder

    @functools.cached_property
    def tilesets(self) -> Tilesets:
        return Tilesets(self.document, self._folder)

    def objects(self, layer: Layer) -> list[Document]:
        """Those that take up room, with what their templates add."""
        found = (
            self._from_template(it) if "template" in it else it for it in children(layer.content, "objects")
        )
        return list(filter(objects.has_extent, found))

    def _from_template(self, item: Document) -> Document:
        template = self.tilesets.part(item["template"])
        if not isinstance(base := template.get("object"), dict):
            raise ValueError(f"its template {show(item['template'])} is missing; put it beside the map")
        merged = base | item | {"properties": properties(base) | properties(item)}
        if "gid" in base and "gid" not in item:
            merged["gid"] = self.tilesets.renumbered(whole(base, "gid"), template)
        return merged

    def cells_of(self, layer: Layer, items: list[Document]) -> NDArray[np.bool_]:
        if not self.canvas.is_top_down:
            raise ValueError("objects can be walls only in an orthogonal map; draw these as tiles")
        canvas = self.canvas
        shapes = (
            objects.Outline((points + layer.offset) / canvas.tile_size - canvas.corner, closed)
            for item in items
            for points, closed in objects.outlines(item, self.tilesets)
        )
        return objects.cover(shapes, *canvas.shape[::-1])

    def census(self) -> str:
        described = []
        for layer in self.layers[:_LISTED_LAYERS]:
            if has_tiles(layer):
                tiles = self.canvas.tiles(layer)
                numbers, counts = np.unique(tiles[tiles != 0], return_counts=True)
                held = doubts.listing(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
                described.append(
                    f"{spelt(layer.path[:200])}, with {f'the tiles {held}' if held else 'no tile'}"
                )
            elif count := len(children(layer.content, "objects")):
                described.append(f"{spelt(layer.path[:200])}, with {count:,} object{'s' * (count > 1)}")
        return f"Its layers are {'; '.join(described)}{'; and more' * (len(self.layers) > _LISTED_LAYERS)}"


class _Reading:
    """Lays the layers on each other. A wall in any stays; of other meanings, the top one counts."""

    def __init__(self, tiled: _Map, chosen: list[Layer], legend: Legend) -> None:
        self._map, self._chosen, self._named = tiled, chosen, legend.numbers()
        self._terrain = all_floor(tiled.canvas.shape)
        self._empty = np.ones(tiled.canvas.shape, bool)
        self._wall = np.zeros(tiled.canvas.shape, bool)
        self.found_marks = False  # whether the file itself calls anything a wall
        self.unexplained: list[Layer] = []  # the layers that hold things of which nothing is said

    def _add(self, cells: NDArray[np.bool_], meaning: float | None) -> None:
        if meaning == A_WALL:
            self._wall |= cells
        elif meaning is not None:
            self._terrain = paint(self._terrain, cells, meaning)

    def _is_all_wall(self, layer: Layer, marks: list[bool | None]) -> bool:
        """A layer that is named or marked is all wall, unless its content tells walls from the rest."""
        is_marked = bool(blocks(layer.content))
        self.found_marks |= is_marked or any(marks)
        return (is_marked or any(layer is it for it in self._chosen)) and not any(marks)

    def _check_size(self, number: int, tile: Tile) -> None:
        canvas = self._map.canvas
        if canvas.is_top_down and any(tile.size) and any(np.greater(tile.size, canvas.tile_size)):
            raise UnclearError(f"tile {number} is marked as a wall, but is larger than a cell")

    def add_tiles(self, layer: Layer, *, by_marks: bool = True) -> None:
        cells = self._map.canvas.tiles(layer)
        self._empty &= cells == 0
        if not by_marks:
            for number, meaning in self._named.items():
                self._add(cells == number, meaning if number else None)
            return
        numbers = [number for number in np.unique(cells).tolist() if number]
        tiles = {number: self._map.tilesets.tile(number) for number in numbers if number not in self._named}
        marks = {number: tile.blocks for number, tile in tiles.items()}
        all_wall = self._is_all_wall(layer, list(marks.values()))
        meanings = {number: self._named[number] for number in numbers if number in self._named}
        unsaid = []
        for number, tile in tiles.items():
            if marks[number]:
                self._check_size(number, tile)
                meanings[number] = A_WALL
            elif (cost := cost_of(tile.element)) is not None:
                meanings[number] = cost
            elif marks[number] is None and not any(marks.values()):
                unsaid.append(number)
        if unsaid and all_wall and cells.all():
            # A layer with no gap holds the ground too, so its tiles cannot all be walls.
            if not self._named.keys() & set(numbers):
                raise UnclearError(
                    f"every cell of {show(layer.path)} has a tile, and no tile is marked as a wall"
                )
            all_wall = A_WALL not in meanings.values()
        if all_wall:
            meanings |= dict.fromkeys(unsaid, A_WALL)
        elif unsaid and A_WALL not in meanings.values() and blocks(layer.content) is None:
            self.unexplained.append(layer)
        by_meaning = collections.defaultdict(list)
        for number, meaning in meanings.items():
            by_meaning[meaning].append(number)
        for meaning, group in by_meaning.items():
            self._add(np.isin(cells, group), meaning)

    def _meaning(self, item: Document) -> tuple[bool | None, float | None]:
        """Whether an object is marked as a wall, and what else it stands for."""
        number = whole(item, "gid") & TILE_ID if "gid" in item else 0
        if number and number in self._named:
            return False, self._named[number]
        tile = self._map.tilesets.tile(number)
        mark = tile.blocks if (own := blocks(item)) is None else own
        return mark, A_WALL if mark else cost_of(item) or cost_of(tile.element)

    def add_objects(self, layer: Layer) -> None:
        items = self._map.objects(layer)
        said = list(map(self._meaning, items))
        marks = [mark for mark, _ in said]
        all_wall = self._is_all_wall(layer, marks)
        by_meaning, unsaid = collections.defaultdict(list), []
        for item, (mark, meaning) in zip(items, said, strict=True):
            if meaning is not None:
                by_meaning[meaning].append(item)
            elif mark is None:
                unsaid.append(item)
        if all_wall and unsaid:
            by_meaning[A_WALL] += unsaid
        elif unsaid and not any(marks) and blocks(layer.content) is None:
            self.unexplained.append(layer)
        for meaning, group in by_meaning.items():
            self._add(self._map.cells_of(layer, group), meaning)

    def terrain(self) -> Terrain:
        self._add(self._empty, self._named.get(0))
        return paint(self._terrain, self._wall, A_WALL)


def _read_layers(tiled: _Map, chosen: list[Layer], legend: Legend) -> _Reading:
    reading = _Reading(tiled, chosen, legend)
    for layer in tiled.layers:
        (reading.add_tiles if has_tiles(layer) else reading.add_objects)(layer)
    return reading


def _by_walls(tiled: _Map, chosen: list[Layer], legend: Legend) -> Terrain:
    """Only the tiles that the user names count, and the objects of the layers that are named."""
    reading = _Reading(tiled, chosen, legend)
    for layer in chosen or filter(has_tiles, tiled.layers):
        if has_tiles(layer):
            reading.add_tiles(layer, by_marks=False)
        else:
            reading.add_objects(layer)
    return reading.terrain()


def _with_no_layer_named(tiled: _Map, legend: Legend) -> Terrain:
    reading = _read_layers(tiled, [], legend)
    if tiled.tilesets.missing and not legend:
        raise UnclearError(
            f"its tileset {show(tiled.tilesets.missing[0])}, which may mark the walls, is not beside it"
        )
    for layer in reading.unexplained:
        if not has_tiles(layer):
            raise UnclearError(f"the objects of {show(layer.path)} may be obstacles, or only name places")
    with_tiles = [layer for layer in tiled.layers if has_tiles(layer) and tiled.canvas.tiles(layer).any()]
    if not reading.found_marks and len(with_tiles) == 1:
        terrain = _read_layers(tiled, with_tiles, legend).terrain()
        if not legend and doubts.is_mostly_inside_out(terrain.kinds == WALL):
            raise UnclearError(
                "its tiles are one large area with an empty edge, so they may be floor or walls"
            )
        return terrain
    terrain = reading.terrain()
    for layer in reading.unexplained:
        if _SOUNDS_SOLID.search(layer.path) or not (terrain.kinds == WALL).any():
            raise UnclearError(f"nothing in it says whether the tiles of {show(layer.path)} are walls")
    return terrain


def read(document: Document, path: Path, layer: LayerLike | None, legend: Legend) -> Terrain:
    tiled = _Map(document, path.parent)
    chosen = [] if layer is None else choose(tiled.layers, layer)
    try:
        if legend.walls:
            terrain = _by_walls(tiled, chosen, legend)
        elif chosen:
            terrain = _read_layers(tiled, chosen, legend).terrain()
        else:
            terrain = _with_no_layer_named(tiled, legend)
        doubts.check_result(terrain, legend, str(path))
    except UnclearError as error:
        raise OptionsNeededError(
            str(error),
            f"{tiled.census()}. Name the layers that hold the walls with layer=[NAME, ...], or give tiles "
            f"and objects the property collides in Tiled. Tiles can be named too. "
            f"{doubts.how_to_name('TILE')}",
        ) from None
    return terrain
