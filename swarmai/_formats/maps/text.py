"""Maps with one character a cell: plain text, and Moving AI's format, which puts a header above it."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._kernels.grid.terrain import CHASM, FLOOR, MAX_SIDE, WALL, Terrain, to_numbers

from . import doubts
from .doubts import UnclearError
from .legend import Legend, all_floor, paint
from .lines import Line, check_width, filled_lines, take_rows

SYMBOLS = {
    symbol: kind
    for kind, symbols in ((FLOOR, ".GSgs"), (WALL, "#@OTot"), (CHASM, "~Ww"))
    for symbol in symbols
}
MARKERS = "SsGg"  # a start and a goal, which say nothing of what the numbers around them mean
_DIGITS = {"0": WALL} | dict.fromkeys("123456789", FLOOR)
_STATIONS = dict.fromkeys("Ee", FLOOR)  # the League of Robot Runners adds these to Moving AI's format
_PADDING = "\n"  # what short rows end in, since no row holds it

_HEADER_LINE = re.compile(r"\s*(type|height|width)\b[\s:=]*(.*)", re.IGNORECASE)


def _check_rows(rows: list[Line], source: str, width: int | None, symbols: Iterable[str] | None) -> None:
    """With no `width` the rows may differ, and with no `symbols` any will do."""
    other = re.compile(f"[^{re.escape(''.join(symbols))}]") if symbols else None
    for number, text in rows:
        where = f"{source}, line {number}"
        if other and (found := other.search(text, 0, MAX_SIDE + 1)):
            raise UnclearError(
                f"{where}, column {found.end()}: {found[0]!r} is not a cell; "
                'use "." for floor, "#" for a wall and "~" for a chasm'
            )
        check_width(where, len(text), width or len(text), can_pad=other is not None)


def _codes(rows: list[Line]) -> NDArray[Any]:
    """The code point of each cell."""
    width = max(len(row.text) for row in rows)
    text = "".join(row.text.ljust(width, _PADDING) for row in rows)
    encoding, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    return np.frombuffer(text.encode(encoding, "surrogatepass"), dtype).reshape(-1, width)


def _usual(codes: NDArray[Any], symbols: dict[str, int]) -> Terrain:
    """Other symbols are floor, until the legend names them."""
    kinds = np.array([symbols.get(chr(code), FLOOR) for code in range(128)], np.uint8)
    costly = (codes >= ord("2")) & (codes <= ord("9"))
    cost = np.where(costly, codes - ord("0"), 1.0) if costly.any() else None
    return Terrain(kinds[np.minimum(codes, 127)], cost)


def _read_rows(
    rows: list[Line], source: str, width: int | None, usual: dict[str, int], legend: Legend
) -> Terrain:
    """With no `width`, spaces are cells and short rows end in wall."""
    named = legend.symbols()
    _check_rows(rows, source, width, None if legend.walls else [*usual, *named])
    codes = _codes(rows)
    terrain = all_floor(codes.shape) if legend.walls else _usual(codes, usual)
    stated = np.zeros(codes.shape, bool)
    for symbol, meaning in named.items():
        terrain = paint(terrain, cells := codes == ord(symbol), meaning)
        stated |= cells & (not symbol.isspace())
    doubts.check_result(terrain, legend, source)
    if width is None:
        wall, padding = terrain.kinds != FLOOR, codes == ord(_PADDING)
        doubts.check_outside(wall, ~wall & ~padding, stated, source)
        terrain.kinds[padding] = WALL
    return terrain


def _without_indent(lines: Iterable[Line], source: str) -> list[Line]:
    rows = take_rows(lines, source)
    # Remove only the indent that all rows share, or a space that was meant as floor would shift its row.
    margin = min(len(text) - len(text.lstrip()) for _, text in rows)
    return [Line(number, text[margin:].rstrip()) for number, text in rows]


def read_plain(lines: Iterable[Line], source: str) -> Terrain:
    """Text by our own rules, which leaves no doubt."""
    rows = _without_indent(lines, source)
    return _read_rows(rows, source, len(rows[0].text), SYMBOLS | _DIGITS, Legend())


def _explained(rows: list[Line]) -> contextlib.AbstractContextManager[None]:
    cells = itertools.chain.from_iterable(row.text for row in rows)
    return doubts.explained(lambda: doubts.census(cells), "SYMBOL")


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


def _under_header(lines: Iterator[Line], source: str) -> list[Line]:
    width, height = _read_header(lines, source)
    rows = [Line(number, text.strip()) for number, text in itertools.islice(lines, height)]
    _check_rows(rows, source, width, None)
    if len(rows) < height:
        raise ValueError(f"{source} ends after {len(rows)} rows, but its header gives a height of {height}")
    if extra := next(lines, None):
        raise ValueError(f"{source}, line {extra.number}: a row beyond the header's height of {height}")
    return rows


def read_moving_ai(lines: Iterator[Line], source: str, legend: Legend) -> Terrain:
    rows = _under_header(lines, source)
    with _explained(rows):
        return _read_rows(rows, source, len(rows[0].text), SYMBOLS | _STATIONS, legend)


def has_header(line: str) -> bool:
    return _HEADER_LINE.match(line) is not None


def read(text: str, source: str) -> Terrain:
    first = next(filled_lines(text), None)
    if not (first and has_header(first.text)):
        return read_plain(filled_lines(text), source)
    rows = _under_header(filled_lines(text), source)
    return _read_rows(rows, source, len(rows[0].text), SYMBOLS | _STATIONS, Legend())


def _check_conventions(rows: list[Line], named: dict[str, float], source: str) -> None:
    found = {symbol for symbol in SYMBOLS | _DIGITS if any(symbol in row.text for row in rows)}
    doubts.check_symbols(found - named.keys(), source)
    if found <= {*_DIGITS, *MARKERS} and found & ({"0"} if named else {"0", "1"}):
        numbers = [int(symbol) for symbol in named if symbol in _DIGITS]
        doubts.check_numbers(_usual(_codes(rows), _DIGITS), numbers, source, whole=True)


def read_file(text: str, source: str, legend: Legend) -> Terrain:
    """Plain text that others may have written, by rules of their own."""
    named, rows = legend.symbols(), _without_indent(filled_lines(text), source)
    width: int | None = len(rows[0].text)
    if legend.walls or " " in named:
        rows, width = take_rows(filled_lines(text, spaces_count=True), source), None
    with _explained(rows):
        terrain = _read_rows(rows, source, width, SYMBOLS | _DIGITS, legend)
        if not legend.walls:
            _check_conventions(rows, named, source)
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
