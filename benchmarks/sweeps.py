"""The design is `hunt` with `astar`, `diffusion` and `flow` at 4, 8, 12 and 20 agents. Each figure is the
best of several rounds, taken in turns.

*Overhead* sets a whole `sweep` call (checking the conditions, handing out batches, writing a folder and
building the table) against the same matches alone: two threads that each call the C core once for half of
every condition, and store nothing. Dask is a `LocalCluster` of two worker processes, already started. Its
scheduler and client share the same two cores with them.

*Checks* are the matches that a sweep plays again before it trusts a folder or a worker. Their cost is the
time of a call less that of the same call with `verify=False`. For a slow strategy it is the count of
matches that this process plays, beyond those that were missing.

*Many conditions* is a sweep of one match each on 40 maps, against the same matches alone, with their
scenarios already made. *A small sweep* is two conditions of four one-tick matches.

*Memory* is the peak resident size of a fresh process during a sweep of one-tick matches into a folder,
less its size before the sweep, less the final table.

*The cost of a batch* is the processor time that the client and the scheduler together spend on one,
measured with batches of one match, plus the time to take in and store a full batch's rows. On a large
cluster a worker finishes a batch every two seconds, so one scheduler and its client saturate at two
seconds divided by that cost. That size is an extrapolation: no cluster that large was run.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import swarmai as sw
from swarmai._experiments.sweep import pools
from swarmai._experiments.sweep.seeds import match_seeds
from swarmai._simulation.match import run_batch

from .harness import Row, best_times, duration, peak_bytes, require

FACTORS: dict[str, Any] = {"swarm.strategy": ["astar", "diffusion", "flow"], "swarm.count": [4, 8, 12, 20]}
REPEATS = 500
MATCHES = 12 * REPEATS


def stored_sweep(
    scenario: Any = "hunt", factors: Any = FACTORS, repeats: int = REPEATS, **options: Any
) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return sw.sweep(scenario, factors, repeats=repeats, out=folder, progress=False, **options).table


class BareMatches:
    """The matches of `stored_sweep` on two threads, with nothing around them."""

    def __init__(self) -> None:
        hunt = sw.Scenario.load("hunt")
        self.scenarios = [
            hunt.replace(dict(zip(FACTORS, one, strict=True))) for one in product(*FACTORS.values())
        ]
        self.halves = np.split(match_seeds(0, np.arange(REPEATS)), 2)

    def _play(self, seeds: np.ndarray) -> list[np.ndarray]:
        return [run_batch(one, seeds, {})["state_hash"] for one in self.scenarios]

    def __call__(self) -> np.ndarray:
        with ThreadPoolExecutor(2) as threads:
            return np.hstack(list(threads.map(self._play, self.halves))).ravel()

    def check(self, table: Any) -> None:
        require([f"{word:016x}" for word in self().tolist()] == table["state_hash"].tolist(), "state hashes")


def overhead(where: str, whole: float, alone: float, at_most: float) -> Row:
    figure = 100 * (whole / alone - 1)
    return Row(
        f"Overhead {where}",
        duration(whole),
        f"matches alone: {duration(alone)}",
        figure,
        "%",
        at_most=at_most,
    )


def on_threads(bare: BareMatches) -> Iterator[Row]:
    bare.check(stored_sweep(workers=2))
    one, two, alone = best_times(
        lambda: stored_sweep(workers=1), lambda: stored_sweep(workers=2), bare, rounds=5
    )
    yield Row(
        f"Two workers, {MATCHES:,} matches",
        duration(two),
        f"one worker: {duration(one)}",
        one / two,
        at_least=1.8,
    )
    yield overhead("with threads", two, alone, 5)


def checks() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def reuse(**options: Any) -> Any:
            return sw.sweep("hunt", FACTORS, repeats=20, out=folder, progress=False, **options)

        reuse()
        checked, unchecked = best_times(reuse, lambda: reuse(verify=False), rounds=3)
    yield check_cost("a stored folder", checked, unchecked)

    played = []

    def slow(view: Any) -> Any:
        played.append(view.tick)
        time.sleep(0.3)
        return view.positions

    scenario = sw.Scenario.load("hunt").replace({"time_limit": 1 / 30, "swarm.strategy": "slow"})
    with tempfile.TemporaryDirectory() as folder:
        for what, repeats, missing in (("a new sweep", 8, 8), ("a resumed sweep", 10, 2)):
            played.clear()
            sw.sweep(
                scenario, repeats=repeats, out=folder, workers=1, strategies={"slow": slow}, progress=False
            )
            yield Row(
                f"Checks of a slow strategy in {what}",
                "",
                figure=len(played) - missing,
                unit=" matches",
                at_most=5,
            )


def check_cost(what: str, checked: float, unchecked: float) -> Row:
    limit = max(1, 0.05 * unchecked)
    without = f"without them: {duration(unchecked)}"
    return Row(f"Checks of {what}", duration(checked), without, checked - unchecked, " s", at_most=limit)


def thin_sweeps() -> Iterator[Row]:
    hunt = sw.Scenario.load("hunt").replace({"time_limit": 30})
    factors = FACTORS | {"map": sw.maps.suite(40)}
    levels = product(*FACTORS.values(), factors["map"].values())
    scenarios = [hunt.replace(dict(zip(factors, one, strict=True))) for one in levels]
    seeds = match_seeds(0, [0])
    whole, alone = best_times(
        lambda: sw.sweep(hunt, factors, repeats=1, workers=1, progress=False),
        lambda: [run_batch(scenario, seeds) for scenario in scenarios],
        rounds=2,
    )
    each = 1e3 * (whole - alone) / len(scenarios)
    yield Row(
        f"Cost of each of {len(scenarios)} conditions",
        duration(whole),
        f"matches alone: {duration(alone)}",
        each,
        " ms",
    )
    brief = hunt.replace({"time_limit": 1 / 30})
    (small,) = best_times(
        lambda: sw.sweep(brief, {"swarm.count": [2, 4]}, repeats=4, progress=False), rounds=9
    )
    yield Row("A small sweep", duration(small))


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def short_matches(count: int) -> tuple[float, float, int, int]:
    """Seconds in all and of this thread's processor time; bytes of the table and at the peak beyond it."""
    scenario = sw.Scenario.load("hunt").replace(
        {"time_limit": 1 / 30, "swarm.strategy": "hold", "character.strategy": "hold"}
    )
    factors = {"swarm.count": [1, 2]}
    stored_sweep(scenario, factors, 10)
    before, start, thread_start = resident_bytes(), time.perf_counter(), time.thread_time()
    table = stored_sweep(scenario, factors, count // 2, workers=2)
    seconds, thread_seconds = time.perf_counter() - start, time.thread_time() - thread_start
    peak = peak_bytes()
    require(len(table) == count and (table["ticks"] == 1).all(), "short matches")
    size = int(table.memory_usage(deep=True).sum())
    return seconds, thread_seconds, size, peak - before - size


def in_fresh_process(count: int) -> tuple[float, float, int, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(short_matches, count).result()


def on_dask(bare: BareMatches, row_seconds: float) -> Iterator[Row]:
    from distributed import Client, LocalCluster

    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": no_dashboard}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        bare.check(stored_sweep(executor=client))
        whole, unchecked, alone = best_times(
            lambda: stored_sweep(executor=client),
            lambda: stored_sweep(executor=client, verify=False),
            bare,
            rounds=3,
        )
        batches = 300
        with mock.patch.object(pools, "LARGE_CLUSTER_SECONDS", 0):
            start = time.process_time()
            stored_sweep(
                sw.Scenario.load("hunt").replace({"time_limit": 1}), None, batches, executor=client, workers=8
            )
            empty_cost = (time.process_time() - start) / batches
    yield overhead("with Dask", whole, alone, 15)
    yield check_cost("Dask's workers", whole, unchecked)
    batch_rows = pools.LARGE_CLUSTER_SECONDS * MATCHES / (2 * alone)
    cost = empty_cost + batch_rows * row_seconds
    yield Row(f"Cost of a Dask batch of {batch_rows:.0f} matches", duration(cost))
    yield Row(
        "Size at which one scheduler saturates",
        f"about {round(pools.LARGE_CLUSTER_SECONDS / cost, -1):.0f} cores",
    )


def run() -> Iterator[Row]:
    bare = BareMatches()
    yield from on_threads(bare)
    yield from checks()
    yield from thin_sweeps()
    for count in (250_000, 1_000_000):
        seconds, thread_seconds, size, beyond = in_fresh_process(count)
        ours = f"{duration(seconds)}, a table of {size / 1e6:.0f} MB"
        yield Row(f"Memory beyond the table, {count:,} matches", ours, figure=beyond / 1e6, unit=" MB")
    yield from on_dask(bare, thread_seconds / count)
