"""Hands out the missing matches in batches sized by measured time, and takes in what comes back."""

import contextlib
import pickle
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

import numpy as np

from .batch import Columns, Part, Played, joined
from .conditions import Conditions
from .forfeits import Forfeits
from .pools import Pool
from .referee import Forfeit
from .rows import Rows
from .seeds import match_seeds
from .verify import Verifier

_MAX_BATCH_MATCHES = 10_000
_MAX_BATCH_CONDITIONS = 200
_POLL_SECONDS = 0.1
_WATCH_SECONDS = 0.5
# How long to wait for the batches under way, after Ctrl-C and after an error.
_INTERRUPT_GRACE_SECONDS = 0.2
_ERROR_GRACE_SECONDS = 2.0


class _Batch(NamedTuple):
    parts: list[Part]
    due: float
    """The time after which it counts as stuck."""


def _missing_parts(rows: Rows, conditions: Conditions, firsts: Iterable[int]) -> Iterator[Part]:
    early = np.array([row for row in dict.fromkeys(firsts) if not rows.done[row]], np.intp)
    for row, index, repeat in zip(early, *rows.design.locate(early), strict=True):
        condition = conditions.make(rows.design.levels_of(index))
        yield Part(condition, np.array([row]), match_seeds(rows.seed, [repeat]))
    for index in conditions.in_order_of_play():
        start, end = rows.design.starts[index : index + 2].tolist()
        if rows.done[start:end].all():
            continue
        condition = conditions.take(index)
        for first in range(start, end, _MAX_BATCH_MATCHES):
            missing = first + np.flatnonzero(~rows.done[first : min(first + _MAX_BATCH_MATCHES, end)])
            if len(missing := missing[~np.isin(missing, early)] if len(early) else missing):
                yield Part(condition, missing, match_seeds(rows.seed, missing - start))


@contextlib.contextmanager
def _meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """Has another thread do the work now and then, in case this one is stuck in the user's code."""
    over = threading.Event()

    def repeat() -> None:
        # A failure, such as a full disk, will meet the main thread too when it next does the same work.
        with contextlib.suppress(Exception):
            while not over.wait(_WATCH_SECONDS):
                work()

    thread = threading.Thread(target=repeat, name="swarmai-watch", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


class Dispatcher:
    """Fills in `rows`.

    A batch's size is a guess from the last one's pace. The next condition may be a thousand times slower,
    so a worker also has a time limit, and what it does not reach is handed out again.
    """

    def __init__(
        self, rows: Rows, conditions: Conditions, verifier: Verifier, forfeits: Forfeits | None
    ) -> None:
        self._rows = rows
        self._verifier = verifier
        self._forfeits = forfeits
        firsts = [row for own in forfeits.first.values() for row in own] if forfeits else []
        self._fresh = _missing_parts(rows, conditions, firsts)
        self._returned: deque[Part] = deque()
        self._unassigned = rows.design.size - rows.count
        self._matches_per_second = 0.0
        self._in_flight: dict[Future[Any], _Batch] = {}
        self._latest: _Batch | None = None
        self._lock = threading.Lock()  # for the rows, and whatever reads them
        self._finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()

    def run(self, pool: Pool, on_progress: Callable[[], None]) -> None:
        """Plays all that is missing. `on_progress` is called several times a second, with news or without."""
        try:
            with (
                _meanwhile(lambda: self._tend(pool, on_progress)) if pool.inline else contextlib.nullcontext()
            ):
                while self._unassigned or self._in_flight:
                    self._fill(pool)
                    try:
                        future = self._finished.get(timeout=_POLL_SECONDS)
                    except queue.Empty:
                        pass
                    else:
                        self._collect(future)
                    self._tend(pool, on_progress)
        except BaseException as error:
            running = [future for future in self._in_flight if not future.cancel()]
            wait(running, _ERROR_GRACE_SECONDS if isinstance(error, Exception) else _INTERRUPT_GRACE_SECONDS)
            raise

    def salvage(self) -> None:
        """After a failure, takes in whatever the batches in flight have brought."""
        self._verifier.stop()
        for future in list(self._in_flight):
            if future.done():
                # The first failure is the one to report, and these mostly follow from it.
                with contextlib.suppress(BaseException):
                    self._collect(future)

    def _fill(self, pool: Pool) -> None:
        slots = pool.depth * pool.workers()
        # Until the pace is known, batches are single matches, and a queue of those would show little work.
        backlog = pool.backlog() / max(pool.batch_seconds(), _POLL_SECONDS) if self._matches_per_second else 0
        while self._unassigned and len(self._in_flight) < max(slots, backlog):
            self._submit(pool, slots)

    def _tend(self, pool: Pool, on_progress: Callable[[], None]) -> None:
        """Takes in what a stuck batch has finished, if it is in this process, so that it gets saved."""
        with self._lock:
            now = time.monotonic()
            for batch in (self._latest, *self._in_flight.values()) if pool.in_process else ():
                if batch is not None and now > batch.due:
                    for part in batch.parts:
                        self._take(part, joined(list(part.chunks)))
            on_progress()

    def _take(self, part: Part, columns: Columns) -> int:
        """Adds the rows that are new. Returns the number of matches."""
        count = len(columns.get("outcome", ()))
        rows = part.rows[:count]
        if (first := int(np.count_nonzero(self._rows.done[rows]))) < count:
            new = {name: values[first:] for name, values in columns.items()} if first else columns
            self._rows.add_played(rows[first:], new, part.condition.scenario.teams)
        return count

    def _batch_size(self, pool: Pool, slots: int) -> int:
        full = self._matches_per_second * pool.batch_seconds()
        # Batches shrink towards the end, so that the workers finish together.
        size = min(full, max(self._unassigned / slots, full / 8), _MAX_BATCH_MATCHES)
        return max(1, int(size))

    def _submit(self, pool: Pool, slots: int) -> None:
        room = self._batch_size(pool, slots)
        parts: list[Part] = []
        while room and self._unassigned and len(parts) < _MAX_BATCH_CONDITIONS:
            part = self._returned.popleft() if self._returned else next(self._fresh)
            if len(part.rows) > room:
                self._returned.appendleft(part[room:])
                part = part[:room]
            parts.append(part)
            room -= len(part.rows)
            self._unassigned -= len(part.rows)
        time_limit = 2 * pool.batch_seconds()
        self._latest = batch = _Batch(parts, time.monotonic() + 2 * time_limit)
        future: Future[Any] = pool.submit(parts, time_limit)
        with self._lock:
            self._in_flight[future], self._latest = batch, None
        future.add_done_callback(self._finished.put)

    def _collect(self, future: Future[Any]) -> None:
        if future.cancelled():
            raise ConnectionError("the executor dropped a batch of matches; it may have been shut down")
        answer = future.result()
        played: Played = pickle.loads(answer) if isinstance(answer, bytes) else answer
        parts = self._in_flight[future].parts
        answers = list(zip(parts, [*played.columns, *[{}] * len(parts)], strict=False))
        for part, columns in answers:
            if columns and played.host is not None:
                self._verifier.check_worker(played.host, part, columns)
        with self._lock:
            counts = [self._take(part, columns) for part, columns in answers]
            # Only now, so that Ctrl-C in the lines above leaves the batch for `salvage`.
            del self._in_flight[future]
        unplayed = [part[count:] for part, count in zip(parts, counts, strict=True) if count < len(part.rows)]
        if isinstance(played.error, Forfeit) and self._forfeits is not None:
            self._forfeits.add(int(unplayed[0].rows[0]), unplayed[0].condition, played.error)
            unplayed = [part for part in (unplayed[0][1:], *unplayed[1:]) if len(part.rows)]
        elif played.error is not None:
            if isinstance(played.error, Exception) and self._rows.design.levels:
                played.error.add_note(f"In the condition {unplayed[0].condition.description}.")
            raise played.error
        self._returned.extendleft(reversed(unplayed))
        self._unassigned += sum(len(part.rows) for part in unplayed)
        self._matches_per_second = sum(counts) / max(played.seconds, 1e-6)
