"""Reads text as people save it, and writes files whole or not at all."""

import contextlib
import os
import stat
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from .checks import show

PathLike = str | os.PathLike[str]

DATA = Path(__file__).parents[1] / "data"


def as_path(path: PathLike) -> Path:
    """A path, with a leading ~ expanded."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"expected a file name or path, not {show(path)}")
    return Path(os.path.expanduser(path))


def read_bytes(path: PathLike, *, max_bytes: int) -> bytes:
    """The content of a file, which is refused if it is too large."""
    path = as_path(path)
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        # A device or a pipe has no size, and may never end.
        data = b"" if size > max_bytes else file.read((size or max_bytes) + 1)
    if max(size, len(data)) > max_bytes:
        raise ValueError(f"{path} is larger than the {max_bytes >> 20} MiB allowed for such a file")
    return data


def read_text(path: PathLike, *, max_bytes: int = 64 << 20) -> str:
    """The text of a UTF-8, UTF-16, UTF-32 or Windows-1252 file, with "\\n" for every kind of line end."""
    import charset_normalizer

    data = read_bytes(path, max_bytes=max_bytes)
    # Maps look like noise, so the threshold lets any text pass. With more encodings, short files are garbled.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    readings = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=10)
    # Windows-1252 fits nearly any bytes, and its reading of a row of "█" would rank above that of UTF-8.
    reading = min(readings, key=lambda it: it.encoding == "cp1252", default=None)
    if reading is None or "\0" in (text := str(reading)):
        raise ValueError(
            f"{path} is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _inherit(draft: Path, old: os.stat_result) -> None:
    """Gives a file the mode and owners of another, as far as this user and this disk allow."""
    if hasattr(os, "chown"):
        for owner in (-1, old.st_uid):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    with contextlib.suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends well. Until then it is `.<random>.tmp`.

    As with `open`, a link is followed, a file keeps its mode, and one that is read-only is refused.
    """
    path = as_path(path)
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old is not None and not (stat.S_ISREG(old.st_mode) and os.access(path, os.W_OK)):
        with path.open("wb") as stream:  # a pipe or a device takes it, and anything else raises
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    mode = 0o666 if old is None else 0o600
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old is not None:
            _inherit(draft, old)
        draft.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Writes UTF-8, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode())
