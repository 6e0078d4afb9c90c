"""The lines of a text that are not blank, with their numbers."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from swarmai._kernels.grid.terrain import MAX_SIDE

from .doubts import UnclearError

_INK = re.compile(r"\S")
_INK_OR_SPACE = re.compile(r"[^\n]")


class Line(NamedTuple):
    number: int
    text: str


def filled_lines(text: str, *, spaces_count: bool = False) -> Iterator[Line]:
    """Lazy, so that a reader can refuse a huge text without splitting all of it."""
    number, done = 1, 0
    while ink := (_INK_OR_SPACE if spaces_count else _INK).search(text, done):
        start = text.rfind("\n", 0, ink.start()) + 1
        number += text.count("\n", done, start)
        done = text.find("\n", start)
        if done < 0:
            done = len(text)
        yield Line(number, text[start:done])


def take_rows(lines: Iterable[Line], source: str) -> list[Line]:
    """All the lines, unless there are none or too many."""
    rows = list(itertools.islice(lines, MAX_SIDE + 1))
    if not rows:
        raise ValueError(f"{source} is empty; a map needs at least one cell")
    if len(rows) > MAX_SIDE:
        raise ValueError(f"{source}, line {rows[-1].number}: a row beyond the limit of {MAX_SIDE:,} a side")
    return rows


def check_width(where: str, width: int, expected: int, *, can_pad: bool = False) -> None:
    """`can_pad` says that an option would pad the row."""
    if width > MAX_SIDE:
        raise ValueError(f"{where}: a map has at most {MAX_SIDE:,} cells a side, and this row has more")
    if width != expected:
        problem = f"{where}: this row has {width} cells, but the map is {expected} wide"
        raise UnclearError(problem) if can_pad else ValueError(problem)
