"""Turns the failure of a league's entry into the loss of one match.

Only a process can be stopped in compiled code, so with a timeout each match is played in one. The user's
functions each set a byte of a shared file while they are called, which tells whose time it is that passes.
"""

import collections
import contextlib
import faulthandler
import mmap
import multiprocessing.connection
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from swarmai._simulation.match import FLAGS, title_of

from .workers import one_thread_each, pack_code, portable, start_worker

_SAMPLE_SECONDS = 0.01


class Forfeit(Exception):
    """Its arguments are the entry's name, the cause in a line, the traceback and the error."""


class Referee:
    """`entries` name the functions that may forfeit. A copy starts processes of its own."""

    def __init__(self, entries: Collection[str], timeout: float | None) -> None:
        self.entries, self.timeout = frozenset(entries), timeout
        self._idle: list[_Process] = []
        self._closed, self._lock = threading.Event(), threading.Lock()

    def play(self, function: Callable[..., Any], code: Any, *arguments: Any) -> Any:
        """Returns `function(*arguments, code)`, or raises Forfeit."""
        if self.timeout is None:
            return _blaming(self.entries, function, *arguments, code)
        with self._lock:
            process = self._idle.pop() if self._idle else None
        process = process or _Process(self.entries, code)
        try:
            answer = process.call(function, arguments, self.timeout, self._closed)
        except BaseException:
            process.end()
            raise
        with self._lock:
            self._idle.append(process)
        if self._closed.is_set():
            self.close()
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def close(self) -> None:
        """Ends every process, also those of the matches under way."""
        self._closed.set()
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def __reduce__(self) -> tuple[Any, ...]:
        return Referee, (self.entries, self.timeout)


def _blaming(entries: Collection[str], function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        if (name := vars(error).get("raised_in")) not in entries:
            raise
        text = "".join(traceback.format_exception(error))
        raise Forfeit(name, f"{type(error).__name__}: {error}", text, portable(error)) from None


class _Process:
    def __init__(self, entries: Collection[str], code: Any) -> None:
        self._entries, self._names, packed = entries, list(code.strategies), pack_code(code)
        self._files = contextlib.ExitStack()
        shared, self._stack = (self._files.enter_context(tempfile.TemporaryFile()) for _ in range(2))  # noqa: SIM115
        shared.truncate(len(self._names) + 1)
        self._flags = self._files.enter_context(mmap.mmap(shared.fileno(), 0))
        self._pipe, theirs = multiprocessing.Pipe()
        self._files.callback(self._pipe.close)
        with theirs:
            numbers = theirs.fileno(), shared.fileno(), self._stack.fileno()
            program = (
                f"import sys; sys.path[:] = {list(map(str, sys.path))!a}; "
                f"import {__name__} as m; m.serve({os.getpid()}, *{numbers})"
            )
            self._child = subprocess.Popen(
                [sys.executable, "-c", program],
                pass_fds=numbers,
                stdin=subprocess.DEVNULL,
                env=os.environ | one_thread_each(),
                start_new_session=True,
            )
        self._code: bytes | None = packed

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], timeout: float, closed: threading.Event
    ) -> Any:
        spent, before = collections.defaultdict[str, float](float), time.monotonic()
        try:
            self._pipe.send((self._entries, self._names, self._code, function, arguments))
            self._code = None  # it keeps that
            while not self._pipe.poll(_SAMPLE_SECONDS):
                if closed.is_set():
                    raise KeyboardInterrupt
                now = time.monotonic()
                for name in self._busy():
                    spent[name] += min(now - before, 1)  # a machine that slept is not the entry's fault
                    if spent[name] > timeout:
                        raise self._failure(name, TimeoutError, f"took over {timeout:g} s in one match")
                before = now
            return pickle.loads(self._pipe.recv_bytes())
        except (EOFError, ConnectionError):
            cause = f"ended its process, with status {self._child.wait()}"
            raise self._failure(next(iter(self._busy()), None), RuntimeError, cause) from None

    def _busy(self) -> list[str]:
        return [name for name, flag in zip(self._names, self._flags[:], strict=False) if flag]

    def _failure(self, name: str | None, kind: type[Exception], cause: str) -> Exception:
        self._child.terminate()  # at which it writes down where it was
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self._stack.seek(0)
        stack = self._stack.read().decode(errors="replace")
        error = kind(f"{'a match' if name is None else title_of(name)} {cause}")
        error.add_note(stack)
        if name not in self._entries:
            return error
        return Forfeit(name, f"{kind.__name__}: it {cause}", stack, error)

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        self._files.close()


def serve(parent: int, pipe_number: int, shared: int, stack: int) -> None:
    """The other process."""
    import cloudpickle

    start_worker(parent)
    faulthandler.enable(stack, all_threads=False)
    faulthandler.register(signal.SIGTERM, stack, all_threads=True, chain=True)
    pipe, flags = (
        multiprocessing.connection.Connection(pipe_number),
        np.frombuffer(mmap.mmap(shared, 0), np.uint8),
    )
    code, packed = None, b""
    with contextlib.suppress(EOFError):
        while True:
            entries, names, new, function, arguments = pipe.recv()
            FLAGS.update({name: flags[index : index + 1] for index, name in enumerate(names)})
            try:
                code = code or pickle.loads(packed := new or packed)
                answer = _blaming(entries, function, *arguments, code)
            except Exception as error:
                answer = portable(error)
            sys.stdout.flush()
            pipe.send_bytes(cloudpickle.dumps(answer))
