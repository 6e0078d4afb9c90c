"""Standings, with the places that the evidence allows."""

import numpy as np
import pandas as pd

from swarmai._base.checks import flag, show
from swarmai._base.warn import warn

from .compare import Pairing, contrast
from .estimates import as_share, holm
from .matches import TIME_TO_WIN, WIN_RATE, Floats, Matches, Names, Rows, Table
from .summarize import estimate

_COSTS = (".planner_seconds", ".nodes_expanded", ".cells_updated")


def rank(
    table: Table,
    *,
    team: str | None = None,
    factor: str,
    metric: str = WIN_RATE,
    minimize: bool | None = None,
    by: Names | None = None,
    over: Names | None = None,
    limit: float | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The levels of a factor from best to worst, each with the range of places that it could truly hold.

    A level's best possible place is behind every level that clearly beats it, and its worst is ahead of every
    level that it clearly beats. The tests are those of `compare`, with Holm's correction over its rivals.

    Parameters
    ----------
    table : Results or DataFrame
        A row for each match.
    team : str, optional
        Whose wins to count. A metric that is a column needs none.
    factor : str
        The column whose levels are ranked.
    metric : str
        "win_rate", "time_to_win", "time_survived" or a numeric column.
    minimize : bool, optional
        Whether less is better. By default it is for "time_to_win" and for a squad's costs: `planner_seconds`,
        `nodes_expanded` and `cells_updated`.
    by : str or list of str, optional
        Rank within each group of these columns. The default is every other factor but `over`; ``[]`` pools
        them.
    over : str, optional
        A column whose levels are a sample, so that the result holds for the population that they came from.
        The default is the map, wherever maps are pooled. ``[]`` says that the maps are fixed.
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
        It is needed to pool or compare matches whose time limits differ.
    confidence : float
        The level of each interval and of each range of places.

    Returns
    -------
    DataFrame
        The `by` columns, the factor, `mean`, `low`, `high`, `rank`, `rank_low` and `rank_high`, best first in
        each group. Equal means share a rank, and a level without values comes last.

    Warns
    -----
    UserWarning
        If the levels did not all play the same matches, or some lack a value. They are ranked on the rest.

    Examples
    --------
    >>> winners = ["red"] * 2 + ["blue"] * 18 + ["red"] * 37 + ["blue"] * 3
    >>> arms = ["old"] * 20 + ["new"] * 20 + ["odd"] * 20
    >>> table = pd.DataFrame({"arm": arms, "seed": [*range(20)] * 3, "winner": winners})
    >>> rank(table, team="red", factor="arm")[["arm", "mean", "rank", "rank_low", "rank_high"]]
       arm  mean  rank  rank_low  rank_high
    0  new  1.00     1         1          2
    1  odd  0.85     2         1          2
    2  old  0.10     3         3          3
    """
    matches = Matches(table, over, limit)
    by, confidence = matches.by(by, without=[factor]), as_share("confidence", confidence)
    sign = direction(metric, minimize)
    matches = matches.showing([*by, factor])
    pairing = Pairing(matches, factor, by)
    pairing.check(None)
    values = matches.measure(metric, team)
    parts = [
        _standings(matches, pairing, group, metric, values, sign, confidence) for group in matches.groups(by)
    ]
    result = pd.concat(parts)
    if result.pop("incomplete").any():
        warn(
            f"some levels of {factor} lack a match or a value, so all are ranked on the matches that they "
            'share; the column "dropped" of compare counts what is missing'
        )
    return matches.labelled(
        [*by, factor], result.pop("row").to_numpy(), result, confidence=confidence, metric=metric
    )


def direction(metric: str, minimize: bool | None) -> int:
    """1 if more is better, and -1 if less is."""
    if minimize is None:
        minimize = metric == TIME_TO_WIN or str(metric).endswith(_COSTS)
    return -1 if flag("minimize", minimize) else 1


def _standings(
    matches: Matches, pairing: Pairing, group: Rows, metric: str, values: Floats, sign: int, confidence: float
) -> pd.DataFrame:
    levels = np.unique(pairing.levels[group]).tolist()
    played = [group[pairing.levels[group] == level] for level in levels]
    known = ~np.isnan(values)
    common = pairing.common(group, known)
    if known[group].any() and not len(common):
        raise ValueError(
            f"no match has a value of {show(metric)} for every level; rank fewer, or use compare"
        )
    means = [
        estimate(matches, metric, values, common[pairing.levels[common] == one], confidence) for one in levels
    ]
    result = pd.DataFrame(means, columns=["mean", "low", "high"])
    leads, p_values = np.full((2, len(levels), len(levels)), np.nan)
    for pairs in pairing.within(common, None):
        found = contrast(matches, metric, values, pairs, confidence)
        one, other = levels.index(pairs.level), levels.index(pairs.base)
        leads[one, other], leads[other, one] = sign * found["difference"], -sign * found["difference"]
        p_values[one, other] = p_values[other, one] = found["p"]
    clear = np.array([holm(row) for row in p_values]) < 1 - confidence
    # Means that differ only by rounding are a tie.
    scores = pd.Series([float(f"{sign * mean:.12g}") for mean in result["mean"]])
    result["rank"] = places = scores.rank(method="min", ascending=False, na_option="bottom").astype(np.int64)
    result["rank_low"] = np.minimum(places, 1 + (clear & (leads < 0)).sum(axis=1))
    result["rank_high"] = np.maximum(places, len(levels) - (clear & (leads > 0)).sum(axis=1))
    result = result.assign(row=[rows[0] for rows in played], incomplete=len(common) < len(group))
    return result.sort_values("rank", kind="stable")
