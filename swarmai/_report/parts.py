"""The figures and tables that a report's template lays out."""

import base64
import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..plot._style import level_name

_STYLE = {
    "font.size": 10.5,
    "figure.subplot.left": 0.15,
    "figure.subplot.right": 0.98,
    "figure.subplot.bottom": 0.14,
    "figure.subplot.top": 0.92,
    "axes.edgecolor": "#8b8f98",
    "xtick.color": "#444444",
    "ytick.color": "#444444",
    "svg.fonttype": "none",  # the browser sets the text, so any script shows and the file stays small
    "svg.hashsalt": "swarmai",
}


class Picture(NamedTuple):
    address: str
    title: str
    caption: str


class TextTable(NamedTuple):
    """`labels` is the number of leading columns that name a row."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


def picture(draw: Callable[[Axes], object], title: str, caption: str = "", *, fit: bool = True) -> Picture:
    """What `draw` puts on fresh axes, as an image small enough to stay legible on a phone.

    Fitting the margins to the labels takes most of the time, so a chart with short labels can go without.
    """
    file = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(5, 3.5), layout="constrained" if fit else None)
        draw(figure.add_subplot())
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return Picture("data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode(), title, caption)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def fixed(value: float, digits: int = 1, *, signed: bool = False) -> str:
    if math.isnan(value):
        return "–"
    return f"{value:{'+' if signed else ''}z,.{digits}f}".replace("-", "−")


def percent(share: float) -> str:
    """A whole percentage, unless that would round to 0% or 100% without being so."""
    return "–" if math.isnan(share) else f"{share:.{int(0 < min(share, 1 - share) < 0.01)}%}"


def with_interval(value: float, low: float, high: float, form: Callable[[float], str]) -> str:
    return form(value) + ("" if math.isnan(low) else f" ({form(low)}\u00a0to\u00a0{form(high)})")


def points(difference: float) -> str:
    """A difference between two shares, in percentage points."""
    return fixed(100 * difference, signed=True)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else fixed(p, 3 if p < 0.1 else 2)


def summary_table(summary: pd.DataFrame, by: Sequence[str]) -> TextTable:
    """The result of `stats.summarize`."""
    counts = ["n", "wins", "losses", "draws", "timeouts"]
    rows = [
        [
            *(level_name(row[name]) for name in by),
            with_interval(row["win_rate"], row["win_low"], row["win_high"], percent),
            *(f"{row[name]:,}" for name in counts),
        ]
        for row in summary.to_dict("records")
    ]
    return TextTable([*by, "win rate", "matches", *counts[1:]], rows, len(by))


def comparison_table(comparison: pd.DataFrame, by: Sequence[str]) -> TextTable:
    """The result of `stats.compare` for win rates."""
    rows = [
        [
            *(level_name(row[name]) for name in by),
            with_interval(row["difference"], row["low"], row["high"], points),
            p_value(row["p_adjusted"]),
            fixed(row["effect_size"], 2, signed=True),
            f"{row['n']:,}" + (f" ({row['dropped']:,} incomplete)" if row["dropped"] else ""),
        ]
        for row in comparison.to_dict("records")
    ]
    return TextTable([*by, "difference in points", "adjusted p", "Cohen's h", "pairs"], rows, len(by))
