"""Finds the line at which a compiled strategy failed, by having Python make the same call."""

import contextlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from .source import is_rebuilt


def describe_line(file: str, line: int) -> str:
    text = linecache.getline(file, line).strip()
    return f"line {line} of {file}" + (f": {text}" if text else "")


def _place(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The line of the first frame that is the user's."""
    own = (
        describe_line(frame.f_code.co_filename, line) for frame, line in frames if is_rebuilt(frame.f_globals)
    )
    return next(own, "the call of the strategy")


@contextlib.contextmanager
def explain_failure(plain: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    """For a block that calls the function which this gives, and checks its result. It always raises."""
    frames: list[FrameType] = []
    first: dict[str, str] = {}
    tracer = sys.gettrace()

    def keep_frame(frame: FrameType, event: str, argument: Any) -> None:
        """A frame that has ended still tells at which line it returned."""
        frames.append(frame)
        sys.settrace(tracer)

    def call(*arguments: Any, **keywords: Any) -> Any:
        sys.settrace(keep_frame)
        try:
            return plain(*arguments, **keywords)
        finally:
            sys.settrace(tracer)

    def note_arithmetic(kind: str, flags: int) -> None:
        first.setdefault(kind, _place(traceback.walk_stack(inspect.currentframe())))

    try:
        with np.errstate(all="ignore", divide="call", invalid="call", call=note_arithmetic):
            yield call
    except Exception as error:
        raised = reversed(list(traceback.walk_tb(error.__traceback__)))
        error.add_note(f"at {_place([*raised, *((frame, frame.f_lineno) for frame in frames)])}")
        if "invalid value" in first:
            error.add_note(f"NaN first arose at {first['invalid value']}")
        raise
    if first:
        place = first.get("divide by zero") or first["invalid value"]
        raise ZeroDivisionError(
            f"a compiled strategy cannot divide a number by zero, although NumPy can; look at {place}"
        )
    code = plain.__code__
    raise RuntimeError(
        f"the strategy at line {code.co_firstlineno} of {code.co_filename} failed when compiled, but not "
        "when Python made the same call. Does a whole number overflow?"
    )
