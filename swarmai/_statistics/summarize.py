"""Win rates and means, with their intervals."""

import numpy as np
import pandas as pd

from .estimates import Estimate, Mean, as_share, rate_estimate
from .matches import WIN_RATE, Floats, Matches, Names, Rows, Table, as_names


def estimate(matches: Matches, metric: str, values: Floats, rows: Rows, confidence: float) -> Estimate:
    """The mean of a metric's `values` in some rows, none of them missing, with its interval."""
    limit = matches.limit_of(rows) if matches.is_time(metric) else None
    values, repeats = values[rows], matches.repeats[rows]
    if matches.over is None:
        if metric == WIN_RATE:
            return rate_estimate(values, repeats, confidence)
        return Mean(values, repeats).estimate(confidence)
    sample = matches.sample(values, rows)
    if metric == WIN_RATE:
        return sample.rate(confidence)
    return sample.mean(confidence) if limit is None else sample.time(limit, confidence)


def estimates(
    matches: Matches, metric: str, team: str | None, by: list[str], confidence: float
) -> pd.DataFrame:
    """One metric in each group: `n` (the matches that have a value), `value`, `low` and `high`."""
    values = matches.measure(metric, team)
    kept = (group[~np.isnan(values[group])] for group in matches.groups(by))
    records = [(len(rows), *estimate(matches, metric, values, rows, confidence)) for rows in kept]
    return pd.DataFrame(records, columns=["n", "value", "low", "high"])


def summarize(
    table: Table,
    *,
    team: str | None = None,
    by: Names | None = None,
    over: Names | None = None,
    metrics: Names = (),
    limit: float | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """A team's win rate in each group of matches, with its interval.

    Where a group pools conditions, the interval widens to match the spread between whole repeats, or between
    the levels of `over`.

    Parameters
    ----------
    table : Results or DataFrame
        A row for each match.
    team : str, optional
        Whose wins to count. Draws and timeouts are not wins. Without it, only `n` and `metrics` are given.
    by : str or list of str, optional
        The columns that define a group. The default is every factor but `over`; ``[]`` pools them all.
    over : str, optional
        A column whose levels are a sample, so that the result holds for the population that they came from.
        The default is the map, wherever maps are pooled. ``[]`` says that the maps are fixed.
    metrics : str or list of str
        Numeric columns to average as well, "time_to_win" or "time_survived".
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
        It is needed to pool or compare matches whose time limits differ.
    confidence : float
        The level of the intervals.

    Returns
    -------
    DataFrame
        The `by` columns, `n`, `wins`, `win_rate`, `win_low`, `win_high`, `losses`, `draws` and `timeouts`.
        Each metric adds its mean under its own name, `<metric>_low`, `<metric>_high` and `<metric>_n`, the
        number of matches that have a value. A timeout that a `timeout_winner` wins is also a win or a loss.

    Examples
    --------
    >>> table = pd.DataFrame({"seed": range(40), "outcome": "win", "winner": ["red"] * 30 + ["blue"] * 10})
    >>> summarize(table, team="red").round(4)
        n  wins  win_rate  win_low  win_high  losses  draws  timeouts
    0  40    30      0.75   0.5981    0.8581      10      0         0
    """
    matches = Matches(table, over, limit)
    by, confidence = matches.by(by), as_share("confidence", confidence)
    matches = matches.showing(by)
    groups = matches.groups(by)
    metrics = as_names("metrics", metrics)
    columns: dict[str, object] = {"n": [len(rows) for rows in groups]}
    if team is not None or not metrics or WIN_RATE in metrics:
        columns |= _outcomes(matches, team, by, confidence)
    for metric in metrics:
        if metric != WIN_RATE:
            means = estimates(matches, metric, team, by, confidence)
            columns[metric] = means["value"]
            columns |= {f"{metric}_{part}": means[part] for part in ("low", "high", "n")}
    return matches.labelled(by, [rows[0] for rows in groups], pd.DataFrame(columns), confidence=confidence)


def _outcomes(matches: Matches, team: str | None, by: list[str], confidence: float) -> dict[str, object]:
    groups, rates = matches.groups(by), estimates(matches, WIN_RATE, team, by, confidence)
    endings = (
        matches.wins(team) == 1,
        matches.ended_in("draw"),
        matches.ended_in("timeout"),
        matches.timed_out,
    )
    wins, draws, undecided, timeouts = (np.array([ended[rows].sum() for rows in groups]) for ended in endings)
    return {
        "wins": wins,
        "win_rate": rates["value"],
        "win_low": rates["low"],
        "win_high": rates["high"],
        "losses": rates["n"] - wins - draws - undecided,
        "draws": draws,
        "timeouts": timeouts,
    }
