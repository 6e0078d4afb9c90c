"""Tiled's two kinds of file, both as the plain data of its JSON format.

Tiled's libraries for Python open the tilesets, and decompress each layer whatever its size.
"""

import json
import re
from typing import Any
from xml.etree import ElementTree

from swarmai._base.checks import show

Document = dict[str, Any]

_LAYERS = {"layer": "tilelayer", "group": "group", "objectgroup": "objectgroup", "imagelayer": "imagelayer"}
_MAX_TAGS = 5_000_000  # each takes some 300 bytes once it is parsed


def from_json(text: str, source: str) -> Document:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} looks like JSON, but is not valid JSON ({error})") from None
    if not (isinstance(document, dict) and {"layers", "width", "height"} <= document.keys()):
        raise ValueError(f"{source}: This is JSON, but not a Tiled map; save its cells as CSV or text")
    return document


def _tag(element: ElementTree.Element) -> str:
    """Without any namespace."""
    return element.tag.rpartition("}")[2]


def _tiles(element: ElementTree.Element) -> str:
    """The oldest format has an element for each tile, and the others have text."""
    return ",".join(tile.get("gid", "0") for tile in element.iterfind("{*}tile")) or element.text or ""


def _layer(element: ElementTree.Element) -> Document:
    """A map, a group or a layer, with the layers or the tiles that it holds."""
    layer: Document = {**element.attrib, "type": _LAYERS.get(_tag(element))}
    layer["layers"] = [_layer(child) for child in element if _tag(child) in _LAYERS]
    if (data := element.find("{*}data")) is not None:
        layer.update(encoding=data.get("encoding"), compression=data.get("compression"), data=_tiles(data))
        layer["chunks"] = [chunk.attrib | {"data": _tiles(chunk)} for chunk in data.iterfind("{*}chunk")]
    return layer


def from_xml(text: str, source: str) -> Document:
    if re.search("<!(ENTITY|ATTLIST)", text):  # these can make a small file expand without bound
        raise ValueError(
            f"{source}: This is XML, but not a Tiled map: it declares entities or types of its own"
        )
    if text.count("<") > _MAX_TAGS:
        raise ValueError(
            f"{source} has over {_MAX_TAGS:,} XML tags; set its tile layer format to CSV or Base64"
        )
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"{source} looks like XML, but is not valid XML ({error})") from None
    if _tag(root) != "map" or not {"width", "height"} <= root.attrib.keys():
        raise ValueError(
            f"{source}: This is XML, but not a Tiled map: it starts with {show(_tag(root))}, not with a "
            '"map" that has a width and a height. Save its cells as CSV or text'
        )
    try:
        return _layer(root)
    except RecursionError:
        raise ValueError(f"{source}: this XML is nested too deeply for a Tiled map") from None
