"""What a league returns."""

import functools
import html
from collections.abc import Mapping
from typing import Any

import pandas as pd

from swarmai import _statistics as stats
from swarmai._base import checks
from swarmai._base.files import PathLike
from swarmai._experiments.sample import map_kind, unit_of_evidence
from swarmai._experiments.sweep import Results
from swarmai._statistics.matches import WIN_RATE, Matches

from .rules import Rules


class League:
    """The matches of a league, and what they say of each entry. Get one from `league`.

    Attributes
    ----------
    results : Results
        The sweep. Its factors are `map`, `strategy`, `opponent`, and `speed_ratio` or `side` where
        those vary.
    team : str
        The team that the entries play for.
    metric : str
        What they are ranked by: "time_to_win", "time_survived" or "win_rate".
    settings : dict
        For each entry, the keys that it played with.
    """

    results: Results
    team: str
    metric: str
    settings: dict[str, dict[str, Any]]

    def __init__(
        self, results: Results, rules: Rules, settings: Mapping[str, dict[str, Any]], own: list[str]
    ) -> None:
        self.results = results
        self.team = rules.team
        self.metric = rules.metric
        self.settings = dict(settings)
        self._squad = rules.squad
        self._own = own
        self._minimize = rules.minimize
        self._over = unit_of_evidence(results.factors["map"])

    def _rank(self, table: pd.DataFrame, by: list[str], over: list[str]) -> pd.DataFrame:
        return stats.rank(
            table,
            team=self.team,
            factor="strategy",
            metric=self.metric,
            minimize=self._minimize,
            by=by,
            over=over,
        )

    @functools.cached_property
    def standings(self) -> pd.DataFrame:
        """The table of `stats.rank`, best first, with the maps as a sample."""
        return self._rank(self.results.table, [], self._over)

    @functools.cached_property
    def head_to_head(self) -> pd.DataFrame:
        """The table of `stats.compare` for every pair of entries, over the matches that both played."""
        return stats.compare(
            self.results, team=self.team, factor="strategy", by=[], over=self._over, metrics=self.metric
        )

    def standings_by(self, column: str) -> pd.DataFrame:
        """The standings for each level of a factor such as "opponent", or for each "kind" of map.

        A map's kind is its name up to the first digit, so "city-0-3" is a "city".
        """
        factors = [name for name in self.results.factors if name != "strategy"]
        column = checks.choice("column", column, ["kind", *factors])
        table = self.results.table
        if column == "kind":
            kinds = {name: map_kind(str(name)) for name in self.results.factors["map"]}
            table = table.assign(
                kind=pd.Categorical(table["map"].map(kinds), list(dict.fromkeys(kinds.values())))
            )
        return self._rank(table, [column], [] if column == "map" else self._over)

    @functools.cached_property
    def costs(self) -> "pd.Series[float]":
        """The microseconds that each entry's strategy took in a tick, on the machine that played it."""
        sums = self.results.table.groupby("strategy", observed=True)[
            [f"{self._squad}.planner_seconds", "ticks"]
        ].sum()
        return (1e6 * sums.iloc[:, 0] / sums["ticks"]).rename("microseconds")

    def worst_matches(self, entry: str, *, count: int = 3) -> pd.DataFrame:
        """An entry's rows of the table, for `Results.replay`. Its losses come first.

        They are in order of `regret`: how far its score fell short of the best entry's in the same match. Of
        equals, the one in which the most entries did better comes first.
        """
        entry = checks.choice("entry", entry, self.settings)
        table = self.results.table
        matches = Matches(table, self._over)
        sign = -1 if self._minimize else 1
        scores = pd.Series(sign * matches.measure(self.metric, self.team), table.index)
        alike = scores.groupby(
            [table[name] for name in (*self.results.factors, "repeat") if name != "strategy"], observed=True
        )
        order = pd.DataFrame(
            {
                "lost": 1 - matches.measure(WIN_RATE, self.team),
                "regret": alike.transform("max") - scores,
                "behind": alike.transform("mean") - scores,
            }
        )[table["strategy"] == entry]
        worst = order.sort_values(["lost", "regret", "behind"], ascending=False, kind="stable").head(
            checks.integer("count", count, 1)
        )
        return table.loc[worst.index].assign(regret=worst["regret"])

    def report(self, path: PathLike) -> None:
        """Writes one HTML file with the standings, the pairs, the costs and replays of your worst matches."""
        from swarmai._presentation.report import write_league_report

        write_league_report(self, self._squad, self._own, self._over, path)

    def __repr__(self) -> str:
        return f"<League of {self._squad} by {self.metric}: {', '.join(self.standings['strategy'])}>"

    def _repr_html_(self) -> str:
        maps = len(self.results.factors["map"])
        return (
            f"<div><p><b>League</b> of {html.escape(self._squad)} by {self.metric.replace('_', ' ')}: "
            f"{len(self.results.table):,} matches on {maps:,} map{'s' * (maps > 1)}</p>"
            f"{self.standings.to_html(index=False, border=0, float_format='{:.3g}'.format)}</div>"
        )
