import multiprocessing
import os
import pickle
import threading
import tomllib
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import swarmai as sw
from swarmai._experiments.sweep import batch, pools
from swarmai._experiments.sweep.conditions import Condition
from tests.sweep.helpers import assert_same, brief, pieces, run_python, start_python, sweep

MINE = {"swarm.strategy": ["mine", "flow"]}


def wandering():
    return {"mine": lambda view: view.rng.normal(size=(len(view.ids), 2))}


class Recorder(Executor):
    """Runs each batch on a thread of its own, and notes the sizes and how many were in flight."""

    def __init__(self):
        self.futures, self.sizes, self.most_in_flight = [], [], 0

    def submit(self, function, *arguments):
        future = Future()
        future.set_running_or_notify_cancel()
        self.futures.append(future)
        self.sizes.append(sum(len(part.seeds) for part in pickle.loads(arguments[1])))
        self.most_in_flight = max(self.most_in_flight, sum(not other.done() for other in self.futures))
        threading.Timer(0.01, lambda: future.set_result(function(*arguments))).start()
        return future


def test_work_in_flight_is_bounded_and_batches_grow():
    recorder = Recorder()
    assert_same(sweep(repeats=200, executor=recorder, workers=2), sweep(repeats=200))
    assert recorder.most_in_flight <= 4
    assert recorder.sizes[:4] == [1] * 4
    assert max(recorder.sizes) > 4


def test_a_larger_cluster_gets_longer_batches_up_to_two_seconds():
    seconds = []
    for workers in (2, 64, 1000):
        with pools.open_pool(Recorder(), workers, pools.UserCode({}, {})) as pool:
            seconds.append(pool.batch_seconds())
    assert seconds == [0.5, 1, 2]


def test_what_a_batch_has_no_time_for_is_handed_out_again(monkeypatch, played):
    play_batch = pools.play_batch
    monkeypatch.setattr(
        pools, "play_batch", lambda parts, strategies, limit: play_batch(parts, strategies, 0)
    )
    hurried = sweep(repeats=10)
    assert len(played) == 40
    monkeypatch.undo()
    assert_same(hurried, sweep(repeats=10))


def test_a_batch_out_of_time_stops_after_one_match():
    part = batch.Part(Condition(brief(), frozenset(), ""), np.arange(1000), np.arange(1000, dtype=np.uint64))
    assert [
        len(columns["ticks"]) for columns in batch.play_batch([part, part], batch.UserCode({}, {}), 0).columns
    ] == [1]


@pytest.mark.threads
def test_a_thread_executor_takes_strategies_that_do_not_pickle():
    lock = threading.Lock()

    def mine(view):
        with lock:
            return view.rng.normal(size=(len(view.ids), 2))

    with ThreadPoolExecutor(2) as executor:
        results = sweep(MINE, strategies={"mine": mine}, executor=executor)
        assert executor.submit(int).result() == 0
    assert_same(results, sweep(MINE, strategies=wandering(), workers=1))
    with pytest.raises(TypeError, match=r"cannot be sent to other processes.*workers=1"):
        sweep(MINE, strategies={"mine": mine}, workers=2)


def test_a_standard_process_executor_takes_lambdas():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        results = sweep(MINE, strategies=wandering(), executor=executor)
        assert not executor.submit(eval, "'pandas' in __import__('sys').modules").result()
    assert_same(results, sweep(MINE, strategies=wandering(), workers=1))


def test_an_error_that_does_not_pickle_still_arrives():
    class Fussy(Exception):
        def __init__(self, what, why):
            super().__init__(f"{what} because {why}")

    def mine(view):
        raise Fussy("stuck", "walls")

    with pytest.raises(RuntimeError, match="Fussy: stuck because walls"):
        sweep(MINE, strategies={"mine": mine}, executor=Recorder())


def test_a_batch_that_the_executor_drops_is_reported():
    class Closing(Executor):
        def submit(self, *arguments):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(ConnectionError, match="dropped a batch"):
        sweep(executor=Closing())


@pytest.mark.slow
def test_a_strategy_from_a_notebook_runs_on_other_processes_and_resumes(tmp_path, missing):
    try:
        import IPython  # noqa: F401
    except ImportError:
        missing("IPython is not installed")
    code = '''
import sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=sys.argv[1])
def cell(text):
    shell.run_cell(text, store_history=True).raise_error()

DEFINITION = """
def towards(view):
    return view.enemies.positions[0] - view.positions
def mine(view):
    (folder / f"{os.getpid()}.pid").touch()
    return GAIN * towards(view)
"""
cell(f"import os, pathlib, pytest; from helpers import *; folder = pathlib.Path({sys.argv[1]!r})")
cell("def run(**options): return sweep({'swarm.strategy': ['mine']}, strategies={'mine': mine}, **options)")
cell("GAIN = 0.5" + DEFINITION)
cell("results = run(workers=2, out=folder / 'out')")
cell("assert set(folder.glob('*.pid')) - {folder / f'{os.getpid()}.pid'}")
cell("results.replay(1)")
cell(DEFINITION)
cell("assert_same(run(workers=1, repeats=4, out=folder / 'out').table[:3], results)")
cell(DEFINITION.replace("[0] -", "[0] +"))
cell("with pytest.raises(ValueError, match='has changed: the match'): run(out=folder / 'out')")
'''
    run_python(code, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="only POSIX tells a process that its parent is gone")
def test_worker_processes_end_when_the_sweep_is_killed():
    code = """
import time
from helpers import sweep
def mine(view):
    print("playing", flush=True)
    time.sleep(300)
sweep({"swarm.strategy": ["mine"]}, strategies={"mine": mine}, workers=2)
"""
    with start_python("-c", code) as child:
        try:
            assert child.stdout.readline().startswith("playing")
        finally:
            child.kill()
        # The workers share these pipes, which close only when the last of them has ended.
        child.communicate(timeout=120)


@pytest.mark.slow
class TestOnDask:
    @pytest.fixture(scope="class")
    @staticmethod
    def client(missing, tmp_path_factory):
        try:
            import distributed
        except ImportError:
            missing("Dask is not installed")
        options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        scratch = str(tmp_path_factory.mktemp("dask"))
        with (
            distributed.LocalCluster(local_directory=scratch, **options) as cluster,
            distributed.Client(cluster, set_as_default=False) as client,
        ):
            yield client

    def test_the_table_is_the_threaded_one_and_workers_read_no_file(self, client, tmp_path):
        sw.maps.city(24, 18, seed=3).save(path := tmp_path / "own.map")
        factors = MINE | {"map": [path, "maze"]}
        expected = sweep(factors, strategies=wandering(), workers=1)

        class Deleting(Executor):
            nthreads = client.nthreads

            def get_executor(self, **options):
                path.unlink()
                return client.get_executor(**options)

        assert_same(sweep(factors, strategies=wandering(), executor=Deleting()), expected)
        assert not path.exists()

    def test_the_command_line_uses_a_scheduler(self, client, tmp_path, played):
        from swarmai._cli import main

        address = client.scheduler.address
        with pytest.raises(SystemExit, match="0"):
            main(
                [
                    "sweep",
                    "hunt",
                    "--set=time_limit=1",
                    "--repeats=3",
                    f"--out={tmp_path}",
                    f"--scheduler={address}",
                ]
            )
        assert not played
        assert_same(sw.Results.load(tmp_path), sweep(None))

    def test_a_worker_with_another_model_version_is_refused(self, client, tmp_path):
        def pretend(version):
            from swarmai import _version

            _version.MODEL_VERSION = version

        client.run(pretend, 999)
        try:
            with pytest.raises(ValueError, match="a worker has model version 999"):
                sweep(executor=client, out=tmp_path)
        finally:
            client.run(pretend, sw.MODEL_VERSION)
        assert not pieces(tmp_path)

    def test_a_worker_killed_in_the_middle_of_a_batch_changes_nothing(self, client, tmp_path):
        def mine(view):
            step = view.rng.normal(size=(len(view.ids), 2))
            if len(view.ids) == 3 and view.tick == 10:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    return step
                os.kill(os.getpid(), 9)
            return step

        factors = {"swarm.strategy": ["mine"], "swarm.count": [2, 3, 4]}
        results = sweep(factors, repeats=20, strategies={"mine": mine}, executor=client)
        assert (tmp_path / "killed").exists()
        assert_same(results, sweep(factors, repeats=20, strategies=wandering(), workers=1))


@pytest.mark.slow
def test_a_sweep_on_processes_ends_cleanly_without_pgrep():
    """loky then needs psutil to end its workers, so a plain install must bring that."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert any(name.startswith("psutil") for name in project["dependencies"])
    code = """if True:
        import os, helpers
        os.environ["PATH"] = ""
        print(len(helpers.sweep(measures={"m": lambda replay: 1}, workers=2).table))
    """
    with start_python("-c", code) as child:
        try:
            assert (*child.communicate(timeout=120), child.returncode) == ("12\n", "", 0)
        finally:
            child.kill()
