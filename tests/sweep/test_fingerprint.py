import importlib.util
import itertools

import pytest

from swarmai._experiments.sweep.fingerprint import fingerprint
from tests.sweep.helpers import run_python

MODULE = """
import functools
import swarmai as sw

UNUSED = 1

def plain(view, bias=0.5, memo={}, *, pace=(1, 2)):
    return [3 * bias for _ in view]  # a comment

class Planner:
    def __call__(self, view):
        return self.plan(view) + 20
    def plan(self, view):
        return view + 30

@functools.cache
def cached(view):
    return 70

@sw.strategy(every=4, state=5)
def decorated(view, lean=6.0):
    return view

partial = functools.partial(plain, bias=40, memo=object())
instance = Planner()
method = instance.plan
anonymous, repeats = (lambda view: view in {"x", "y", "z"} and 60), 100
"""
NAMES = ["plain", "cached", "decorated", "partial", "instance", "method", "anonymous"]


@pytest.fixture
def fingerprint_in(tmp_path):
    numbers = itertools.count()

    def load(text, name):
        (path := tmp_path / f"version{next(numbers)}.py").write_text(text)
        spec = importlib.util.spec_from_file_location("mine", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return fingerprint(getattr(module, name))

    return load


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("plain", "3 * bias", "3 / bias"),
        ("plain", "bias=0.5", "bias=UNUSED"),
        ("cached", "return 70", "return 71"),
        ("decorated", "every=4", "every=3"),
        ("decorated", "state=5", "state=3"),
        ("decorated", "lean=6.0", "lean=7.0"),
        ("partial", "bias=40", "bias=41"),
        ("partial", "3 * bias", "3 / bias"),
        ("instance", "+ 20", "+ 21"),
        ("method", "+ 30", "+ 31"),
        ("anonymous", "and 60", "and 61"),
    ],
)
def test_an_edit_of_the_source_or_the_parameters_is_seen(fingerprint_in, name, old, new):
    assert fingerprint_in(MODULE, name) != fingerprint_in(MODULE.replace(old, new), name)


def test_a_default_counts_by_its_value_unless_the_function_could_change_it():
    def make(gain, pace):
        return lambda view, gain=gain, *, pace=pace: view

    assert len({fingerprint(make(*values)) for values in [(1, (1, 2)), (2, (1, 2)), (1, (1, 3))]}) == 3
    assert fingerprint(make(1, {})) == fingerprint(make(1, {"memo": 1}))


@pytest.mark.parametrize("name", NAMES)
def test_comments_layout_and_unrelated_code_do_not_count(fingerprint_in, name):
    edited = "\n\n" + MODULE.replace("a comment", "another").replace("UNUSED = 1", "UNUSED = 2")
    edited = edited.replace(", 100", ", 200").replace("3 * bias", "3*bias")
    assert fingerprint_in(edited, name) == fingerprint_in(MODULE, name)


@pytest.mark.slow
def test_code_without_source_has_the_same_fingerprint_in_every_process(monkeypatch):
    code = f"{MODULE}\nfrom {fingerprint.__module__} import fingerprint\n"
    code += f"print([fingerprint(globals()[name]) for name in {NAMES}])"
    printed = set()
    for hash_seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        printed.add(run_python(code))
    assert len(printed) == 1
