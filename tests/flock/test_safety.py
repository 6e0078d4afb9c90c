"""Interrupts, limits and memory."""

import copy

import numpy as np
import pytest

import swarmai as sw
from swarmai._base.threads import ThreadPool
from tests.flock.reference import scatter, state
from tests.resources import (
    assert_no_leak,
    in_own_process,
    refused_at_once,
    signal_after,
    spare_memory,
    stopped_by_ctrl_c,
    traced,
)


@pytest.mark.parametrize(
    ("count", "workers"), [(0, 1), (300, 1), pytest.param(20_000, 2, marks=pytest.mark.threads)]
)
def test_ctrl_c_leaves_a_whole_step(count, workers):
    side = 8 * count**0.5 + 1
    flock = sw.Flock(*scatter(count, side), size=(side, side), workers=workers)
    twin = copy.copy(flock)
    with stopped_by_ctrl_c():
        flock.step(10**15)
    twin.step(flock._core.steps() + 1)
    flock.step()
    assert state(flock) == state(twin)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.threads)])
def test_ctrl_c_stops_a_step_that_would_take_minutes(workers):
    flock = sw.Flock(np.ones((500_000, 2)), (1, 0), size=(100, 100), workers=workers)
    with stopped_by_ctrl_c():
        flock.step()
    assert (flock.positions == 1).all()


@pytest.mark.memory
def test_ctrl_c_stops_the_making_of_the_largest_flock():
    positions = np.random.default_rng(0).random((10_000_000, 2), np.float32)
    with stopped_by_ctrl_c(after=0.15):
        sw.Flock(positions, (0, 0), size=(1, 1), radius=1e-3)


@pytest.mark.parametrize(
    "use", [sw.Flock.step, copy.copy, lambda flock: flock.positions, lambda flock: flock._core.work(None)]
)
def test_a_signal_handler_cannot_use_a_flock_in_mid_step(use):
    flock = sw.Flock(*scatter(300, 100), size=(100, 100))
    with pytest.raises(RuntimeError, match="in use"), signal_after(0.05, lambda *_: use(flock)):
        flock.step(10**15)
    flock.step()


@pytest.mark.threads
def test_the_core_refuses_to_be_read_or_planned_anew_under_a_worker():
    core = sw.Flock(*scatter(20_000, 300), size=(300, 300))._core
    core.plan(10**15, 8)
    with ThreadPool(1) as pool:
        pool.submit(core.work, None)
        with pytest.raises(RuntimeError, match="in use"):  # noqa: PT012
            while True:
                core.steps()
        with pytest.raises(RuntimeError, match="in use"):
            core.plan(1, 8)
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
    flock._core.plan(3, 12)
    flock._core.work(None)
    flock.step(3)
    assert np.array_equal(np.sort(flock._core.order()), np.arange(200))


@in_own_process
@pytest.mark.slow
def test_more_than_ten_million_agents_are_refused_before_any_copy():
    too_many = np.broadcast_to(1.0, (10**12, 2))
    with refused_at_once("at most 10,000,000 agents, but positions has 1,000,000,000,000"):
        sw.Flock(too_many, too_many, size=(10, 10))
    for positions in too_many[:10_000_001], [(1, 1)] * 10_000_001:
        with refused_at_once("positions has 10,000,001"):
            sw.Flock(positions, (0, 0), size=(10, 10))


@in_own_process
@pytest.mark.slow
def test_a_failed_allocation_raises_memory_error_and_frees_the_rest():
    many = np.zeros((10_000_000, 2), np.float32)
    fewer = many[:2_000_000]
    with spare_memory(200):
        with pytest.raises(MemoryError):
            sw.Flock(many, many, size=(10, 10))
        assert len(sw.Flock(fewer, fewer, size=(10, 10))) == len(fewer)


@pytest.mark.parametrize("side", [100, 1e9])
def test_an_agent_takes_at_most_100_bytes_in_a_world_of_any_size(side):
    positions, velocities = (array.astype(float) for array in scatter(20_000, side))
    sw.Flock([], [], size=(1, 1))

    def step_and_read():
        flock = sw.Flock(positions, velocities, size=(side, side), radius=1, workers=1)
        flock.step(2, forces=velocities)
        return flock.positions, flock.velocities

    assert 32 < traced(step_and_read).peak / 20_000 <= 100


@pytest.mark.slow
@pytest.mark.memory
def test_repeated_calls_leak_neither_memory_nor_references():
    positions, forces = scatter(10, 30)
    core = sw.Flock(positions, forces, size=(30, 30))._core

    def use_every_way():
        flock = copy.copy(sw.Flock(positions, forces, size=(30, 30)))
        flock.step(forces=forces)
        return state(flock)

    assert_no_leak(lambda: (core.step(1, forces), core.positions()), core, forces)
    assert_no_leak(use_every_way, positions, forces, times=1500)
