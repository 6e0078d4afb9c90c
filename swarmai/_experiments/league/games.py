"""A league's matches as its entries saw them. Where the sides are alike, one match is a game for both."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from swarmai._experiments.sweep import Results
from swarmai._experiments.sweep.design import Label
from swarmai._statistics.columns import fact_column
from swarmai._statistics.matches import TEAM_METRICS, TIME_TO_WIN


@dataclass(frozen=True)
class Terms:
    """What makes a league of a sweep. Its folder keeps this."""

    name: str
    """The squad or the team that the entries take."""
    squads: list[str]
    team: str
    mirror: dict[str, str]
    metric: str
    minimize: bool
    entries: list[str]
    own: list[str]
    opponents: list[str] | None
    """None in a round robin."""
    levels: dict[str, list[Label]]
    """Those of the other factors. A folder may hold more."""
    repeats: int
    errors: list[dict[str, Label]]

    @property
    def counterpart(self) -> str | None:
        """The metric for the other side, if a match counts for both. A user's own is for this side."""
        if not self.mirror or self.metric in (*TEAM_METRICS, "duration", "ticks"):
            return self.metric if self.mirror else None
        head, _, rest = self.metric.partition(".")
        if head == "score" and rest in self.mirror:
            return f"score.{self.mirror[rest]}"
        return f"{self.mirror[head]}.{rest}" if head in self.mirror and rest else None


def _side(results: Results, terms: Terms, *, swapped: bool) -> pd.DataFrame:
    """Written as if the entry had always had the first side's team."""
    table, errors = results.table, pd.DataFrame(terms.errors)
    factors, limit = [*results.factors, "repeat", "seed"], fact_column(table, "time_limit")
    kept = dict.fromkeys([*factors, "outcome", "winner", "reason", "duration", "ticks", limit])
    games = table[[name for name in kept if name in table]].assign(row=table.index, forfeit=False)
    squads = [terms.mirror[squad] if swapped else squad for squad in terms.squads]
    games["planner_seconds"] = sum(table[f"{squad}.planner_seconds"] for squad in squads)
    if terms.metric in table:
        games[terms.metric] = table[terms.counterpart if swapped else terms.metric]
    if swapped:
        games["winner"] = games["winner"].map(terms.mirror)
    if len(errors):
        lost = errors["entry"] == errors["opponent" if swapped else "strategy"]
        ending: dict[str, Any] = {
            "outcome": "win",
            "duration": 0.0,
            "ticks": 0,
            "planner_seconds": 0.0,
            "row": -1,
        }
        ending |= {
            limit: errors["limit"],
            "forfeit": lost,
            "winner": np.where(lost, f"not {terms.team}", terms.team),
        }
        games = pd.concat([games, errors[factors].assign(**ending)], ignore_index=True)
    if swapped:
        games[["strategy", "opponent"]] = games[["opponent", "strategy"]].to_numpy()
    return games


def games_of(results: Results, terms: Terms) -> pd.DataFrame:
    """A table for the statistics. `row` is the match's in the results, or -1 for a forfeit."""
    games = _side(results, terms, swapped=False)
    if terms.counterpart is not None:
        sides = {terms.team: games, terms.mirror[terms.team]: _side(results, terms, swapped=True)}
        games = pd.concat(sides, names=["side", None]).reset_index("side")
    wanted = terms.levels | {"strategy": terms.entries, "opponent": terms.opponents or terms.entries}
    chosen = np.all([games[name].isin(labels) for name, labels in wanted.items()], axis=0)
    games = games[chosen & (games["repeat"] < terms.repeats)]
    games = games.iloc[np.argsort(games["strategy"].map(terms.entries.index).to_numpy(int), kind="stable")]
    games = games.reset_index(drop=True).assign(**{f"{terms.name}.team": terms.team})
    walkover = (games["row"] < 0) & ~games["forfeit"]
    if terms.metric in games and terms.errors:
        # A forfeit counts as the worst value that anyone had, and as the other side's usual one.
        values = games[terms.metric].astype(float).where(games["row"] >= 0)
        usual = values.groupby(games["strategy"]).transform("mean")
        worst = values.max() if terms.minimize else values.min()
        games[terms.metric] = values.mask(games["forfeit"], worst).mask(walkover, usual)
    elif terms.metric == TIME_TO_WIN:
        usual = games["duration"].where(games["row"] >= 0).groupby(games["strategy"]).transform("mean")
        games["duration"] = games["duration"].mask(walkover, usual.fillna(0))
    return pd.DataFrame(games)


def paired(games: pd.DataFrame, terms: Terms) -> pd.DataFrame:
    """No entry meets itself in a round robin, so each one's first opponent pairs with the others' first."""
    if terms.opponents is not None:
        return games
    own, other = (games[name].map(terms.entries.index).astype(int) for name in ("strategy", "opponent"))
    return games.assign(opponent=other - (other > own))
