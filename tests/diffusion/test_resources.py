"""Memory, threads and interrupts."""

import _thread
import contextlib
import copy
import gc
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from tests.diffusion.reference import PRECISIONS, exact, fed, open_grid


@contextlib.contextmanager
def tracing():
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_field_and_its_three_arrays_take_at_most_40_bytes_a_cell(precision):
    grid = open_grid(257, 200)
    fed(grid, (0, 0), 1)
    with tracing():
        field = fed(grid, (0, 0), 200, precision=precision)
        arrays = field.values, field.log_values, field.sign
        peak = tracemalloc.get_traced_memory()[1]
    assert sum(array.nbytes for array in arrays) + 12 * 257 * 200 < peak <= 40 * 257 * 200


def test_stepping_allocates_nothing_even_to_widen():
    field = fed(open_grid(300, 30), (0, 0), 1)
    with tracing():
        field.step(200)
        peak = tracemalloc.get_traced_memory()[1]
    assert field._core.is_wide()
    assert peak < 4000


def test_repeated_calls_leak_neither_memory_nor_references():
    grid = open_grid(5, 4)
    cells, values = np.int32([[0, 0], [1, 1]]), np.float32([1, 0.5])

    def use(rounds):
        for _ in range(rounds):
            field = sw.DiffusionField(grid)
            field._core.set_sources(cells, values)
            field._core.set_blockers(cells, values)
            field.step(2)
            twin = copy.copy(field)
            twin._core.load(field._core.save()[0])
            _ = twin.values, twin.log_values, twin.sign, twin.climb((2, 1)), repr(twin)
            with contextlib.suppress(ValueError):
                twin._core.set_blockers(cells, 2 * values)
        gc.collect()
        # The interpreter's method cache keeps up to some thousands of temporary names alive.
        (sys._clear_internal_caches if sys.version_info >= (3, 13) else sys._clear_type_cache)()

    with tracing():
        use(100)
        memory, references = (
            tracemalloc.get_traced_memory()[0],
            list(map(sys.getrefcount, (grid._core, cells, values))),
        )
        use(2000)
        assert tracemalloc.get_traced_memory()[0] - memory < 16_000
    assert list(map(sys.getrefcount, (grid._core, cells, values))) == references


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="reads the size of the process from /proc")
def test_a_failed_allocation_raises_memory_error():
    script = """
import copy, pickle, resource, numpy as np, swarmai as sw
grid = sw.Grid(np.ones((2000, 3000), bool))
field = sw.DiffusionField(grid)
read = getattr, field, "log_values"
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 2**24, size + 2**24))
for call in (sw.DiffusionField, grid), (copy.copy, field), (pickle.dumps, field), read:
    try:
        call[0](*call[1:])
    except MemoryError:
        print("refused")
field.set_sources([(0, 0)])
field.step()
print(field.climb((1, 0)).tolist())
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.splitlines() == ["refused"] * 4 + ["[[1, 0], [0, 0]]"]


@pytest.mark.parametrize("shape", [(1, 1), (300, 200)])
def test_ctrl_c_stops_an_endless_step_and_the_field_goes_on(shape):
    field = fed(open_grid(*shape), (0, 0), 1, decay=0.5)

    def step_until_interrupted():
        threading.Timer(0.05, _thread.interrupt_main).start()
        field.step(2**62)

    with pytest.raises(KeyboardInterrupt):
        step_until_interrupted()
    field.step(3000)
    assert exact(field) == exact(fed(field.grid, (0, 0), 3000, decay=0.5))  # both have settled


@pytest.mark.slow
def test_a_field_large_enough_to_map_its_memory_in_advance_keeps_its_contents():
    field = sw.DiffusionField(open_grid(4096, 2048), precision="float32")
    field.set_sources([(4095, 2047)])
    field.step(3)
    twin = copy.copy(field)
    twin.step(3)
    np.testing.assert_array_equal(twin.values[-9:, -9:], fed(open_grid(9, 9), (8, 8), 6).values)


@pytest.mark.threads
def test_fields_on_one_grid_step_in_parallel():
    grid = open_grid(200, 20)
    sources = [(x, 3) for x in range(0, 200, 25)]

    def scent(source):
        return exact(fed(grid, source, 300))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scent, sources)) == list(map(scent, sources))


@pytest.mark.threads
def test_one_field_in_two_threads_refuses_a_call_or_does_all_of_it():
    grid = open_grid(200, 20)
    field = fed(grid, (0, 0), 0)

    def use(thread):
        steps = 0
        for round_number in range(100):
            with contextlib.suppress(RuntimeError):
                field.set_sources([(0, 0)] * (1 + thread + round_number))
            with contextlib.suppress(RuntimeError):
                field.step(7)
                steps += 7
            with contextlib.suppress(RuntimeError):
                _ = field.values, field.climb((9, 9)), copy.copy(field), pickle.dumps(field)
        return steps

    with ThreadPoolExecutor(2) as pool:
        steps = sum(pool.map(use, range(2)))
    expected = fed(grid, (0, 0), steps)
    assert exact(field) == exact(expected)
    np.testing.assert_array_equal(field.values, expected.values)
