"""Turns the failures that a user can cause or cure into one message and an exit status."""

import contextlib
import sys
from collections.abc import Iterator

from .strategy_files import failing_line

FAILED = 1
INTERRUPTED = 130


def _message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, MemoryError):
        return "Error: there is not enough memory for this."
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"Error: {error.filename}: {error.strerror}"
    return f"Error: {error}"


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Any other exception is a fault in swarmai, and keeps its traceback."""
    try:
        yield
    except BrokenPipeError:
        raise  # as in `swarmai run hunt | head -1`, which Typer ends quietly
    except (ValueError, TypeError, OSError, ImportError, MemoryError, KeyboardInterrupt) as error:
        where = [f"at {place}"] if (place := failing_line(error)) else []
        print(_message(error), *where, *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(INTERRUPTED if isinstance(error, KeyboardInterrupt) else FAILED)
