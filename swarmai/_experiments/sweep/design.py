"""A design: the conditions of a sweep, and where each match stands in its table."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show

MAX_MATCHES = 10_000_000

Label = bool | int | float | str


def check_size(matches: int) -> None:
    if matches > MAX_MATCHES:
        raise ValueError(
            f"a sweep may have at most {MAX_MATCHES:,} matches, not {show(matches)}; "
            "use fewer levels or repeats, or split it"
        )


@dataclass(frozen=True, slots=True)
class Level:
    """One value of a factor: what the table shows, and the scenario keys that it sets."""

    label: Label
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Design:
    """Rows are numbered by condition and then repeat. No condition, or label of a factor, comes twice."""

    levels: dict[str, list[Level]]
    conditions: NDArray[np.int32]
    """For each condition, an index into each factor's levels."""
    repeats: NDArray[np.int64]
    """For each condition. They differ only in a folder that has seen several calls."""

    @functools.cached_property
    def starts(self) -> NDArray[np.int64]:
        """The first row of each condition, and then the number of rows."""
        return np.concatenate([[0], np.cumsum(self.repeats)])

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    def locate(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        """The condition and repeat of each row."""
        conditions = np.searchsorted(self.starts, rows, side="right") - 1
        return conditions, rows - self.starts[conditions]

    def rows_of(
        self, conditions: NDArray[np.intp], repeats: NDArray[np.int64]
    ) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which of these matches the design has, and the rows of those. A condition of -1 is not in it."""
        has = (conditions >= 0) & (repeats < self.repeats[conditions])
        return has, self.starts[conditions[has]] + repeats[has]

    def levels_of(self, condition: int) -> dict[str, Level]:
        codes = self.conditions[condition].tolist()
        return {name: levels[code] for (name, levels), code in zip(self.levels.items(), codes, strict=True)}

    def __iter__(self) -> Iterator[dict[str, Level]]:
        return map(self.levels_of, range(len(self.conditions)))

    def including(self, earlier: "Design") -> "Design":
        """The conditions of both, which have the same factors: in this one's order if it has them all.

        Otherwise the earlier order stands, since it decides such things as a report's baseline.
        """
        merged = self._followed_by(earlier)
        return merged if len(merged.conditions) == len(self.conditions) else earlier._followed_by(self)

    def _followed_by(self, other: "Design") -> "Design":
        levels = {}
        recoded = np.empty_like(other.conditions)
        for column, (name, own) in enumerate(self.levels.items()):
            by_label = {level.label: level for level in [*own, *other.levels[name]]}
            codes = {label: code for code, label in enumerate(by_label)}
            new_codes = np.array([codes[level.label] for level in other.levels[name]])
            recoded[:, column] = new_codes[other.conditions[:, list(other.levels).index(name)]]
            levels[name] = list(by_label.values())
        conditions = np.concatenate([self.conditions, recoded])
        _, firsts, groups = np.unique(conditions, axis=0, return_index=True, return_inverse=True)
        repeats = np.zeros(len(firsts), np.int64)
        np.maximum.at(repeats, groups.ravel(), np.concatenate([self.repeats, other.repeats]))
        order = np.argsort(firsts)
        return Design(levels, conditions[firsts[order]], repeats[order])


def settings_of(levels: Mapping[str, Level]) -> dict[str, Any]:
    """All that a condition sets. Two factors may not set one key, or the column of one would be false."""
    owners: dict[str, str] = {}
    settings = []
    for name, level in levels.items():
        for key, value in level.settings.items():
            short = key.removeprefix("squads.")
            if owners.setdefault(short, name) != name:
                raise ValueError(
                    f"the factors {show(owners[short])} and {show(name)} both set {show(key)}; keep it in one"
                )
            settings.append((short.count("."), key, value))
    # Whole tables go before the keys within them, so the order of the factors does not matter.
    return {key: value for _, key, value in sorted(settings, key=lambda setting: setting[0])}


def describe(levels: Mapping[str, Level]) -> str:
    """A condition, for a message."""
    return ", ".join(f"{name} = {show(level.label)}" for name, level in levels.items())
