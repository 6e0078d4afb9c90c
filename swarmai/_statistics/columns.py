"""Finds a table's factors and levels, also after pandas or a spreadsheet has had it."""

import numbers
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarmai._simulation.scenario.schema import METRICS

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

_RESULTS = ("repeat", "seed", "outcome", "winner", "ticks", "duration", "state_hash")
_ROW_NUMBERS = re.compile(r"index|level_\d+|Unnamed: \d+(\.\d+)?")


def level_key(level: object) -> object:
    """What tells a level from others. Arithmetic makes 0.30000000000000004 of 0.3, so the last digits go."""
    return float(f"{level:.12g}") if isinstance(level, float) and not level.is_integer() else level


def level_numbers(column: "pd.Series[Any]") -> Rows:
    """Each row's level, numbered in order of first appearance. A missing value is a level like any other."""
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    if column.dtype.kind == "f":
        keys = pd.Series([level_key(level) for level in levels.tolist()])
        return pd.factorize(keys, use_na_sentinel=False)[0][codes]
    return codes


def group_numbers(table: pd.DataFrame, by: Sequence[str]) -> Rows:
    """Each row's group, numbered in order of first appearance."""
    groups = np.zeros(len(table), np.intp)
    for name in by:
        codes = level_numbers(table[name])
        groups = pd.factorize(groups * (codes.max(initial=0) + 1) + codes)[0]
    return groups


def is_written_as(value: object, name: object) -> bool:
    """Whether a table's value is `name`, or what a CSV file makes of it, as 1.0 is of "1"."""
    if not np.isscalar(name) or pd.isna(value):
        return False
    if isinstance(value, str):
        return value in (name, f"'{name!s}")
    if isinstance(name, str) and isinstance(value, bool | np.bool_):
        return name.lower() == str(value).lower()
    if isinstance(name, str) and isinstance(value, numbers.Real):
        try:
            name = float(name)
        except ValueError:
            return False
    return bool(level_key(value) == level_key(name))


def squads_of(table: pd.DataFrame) -> list[str]:
    names = (name for name in table.columns if isinstance(name, str))
    return [name.removesuffix(".survivors") for name in names if name.endswith(".survivors")]


def fact_column(table: pd.DataFrame, name: str) -> str:
    """The column with a setting's value. A factor of that name may show names in place of values."""
    return f"{name}.value" if f"{name}.value" in table else name


def _free_columns(table: pd.DataFrame) -> list[str]:
    """Those that are not among the results of every match."""
    results = {*_RESULTS, *(f"{squad}.{metric.name}" for squad in squads_of(table) for metric in METRICS)}
    if has_reasons(table):
        results.add("reason")
    return [name for name in table.columns if isinstance(name, str) and name not in results]


def _leading_columns(table: pd.DataFrame) -> list[Any]:
    names = list(table.columns)
    return names[: max((names.index(name) for name in ("repeat", "seed") if name in names), default=0)]


def has_reasons(table: pd.DataFrame) -> bool:
    """Whether the column `reason` says why each match ended. A factor may have that name too."""
    return "reason" in table and (
        "reason" not in _leading_columns(table) or bool(table["reason"].isin(["time", "survival"]).any())
    )


def leading_factors(table: pd.DataFrame) -> list[str]:
    """The columns before `seed` or `repeat`, where a sweep puts its factors, but for pandas' row numbers."""
    free = set(_free_columns(table))
    return [
        name
        for name in _leading_columns(table)
        if name in free and not (_ROW_NUMBERS.fullmatch(name) and table[name].dtype.kind in "iu")
    ]


def telling_apart(table: pd.DataFrame, known: Sequence[str]) -> list[str]:
    """The other columns that may be factors, so that pooling over them must be asked for.

    Either matches differ in them that share their seed and the `known` columns, or they have a level for each
    of several sweeps that were joined.
    """
    seed = [name for name in ("seed", "repeat") if name in table]
    if not seed:
        return []
    same_seed, same_repeat = (group_numbers(table, [*known, name]) for name in (seed[0], seed[-1]))
    sweeps = np.bincount(same_repeat).max()

    def may_be_factor(name: str) -> bool:
        if _ROW_NUMBERS.fullmatch(name) and name != "level_0":  # which may hold the keys of concat
            return False
        if table[name].dtype == object and not all(map(pd.api.types.is_hashable, table[name])):
            return False
        levels = level_numbers(table[name])
        count = levels.max() + 1
        if len(np.unique(same_seed * count + levels)) > same_seed.max() + 1:
            return True
        return bool(count == sweeps > 1 and len(np.unique(same_repeat * count + levels)) == len(table))

    is_single = sweeps == 1 and same_seed.max() + 1 == len(table)
    return [] if is_single else list(filter(may_be_factor, _free_columns(table)))
