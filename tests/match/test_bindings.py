"""The private bindings: odd arguments, damaged states, failed allocation and leaks."""

import contextlib
import copy
import importlib.util
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from swarmai import _core
from swarmai._simulation.match.requests import Request, ask
from tests.match.core_calls import Wanderer, valid_calls
from tests.match.stage import timeless
from tests.resources import assert_no_leak

NAMES = list(valid_calls())
REFUSALS = (TypeError, ValueError, OverflowError)
ODD_VALUES = [
    *(
        None,
        object(),
        "",
        "flow",
        "\0",
        "\ud800",
        b"",
        b"\xff" * 4,
        (),
        [],
        (None,),
        (len,) * 4,
        ((b"",) * 7,),
    ),
    *(-(2**63), -1, 0, 1, 2, 5, 255, 2**64, 0.5, -1e300, np.nan, np.inf),
    *(
        np.zeros(shape, kind)
        for shape in ((), 0, 1, (0, 2), (1, 2), (9, 2))
        for kind in ("i4", "u8", "f8", "O")
    ),
    *(np.full(shape, value, "i4") for shape in (1, (1, 2)) for value in (-1, 5, 2**31 - 1)),
    np.full((1, 2), np.nan),
    np.zeros((2, 4))[:1, ::2],
    np.zeros((1, 2), ">f8"),
]


def variants(value):
    """Copies of a tuple, each with one thing amiss at some depth."""
    yield from (value[:-1], (*value, None), list(value))
    for index, item in enumerate(value):
        for other in (*ODD_VALUES, *(variants(item) if isinstance(item, tuple) else ())):
            yield (*value[:index], other, *value[index + 1 :])


@pytest.mark.parametrize("name", NAMES)
def test_an_odd_argument_is_refused_or_harmless(name):
    calls = valid_calls()
    function, arguments = calls[name]
    for index in (place for place, one in enumerate((*arguments, 0)) if not isinstance(one, bool)):
        with pytest.raises(REFUSALS):
            function(*arguments[:index], object(), *arguments[index + 1 :])
    for odd in variants(arguments):
        try:
            result = function(*odd)
        except REFUSALS:
            pass
        else:
            if name == "Scenario":
                controllers = tuple(None if isinstance(squad[3], str) else Wanderer() for squad in odd[3])
                if odd[-1] is None:
                    _core.Match(result, 0, 1 << 20).step(2, controllers)
    for function, arguments in calls.values():
        function(*arguments)


@pytest.mark.parametrize("name", vars(Request))
def test_an_odd_request_is_refused_or_harmless(name):
    """Strategies and rules each make it with random odd arguments, among which are some that it takes."""
    rng, forms = np.random.default_rng(0), _core.describe_view()[1][name]
    sized = [np.ones(shape, kind) for shape in (2, 9, (9, 2), (9, 0), (36, 48)) for kind in ("i8", "f8")]
    kinds = {"i": int, "r": float, "n": str}
    pools = [
        [one for one in (*ODD_VALUES, *sized, "swarm") if type(one) is kinds.get(form, np.ndarray)]
        for form in forms
    ]
    answers = []

    def probe(asker):
        for _ in range(300):
            given = [copy.copy(pool[rng.integers(len(pool))]) for pool in pools]
            if name not in ("play", "hold") or given[0] < 256:
                with contextlib.suppress(*REFUSALS):
                    answers.append(ask(asker, getattr(Request, name), *given))
        assert ask(asker, getattr(Request, name), *[None] * len(forms)) is None or not forms
        return np.zeros((1, 2))

    scenario = sw.Scenario.load("hunt").replace({"character.strategy": "mine", "layers.flow": {}})
    match = sw.Match(scenario, strategies={"mine": probe}, rules=probe, record=True)
    with contextlib.suppress(ValueError):
        match.step(2)
    assert answers
    assert np.isfinite(match.positions[~np.isnan(match.health)]).all()


def test_a_decision_is_not_read_from_a_sequence_that_makes_its_items_on_demand():
    make, (grid, seconds, _, (squad, *_), *rules) = valid_calls()["Scenario"]
    decision = squad[6]

    class Fleeting:
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return bytes(bytearray(decision[1])) if index == 1 else decision[index]

    make(grid, seconds, 1, (squad,), *rules)
    with pytest.raises(ValueError, match="out of range"):
        make(grid, seconds, 1, ((*squad[:6], Fleeting(), *squad[7:]),), *rules)


@pytest.mark.parametrize("teams", [-1, 0, 5, 2**31 - 1])
def test_there_are_no_more_teams_than_squads(teams):
    make, (grid, seconds, _, *rest) = valid_calls()["Scenario"]
    with pytest.raises(ValueError, match="out of range"):
        make(grid, seconds, teams, *rest)


@given(st.data())
def test_a_damaged_state_is_refused_and_leaves_the_match_as_it_was(data):
    match = sw.Match("hunt")
    state, pieces = match._core.save()
    match.step(5)
    before = timeless(match.metrics)
    at = data.draw(st.integers(0, len(state) - 1))
    changed = bytes([state[at] ^ data.draw(st.integers(1, 255))])
    for damaged in (state[:at], state[:at] + changed + state[at + 1 :], state + changed):
        with pytest.raises(ValueError, match="damaged"):
            match._core.load(damaged, pieces)
    assert timeless(match.metrics) == before


@pytest.mark.parametrize("change", [{"swarm.speed": 2}, {"swarm.count": 7}, {"map": "maze"}])
def test_the_state_of_another_scenario_is_refused(change):
    other = sw.Match(sw.Scenario.load("hunt").replace(change))
    with pytest.raises(ValueError, match="damaged"):
        sw.Match("hunt")._core.load(*other._core.save())


def test_a_pickle_with_a_damaged_recording_is_refused():
    match = sw.Match("hunt", record=True)
    match.step(5)
    *state, (piece,) = match.__getstate__()
    for pieces in (None, (piece[:-1],), ((*piece[:-1], "text"),)):
        with pytest.raises(ValueError, match="damaged"):
            pickle.loads(pickle.dumps(match)).__setstate__((*state, pieces))


@pytest.mark.slow
def test_each_failed_allocation_raises_memory_error_and_leaks_nothing(missing):
    if importlib.util.find_spec("_testcapi") is None:
        missing("this Python lacks _testcapi, which makes allocations fail")
    command = [sys.executable, "-m", "tests.match.core_calls"]
    child = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    rows = {
        name: (int(failures), int(kept)) for name, failures, kept in map(str.split, child.stdout.splitlines())
    }
    assert min(rows[name][0] for name in ("Scenario", "Match", "run_batch", "recording")) >= 5
    assert {name for name, (_, kept) in rows.items() if kept > 200} == set()


def leaves(value):
    """The objects that a call is given, without the small ones that the whole interpreter shares."""
    if isinstance(value, tuple):
        return [leaf for item in value for leaf in leaves(item)] + [value] * bool(value)
    return [] if isinstance(value, int | str | bytes | None) else [value]


@pytest.mark.slow
@pytest.mark.memory
@pytest.mark.parametrize("name", NAMES)
def test_repeated_calls_leak_nothing(name):
    function, arguments = valid_calls()[name]
    times = 1000 if name.startswith("describe") else 20_000  # a process calls it once
    assert_no_leak(lambda: function(*arguments), function, *leaves(arguments), times=times)


@pytest.mark.slow
@pytest.mark.memory
@pytest.mark.parametrize("name", ["Scenario", "step", "load", "Learners", "Learners.look"])
def test_repeated_refusals_leak_nothing(name):
    function, (*arguments, last) = valid_calls()[name]
    arguments = (*arguments, (*last[:-1], len) if isinstance(last, tuple) else len)

    def refused():
        try:
            function(*arguments)
        except REFUSALS:
            return
        pytest.fail("it was accepted")

    assert_no_leak(refused, function, *leaves(arguments))
