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

from .games import Terms, games_of, paired


class League:
    """The matches of a league, and what they say of each entry. Get one from `league`.

    Attributes
    ----------
    results : Results
        The sweep, without the forfeits. Its factor `strategy` is who played the entries' side, and `opponent`
        who played the other.
    team : str
        The team of that side.
    metric : str
        What the entries are ranked by.
    minimize : bool
        Whether less of it is better.
    settings : dict
        For each entry, the keys that it played with.
    """

    results: Results
    team: str
    metric: str
    minimize: bool
    settings: dict[str, dict[str, Any]]

    def __init__(self, results: Results, terms: Terms, settings: Mapping[str, dict[str, Any]]) -> None:
        self.results, self.settings, self._terms = results, dict(settings), terms
        self.team, self.metric, self.minimize = terms.team, terms.metric, terms.minimize
        self._over = unit_of_evidence(terms.levels["map"])

    @functools.cached_property
    def _games(self) -> pd.DataFrame:
        games = games_of(self.results, self._terms)
        kinds = {name: map_kind(str(name)) for name in self._terms.levels["map"]}
        return games.assign(kind=pd.Categorical(games["map"].map(kinds), list(dict.fromkeys(kinds.values()))))

    @functools.cached_property
    def _values(self) -> "pd.Series[float]":
        return pd.Series(Matches(self._games, self._over).measure(self.metric, self.team))

    def _rank(self, by: list[str]) -> pd.DataFrame:
        table = self._games if by == ["opponent"] else paired(self._games, self._terms)
        over = [] if by == ["map"] else self._over
        return stats.rank(
            table,
            team=self.team,
            factor="strategy",
            metric=self.metric,
            minimize=self.minimize,
            by=by,
            over=over,
        )

    @functools.cached_property
    def standings(self) -> pd.DataFrame:
        """The table of `stats.rank`, best first, with the maps as a sample.

        `worst` is its mean against its worst opponent, and `forfeits` counts the matches that it failed in.
        """
        standings = self._rank([])
        worst = self._payoffs.max(axis=1) if self.minimize else self._payoffs.min(axis=1)
        forfeits = self._games.groupby("strategy")["forfeit"].sum().astype(int)
        return standings.assign(
            worst=standings["strategy"].map(worst), forfeits=standings["strategy"].map(forfeits)
        )

    @functools.cached_property
    def _payoffs(self) -> pd.DataFrame:
        return self._values.groupby([self._games["strategy"], self._games["opponent"]]).mean().unstack()

    @property
    def payoffs(self) -> pd.DataFrame:
        """The mean of each entry, in the order of the standings, against each opponent. None meets itself."""
        order = list(self.standings["strategy"])
        return self._payoffs.reindex(index=order, columns=self._terms.opponents or order)

    @property
    def errors(self) -> pd.DataFrame:
        """A row for each forfeit: its factors, `repeat`, `seed`, `entry`, `error` and `traceback`."""
        columns = [*self.results.factors, "repeat", "seed", "entry", "error", "traceback"]
        return pd.DataFrame(self._terms.errors, columns=columns)

    def _compare(self, baseline: str | None) -> pd.DataFrame:
        table = paired(self._games, self._terms)
        return stats.compare(
            table,
            team=self.team,
            factor="strategy",
            baseline=baseline,
            by=[],
            over=self._over,
            metrics=self.metric,
        )

    @functools.cached_property
    def head_to_head(self) -> pd.DataFrame:
        """The table of `stats.compare` for every pair of entries, over the same maps and seeds."""
        return self._compare(None)

    def standings_by(self, column: str) -> pd.DataFrame:
        """The standings for each level of a factor such as "opponent", each "side", or each "kind" of map.

        A map's kind is its name up to the first digit, so "city-0-3" is a "city".
        """
        factors = [name for name in Matches(self._games).factors if name != "strategy"]
        return self._rank([checks.choice("column", column, ["kind", *factors])])

    @functools.cached_property
    def costs(self) -> "pd.Series[float]":
        """The microseconds that each entry's strategy took in a tick, on the machine that played it."""
        sums = self._games.groupby("strategy")[["planner_seconds", "ticks"]].sum()
        return (1e6 * sums["planner_seconds"] / sums["ticks"]).rename("microseconds")

    def worst_matches(self, entry: str, *, count: int = 3) -> pd.DataFrame:
        """Rows of the table that an entry played on either side, for `Results.replay`.

        Its losses come first, and then the matches that nobody won. Each are in order of `regret`: how far it
        fell short of the best entry in the same match. Of equals, those in which the most entries did better
        come first, and then those lost by the most points.
        """
        entry, games = checks.choice("entry", entry, self.settings), self._games
        matches, scores = Matches(games), -self._values if self.minimize else self._values
        alike = scores.groupby([games[name] for name in (*matches.factors, "repeat") if name != "strategy"])
        lost = games["winner"].notna() - 2 * matches.measure(WIN_RATE, self.team)
        points = self.results.table.filter(regex=r"^score\.")
        order = pd.DataFrame(
            {
                "lost": lost,
                "regret": alike.transform("max") - scores,
                "behind": alike.transform("mean") - scores,
                "margin": lost * games["row"].map(points.max(axis=1) - points.min(axis=1)),
                "row": games["row"],
            }
        )[(games["strategy"] == entry) & (games["row"] >= 0)]
        worst = order.sort_values(["lost", "regret", "behind", "margin"], ascending=False, kind="stable")
        worst = worst.head(checks.integer("count", count, 1))
        return self.results.table.loc[worst["row"]].assign(regret=worst["regret"].to_numpy())

    def report(self, path: PathLike) -> None:
        """Writes one HTML file: a verdict on your entries, the standings, payoffs and worst matches."""
        from swarmai._presentation.report import LeagueFacts, write_league_report

        facts = LeagueFacts(
            self._terms.name, self._terms.own, Matches(self._games, self._over), self._compare
        )
        write_league_report(self, facts, path)

    def __repr__(self) -> str:
        return f"<League of {self._terms.name} by {self.metric}: {', '.join(self.standings['strategy'])}>"

    def _repr_html_(self) -> str:
        maps = len(self._terms.levels["map"])
        subject = html.escape(f"{self._terms.name} by {self.metric.replace('_', ' ')}")
        return (
            f"<div><p><b>League</b> of {subject}: "
            f"{len(self.results.table):,} matches on {maps:,} map{'s' * (maps > 1)}</p>"
            f"{self.standings.to_html(index=False, border=0, float_format='{:.3g}'.format)}</div>"
        )
