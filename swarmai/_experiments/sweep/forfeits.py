"""The matches that entries forfeited. They stay missing from the rows, so a later call tries them again."""

from typing import Any

import numpy as np

from swarmai._simulation.match import title_of

from .conditions import Condition, Conditions
from .referee import Forfeit, Referee
from .rows import Rows
from .seeds import match_seeds
from .verify import spread

_FIRST_MATCHES = 4


class Forfeits:
    """Each entry first plays a few matches that lie far apart. If it fails in them all, it has a bug."""

    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.records: dict[int, dict[str, Any]] = {}
        self.first: dict[str, list[int]] = {}

    def begin(self, rows: Rows, conditions: Conditions) -> None:
        self._rows, lineups = rows, [conditions.lineup(levels) for levels in rows.design]
        for name in self.referee.entries:
            # Beside another entry, it could be that one which fails.
            alone = [lineup & self.referee.entries == {name} for lineup in lineups]
            own = alone if any(alone) else [name in lineup for lineup in lineups]
            self.first[name] = spread(np.flatnonzero(np.repeat(own, rows.design.repeats)), _FIRST_MATCHES)

    def add(self, row: int, condition: Condition, forfeit: Forfeit) -> None:
        (index,), repeats = self._rows.design.locate(np.array([row]))
        name, cause, trace, error = forfeit.args
        self.records[row] = {
            **{factor: level.label for factor, level in self._rows.design.levels_of(int(index)).items()},
            "repeat": int(repeats[0]),
            "seed": int(match_seeds(self._rows.seed, repeats)[0]),
            "limit": condition.scenario["time_limit"],
            "entry": name,
            "error": cause,
            "traceback": trace,
        }
        if all(self.records.get(one, {}).get("entry") == name for one in self.first[name]):
            error.add_note(
                f"In the condition {condition.description}. "
                f"In all its first matches, {title_of(name)} failed."
            )
            raise error
