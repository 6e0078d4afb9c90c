"""The lines of a text that are not blank, with their numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .terrain import MAX_SIDE

_INK = re.compile(r"\S")


class Line(NamedTuple):
    number: int
    text: str


def filled_lines(text: str) -> Iterator[Line]:
    """Lazy, so that a reader can refuse a huge text without splitting all of it."""
    number, done = 1, 0
    while ink := _INK.search(text, done):
        start = text.rfind("\n", 0, ink.start()) + 1
        number += text.count("\n", done, start)
        done = text.find("\n", start)
        if done < 0:
            done = len(text)
        yield Line(number, text[start:done])


def check_row(where: str, index: int, width: int, expected: int) -> None:
    """Refuses a row that passes the size limit, or is not as wide as the map."""
    if index >= MAX_SIDE:
        raise ValueError(f"{where}: a map has at most {MAX_SIDE:,} rows, and this is one more")
    if width > MAX_SIDE:
        raise ValueError(f"{where}: a map has at most {MAX_SIDE:,} cells a side, and this row has more")
    if width != expected:
        raise ValueError(f"{where}: this row has {width} cells, but the map is {expected} wide")
