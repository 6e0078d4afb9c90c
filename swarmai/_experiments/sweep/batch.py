"""What a worker does: play some matches, and stop when its time is up."""

import pickle
import platform
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from swarmai import _version
from swarmai._simulation.match import OUTCOMES, REASONS, is_compiled, play, run_batch

from .conditions import Condition, Strategies
from .measures import Measures, measure
from .referee import Referee
from .workers import portable

Columns = dict[str, NDArray[Any]]

# An interrupt loses the matches of one call into the core, so calls are kept short.
_CALL_SECONDS = 0.1


class UserCode(NamedTuple):
    """The Python functions that a sweep's matches call."""

    strategies: Strategies
    measures: Measures
    referee: Referee | None = None

    @property
    def is_isolated(self) -> bool:
        """Whether the referee has each match played in another process."""
        return self.referee is not None and self.referee.timeout is not None

    def strategies_of(self, condition: Condition) -> Strategies:
        return {name: function for name, function in self.strategies.items() if name in condition.lineup}


@dataclass
class Part:
    """Matches of one condition."""

    condition: Condition
    rows: NDArray[np.intp]
    """Their places in the table."""
    seeds: NDArray[np.uint64]
    chunks: list[Columns] = field(default_factory=list)
    """The columns so far. A sweep in the same process takes them from here if a later match hangs."""

    def __getitem__(self, which: slice) -> "Part":
        return Part(self.condition, self.rows[which], self.seeds[which])


@dataclass
class Played:
    """The columns of each part that was begun. The last may be short, if time ran out or an error came."""

    columns: list[Columns] = field(default_factory=list)
    seconds: float = 0.0
    error: BaseException | None = None
    host: str | None = None
    """The machine, if they were played in another process."""


def play_batch(parts: list[Part], code: UserCode, time_limit: float) -> Played:
    """Plays at least one match. Errors are returned, not raised, so that the matches before them count."""
    start = time.perf_counter()
    played = Played(host=platform.node() if code.is_isolated else None)
    for part in parts:
        try:
            _play_part(part, code, start + time_limit)
        except BaseException as error:
            played.error = error
        played.columns.append(joined(part.chunks))
        played.seconds = time.perf_counter() - start
        if played.error is not None or played.seconds >= time_limit:
            break
    return played


def _play_part(part: Part, code: UserCode, deadline: float) -> None:
    # The user's code may raise, which would take the other matches of its call with it. Compiled matches are
    # as quick to play again as those that an interrupt loses, and calls of their own would hold the GIL.
    strategies = code.strategies_of(part.condition)
    refereed = code.referee is not None and bool(strategies or code.measures)
    singly = refereed or bool(code.measures) or not all(map(is_compiled, strategies.values()))
    start = time.perf_counter()
    done, count = 0, 1
    while done < len(part.seeds):
        if refereed or code.measures:
            part.chunks.append(play_refereed(part.condition, int(part.seeds[done]), code))
        else:
            part.chunks.append(
                run_batch(part.condition.scenario, part.seeds[done : done + count], strategies)
            )
        done += count
        now = time.perf_counter()
        if now >= deadline:
            return
        if not singly:
            count = max(1, int(_CALL_SECONDS * done / max(now - start, 1e-6)))


def play_refereed(condition: Condition, seed: int, code: UserCode) -> Columns:
    if code.referee is None:
        return play_one(condition, seed, code)
    columns: Columns = code.referee.play(play_one, code, condition, seed)
    return columns


def play_one(condition: Condition, seed: int, code: UserCode) -> Columns:
    """One match's columns as `run_batch` gives them, and then those of the measures."""
    scenario, strategies = condition.scenario, code.strategies_of(condition)
    result = play(scenario, seed=seed, record=bool(code.measures), strategies=strategies)
    row = dict(result.metrics)
    del row["seed"]
    row["outcome"], row["reason"] = OUTCOMES.index(row["outcome"]), REASONS.index(row["reason"])
    row["winner"] = -1 if row["winner"] is None else scenario.teams.index(row["winner"])
    row["state_hash"] = np.uint64(int(row["state_hash"], 16))
    if result.replay is not None:
        row |= measure(result.replay, code.measures)
    return {name: np.array([value]) for name, value in row.items()}


def joined(chunks: list[Columns]) -> Columns:
    """A number that only some of the matches have is NaN for the others."""
    names = dict.fromkeys(name for chunk in chunks for name in chunk)
    return {
        name: np.concatenate(
            [chunk[name] if name in chunk else np.full(len(chunk["outcome"]), np.nan) for chunk in chunks]
        )
        for name in names
    }


def versions() -> str:
    return f"{_version.MODEL_VERSION} (swarmai {_version.__version__})"


def play_packed(sweep_versions: str, parts: bytes, code: bytes, time_limit: float) -> bytes:
    """`play_batch` in another process. The versions come first, since a pickle suits only its own release."""
    if sweep_versions != versions():
        raise ValueError(
            f"a worker has model version {versions()}, but the sweep has model version {sweep_versions}; "
            "install the same swarmai on every worker"
        )
    functions = pickle.loads(code)
    played = play_batch(pickle.loads(parts), functions, time_limit)
    if functions.referee is not None:
        functions.referee.close()
    played.host = platform.node()
    if played.error is not None:
        played.error = portable(played.error)
    return bytes(cloudpickle.dumps(played))
