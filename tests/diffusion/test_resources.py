"""Memory, threads and interrupts."""

import contextlib
import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from tests.diffusion.reference import PRECISIONS, exact, fed, open_grid
from tests.resources import assert_no_leak, in_own_process, spare_memory, stopped_by_ctrl_c, traced


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_field_and_its_three_arrays_take_at_most_40_bytes_a_cell(precision):
    grid = open_grid(257, 200)
    fed(grid, (0, 0), 1)

    def step_and_read():
        field = fed(grid, (0, 0), 200, precision=precision)
        return field.values, field.log_values, field.sign

    assert 25 < traced(step_and_read).peak / (257 * 200) <= 40


def test_stepping_allocates_nothing_even_to_widen():
    field = fed(open_grid(300, 30), (0, 0), 1)
    assert traced(lambda: field.step(200)).peak < 4000
    assert field._core.wide_rows()


@pytest.mark.slow
@pytest.mark.memory
def test_repeated_calls_leak_neither_memory_nor_references():
    grid = open_grid(5, 4)
    cells, values = np.int32([[0, 0], [1, 1]]), np.float32([1, 0.5])
    field = sw.DiffusionField(grid)

    def hunt():
        field._core.set_sources(cells, values)
        field.step()
        return field._core.values(), field.climb((2, 1))

    def use_every_way():
        sw.DiffusionField(grid)._core.set_blockers(cells, values)
        twin = copy.copy(field)
        twin._core.load(field._core.save()[0])
        with contextlib.suppress(ValueError):
            twin._core.set_blockers(cells, 2 * values)
        return twin.values, twin.log_values, twin.sign, repr(twin)

    assert_no_leak(hunt, field._core, cells, values)
    assert_no_leak(use_every_way, grid._core, cells, values, times=2000)


@in_own_process
@pytest.mark.slow
def test_a_failed_allocation_raises_memory_error():
    field = sw.DiffusionField(open_grid(3000, 2000))
    with spare_memory(16):
        for use in (lambda f: sw.DiffusionField(f.grid), copy.copy, pickle.dumps, lambda f: f.log_values):
            with pytest.raises(MemoryError):
                use(field)
        field.set_sources([(0, 0)])
        field.step()
        assert field.climb((1, 0)).tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("shape", [(1, 1), (300, 200)])
def test_ctrl_c_stops_an_endless_step_and_the_field_goes_on(shape):
    field = fed(open_grid(*shape), (0, 0), 1, decay=0.5)
    with stopped_by_ctrl_c():
        field.step(2**62)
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
