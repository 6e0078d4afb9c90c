"""The pool of threads. Ctrl-C, forks and copies are tested with the flocks and environments that use it."""

import os
import subprocess
import sys
import threading

import pytest

from swarmai._base.threads import ThreadPool, run_in_slices


@pytest.mark.parametrize("workers", [1, 3, None])
@pytest.mark.parametrize("count", [0, 1, 19, 20, 1001])
def test_slices_cover_every_item_once_and_keep_to_their_size(count, workers):
    parts = []
    run_in_slices(lambda part: parts.append(range(count)[part]), count, workers, per_thread=10, largest=16)
    assert sorted(item for part in parts for item in part) == list(range(count))
    assert all(1 <= len(part) <= 16 for part in parts)


def test_sharing_gives_each_thread_a_start_of_its_own_also_after_an_error():
    starts, together = {}, threading.Barrier(3, timeout=60)

    def work(start):
        starts[threading.get_ident()] = start
        together.wait()

    with ThreadPool(2) as pool:
        with pytest.raises(ZeroDivisionError):
            pool.share(lambda start: 1 / start, 12)
        pool.share(work, 12)
    assert sorted(starts.values()) == [0, 4, 8]
    assert starts[threading.get_ident()] == 0


@pytest.mark.slow
def test_cores_are_counted_by_loky_and_only_for_work_that_needs_them():
    code = """
import sys, swarmai as sw
from swarmai._base.threads import worker_count
sw.path_costs("city", [(0, 0)], [(1, 0)])
print("loky" in sys.modules, worker_count(None), worker_count(9))
"""
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "False 1 9\n"
