"""A metric, or a difference in it, over two factors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from swarmai._base.checks import show
from swarmai._statistics.columns import level_numbers
from swarmai._statistics.compare import comparisons
from swarmai._statistics.matches import WIN_RATE, Matches, Names, Table

from . import choices
from .charts import estimates_by, missing_note, name_ticks, pooled_labels, sample_note
from .style import add_notes, axes, axis_label, is_numeric, plain

_MAX_CELLS = 1_000_000


def heatmap(
    data: Table,
    *,
    metric: str = WIN_RATE,
    x: str | None = None,
    y: str | None = None,
    over: Names | None = None,
    team: str | None = None,
    limit: float | None = None,
    factor: str | None = None,
    baseline: object = None,
    ax: Axes | None = None,
) -> Axes:
    """A metric over two factors, or the paired difference that a third makes to it.

    Parameters
    ----------
    data : Results or DataFrame
        A row for each match.
    metric : str
        "win_rate", "time_to_win", "time_survived" or a numeric column.
    x, y : str, optional
        The factors along the axes. The default is those with most levels, numeric ones first.
    over : str, optional
        A column whose levels are a sample, as in `sw.stats`. The default is the map, wherever maps are
        pooled. ``[]`` says that the maps are fixed.
    team : str, optional
        Whose wins to count. The default is the first team.
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
    factor, baseline : optional
        A factor with two levels, and one of them. The map then shows the other minus the baseline, with a
        star where Holm's adjusted p is below 0.05.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> design = {"swarm.count": [4, 8, 12], "character.speed": [3.0, 4.0]}
    >>> results = sw.sweep("hunt", design, repeats=2, progress=False)
    >>> sw.plot.heatmap(results).get_ylabel()
    'Speed of character (cells/s)'
    """
    matches = Matches(data, over, limit)
    team = choices.team_for(matches, team, metric)
    if (factor is None) != (baseline is None):
        raise ValueError("factor and baseline go together: pass both or neither")
    compared = [] if factor is None else [factor]
    x = choices.axis_for(matches, "x", x, [*compared, *([y] if y else [])])
    y = choices.axis_for(matches, "y", y, [*compared, x])
    matches = matches.showing([x, y, *compared])
    title = axis_label(metric, matches.squads, team)
    if factor is None:
        frame = estimates_by(matches, metric, team, [x, y])
        missing = missing_note(frame, matches)
    else:
        if (count := level_numbers(matches.column(factor)).max() + 1) != 2:
            raise ValueError(f"{show(factor)} must have 2 levels, not {count}; filter the table first")
        frame = comparisons(matches, team, factor, baseline, [x, y], metric)
        title += " (points)" if metric == WIN_RATE else ""
        title += f"\n{plain(frame[factor].iloc[0], 20)} − {plain(baseline, 20)}"
        missing = f"incomplete pairs left out: {frame['dropped'].sum():,}" if frame["dropped"].any() else ""
    too_few = plain(max(frame["note"])) if factor is not None and "note" in frame.columns[3:] else ""
    ax = axes(ax)
    draw_heatmap(ax, frame, x, y, title, shares=metric == WIN_RATE, squads=matches.squads)
    add_notes(ax, pooled_labels(matches, [x, y, *compared]), missing, too_few, sample_note(matches))
    return ax


def _positions(column: "pd.Series[Any]") -> tuple[Any, list[object]]:
    codes, levels = pd.factorize(column, sort=is_numeric(column), use_na_sentinel=False)
    return codes, levels.tolist()


def draw_heatmap(
    ax: Axes, frame: pd.DataFrame, x: str, y: str, title: str, *, shares: bool, squads: Sequence[str] = ()
) -> None:
    """Draws the `value` of estimates, or the `difference` of comparisons. Shares become percentages."""
    signed = "p_adjusted" in frame
    values = frame["difference" if signed else "value"].to_numpy(float) * (100 if shares else 1)
    (columns, x_levels), (rows, y_levels) = _positions(frame[x]), _positions(frame[y])
    if len(x_levels) * len(y_levels) > _MAX_CELLS:
        raise ValueError(f"{len(x_levels):,} × {len(y_levels):,} levels are too many to map; bin them first")
    cells = np.full((len(y_levels), len(x_levels)), np.nan)
    cells[rows, columns] = values
    reach = np.nanmax(np.abs(values), initial=10 if shares else 0) or 1
    low, high = (-reach, reach) if signed else (0, 100) if shares else (None, None)
    edges = [np.arange(len(levels) + 1) - 0.5 for levels in (x_levels, y_levels)]
    mesh = ax.pcolormesh(*edges, cells, cmap="RdBu" if signed else "viridis", vmin=low, vmax=high)
    unit = "%" if shares and not signed else ""
    ax.figure.colorbar(mesh, ax=ax, label=title, format=PercentFormatter() if unit else None)
    if len(x_levels) <= 10 and len(y_levels) <= 14:
        stars = frame["p_adjusted"] < 0.05 if signed else [False] * len(frame)
        form = "z.0f" if shares else ".3g"
        for column, row, value, star in zip(columns, rows, values, stars, strict=True):
            if not np.isnan(value):
                is_dark = np.dot(mesh.to_rgba(value)[:3], [0.299, 0.587, 0.114]) < 0.55
                text = (
                    format(value, ("+" if signed and value else "") + form).replace("-", "−")
                    + unit
                    + ("*" if star else "")
                )
                color = "white" if is_dark else "black"
                ax.text(column, row, text, color=color, ha="center", va="center", fontsize="small")
    name_ticks(ax, x_levels)
    step = -(-len(y_levels) // 16)
    ax.set_yticks(range(0, len(y_levels), step), [plain(level, 24) for level in y_levels[::step]])
    ax.set(xlabel=axis_label(x, squads), ylabel=axis_label(y, squads))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
