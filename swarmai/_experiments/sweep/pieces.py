"""The Parquet files of a folder. Each is written once, and named by the hash of its bytes."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from swarmai._base.files import replacing
from swarmai._simulation.match import OUTCOMES

from .batch import Columns
from .design import Design
from .experiment import Experiment
from .measures import owns
from .migrations import migrate_piece
from .rows import CONDITION_COLUMN, HASH_DIGITS, Rows

MAX_PIECE_ROWS = 20_000

_NAME_DIGITS = 32


class ConditionKeys:
    """A number for each condition, from its labels and the folder's id, so the same in any design."""

    def __init__(self, identity: str, design: Design) -> None:
        self.keys = np.empty(len(design.conditions), np.int64)
        for condition, levels in enumerate(design):
            # 3 and 3.0 are one level.
            labels = {
                name: int(level.label)
                if isinstance(level.label, float) and level.label.is_integer()
                else level.label
                for name, level in levels.items()
            }
            digest = hashlib.sha256(json.dumps([identity, labels], sort_keys=True).encode()).digest()
            self.keys[condition] = int.from_bytes(digest[:8], "big", signed=True)
        self._order = np.argsort(self.keys)

    def conditions(self, keys: NDArray[np.int64]) -> NDArray[np.intp]:
        """The condition with each key, or -1."""
        nearest = self._order.take(np.searchsorted(self.keys, keys, sorter=self._order), mode="clip")
        return np.where(self.keys[nearest] == keys, nearest, -1)


def _mark(measure: str, stored: Experiment) -> tuple[bytes, bytes]:
    """The entry in a piece's metadata which says that the measure saw its rows, even if it gave nothing."""
    return f"measure:{measure}".encode(), stored.measures[measure].encode(errors="replace")


def write_piece(
    folder: Path, stored: Experiment, rows: Rows, keys: ConditionKeys, which: NDArray[np.intp]
) -> Path:
    columns = rows.columns(which)
    for name in rows.design.levels:
        # One type for all numbers, so that the pieces still agree after a level such as 2.5 joins 2 and 3.
        if isinstance(values := columns[name], np.ndarray) and values.dtype != bool:
            columns[name] = values.astype(str if values.dtype == object else np.float64)
    columns[CONDITION_COLUMN] = keys.keys[rows.design.locate(which)[0]]
    sink = pa.BufferOutputStream()
    marks = dict(_mark(name, stored) for name, seen in rows.measured.done.items() if seen[which].all())
    table = pa.table(columns, metadata=marks or None)
    pq.write_table(table, sink, use_dictionary=False, write_statistics=False, compression="zstd")
    data = sink.getvalue()
    with replacing(path := folder / f"{hashlib.sha256(data).hexdigest()[:_NAME_DIGITS]}.parquet") as file:
        file.write(data)
    return path


def read_piece(path: Path, stored: Experiment, rows: Rows, keys: ConditionKeys) -> None:
    """Adds its rows. ValueError says what is wrong with the piece."""
    table = _read_table(path, stored)
    conditions, repeats = keys.conditions(table[CONDITION_COLUMN].to_numpy()), table["repeat"].to_numpy()
    if (conditions < 0).any() or (repeats < 0).any():
        raise ValueError("its rows belong to another experiment")
    wanted, places = rows.design.rows_of(conditions, repeats)
    if not wanted.any():
        return
    if not wanted.all():
        table = table.filter(wanted)
    columns: Columns = {}
    words = {}
    for name, kind in stored.columns.items():
        if name == "state_hash":
            columns[name] = _hash_digits(table[name])
        elif kind == "string":
            words[name], columns[name] = _factorize(table[name])
        else:
            columns[name] = table[name].to_numpy()
    if not set(words["outcome"]) <= set(OUTCOMES):
        raise ValueError("it has an unknown outcome")
    marks = (table.schema.metadata or {}).items()
    measured = {name: _measured(table, name) for name in rows.measured.done if _mark(name, stored) in marks}
    rows.add(places, columns, words)
    for name, values in measured.items():
        rows.measured.add(name, places, values)


def _measured(table: Any, measure: str) -> Columns:
    own = [pair for pair in zip(table.column_names, table.columns, strict=True) if owns(measure, pair[0])]
    if any(column.type != pa.float64() for _, column in own):
        raise ValueError(f"its columns of the measure {measure} are not float64")
    return {name: column.to_numpy() for name, column in own}


def _hash_digits(column: Any) -> NDArray[np.bytes_]:
    fixed = column.combine_chunks().cast(pa.binary(HASH_DIGITS))
    digits = np.frombuffer(fixed.buffers()[1], f"S{HASH_DIGITS}", len(fixed))
    if digits.tobytes().translate(None, b"0123456789abcdef"):
        raise ValueError("it has a state_hash that is not hexadecimal")
    return digits


def _factorize(column: Any) -> tuple[list[str], NDArray[np.int32]]:
    encoded = column.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.fill_null(-1).to_numpy()


def _read_table(path: Path, stored: Experiment) -> Any:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest()[:_NAME_DIGITS] != path.stem:
            raise ValueError("it has been cut short or changed")
        try:
            piece = pq.ParquetFile(file, pre_buffer=False)
            groups = map(piece.metadata.row_group, range(piece.num_row_groups))
            if max(piece.metadata.num_rows, sum(group.num_rows for group in groups)) > MAX_PIECE_ROWS:
                raise ValueError(f"it claims more than the {MAX_PIECE_ROWS:,} rows that a piece may have")
            table = migrate_piece(piece.read(use_threads=False), stored.columns)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"it is not valid Parquet: {error}") from None
    for name, kind in {CONDITION_COLUMN: "int64", "repeat": "int64", **stored.columns}.items():
        expected = pa.large_string() if kind == "string" else pa.from_numpy_dtype(kind)
        if table.column_names.count(name) != 1 or table[name].type != expected:
            raise ValueError(f"it has no {kind} column {name}")
        if table[name].null_count and (kind != "string" or name in ("outcome", "state_hash")):
            raise ValueError(f"its column {name} has gaps")
    return table
