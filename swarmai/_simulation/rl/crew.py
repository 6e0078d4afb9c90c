"""Threads that last from one step to the next, since starting one takes as long as a step."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from swarmai import _core
from swarmai._base.threads import finish


class Crew:
    """The calling thread and `size - 1` others. Those start when first needed, also in a copy or a fork."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._pool: ThreadPoolExecutor | None = None
        self._process, self._cancel = os.getpid(), threading.Event()

    def share(self, work: Callable[[int], bool | None], count: int) -> None:
        """Has each thread call `work` with a place to start in `range(count)`.

        Each call must do whatever the others leave, so a thread that has not begun is not waited for. If
        `work(0)` returns true, all is done and none is waited for. After an error, no thread still runs.
        """
        if self.size == 1:
            work(0)
            return
        if self._pool is None or self._process != os.getpid():
            self._process, self._cancel = os.getpid(), threading.Event()
            self._pool = ThreadPoolExecutor(self.size - 1, "swarmai", _core.set_cancel_event, (self._cancel,))
        try:
            futures = [self._pool.submit(work, count * index // self.size) for index in range(1, self.size)]
            if not work(0):
                finish([future for future in futures if not future.cancel()])
        except BaseException:
            self.dismiss()
            raise

    def dismiss(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None and self._process == os.getpid():
            self._cancel.set()
            pool.shutdown(cancel_futures=True)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self.size,)
