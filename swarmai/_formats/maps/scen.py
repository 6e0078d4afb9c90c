"""Moving AI's .scen files: lists of start and goal cells, with the length of the best route."""

import math
import re
from typing import TYPE_CHECKING

from swarmai._base.files import PathLike, as_path, read_text

from .lines import filled_lines

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("bucket", "map", "width", "height", "start_x", "start_y", "goal_x", "goal_y", "length")
_TYPES = dict.fromkeys(_COLUMNS, "int64") | {"map": "str", "length": "float64"}
_WHOLE = re.compile(r"[0-9]{1,18}")
_LENGTH = re.compile(r"[0-9]+(\.[0-9]*)?(e[+-]?[0-9]+)?", re.IGNORECASE)


def _fields(line: str) -> list[str]:
    """The map's name may hold spaces, so the other fields are counted from the two ends."""
    head, *numbers = line.rsplit(maxsplit=7)
    fields = [*head.split(maxsplit=1), *numbers]
    # A name that ends in a tab and more, or in a number, has swallowed a field too many.
    if len(fields) != len(_COLUMNS) or "\t" in fields[1]:
        return []
    name = fields[1].rsplit(maxsplit=1)
    return [] if len(name) > 1 and "\t" not in line and _LENGTH.fullmatch(name[1]) else fields


def _row(line: str, where: str) -> list[object]:
    if not (fields := _fields(line)):
        raise ValueError(
            f"{where}: expected 9 fields with tabs or spaces between them ({' '.join(_COLUMNS)}), "
            f"not {line[:80]!r}"
        )
    bucket, name, *cells, length = fields
    for column, field in zip(_COLUMNS[:-1], fields, strict=False):
        if column != "map" and not _WHOLE.fullmatch(field):
            raise ValueError(f"{where}: {column} must be a whole number from 0 up, not {field[:40]!r}")
    if not _LENGTH.fullmatch(length) or math.isinf(float(length)):
        raise ValueError(f"{where}: length must be a number such as 3.41421, not {length[:40]!r}")
    return [int(bucket), name, *map(int, cells), float(length)]


def read_scen(path: PathLike) -> "pd.DataFrame":
    """Read a Moving AI .scen file of path-finding problems.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    pandas.DataFrame
        A row for each problem, with the columns ``bucket``, ``map``, ``width``, ``height``, ``start_x``,
        ``start_y``, ``goal_x``, ``goal_y`` and ``length``, the cost of the best 8-connected route.
        ``map`` is only a label: published files do not always name their own map.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "city.map.scen")
    ...     _ = path.write_text("version 1\\n1 city.map 48 36 0 0 5 0 5.0\\n")
    ...     problems = read_scen(path)
    >>> problems[["goal_x", "goal_y", "length"]]
       goal_x  goal_y  length
    0       5       0     5.0
    """
    import pandas as pd

    path = as_path(path)
    lines = filled_lines(read_text(path))
    number, first = next(lines, (1, ""))
    if not re.fullmatch(r"version\s+1(\.0+)?", first.strip(), re.IGNORECASE):
        raise ValueError(f'{path}, line {number}: a .scen file starts with "version 1", not {first[:40]!r}')
    rows = [_row(text.strip(), f"{path}, line {number}") for number, text in lines]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_TYPES)
