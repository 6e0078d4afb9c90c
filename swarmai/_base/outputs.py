"""Files whose names a command chooses, such as results.csv. It replaces only what it wrote itself."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path

from .files import read_text, write_text

_LEDGER = ".swarmai-outputs"


def _entry(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}"


def _entries(folder: Path) -> list[str]:
    return read_text(folder / _LEDGER).splitlines() if (folder / _LEDGER).is_file() else []


def check_outputs(folder: Path, *names: str) -> None:
    """Refuses a file that is the user's own, or that they have edited."""
    for path in (folder / name for name in names):
        if path.is_file() and _entry(path) not in _entries(folder):
            raise FileExistsError(
                f"{path} would be overwritten, and is not as a command of this swarmai left it; "
                "move it away, or choose another --out"
            )


@contextlib.contextmanager
def writing_outputs(folder: Path, *names: str) -> Iterator[None]:
    """For a block that writes these files. Call `check_outputs` too, before any long work."""
    check_outputs(folder, *names)
    try:
        yield
    finally:
        if written := [_entry(folder / name) for name in names if (folder / name).is_file()]:
            others = [entry for entry in _entries(folder) if entry.partition("  ")[2] not in names]
            write_text(folder / _LEDGER, "".join(f"{entry}\n" for entry in others + written))
