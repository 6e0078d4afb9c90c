"""Tiled's two kinds of file, both as the plain data of its JSON format.

Tiled's libraries for Python open the tilesets, and decompress each layer whatever its size.
"""

import json
from typing import Any
from xml.parsers import expat

from swarmai._base.checks import show

Document = dict[str, Any]

_LAYERS = {"layer": "tilelayer", "group": "group", "objectgroup": "objectgroup", "imagelayer": "imagelayer"}
_MAX_DEPTH = 100


def from_json(text: str, source: str) -> Document:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} looks like JSON, but is not valid JSON ({error})") from None
    if not (isinstance(document, dict) and {"layers", "width", "height"} <= document.keys()):
        raise ValueError(f"{source}: This is JSON, but not a Tiled map; save its cells as CSV or text")
    return document


class _Builder:
    """Keeps the layers and their tiles, and passes over all else."""

    def __init__(self) -> None:
        self.document: Document = {}
        self._open: list[tuple[str, Document]] = []  # the tag is empty for what is passed over

    def start(self, tag: str, attributes: Document) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise ValueError("this XML is nested too deeply for a Tiled map")
        outer, parent = self._open[-1] if self._open else ("", {})
        if not self._open:
            if tag != "map" or not {"width", "height"} <= attributes.keys():
                raise ValueError(
                    f"This is XML, but not a Tiled map: it starts with {show(tag)}, not with a "
                    '"map" that has a width and a height. Save its cells as CSV or text'
                )
            self.document = attributes
        elif outer in ("map", "group") and tag in _LAYERS:
            attributes["type"] = _LAYERS[tag]
            parent["layers"].append(attributes)
        elif (outer, tag) == ("layer", "data"):
            parent.update(encoding=attributes.get("encoding"), compression=attributes.get("compression"))
            attributes = parent
        elif (outer, tag) == ("data", "chunk"):
            parent["chunks"].append(attributes)
        else:
            if outer in ("data", "chunk") and tag == "tile":
                parent["data"].append(attributes.get("gid", "0"))
            self._open.append(("", {}))
            return
        attributes.update(layers=[], chunks=[], data=[])
        self._open.append((tag, attributes))

    def text(self, text: str) -> None:
        tag, element = self._open[-1]
        if tag in ("data", "chunk") and not text.isspace():
            element["data"].append(text)

    def end(self, _: str) -> None:
        if self._open[-1][0] in ("data", "chunk"):
            layer = next(element for tag, element in reversed(self._open) if tag == "data")
            element = self._open[-1][1]
            element["data"] = ("" if layer["encoding"] else ",").join(element["data"])
        self._open.pop()


def _refuse_declarations(_name: str, _system: str | None, _public: str | None, has_own: int) -> None:
    if has_own:
        raise ValueError("This is XML, but not a Tiled map: it declares entities or types of its own")


def from_xml(text: str, source: str) -> Document:
    builder, parser = _Builder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_declarations
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.text
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise ValueError(f"{source} looks like XML, but is not valid XML ({error})") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    return builder.document
