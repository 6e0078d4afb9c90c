"""A league's standings and payoffs."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmai._base.checks import show
from swarmai._base.colors import strategy_color
from swarmai._statistics.matches import TIME_SURVIVED, TIME_TO_WIN, WIN_RATE

from .style import GRID, axes, plain

_MAX_NUMBERED = 12


def _table(league: Any, name: str) -> pd.DataFrame:
    if not isinstance(table := getattr(league, name, None), pd.DataFrame):
        raise TypeError(f"expected what sw.league returns, not {show(league)}")
    return table


def standings(league: Any, *, bold: Collection[str] = (), ax: Axes | None = None) -> Axes:
    """Each entry's mean and its 95% interval, with the best on top.

    Parameters
    ----------
    league : League
    bold : list of str
        The entries whose names stand out.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> league = sw.league(scenario="duel", rivals=["flow", "kite"], maps=["yard"], progress=False)
    >>> sw.plot.standings(league).get_xlabel()
    'Win rate (%); more is better'
    """
    table, ax = _table(league, "standings"), axes(ax)
    scale = 100 if league.metric == WIN_RATE else 1
    for place, row in enumerate(table.to_dict("records")):
        color = strategy_color(row["strategy"])
        ax.plot([scale * row["low"], scale * row["high"]], [place, place], color=color, linewidth=2)
        ax.plot(scale * row["mean"], place, "o", color=color, markersize=7, clip_on=False)
    ax.set_yticks(range(len(table)), [plain(name, 24) for name in table["strategy"]])
    for label, name in zip(ax.get_yticklabels(), table["strategy"], strict=True):
        label.set_fontweight("bold" if name in bold else "normal")
    measure = plain(league.metric.replace("_", " ").capitalize(), 40)
    unit = {WIN_RATE: " (%)", TIME_TO_WIN: " (s)", TIME_SURVIVED: " (s)"}.get(league.metric, "")
    ax.set(
        xlabel=f"{measure}{unit}; {'less' if league.minimize else 'more'} is better",
        xlim=(min(0, scale * table["low"].min()), None),
        ylim=(len(table) - 0.5, -0.5),
    )
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x", color=GRID, linewidth=0.8)
    return ax


def payoffs(league: Any, *, ax: Axes | None = None) -> Axes:
    """Each entry's mean against each opponent. Blue is good for the entry, and red is bad.

    Parameters
    ----------
    league : League
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> league = sw.league(scenario="duel", rivals=["flow", "kite"], maps=["yard"], progress=False)
    >>> sw.plot.payoffs(league).get_xlabel()
    'against'
    """
    table = _table(league, "payoffs")
    ax, values, is_rate = axes(ax), table.to_numpy(float), league.metric == WIN_RATE
    low, high = (0, 1) if is_rate else (np.nanmin(values), np.nanmax(values))
    ax.imshow(values, "RdBu_r" if league.minimize else "RdBu", vmin=low, vmax=high, aspect="auto")
    if max(values.shape) <= _MAX_NUMBERED:
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            color = "white" if abs(value - (low + high) / 2) > 0.3 * (high - low) else "black"
            text = f"{value:.0%}" if is_rate else f"{value:.3g}"
            ax.text(column, row, text, ha="center", va="center", color=color, fontsize="small")
    ax.set_xticks(
        range(values.shape[1]), [plain(name, 16) for name in table.columns], rotation=40, ha="right"
    )
    ax.set_yticks(range(values.shape[0]), [plain(name, 16) for name in table.index])
    ax.set(xlabel="against", title=plain(league.metric.replace("_", " "), 40))
    return ax
