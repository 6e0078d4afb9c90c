"""Evidence that the functions at hand are those that gave a row: its match is played again, in this process.

No reading of a function's code can tell that. Weights, other modules and whatever was set after import all
escape it, and a worker has its own copy of each.
"""

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._base.warn import warn
from swarmai._simulation.match import Match
from swarmai._simulation.scenario import Scenario

from .batch import Columns, UserCode, play_one
from .cells import Cells, strategy_names
from .design import describe
from .experiment import Function
from .measures import owns
from .rows import Rows
from .seeds import match_seeds

# Stored matches for each of the user's functions, however slow, and for any strategy while there is time.
_MIN_STORED = 3
_MAX_STORED = 12
# Checks beyond the least may take this long, and this share of a sweep's time.
_SPARE_SECONDS = 0.25
_SPARE_SHARE = 0.02

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_TICKS_BETWEEN_LOOKS = 8


class _Sample(NamedTuple):
    """A match, and what is claimed of it."""

    scenario: Scenario
    seed: int
    state_hash: int
    values: dict[str, dict[str, float]]
    """The columns of each measure that saw it."""
    where: str


def _values(
    columns: Mapping[str, NDArray[np.float64]], measures: Sequence[str]
) -> dict[str, dict[str, float]]:
    """From the first row. NaN is the same as no value."""
    return {
        measure: {
            name: float(column[0])
            for name, column in columns.items()
            if owns(measure, name) and not np.isnan(column[0])
        }
        for measure in measures
    }


def _stored_sample(rows: Rows, row: int, cells: Cells, measures: Sequence[str]) -> _Sample:
    which = np.array([row])
    (cell,), repeats = rows.design.locate(which)
    seen = [name for name in measures if name in rows.measured.done and rows.measured.done[name][row]]
    levels = rows.design.levels_of(int(cell))
    seed = int(match_seeds(rows.seed, repeats)[0])
    values = _values(rows.measured.columns(which), seen)
    return _Sample(cells.build(levels), seed, rows.state_hash(row), values, describe(levels))


def _spread(rows: NDArray[np.intp], count: int) -> list[int]:
    """Up to `count` of them, of which any first few lie far apart."""
    places = (int(len(rows) * (step * _GOLDEN_RATIO % 1)) for step in range(4 * count * (len(rows) > 0)))
    return [int(rows[place]) for place in dict.fromkeys(places)][:count]


def _listed(functions: Set[Function]) -> str:
    return " or ".join(f"the {kind} {show(name)}" for kind, name in sorted(functions))


def _which(sample: _Sample) -> str:
    return f"the match with seed {sample.seed}" + (f" where {sample.where}" if sample.where else "")


class Verifier:
    """Checks one sweep. `remote` says that its functions may need something that only the workers have."""

    def __init__(self, cells: Cells, code: UserCode, *, enabled: bool, remote: bool) -> None:
        self.unverifiable: set[Function] = set()
        """The functions of which a second match proves nothing."""
        self._cells = cells
        self._code = code
        self._enabled = enabled
        self._remote = remote
        self._own = set(code.functions())
        self._repeated: Counter[Function] = Counter()
        self._trusted: set[Function] = set()
        self._seen_on_workers: set[tuple[str, object]] = set()
        self._refusal: ValueError | None = None
        self._started = time.monotonic()
        self._spent = 0.0
        self._stopped = False

    def stored_changes(self, rows: Rows, in_python: Set[str]) -> Iterator[str]:
        """How matches come out differently now. `in_python` names the folder's own strategies."""
        deadline = time.monotonic() + _SPARE_SECONDS
        candidates = self._candidates(rows, in_python) if self._enabled else {}
        for least, most in ((_MIN_STORED, _MIN_STORED), (0, _MAX_STORED)):
            for function, queue in candidates.items():
                while queue and self._repeated[function] < most and function not in self.unverifiable:
                    needed = function in self._own and self._repeated[function] < least
                    if not needed and (least or time.monotonic() > deadline):
                        break
                    sample = _stored_sample(rows, queue.pop(0), self._cells, self._measures(function))
                    if suspects := self._suspects(sample, deadline, may_fail=self._remote):
                        yield f"{_listed(suspects)} has changed: {_which(sample)} now comes out differently"
                        return

    def has_missed(self, functions: Set[Function]) -> bool:
        """Whether some of these have yet to be met in a match."""
        return self._enabled and any(
            not self._repeated[function] for function in (functions & self._own) - self.unverifiable
        )

    def check_worker(
        self, host: str, cell: int, scenario: Scenario, seed: int, columns: Columns, seconds: float
    ) -> None:
        """Raises if a match that took another process about `seconds` comes out differently in this one."""
        if self._refusal is not None:
            raise self._refusal
        own = self._own_in(scenario, list(self._code.measures))
        needed = own - self._trusted - self.unverifiable
        key = (host, cell if own else self._cells.lineup(cell))
        spare = _SPARE_SECONDS + _SPARE_SHARE * (time.monotonic() - self._started) - self._spent
        has_time = seconds < spare and not self._stopped
        wanted = has_time and key not in self._seen_on_workers and not own & self.unverifiable
        if not self._enabled or not (needed or wanted):
            return
        if self._stopped:
            raise ValueError("the sweep stopped before a worker's rows were checked")
        where = describe(self._cells.design.levels_of(cell))
        sample = _Sample(
            scenario, seed, int(columns["state_hash"][0]), _values(columns, list(self._code.measures)), where
        )
        start = time.monotonic()
        if suspects := self._suspects(sample, start + spare, may_fail=True):
            self._refusal = ValueError(self._worker_report(host, sample, suspects))
            raise self._refusal
        self._spent += time.monotonic() - start
        self._seen_on_workers.add(key)
        self._trusted |= own

    def stop(self) -> None:
        """After a failure no more matches are played, so rows that would need one are turned away."""
        self._stopped = True

    def check_repeats(self, rows: Rows) -> None:
        """Warns of functions that ran in this process and do not repeat themselves.

        It comes last, since one more match could change what such a function does in the others.
        """
        if not self.has_missed(self._own):
            return
        for function, queue in self._candidates(rows, self._code.strategies.keys()).items():
            if queue and self.has_missed({function}):
                sample = _stored_sample(rows, queue[0], self._cells, self._measures(function))
                if suspects := self._suspects(sample, math.inf, may_fail=True):
                    self._warn_of_chance(suspects)

    def _measures(self, function: Function) -> list[str]:
        """Those to take on a match that checks this function. A built-in strategy's must stay cheap."""
        return list(self._code.measures) if function in self._own else []

    def _own_in(self, scenario: Scenario, measures: Sequence[str]) -> set[Function]:
        used = {("strategy", name) for name in strategy_names(scenario)} & self._own
        return used | {("measure", name) for name in measures}

    def _candidates(self, rows: Rows, in_python: Set[str]) -> dict[Function, list[int]]:
        """For each function, some finished rows that it had a part in and that can be played here."""
        lineups = {
            names: cells
            for names, cells in self._cells.lineups(rows).items()
            if names & in_python <= self._code.strategies.keys()
        }

        def among(chosen: list[frozenset[str]], done: NDArray[np.bool_]) -> list[int]:
            in_cells = np.zeros(len(rows.design.cells), bool)
            for names in chosen:
                in_cells[lineups[names]] = True
            return _spread(np.flatnonzero(np.repeat(in_cells, rows.design.repeats) & done), _MAX_STORED)

        found = {
            ("strategy", name): among([names for names in lineups if name in names], rows.done)
            for name in self._code.strategies
        }
        for name in sorted(self._code.measures.keys() & rows.measured.done.keys()):
            found["measure", name] = among(list(lineups), rows.measured.done[name])
        built_in = [names for names in lineups if not names & in_python]
        for name in sorted(frozenset().union(*built_in)):
            found["strategy", name] = among([names for names in built_in if name in names], rows.done)
        return found

    def _suspects(self, sample: _Sample, deadline: float, *, may_fail: bool) -> set[Function]:
        """Who is to blame, if the match comes out otherwise here, and the same way twice."""
        own = self._own_in(sample.scenario, list(sample.values))
        players = {("strategy", name) for name in strategy_names(sample.scenario)}
        self._repeated.update(own | players)
        if not own:
            return players if _built_in_hash(sample, deadline) not in (None, sample.state_hash) else set()
        try:
            first = self._play(sample)
            suspects = _differing(sample, first, own & players or players) - self.unverifiable
            erratic = _differing(first, self._play(sample), own & players) if suspects else set()
        except Exception as error:
            if not may_fail:
                error.add_note(f"While playing {_which(sample)} again, to check the folder.")
                raise
            self.unverifiable |= own
            warn(f"{_listed(own)} fails in this process, so its rows could not be checked: {error!r}")
            return set()
        if first.state_hash != sample.state_hash and own & players & (erratic | self.unverifiable):
            # The measures then see another match each time.
            self.unverifiable |= own - players
            suspects = set()
        self._warn_of_chance(erratic)
        return suspects - erratic

    def _play(self, sample: _Sample) -> _Sample:
        measures = {name: self._code.measures[name] for name in sample.values}
        columns = play_one(sample.scenario, sample.seed, UserCode(self._code.strategies, measures))
        return sample._replace(
            state_hash=int(columns["state_hash"][0]), values=_values(columns, list(measures))
        )

    def _warn_of_chance(self, functions: Set[Function]) -> None:
        if new := functions - self.unverifiable:
            self.unverifiable |= new
            advice = (
                "take randomness from view.rng or view.random, and keep state in view.memory or view.state"
            )
            if all(kind == "measure" for kind, _ in new):
                advice = "it should depend on the replay alone"
            warn(
                f"{_listed(new)} does not repeat itself: the same match came out in two ways, so its rows "
                f"can be neither reproduced nor checked; {advice}"
            )

    def _worker_report(self, host: str, sample: _Sample, suspects: Set[Function]) -> str:
        cause = (
            "Workers import its module afresh, so they miss whatever was set or trained after import, and "
            "see a file that was edited since. Pass such values with the function, as with "
            "functools.partial, or use workers=1. If only the machines' arithmetic differs, pass verify=False"
            if suspects & self._own
            else "Install the same build of swarmai on every worker"
        )
        earlier = " Its earlier rows are in doubt too, so use a new folder." * bool(suspects & self._trusted)
        return (
            f"{_listed(suspects)} is not the same on a worker ({host}) as in this process: "
            f"{_which(sample)} comes out differently. {cause}.{earlier}"
        )


def _differing(one: _Sample, other: _Sample, strategies: set[Function]) -> set[Function]:
    if one.state_hash != other.state_hash:
        return strategies
    return {
        ("measure", name) for name, values in one.values.items() if not _are_close(values, other.values[name])
    }


def _are_close(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Sums of a replay's float32 may end in other digits on another processor."""
    return one.keys() == other.keys() and all(
        math.isclose(value, other[name], rel_tol=1e-5, abs_tol=1e-12) for name, value in one.items()
    )


def _built_in_hash(sample: _Sample, deadline: float) -> int | None:
    """None if the match takes too long."""
    match = Match(sample.scenario, seed=sample.seed)
    while not match.done:
        if time.monotonic() > deadline:
            return None
        match.step(_TICKS_BETWEEN_LOOKS)
    return int(match.metrics["state_hash"], 16)
