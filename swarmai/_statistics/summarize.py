"""Win rates and means, with their intervals."""

import numpy as np
import pandas as pd

from .estimates import Estimate, Mean, as_share, rate_estimate
from .matches import WIN_RATE, Floats, Matches, Names, Rows, Table, as_names


def estimate(matches: Matches, metric: str, values: Floats, rows: Rows, confidence: float) -> Estimate:
    """The mean of a metric's `values` in some rows, none of them missing, with its interval."""
    values, repeats = values[rows], matches.repeats[rows]
    if matches.over is None:
        if metric == WIN_RATE:
            return rate_estimate(values, repeats, confidence)
        return Mean(values, repeats).estimate(confidence)
    sample = matches.sample(values, rows)
    if metric == WIN_RATE:
        return sample.rate(confidence)
    return (
        sample.time(matches.limit, confidence) if matches.is_team_metric(metric) else sample.mean(confidence)
    )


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
    team: str,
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
    team : str
        Whose wins to count. Draws and timeouts are not wins.
    by : str or list of str, optional
        The columns that define a group. The default is every factor but `over`; ``[]`` pools them all.
    over : str, optional
        A factor, such as "map", whose levels are a sample, so that the result holds for the population that
        they came from. ``[]`` says that the maps are fixed.
    metrics : str or list of str
        Numeric columns to average as well, "time_to_win" or "time_survived".
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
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
    matches.check_pooled_maps(by)
    groups = matches.groups(by)
    rates = estimates(matches, WIN_RATE, team, by, confidence)
    endings = (
        matches.wins(team) == 1,
        matches.ended_in("draw"),
        matches.ended_in("timeout"),
        matches.timed_out,
    )
    wins, draws, undecided, timeouts = (np.array([ended[rows].sum() for rows in groups]) for ended in endings)
    columns = {
        "n": rates["n"],
        "wins": wins,
        "win_rate": rates["value"],
        "win_low": rates["low"],
        "win_high": rates["high"],
        "losses": rates["n"] - wins - draws - undecided,
        "draws": draws,
        "timeouts": timeouts,
    }
    for metric in as_names("metrics", metrics):
        if metric != WIN_RATE:
            means = estimates(matches, metric, team, by, confidence)
            columns[metric] = means["value"]
            columns |= {f"{metric}_{part}": means[part] for part in ("low", "high", "n")}
    return matches.labelled(by, [rows[0] for rows in groups], pd.DataFrame(columns), confidence=confidence)
