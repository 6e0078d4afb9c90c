"""Maps with one character a cell: plain text, and Moving AI's format, which puts a header above it."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from swarmai._kernels.grid.terrain import CHASM, FLOOR, MAX_SIDE, WALL, Terrain, from_walls, to_numbers

from . import misreadings
from .lines import Line, check_width, filled_lines, take_rows
from .walls import UnclearCellError, Walls

SYMBOLS = {
    symbol: kind
    for kind, symbols in ((FLOOR, ".GSgs"), (WALL, "#@OTot"), (CHASM, "~Ww"))
    for symbol in symbols
}
_DIGITS = {"0": WALL} | dict.fromkeys("123456789", FLOOR)
_STATIONS = dict.fromkeys("Ee", FLOOR)  # the League of Robot Runners adds these to Moving AI's format
_UNKNOWN = 255

_HEADER_LINE = re.compile(r"\s*(type|height|width)\b[\s:=]*(.*)", re.IGNORECASE)


def _lookup(symbols: dict[str, int]) -> bytes:
    return bytes(symbols.get(chr(code), _UNKNOWN) for code in range(256))


def _likely_wall(rows: list[Line]) -> str:
    """The commonest symbol of the first and last rows that could be a wall."""
    ends = re.sub(r"[\s.]", "", "".join(row.text[:MAX_SIDE] for row in rows[:1] + rows[-1:]))
    return collections.Counter(ends or "#").most_common(1)[0][0]


def _read_walls(rows: list[Line], source: str, walls: Walls) -> Terrain:
    """Every character is a cell, and short rows end in wall."""
    codes = [ord(symbol) for symbol in walls.symbols()]
    widest = max(rows, key=lambda row: len(row.text))
    check_width(f"{source}, line {widest.number}", len(widest.text), len(widest.text))
    wall, floor = np.zeros((2, len(rows), len(widest.text)), bool)
    for y, (_, text) in enumerate(rows):
        found = np.isin(np.frombuffer(text.encode("utf-32-le"), "<u4"), codes)
        wall[y, : len(text)], floor[y, : len(text)] = found, ~found
    misreadings.check_named(wall, floor, walls, source)
    return from_walls(~floor)


def _read_rows(rows: list[Line], source: str, width: int, *, digits: bool) -> Terrain:
    lookup = _lookup(SYMBOLS | (_DIGITS if digits else _STATIONS))
    kinds, codes = bytearray(), bytearray()
    guess = _likely_wall(rows)
    for number, text in rows:
        where = f"{source}, line {number}"
        row = text[: MAX_SIDE + 1].encode("ascii", "replace")
        kinds += row.translate(lookup)
        if (unknown := kinds.find(_UNKNOWN, len(codes))) >= 0:
            column = unknown - len(codes)
            raise UnclearCellError(
                f"{where}, column {column + 1}: {text[column]!r} is not a cell; "
                'use "." for floor, "#" for a wall and "~" for a chasm',
                guess,
            )
        check_width(where, len(text), width, guess if digits else None)
        codes += row
    characters = np.frombuffer(codes, np.uint8).reshape(-1, width)
    costly = (characters >= ord("2")) & (characters <= ord("9"))
    cost = np.where(costly, characters - ord("0"), 1.0) if costly.any() else None
    return Terrain(np.frombuffer(kinds, np.uint8).reshape(-1, width), cost)


def read_plain(lines: Iterable[Line], source: str) -> Terrain:
    rows = take_rows(lines, source)
    # Remove only the indent that all rows share, or a space that was meant as floor would shift its row.
    margin = min(len(text) - len(text.lstrip()) for _, text in rows)
    rows = [Line(number, text[margin:].rstrip()) for number, text in rows]
    return _read_rows(rows, source, len(rows[0].text), digits=True)


def _read_header(lines: Iterator[Line], source: str) -> tuple[int, int]:
    """The width and height. Leaves `lines` at the first row."""
    size: dict[str, int] = {}
    seen: set[str] = set()
    for number, text in lines:
        where = f"{source}, line {number}"
        if text.strip().lower() == "map":
            if missing := {"height", "width"} - seen:
                raise ValueError(f"{where}: the header above gives no {min(missing)}")
            return size["width"], size["height"]
        if not (match := _HEADER_LINE.match(text)):
            raise ValueError(f'{where}: expected "type", "height", "width" or "map", not {text[:40]!r}')
        key, value = match[1].lower(), match[2].strip()
        if key in seen:
            raise ValueError(f"{where}: the header gives {key} twice")
        seen.add(key)
        if key == "type":
            if value.lower() not in ("octile", "tile"):
                raise ValueError(f'{where}: the type must be "octile", not {value[:40]!r}')
        elif re.fullmatch("[0-9]{1,18}", value) and 1 <= int(value) <= MAX_SIDE:
            size[key] = int(value)
        else:
            raise ValueError(f"{where}: {key} must be from 1 to {MAX_SIDE:,} cells, not {value[:40]!r}")
    raise ValueError(f'{source} ends inside its header, before the line "map"')


def read_moving_ai(lines: Iterator[Line], source: str, walls: Walls | None = None) -> Terrain:
    width, height = _read_header(lines, source)
    rows = [Line(number, text.strip()) for number, text in itertools.islice(lines, height)]
    if walls and rows:
        for number, text in rows:
            check_width(f"{source}, line {number}", len(text), width)
        terrain = _read_walls(rows, source, walls)
    else:
        terrain = _read_rows(rows, source, width, digits=False)
    if len(rows) < height:
        raise ValueError(f"{source} ends after {len(rows)} rows, but its header gives a height of {height}")
    if extra := next(lines, None):
        raise ValueError(f"{source}, line {extra.number}: a row beyond the header's height of {height}")
    return terrain


def has_header(line: str) -> bool:
    return _HEADER_LINE.match(line) is not None


def read(text: str, source: str) -> Terrain:
    first = next(filled_lines(text), None)
    reader = read_moving_ai if first and has_header(first.text) else read_plain
    return reader(filled_lines(text), source)


def read_file(text: str, source: str, walls: Walls | None) -> Terrain:
    """Plain text that others may have written, by rules of their own."""
    if walls:
        take_rows(filled_lines(text), source)  # spaces alone are no map
        return _read_walls(take_rows(filled_lines(text, spaces_count=True), source), source, walls)
    terrain = read_plain(filled_lines(text), source)
    symbols = {symbol for symbol in SYMBOLS | _DIGITS if symbol in text}
    misreadings.check_symbols(symbols, source)
    if symbols <= _DIGITS.keys() and symbols & {"0", "1"}:
        misreadings.check_numbers(terrain, source, whole=True)
    return terrain


def _spell(kinds: NDArray[np.uint8], symbols: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(symbols, np.uint8)[kinds]


def _join(characters: NDArray[np.uint8]) -> bytes:
    return b"".join(row.tobytes() + b"\n" for row in characters)


def to_rows(kinds: NDArray[np.uint8]) -> list[str]:
    return _join(_spell(kinds, b"#.~")).decode().split()


def write_plain(terrain: Terrain) -> bytes:
    characters = _spell(terrain.kinds, b"#.~")
    if terrain.cost is not None:
        numbers = to_numbers(terrain)
        if ((numbers > 9) | (numbers != np.floor(numbers))).any():
            raise ValueError("a text map holds only whole costs from 1 to 9")
        characters[numbers > 1] = numbers[numbers > 1] + ord("0")
    return _join(characters)


def write_moving_ai(terrain: Terrain) -> bytes:
    if terrain.cost is not None:
        raise ValueError("a Moving AI map holds no costs")
    header = "type octile\nheight {}\nwidth {}\nmap\n".format(*terrain.kinds.shape)
    return header.encode() + _join(_spell(terrain.kinds, b"@.W"))
