"""The pool of threads for calls that release the GIL.

Signals reach only the main thread. A worker's long C calls watch its cancel event instead, and raise
KeyboardInterrupt once it is set.
"""

import functools
import math
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from typing import Any

from swarmai import _core

from .checks import integer

MAX_WORKERS = 1024


def worker_count(workers: int | None) -> int:
    """The number of threads that `workers` asks for. None means every core that this process may use."""
    return _cores() if workers is None else integer("workers", workers, 1, MAX_WORKERS)


@functools.cache  # counting reads files, and a flock asks at every step
def _cores() -> int:
    import loky

    return int(loky.cpu_count())


class ThreadPool(Executor):
    """Threads that start when first needed: also after a shutdown, in a copy and in a forked child."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._executor: ThreadPoolExecutor | None = None
        self._process, self._cancel = os.getpid(), threading.Event()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        if self._executor is None or self._process != os.getpid():
            self._process, self._cancel = os.getpid(), threading.Event()
            self._executor = ThreadPoolExecutor(
                self._threads, "swarmai", _core.set_cancel_event, (self._cancel,)
            )
        return self._executor.submit(work, *arguments, **options)

    def share(self, work: Callable[[int], bool | None], count: int) -> None:
        """Has this thread, and each of the pool's, call `work` with a place to start in `range(count)`.

        Each call must do whatever the others leave, so a thread that has not begun is not waited for. If
        `work(0)` returns true, all is done and none is waited for. After an error, no thread still runs.
        """
        shares = self._threads + 1
        try:
            futures = [self.submit(work, count * index // shares) for index in range(1, shares)]
            if not work(0):
                _finish([future for future in futures if not future.cancel()])
        except BaseException:
            self.shutdown()
            raise

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Stops what is running, and drops what is waiting. So does leaving a `with` block."""
        executor, self._executor = self._executor, None
        if executor is not None and self._process == os.getpid():
            self._cancel.set()
            executor.shutdown(wait, cancel_futures=cancel_futures)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self._threads,)


def _finish(futures: Sequence[Future[Any]]) -> None:
    """Waits for them all, and raises the first error. It wakes often, since a signal may land on a worker."""
    while futures:
        done, waiting = wait(futures, timeout=0.05, return_when=FIRST_EXCEPTION)
        for future in done:
            future.result()
        futures = list(waiting)


def run_in_slices(
    work: Callable[[slice], object],
    count: int,
    workers: int | None,
    *,
    per_thread: int,
    largest: int = sys.maxsize,
) -> None:
    """Calls `work` with slices, of at most `largest` items, that cover `range(count)`.

    `per_thread` is the number of items that is worth starting a thread for.
    """
    worth = count // per_thread
    threads = min(worth, worker_count(workers)) if worth > 1 else 1
    # A few slices for each thread even out their loads.
    size = min(largest, math.ceil(count / min(worth, 4 * threads))) if threads > 1 else largest
    slices = [slice(first, first + size) for first in range(0, count, size)]
    if threads == 1:
        for part in slices:
            work(part)
    else:
        with ThreadPool(threads) as pool:
            _finish([pool.submit(work, part) for part in slices])
