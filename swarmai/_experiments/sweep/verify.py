"""Evidence that the functions at hand are those that gave a row: its match is played again, in this process.

No reading of a function's code can tell that. Helpers, weights and whatever was set after import all escape
it, and a worker has its own copy of each.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._base.warn import warn
from swarmai._simulation.match import title_of
from swarmai._simulation.scenario import squad_values

from .batch import Columns, Part, UserCode, play_one, play_refereed
from .conditions import Condition, Conditions, Lineup
from .measures import owns
from .referee import Forfeit
from .rows import Rows
from .seeds import match_seeds

# For each of the user's functions: the stored matches to play again, and the machines to check.
_STORED_MATCHES = 5
_HOSTS = 5
# Built-in strategies have the model version to vouch for them, so only a brief match is spent on each.
_BRIEF_AGENT_TICKS = 200_000

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Function(NamedTuple):
    kind: str
    """Either "strategy" or "measure"."""
    name: str


class _Claim(NamedTuple):
    """A match, and how it is said to have ended."""

    condition: Condition
    seed: int
    ticks: int
    state_hash: int
    measured: dict[str, dict[str, float]]
    """The columns of each measure that saw it."""

    @classmethod
    def of(cls, condition: Condition, seed: int, columns: Columns, measures: Iterable[str]) -> "_Claim":
        """From the first row of the columns. NaN is the same as no value."""
        measured = {
            measure: {
                name: float(column[0])
                for name, column in columns.items()
                if owns(measure, name) and not np.isnan(column[0])
            }
            for measure in measures
        }
        return cls(condition, seed, int(columns["ticks"][0]), int(columns["state_hash"][0]), measured)

    def __str__(self) -> str:
        where = self.condition.description
        return f"the match with seed {self.seed}" + (f" where {where}" if where else "")


class Verifier:
    """Checks one sweep. `remote` says that its functions may need something that only the workers have."""

    def __init__(self, conditions: Conditions, code: UserCode, *, enabled: bool, remote: bool) -> None:
        self._conditions = conditions
        self._code = code
        self._enabled = enabled
        self._remote = remote
        self._own = _strategies(code.strategies) | _measures(code.measures)
        self._checked: set[Function] = set()
        self._unverifiable: set[Function] = set()
        """The functions that work only on the workers."""
        self._hosts: defaultdict[Function, set[str]] = defaultdict(set)
        self._refusal: ValueError | None = None
        self._stopped = False

    def stored_change(self, rows: Rows, lineups: Mapping[Lineup, list[int]]) -> str | None:
        """How a folder's matches come out differently now, if they do. `lineups` are those to choose from."""
        if not self._enabled:
            return None
        built_in = {names: found for names, found in lineups.items() if not _strategies(names) & self._own}
        chosen = _choose(rows, lineups, self._own, _STORED_MATCHES)
        chosen |= _choose(rows, built_in, _strategies(frozenset().union(*built_in)), 1)
        for claim in self._claims(rows, chosen):
            if changed := self._changed(claim, refereed=True):
                return f"{_listed(changed)} has changed: {claim} now comes out differently"
        return None

    def check_worker(self, host: str, part: Part, columns: Columns) -> None:
        """Raises if a function's first match on a machine comes out differently in this process."""
        if self._refusal is not None:
            raise self._refusal
        if not self._enabled:
            return
        claim = _Claim.of(part.condition, int(part.seeds[0]), columns, self._code.measures)
        subjects = self._subjects(claim)
        due = {one for one in subjects if host not in self._hosts[one] and len(self._hosts[one]) < _HOSTS}
        if self._stopped and due & self._own:
            raise ValueError("the sweep stopped before a worker's rows were checked")
        if self._stopped or not due:
            return
        if changed := self._changed(claim):
            self._refusal = ValueError(self._worker_report(host, claim, changed))
            raise self._refusal
        for function in due:
            self._hosts[function].add(host)

    def stop(self) -> None:
        """After a failure no more matches are played, so rows that would need one are turned away."""
        self._stopped = True

    def check_repeats(self, rows: Rows) -> None:
        """Refuses functions that ran in this process and do not repeat themselves.

        It comes last, since one more match could change what such a function does in the others.
        """
        if self._enabled and (unchecked := self._own - self._checked):
            for claim in self._claims(rows, _choose(rows, rows.by_lineup(self._conditions), unchecked, 1)):
                self._refuse_chance(self._changed(claim))

    def _claims(self, rows: Rows, chosen: Set[int]) -> Iterator[_Claim]:
        for row in sorted(chosen):
            (index,), repeats = rows.design.locate(np.array([row]))
            condition = self._conditions.make(rows.design.levels_of(int(index)))
            seen = [name for name, done in rows.measured.done.items() if done[row]]
            measures = [name for name in seen if name in self._code.measures]
            yield _Claim.of(condition, int(match_seeds(rows.seed, repeats)[0]), rows.ending(row), measures)

    def _subjects(self, claim: _Claim) -> set[Function]:
        """The functions for which this match is worth playing again."""
        players = _strategies(claim.condition.lineup)
        if players & self._unverifiable:
            return set()
        if own := ((players & self._own) | _measures(claim.measured)) - self._unverifiable:
            return own
        agents = sum(squad["count"] for squad in squad_values(claim.condition.scenario).values())
        return players if agents * claim.ticks <= _BRIEF_AGENT_TICKS else set()

    def _changed(self, claim: _Claim, *, refereed: bool = False) -> set[Function]:
        """Who is to blame, if the match comes out otherwise here, and the same way twice."""
        if not (subjects := self._subjects(claim)):
            return set()
        self._checked |= subjects
        measures = [name for kind, name in sorted(subjects) if kind == "measure"]
        try:
            first = self._play(claim, measures, refereed)
            changed = self._differing(first, claim)
            erratic = self._differing(first, self._play(claim, measures, refereed)) if changed else set()
        except Forfeit as forfeit:
            return _strategies(forfeit.args[:1])
        except Exception as error:
            if not self._remote:
                error.add_note(f"While playing {claim} again in this process, to check its row.")
                raise
            self._unverifiable |= subjects
            warn(f"{_listed(subjects)} fails in this process, so its rows could not be checked: {error!r}")
            return set()
        self._refuse_chance(erratic)
        return changed

    def _play(self, claim: _Claim, measures: list[str], refereed: bool) -> _Claim:
        if refereed and self._code.referee is not None:  # an entry may have been edited so that it hangs
            columns = play_refereed(claim.condition, claim.seed, self._code)
            return _Claim.of(claim.condition, claim.seed, columns, measures)
        code = UserCode(self._code.strategies, {name: self._code.measures[name] for name in measures})
        return _Claim.of(claim.condition, claim.seed, play_one(claim.condition, claim.seed, code), measures)

    def _differing(self, played: _Claim, other: _Claim) -> set[Function]:
        if played.state_hash != other.state_hash:
            players = _strategies(played.condition.lineup)
            return players & self._own or players
        return _measures(
            name for name, values in played.measured.items() if not _are_close(values, other.measured[name])
        )

    def _refuse_chance(self, functions: Set[Function]) -> None:
        if not functions:
            return
        advice = "take randomness from view.rng or view.random, and keep state in view.memory or view.state"
        if all(kind == "measure" for kind, _ in functions):
            advice = "it should depend on the replay alone"
        self._refusal = ValueError(
            f"{_listed(functions)} does not repeat itself: the same match came out in two ways, so its rows "
            f"can be neither reproduced nor checked; {advice}. To keep such rows anyway, pass verify=False"
        )
        raise self._refusal

    def _worker_report(self, host: str, claim: _Claim, changed: Set[Function]) -> str:
        cause = (
            "Workers import its module afresh, so they miss whatever was set or trained after import, and "
            "see a file that was edited since. Pass such values with the function, as with "
            "functools.partial, or use workers=1. If only the machines' arithmetic differs, pass verify=False"
            if changed & self._own
            else "Install the same build of swarmai on every worker"
        )
        return (
            f"{_listed(changed)} is not the same on a worker ({host}) as in this process: "
            f"{claim} comes out differently. {cause}."
        )


def _strategies(names: Iterable[str]) -> set[Function]:
    return {Function("strategy", name) for name in names}


def _measures(names: Iterable[str]) -> set[Function]:
    return {Function("measure", name) for name in names}


def _listed(functions: Set[Function]) -> str:
    return " or ".join(
        title_of(name) if kind == "strategy" else f"the measure {show(name)}"
        for kind, name in sorted(functions)
    )


def _choose(
    rows: Rows, lineups: Mapping[Lineup, list[int]], functions: Set[Function], count: int
) -> set[int]:
    """For each function, up to `count` finished rows of these lineups that it had a part in."""
    chosen: set[int] = set()
    for kind, name in functions:
        usable = np.zeros(len(rows.design.conditions), bool)
        for names, indices in lineups.items():
            usable[indices] = kind == "measure" or name in names
        done = rows.measured.done.get(name, False) if kind == "measure" else rows.done
        chosen.update(spread(np.flatnonzero(np.repeat(usable, rows.design.repeats) & done), count))
    return chosen


def spread(rows: NDArray[np.intp], count: int) -> list[int]:
    """Rows that lie far apart. Even steps could fall on the same level of a factor each time."""
    return [int(rows[int(len(rows) * (step * _GOLDEN_RATIO % 1))]) for step in range(min(count, len(rows)))]


def _are_close(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Sums of a replay's float32 may end in other digits on another processor."""
    return one.keys() == other.keys() and all(
        math.isclose(value, other[name], rel_tol=1e-5, abs_tol=1e-12) for name, value in one.items()
    )
