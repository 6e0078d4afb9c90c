"""Interrupts, limits and memory."""

import contextlib
import copy
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from tests.flock.reference import scatter, state


@contextlib.contextmanager
def signal_soon(handler):
    """Calls `handler` after 50 ms of this process's own CPU time, however busy the machine is."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("this platform has no interval timer")
    previous = signal.signal(signal.SIGPROF, handler)
    signal.setitimer(signal.ITIMER_PROF, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@pytest.mark.parametrize(
    ("count", "workers"), [(0, 1), (300, 1), pytest.param(20_000, 2, marks=pytest.mark.threads)]
)
def test_ctrl_c_leaves_a_whole_step(count, workers):
    side = 8 * count**0.5 + 1
    flock = sw.Flock(*scatter(count, side), size=(side, side), workers=workers)
    twin = copy.copy(flock)
    with pytest.raises(KeyboardInterrupt), signal_soon(signal.default_int_handler):
        flock.step(10**15)
    twin.step(flock._core.steps() + 1)
    flock.step()
    assert state(flock) == state(twin)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.threads)])
def test_ctrl_c_stops_a_step_that_would_take_minutes(workers):
    flock = sw.Flock(np.ones((500_000, 2)), (1, 0), size=(100, 100), workers=workers)
    with pytest.raises(KeyboardInterrupt), signal_soon(signal.default_int_handler):
        flock.step()
    assert (flock.positions == 1).all()


@pytest.mark.parametrize(
    "use", [sw.Flock.step, copy.copy, lambda flock: flock.positions, lambda flock: flock._core.commit()]
)
def test_a_signal_handler_cannot_use_a_flock_in_mid_step(use):
    flock = sw.Flock(*scatter(300, 100), size=(100, 100))
    with pytest.raises(RuntimeError, match="in use"), signal_soon(lambda *_: use(flock)):
        flock.step(10**15)
    flock.step()


@pytest.mark.threads
def test_the_core_refuses_to_commit_under_a_running_share():
    core = sw.Flock(*scatter(20_000, 300), size=(300, 300))._core
    with ThreadPoolExecutor(1) as pool:
        refused = False
        while not refused:
            moving = pool.submit(core.move, 0, 1, None)
            while not moving.done():
                try:
                    core.commit()
                except RuntimeError:
                    refused = True
    core.commit()
    assert np.array_equal(np.sort(core.order()), np.arange(20_000))


@pytest.mark.parametrize("value", [np.nan, np.inf, -3e38])
def test_a_damaged_pickle_cannot_crash(value):
    flock = sw.Flock(*scatter(200, 100), size=(100, 100), max_neighbors=3)
    saved = flock.__getstate__()
    with pytest.raises(ValueError, match="out of range"):
        flock.__setstate__(saved | {"order": saved["order"] + 1})
    with pytest.raises(TypeError, match="shape"):
        flock.__setstate__(saved | {"velocities": saved["velocities"][:5]})
    saved["positions"][::7, 0] = saved["velocities"][::5, 1] = value
    flock.__setstate__(saved)
    flock.step(3)
    assert np.array_equal(np.sort(flock._core.order()), np.arange(200))


def test_more_than_ten_million_agents_are_refused_before_any_copy():
    too_many = np.broadcast_to(1.0, (10**12, 2))
    with pytest.raises(ValueError, match="at most 10,000,000 agents, but positions has 1,000,000,000,000"):
        sw.Flock(too_many, too_many, size=(10, 10))
    with pytest.raises(ValueError, match="positions has 10,000,001"):
        sw.Flock(too_many[:10_000_001], (0, 0), size=(10, 10))


OUT_OF_MEMORY = """
import resource, numpy as np, swarmai as sw
positions, Flock = np.zeros((10_000_000, 2), np.float32), sw.Flock
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
try:
    Flock(positions, positions, size=(10, 10))
except MemoryError:
    print("refused", len(Flock(positions[:2_000_000], positions[:2_000_000], size=(10, 10))))
"""


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_failed_allocation_raises_memory_error_and_frees_the_rest():
    assert subprocess.check_output([sys.executable, "-c", OUT_OF_MEMORY], text=True) == "refused 2000000\n"


@pytest.fixture
def traced():
    tracemalloc.start()
    yield tracemalloc.get_traced_memory
    tracemalloc.stop()


@pytest.mark.parametrize("side", [100, 1e9])
def test_an_agent_takes_at_most_100_bytes_in_a_world_of_any_size(side, traced):
    positions, velocities = (array.astype(float) for array in scatter(20_000, side))
    sw.Flock([], [], size=(1, 1))
    tracemalloc.reset_peak()
    before = traced()[0]
    flock = sw.Flock(positions, velocities, size=(side, side), radius=1, workers=1)
    flock.step(2, forces=velocities)
    state_size = flock.positions.nbytes + flock.velocities.nbytes
    assert 2 * state_size < traced()[1] - before <= 100 * len(flock)


def test_repeated_calls_leak_neither_memory_nor_references(traced):
    positions, forces = scatter(40, 30)

    def use(times):
        for _ in range(times):
            flock = copy.copy(sw.Flock(positions, forces, size=(30, 30)))
            flock.step(forces=forces)
            state(flock)
        return traced()[0], sys.getrefcount(positions), sys.getrefcount(forces)

    before, after = use(300), use(1500)
    assert after[0] - before[0] < 12_000
    assert after[1:] == before[1:]
