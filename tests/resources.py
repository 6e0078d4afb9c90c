"""Checks on what a call does with memory, references and Ctrl-C.

Time is the process's own CPU time, so a busy machine changes no verdict.
"""

import contextlib
import functools
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from typing import NamedTuple

import pytest


class Usage(NamedTuple):
    kept: int
    peak: int


def traced(work):
    """The bytes that `work()` leaves allocated, its result included, and the most that it held at once."""
    tracemalloc.start()
    try:
        _result = work()
        return Usage(*tracemalloc.get_traced_memory())
    finally:
        tracemalloc.stop()


def assert_no_leak(call, *watched, times=20_000):
    """Repeating `call()` keeps under 8 bytes a call and 10 kB in all, and no reference to what is watched."""

    def repeat(count):
        for _ in range(count):
            call()
        gc.collect()
        # The interpreter's method cache keeps some thousands of temporary names alive.
        (sys._clear_internal_caches if sys.version_info >= (3, 13) else sys._clear_type_cache)()
        return tracemalloc.get_traced_memory()[0], list(map(sys.getrefcount, watched))

    tracemalloc.start()
    try:
        (memory, references), (memory_after, references_after) = repeat(times // 10), repeat(times)
    finally:
        tracemalloc.stop()
    assert memory_after - memory < min(8 * times, 10_000), f"{memory_after - memory:,} bytes leaked"
    assert references_after == references, f"references went from {references} to {references_after}"


@contextlib.contextmanager
def signal_after(seconds, handler):
    """Calls the signal handler once the block has run for this long."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("this platform has no interval timer")
    previous = signal.signal(signal.SIGPROF, handler)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextlib.contextmanager
def stopped_by_ctrl_c(after=0.05):
    """The block gets Ctrl-C after so many seconds, and must raise KeyboardInterrupt within one more."""
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt), signal_after(after, signal.default_int_handler):
        yield
    delay = time.process_time() - start - after
    # A sanitizer slows the core many times over.
    is_sanitized = {"ASAN_OPTIONS", "TSAN_OPTIONS"} & os.environ.keys()
    assert delay < (5 if is_sanitized else 1), f"it went on for {delay:.1f} s"


_CHILD = """
import importlib, pickle, sys
sys.path[:], module, name, arguments = pickle.load(sys.stdin.buffer)
getattr(importlib.import_module(module), name).__wrapped__(**arguments)
"""


def in_own_process(test):
    """Runs a test in a new interpreter, where it may cap memory. Its fixtures and parameters must pickle."""

    @pytest.mark.memory
    @pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
    @functools.wraps(test)
    def launch(**arguments):
        job = pickle.dumps((sys.path, test.__module__, test.__name__, arguments))
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
        child = subprocess.run(
            [sys.executable, "-c", _CHILD], input=job, env=environment, capture_output=True
        )
        assert child.returncode == 0, child.stderr.decode()

    return launch


@contextlib.contextmanager
def _address_space(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def spare_memory(megabytes):
    """In the block, only this much more can be allocated. For a test `in_own_process`."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    return _address_space(pages * os.sysconf("SC_PAGESIZE") + (megabytes << 20))


@contextlib.contextmanager
def refused_at_once(cause):
    """The block must raise this ValueError within a second and 2 GiB. For a test `in_own_process`."""
    start = time.process_time()
    with pytest.raises(ValueError, match=cause), _address_space(2 << 30):
        yield
    delay = time.process_time() - start
    assert delay < 1, f"refusing with {cause!r} took {delay:.1f} s"
