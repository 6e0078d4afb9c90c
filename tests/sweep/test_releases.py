"""A folder or a worker meets a swarmai that has other columns or other built-in strategies."""

import json
from concurrent.futures import Future

import pytest

import swarmai as sw
from swarmai import _version
from tests.sweep.helpers import contents, pieces, sweep, without_facts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def edit_manifest(folder, edit):
    document = json.loads((folder / "manifest.json").read_text())
    edit(document)
    (folder / "manifest.json").write_text(json.dumps(document))


def assert_refused(folder, message, *arguments, **options):
    before = contents(folder)
    with pytest.raises(ValueError, match=message):
        sweep(*arguments, out=folder, **options)
    assert contents(folder) == before


def test_a_folder_with_other_columns_opens_but_does_not_resume(tmp_path):
    columns = list(without_facts(sweep(out=tmp_path).table))
    edit_manifest(tmp_path, lambda document: document["columns"].pop())
    assert list(without_facts(sw.Results.load(tmp_path).table)) == columns[:-1]
    assert_refused(tmp_path, f"the column {columns[-1]} is not set in the folder")


def test_a_scenario_that_was_written_in_another_way_is_the_same(tmp_path):
    sweep(out=tmp_path)
    before = pieces(tmp_path)
    edit_manifest(tmp_path, lambda document: document["scenario"].pop("format_version"))
    sweep(out=tmp_path)
    assert pieces(tmp_path) == before


class TestANameThatBecomesBuiltIn:
    BOTH = {"swarm.strategy": ["flow", "net"]}  # noqa: RUF012
    OWN = {"strategies": {"net": lambda view: view.positions}, "workers": 1}  # noqa: RUF012

    def test_the_users_rows_resume_only_with_the_users_strategy(self, tmp_path):
        sweep(self.BOTH, out=tmp_path, **self.OWN)
        sweep({"swarm.strategy": ["flow"]}, out=tmp_path)
        assert_refused(tmp_path, '"net" is your own in the folder, but the built-in', self.BOTH)
        assert len(sweep(self.BOTH, out=tmp_path, repeats=4, **self.OWN).table) == 8
        with pytest.raises(ValueError, match='uses the Python strategy "net"'):
            sw.Results.load(tmp_path).replay(5)

    def test_the_built_in_ones_rows_resume_only_with_it(self, tmp_path):
        sweep(self.BOTH, out=tmp_path)
        assert_refused(tmp_path, '"net" is the built-in one in the folder, but your', self.BOTH, **self.OWN)
        assert len(sweep(self.BOTH, out=tmp_path, repeats=4).table) == 8

    def test_a_strategy_that_finished_no_match_does_not_bind_the_folder(self, tmp_path):
        with pytest.raises(ZeroDivisionError):
            sweep(self.BOTH, out=tmp_path, strategies={"net": lambda view: 1 / 0}, workers=1)
        sweep(self.BOTH, out=tmp_path)
        assert_refused(tmp_path, "the built-in one in the folder", self.BOTH, **self.OWN)


def test_a_worker_of_another_release_asks_for_the_same_swarmai(monkeypatch):
    class OtherRelease:
        def submit(self, function, versions, parts, code, time_limit):
            future = Future()
            with monkeypatch.context() as worker:
                worker.setattr(_version, "__version__", "0.9")
                try:
                    future.set_result(function(versions, b"no pickle of this release", code, time_limit))
                except ValueError as error:
                    future.set_exception(error)
            return future

    with pytest.raises(ValueError, match=r"a worker has .*swarmai 0\.9.*install the same swarmai"):
        sweep(executor=OtherRelease(), workers=1)
