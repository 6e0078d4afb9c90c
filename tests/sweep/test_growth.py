"""Stored folders meet a later swarmai, which is simulated: more columns, newer formats, more strategies."""

import json
import pickle
from concurrent.futures import Future

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from swarmai import _version
from swarmai._experiments.sweep import batch, cells, manifest
from tests.release.stored import assert_holds, copy_sweep, sweep_again
from tests.sweep.helpers import assert_same, contents, pieces, sweep

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.* stored without")


@pytest.fixture
def add_columns(monkeypatch):
    """Takes a function from a scenario and its seeds to the columns that matches gain."""
    run_batch = batch.run_batch

    def add(more):
        def grown(scenario, seeds, strategies):
            return run_batch(scenario, seeds, strategies) | more(scenario, seeds)

        for module in (batch, cells):
            monkeypatch.setattr(module, "run_batch", grown)

    return add


def jumps(scenario, seeds):
    return {"swarm.jumps": (seeds % 7).astype(np.int64)}


def read_manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def test_a_column_that_is_no_longer_measured_is_kept(tmp_path, add_columns):
    add_columns(jumps)
    first = sweep(out=tmp_path, repeats=2).table
    assert first["swarm.jumps"].dtype == np.int64
    add_columns(lambda scenario, seeds: {})
    table = sweep(out=tmp_path, repeats=3).table
    assert_holds(table[table["repeat"] < 2], first)
    assert table["swarm.jumps"][table["repeat"] == 2].isna().all()
    assert_same(sw.Results.load(tmp_path), table)


def test_a_column_of_another_type_is_refused(tmp_path, add_columns):
    add_columns(jumps)
    sweep(out=tmp_path)
    add_columns(lambda scenario, seeds: {"swarm.jumps": seeds / 2})
    with pytest.raises(ValueError, match=r'column "swarm.jumps" is "int64" in the folder, but "float64"'):
        sweep(out=tmp_path)


def reason(scenario, seeds):
    return {"reason": np.where(seeds % 2, "hold", "time")} if scenario["swarm.count"] == 5 else {}


@pytest.mark.parametrize("counts", [[2, 5], [5, 2]])
@pytest.mark.filterwarnings("error:.* stored without .*reason")
def test_a_text_column_that_only_some_cells_have(counts, tmp_path, add_columns):
    add_columns(reason)
    sweep({"swarm.count": counts[:1]}, out=tmp_path)
    table = sweep({"swarm.count": counts}, out=tmp_path, repeats=4).table
    has_one = table["swarm.count"] == 5
    assert [*table["reason"][has_one]] == ["hold" if seed % 2 else "time" for seed in table["seed"][has_one]]
    assert table["reason"][~has_one].isna().all()
    assert_same(sweep({"swarm.count": counts}, repeats=4), table)
    assert_same(sw.Results.load(tmp_path), table)
    assert "reason" not in sweep({"swarm.count": [2]}, out=tmp_path).table


def test_a_factor_may_have_the_name_of_a_column_that_its_matches_lack(tmp_path, add_columns):
    add_columns(reason)
    sweep({"reason": {"few": {"swarm.count": 2}}}, out=tmp_path)
    with pytest.raises(ValueError, match='a factor cannot be named "reason"'):
        sweep({"reason": {"few": {"swarm.count": 2}, "more": {"swarm.count": 5}}}, out=tmp_path)
    assert [*sweep({"reason": {"few": {"swarm.count": 2}}}, out=tmp_path).table["reason"]] == ["few"] * 3


def test_numbers_whose_names_are_known_only_after_a_match(tmp_path, add_columns):
    def measure(scenario, seeds):
        return {f"spread.{'odd' if seed % 2 else 'even'}": seeds / 4 for seed in seeds}

    add_columns(measure)
    table = sweep_again("net", factors={"swarm.strategy": ["net"]}, repeats=6, out=tmp_path).table
    assert [*table.columns[-2:]] == ["spread.even", "spread.odd"]
    pd.testing.assert_series_equal(
        table["spread.odd"], (table["seed"] / 4).where(table["seed"] % 2 == 1), check_names=False
    )
    assert_same(sw.Results.load(tmp_path), table)


def test_a_scenario_that_was_written_in_another_way_is_the_same(tmp_path):
    sweep(out=tmp_path)
    document, before = read_manifest(tmp_path), pieces(tmp_path)
    del document["scenario"]["units"], document["scenario"]["format_version"]
    (tmp_path / "manifest.json").write_text(json.dumps(document))
    sweep(out=tmp_path)
    assert pieces(tmp_path) == before


@pytest.mark.parametrize(("version", "seed"), [(1, 71), (2, 8), (3, 7), (4, 7)])
def test_a_manifest_takes_each_upgrade_from_its_version_on(version, seed, tmp_path, monkeypatch):
    upgrades = {
        1: lambda old: old | {"seed": old["seed"] * 10},
        2: lambda old: old | {"seed": old["seed"] + 1},
    }
    monkeypatch.setattr(manifest, "FORMAT_VERSION", 4)
    monkeypatch.setattr(manifest, "UPGRADES", upgrades)
    folder = copy_sweep("variants", tmp_path)
    document = read_manifest(folder) | {"format_version": version, "unknown": [1]}
    document["factors"][0]["unknown"] = document["columns"][0]["unknown"] = True
    (folder / "manifest.json").write_text(json.dumps(document))
    results = sw.Results.load(folder)
    assert (results.seed, len(results.table)) == (seed, 8)


class TestANameThatBecomesBuiltIn:
    def assert_refused(self, folder, message, **changes):
        (folder / ".lock").touch()
        before = contents(folder)
        with pytest.raises(ValueError, match=message):
            sweep_again("net", out=folder, repeats=3, **changes)
        assert contents(folder) == before

    def test_the_users_rows_resume_only_with_the_users_strategy(self, tmp_path):
        folder = tmp_path
        sweep_again("net", out=folder)
        sweep_again("net", out=folder, factors={"swarm.strategy": ["flow"]}, strategies=None)
        self.assert_refused(folder, '"net" is your own in the folder, but the built-in', strategies=None)
        assert len(sweep_again("net", out=folder, repeats=3).table) == 6
        with pytest.raises(ValueError, match='uses the Python strategy "net"'):
            sw.Results.load(folder).replay(5)

    def test_the_built_in_ones_rows_resume_only_with_it(self, tmp_path):
        sweep_again("net", out=tmp_path, strategies=None)
        self.assert_refused(tmp_path, '"net" is the built-in one in the folder, but your own')
        assert len(sweep_again("net", out=tmp_path, repeats=3, strategies=None).table) == 6

    def test_a_strategy_that_finished_no_match_does_not_bind_the_folder(self, tmp_path):
        with pytest.raises(ZeroDivisionError):
            sweep_again("net", out=tmp_path, strategies={"net": lambda view: 1 / 0})
        sweep_again("net", out=tmp_path, strategies=None)
        self.assert_refused(tmp_path, "the built-in one in the folder")


def test_a_worker_of_another_release_asks_for_the_same_swarmai(monkeypatch):
    class OtherRelease:
        def submit(self, function, *arguments):
            # Release 1.0 has this name, and nothing of `_experiments`, which only the bytes may mention.
            assert (function.__module__, function.__name__) == ("swarmai._sweep.batch", "play_packed")
            assert [type(argument) for argument in arguments] == [str, bytes, bytes, float]
            future = Future()
            with monkeypatch.context() as worker:
                worker.setattr(_version, "__version__", "0.9")
                worker.delattr(pickle, "loads")
                try:
                    future.set_result(function(*arguments))
                except ValueError as error:
                    future.set_exception(error)
            return future

    with pytest.raises(ValueError, match=r"a worker has .*swarmai 0\.9.*install the same swarmai"):
        sweep(executor=OtherRelease(), workers=1)
