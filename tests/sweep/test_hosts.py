"""Sweeps on clusters, in containers and in other people's processes."""

import errno
import multiprocessing
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import swarmai as sw
from tests.sweep.helpers import assert_same, brief, sweep

MINE = {"swarm.strategy": ["mine"]}


@pytest.mark.filterwarnings("ignore:.*flock")
def test_a_dead_hosts_lock_is_named_where_there_is_no_flock(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    (tmp_path / ".lock").write_text("4242\nanother-host\n")
    with pytest.raises(BlockingIOError, match="if none is running there from any machine, delete") as caught:
        sweep(out=tmp_path)
    os.remove(str(caught.value).rpartition("delete ")[2])
    assert len(sweep(out=tmp_path).table) == 12


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*run the same sweep again")
@pytest.mark.parametrize("on_a_thread", [False, True])
def test_rows_reach_the_disk_while_a_later_match_hangs(on_a_thread, tmp_path):
    last = sweep(None, scenario=brief(time_limit=0.1), repeats=201).table["seed"].iloc[-1]
    on_disk = []

    def hang(replay):
        give_up = time.monotonic() + 60
        while replay.seed == last and on_disk[-1:] != [200] and time.monotonic() < give_up:
            time.sleep(0.1)
            on_disk.append(len(sw.Results.load(tmp_path).table))

    with ThreadPoolExecutor(1) as executor:
        options = {"executor": executor} if on_a_thread else {"workers": 1}
        results = sweep(
            None, scenario=brief(time_limit=0.1), repeats=201, measures={"m": hang}, out=tmp_path, **options
        )
    assert on_disk[-1] == 200
    assert_same(sw.Results.load(tmp_path), results)


def in_a_pool(gain):
    return sweep(MINE, strategies={"mine": lambda view: view.positions * (1 / gain)}, workers=2)


@pytest.mark.slow
def test_a_sweep_with_a_lambda_works_inside_a_process_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        results = pool.apply(in_a_pool, [2])
        with pytest.raises(ZeroDivisionError) as caught:
            pool.apply(in_a_pool, [0])
    assert_same(results, sweep(MINE, strategies={"mine": lambda view: view.positions / 2}, workers=1))
    assert results.replay(0).ticks == 30
    assert caught.value.results.table.empty


def test_results_pickle_without_a_strategy_that_cannot():
    lock = threading.Lock()
    results = sweep(MINE, strategies={"mine": lambda view: view.positions * lock.locked()}, workers=1)
    assert_same(twin := pickle.loads(pickle.dumps(results)), results)
    with pytest.raises(ValueError, match='uses the Python strategy "mine"'):
        twin.replay(0)


@pytest.mark.slow
def test_an_adaptive_cluster_grows_to_its_maximum(missing, tmp_path):
    try:
        import distributed
    except ImportError:
        missing("Dask is not installed")

    def mine(view):
        time.sleep(0.1)
        return view.positions

    options = {"n_workers": 0, "threads_per_worker": 1, "processes": False, "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            host="127.0.0.1", protocol="tcp://", local_directory=str(tmp_path), **options
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        adaptive = cluster.adapt(minimum=0, maximum=8, interval="200ms")
        sweep(
            MINE, scenario=brief(time_limit=1 / 30), repeats=1500, strategies={"mine": mine}, executor=client
        )
        assert max(step["n"] for _, step in adaptive.log if step["status"] == "up") == 8
