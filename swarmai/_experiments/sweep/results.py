"""What a sweep returns."""

import functools
import html
import math
import numbers
import pickle
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cloudpickle
import numpy as np
import pandas as pd

from swarmai._base.checks import integer, show
from swarmai._base.files import PathLike, as_path
from swarmai._simulation.match import RULES, Rules, play, with_rules
from swarmai._simulation.scenario import Scenario

from .conditions import Strategies
from .design import Label, Level, settings_of
from .experiment import Experiment
from .facts import add_facts
from .measures import owns
from .rows import Rows
from .spreadsheet import as_text, write_csv
from .store import load_folder

if TYPE_CHECKING:
    from swarmai._simulation.replay import Replay

Row = int | Mapping[Any, Any] | pd.Series | pd.DataFrame | tuple[Any, ...]

_SHOWN_LEVELS = 8
_SHOWN_CONDITIONS = 20


class Results:
    """The matches of a sweep. Get one from `sweep` or `Results.load`.

    Examples
    --------
    >>> import swarmai as sw
    >>> results = sw.sweep("hunt", {"swarm.strategy": ["astar", "flow"]}, repeats=3, progress=False)
    >>> results
    <Results: 6 matches in 2 conditions; swarm.strategy: astar, flow>
    >>> longest = results.table.sort_values("duration").iloc[-1]
    >>> len(results.replay(longest).positions) == int(longest["ticks"]) + 1
    True
    """

    def __init__(self, experiment: Experiment, rows: Rows, strategies: Strategies | None) -> None:
        self._experiment = experiment
        self._content: Rows | pd.DataFrame = rows
        self._strategies = dict(strategies or {})

    @classmethod
    def load(
        cls, folder: PathLike, *, strategies: Strategies | None = None, rules: Rules | None = None
    ) -> "Results":
        """Opens a sweep's folder, with every row that any call has put there.

        It warns if matches are missing. `strategies` and `rules` are needed only to replay matches.
        """
        return cls(*load_folder(as_path(folder)), with_rules(strategies, rules))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each match, ordered by condition and then repeat."""
        if isinstance(self._content, Rows):
            table = self._content.table()
            try:
                add_facts(table, self._experiment, self._content.done)
            except (AttributeError, KeyError, TypeError, OverflowError) as error:
                raise ValueError("the sweep's manifest has a damaged time limit, team or map") from error
            self._content = table
        return self._content

    @functools.cached_property
    def scenario(self) -> Scenario:
        """The scenario that the factors vary."""
        return Scenario(self._experiment.scenario)

    @property
    def factors(self) -> dict[str, tuple[Label, ...]]:
        """The levels of each factor, as the table shows them."""
        levels = self._experiment.design.levels
        return {name: tuple(level.label for level in levels[name]) for name in levels}

    @property
    def seed(self) -> int:
        """The sweep's seed, from which those of the repeats follow."""
        return self._experiment.seed

    @property
    def model_version(self) -> int:
        """The `MODEL_VERSION` that played the matches."""
        return self._experiment.model_version

    def replay(self, row: Row) -> "Replay":
        """Plays a match again with recording, and checks that it ends in the same state.

        Parameters
        ----------
        row
            A row of the table, however that was filtered or sorted: a Series, a dict, a tuple from
            ``itertuples`` or a table of one row. Or a label of the table's index.
        """
        if self._experiment.other_model:
            raise ValueError(self._experiment.other_model)
        values = self._values(row)
        scenario = self._scenario_of(values)
        in_python = self._experiment.strategies.keys() & {
            RULES,
            *(scenario[f"{name}.strategy"] for name in scenario.squads),
        }
        if RULES in in_python - self._strategies.keys():
            raise ValueError("this match was played with rules; load the sweep with rules=function")
        for name in sorted(in_python - self._strategies.keys()):
            raise ValueError(
                f"this match uses the Python strategy {show(name)}; "
                f"load the sweep with strategies={{{show(name)}: function}}"
            )
        seed = integer("the row's seed", values["seed"])
        strategies = {name: self._strategies[name] for name in in_python}
        result = play(scenario, seed=seed, record=True, strategies=strategies)
        if result.metrics["state_hash"] != values["state_hash"]:
            cause = "the row has been edited, or is from another sweep"
            if in_python:
                cause = "a strategy has changed, or has randomness or state besides view.rng and view.memory"
            raise ValueError(
                f"the replay ended in state {result.metrics['state_hash']}, but the row has "
                f"{show(values['state_hash'])}: {cause}"
            )
        assert result.replay is not None
        return result.replay

    def report(self, path: PathLike) -> None:
        """Writes one HTML file with the sweep's win rates, intervals, plots and your measures."""
        from swarmai._presentation.report import write_report

        columns = [name for name in self.table if isinstance(name, str)]
        measures = [[name for name in columns if owns(one, name)] for one in self._experiment.measures]
        write_report(self, self._scenario_of, measures, path)

    def to_csv(self, path: PathLike) -> None:
        """Writes the table for a spreadsheet. Text that looks like a formula gets a leading apostrophe."""
        write_csv(self.table, path)

    def _scenario_of(self, row: Row) -> Scenario:
        values = self._values(row)
        levels = self._experiment.design.levels
        return self.scenario.replace(
            settings_of({name: _level(name, levels[name], values[name]) for name in levels})
        )

    def _values(self, row: Row) -> dict[Any, Any]:
        if isinstance(row, int | np.integer) and not isinstance(row, bool):
            if row not in self.table.index:
                raise ValueError(f"the table's {len(self.table):,} rows have none with the index {show(row)}")
            row = self.table.loc[[int(row)]]
        if isinstance(row, pd.DataFrame):
            if len(row) != 1:
                raise ValueError(f"replay takes one row, not {len(row):,}; pick one, as with .iloc[0]")
            row = row.to_dict("records")[0]
        if isinstance(row, tuple) and hasattr(row, "_fields"):
            # itertuples renames columns that hold a dot, so only their places tell which is which.
            items = row[1:] if row._fields[:1] == ("Index",) else row
            if len(items) < len(self.table.columns):
                raise ValueError("a row from itertuples must have all the table's columns; or use iterrows")
            row = dict(zip(self.table.columns, items, strict=False))
        if not isinstance(row, Mapping | pd.Series):
            raise TypeError(f"expected a row of the table or its index, not {show(row)}")
        if lacking := [
            name for name in (*self._experiment.design.levels, "seed", "state_hash") if name not in row
        ]:
            raise ValueError(f"the row lacks the columns {', '.join(lacking)}; take it from the whole table")
        return dict(row.items())

    def __getstate__(self) -> dict[str, Any]:
        """A pool sends results, and the errors that hold them, by plain pickle, which takes no lambda."""
        try:
            strategies = cloudpickle.dumps(self._strategies)
        except (TypeError, pickle.PicklingError):
            strategies = pickle.dumps({})  # the rows matter more, and `replay` says what it lacks
        return vars(self) | {"_strategies": strategies}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _strategies=pickle.loads(state["_strategies"]))

    def _extent(self) -> str:
        count, design = len(self.table), self._experiment.design
        matches = f"{count:,}" if count >= design.size else f"{count:,} of {design.size:,}"
        conditions = len(design.conditions)
        return (
            f"{matches} match{'es' * (design.size > 1)} in {conditions:,} condition{'s' * (conditions > 1)}"
        )

    def __repr__(self) -> str:
        factors = "".join(f"; {name}: {_listed(labels)}" for name, labels in self.factors.items())
        return f"<Results: {self._extent()}{factors}>"

    def _repr_html_(self) -> str:
        table = self.table
        endings = pd.concat(
            [table["winner"].value_counts().add_suffix(" won"), table["outcome"].value_counts()]
        )
        shares = [f"{name} {count / len(table):.1%}" for name, count in endings.items() if name != "win"]
        facts = [(name, _listed(labels)) for name, labels in self.factors.items()]
        facts.append(("Outcomes", ", ".join(shares) or "none yet"))
        items = "".join(f"<li><b>{html.escape(name)}</b>: {html.escape(text)}</li>" for name, text in facts)
        factors, wins = list(self.factors), table["winner"].dropna().unique()
        rates = pd.DataFrame({f"{team} won": table["winner"] == team for team in wins}, table.index)
        rates = rates.groupby([table[name] for name in factors], sort=False).mean() if factors else rates[:0]
        by_condition = (
            rates.to_html(max_rows=_SHOWN_CONDITIONS, border=0, float_format="{:.0%}".format)
            if rates.size
            else ""
        )
        return (
            f"<div><p><b>Results</b>: {self._extent()}, "
            f"seed {self.seed}, model version {self.model_version}</p>"
            f'<ul>{items}</ul>{by_condition}<div style="overflow-x: auto; white-space: nowrap">'
            f"{table.to_html(max_rows=6, max_cols=30, border=0, na_rep='', notebook=False)}</div></div>"
        )


def _level(factor: str, levels: list[Level], value: object) -> Level:
    """The level that a row shows. The row may have been through a CSV file, which changes some values."""
    if isinstance(value, str | numbers.Number) or getattr(value, "ndim", None) == 0:
        for level in levels:
            if level.label == value:
                return level
        for level in levels:
            if str(value) == str(as_text(level.label)):
                return level
            if (
                isinstance(value, float)
                and isinstance(level.label, float)
                and math.isclose(value, level.label, rel_tol=1e-12)
            ):
                return level
    raise ValueError(f"the row has {factor} = {show(value)}, which is not a level of this sweep")


def _listed(labels: tuple[Label, ...]) -> str:
    texts = [f"{label:g}" if isinstance(label, float) else str(label) for label in labels]
    if len(texts) <= _SHOWN_LEVELS:
        return ", ".join(texts)
    return f"{', '.join(texts[:3])}, …, {texts[-1]} ({len(texts):,} levels)"
