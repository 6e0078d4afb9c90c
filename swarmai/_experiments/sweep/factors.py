"""Turns the factors that a user writes into a design."""

import itertools
import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from swarmai._base.checks import show
from swarmai._base.warn import warn
from swarmai._simulation.scenario import Scenario, freeze, label

from .design import MAX_MATCHES, Design, Level, check_size, settings_of

Factors = Mapping[str, Iterable[Any]] | pd.DataFrame | Iterable[Mapping[str, Any]] | None


def parse_design(scenario: Scenario, factors: Factors, repeats: int) -> Design:
    """Reads every map and fuzzy file that the factors name. It does not check the conditions' scenarios."""
    if factors is None or isinstance(factors, Mapping):
        return _full_grid(factors or {}, repeats)
    if isinstance(factors, pd.DataFrame):
        check_size(len(factors) * repeats)
        if factors.columns.has_duplicates:
            twice = factors.columns[factors.columns.duplicated()][0]
            raise ValueError(f"the table of conditions has two columns named {show(twice)}")
        return _listed_conditions(scenario, factors.to_dict("records"), repeats)
    if isinstance(factors, str | bytes) or not isinstance(factors, Iterable):
        raise TypeError(
            'factors must be a dict such as {"swarm.count": [4, 8]}, a DataFrame or a list of dicts, '
            f"not {show(factors)}"
        )
    return _listed_conditions(scenario, _bounded(factors, repeats), repeats)


def _bounded(values: Iterable[Any], repeats: int) -> list[Any] | range:
    """The values, unless there are too many. A generator may never end."""
    if isinstance(values, range):
        check_size((values[-1] - values[0]) // values.step + 1 if values else 0)
        return values
    if isinstance(values, list | tuple | np.ndarray):
        check_size(len(values) * repeats)
    listed = list(itertools.islice(values, MAX_MATCHES // repeats + 1))
    check_size(len(listed) * repeats)
    return listed


def _factor_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f'a factor is named by a string such as "swarm.count", not {show(name)}')
    return name


def _plain_level(factor: str, value: object) -> Level:
    frozen = freeze(factor, value)
    return Level(label(frozen), {factor: frozen})


def _named_level(factor: str, name: object, value: object) -> Level:
    """A variant, which sets any keys, or one value of the factor under a name of the user's choice."""
    name = name.item() if isinstance(name, np.generic) else name
    if not isinstance(name, str | int | float) or (isinstance(name, float) and not math.isfinite(name)):
        raise TypeError(
            f"the variants of {show(factor)} must be named by strings or numbers, not {show(name)}"
        )
    settings = value if isinstance(value, Mapping) else {factor: value}
    return Level(name, {_factor_name(key): freeze(key, item) for key, item in settings.items()})


def _clash(factor: str, level: Level) -> ValueError:
    return ValueError(
        f"two different levels of {show(factor)} would both show as {show(level.label)}; "
        f'name them, as in {{{show(factor)}: {{"first": ..., "second": ...}}}}'
    )


def _values(factor: str, values: object, repeats: int) -> Mapping[Any, Any] | list[Any] | range:
    scalar = isinstance(values, str | bytes) or getattr(values, "ndim", None) == 0
    if scalar or isinstance(values, Set) or not isinstance(values, Iterable):
        raise TypeError(f"the levels of {show(factor)} must be a list or a range, not {show(values)}")
    listed = values if isinstance(values, Mapping) else _bounded(values, repeats)
    if not listed:
        raise ValueError(f"the factor {show(factor)} has no levels")
    return listed


def _levels(factor: str, values: Iterable[Any]) -> list[Level]:
    if isinstance(values, Mapping):
        return [_named_level(factor, name, value) for name, value in values.items()]
    by_label: dict[object, Level] = {}
    for value in values:
        level = _plain_level(factor, value)
        if by_label.get(level.label) == level:
            raise ValueError(f"the factor {show(factor)} has the level {show(level.label)} twice")
        if by_label.setdefault(level.label, level) is not level:
            raise _clash(factor, level)
    return list(by_label.values())


def _full_grid(factors: Mapping[Any, Any], repeats: int) -> Design:
    values = {_factor_name(name): _values(name, listed, repeats) for name, listed in factors.items()}
    shape = [len(listed) for listed in values.values()]
    count = math.prod(shape)
    check_size(count * repeats)
    conditions = np.empty((count, len(shape)), np.int32)
    for column, size in enumerate(shape):
        conditions[:, column] = np.arange(count) // math.prod(shape[column + 1 :]) % size
    levels = {name: _levels(name, listed) for name, listed in values.items()}
    return Design(levels, conditions, np.full(count, repeats))


def _listed_level(factor: str, value: object) -> Level:
    if not isinstance(value, Mapping):
        return _plain_level(factor, value)
    if len(value) != 1:
        raise ValueError(
            f'a condition takes one variant of {show(factor)}, as {{"name": {{key: value}}}}, '
            f"not {show(value)}"
        )
    return _named_level(factor, *next(iter(value.items())))


def _listed_conditions(scenario: Scenario, records: Iterable[Any], repeats: int) -> Design:
    given = []
    by_text: dict[tuple[str, str], Level] = {}  # a file is read once, however many conditions name it
    for record in records:
        if not isinstance(record, Mapping):
            raise TypeError(f'each condition must be a dict such as {{"swarm.count": 4}}, not {show(record)}')
        condition = {}
        for name, value in record.items():
            if isinstance(value, str):
                condition[name] = by_text.get((name, value)) or _plain_level(_factor_name(name), value)
                by_text[name, value] = condition[name]
            else:
                condition[name] = _listed_level(_factor_name(name), value)
        given.append(condition)
    if not given:
        raise ValueError("the design has no conditions")
    names = list(dict.fromkeys(name for condition in given for name in condition))
    return _encode(names, [_completed(scenario, condition, names) for condition in given], repeats)


def _completed(scenario: Scenario, condition: dict[str, Level], names: list[str]) -> dict[str, Level]:
    """A factor that a condition leaves out shows the value that it has there."""
    if len(condition) == len(names):
        return condition
    played = scenario.replace(settings_of(condition))
    for name in names:
        if name not in condition:
            try:
                value = played[name]
            except (KeyError, ValueError) as error:
                raise ValueError(
                    f"some conditions lack {show(name)}, which is no key of the scenario"
                ) from error
            condition[name] = _plain_level(name, value)
    return condition


def _encode(names: list[str], given: list[dict[str, Level]], repeats: int) -> Design:
    levels: dict[str, list[Level]] = {name: [] for name in names}
    conditions = np.empty((len(given), len(names)), np.int32)
    for column, name in enumerate(names):
        codes: dict[object, int] = {}
        for row, condition in enumerate(given):
            level = condition[name]
            conditions[row, column] = code = codes.setdefault(level.label, len(codes))
            if code == len(levels[name]):
                levels[name].append(level)
            elif levels[name][code] != level:
                raise _clash(name, level)
    firsts = np.sort(np.unique(conditions, axis=0, return_index=True)[1])
    if len(firsts) < len(conditions):
        warn(
            f"{len(conditions) - len(firsts):,} of the {len(conditions):,} conditions repeat an earlier one, "
            "and are left out: they would give the very same matches"
        )
    return Design(levels, conditions[firsts], np.full(len(firsts), repeats))
