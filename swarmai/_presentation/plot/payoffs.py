"""A league's payoff matrix."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmai._base.checks import show

from .style import axes, plain

_MAX_NUMBERED = 12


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
    if not isinstance(table := getattr(league, "payoffs", None), pd.DataFrame):
        raise TypeError(f"expected what sw.league returns, not {show(league)}")
    ax, values, is_rate = axes(ax), table.to_numpy(float), league.metric == "win_rate"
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
