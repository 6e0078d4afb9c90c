"""Where batches run: on threads, in this thread, on processes, or on the user's executor."""

import contextlib
import dataclasses
import math
import multiprocessing
import os
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from swarmai._base.checks import show
from swarmai._base.threads import ThreadPool, worker_count
from swarmai._simulation.match import compile_strategy, is_compiled

from .batch import Part, Played, UserCode, play_batch, play_packed, versions
from .workers import one_thread_each, pack_code, start_worker

# How long a batch should take: long beside the cost of handing it over, short beside the user's patience.
# A large cluster gets longer batches, so that its scheduler keeps up.
THREAD_SECONDS = 0.2
PROCESS_SECONDS = 0.5
LARGE_CLUSTER_SECONDS = 2.0
ISOLATED_SECONDS = 5.0  # each such batch starts a process
_BATCHES_A_SECOND = 64

_RECOUNT_SECONDS = 1.0


@dataclasses.dataclass(frozen=True)
class Pool:
    submit: Callable[[list[Part], float], Future[Played] | Future[bytes]]
    """Takes the parts of a batch and its time limit."""
    workers: Callable[[], int]
    seconds: tuple[float, float]
    """The time of a batch with few workers, and with very many."""
    depth: int = 2
    """The batches in flight for each worker. With two, one is always waiting."""
    backlog: Callable[[], float] = lambda: 0.0
    """The seconds of work that must be on show, for a cluster that grows with its queue."""
    in_process: bool = False
    inline: bool = False
    """Whether `submit` plays the batch before it returns."""

    def batch_seconds(self) -> float:
        shortest, longest = self.seconds
        return min(max(self.workers() / _BATCHES_A_SECOND, shortest), longest)


def check_executor(executor: object) -> None:
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise TypeError(
            f"executor must be a Dask Client or a concurrent.futures executor, not {show(executor)}"
        )


@contextlib.contextmanager
def open_pool(executor: Any, workers: int | None, code: UserCode) -> Iterator[Pool]:
    """Leaving the block stops the workers that it started. The user's executor is left running."""
    count = worker_count(workers)
    if executor is not None:
        yield _borrowed(executor, workers, code)
    elif code.is_isolated or (not code.measures and all(map(is_compiled, code.strategies.values()))):
        for strategy in code.strategies.values():
            compile_strategy(strategy)  # here, where Ctrl-C reaches it and a fault stops every match
        with ThreadPool(count) as threads:
            try:
                yield _in_process(threads, count, code)
            finally:
                if code.referee is not None:
                    code.referee.close()  # or the threads would be waited for
    elif count == 1 or multiprocessing.current_process().daemon:
        # A worker of a multiprocessing.Pool or of Dask is a daemon, and may not start processes.
        yield _inline(code)
    else:
        with _process_pool(count) as processes:
            yield _packed(processes, lambda: count, code)


def _borrowed(executor: Any, workers: int | None, code: UserCode) -> Pool:
    if hasattr(executor, "get_executor"):  # a Dask Client
        client, executor = executor, executor.get_executor(pure=False)
        if workers is None:
            cluster = _Cluster(client)
            return dataclasses.replace(_packed(executor, cluster.threads, code), backlog=cluster.backlog)
    # The standard library's executors have no public way to tell their size.
    count = workers or getattr(executor, "_max_workers", None) or worker_count(None)
    if isinstance(executor, ThreadPoolExecutor):
        return _in_process(executor, count, code)
    return _packed(executor, lambda: count, code)


def _in_process(executor: Executor, count: int, code: UserCode) -> Pool:
    def submit(parts: list[Part], time_limit: float) -> Future[Played]:
        return executor.submit(play_batch, parts, code, time_limit)

    return Pool(submit, lambda: count, (THREAD_SECONDS, THREAD_SECONDS), in_process=True)


def _inline(code: UserCode) -> Pool:
    """In the calling thread, where a debugger works and Ctrl-C reaches a strategy that hangs."""

    def submit(parts: list[Part], time_limit: float) -> Future[Played]:
        future: Future[Played] = Future()
        future.set_result(play_batch(parts, code, time_limit))
        return future

    return Pool(submit, lambda: 1, (THREAD_SECONDS, THREAD_SECONDS), depth=1, in_process=True, inline=True)


def _packed(executor: Executor, workers: Callable[[], int], code: UserCode) -> Pool:
    """Everything goes by value, as bytes, so workers need no shared disk and no pickler of their own."""
    functions = pack_code(code)

    def submit(parts: list[Part], time_limit: float) -> Future[bytes]:
        return executor.submit(play_packed, versions(), pickle.dumps(parts), functions, time_limit)

    seconds = (ISOLATED_SECONDS,) * 2 if code.is_isolated else (PROCESS_SECONDS, LARGE_CLUSTER_SECONDS)
    return Pool(submit, workers, seconds)


class _Cluster:
    """A Dask cluster, counted now and then, since workers come and go."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 1
        self._counted_at = -math.inf

    def threads(self) -> int:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._threads = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._threads

    def backlog(self) -> float:
        """Enough for an adaptive cluster to double. A client cannot tell whether its cluster is one.

        Such a cluster grows until it could finish the work in hand in its target duration.
        """
        from dask.config import get
        from dask.utils import parse_timedelta

        return 2 * self.threads() * float(parse_timedelta(get("distributed.adaptive.target-duration")))


@contextlib.contextmanager
def _process_pool(count: int) -> Iterator[Executor]:
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        count, initializer=start_worker, initargs=(os.getpid(),), env=one_thread_each()
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
