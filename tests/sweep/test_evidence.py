"""Rows are trusted only once the functions at hand have given some of them again."""

import collections
import functools
import importlib.util
import os
import random
import sys
from concurrent.futures import Executor, Future

import numpy as np
import pytest

import swarmai as sw
from swarmai._experiments.sweep import batch, verify
from tests.sweep.helpers import assert_same, brief, contents, pieces, sweep

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

MINE = {"swarm.strategy": ["flow", "mine"]}


def run(mine, factors=MINE, **options):
    return sweep(factors, strategies={"mine": mine}, **{"workers": 1} | options)


def heading(view, x):
    return np.tile([x, 1.0], (len(view.ids), 1))


def assert_refused(folder, message, mine, **options):
    before = contents(folder)
    with pytest.raises(ValueError, match=f"(?s)holds a different experiment.*{message}"):
        run(mine, out=folder, **options)
    assert contents(folder) == before


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes and imports a module that other processes can import too."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(text):
        (tmp_path / "own_module.py").write_text(f"import numpy as np\n{text}")
        sys.modules.pop("own_module", None)
        importlib.invalidate_caches()
        return importlib.import_module("own_module")

    yield load
    sys.modules.pop("own_module", None)


GAINED = "GAIN = 1\ndef mine(view):\n    return np.tile([GAIN * 1.0, 1.0], (len(view.ids), 1))\n"


def network():
    class Library:
        __module__ = "a_library"

        def __init__(self):
            self._weights = [np.array(1.0)]

    model = Library()
    return lambda view: heading(view, model._weights[0]), lambda: model._weights[0].fill(2)


def base_class():
    base = type("Base", (), {"__module__": "a_library", "gain": lambda self: 1})

    class Mine(base):
        def __call__(self, view):
            return heading(view, self.gain())

    return Mine(), lambda: setattr(base, "gain", lambda self: 2)


def function_attribute():
    def mine(view):
        return heading(view, mine.gain)

    mine.gain = 1
    return mine, lambda: setattr(mine, "gain", 2)


def deque():
    gains = collections.deque([1])
    return lambda view: heading(view, gains[-1]), lambda: gains.append(2)


def cached_property():
    class Mine:
        gain = functools.cached_property(lambda self: 1)

        def __call__(self, view):
            return heading(view, self.gain)

    def change():
        Mine.gain.func = lambda self: 2
        del mine.gain

    return (mine := Mine()), change


@pytest.mark.parametrize("make", [network, base_class, function_attribute, deque, cached_property])
@pytest.mark.parametrize("repeats", [3, 4])
def test_a_change_that_the_code_does_not_show_is_refused(make, repeats, tmp_path):
    mine, change = make()
    run(mine, out=tmp_path)
    run(mine, out=tmp_path)
    change()
    assert_refused(tmp_path, 'the strategy "mine" has changed: the match with seed', mine, repeats=repeats)


def test_stored_matches_count_though_the_new_design_has_none_of_them(tmp_path):
    mine, change = deque()
    run(mine, MINE | {"swarm.count": [2]}, out=tmp_path)
    change()
    assert_refused(tmp_path, "swarm.count = 2", mine, factors=MINE | {"swarm.count": [3]})


@pytest.mark.parametrize(("old", "new"), [("GAIN = 1", "GAIN = 2"), ("return 1", "return 2")])
def test_a_changed_global_or_helper_is_refused(old, new, module, tmp_path):
    text = GAINED.replace("* 1.0", "* helper()") + "def helper():\n    return 1"
    run(module(text).mine, out=tmp_path / "out")
    assert_refused(tmp_path / "out", '"mine" has changed: the match', module(text.replace(old, new)).mine)


def test_a_change_in_one_condition_of_several_is_refused(tmp_path):
    def mine(view):
        return heading(view, gains.get(len(view.ids), 1))

    factors, gains = MINE | {"swarm.count": [2, 3, 4, 5]}, {}
    run(mine, factors, out=tmp_path, repeats=10)
    for count in factors["swarm.count"]:
        gains = {count: 2}
        assert_refused(tmp_path, f"swarm.count = {count}", mine, factors=factors)
    assert len(run(mine, factors, out=tmp_path, verify=False).table) == 24


def test_rows_of_code_that_was_edited_after_its_import_are_refused(module, tmp_path):
    stale = module(GAINED).mine
    edited = module(GAINED.replace("* 1.0", "* 2.0")).mine
    run(stale, out=tmp_path / "out")
    assert_refused(tmp_path / "out", '"mine" has changed: the match', edited)


def test_a_file_that_is_edited_during_a_sweep_still_counts_as_changed(module, tmp_path):
    edit = "def mine(view):\n    edit()\n    return view.positions\ndef edit(): pass"
    own = module(edit)
    own.edit = lambda: (tmp_path / "own_module.py").write_text("\n" + edit.replace("view.p", "1 * view.p"))
    run(own.mine, out=tmp_path / "out")
    assert_refused(tmp_path / "out", "has changed, in its source", own.mine)


def test_a_changed_measure_is_refused_on_the_same_evidence(tmp_path):
    gains = collections.deque([1])
    options = {"measures": {"m": lambda replay: gains[-1] * replay.ticks}, "workers": 1, "out": tmp_path}
    sweep(**options)
    gains.append(2)
    with pytest.raises(ValueError, match='the measure "m" has changed: the match'):
        sweep(**options)


def test_a_built_in_strategy_that_now_plays_otherwise_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        run_batch = batch.run_batch
        earlier.setattr(
            batch, "run_batch", lambda one, seeds, functions: run_batch(one, seeds + 1, functions)
        )
        sweep(out=tmp_path)
    with pytest.raises(ValueError, match=r'the strategy "astar" or .* has changed'):
        sweep(out=tmp_path)


def test_no_long_match_is_spent_on_a_built_in_strategy(tmp_path, monkeypatch):
    sweep(out=tmp_path)
    monkeypatch.setattr(verify, "_BRIEF_AGENT_TICKS", 10)
    monkeypatch.setattr(verify, "play_one", None)
    assert len(sweep(out=tmp_path).table) == 12


def test_a_strategy_that_now_fails_on_a_stored_match_says_so(tmp_path):
    gains = collections.deque([1])
    run(mine := lambda view: heading(view, gains[-1]), out=tmp_path)
    gains.clear()
    with pytest.raises(IndexError) as caught:
        run(mine, out=tmp_path)
    assert "to check its row" in caught.value.__notes__[-1]


def with_memo(gain=1):
    memo = {}

    def mine(view):
        return memo.setdefault(len(view.ids), heading(view, gain))

    return mine


def with_class_memo():
    class Mine:
        memo = {}  # noqa: RUF012

        def __call__(self, view):
            return self.memo.setdefault(len(view.ids), heading(view, 1))

    return Mine()


@pytest.mark.parametrize("make", [with_memo, with_class_memo])
def test_a_strategy_that_fills_a_memo_resumes_with_it_full_or_empty(make, tmp_path):
    run(mine := make(), out=tmp_path)
    sw.play(brief(**{"swarm.strategy": "mine", "swarm.count": 1}), strategies={"mine": mine})
    run(mine, out=tmp_path, repeats=4)
    assert_same(run(make(), out=tmp_path, repeats=5), run(make(), repeats=5))


def test_a_memo_excuses_no_other_change(tmp_path):
    run(with_memo(), out=tmp_path)
    assert_refused(tmp_path, "has changed: the match", with_memo(2))


def erratic(view):
    return heading(view, random.SystemRandom().random())


def test_a_strategy_that_does_not_repeat_itself_runs_and_resumes_only_unchecked(tmp_path):
    for repeats in (2, 3):
        with pytest.raises(ValueError, match=r'the strategy "mine" does not repeat itself.*verify=False'):
            run(erratic, out=tmp_path, repeats=repeats)
        assert len(run(erratic, out=tmp_path, repeats=repeats, verify=False).table) == 2 * repeats


def test_a_strategy_that_learns_as_it_plays_is_refused(tmp_path):
    seen = []

    def mine(view):
        seen.append(view.tick)
        return heading(view, len(seen) % 7)

    for _ in range(2):
        with pytest.raises(ValueError, match="does not repeat itself"):
            run(mine, out=tmp_path)


def test_a_new_measure_never_joins_the_row_of_another_match(tmp_path):
    run(erratic, out=tmp_path, verify=False)
    with pytest.raises(ValueError, match="played again to be measured"):
        run(erratic, out=tmp_path, verify=False, measures={"m": lambda replay: 1})


def test_a_measure_that_does_not_repeat_itself_is_named():
    measures = {"luck": lambda replay: random.random(), "length": lambda replay: replay.ticks}
    with pytest.raises(ValueError, match=r'^the measure "luck" does not repeat itself'):
        sweep(measures=measures, workers=1)


class Elsewhere(Executor):
    """Stands for other processes, in which the variable ELSEWHERE is set."""

    def submit(self, function, *arguments):
        future = Future()
        with pytest.MonkeyPatch.context() as worker:
            worker.setenv("ELSEWHERE", "1")
            future.set_result(function(*arguments))
        return future


def by_place(view):
    return heading(view, int(os.getenv("ELSEWHERE", "2")))


def test_no_row_of_a_worker_that_plays_otherwise_is_kept(tmp_path):
    with pytest.raises(ValueError, match='"mine" is not the same on a worker') as caught:
        run(by_place, {"swarm.strategy": ["mine"]}, executor=Elsewhere(), workers=2, out=tmp_path)
    assert caught.value.results.table.empty
    assert not pieces(tmp_path)
    assert len(run(by_place, executor=Elsewhere(), verify=False).table) == 6


def test_a_machine_that_plays_otherwise_is_found_among_others(monkeypatch):
    hosts = iter(["first", "second", "third", "odd"])

    class Cluster(Executor):
        def submit(self, function, *arguments):
            host = next(hosts, "odd")
            with monkeypatch.context() as worker:
                worker.setattr(batch.platform, "node", lambda: host)
                worker.setenv("ELSEWHERE", "1" if host == "odd" else "2")
                (future := Future()).set_result(function(*arguments))
            return future

    with pytest.raises(ValueError, match=r"not the same on a worker \(odd\)"):
        run(by_place, {"swarm.strategy": ["mine"]}, repeats=6, executor=Cluster(), workers=2)


def test_a_measure_that_differs_on_a_worker_is_refused():
    with pytest.raises(ValueError, match=r'^the measure "m" is not the same on a worker'):
        sweep(measures={"m": lambda replay: "ELSEWHERE" in os.environ}, executor=Elsewhere())


def test_chance_on_a_worker_is_told_from_a_change():
    with pytest.raises(ValueError, match="does not repeat itself") as caught:
        run(erratic, {"swarm.strategy": ["mine"]}, executor=Elsewhere())
    assert caught.value.results.table.empty


def test_a_strategy_that_works_only_on_the_workers_runs_with_a_warning(tmp_path):
    def mine(view):
        return heading(view, int(os.environ["ELSEWHERE"]))

    for repeats in (2, 3):
        with pytest.warns(UserWarning, match="fails in this process.*KeyError"):
            assert len(run(mine, executor=Elsewhere(), out=tmp_path, repeats=repeats).table) == 2 * repeats


@pytest.mark.slow
def test_a_global_that_is_set_after_import_gives_the_same_rows_or_a_refusal(module):
    own = module(GAINED)
    assert_same(run(own.mine, workers=2), run(own.mine))
    own.GAIN = -1
    with pytest.raises(ValueError, match=r"not the same on a worker.*after import"):
        run(own.mine, workers=2)
    own.GAIN = None
    with pytest.raises(TypeError) as caught:
        run(own.mine, {"swarm.strategy": ["mine"]}, workers=2)
    assert caught.value.results.table.empty


@pytest.mark.parametrize(("executor", "fresh", "resumed"), [(None, 1, 5), (Elsewhere(), 1, 6)])
def test_a_fixed_number_of_matches_is_played_again(executor, fresh, resumed, tmp_path):
    def mine(view):
        if view.tick == 0:
            with (tmp_path / "played").open("a") as file:
                file.write(".")
        return heading(view, 1)

    for repeats, total in ((20, 20 + fresh), (30, 30 + fresh + resumed)):
        run(mine, out=tmp_path / "out", repeats=repeats, executor=executor)
        assert len((tmp_path / "played").read_text()) == total


def test_a_decorated_strategy_is_checked_with_its_parameters(tmp_path):
    gains = collections.deque([1])

    @sw.strategy(every=2, state=1)
    def mine(view, lean=1.0):
        view.state[:] += view.random()
        return heading(view, lean * gains[-1] * view.state[0, 0])

    factors = {"swarm.strategy": ["mine"], "swarm.params.lean": [0.5, 2]}
    run(mine, factors, out=tmp_path, executor=Elsewhere())
    assert_same(run(mine, factors, out=tmp_path, repeats=4), run(mine, factors, repeats=4))
    gains.append(2)
    assert_refused(tmp_path, "has changed: the match", mine, factors=factors)


@pytest.mark.slow
def test_a_compiled_strategy_is_checked_as_it_was_compiled(module, tmp_path, missing):
    if importlib.util.find_spec("numba") is None:
        missing("Numba is not installed")
    source = "GAIN = 1.0\ndef mine(view):\n    return view.positions * GAIN - 4"
    own = module(source)
    compiled = sw.strategy(own.mine, compiled=True)
    run(compiled, out=tmp_path / "out", workers=2)
    assert_same(run(compiled, out=tmp_path / "out", repeats=4), run(sw.strategy(own.mine), repeats=4))
    edited = sw.strategy(module(source.replace("1.0", "0.1")).mine, compiled=True)
    assert_refused(tmp_path / "out", "has changed: the match", edited)
