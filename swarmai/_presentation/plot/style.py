"""What all plots share: axes, labels, legends and the look of a series."""

import functools
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import ScaledTranslation

from swarmai._base.checks import show
from swarmai._base.colors import squad_colors
from swarmai._presentation.labels import column_label, level_name
from swarmai._statistics.matches import group_numbers

MUTED = "#5b6068"
GRID = "#e4e4e4"

_MARKERS = "os^Dv<>P"
_DASHES = ("-", "--", ":", "-.")
_COLUMN_WIDTH = 230  # points: legends and notes fit a journal's column, also if the figure shrinks later
_NOTE_WIDTH = 44

Looks = Mapping[str, tuple[str, str, str]]
"""For levels that are not to be shown as they are, a label, a colour and a marker."""


class Series(NamedTuple):
    rows: pd.DataFrame
    label: str
    color: str
    marker: str
    dash: str


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0)) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # chooses a backend, which a caller with axes does not need

        ax = pyplot.subplots(figsize=size, layout="compressed")[1]
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be Matplotlib axes or None, not {show(ax)}")
    # Matplotlib has no font type for one figure alone, and its global one is the user's to set.
    if (figure := ax.get_figure(root=True)) is not None:
        vars(figure).setdefault("savefig", functools.partial(_save_with_truetype, figure))
    return ax


def _save_with_truetype(figure: Figure, fname: Any, **options: Any) -> None:
    """Many journals refuse Matplotlib's default Type 3 fonts."""
    # PdfPages embeds its fonts only when it closes, and a page written for another type would be garbled.
    is_page = hasattr(fname, "savefig")
    with matplotlib.rc_context({} if is_page else {"pdf.fonttype": 42, "ps.fonttype": 42}):
        type(figure).savefig(figure, fname, **options)


def plain(value: object, width: int = 60) -> str:
    """A label that Matplotlib shows as it is, rather than as mathematics."""
    text = "".join(letter if letter.isprintable() else " " for letter in level_name(value)).strip()
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[-(width // 2 - 1) :]}"
    return text.replace("$", r"\$")


def axis_label(name: str, squads: Sequence[str], team: str | None = None) -> str:
    """What an axis or a legend calls a column."""
    return plain(column_label(name, squads, team))


def is_numeric(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "iuf" and not column.isna().any()


def series(frame: pd.DataFrame, by: Sequence[str], looks: Looks | None = None) -> Iterator[Series]:
    """The groups of a frame. One column, a strategy by choice, sets the colour, and the rest the dashes."""
    ranks = {name: (not name.endswith("strategy"), is_numeric(frame[name])) for name in by}
    leading = sorted(by, key=ranks.__getitem__)
    hues, dashes, groups = (group_numbers(frame, names) for names in (leading[:1], leading[1:], by))
    colors = _colors(frame[leading[0]].drop_duplicates()) if by else ["#333333"]
    for group in range(groups.max() + 1):
        rows, first = frame[groups == group], int(np.argmax(groups == group))
        label = ", ".join(plain(rows[name].iloc[0], 30) for name in by)
        shape = dashes[first] if len(by) > 1 else hues[first]
        color, marker = colors[hues[first]], _MARKERS[shape % len(_MARKERS)]
        if looks and label in looks:
            label, color, marker = looks[label]
        yield Series(rows, label, color, marker, _DASHES[dashes[first] % len(_DASHES)])


def _colors(levels: "pd.Series[Any]") -> list[str]:
    """Shades for levels that have an order. A name gets the colour that a strategy of that name has."""
    if is_numeric(levels) or pd.api.types.infer_dtype(levels, skipna=False) == "boolean":
        shades = 0.85 * (levels.rank().to_numpy() - 1) / max(1, len(levels) - 1)
        return [to_hex(color) for color in matplotlib.colormaps["viridis"](shades)]
    return squad_colors([str(level) for level in levels])


def finish_chart(ax: Axes, handles: Sequence[Artist], by: Sequence[str], squads: Sequence[str] = ()) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color=GRID, linewidth=0.8)
    ax.set_axisbelow(True)
    if by:
        _legend_below(
            ax, handles, textwrap.fill(", ".join(axis_label(name, squads) for name in by), _NOTE_WIDTH)
        )


def _legend_below(ax: Axes, handles: Sequence[Artist], title: str) -> None:
    """Under the x axis and its label, where it hides neither data nor a title."""
    figure, labels = ax.figure, [str(handle.get_label()) for handle in handles]
    axis = ax.xaxis.get_tightbbox()
    drop = 0 if axis is None else (ax.bbox.y0 - axis.y0) / figure.dpi
    entry = FontProperties(size="small").get_size_in_points() * (3.2 + 0.55 * max(map(len, labels)))
    rows = -(-len(labels) // max(1, int(min(_COLUMN_WIDTH, 72 * ax.bbox.width / figure.dpi) / entry)))
    ax.legend(
        handles,
        labels,
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop, figure.dpi_scale_trans),
        ncols=-(-len(labels) // rows),
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        columnspacing=1,
        handlelength=1.8,
        handletextpad=0.4,
        labelspacing=0.3,
        borderpad=0,
    )


def make_room_for_legend(ax: Axes) -> None:
    """A figure without a layout engine would cut the legend off, so there the axes give way to it."""
    legend, figure, place = ax.get_legend(), ax.get_figure(root=True), ax.get_subplotspec()
    if legend is None or figure is None or place is None or figure.get_layout_engine() is not None:
        return
    left, bottom, width, height = place.get_position(figure).bounds
    needed = min(1.1 * legend.get_window_extent().height / ax.figure.bbox.height, height / 2)
    ax.set_position((left, bottom + needed, width, height - needed))
    ax.set_in_layout(True)


def add_notes(ax: Axes, pooled: Sequence[str], *others: str) -> None:
    """Says above the plot which factors it pools, and such things as what it leaves out."""
    pooling = textwrap.shorten("pooled over " + ", ".join(pooled), 2 * _NOTE_WIDTH, placeholder=" …")
    if notes := [textwrap.fill(note, _NOTE_WIDTH) for note in (pooling if pooled else "", *others) if note]:
        ax.set_title("\n".join(notes), loc="right", fontsize="small", color=MUTED)
