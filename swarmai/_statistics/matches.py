"""A table of matches as the statistics read it: its factors, groups, repeats and measures."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarmai._base.checks import choice, number, show
from swarmai._core import TICKS_PER_SECOND

from .columns import Floats as Floats
from .columns import Rows as Rows
from .columns import fact_column, has_reasons, leading_factors, level_numbers, squads_of, telling_apart
from .columns import group_numbers as group_numbers
from .sampled import Sample
from .teams import Teams

Names = str | Iterable[str]

WIN_RATE = "win_rate"
TIME_TO_WIN = "time_to_win"
TIME_SURVIVED = "time_survived"
TEAM_METRICS = (WIN_RATE, TIME_TO_WIN, TIME_SURVIVED)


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
            hint = "; use its .standings, or sw.plot.standings" if hasattr(data, "standings") else ""
            raise TypeError(f"expected a sweep's results or a DataFrame of matches, not {show(data)}{hint}")
        if table.empty:
            raise ValueError("the table holds no matches")
        if not table.columns.is_unique:
            raise ValueError(
                f"the table has two columns named {show(table.columns[table.columns.duplicated()][0])}"
            )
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

    def column(self, name: str) -> "pd.Series[Any]":
        return self.table[choice("column", name, self._names)]

    @property
    def factors(self) -> list[str]:
        return self.factors_besides([])

    def factors_besides(self, named: Sequence[str]) -> list[str]:
        """The factors other than `over` and the columns that the user has `named` as such."""
        return [name for name in self._leading if name not in named and name != self.over]

    @cached_property
    def _leading(self) -> list[str]:
        return leading_factors(self.table)

    def telling_apart(self, named: Sequence[str]) -> str:
        """For a message, the columns that may be factors, besides these and those in front."""
        known = [*self._leading, *named, *filter(None, [self.over])]
        return ", ".join(map(show, telling_apart(self.table, known)[:5]))

    @cached_property
    def squads(self) -> list[str]:
        return squads_of(self.table)

    @cached_property
    def _teams(self) -> Teams:
        self.column("winner")
        return Teams(self.table)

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
            if others := self.telling_apart([choice("column", name, self._names) for name in without]):
                raise ValueError(
                    f'matches with the same factors, which are the columns before "seed", differ in '
                    f"{others}; pass by to say which columns define a group"
                )
            return self.factors_besides(without)
        names = [choice("column", name, self._names) for name in as_names("by", by)]
        for name in without:
            if name in names:
                raise ValueError(f"{show(name)} is the factor under study, so it cannot also be in by")
        if self.over in names:
            raise ValueError(f"{show(self.over)} is pooled as a sample by over, so it cannot also be in by")
        return names

    def showing(self, shown: Sequence[str]) -> "Matches":
        """For a result by these columns. Maps that it pools are a sample, unless the user has said."""
        if self._said_if_sampled or "map" not in self._names:
            return self
        shown = [choice("column", name, self._names) for name in shown]
        if group_numbers(self.table, [*shown, "map"]).max() == group_numbers(self.table, shown).max():
            return self
        return Matches(self.table, "map", self._limit)

    def sample(self, values: Floats, rows: Rows) -> Sample:
        """The values of these rows, with the levels of `over` as a sample."""
        return Sample(values, self.units[rows], None if self._has_own_luck else self.repeats[rows])

    @cached_property
    def _has_own_luck(self) -> bool:
        """Whether no two levels of `over` play one map. Random numbers depend on the map."""
        if self.over is None or "map" not in self._names:
            return False
        return bool(
            group_numbers(self.table, ["map", self.over]).max() == level_numbers(self.table["map"]).max()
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
    def limits(self) -> Floats:
        """For each match, the time that it counts as when the win, or the defeat, never comes."""
        if self._limit is None:
            if "time_limit" not in self._names:
                raise ValueError('the table has no column "time_limit"; pass limit, in seconds')
            stated = self.complete_numbers(fact_column(self.table, "time_limit"))
            return np.round(stated * TICKS_PER_SECOND) / TICKS_PER_SECOND  # as a match rounds it
        first_timeout = float(self.complete_numbers("duration")[self.timed_out].min(initial=np.inf))
        if self._limit > first_timeout + 1 / TICKS_PER_SECOND:
            raise ValueError(
                f"limit must be at most {first_timeout:g}, where a match timed out, not {self._limit:g}"
            )
        return np.full(len(self.table), self._limit)

    @property
    def limit(self) -> float:
        """The shortest of `limits`."""
        return float(self.limits.min())

    def limit_of(self, rows: Rows) -> float:
        """That of some matches whose times are to be pooled or compared."""
        shortest, longest = self.limits[rows].min(), self.limits[rows].max()
        if shortest != longest:
            raise ValueError(
                f"times under limits of {shortest:g} s and {longest:g} s cannot be pooled or compared as "
                f"they are; pass limit={self.limit:g} to stop them all there"
            )
        return float(shortest)

    def horizon(self, times: Floats, rows: Rows) -> float:
        """The time up to which a comparison of these rows holds: the user's limit, or the longest seen."""
        limit = self.limit_of(rows)
        return float(times[rows].max()) if self._limit is None else limit

    def measure(self, metric: str, team: str | None) -> Floats:
        """The value in each match whose mean is `metric`."""
        choice("metric", metric, [*TEAM_METRICS, *self._names])
        if not self.is_team_metric(metric):
            return self.numbers(metric)
        if metric == WIN_RATE:
            return self.wins(team)
        if metric == TIME_TO_WIN:
            return np.minimum(self.win_times(team), self.limits)
        survived = (self.wins(team) == 1) | self.timed_out
        return np.minimum(np.where(survived, np.inf, self.complete_numbers("duration")), self.limits)

    def is_team_metric(self, metric: str) -> bool:
        """Whether it follows from who won. A user's own column named "time_survived" keeps its meaning."""
        return metric in TEAM_METRICS and not (metric == TIME_SURVIVED and metric in self._names)

    def is_time(self, metric: str) -> bool:
        """Whether it is one of the times that stop at the limit."""
        return metric != WIN_RATE and self.is_team_metric(metric)

    def win_times(self, team: str | None) -> Floats:
        """When the team won each match: never, if it did not."""
        return np.where(self.wins(team) == 1, self.complete_numbers("duration"), np.inf)


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Brings back the factors that `set_index` or `concat(..., names=...)` put in the index."""
    names = [name for name in table.index.names if isinstance(name, str) and name not in table.columns]
    return table.reset_index(names) if names else table
