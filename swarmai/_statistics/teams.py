"""A table's teams, and who won."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarmai._base.checks import show, unknown

from .columns import fact_column, is_written_as


class Teams:
    """The columns `<squad>.team` name them. In a table without those, a team is known only if it has won."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._codes, winners = pd.factorize(table["winner"])
        self._winners = winners.tolist()
        if "outcome" in table and (nameless := (table["outcome"].isin(["win"]) & (self._codes < 0)).sum()):
            raise ValueError(
                f'{nameless:,} matches were won, but the column "winner" does not say by whom. If a team has '
                'a name like "NA" or "None", read the file with keep_default_na=False, na_values=""'
            )
        self._of_squad = {
            name.removesuffix(".team"): table[fact_column(table, name)].dropna().unique().tolist()
            for name in table.columns
            if isinstance(name, str) and name.endswith(".team")
        }
        self._known = [*(team for teams in self._of_squad.values() for team in teams), *self._winners]
        self.names = list(dict.fromkeys(map(_name, self._known)))

    def won(self, team: object) -> NDArray[np.bool_]:
        if team is None:
            raise TypeError(f"pass team, to say whose wins to count; the table has {', '.join(self.names)}")
        if not isinstance(team, str):
            raise TypeError(f"team must be a team's name, not {show(team)}")
        if not any(is_written_as(value, team) for value in self._known):
            raise ValueError(self._refusal(team))
        codes = [code for code, value in enumerate(self._winners) if value == team]
        if not codes and team not in self._known:
            codes = [code for code, value in enumerate(self._winners) if is_written_as(value, team)]
        return np.isin(self._codes, codes)

    def _refusal(self, team: str) -> str:
        if teams := self._of_squad.get(team):
            named = " or ".join(show(_name(one)) for one in teams)
            return f"unknown team {show(team)}: it is a squad of the team {named}; pass that as team"
        if self._of_squad:
            return unknown("team", team, self.names)
        return (
            f"{unknown('team', team, self.names)} (The table names only the teams that won. If this one "
            f'played, add a column "<squad>.team" that holds its name.)'
        )


def _name(team: object) -> str:
    """A CSV file makes the number 1.0 of the name "1"."""
    return f"{team:.0f}" if isinstance(team, float) and team.is_integer() else str(team)
