"""The settings that a tuning may try."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._simulation.match import check_strategies, parameter_of
from swarmai._simulation.scenario import Scenario, freeze

from .sweep.conditions import Strategies

_LOG_SCALE_RATIO = 10


class Range(NamedTuple):
    low: float
    high: float
    whole: bool


class Space:
    """Ranges and choices, checked against the scenario before any match. `start` is Optuna's first trial."""

    def __init__(
        self,
        scenario: Scenario,
        ranges: Mapping[str, tuple[float, float]] | None,
        choices: Mapping[str, Sequence[Any]] | None,
        strategies: Strategies,
    ) -> None:
        self._scenario, self._strategies = scenario, strategies
        self._ranges = {key: self._range(key, ends) for key, ends in _entries("ranges", ranges).items()}
        self._choices = {
            key: self._listed(key, values) for key, values in _entries("choices", choices).items()
        }
        self.keys = [*self._ranges, *self._choices]
        if not self.keys:
            raise ValueError(
                'there is nothing to tune; pass ranges, such as {"hunters.engage": (0.0, 4.0)}, or choices'
            )
        for key in self._ranges.keys() & self._choices.keys():
            raise ValueError(f"{show(key)} is in both ranges and choices; keep it in one")
        now = {key: self._value(key) for key in self.keys}
        self.start = {
            key: now[key]
            for key, (low, high, _) in self._ranges.items()
            if now[key] is not None and low <= now[key] <= high
        } | {key: values.index(now[key]) for key, values in self._choices.items() if now[key] in values}

    def described(self) -> object:
        """The same in every process."""
        return self._ranges, {
            key: [freeze(key, one) for one in values] for key, values in self._choices.items()
        }

    def suggest(self, trial: Any) -> dict[str, Any]:
        settings = {}
        for key, (low, high, whole) in self._ranges.items():
            suggest = trial.suggest_int if whole else trial.suggest_float
            settings[key] = suggest(key, low, high, log=low > 0 and high >= _LOG_SCALE_RATIO * low)
        # Optuna takes only plain values as choices, so it chooses among their places.
        for key, values in self._choices.items():
            settings[key] = values[trial.suggest_categorical(key, range(len(values)))]
        return settings

    def _value(self, key: str) -> Any:
        return parameter_of(self._scenario, self._strategies or {}, key)

    def _check(self, key: str, values: Iterable[Any]) -> None:
        for value in values:
            check_strategies(self._scenario.replace({key: value}), self._strategies)

    def _range(self, key: str, ends: object) -> Range:
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise TypeError(f"the range of {show(key)} must be a pair (low, high), not {show(ends)}")
        low, high = (checks.number(f"the range of {show(key)}", end) for end in ends)
        if low >= high:
            raise ValueError(f"the range of {show(key)} must rise, not go from {low:g} to {high:g}")
        self._check(key, ends)
        whole = isinstance(self._value(key), int)
        return Range(int(low), int(high), True) if whole else Range(low, high, False)

    def _listed(self, key: str, values: object) -> list[Any]:
        if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
            raise TypeError(f"the choices of {show(key)} must be a list, not {show(values)}")
        listed = list(values)
        if not listed:
            raise ValueError(f"{show(key)} has no choices")
        self._check(key, listed)
        return listed


def _entries(name: str, given: object) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"{name} must be a dict by scenario key, not {show(given)}")
    return given or {}
