"""The finished matches of a sweep, each written straight to its place in the final table's columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._simulation.match import OUTCOMES, REASONS, run_batch

from .batch import Columns
from .conditions import Conditions, Lineup
from .design import Design, Label
from .measures import Measured
from .seeds import match_seeds

HASH_DIGITS = 16
TEXT_COLUMNS = ("outcome", "winner", "state_hash")
"""Those that every folder has. Some from before format 3 lack `reason`."""
CONDITION_COLUMN = "_cell"  # the manual gives this name, for reading a folder without swarmai
PLACE_COLUMNS = (CONDITION_COLUMN, "repeat", "seed")
"""The columns of a piece that are neither factors nor measured."""

# Derived columns are filled a block at a time, so that scratch memory does not grow with the table.
_BLOCK = 1 << 16


def column_types(conditions: Conditions) -> dict[str, str]:
    """The type that each of a match's columns has in a table. A batch of no matches tells."""
    played = run_batch(conditions.first.scenario, np.empty(0, np.uint64), conditions.strategies)
    return {
        name: "string" if name in (*TEXT_COLUMNS, "reason") else values.dtype.name
        for name, values in played.items()
    }


def check_factor_names(design: Design, columns: Iterable[str]) -> None:
    for name in (*columns, *PLACE_COLUMNS):
        if name in design.levels:
            raise ValueError(f"a factor cannot be named {show(name)}, which is a column of the results")


def _label_array(labels: list[Label]) -> Any:
    """An Arrow array for text, else a NumPy one. Labels of mixed kinds stay as they are."""
    kinds = {type(label) for label in labels}
    if kinds == {str}:
        return pa.array(labels, pa.large_string())
    return np.array(labels, None if kinds == {bool} or kinds <= {int, float} else object)


def _hex_array(digits: NDArray[np.bytes_]) -> Any:
    offsets = np.arange(0, HASH_DIGITS * (len(digits) + 1), HASH_DIGITS, dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(digits), pa.py_buffer(offsets), pa.py_buffer(digits))


class Rows:
    """`types` are those of the built-in metrics. The measures add columns of their own."""

    def __init__(self, design: Design, seed: int, types: Mapping[str, str], measures: Iterable[str]) -> None:
        self.design = design
        self.seed = seed
        self.done = np.zeros(design.size, bool)
        self.count = 0
        self.measured = Measured(measures, design.size)
        self.unsaved: list[NDArray[np.intp]] | None = None
        """The rows played since a store last took them, if there is a store."""
        self._columns: Columns = {}
        self._codes: dict[str, dict[str, int]] = {}  # a text column is held as codes, with -1 for no text
        for name, kind in types.items():
            if name == "state_hash":
                self._columns[name] = np.zeros(design.size, f"S{HASH_DIGITS}")
            elif kind == "string":
                self._columns[name] = np.full(design.size, -1, np.int8 if name == "outcome" else np.int32)
                self._codes[name] = {}
            else:
                self._columns[name] = np.zeros(design.size, kind)
        self._labels = {
            name: _label_array([level.label for level in levels]) for name, levels in design.levels.items()
        }

    def add(self, rows: NDArray[np.intp], columns: Columns, words: Mapping[str, Sequence[str]]) -> None:
        """A text column indexes its `words`, or is -1. The exception is `state_hash`, which is hex digits."""
        for name in self._columns:
            values = columns[name]
            if name in self._codes:
                codes = self._codes[name]
                values = np.array([*(codes.setdefault(word, len(codes)) for word in words[name]), -1])[values]
            self._columns[name][rows] = values
        self.count += len(rows) - int(np.count_nonzero(self.done[rows]))
        self.done[rows] = True

    def add_played(self, rows: NDArray[np.intp], columns: Columns, teams: Sequence[str]) -> None:
        """`columns` are as `run_batch` returns them."""
        digits = np.frombuffer(
            columns["state_hash"].astype(">u8").tobytes().hex().encode(), f"S{HASH_DIGITS}"
        )
        stored = self._columns["state_hash"][rows]
        if self.measured.done and ((stored != b"") & (stored != digits)).any():
            raise ValueError(
                "a stored match came out differently when it was played again to be measured, so a strategy "
                "has changed or does not repeat itself; use another folder"
            )
        for measure in self.measured.done:
            self.measured.add(measure, rows, columns)
        columns = columns | {"state_hash": digits}
        words = {"outcome": OUTCOMES, "winner": teams, "reason": REASONS}
        # Listed first, so that Ctrl-C cannot leave a row done and never saved. A store skips those not done.
        if self.unsaved is not None:
            self.unsaved.append(rows)
        self.add(rows, columns, words)

    def take_over(self, stored: "Rows", conditions: NDArray[np.intp]) -> None:
        """Moves in the rows that both designs have, and uses `stored` up so that they are never held twice.

        `conditions` has the index in this design of each stored condition, or -1. A row that some measure has
        not seen still counts as missing, so that it is played again.
        """
        sources = np.flatnonzero(stored.done)
        indices, repeats = stored.design.locate(sources)
        wanted, rows = self.design.rows_of(conditions[indices], repeats)
        sources = sources[wanted]
        if stored.design.size == self.design.size and wanted.all() and np.array_equal(sources, rows):
            self._columns.update(stored._columns)  # the usual case, which needs no copy
        else:
            for name, column in self._columns.items():
                column[rows] = stored._columns.pop(name)[sources]
        self._codes = stored._codes
        self.measured.take_over(stored.measured, sources, rows)
        self.done[rows] = True
        for seen in self.measured.done.values():
            self.done &= seen
        self.count = int(np.count_nonzero(self.done))

    def forget(self, conditions: list[int]) -> None:
        lost = np.repeat(np.isin(np.arange(len(self.design.repeats)), conditions), self.design.repeats)
        for done in (self.done, *self.measured.done.values()):
            done[lost] = False
        self._columns["state_hash"][lost] = b""
        self.count = int(np.count_nonzero(self.done))

    def by_lineup(self, conditions: Conditions) -> dict[Lineup, list[int]]:
        """The conditions that have a finished row, by the strategies that meet there."""
        found: dict[Lineup, list[int]] = {}
        for index in np.flatnonzero(np.logical_or.reduceat(self.done, self.design.starts[:-1])).tolist():
            found.setdefault(conditions.lineup(self.design.levels_of(index)), []).append(index)
        return found

    def ending(self, row: int) -> Columns:
        """The ticks, the state hash and the measures of one match, as a worker gives them."""
        state_hash = np.array([int(self._columns["state_hash"][row], 16)], np.uint64)
        which = slice(row, row + 1)
        return {"ticks": self._columns["ticks"][which], "state_hash": state_hash} | self.measured.columns(
            which
        )

    def columns(self, rows: NDArray[np.intp]) -> dict[str, Any]:
        """Some finished rows, as NumPy and Arrow arrays in the table's order."""
        return self._derived(rows) | self._played(rows)

    def table(self) -> pd.DataFrame:
        """All finished rows. When none is missing, the table takes over the columns without a copy."""
        finished = None if self.done.all() else np.flatnonzero(self.done)
        size = len(self.done if finished is None else finished)
        derived: dict[str, Any] = {
            name: np.empty(size, values.dtype) if isinstance(values, np.ndarray) else []
            for name, values in self._derived(np.arange(0)).items()
        }
        for first in range(0, size, _BLOCK):
            block = slice(first, min(first + _BLOCK, size))
            rows = np.arange(block.start, block.stop) if finished is None else finished[block]
            for name, values in self._derived(rows).items():
                if isinstance(values, np.ndarray):
                    derived[name][block] = values
                else:
                    derived[name].append(values)
        columns = derived | self._played(slice(None) if finished is None else finished)
        for name, values in columns.items():
            if not isinstance(values, np.ndarray):
                chunks = values if isinstance(values, list) else [values]
                columns[name] = pa.chunked_array(chunks, pa.large_string()).to_pandas()
        return pd.DataFrame(columns, copy=False)

    def _derived(self, rows: NDArray[np.intp]) -> dict[str, Any]:
        """The columns that follow from a row's place."""
        conditions, repeats = self.design.locate(rows)
        factors = {
            name: labels.take(self.design.conditions[conditions, column])
            for column, (name, labels) in enumerate(self._labels.items())
        }
        return factors | {"repeat": repeats, "seed": match_seeds(self.seed, repeats).view(np.int64)}

    def _played(self, rows: NDArray[np.intp] | slice) -> dict[str, Any]:
        columns: dict[str, Any] = {name: column[rows] for name, column in self._columns.items()}
        for name, codes in self._codes.items():
            indices = pa.array(columns[name], mask=columns[name] < 0)
            columns[name] = pa.array(list(codes), pa.large_string()).take(indices)
        columns["state_hash"] = _hex_array(columns["state_hash"])
        return columns | self.measured.columns(rows)
