"""Planning the size of a sweep."""

import math

import numpy as np

from swarmai._base.checks import number, show

from .estimates import Mean, as_share, normal_quantile, rate_and_size, student_quantile, wilson
from .matches import WIN_RATE, Floats, Matches, Names, Rows, Table
from .sampled import levels_needed


def repeats_needed(
    table: Table | None = None,
    *,
    half_width: float,
    team: str | None = None,
    metric: str = WIN_RATE,
    by: Names | None = None,
    over: Names | None = None,
    limit: float | None = None,
    confidence: float = 0.95,
) -> int:
    """The repeats that narrow every interval of `summarize` to ± `half_width`.

    Parameters
    ----------
    table : Results or DataFrame, optional
        A pilot sweep. Without one, the answer holds for any win rate. With one, it holds for every win rate
        within the pilot's intervals, or for the pilot's spread of another metric.
    half_width : float
        The precision wanted, in the metric's unit: 0.05 is five percentage points of win rate.
    team : str, optional
        Whose wins to count in the pilot.
    metric : str
        "win_rate", "time_to_win", "time_survived" or a numeric column.
    by : str or list of str, optional
        The columns that define a group. The default is every factor but `over`.
    over : str, optional
        A column whose levels are a sample: by default the map, wherever maps are pooled. The answer is then
        the number of its levels, each with the pilot's repeats, since more repeats cannot make up for too few
        maps.
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
        It is needed to pool or compare matches whose time limits differ.
    confidence : float
        The level of the intervals.

    Returns
    -------
    int
        The repeats in all, those of the pilot included, for the group that needs most.

    Examples
    --------
    >>> repeats_needed(half_width=0.05)
    381
    """
    confidence = as_share("confidence", confidence)
    half_width = number("half_width", half_width, 1e-12)
    if metric == WIN_RATE and half_width >= 0.5:
        raise ValueError(
            f"half_width must be below 0.5 for a win rate (0.05 is 5 points), not {half_width:g}"
        )
    if table is None:
        if metric != WIN_RATE:
            raise ValueError(f"planning for {show(metric)} needs a pilot table, to learn its spread")
        return math.ceil(_wilson_size(0.5, half_width, confidence))
    matches = Matches(table, over, limit)
    by = matches.by(by)
    matches = matches.showing(by)
    values = matches.measure(metric, team)
    if matches.is_time(metric):
        for rows in matches.groups(by):
            matches.limit_of(rows)
    plan = _for_rate if metric == WIN_RATE else _for_mean
    return max(math.ceil(plan(matches, values, rows, half_width, confidence)) for rows in matches.groups(by))


def _wilson_size(rate: float, half_width: float, confidence: float) -> float:
    """The sample size at which Wilson's interval has this half-width: the root of a quadratic."""
    variance, square = rate * (1 - rate), half_width**2
    root = variance - 2 * square + math.sqrt(variance**2 + square * (1 - 4 * variance))
    return max(1.0, normal_quantile(confidence) ** 2 * root / (2 * square))


def _for_rate(matches: Matches, wins: Floats, rows: Rows, half_width: float, confidence: float) -> float:
    units = matches.units[rows]
    if matches.over is None:
        rate, size = rate_and_size(wins[rows], units, confidence)
    else:
        sample = matches.sample(wins[rows], rows)
        rate, size = sample.value, sample.size(confidence)
    hardest = float(np.clip(0.5, *wilson(rate, size, confidence)))
    needed = _wilson_size(hardest, half_width, confidence) * len(np.unique(units)) / size
    return needed if matches.over is None else max(needed, levels_needed(half_width, confidence))


def _for_mean(matches: Matches, values: Floats, rows: Rows, half_width: float, confidence: float) -> float:
    known = rows[~np.isnan(values[rows])]
    values, units = values[known], matches.units[known]
    if matches.over is not None:
        values = matches.sample(values, known).means
        units = np.arange(len(values))
    mean = Mean(values, units)
    if mean.repeats < 2:
        raise ValueError(
            f"the pilot needs a value in at least 2 {matches.unit_name} of each group, not {mean.repeats}"
        )
    ratio = mean.repeats * (mean.error / half_width) ** 2
    needed = max(2, math.ceil(ratio * normal_quantile(confidence) ** 2))
    while needed < 10_000 and needed < ratio * student_quantile(confidence, needed) ** 2:
        needed += 1
    return needed * len(np.unique(matches.units[rows])) / mean.repeats
