"""Tiled's two kinds of file, both as the plain data of its JSON format."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from swarmai._base.checks import show
from swarmai._base.files import read_text

Document = dict[str, Any]

_LAYERS = {"layer": "tilelayer", "group": "group", "objectgroup": "objectgroup", "imagelayer": "imagelayer"}
_MAX_TAGS = 5_000_000  # each takes some 300 bytes once it is parsed
_MAX_PART_BYTES = 16 << 20


def whole(element: Document, key: str) -> int:
    value = element.get(key)
    if not (isinstance(value, int | str) and re.fullmatch("-?[0-9]{1,18}", str(value).strip())):
        raise ValueError(f"{key} must be a whole number, not {show(value)}")
    return int(value)


def real(element: Document, key: str, *, limit: float = 1e9) -> float:
    """0 if it is not stated."""
    value = element.get(key, 0)
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if abs(number := float(value)) <= limit:
            return number
    raise ValueError(f"{key} must be a number up to {limit:g}, not {show(value)}")


def children(element: Document, key: str) -> list[Document]:
    found = element.get(key, [])
    if not (isinstance(found, list) and all(isinstance(child, dict) for child in found)):
        raise ValueError(f"{key} must be a list of objects, not {show(found)}")
    return found


def properties(element: Document) -> Document:
    """By their names in lower case. Before Tiled 1.2, JSON had them by name already."""
    stated = element.get("properties")
    if not isinstance(stated, dict):
        stated = {str(it.get("name")): it.get("value") for it in children(element, "properties")}
    return {name.lower(): value for name, value in stated.items()}


def _parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} looks like JSON, but is not valid JSON ({error})") from None


def from_json(text: str, source: str) -> Document:
    document = _parse_json(text, source)
    if not (isinstance(document, dict) and {"layers", "width", "height"} <= document.keys()):
        raise ValueError(f"{source}: This is JSON, but not a Tiled map; save its cells as CSV or text")
    return document


def _tag(element: ElementTree.Element) -> str:
    """Without any namespace."""
    return element.tag.rpartition("}")[2]


def _tiles(element: ElementTree.Element) -> str:
    """The oldest format has an element for each tile, and the others have text."""
    return ",".join(tile.get("gid", "0") for tile in element.iterfind("{*}tile")) or element.text or ""


def _plain(element: ElementTree.Element) -> Document:
    """The attributes and the properties."""
    return {
        **element.attrib,
        "properties": [it.attrib for it in element.iterfind("{*}properties/{*}property")],
    }


def _object(element: ElementTree.Element) -> Document:
    item = _plain(element)
    for child in element:
        if (tag := _tag(child)) in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            item[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag in ("ellipse", "point", "text"):
            item[tag] = True
    return item


def _tileset(element: ElementTree.Element) -> Document:
    tiles = []
    for child in element.iterfind("{*}tile"):
        tiles.append(tile := _plain(child))
        if (image := child.find("{*}image")) is not None:
            tile.update({f"image{side}": image.get(side, 0) for side in ("width", "height")})
        tile["objectgroup"] = {"objects": list(map(_object, child.iterfind("{*}objectgroup/{*}object")))}
    return {**element.attrib, "tiles": tiles}


def _layer(element: ElementTree.Element) -> Document:
    """A map, a group or a layer, with all that it holds."""
    layer = _plain(element) | {"type": _LAYERS.get(_tag(element))}
    layer["layers"] = [_layer(child) for child in element if _tag(child) in _LAYERS]
    layer["tilesets"] = list(map(_tileset, element.iterfind("{*}tileset")))
    layer["objects"] = list(map(_object, element.iterfind("{*}object")))
    if (data := element.find("{*}data")) is not None:
        layer.update(encoding=data.get("encoding"), compression=data.get("compression"), data=_tiles(data))
        layer["chunks"] = [chunk.attrib | {"data": _tiles(chunk)} for chunk in data.iterfind("{*}chunk")]
    return layer


def _parse_xml(text: str, source: str) -> ElementTree.Element:
    if re.search("<!(ENTITY|ATTLIST)", text):  # these can make a small file expand without bound
        raise ValueError(
            f"{source}: This is XML, but not a Tiled map: it declares entities or types of its own"
        )
    if text.count("<") > _MAX_TAGS:
        raise ValueError(
            f"{source} has over {_MAX_TAGS:,} XML tags; set its tile layer format to CSV or Base64"
        )
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"{source} looks like XML, but is not valid XML ({error})") from None


def from_xml(text: str, source: str) -> Document:
    root = _parse_xml(text, source)
    if _tag(root) != "map" or not {"width", "height"} <= root.attrib.keys():
        raise ValueError(
            f"{source}: This is XML, but not a Tiled map: it starts with {show(_tag(root))}, not with a "
            '"map" that has a width and a height. Save its cells as CSV or text'
        )
    try:
        return _layer(root)
    except RecursionError:
        raise ValueError(f"{source}: this XML is nested too deeply for a Tiled map") from None


def read_part(path: Path) -> Document:
    """A tileset or an object's template, in a file of its own."""
    text = read_text(path, max_bytes=_MAX_PART_BYTES)
    if not text.lstrip().startswith("<"):
        if isinstance(document := _parse_json(text, str(path)), dict):
            return document
    elif _tag(root := _parse_xml(text, str(path))) == "tileset":
        return _tileset(root)
    elif (item := root.find("{*}object")) is not None:
        return {"object": _object(item), "tileset": next(map(_tileset, root.iterfind("{*}tileset")), None)}
    raise ValueError(f"{path} is neither a tileset nor a template")
