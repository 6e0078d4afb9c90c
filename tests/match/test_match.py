"""Match and play: stepping, copying, and repeating."""

import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.scenario import scenario_to_document
from tests.match.stage import record, timeless

HUNT = sw.Scenario.load("hunt")
SCENARIOS = {name: sw.Scenario.load(name) for name in ("hunt", "duel", "pacman", "warband")} | {
    "flow": HUNT.replace({"swarm.strategy": "flow"}),
    "crowd": HUNT.replace({"swarm.count": 100, "swarm.flock.max_neighbors": 5}),
}
each_scenario = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)


def finish(match, stride=1000):
    while not match.done:
        match.step(stride)
    return timeless(match.metrics)


@each_scenario
def test_recording_and_step_size_change_nothing(scenario):
    expected = timeless(sw.play(scenario, seed=5).metrics)
    assert timeless(sw.play(scenario, seed=5, record=True).metrics) == expected
    assert finish(sw.Match(scenario, seed=5), 1) == expected
    assert finish(sw.Match(scenario, seed=5)) == expected
    assert sw.play(scenario, seed=6).metrics["state_hash"] not in expected["state_hash"]


@each_scenario
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda match: pickle.loads(pickle.dumps(match))]
)
def test_a_copy_taken_midway_ends_the_same(scenario, duplicate):
    whole = record(scenario, 2)
    match = sw.Match(scenario, seed=2, record=True)
    for _ in range(4):
        match.step(83)
        original, match = match, duplicate(match)
    assert finish(match) == finish(original) == timeless(whole.metrics)
    np.testing.assert_array_equal(match.replay.positions, whole.positions)
    assert match.replay.events.equals(whole.events)


@pytest.mark.slow
def test_both_simd_paths_give_the_same_matches():
    hashes = f"(sw.play(name).metrics['state_hash'] for name in {list(SCENARIOS)[:4]})"
    code = f"import swarmai as sw; print(sw.simd(), *{hashes})"
    environment = os.environ | {"SWARMAI_SIMD": "baseline"}
    output = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
    )
    assert output.stdout.split() == [
        "baseline",
        *(sw.play(n).metrics["state_hash"] for n in list(SCENARIOS)[:4]),
    ]


def test_a_larger_swarm_moves_neither_its_opponent_nor_its_first_members():
    small, large = (sw.Match(HUNT.replace({"swarm.count": count}), seed=1).positions for count in (3, 12))
    np.testing.assert_array_equal(small, large[[0, 1, 2, 12]])


def test_the_order_of_the_squads_changes_no_result():
    document = scenario_to_document(SCENARIOS["duel"])
    swapped = sw.Scenario(document | {"squads": dict(reversed(document["squads"].items()))})
    for seed in range(10):
        ours, theirs = (timeless(sw.play(each, seed=seed).metrics) for each in (SCENARIOS["duel"], swapped))
        assert ours | {"state_hash": 0} == theirs | {"state_hash": 0}


def test_arrays_outlive_the_step_and_the_match():
    match = sw.Match("hunt")
    match.step(100)
    taken = match.positions, match.velocities, match.health, match.field("swarm").values
    field, kept = match.field("swarm"), copy.deepcopy(taken)
    match.step(500)
    del match
    for array, expected in zip((*taken, field.values), (*kept, kept[-1]), strict=True):
        np.testing.assert_array_equal(array, expected)


def test_a_match_shows_its_state_as_it_goes():
    match = sw.Match("hunt", seed=1, record=True)
    assert list(match.agents["squad"]) == ["swarm"] * 8 + ["character"]
    assert (match.tick, match.done, match.metrics["outcome"]) == (0, False, None)
    match.step(9)
    before = match.positions
    match.step()
    np.testing.assert_allclose(match.velocities, (match.positions - before) * 30, atol=1e-4)
    np.testing.assert_array_equal(match.replay.positions[10], match.positions)
    finish(match)
    ticks = match.tick
    match.step(5)
    assert match.tick == ticks == len(match.replay.health) - 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.play("hnut"), 'did you mean "hunt"'),
        (lambda: sw.play(3), "expected a Scenario"),
        (lambda: sw.play("hunt", seed=-1), "seed must be at least 0"),
        (lambda: sw.play("hunt", seed=0.5), "seed must be a whole number"),
        (lambda: sw.play("hunt", record="no"), "record must be True or False"),
        (
            lambda: sw.play(HUNT.replace({"swarm.strategy": "difusion"})),
            'swarm.strategy.*did you mean "diffusion"',
        ),
        (lambda: sw.Match("hunt").step(-1), "ticks must be at least 0"),
        (lambda: sw.Match("hunt").field("swam"), 'did you mean "swarm"'),
        (lambda: sw.Match("hunt").field("character"), 'no scent field: its strategy is "evade"'),
        (lambda: sw.Match("hunt").replay, "record=True"),
        (lambda: sw.play(HUNT.replace({"swarm.count": 50_000}), record=True), "raise record_limit"),
        (
            lambda: sw.play(HUNT.replace({"time_limit": 1}), record=True, record_limit=3700),
            "raise record_limit",
        ),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        call()


def test_a_damaged_pickle_is_refused():
    state = list(sw.Match("hunt").__getstate__())
    state[-2] = b"\1" + state[-2][1:]
    with pytest.raises(ValueError, match="damaged"):
        object.__new__(sw.Match).__setstate__(tuple(state))
