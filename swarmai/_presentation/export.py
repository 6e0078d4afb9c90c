"""Tables of statistics as LaTeX and Markdown, with each estimate beside its interval."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmai._base.checks import integer, show

from .labels import column_label, level_name

_ESTIMATES = ("difference", "restricted_mean", "threshold", "incidence", "mean")
_IN_METRICS_UNIT = ("difference", "mean", "baseline_mean")
_P_VALUES = ("p", "p_adjusted")
_HEADERS = {
    "p_adjusted": "Adjusted p",
    "limit": "Limit (s)",
    "restricted_mean": "Restricted mean (s)",
    "median": "Median (s)",
    "time": "Time (s)",
} | {
    name: name.replace("_", " ").capitalize()
    for name in (
        *(*_ESTIMATES[2:], *_IN_METRICS_UNIT, "wins", "losses", "draws", "timeouts", "baseline", "metric"),
        *("effect_size", "dropped", "note", "rank", "rising", "low", "high"),
    )
}
_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {letter: "{" + letter + "}" for letter in "[]*-"}  # they would join a line's \\, or make a dash
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
_LATEX_NUMBERS = str.maketrans({"−": "$-$", "+": "$+$", "<": "$<$", "–": "--", "∞": r"$\infty$"})
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


class Column(NamedTuple):
    """The `entries` of a numeric column are our own writing, and all else may be a user's."""

    header: str
    entries: list[str]
    is_numeric: bool


def to_latex(table: pd.DataFrame, *, digits: int | None = None) -> str:
    r"""A table from `sw.stats` as a LaTeX tabular, with each interval in brackets after its estimate.

    It needs ``\usepackage{booktabs}``. Names are escaped, so they are set as the text that they are.

    Parameters
    ----------
    table : DataFrame
        What a function of `sw.stats` returned, or some of its rows and columns.
    digits : int, optional
        The decimals of each estimate. The default is enough for two digits of a typical interval's width.

    Examples
    --------
    >>> import swarmai as sw
    >>> matches = pd.DataFrame({"outcome": "win", "winner": ["red"] * 30 + ["blue"] * 10})
    >>> print(to_latex(sw.stats.summarize(matches, team="red")[["n", "win_rate", "win_low", "win_high"]]))
    \begin{tabular}{rr}
    \toprule
    n & Win rate (95\% CI) \\
    \midrule
    40 & 0.75 (0.60, 0.86) \\
    \bottomrule
    \end{tabular}
    """
    columns = _columns(table, digits)
    header, *rows = _rows(columns, lambda text: text.translate(_LATEX), _LATEX_NUMBERS)
    lines = [
        r"\begin{tabular}{" + "".join("r" if column.is_numeric else "l" for column in columns) + "}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def to_markdown(table: pd.DataFrame, *, digits: int | None = None) -> str:
    """A table from `sw.stats` as Markdown, with each interval in brackets after its estimate.

    Parameters
    ----------
    table, digits
        As for `to_latex`.

    Examples
    --------
    >>> import swarmai as sw
    >>> matches = pd.DataFrame({"outcome": "win", "winner": ["red"] * 30 + ["blue"] * 10})
    >>> print(to_markdown(sw.stats.summarize(matches, team="red")))
    |   n | Wins | Win rate (95% CI) | Losses | Draws | Timeouts |
    | --: | ---: | ----------------: | -----: | ----: | -------: |
    |  40 |   30 | 0.75 (0.60, 0.86) |     10 |     0 |        0 |
    """
    columns = _columns(table, digits)
    rows = _rows(columns, lambda text: _MARKDOWN.sub(r"\\\g<0>", text), {})
    widths = [max(3, *map(len, texts)) for texts in zip(*rows, strict=True)]
    sized = list(zip(columns, widths, strict=True))
    rows.insert(1, ["-" * (width - 1) + (":" if column.is_numeric else "-") for column, width in sized])
    layouts = [f"{'>' if column.is_numeric else '<'}{width}" for column, width in sized]
    return "\n".join("| " + " | ".join(map(format, row, layouts)) + " |" for row in rows)


def _rows(columns: list[Column], escape: Callable[[str], str], symbols: dict[int, str]) -> list[list[str]]:
    def as_text(text: str) -> str:
        return escape("".join(letter if letter.isprintable() else " " for letter in text).strip())

    written = [
        [as_text(header), *(entry.translate(symbols) if is_numeric else as_text(entry) for entry in entries)]
        for header, entries, is_numeric in columns
    ]
    return [list(row) for row in zip(*written, strict=True)]


def _columns(table: pd.DataFrame, digits: int | None) -> list[Column]:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"expected a table from sw.stats, such as that of summarize, not {show(table)}")
    digits = None if digits is None else integer("digits", digits, 0, 17)
    if any(name is not None for name in table.index.names):
        table = table.reset_index()
    table = table.rename(columns=str)
    if not table.columns.is_unique or not len(table.columns):
        raise ValueError("the table must have columns, each with its own name")
    squads, confidence = table.attrs.get("squads", []), table.attrs.get("confidence")
    interval = "CI" if confidence is None else f"{100 * confidence:g}% CI"
    bounds = _bounds(table)
    columns = []
    for name in table.columns:
        if any(name in pair for pair in bounds.values()) or _says_nothing(name, table):
            continue
        header = _header(name, table)
        if name in bounds:
            header = f"{header[:-1]}; {interval})" if header.endswith(")") else f"{header} ({interval})"
        is_numeric = table[name].dtype.kind in "iuf"
        if is_numeric:
            entries = _numbers(table, name, bounds, digits)
        elif name == "metric":
            entries = [column_label(str(metric), squads) for metric in table[name]]
        else:
            entries = [level_name(level) for level in table[name]]
        columns.append(Column(header, entries, is_numeric))
    return columns


def _only_metric(table: pd.DataFrame) -> str | None:
    """That of a comparison which has just one. It then heads the differences, and needs no column."""
    is_alone = {"metric", "difference"} <= {*table} and table["metric"].nunique(dropna=False) == 1
    return str(table["metric"].iloc[0]) if is_alone else None


def _says_nothing(name: str, table: pd.DataFrame) -> bool:
    if name == "dropped":
        return "difference" in table and bool((table[name] == 0).all())
    return name == "metric" and _only_metric(table) is not None


def _header(name: str, table: pd.DataFrame) -> str:
    squads = table.attrs.get("squads", [])
    if name == "mean" and "metric" in table.attrs:
        return column_label(table.attrs["metric"], squads)
    if name == "difference" and (metric := _only_metric(table)) is not None:
        label = column_label(metric, squads)
        return f"Difference in {label if label == metric else label[0].lower() + label[1:]}"
    if name.endswith("_n") and name[:-2] in table:
        return "n with a value"
    return _HEADERS.get(name) or column_label(name, squads)


def _bounds(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The columns that hold the interval of each estimate."""
    bounds = {name: (f"{name}_low", f"{name}_high") for name in table.columns}
    bounds["win_rate"] = ("win_low", "win_high")
    # In a comparison, the interval is the difference's even if that column has been left out.
    names = _ESTIMATES[:1] if "baseline_mean" in table or "compared" in table.attrs else _ESTIMATES
    bounds[next((name for name in names if name in table), "")] = ("low", "high")
    numeric = {name for name in table.columns if table[name].dtype.kind in "iuf"}
    return {name: pair for name, pair in bounds.items() if numeric >= {name, *pair}}


def _numbers(
    table: pd.DataFrame, name: str, bounds: dict[str, tuple[str, str]], digits: int | None
) -> list[str]:
    values = _floats(table[name])
    if name in _P_VALUES:
        return ["< 0.001" if p < 0.001 else _number(p, 3) for p in values]
    measured = "difference" if name in _IN_METRICS_UNIT and "difference" in bounds else name
    if measured not in bounds:
        if table[name].dtype.kind != "f":
            return ["–" if pd.isna(value) else str(value).replace("-", "−") for value in table[name]]
        # Rounding could make a factor's level equal to the next.
        if name in (*table.attrs.get("by", ()), "baseline"):
            return ["–" if math.isnan(value) else f"{value:.12g}".replace("-", "−") for value in values]
        decimals = 2 if name == "effect_size" else _decimals(np.abs(values), 3)
        return [_number(value, decimals if digits is None else digits) for value in values]
    low, high = (_floats(table[bound]) for bound in bounds[measured])
    places = np.full(len(table), digits or 0)
    if table[name].dtype.kind != "f":
        places[:] = 0
    elif digits is None:
        with np.errstate(invalid="ignore"):
            scales = np.where(high > low, high - low, np.abs(values))
        metrics = pd.factorize(table["metric"])[0] if "metric" in table else np.zeros(len(table))
        for metric in np.unique(metrics):
            places[metrics == metric] = _decimals(scales[metrics == metric], 2)
    entries = []
    for value, below, above, decimals in zip(values, low, high, places.tolist(), strict=True):
        value, below, above = (_number(one, decimals, name == "difference") for one in (value, below, above))
        entries.append(f"{value} ({below}, {above})" if name == measured and below != "–" else value)
    return entries


def _floats(column: "pd.Series[Any]") -> Any:
    return column.to_numpy(dtype=float, na_value=np.nan)


def _decimals(scales: Any, significant: int) -> int:
    """Enough to give the median of `scales` that many significant digits."""
    scales = scales[np.isfinite(scales) & (scales > 0)]
    return max(0, significant - 1 - math.floor(math.log10(np.median(scales)))) if len(scales) else 2


def _number(value: float, decimals: int, signed: bool = False) -> str:
    if math.isnan(value):
        return "–"
    text = f"{value:{'+' if signed and round(value, decimals) else ''}z.{decimals}f}"
    return text.replace("inf", "∞").replace("-", "−")
