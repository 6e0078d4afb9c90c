"""Maps with a delimiter between cells, as a spreadsheet, pandas or numpy.savetxt writes them."""

import contextlib
import csv
import functools
import itertools
import re

import numpy as np
from numpy.typing import NDArray

from swarmai._base.warn import warn
from swarmai._kernels.grid.terrain import (
    CHASM,
    FLOOR,
    MAX_COST,
    MAX_SIDE,
    NUMBER_RULE,
    WALL,
    Terrain,
    bounding_box,
    first_cell,
    floor_of,
    from_walls,
    to_numbers,
)

from . import misreadings
from .lines import Line, check_width, filled_lines, take_rows
from .text import SYMBOLS
from .walls import UnclearCellError, Walls, plain

_MAX_SHEET_COLUMNS = 4 * MAX_SIDE  # empty columns included
_CHASM_VALUE = -1.0  # no file may spell it so
_KIND_VALUES = {WALL: 0.0, FLOOR: 1.0, CHASM: _CHASM_VALUE}
_WORDS = {symbol: _KIND_VALUES[kind] for symbol, kind in SYMBOLS.items()}
_WORDS |= {"true": 1.0, "false": 0.0, "inf": 0.0, "infinity": 0.0}

_NUMBER = re.compile(r"\+?(?P<digits>(0|[1-9][0-9]*)([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}")
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])"? *', re.IGNORECASE)
_EMPTY_EDGE = re.compile(r"^[,;\t]|[,;\t]$", re.MULTILINE)
_FILL_CELLS = 'write 1 or "." for floor and 0 or "#" for a wall'
_CONTENT = re.compile(r'[^\s,;|"]')
_PADDING, _EMPTY, _NAMED, _NUMERIC, _SYMBOL, _WORD = range(6)  # the sorts of cell, when walls are named


def is_table(line: str) -> bool:
    """Spaces count only between numbers: among symbols, they may have been meant as floor."""
    line = line.strip()
    return any(mark in line for mark in ",;\t") or (" " in line and line.startswith(tuple("0123456789i")))


def _value(cell: str, delimiter: str) -> float:
    word = cell.strip().lower()
    if word in _WORDS:
        return _WORDS[word]
    if not word:
        raise ValueError(
            f"an empty cell could be floor or a wall; {_FILL_CELLS}, and remove any header or index"
        )
    # Files with semicolons come from places that write a thousand as 1.000.
    if (match := _MAYBE_THOUSANDS.fullmatch(word)) and (match["mark"] == "," or delimiter == ";"):
        whole, rest = word.split(match["mark"])
        raise ValueError(f"{word!r} is ambiguous; write {whole}{rest} or {word}0")
    if match := _NUMBER.fullmatch(word):
        value = float(word.replace(",", "."))
        if value <= MAX_COST and (value > 0 or not match["digits"].strip("0.,")):
            return value
    raise ValueError(
        f'{cell.strip()[:40]!r} is not a cell; {NUMBER_RULE}, and "~" is a chasm. '
        "A map has no title, header row or notes"
    )


def _delimiter(line: str) -> str:
    for delimiter in "\t;,":
        if delimiter in line.strip():
            return delimiter
    return "\t" if "\t" in line else " " if " " in line.strip() else ","


def _split(line: Line, delimiter: str, source: str, *, keep_empty: bool = False) -> list[str]:
    """The cells up to the last one that holds anything, or enough of them to pass the size limit."""
    text = line.text if keep_empty else line.text.rstrip(delimiter + " \t\xa0")
    if delimiter == " ":
        return text.split(maxsplit=MAX_SIDE)
    if (count := text.count(delimiter)) > _MAX_SHEET_COLUMNS:  # before splitting takes time and memory
        check_width(f"{source}, line {line.number}", count, count)
    if '"' not in text:
        return text.split(delimiter)
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise ValueError(f"{source}, line {line.number}: the quotes are not valid CSV ({error})") from None
    while cells and not keep_empty and not cells[-1].strip():
        cells.pop()
    return cells


def _is_declaration(line: Line) -> bool:
    return _DECLARED_DELIMITER.fullmatch(line.text) is not None


def _rows(text: str, source: str) -> tuple[list[Line], str]:
    """The lines that hold cells, and their delimiter."""
    lines = (line for line in filled_lines(text) if _CONTENT.search(line.text))
    first = list(itertools.islice(lines, 1))
    if first and (declared := _DECLARED_DELIMITER.fullmatch(first[0].text)):
        return take_rows(lines, source), declared[1]
    rows = take_rows(itertools.chain(first, lines), source)
    return rows, _delimiter(rows[0].text)


def _margin(rows: list[Line], delimiter: str, source: str) -> int:
    """The number of empty columns on the left, since a map need not start in a sheet's first column."""
    margin = _MAX_SHEET_COLUMNS
    for row in rows:
        cells = _split(row, delimiter, source)[:margin]
        margin = next((k for k, cell in enumerate(cells) if cell.strip()), margin)
        if not margin:
            break
    return margin


def _refuse_numbering(cells: list[str], where: str, what: str) -> None:
    """Row or column numbers would otherwise pass for costs."""
    for start, enough in ((0, 3), (1, 5)):
        if len(cells) >= enough and all(cell.strip() == str(k) for k, cell in enumerate(cells, start)):
            raise ValueError(
                f"{where}: the first {what} counts {start}, {start + 1}, {start + 2}, … like a header or an "
                f"index; remove it, or write its first cell as {start}.0 if these are costs"
            )


def _key(cell: str) -> str | float:
    """A cell as `walls` is compared with it: 1, 1.0, "1,0" and TRUE are the same."""
    word = cell.strip()
    with contextlib.suppress(ValueError):
        number = float({"true": "1", "false": "0"}.get(word.lower(), word.replace(",", ".")))
        return "nan" if np.isnan(number) else number
    return word


def _wall_keys(walls: Walls) -> set[str | float]:
    """A string names a whole cell, such as "rock", or several symbols, such as "#%"."""
    keys = {_key(str(item)) for item in walls.items}
    return keys | {symbol for key in keys if isinstance(key, str) for symbol in key}


def _sort(cell: str, walls: set[str | float]) -> int:
    key = _key(cell)
    if key in walls:
        return _NAMED
    if isinstance(key, float):
        return _NUMERIC if np.isfinite(key) else _WORD
    return _WORD if len(key) > 1 else _SYMBOL if key else _EMPTY


def _without_margins(sorts: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Empty rows and columns around the map go, unless empty cells are how the sheet shows floor."""
    inside = sorts[bounding_box(sorts > _EMPTY)]
    return sorts if (inside == _EMPTY).any() or (inside == _NAMED).all() else inside


def _refuse_headings(rows: list[Line], delimiter: str, source: str, walls: set[str | float]) -> None:
    """A title, a header, an index or a note would pass for floor."""
    top, inner = _split(rows[0], delimiter, source), set[str | float]()
    for row in rows[1:-1][:20] + rows[1:-1][-20:]:
        inner.update(map(_key, set(_split(row, delimiter, source))))
    for row in (rows[0], rows[-1]) if inner else ():
        keys = set(map(_key, _split(row, delimiter, source))) - {""}
        if not keys & (inner | walls) and any(isinstance(key, str) and len(key) > 1 for key in keys):
            raise ValueError(f"{source}, line {row.number}: this looks like a title, a header or a note")
    if len(rows) > 1 and len(top) > 1:
        left = [row.text.lstrip(" ").split(delimiter, 1)[0].strip('"') for row in rows]
        for what, cells in (("row", top), ("column", left)):
            _refuse_numbering(cells[not cells[0].strip() :], f"{source}, line {rows[0].number}", what)


def _read_walls(text: str, source: str, walls: Walls) -> Terrain:
    """Empty cells are floor like any others, and short rows end in wall."""
    filled, delimiter = _rows(text, source)
    lines = (row for row in filled_lines(text, spaces_count=True) if row.text.strip() or "\t" in row.text)
    keys = _wall_keys(walls)
    sort = functools.lru_cache(1024)(lambda cell: _sort(cell, keys))
    found = []
    for row in take_rows(itertools.filterfalse(_is_declaration, lines), source):
        cells = _split(row, delimiter, source, keep_empty=True)
        check_width(f"{source}, line {row.number}", len(cells), len(cells))
        found.append(bytes(map(sort, cells)))
    _refuse_headings(filled, delimiter, source, keys)
    width = max(map(len, found))
    padded = b"".join(row.ljust(width, bytes([_PADDING])) for row in found)
    sorts = _without_margins(np.frombuffer(padded, np.uint8).reshape(-1, width))
    wall, floor = sorts == _NAMED, (sorts != _NAMED) & (sorts != _PADDING)
    odd = (sorts == _WORD) | (sorts == _EMPTY)
    if 0 < odd.sum() < (sorts == _NUMERIC).sum():
        warn(
            f"{source}: cell {first_cell(odd)} has no finite number, unlike the others, and is read as floor"
        )
    misreadings.check_named(wall, floor, walls, source)
    return from_walls(~floor)


def _check(terrain: Terrain, words: set[str], source: str) -> None:
    """`words` are the different cells of the file."""
    misreadings.check_symbols(words, source)
    keys = set(map(_key, words))
    if all(isinstance(key, float) and key < np.inf for key in keys):
        misreadings.check_numbers(terrain, source, whole=all(map(str.isdigit, words)))


def read(text: str, source: str, walls: Walls | None) -> Terrain:
    if walls:
        return _read_walls(text, source, walls)
    rows, delimiter = _rows(text, source)
    margin = _margin(rows, delimiter, source)
    top, first_column = _split(rows[0], delimiter, source)[margin:], []
    words: set[str] = set()

    @functools.lru_cache(1024)
    def value(cell: str) -> float:
        if len(words) < 1024 or not cell[-1:].isdigit():
            words.add(cell.strip())
        return _value(cell, delimiter)

    corner = _key(top[0][:40]) if top else ""
    guess = plain(corner) if isinstance(corner, float) and np.isfinite(corner) else corner or "#"
    cost = np.empty((len(rows), min(len(top), MAX_SIDE)))
    for y, row in enumerate(rows):
        where, cells = f"{source}, line {row.number}", _split(row, delimiter, source)[margin:]
        values: list[float] = []
        try:
            values.extend(map(value, cells))
        except ValueError as error:
            raise UnclearCellError(f"{where}, column {margin + len(values) + 1}: {error}", guess) from None
        check_width(where, len(cells), len(top), guess)
        cost[y] = values
        first_column += cells[:1]
    if min(cost.shape) > 1:
        _refuse_numbering(top, f"{source}, line {rows[0].number}", "row")
        _refuse_numbering(first_column, f"{source}, line {rows[0].number}", "column")
    kinds = floor_of(cost)
    if not kinds.any() and _EMPTY_EDGE.search(text):
        raise UnclearCellError(f"{source} has no floor, but it has empty cells; {_FILL_CELLS}", guess)
    kinds[cost == _CHASM_VALUE] = CHASM
    _check(Terrain(kinds, cost), words, source)
    return Terrain(kinds, cost)


def write(terrain: Terrain, delimiter: str) -> bytes:
    """Costs keep their decimal point, so that they never look like a header."""
    lines = []
    for y, kinds in enumerate(terrain.kinds):
        cells = ["01~"[kind] for kind in kinds.tolist()]
        if terrain.cost is not None:
            numbers = to_numbers(Terrain(kinds, terrain.cost[y])).tolist()
            cells = [cell if cell == "~" else repr(n) for cell, n in zip(cells, numbers, strict=True)]
        lines.append(f"{delimiter.join(cells)}\n".encode())
    return b"".join(lines)
