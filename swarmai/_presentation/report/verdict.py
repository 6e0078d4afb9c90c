"""What a league says of an entry, in a few sentences."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from .wording import plural, with_interval

_MAX_NAMES = 5
_MIN_UNITS, _MAX_UNITS = 5, 5000  # for advice on how many to play
_LOPSIDED = 0.75  # the share of matches that one side wins
_FEW_MATCHES = 20
_FOR_POWER = (
    2  # an interval must be this many times as precise, squared, to show a difference four times in five
)


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:_MAX_NAMES], *([f"{len(names) - _MAX_NAMES} more"] if len(names) > _MAX_NAMES else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def verdict(
    entry: str,
    standings: pd.DataFrame,
    payoffs: pd.DataFrame,
    against: pd.DataFrame | None,
    *,
    minimize: bool,
    measure: str,
    form: Callable[[float], str],
    units: int,
    unit: str,
) -> str:
    """`against` is the table of `compare` with the entry as its baseline. `unit` is "map" or "repeat"."""
    row, sign = standings.set_index("strategy").loc[entry].to_dict(), -1 if minimize else 1
    mean = with_interval(row["mean"], row["low"], row["high"], form)
    parts = [f"{entry} is in place {row['rank']:.0f} of {len(standings)}, with a {measure} of {mean}."]
    if len(met := pd.Series(payoffs.loc[entry]).dropna()) > 1:
        parts.append(f"It does worst against {(sign * met).idxmin()}, with {form(row['worst'])}.")
    if row["forfeits"]:
        parts.append(f"It forfeited {plural(int(row['forfeits']), 'match')}.")
    if against is None:
        return " ".join(parts)
    clear = (against["p_adjusted"] < 0.05) & (against["low"] * against["high"] > 0)
    ahead, open_ = list(against["strategy"][clear & (sign * against["difference"] > 0)]), against[~clear]
    if ahead:
        parts.append(f"It is clearly behind {_listed(ahead)}.")
    if behind := list(against["strategy"][clear & (sign * against["difference"] < 0)]):
        parts.append(f"It is clearly ahead of {_listed(behind)}.")
    if open_.empty:
        parts.append(f"{plural(units, unit)} were enough to tell it from every other entry.")
    else:
        parts.append(f"With {plural(units, unit)} it cannot be told from {_listed(list(open_['strategy']))}.")
        ratios = ((open_["high"] - open_["low"]) / 2 / open_["difference"].abs()).fillna(math.inf)
        needed = units * _FOR_POWER * max(ratios.min(), 1) ** 2
        if units >= _MIN_UNITS and needed <= _MAX_UNITS:
            nearest = open_["strategy"].iloc[int(ratios.argmin())]
            parts.append(
                f"If its gap to {nearest} is real, about {float(f'{needed:.2g}'):,.0f} {unit}s would show it."
            )
    if unit != "map":
        parts.append("All this holds for the one map that was played.")
    return " ".join(parts)


def remarks(table: pd.DataFrame, *, both_sides: bool) -> list[str]:
    """What the standings hide. `table` has a row for each match."""
    wins, found = table["winner"].value_counts(), []
    if both_sides and len(table) >= _FEW_MATCHES and wins.max() >= _LOPSIDED * len(table):
        found.append(
            f"The side matters more than the entry: {wins.idxmax()} won {wins.max():,} of "
            f"{plural(len(table), 'match')}, whoever played it. Check the map, the rules, and that the "
            "entries can play both sides."
        )
    if undecided := len(table) - int(wins.sum()):
        found.append(f"Nobody won {undecided:,} of {plural(len(table), 'match')}.")
    return found
