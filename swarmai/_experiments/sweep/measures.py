"""Users' own metrics: functions of a match's replay, and the columns that they give."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show

if TYPE_CHECKING:
    from swarmai._simulation.replay import Replay

Measures = Mapping[str, Callable[["Replay"], Any]]

MAX_MEASURE_COLUMNS = 10_000


def owns(measure: str, column: str) -> bool:
    """Whether the measure could give a column of this name."""
    return column == measure or column.startswith(f"{measure}.")


def check_measures(measures: object) -> dict[str, Callable[["Replay"], Any]]:
    measures = {} if measures is None else measures
    if not isinstance(measures, Mapping):
        raise TypeError(
            f'measures must map names to functions, like {{"spread": spread}}, not {show(measures)}'
        )
    for name, function in measures.items():
        if not isinstance(name, str) or not name or not callable(function):
            raise TypeError(f"measures must map names to functions, not {show(name)} to {show(function)}")
    return dict(measures)


def check_measure_names(names: Iterable[str], columns: Iterable[str]) -> None:
    """Each column must have one owner, whatever keys the measures come to give."""
    names = list(names)
    for index, taken in enumerate([*names, *columns]):
        for name in (*names[:index], *names[index + 1 :]):
            if owns(name, taken):
                raise ValueError(
                    f"the measure {show(name)} could be mistaken for the column {show(taken)}; "
                    "give it another name"
                )


def measure(replay: "Replay", measures: Measures) -> dict[str, float]:
    """The value of each column that the measures give for one match."""
    values: dict[str, float] = {}
    for name, function in measures.items():
        try:
            values |= _values(name, function(replay))
        except Exception as error:
            error.add_note(f"in the measure {show(name)}, with seed {replay.seed}")
            raise
    return values


def _values(name: str, answer: Any) -> dict[str, float]:
    if not hasattr(answer, "items"):  # a pandas Series has them too
        return {name: _number(answer)}
    values = {}
    for key, value in answer.items():
        if not isinstance(key, str | numbers.Real):
            raise TypeError(f"a measure's keys must be strings or numbers, not {show(key)}")
        # 10 and 10.0 are one time, and so are 0.3 and 3 * 0.1.
        column = f"{name}.{key:.12g}" if isinstance(key, float) else f"{name}.{key!s}"
        if column in values:
            raise ValueError(f"two of a measure's keys would both be the column {show(column)}")
        values[column] = _number(value)
    return values


def _number(value: Any) -> float:
    if value is None:
        return np.nan
    value = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(value, numbers.Real | np.bool_):
        hint = "; for a series, return dict(enumerate(values))" * isinstance(value, np.ndarray | list | tuple)
        raise TypeError(f"a measure must return a number or a dict of numbers, not {show(value)}{hint}")
    return float(value)


def _natural_order(column: str) -> list[Any]:
    """Puts "alive.5" before "alive.10"."""
    parts = re.split(r"(\d+(?:\.\d+)?)", column)
    return [[float(part) if index % 2 else part for index, part in enumerate(parts)], column]


class Measured:
    """What the measures have given for each row of a design. It is NaN where they gave nothing."""

    def __init__(self, names: Iterable[str], size: int) -> None:
        self.done = {name: np.zeros(size, bool) for name in names}
        """For each measure, the rows that it has seen."""
        self._columns: dict[str, dict[str, NDArray[np.float64]]] = {name: {} for name in self.done}

    def add(self, name: str, rows: NDArray[np.intp], columns: Mapping[str, NDArray[Any]]) -> None:
        """Takes those of the columns that are this measure's."""
        held = self._columns[name]
        for column, values in columns.items():
            if not owns(name, column):
                continue
            if column not in held:
                if len(held) >= MAX_MEASURE_COLUMNS:
                    raise ValueError(
                        f"the measure {show(name)} gives more than {MAX_MEASURE_COLUMNS:,} columns; "
                        "use fewer keys, and the same ones in every match"
                    )
                held[column] = np.full(len(self.done[name]), np.nan)
            held[column][rows] = values
        self.done[name][rows] = True

    def take_over(self, stored: "Measured", sources: NDArray[np.intp], rows: NDArray[np.intp]) -> None:
        """Copies what the same measures gave for the rows `sources` of another design."""
        for name in self.done.keys() & stored.done.keys():
            if (seen := stored.done[name][sources]).any():
                own = stored._columns[name].items()
                self.add(name, rows[seen], {column: values[sources[seen]] for column, values in own})

    def columns(self, rows: NDArray[np.intp] | slice) -> dict[str, NDArray[np.float64]]:
        """In an order that the order of play does not change."""
        return {
            column: held[column][rows]
            for held in self._columns.values()
            for column in sorted(held, key=_natural_order)
        }
