"""Levels that differ only by rounding, as 0.3 and the third of ``np.arange(0.1, 0.45, 0.1)`` do."""

import bisect
import itertools
import math

import numpy as np

from swarmai._base.checks import show
from swarmai._base.warn import warn

from .design import Design, Label, Level


def _numbers(levels: list[Level]) -> list[float]:
    return sorted(level.label for level in levels if not isinstance(level.label, str | bool))


def _are_twins(one: float, other: float, numbers: list[float]) -> bool:
    if one == other or (one % 1 == 0 and other % 1 == 0):
        return False
    if one == 0 or other == 0:
        # What is left when steps of the others' size should have cancelled.
        sizes = [abs(number) for number in numbers if number not in (one, other)]
        return abs(one + other) < 1e-14 * min(sizes, default=0)
    with np.errstate(over="ignore"):
        narrowed = float(np.float32(one)) == other or float(np.float32(other)) == one
    return narrowed or math.isclose(one, other, rel_tol=1e-12)


def with_stored_levels(design: Design, stored: Design) -> Design:
    """The design, with each number that is all but a stored level replaced by that level."""
    levels = {name: _snapped(name, own, stored.levels.get(name, [])) for name, own in design.levels.items()}
    return Design(levels, design.conditions, design.repeats)


def _snapped(factor: str, levels: list[Level], stored: list[Level]) -> list[Level]:
    def is_plain(level: Level) -> bool:
        return level.settings == {factor: level.label} and not isinstance(level.label, str | bool)

    known: dict[Label, Level] = {level.label: level for level in stored if is_plain(level)}
    numbers, scale = _numbers(list(known.values())), _numbers([*levels, *stored])
    taken = {level.label for level in levels}
    result = list(levels)
    for index, level in enumerate(levels):
        if is_plain(level) and level.label not in known:
            value = float(level.label)
            place = bisect.bisect(numbers, value)
            for near in numbers[max(place - 1, 0) : place + 1]:
                if near not in taken and _are_twins(value, near, scale):
                    result[index] = known[near]
                    taken.add(near)
                    break
    return result


def warn_of_twins(design: Design) -> None:
    for name, levels in design.levels.items():
        numbers = _numbers(levels)
        for one, other in itertools.pairwise(numbers):
            if _are_twins(one, other, numbers):
                warn(
                    f"the levels {one!r} and {other!r} of {show(name)} differ only by rounding, and will "
                    "look like one level that is there twice; round them"
                )
                break
