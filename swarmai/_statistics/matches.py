"""A table of matches as the statistics read it: its factors, groups, repeats and measures."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarmai._base.checks import choice, number, show
from swarmai._base.warn import warn
from swarmai._core import TICKS_PER_SECOND

from .columns import Floats as Floats
from .columns import Rows as Rows
from .columns import group_numbers as group_numbers
from .columns import has_reasons, leading_factors, level_numbers, squads_of, stray_factors
from .sampled import Sample
from .teams import Teams

Names = str | Iterable[str]

WIN_RATE = "win_rate"
TIME_TO_WIN = "time_to_win"
TIME_SURVIVED = "time_survived"
TEAM_METRICS = (WIN_RATE, TIME_TO_WIN, TIME_SURVIVED)
MANY_MAPS = 5


class HasTable(Protocol):
    @property
    def table(self) -> pd.DataFrame: ...


Table = pd.DataFrame | HasTable


def as_names(option: str, value: Names) -> list[str]:
    """One name or several, as a list without repetitions."""
    if isinstance(value, str):
        return [value]
    names = list(value) if isinstance(value, Iterable) else None
    if names is None or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{option} must be a column's name or a list of them, not {show(value)}")
    return list(dict.fromkeys(names))


class Matches:
    """A checked view of a DataFrame or of a sweep's results, with the `over` and `limit` that a user gave."""

    def __init__(self, data: Table, over: Names | None = None, limit: float | None = None) -> None:
        table = data if isinstance(data, pd.DataFrame) else getattr(data, "table", None)
        if not isinstance(table, pd.DataFrame):
            hint = "; pass its .results" if hasattr(data, "results") else ""
            raise TypeError(f"expected a sweep's results or a DataFrame of matches, not {show(data)}{hint}")
        if table.empty:
            raise ValueError("the table holds no matches")
        if not table.columns.is_unique:
            raise ValueError(
                f"the table has two columns named {show(table.columns[table.columns.duplicated()][0])}"
            )
        self._stated = dict(table.attrs)
        scenario: Any = None if data is table else getattr(data, "scenario", None)
        if scenario is not None and "teams" not in self._stated:
            self._stated = {"teams": scenario.teams, "time_limit": scenario["time_limit"]} | self._stated
        self.table = _with_index_as_columns(table)
        self._names = [name for name in self.table.columns if isinstance(name, str)]
        sampled = [
            choice("column", name, self._names) for name in as_names("over", [] if over is None else over)
        ]
        if len(sampled) > 1:
            raise ValueError(
                f"over takes one column, not {len(sampled)}; if together they name a map, join them into one"
            )
        self.over = sampled[0] if sampled else None
        self._said_if_sampled = over is not None
        self._limit = None if limit is None else number("limit", limit, 0)
        self._strays: dict[frozenset[str], tuple[list[str], list[str]]] = {}

    def column(self, name: str) -> "pd.Series[Any]":
        return self.table[choice("column", name, self._names)]

    @property
    def factors(self) -> list[str]:
        return self.factors_besides([])

    def factors_besides(self, named: Sequence[str]) -> list[str]:
        """The factors other than `over` and the columns that the user has `named` as such."""
        named = [*named, *filter(None, [self.over])]
        return [name for name in self._leading if name not in named] + self._stray_factors(named)[0]

    @cached_property
    def _leading(self) -> list[str]:
        return leading_factors(self.table)

    def _stray_factors(self, named: Sequence[str]) -> tuple[list[str], list[str]]:
        known = frozenset([*self._leading, *(choice("column", name, self._names) for name in named)])
        if known not in self._strays:
            self._strays[known] = stray_factors(self.table, sorted(known))
        return self._strays[known]

    def doubtful_factors(self, named: Sequence[str]) -> list[str]:
        """Columns that might be factors, since matches that differ in them share all else."""
        return self._stray_factors([*named, *filter(None, [self.over])])[1]

    @cached_property
    def squads(self) -> list[str]:
        return squads_of(self.table)

    @cached_property
    def _teams(self) -> Teams:
        self.column("winner")
        return Teams(self.table, self._stated.get("teams"))

    @property
    def teams(self) -> list[str]:
        return self._teams.names

    @cached_property
    def repeats(self) -> Rows:
        """A number for each row, equal where seeds are, whatever the order of the rows."""
        for name in ("seed", "repeat"):
            if name in self._names:
                return pd.factorize(self._complete(name), sort=True)[0]
        return np.arange(len(self.table))

    @cached_property
    def units(self) -> Rows:
        """The number of each row's unit of evidence: its level of `over`, or else its repeat."""
        if self.over is None:
            return self.repeats
        # Numbered by name, so that the order of the rows does not change a bootstrap.
        levels = level_numbers(self._complete(self.over))
        names = self.table[self.over].iloc[np.unique(levels, return_index=True)[1]].astype(str)
        return np.argsort(np.argsort(names.to_numpy(str), kind="stable"))[levels]

    @property
    def unit_name(self) -> str:
        return "repeats" if self.over is None else "maps" if self.over == "map" else f"levels of {self.over}"

    def by(self, by: Names | None, *, without: Sequence[str] = ()) -> list[str]:
        """The columns to group by. None means every factor but `over` and those in `without`."""
        if self.over in without:
            raise ValueError(f"{show(self.over)} is the factor under study, so it cannot also be over")
        if by is None:
            names = self.factors_besides(without)
            self._check_default_groups(names, without)
            return names
        names = [choice("column", name, self._names) for name in as_names("by", by)]
        for name in without:
            if name in names:
                raise ValueError(f"{show(name)} is the factor under study, so it cannot also be in by")
        if self.over in names:
            raise ValueError(f"{show(self.over)} is pooled as a sample by over, so it cannot also be in by")
        return names

    def _check_default_groups(self, by: list[str], without: Sequence[str]) -> None:
        if doubtful := self.doubtful_factors(without):
            warn(
                f"matches that share their factors and seed are pooled, though they differ in "
                f"{', '.join(map(show, doubtful[:5]))}; pass by to say which columns define a group"
            )
        elif len(self.table) > 2 and "repeat" in self._names and self.table["repeat"].nunique() > 1:
            for name in by:
                if self.table[name].is_unique:
                    warn(
                        f'the column {show(name)} stands before "repeat", so it is taken for a factor, but '
                        "it differs in every match; pass by to say which columns define a group"
                    )

    def sample(self, values: Floats, rows: Rows) -> Sample:
        """The values of these rows, with the levels of `over` as a sample. Each map has its own luck."""
        return Sample(values, self.units[rows], None if self.over == "map" else self.repeats[rows])

    def check_pooled_maps(self, shown: Sequence[str]) -> None:
        """Warns if some group of the `shown` columns holds many maps, which may or may not be a sample."""
        if self._said_if_sampled or "map" not in self._names:
            return
        maps = pd.Series(level_numbers(self.table["map"])).groupby(group_numbers(self.table, shown)).nunique()
        if maps.max() >= MANY_MAPS:
            warn(
                f"{maps.max():,} maps are pooled, so the result holds for these maps only. Pass "
                'over="map" if they are a sample of the maps that you care about, or over=[] if they are all'
            )

    def groups(self, by: Sequence[str]) -> list[Rows]:
        """The positions of each group's rows, with the groups in order of first appearance."""
        numbers = group_numbers(self.table, by)
        return np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])

    def labelled(
        self, by: Sequence[str], rows: Sequence[int] | Rows, values: pd.DataFrame, **facts: object
    ) -> pd.DataFrame:
        """`values`, with the `by` columns of the given rows in front. `facts` are for an export's headers."""
        for name in by:
            if name in values.columns:
                raise ValueError(f"the column {show(name)} has the name of a result; rename it first")
        keys = self.table[list(by)].iloc[np.asarray(rows)].reset_index(drop=True)
        result = pd.concat([keys, values.reset_index(drop=True)], axis=1)
        result.attrs.update(facts, squads=self.squads, by=list(by))
        return result

    def describe(self, row: int, names: Sequence[str]) -> str:
        return ", ".join(f"{name} = {show(self.table[name].iloc[row])}" for name in names)

    def wins(self, team: str | None) -> Floats:
        """1 where the team won, else 0."""
        return self._teams.won(team).astype(float)

    def ended_in(self, outcome: str) -> NDArray[np.bool_]:
        return self.column("outcome").isin([outcome]).to_numpy()

    @cached_property
    def timed_out(self) -> NDArray[np.bool_]:
        """The matches that reached their time limit, whether or not that made some team the winner."""
        if has_reasons(self.table):
            return self.ended_in("timeout") | self.table["reason"].isin(["time"]).to_numpy()
        return self.ended_in("timeout")

    def numbers(self, name: str) -> Floats:
        """A numeric column, with NaN where a value is missing."""
        column = self.column(name)
        if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
            column = column.astype(object).infer_objects()
        if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_complex_dtype(column):
            raise TypeError(f"the column {show(name)} must hold numbers, not {show(column.iloc[0])}")
        values: Floats = column.to_numpy(dtype=np.float64, na_value=np.nan)
        if np.isinf(values).any():
            raise ValueError(f"the column {show(name)} holds an infinite value")
        return values

    def complete_numbers(self, name: str) -> Floats:
        self._complete(name)
        return self.numbers(name)

    def _complete(self, name: str) -> "pd.Series[Any]":
        column = self.column(name)
        if column.isna().any():
            raise ValueError(f"the column {show(name)} lacks a value in {column.isna().sum():,} rows")
        return column

    @cached_property
    def known_limit(self) -> float | None:
        """The user's `limit`, or else the time up to which every match's fate is known, if that shows."""
        durations = self.complete_numbers("duration")
        first_timeout = float(durations[self.timed_out].min(initial=np.inf))
        if self._limit is not None:
            # A time limit is rounded to a whole tick.
            if self._limit > first_timeout + 1 / TICKS_PER_SECOND:
                raise ValueError(
                    f"limit must be at most {first_timeout:g}, where a match timed out, not {self._limit:g}"
                )
            return self._limit
        if "time_limit" in self._names and self.table["time_limit"].notna().all():
            return min(first_timeout, float(self.numbers("time_limit").min()))
        if first_timeout < np.inf:
            return first_timeout
        if "time_limit" in self._stated:
            return max(float(durations.max()), float(self._stated["time_limit"]))
        return None

    @cached_property
    def limit(self) -> float:
        """The time that a match counts as when the win, or the defeat, never comes."""
        if self.known_limit is not None:
            return self.known_limit
        longest = float(self.numbers("duration").max())
        warn(
            f"the table does not show the matches' time limit, so the longest match ({longest:.4g} s) stands "
            "in for it, which shrinks differences; pass limit, in seconds"
        )
        return longest

    def measure(self, metric: str, team: str | None) -> Floats:
        """The value in each match whose mean is `metric`."""
        choice("metric", metric, [*TEAM_METRICS, *self._names])
        if not self.is_team_metric(metric):
            return self.numbers(metric)
        if metric == WIN_RATE:
            return self.wins(team)
        if metric == TIME_TO_WIN:
            return np.minimum(self.win_times(team), self.limit)
        survived = (self.wins(team) == 1) | self.timed_out
        return np.minimum(np.where(survived, np.inf, self.complete_numbers("duration")), self.limit)

    def is_team_metric(self, metric: str) -> bool:
        """Whether it follows from who won. A user's own column named "time_survived" keeps its meaning."""
        return metric in TEAM_METRICS and not (metric == TIME_SURVIVED and metric in self._names)

    def win_times(self, team: str | None) -> Floats:
        """When the team won each match: never, if it did not."""
        return np.where(self.wins(team) == 1, self.complete_numbers("duration"), np.inf)


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Brings back the factors that `set_index` or `concat(..., names=...)` put in the index."""
    names = [name for name in table.index.names if isinstance(name, str) and name not in table.columns]
    return table.reset_index(names) if names else table
