"""How soon a team wins, counting the matches that it never does."""

import numpy as np
import pandas as pd

from swarmai._base.checks import flag

from .estimates import as_share, effective_size, wilson
from .matches import TIME_TO_WIN, Floats, Matches, Names, Rows, Table
from .sampled import sampled_size, share_interval
from .summarize import estimate


def time_to_win(
    table: Table,
    *,
    team: str,
    by: Names | None = None,
    over: Names | None = None,
    limit: float | None = None,
    curve: bool = False,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The time that a team needs to win, as a restricted mean or a cumulative incidence.

    A loss, draw or timeout is a match in which the win never comes. It is neither dropped nor censored: it
    counts as `limit` in the mean, and it keeps the curve below 1.

    Parameters
    ----------
    table : Results or DataFrame
        A row for each match.
    team : str
        Whose wins to time.
    by : str or list of str, optional
        The columns that define a group. The default is every factor but `over`; ``[]`` pools them all.
    over : str, optional
        A column whose levels are a sample, so that the result holds for the population that they came from.
        The default is the map, wherever maps are pooled. ``[]`` says that the maps are fixed.
    limit : float, optional
        The horizon in seconds of game time. The default is the time limit. It is needed to pool matches whose
        time limits differ.
    curve : bool
        Return the cumulative incidence instead of the mean.
    confidence : float
        The level of the intervals, which on a curve are pointwise.

    Returns
    -------
    DataFrame
        A row for each group: the `by` columns, `n`, `wins` (within the limit), `limit`, `restricted_mean`,
        `low`, `high` and `median` (NaN unless half the matches are won). With `curve`, a row for each step
        from 0 to the limit: the `by` columns, `time`, `incidence` (the share won by then), `low` and `high`.

    Examples
    --------
    >>> table = pd.DataFrame({"outcome": "win", "winner": ["red", "red", "blue"], "duration": [10, 20, 5]})
    >>> time_to_win(table, team="red", limit=60)[["wins", "restricted_mean", "median"]]
       wins  restricted_mean  median
    0     2             30.0    20.0
    >>> time_to_win(table, team="red", limit=60, curve=True)["incidence"].round(2).tolist()
    [0.0, 0.33, 0.67, 0.67]
    """
    matches = Matches(table, over, limit)
    by = matches.by(by)
    matches = matches.showing(by)
    return timings(matches, team, by, flag("curve", curve), as_share("confidence", confidence))


def timings(
    matches: Matches, team: str | None, by: list[str], curve: bool, confidence: float
) -> pd.DataFrame:
    times, groups = matches.win_times(team), matches.groups(by)
    parts = [(_curve if curve else _summary)(matches, times, rows, confidence) for rows in groups]
    labels = np.repeat([rows[0] for rows in groups], [len(part) for part in parts])
    return matches.labelled(by, labels, pd.concat(parts), confidence=confidence)


def _summary(matches: Matches, times: Floats, rows: Rows, confidence: float) -> pd.DataFrame:
    limit = matches.limit_of(rows)
    mean = estimate(matches, TIME_TO_WIN, np.minimum(times, limit), rows, confidence)
    rows = rows[np.argsort(times[rows])]
    shares = np.cumsum(_weights(matches, rows))
    median = times[rows[np.searchsorted(shares, shares[-1] / 2 - 1e-9)]]
    record = {
        "n": len(rows),
        "wins": np.count_nonzero(times[rows] <= limit),
        "limit": limit,
        "restricted_mean": mean.value,
        "low": np.clip(mean.low, 0, limit),
        "high": np.clip(mean.high, 0, limit),
        "median": median if median <= limit else np.nan,
    }
    return pd.DataFrame([record])


def _weights(matches: Matches, rows: Rows) -> Floats:
    """All matches weigh the same, or else all levels of `over` do."""
    units = matches.units[rows]
    return np.ones(len(rows)) if matches.over is None else 1 / np.bincount(units)[units]


def _curve(matches: Matches, times: Floats, rows: Rows, confidence: float) -> pd.DataFrame:
    limit = matches.limit_of(rows)
    rows = rows[np.argsort(times[rows])]
    times, weights = times[rows], _weights(matches, rows)
    units = np.unique(matches.units[rows], return_inverse=True)[1]
    sizes = np.bincount(units, weights).astype(float)
    steps = np.unique([0, *times[times <= limit], limit])
    won = np.searchsorted(times, steps, side="right")
    totals = np.append(0, np.cumsum(weights))
    rate = totals[won] / totals[-1]
    # Σ (wins − rate × size)² over the units, expanded so that each win adds one term to two running sums.
    earlier_wins = pd.Series(units).groupby(units).cumcount().to_numpy()
    squares = np.append(0, np.cumsum((2 * earlier_wins + 1) * weights**2))[won]
    products = np.append(0, np.cumsum(sizes[units] * weights))[won]
    residuals = squares - 2 * rate * products + rate**2 * (sizes**2).sum()
    if matches.over is None:
        low, high = wilson(rate, effective_size(rate, residuals, sizes, confidence), confidence)
    else:
        count = len(sizes)
        variance = residuals / (count * max(count - 1, 1))
        most = count**2 / (1 / np.bincount(units)).sum()
        size = sampled_size(rate, variance, count - 1, count, most, confidence)
        low, high = share_interval(rate, size, count, confidence)
    return pd.DataFrame({"time": steps, "incidence": rate, "low": low, "high": high})
