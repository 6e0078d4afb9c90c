"""A sweep's folder: one manifest, many pieces, and one writer at a time."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import filelock
import numpy as np

from swarmai._base.checks import show
from swarmai._base.warn import warn

from .conditions import Conditions
from .design import Design
from .experiment import Experiment
from .manifest import read_manifest, write_manifest
from .pieces import MAX_PIECE_ROWS, ConditionKeys, read_piece, write_piece
from .renewal import forget_changed, with_new_settings
from .resume import check_functions, check_model, check_settings
from .rows import Rows
from .verify import Verifier

MANIFEST = "manifest.json"
PIECES = "pieces"
DAMAGED = "damaged"
LOCK = ".lock"

# A kill loses the rows since the last piece. A long sweep spaces its pieces out, to have fewer files.
_FIRST_SAVE_SECONDS = 0.5
_MAX_SAVE_SECONDS = 3.0


def _piece_paths(folder: Path) -> list[Path]:
    # Hidden files are not ours: macOS leaves a "._" twin of each file on a foreign disk.
    return sorted(path for path in (folder / PIECES).glob("*.parquet") if not path.name.startswith("."))


def _read_rows(paths: list[Path], stored: Experiment, keys: ConditionKeys) -> tuple[Rows, dict[Path, str]]:
    """The pieces' rows, and what is wrong with each piece that could not be read."""
    rows = Rows(stored.design, stored.seed, stored.columns, stored.measures)
    damaged = {}
    for path in paths:
        try:
            read_piece(path, stored, rows, keys)
        except ValueError as error:
            damaged[path] = str(error)
    return rows, damaged


def _damage_report(damaged: dict[Path, str]) -> str:
    path, problem = next(iter(damaged.items()))
    return f"{path} is damaged: {problem}" + (
        f" (as are {len(damaged) - 1:,} more)" if len(damaged) > 1 else ""
    )


def load_folder(folder: Path, forfeits: int = 0) -> tuple[Experiment, Rows]:
    """Reads a folder without changing it. A sweep may be writing to it meanwhile."""
    if not (folder / MANIFEST).is_file():
        inner = sorted(str(path.parent) for path in folder.glob(f"*/{MANIFEST}"))
        problem = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        hint = f"; there are sweeps in {', '.join(inner[:10])}" if inner else ""
        raise FileNotFoundError(f"{folder} is not a sweep's folder: {problem}{hint}")
    # Pieces are listed first, so that the manifest knows all their conditions even if the sweep grows.
    paths = _piece_paths(folder)
    identity, stored = read_manifest(folder / MANIFEST)
    rows, damaged = _read_rows(paths, stored, ConditionKeys(identity, stored.design))
    problems = [_damage_report(damaged)] if damaged else []
    for name, seen in rows.measured.done.items():
        if unseen := np.count_nonzero(rows.done & ~seen):
            problems.append(
                f"{unseen:,} matches in {folder} were played without the measure {show(name)}, and show NaN "
                "there; sweep again with it to fill them in"
            )
    if rows.count + forfeits < stored.design.size:
        problems.append(
            f"{folder} holds {rows.count:,} of its {stored.design.size:,} matches; "
            "run the same sweep again to play the rest"
        )
    if problems:
        warn(". ".join(problems))
    return stored, rows


class Store:
    """Saves rows to a folder as they finish."""

    def __init__(self, folder: Path, experiment: Experiment, rows: Rows, keys: ConditionKeys) -> None:
        self.rows = rows
        self._folder = folder
        self._experiment = experiment
        self._keys = keys
        self._opened_at = self._saved_at = time.monotonic()
        self._saved = rows.count
        rows.unsaved = []

    def save_if_due(self) -> None:
        now = time.monotonic()
        interval = min(max((now - self._opened_at) / 10, _FIRST_SAVE_SECONDS), _MAX_SAVE_SECONDS)
        if now - self._saved_at >= interval or self.rows.count - self._saved >= MAX_PIECE_ROWS // 2:
            self.save()

    def save(self) -> None:
        if self.rows.unsaved:
            unsaved = np.unique(np.concatenate(self.rows.unsaved))
            unsaved = unsaved[self.rows.done[unsaved]]
            for first in range(0, len(unsaved), MAX_PIECE_ROWS):
                which = unsaved[first : first + MAX_PIECE_ROWS]
                write_piece(self._folder / PIECES, self._experiment, self.rows, self._keys, which)
            self.rows.unsaved = []
            self._saved_at, self._saved = time.monotonic(), self.rows.count


def resumable_design(folder: Path) -> Design | None:
    """The design that a folder holds, if any. One of another model is refused, without so much as a lock."""
    if not (folder / MANIFEST).is_file():
        return None
    _, stored = read_manifest(folder / MANIFEST)
    check_model(folder, stored)
    return stored.design


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder if need be, and keeps other writers out of it."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; a sweep needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise BlockingIOError(
            f"another sweep is writing to {folder}; wait for it to end, or use another folder. On a shared "
            "disk a lock can outlive its sweep: if none is running there from any machine, "
            f"delete {folder / LOCK}"
        ) from None
    try:
        yield
    finally:
        lock.release()


def open_store(
    folder: Path, wanted: Experiment, rows: Rows, conditions: Conditions, verifier: Verifier, *, renews: bool
) -> Store:
    """Fills `rows` with what a locked folder has of them, or refuses the folder and changes nothing."""
    paths = _piece_paths(folder)
    if (folder / MANIFEST).exists():
        identity, stored = read_manifest(folder / MANIFEST)
        stored, stale = with_new_settings(stored, wanted) if renews else (stored, [])
        check_settings(folder, stored, wanted)
        keys, stored_keys = ConditionKeys(identity, wanted.design), ConditionKeys(identity, stored.design)
        stored_rows, damaged = _read_rows(paths, stored, stored_keys)
        count, checked = stored_rows.count, set[str]()
        if renews:
            stored_rows.forget(stale)
            checked = forget_changed(stored, stored_rows, wanted, conditions, verifier)
        combined = wanted.including(
            check_functions(folder, stored, stored_rows, wanted, conditions, verifier, checked)
        )
        if stored_rows.count < count:
            _rewrite(folder, stored, stored_rows, stored_keys, set(paths) - damaged.keys())
        rows.take_over(stored_rows, keys.conditions(stored_keys.keys))
    elif paths:
        raise ValueError(f"{folder} has pieces but no {MANIFEST}; restore it, or use another folder")
    else:
        identity, combined, damaged = uuid.uuid4().hex, wanted, {}
        keys = ConditionKeys(identity, wanted.design)
    write_manifest(folder / MANIFEST, identity, combined)
    _tidy(folder, damaged)
    return Store(folder, combined, rows, keys)


def _rewrite(folder: Path, stored: Experiment, rows: Rows, keys: ConditionKeys, old: set[Path]) -> None:
    """Until the old pieces are gone the old manifest stands, so after a kill this is simply done again."""
    seen = np.column_stack([rows.done, *rows.measured.done.values()])
    for kind in np.unique(seen[rows.done], axis=0):
        kept = np.flatnonzero((seen == kind).all(axis=1))
        for first in range(0, len(kept), MAX_PIECE_ROWS):
            old.discard(
                write_piece(folder / PIECES, stored, rows, keys, kept[first : first + MAX_PIECE_ROWS])
            )
    for path in old:
        path.unlink()


def _tidy(folder: Path, damaged: dict[Path, str]) -> None:
    """Removes the drafts of a writer that was killed, and sets damaged pieces aside."""
    (folder / PIECES).mkdir(exist_ok=True)
    for draft in (folder / PIECES).glob(f".{'[0-9a-f]' * 32}.tmp"):
        draft.unlink()
    if damaged:
        (folder / DAMAGED).mkdir(exist_ok=True)
        for path in damaged:
            path.replace(folder / DAMAGED / path.name)
        warn(f"{_damage_report(damaged)}. It is now in {folder / DAMAGED}, and its matches are played again")
