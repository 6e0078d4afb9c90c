"""Maps with a delimiter between cells, as a spreadsheet, pandas or numpy.savetxt writes them."""

import csv
import functools
import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    to_numbers,
)

from . import doubts
from .doubts import UnclearError
from .legend import A_CHASM, A_WALL, Legend, all_floor, as_cell, paint
from .lines import Line, check_width, filled_lines, take_rows
from .text import MARKERS, SYMBOLS

_MAX_SHEET_COLUMNS = 4 * MAX_SIDE  # empty columns included
_KIND_VALUES = {WALL: A_WALL, FLOOR: 1.0, CHASM: A_CHASM}
_WORDS = {symbol: _KIND_VALUES[kind] for symbol, kind in SYMBOLS.items()}
_WORDS |= {"true": 1.0, "false": 0.0, "inf": 0.0, "infinity": 0.0}

_NUMBER = re.compile(r"\+?(?P<digits>(0|[1-9][0-9]*)([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}")
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])"? *', re.IGNORECASE)
_EMPTY_EDGE = re.compile(r"^[,;\t]|[,;\t]$", re.MULTILINE)
_FILL_CELLS = 'write 1 or "." for floor and 0 or "#" for a wall'
_CONTENT = re.compile(r'[^\s,;|"]')
# The sorts of cell, when walls are named. From _NAMED on, there is one for each entry of the legend.
_PADDING, _EMPTY, _NUMERIC, _SYMBOL, _WORD, _NAMED = range(6)

_Named = dict[str | float, float]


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


def _sort(cell: str, sorts: dict[str | float, int]) -> int:
    key = as_cell(cell)
    if key in sorts and key != "":
        return sorts[key]
    if isinstance(key, float):
        return _NUMERIC if np.isfinite(key) else _WORD
    return _WORD if len(key) > 1 else _SYMBOL if key else _EMPTY


def _sorter(named: _Named) -> Callable[[str], int]:
    sorts = {key: sort for sort, key in enumerate(named, _NAMED)}
    return functools.lru_cache(1024)(lambda cell: _sort(cell, sorts))


def _painted(terrain: Terrain, sorts: NDArray[Any], named: _Named) -> Terrain:
    for sort, (key, meaning) in enumerate(named.items(), _NAMED):
        terrain = paint(terrain, sorts == (_EMPTY if key == "" else sort), meaning)
    return terrain


def _without_margins(sorts: NDArray[Any], named: _Named) -> NDArray[Any]:
    """Empty rows and columns around the map go, unless empty cells are how the sheet shows floor."""
    inside = sorts[bounding_box(sorts > _EMPTY)]
    walls = [sort for sort, meaning in enumerate(named.values(), _NAMED) if meaning == A_WALL]
    return sorts if (inside == _EMPTY).any() or np.isin(inside, walls).all() else inside


def _refuse_headings(rows: list[Line], delimiter: str, source: str, walls: set[str | float]) -> None:
    """A title, a header, an index or a note would pass for floor."""
    top, inner = _split(rows[0], delimiter, source), set[str | float]()
    for row in rows[1:-1][:20] + rows[1:-1][-20:]:
        inner.update(map(as_cell, set(_split(row, delimiter, source))))
    for row in (rows[0], rows[-1]) if inner else ():
        keys = set(map(as_cell, _split(row, delimiter, source))) - {""}
        if not keys & (inner | walls) and any(isinstance(key, str) and len(key) > 1 for key in keys):
            raise ValueError(f"{source}, line {row.number}: this looks like a title, a header or a note")
    if len(rows) > 1 and len(top) > 1:
        left = [row.text.lstrip(" ").split(delimiter, 1)[0].strip('"') for row in rows]
        for what, cells in (("row", top), ("column", left)):
            _refuse_numbering(cells[not cells[0].strip() :], f"{source}, line {rows[0].number}", what)


def _read_sheet(text: str, source: str, legend: Legend) -> Terrain:
    """With `walls`, empty cells are floor like any others, and short rows end in wall."""
    filled, delimiter = _rows(text, source)
    lines = (row for row in filled_lines(text, spaces_count=True) if row.text.strip() or "\t" in row.text)
    named, found = legend.cells(), []
    sort, dtype = _sorter(named), np.min_scalar_type(_NAMED + len(named))
    for row in take_rows(itertools.filterfalse(_is_declaration, lines), source):
        cells = _split(row, delimiter, source, keep_empty=True)
        check_width(f"{source}, line {row.number}", len(cells), len(cells))
        found.append(np.fromiter(map(sort, cells), dtype))
    _refuse_headings(filled, delimiter, source, set(named))
    sorts = np.full((len(found), max(map(len, found))), _PADDING, dtype)
    for y, cells_found in enumerate(found):
        sorts[y, : len(cells_found)] = cells_found
    sorts = _without_margins(sorts, named)
    odd = (sorts == _WORD) | ((sorts == _EMPTY) & ("" not in named))
    if 0 < odd.sum() < (sorts == _NUMERIC).sum():
        raise UnclearError(f"{source}: cell {first_cell(odd)} has no finite number, unlike the others")
    terrain = _painted(all_floor(sorts.shape), sorts, named)
    doubts.check_result(terrain, legend, source)
    wall, padding = terrain.kinds != FLOOR, sorts == _PADDING
    doubts.check_outside(wall, ~wall & ~padding, sorts >= _NAMED, source)
    terrain.kinds[padding] = WALL
    return terrain


def _check_conventions(terrain: Terrain, words: set[str], named: _Named, source: str) -> None:
    """`terrain` is the usual reading, and `words` are the different cells that have a usual meaning."""
    doubts.check_symbols({word for word in words if as_cell(word) not in named}, source)
    numbers = words - set(MARKERS)
    keys = set(map(as_cell, numbers))
    if all(isinstance(key, float) and key < np.inf for key in keys) and (0 in keys or not named):
        doubts.check_numbers(terrain, named, source, whole=all(map(str.isdigit, numbers)))


def _read_cells(text: str, source: str, legend: Legend) -> Terrain:
    rows, delimiter = _rows(text, source)
    margin, named = _margin(rows, delimiter, source), legend.cells()
    if "" in named:
        raise UnclearError(f"{source}: a legend can name empty cells only together with walls=")
    top, first_column = _split(rows[0], delimiter, source)[margin:], []
    words: set[str] = set()

    @functools.lru_cache(1024)
    def value(cell: str) -> float:
        try:
            usual = _value(cell, delimiter)
        except ValueError:
            if as_cell(cell) not in named:
                raise
            return 1.0
        if len(words) < 1024 or not cell[-1:].isdigit():
            words.add(cell.strip())
        return usual

    cost = np.empty((len(rows), min(len(top), MAX_SIDE)))
    sort, sorts = _sorter(named), np.zeros(cost.shape, np.min_scalar_type(_NAMED + len(named)))
    for y, row in enumerate(rows):
        where, cells = f"{source}, line {row.number}", _split(row, delimiter, source)[margin:]
        values: list[float] = []
        try:
            values.extend(map(value, cells))
        except ValueError as error:
            raise UnclearError(f"{where}, column {margin + len(values) + 1}: {error}") from None
        check_width(where, len(cells), len(top), can_pad=True)
        cost[y] = values
        if named:
            sorts[y] = list(map(sort, cells))
        first_column += cells[:1]
    if min(cost.shape) > 1:
        _refuse_numbering(top, f"{source}, line {rows[0].number}", "row")
        _refuse_numbering(first_column, f"{source}, line {rows[0].number}", "column")
    terrain = Terrain(floor_of(cost), cost)
    if not terrain.kinds.any() and not named and _EMPTY_EDGE.search(text):
        raise UnclearError(f"{source} has no floor, but it has empty cells; {_FILL_CELLS}")
    terrain.kinds[cost == A_CHASM] = CHASM
    _check_conventions(terrain, words, named, source)
    terrain = _painted(terrain, sorts, named)
    doubts.check_result(terrain, legend, source)
    return terrain


def _census(text: str, source: str) -> str:
    rows, delimiter = _rows(text, source)
    cells = (cell for row in rows for cell in _split(row, delimiter, source))
    return doubts.census(as_cell(cell[:40]) for cell in cells)


def read(text: str, source: str, legend: Legend) -> Terrain:
    with doubts.explained(lambda: _census(text, source), "CELL"):
        return (_read_sheet if legend.walls else _read_cells)(text, source, legend)


def write(terrain: Terrain, delimiter: str) -> bytes:
    """Costs keep their decimal point, so that they never look like a header."""
    in_doubt = not (terrain.kinds == CHASM).any() and doubts.about_numbers(terrain, whole=False)
    lines, words = [], ("inf" if in_doubt else "0", "1", "~")
    for y, kinds in enumerate(terrain.kinds):
        cells = [words[kind] for kind in kinds.tolist()]
        if terrain.cost is not None:
            numbers = to_numbers(Terrain(kinds, terrain.cost[y])).tolist()
            cells = [cell if cell == "~" else repr(n) for cell, n in zip(cells, numbers, strict=True)]
        lines.append(f"{delimiter.join(cells)}\n".encode())
    return b"".join(lines)
