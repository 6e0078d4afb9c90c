"""Paired comparisons between the levels of a factor."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarmai._base.checks import show, unknown
from swarmai._base.warn import warn

from .columns import is_written_as, level_numbers
from .estimates import Mean, as_share, holm, paired_rate_estimate, sign_flip_p_value
from .matches import WIN_RATE, Floats, Matches, Names, Rows, Table, as_names, group_numbers

_COLUMNS = [
    *("metric", "n", "difference", "low", "high", "p", "p_adjusted"),
    *("effect_size", "mean", "baseline_mean", "dropped"),
]


def compare(
    table: Table,
    *,
    team: str | None = None,
    factor: str,
    baseline: object = None,
    by: Names | None = None,
    over: Names | None = None,
    metrics: Names = (WIN_RATE,),
    limit: float | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Each level of a factor minus the baseline, over matches paired by seed.

    Two matches form a pair when they share their seed and every other factor. Win rates get the exact
    McNemar test, and other metrics a paired bootstrap. Where a group pools conditions, both treat whole
    repeats as the unit, or else the levels of `over`.

    Parameters
    ----------
    table : Results or DataFrame
        A row for each match.
    team : str, optional
        Whose wins to count. A metric that is a column needs none.
    factor : str
        The column whose levels are compared.
    baseline : object, optional
        The level that the others are compared with. None compares every pair of levels.
    by : str or list of str, optional
        Compare within each group of these columns. The default is every other factor but `over`; ``[]``
        pools them.
    over : str, optional
        A column whose levels are a sample, so that the result holds for the population that they came from.
        The default is the map, wherever maps are pooled. ``[]`` says that the maps are fixed.
    metrics : str or list of str
        "win_rate", "time_to_win", "time_survived" or numeric columns.
    limit : float, optional
        The horizon of "time_to_win" and "time_survived", in seconds. The default is the time limit.
        It is needed to pool or compare matches whose time limits differ.
    confidence : float
        The level of each interval. Intervals are not adjusted for their number.

    Returns
    -------
    DataFrame
        The `by` columns, the factor, `metric`, `n` (pairs), `difference`, `low`, `high`, `p`, `p_adjusted`
        (Holm's, over all the rows), `effect_size` (Cohen's h for win rates, else Cohen's d), `mean`,
        `baseline_mean` and `dropped` (pairs that lack a match or a value). With all pairs, `baseline` follows
        the factor. A last column `note` marks a test with too few repeats to show anything, and says what
        widens an interval of times when no match reached the limit.

    Raises
    ------
    ValueError
        If a match has more than one possible partner, or a level has no pair at all.

    Warns
    -----
    UserWarning
        If any pair is dropped.

    Examples
    --------
    >>> old, new = ["red"] * 3 + ["blue"] * 12, ["blue"] * 3 + ["red"] * 12
    >>> arms = ["old"] * 15 + ["new"] * 15
    >>> table = pd.DataFrame({"arm": arms, "seed": [*range(15)] * 2, "winner": old + new})
    >>> compare(table, team="red", factor="arm", baseline="old")[["arm", "n", "difference", "p"]]
       arm   n  difference         p
    0  new  15         0.6  0.035156
    """
    matches = Matches(table, over, limit)
    by = matches.by(by, without=[factor])
    result = comparisons(matches, team, factor, baseline, by, metrics, confidence)
    dropped = result.groupby("metric", sort=False)["dropped"].sum()
    if dropped.any():
        counts = ", ".join(f"{count:,} for {metric}" for metric, count in dropped.items() if count)
        warn(f'pairs that lack a match or a value were left out ({counts}); see the column "dropped"')
    return result


def comparisons(
    matches: Matches,
    team: str | None,
    factor: str,
    baseline: object,
    by: Names | None,
    metrics: Names = (WIN_RATE,),
    confidence: float = 0.95,
) -> pd.DataFrame:
    """`compare` without its warning, for callers that show what was dropped themselves."""
    by, confidence = matches.by(by, without=[factor]), as_share("confidence", confidence)
    matches = matches.showing([*by, factor])
    pairing = Pairing(matches, factor, by)
    if len(pairing.firsts) == 1:
        raise ValueError(f"{factor} has no level but {show(matches.table[factor].iloc[0])} to compare")
    baseline_code = None if baseline is None else pairing.find(baseline)
    measures = {metric: matches.measure(metric, team) for metric in as_names("metrics", metrics)}
    if not measures:
        raise ValueError("metrics must name at least one metric")
    pairing.check(baseline_code)
    records, labels, bases = [], [], []
    for group in matches.groups(by):
        for pairs in pairing.within(group, baseline_code):
            for metric, values in measures.items():
                records.append(contrast(matches, metric, values, pairs, confidence))
                labels.append(pairs.label)
                bases.append(pairing.firsts[pairs.base])
    result = pd.DataFrame(records, columns=[*_COLUMNS, "units", "note"])
    result["p_adjusted"] = holm(result["p"].to_numpy(float))
    units, widened = result.pop("units").to_numpy(float), result.pop("note")
    too_few = _too_few(result, units, matches, confidence)
    notes = ["; ".join(filter(None, parts)) for parts in zip(too_few, widened, strict=True)]
    if any(notes) and "note" not in (*by, factor):
        result["note"] = notes
    if baseline is None:
        result.insert(0, "baseline", matches.table[factor].iloc[bases].reset_index(drop=True))
    return matches.labelled([*by, factor], labels, result, confidence=confidence, compared=factor)


def _too_few(result: pd.DataFrame, units: Floats, matches: Matches, confidence: float) -> list[str]:
    """Notes for the tests that would have shown nothing even if every unit had favoured the same arm."""
    is_exact = [
        metric == WIN_RATE or (matches.over is not None and matches.is_team_metric(metric))
        for metric in result["metric"]
    ]
    least_p = np.where(is_exact, 2 ** (1 - units), units == 1) * result["p"].count()
    too_few = np.minimum(least_p, result["p_adjusted"]) > 1 - confidence
    return [
        f"too few {matches.unit_name} ({count:.0f})" if lacks else ""
        for count, lacks in zip(units, too_few, strict=True)
    ]


class Pairs(NamedTuple):
    """The matches of two levels in one group. `label` is a row of the first, and `possible` counts all."""

    level: int
    base: int
    rows: Rows
    partners: Rows
    possible: int
    label: int


class Pairing:
    """Finds the matches that differ only in their level of a factor."""

    def __init__(self, matches: Matches, factor: str, by: list[str]) -> None:
        self._matches, self._factor = matches, factor
        self.levels = level_numbers(matches.column(factor))
        self.firsts = np.unique(self.levels, return_index=True)[1]
        seed = "repeat" if "seed" not in matches.table and "repeat" in matches.table else "seed"
        matches.column(seed)
        others = [*by, *matches.factors_besides([factor, *by]), *filter(None, [matches.over])]
        self._shared = list(dict.fromkeys([*others, seed]))
        self._keys = group_numbers(matches.table, self._shared)

    def find(self, baseline: object) -> int:
        names: list[Any] = self._matches.table[self._factor].iloc[self.firsts].tolist()
        found = [code for code, name in enumerate(names) if is_written_as(name, baseline)]
        if not found:
            raise ValueError(
                f"baseline must be a level of {self._factor}: " + unknown("level", baseline, map(str, names))
            )
        return next((code for code in found if names[code] == baseline), found[0])

    def check(self, baseline: int | None) -> None:
        """Refuses a match with several possible partners, and a level with none."""
        keys, levels, matches = self._keys, self.levels, self._matches
        twice = pd.Index(keys * len(self.firsts) + levels).duplicated()
        if twice.any():
            shared = matches.describe(int(twice.argmax()), [self._factor, *self._shared])
            others = matches.telling_apart([self._factor, *self._shared])
            hint = f" (perhaps {others})" if others else ""
            raise ValueError(
                f"the pairs are ambiguous: several matches have {shared}. "
                f"Add the column that tells them apart{hint} to by, or remove the duplicates"
            )
        paired = np.bincount(keys)[keys] > 1 if baseline is None else np.isin(keys, keys[levels == baseline])
        alone = np.bincount(levels, paired)[levels] == 0
        if alone.any() and len(self.firsts) > 1:
            level = matches.describe(int(alone.argmax()), [self._factor])
            other = "another level" if baseline is None else "the baseline"
            raise ValueError(
                f"no match with {level} shares its {', '.join(self._shared)} with one of {other}. "
                "Pairs need the same seeds; drop any column that changes along with the factor"
            )

    def common(self, group: Rows, known: NDArray[np.bool_]) -> Rows:
        """A group's rows that have a `known` partner in every level, but for levels with nothing known."""
        rows = group[known[group]]
        keys = self._keys[rows]
        return np.extract(np.bincount(keys)[keys] == len(np.unique(self.levels[rows])), rows)

    def within(self, group: Rows, baseline: int | None) -> Iterator[Pairs]:
        """Each level of a group with the baseline, or else with each earlier level."""
        levels = self.levels[group]
        rows = {level: group[levels == level] for level in np.unique(levels).tolist()}
        if baseline is None:
            wanted = list(itertools.combinations(rows, 2))
        else:
            wanted = [(baseline, level) for level in rows if level != baseline]
        for base, level in wanted:
            own, bases = rows[level], rows.get(base, group[:0])
            places = pd.Index(self._keys[bases]).get_indexer(pd.Index(self._keys[own]))
            paired = own[places >= 0]
            possible = len(own) + len(bases) - len(paired)
            yield Pairs(level, base, paired, bases[places[places >= 0]], possible, own[0])


def contrast(
    matches: Matches, metric: str, values: Floats, pairs: Pairs, confidence: float
) -> dict[str, Any]:
    """A row of `compare`, with the number of independent `units` behind it."""
    known = ~np.isnan(values[pairs.rows] - values[pairs.partners])
    rows = pairs.rows[known]
    counts = {"metric": metric, "n": len(rows), "dropped": pairs.possible - len(rows), "note": ""}
    if len(rows) == 0:
        return counts
    level, base = values[rows], values[pairs.partners[known]]
    repeats, units = matches.repeats[rows], matches.units[rows]
    means = float(level.mean()), float(base.mean())
    both = np.concatenate([rows, pairs.partners[known]])
    horizon = matches.horizon(values, both) if matches.is_time(metric) else None
    if matches.over is not None:
        sample = matches.sample(level - base, rows)
        if metric == WIN_RATE:
            found, p = sample.rate_difference(confidence)
        elif horizon is not None:
            found, p = sample.time_difference(horizon, confidence)
            if horizon < matches.limit_of(both):
                counts["note"] = f"allows for unseen {matches.unit_name} with times of up to {horizon:.3g} s"
        else:
            found, p = sample.mean_difference(confidence)
        means = matches.sample(level, rows).value, matches.sample(base, rows).value
    elif metric == WIN_RATE:
        found = paired_rate_estimate(level - base, repeats, confidence)
        p = sign_flip_p_value(level - base, repeats)
    else:
        mean = Mean(level - base, repeats)
        found, p = mean.estimate(confidence), mean.p_value()
    if metric == WIN_RATE:
        effect = 2 * (math.asin(math.sqrt(means[0])) - math.asin(math.sqrt(means[1])))
    else:
        spread = math.sqrt((level.var(ddof=1) + base.var(ddof=1)) / 2) if len(level) > 1 else 0
        effect = found.value / spread if spread > 1e-14 * abs(base.mean()) else math.nan
    return counts | {
        "difference": found.value,
        "low": found.low,
        "high": found.high,
        "p": p,
        "effect_size": effect,
        "mean": means[0],
        "baseline_mean": means[1],
        "units": len(np.unique(units)),
    }
