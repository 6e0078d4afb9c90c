"""Estimates with their intervals, against a factor or against time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from swarmai._statistics.estimates import as_share
from swarmai._statistics.matches import WIN_RATE, Matches, Names, Table, as_names
from swarmai._statistics.summarize import estimates
from swarmai._statistics.time_to_win import timings

from . import choices
from .style import (
    Looks,
    add_notes,
    axes,
    axis_label,
    finish_chart,
    is_numeric,
    make_room_for_legend,
    plain,
    series,
)

_MAX_BANDS = 4  # more would blend into one, so their intervals are drawn as bars
_BAR_SPACING = 1.5  # points


def metric(
    data: Table,
    *,
    metric: str = WIN_RATE,
    x: str | None = None,
    by: Names | None = None,
    over: Names | None = None,
    team: str | None = None,
    limit: float | None = None,
    confidence: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """A metric and its interval against a factor.

    Parameters
    ----------
    data : Results or DataFrame
        A row for each match.
    metric : str
        "win_rate", "time_to_win", "time_survived" or a numeric column. The plot says so if some matches have
        no value.
    x : str, optional
        The factor along the axis. The default is the numeric one with most levels.
    by : str or list of str, optional
        The columns that tell lines apart. The default is the other factors, as far as they make at most 8
        lines. The plot names any that it pools.
    over : str, optional
        A column whose levels are a sample, as in `sw.stats`. The default is the map, wherever maps are
        pooled. ``[]`` says that the maps are fixed.
    team : str, optional
        Whose wins to count. The default is the first team.
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
    confidence : float
        The level of the intervals.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> results = sw.sweep("hunt", {"swarm.count": [4, 8]}, repeats=3, progress=False)
    >>> sw.plot.metric(results, metric="duration").get_xlabel()
    'Size of swarm (agents)'
    """
    matches = Matches(data, over, limit)
    team = choices.team_for(matches, team, metric)
    x = choices.axis_for(matches, "x", x, as_names("by", by) if x is None and by is not None else ())
    by = choices.lines_for(matches, by, [x])
    matches = matches.showing([x, *by])
    frame = estimates_by(matches, metric, team, [x, *by], as_share("confidence", confidence))
    ax = axes(ax)
    draw_estimates(ax, frame, x, by, squads=matches.squads)
    ax.set_ylabel(axis_label(metric, matches.squads, team), wrap=True)
    if metric == WIN_RATE:
        show_shares(ax)
    notes = missing_note(frame, matches), _limit_note(matches, metric), _interval_note(matches, confidence)
    add_notes(ax, pooled_labels(matches, [x, *by]), *notes)
    make_room_for_legend(ax)
    return ax


def time_to_win(
    data: Table,
    *,
    by: Names | None = None,
    over: Names | None = None,
    team: str | None = None,
    limit: float | None = None,
    confidence: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The share of matches that a team has won by each moment, with pointwise intervals from its first win.

    Parameters
    ----------
    data : Results or DataFrame
        A row for each match.
    by : str or list of str, optional
        The columns that tell curves apart, with the default of `metric`.
    over : str, optional
        A column whose levels are a sample, as in `sw.stats`. The default is the map, wherever maps are
        pooled. ``[]`` says that the maps are fixed.
    team : str, optional
        Whose wins to count. The default is the first team.
    limit : float, optional
        Where the curves end, in seconds of game time. The default is a little after the last win.
    confidence : float
        The level of the intervals.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> results = sw.sweep("hunt", {"swarm.strategy": ["astar", "flow"]}, repeats=3, progress=False)
    >>> [line.get_label() for line in sw.plot.time_to_win(results).lines]
    ['astar', 'flow']
    """
    matches = Matches(data, over, limit)
    team, by = choices.team_for(matches, team), choices.lines_for(matches, by)
    matches = matches.showing(by)
    curves = timings(matches, team, by, True, as_share("confidence", confidence))
    ax = axes(ax)
    draw_curves(ax, curves, by, squads=matches.squads)
    if limit:
        ax.set_xlim(0, limit)
    ax.set_ylabel(f"Matches won by {plain(team, 20)}", wrap=True)
    add_notes(ax, pooled_labels(matches, by), _interval_note(matches, confidence))
    make_room_for_legend(ax)
    return ax


def estimates_by(
    matches: Matches, metric: str, team: str | None, by: list[str], confidence: float = 0.95
) -> pd.DataFrame:
    """The `by` columns, `n`, `value`, `low` and `high`."""
    firsts = [rows[0] for rows in matches.groups(by)]
    return matches.labelled(by, firsts, estimates(matches, metric, team, by, confidence))


def pooled_labels(matches: Matches, shown: Sequence[str]) -> list[str]:
    """The pooled factors, as words within a sentence."""
    labels = {name: axis_label(name, matches.squads) for name in choices.pooled(matches, shown)}
    return [
        text if text == plain(name) else text[0].lower() + text[1:].split(" (")[0]
        for name, text in labels.items()
    ]


def sample_note(matches: Matches) -> str:
    return f"over a sample of {matches.units.max() + 1:,} {plain(matches.unit_name)}" if matches.over else ""


def _interval_note(matches: Matches, confidence: float) -> str:
    return f"with {100 * confidence:g}% intervals {sample_note(matches)}".strip()


def _limit_note(matches: Matches, metric: str) -> str:
    if not matches.is_time(metric):
        return ""
    is_shared = matches.limit == matches.limits.max()
    return f"means restricted to {f'{matches.limit:.4g} s' if is_shared else 'each time limit'}"


def missing_note(frame: pd.DataFrame, matches: Matches) -> str:
    missing = len(matches.table) - frame["n"].sum()
    return f"no value in {missing:,} of {len(matches.table):,} matches" if missing else ""


def show_shares(ax: Axes, axis: str = "y") -> None:
    ax.set(**{f"{axis}lim": (-0.02, 1.02)})
    (ax.yaxis if axis == "y" else ax.xaxis).set_major_formatter(PercentFormatter(1))


def name_ticks(ax: Axes, levels: Sequence[object]) -> None:
    """Names the positions 0, 1, ... along the x axis, at a slant if they would collide."""
    step = -(-len(levels) // 24)
    labels = [plain(level, 24) for level in levels[::step]]
    crowded = len(labels) * max(map(len, labels)) > min(45, 11 * ax.bbox.width / ax.figure.dpi)
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(0, len(levels), step), labels, minor=False, **slant)


def _are_apart(levels: NDArray[np.float64]) -> bool:
    """Whether these sorted levels leave room for a label each."""
    return bool(np.diff(levels).min() > np.ptp(levels) / 7)


def draw_estimates(
    ax: Axes,
    frame: pd.DataFrame,
    x: str,
    by: Sequence[str],
    looks: Looks | None = None,
    squads: Sequence[str] = (),
) -> None:
    """Lines with bands where `x` is numeric, and points with bars where it is not."""
    numeric = is_numeric(frame[x]) and frame[x].nunique() > 1
    levels = pd.Index(frame[x].drop_duplicates())
    # A strategy keeps its colour on the axis too.
    lines = list(series(frame, by or ([x] if x.endswith("strategy") else []), looks))
    handles: list[Artist] = []
    for index, (rows, label, color, marker, dash) in enumerate(lines):
        if numeric:
            rows = rows.sort_values(x)
            places = rows[x].to_numpy()
        else:
            shift = 0.6 * ((index + 0.5) / len(lines) - 0.5) if by else 0
            places = levels.get_indexer(pd.Index(rows[x])) + shift
        bars = None
        if numeric and len(rows) > 1 and len(lines) <= _MAX_BANDS:
            ax.fill_between(places, rows["low"], rows["high"], color=color, alpha=0.15, linewidth=0)
        elif numeric:
            bars = ax.vlines(places, rows["low"], rows["high"], color=color, linewidth=0.8)
        else:
            ax.vlines(places, rows["low"], rows["high"], color=color, linestyle=dash)
        look = {"linestyle": dash, "markersize": 3.5} if numeric else {"linestyle": "none", "markersize": 6}
        handles += ax.plot(places, rows["value"], label=label, color=color, marker=marker, **look)  # type: ignore[arg-type]
        if bars is not None:  # each line steps a little aside with its bars, so that none hides another
            inches = _BAR_SPACING / 72 * (index - (len(lines) - 1) / 2)
            for artist in (bars, handles[-1]):
                artist.set_transform(ax.transData + ScaledTranslation(inches, 0, ax.figure.dpi_scale_trans))
    if not numeric:
        name_ticks(ax, levels.tolist())
        ax.set_xlim(-0.5, len(levels) - 0.5)
    elif frame[x].dtype.kind == "f" and len(levels) <= 6 and _are_apart(np.sort(levels)):
        ax.set_xticks(levels)
    elif frame[x].dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.set_xlabel(axis_label(x, squads))
    finish_chart(ax, handles, by, squads)


def draw_curves(
    ax: Axes, curves: pd.DataFrame, by: Sequence[str], looks: Looks | None = None, squads: Sequence[str] = ()
) -> None:
    """The curves of `stats.time_to_win`."""
    handles: list[Artist] = []
    lines = list(series(curves, by, looks))
    last_win = max(line.rows["time"].to_numpy()[line.rows["incidence"].to_numpy().argmax()] for line in lines)
    end = min(1.1 * last_win or np.inf, curves["time"].max()) or 1
    for index, (rows, label, color, _, dash) in enumerate(lines):
        # Steps of under a third of a percent cannot be seen, and thousands of them bloat a vector file.
        visible = np.diff(np.ceil(300 * rows["incidence"].to_numpy()), prepend=-1) > 0
        visible[-1] = True
        rows = rows[visible]
        won = rows[rows["incidence"] > 0]
        if len(lines) <= _MAX_BANDS:
            ax.fill_between(won["time"], won["low"], won["high"], step="post", color=color, alpha=0.15, lw=0)
        else:
            times = end * (np.arange(3) + (index + 0.5) / len(lines)) / 3
            steps = np.searchsorted(won["time"], times, side="right") - 1
            reached = won.iloc[steps[steps >= 0]]
            ax.vlines(times[steps >= 0], reached["low"], reached["high"], color=color, linewidth=0.8)
        handles += ax.step(rows["time"], rows["incidence"], where="post", label=label, color=color, ls=dash)
    ax.set_xlim(0, end)
    ax.set_xlabel("Game time (s)")
    show_shares(ax)
    finish_chart(ax, handles, by, squads)
