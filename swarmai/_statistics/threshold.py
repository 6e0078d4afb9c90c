"""Where a win rate crosses a level.

Hesterberg (2015), "What teachers should know about the bootstrap: resampling in the undergraduate
    statistics curriculum".
"""

import math

import numpy as np
import pandas as pd
from scipy import special

from swarmai._base.checks import show

from .estimates import RESAMPLES, as_share, resampled_sums, student_quantile
from .matches import Floats, Matches, Names, Rows, Table

MIN_REPEATS = 10


def threshold(
    table: Table,
    *,
    team: str,
    factor: str,
    by: Names | None = None,
    over: Names | None = None,
    win_rate: float = 0.5,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The value of a numeric factor, such as swarm size, at which a team's win rate crosses 50%.

    The win rates are made monotone by isotonic regression and joined by straight lines, so no shape of curve
    is assumed and nothing is extrapolated. The interval comes from resampling whole repeats, or the levels of
    `over`.

    Parameters
    ----------
    table : Results or DataFrame
        A row for each match.
    team : str
        Whose wins to count.
    factor : str
        A numeric column with at least two levels.
    by : str or list of str, optional
        Find a threshold in each group of these columns. The default is every other factor but `over`.
    over : str, optional
        A column whose levels are a sample, so that the result holds for the population that they came from.
        The default is the map, wherever maps are pooled. ``[]`` says that the maps are fixed.
    win_rate : float
        The level to cross.
    confidence : float
        The level of the interval.

    Returns
    -------
    DataFrame
        The `by` columns, `n`, `threshold`, `low`, `high` and `rising` (whether wins rise with the factor).
        `threshold` is NaN if the rate does not cross within the levels tried. A bound is infinite where the
        crossing may lie beyond them, and both are with fewer than 10 repeats, or levels of `over`.

    Examples
    --------
    >>> winners = ["red"] * 5 + ["blue"] * 15 + ["red"] * 15 + ["blue"] * 5
    >>> table = pd.DataFrame({"red.count": [4] * 20 + [8] * 20, "seed": [*range(20)] * 2, "winner": winners})
    >>> threshold(table, team="red", factor="red.count")["threshold"].item()
    6.0
    """
    matches = Matches(table, over)
    values, wins = matches.complete_numbers(factor), matches.wins(team)
    if values.min() == values.max():
        raise ValueError(f"a threshold needs at least two levels of {show(factor)}, and there is one")
    by = matches.by(by, without=[factor])
    win_rate, confidence = as_share("win_rate", win_rate), as_share("confidence", confidence)
    matches = matches.showing(by)
    groups = matches.groups(by)
    units, evenly = matches.units, matches.over is not None
    records = [
        (len(rows), *_estimate(values[rows], wins[rows], units[rows], evenly, win_rate, confidence))
        for rows in groups
    ]
    result = pd.DataFrame(records, columns=["n", "threshold", "low", "high", "rising"])
    return matches.labelled(by, [rows[0] for rows in groups], result, confidence=confidence)


def _estimate(
    values: Floats, wins: Floats, units: Rows, evenly: bool, target: float, confidence: float
) -> tuple[float, float, float, bool]:
    """With `evenly`, each unit weighs the same however many matches it has."""
    rising = bool((values - values.mean()) @ (wins - wins.mean()) >= 0)
    if not rising:
        wins, target = 1 - wins, 1 - target
    levels, columns = np.unique(values, return_inverse=True)
    rows = np.unique(units, return_inverse=True)[1]
    count = int(rows.max()) + 1
    totals = np.zeros((count, 2 * len(levels)))
    np.add.at(totals, (rows, columns), wins)
    np.add.at(totals, (rows, columns + len(levels)), 1)
    if evenly:
        totals /= np.tile(np.maximum(totals[:, len(levels) :], 1), 2)
    crossing = _crossing(levels, totals.sum(axis=0), target)
    low, high = -math.inf, math.inf
    if count >= MIN_REPEATS:
        resampled = sorted(_crossing(levels, sums, target) for sums in resampled_sums(totals))
        # Hesterberg's expanded percentiles, since plain ones are too narrow with few repeats.
        reach = student_quantile(confidence, count) * math.sqrt(count / (count - 1))
        tail = int(RESAMPLES * special.ndtr(-reach))
        low, high = min(resampled[tail], levels[-1]), max(resampled[-1 - tail], levels[0])
    return crossing if math.isfinite(crossing) else math.nan, low, high, rising


def _crossing(levels: Floats, sums: Floats, target: float) -> float:
    """Where the rising fit to wins and counts by level meets the target: ±inf if beyond the levels."""
    from scipy.optimize import isotonic_regression  # slow to import, and needed nowhere else

    wins, counts = sums[: len(levels)], sums[len(levels) :]
    played = counts > 0
    levels = levels[played]
    excess = isotonic_regression(wins[played] / counts[played], weights=counts[played]).x - target
    first, last = excess.searchsorted(-1e-12), excess.searchsorted(1e-12)
    if first < last:  # the fit rests on the target
        return float(levels[first] + levels[last - 1]) / 2
    if first in (0, len(levels)):
        return math.inf if first else -math.inf
    return float(np.interp(0, excess[first - 1 : first + 1], levels[first - 1 : first + 1]))
