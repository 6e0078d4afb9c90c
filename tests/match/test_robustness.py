"""Threads, interrupts, limits and memory."""

import contextlib
import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, field, stage, timeless
from tests.resources import (
    assert_no_leak,
    in_own_process,
    refused_at_once,
    signal_after,
    spare_memory,
    stopped_by_ctrl_c,
    traced,
)

USES = {
    "step": lambda match: match.step(3),
    "copy": copy.copy,
    "pickle": pickle.dumps,
    "metrics": lambda match: match.metrics,
    "positions": lambda match: match.positions,
    "field": lambda match: match.field("swarm"),
    "replay": lambda match: match.replay,
}


@pytest.mark.threads
def test_two_threads_on_one_match_take_turns_or_are_refused():
    match = sw.Match("hunt", seed=1, record=True)
    expected = sw.play("hunt", seed=1, record=True)

    def push(_):
        for _ in range(500):
            with contextlib.suppress(RuntimeError):
                match.step(3)
                match.field("swarm")
                twin = copy.copy(match)
                np.testing.assert_array_equal(twin.replay.health, expected.replay.health[: twin.tick + 1])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(push, range(2)))
    match.step(10_000)
    assert timeless(match.metrics) == timeless(expected.metrics)
    np.testing.assert_array_equal(match.replay.positions, expected.replay.positions)


@pytest.mark.threads
def test_threads_share_a_scenario():
    scenario = sw.Scenario.load("warband")

    def play(seed):
        return sw.play(scenario, seed=seed).metrics["state_hash"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, range(6))) == list(map(play, range(6)))


@pytest.mark.parametrize("use", USES)
def test_a_strategy_cannot_use_its_own_match(use):
    scenario = sw.Scenario.load("hunt").replace({"character.strategy": "meddle"})
    match = sw.Match(scenario, record=True, strategies={"meddle": lambda view: USES[use](match)})
    with pytest.raises(RuntimeError, match="in use"):
        match.step()
    assert match.tick == 0


def test_a_strategy_may_drop_the_last_reference_to_its_match():
    def restart(view):
        match.__init__("duel")
        return np.zeros((1, 2))

    match = sw.Match(stage("...", a={"strategy": "restart"}, b=DUMMY), strategies={"restart": restart})
    match.step(5)
    assert timeless(match.metrics) == timeless(sw.Match("duel").metrics)


def test_strategies_that_play_matches_without_end_raise_recursion_error():
    scenario = stage("...", a={"strategy": "deeper"}, b=DUMMY)

    def deeper(view):
        return sw.play(scenario, strategies={"deeper": deeper})

    with pytest.raises(RecursionError):
        deeper(None)


def endless(**options):
    squads = {"swarm": {"strategy": "diffusion", "count": 20}, "prey": DUMMY | {"strategy": "evade"}}
    return sw.Match(stage("city", 1e7, **squads), **options)


@pytest.mark.parametrize("use", ["step", "copy", "field"])
def test_a_signal_handler_cannot_use_the_match_that_it_interrupted(use):
    match = endless()
    with pytest.raises(RuntimeError, match="in use"), signal_after(0.05, lambda *_: USES[use](match)):
        match.step(10**9)


def test_ctrl_c_stops_a_match_between_ticks_and_it_can_go_on():
    match, twin = endless(), endless()
    with stopped_by_ctrl_c():
        match.step(10**9)
    match.step(10)
    twin.step(match.tick)
    assert timeless(match.metrics) == timeless(twin.metrics)


def test_ctrl_c_stops_even_one_endless_tick():
    swarm = {"strategy": "diffusion", "diffusion.iterations": 10_000, "count": 500}
    match = sw.Match(stage(field(2000, 2000), a=swarm, b=swarm))
    with stopped_by_ctrl_c():
        match.step()
    with pytest.raises(RuntimeError, match="interrupted inside a tick"):
        match.step()


@pytest.mark.memory
def test_ctrl_c_stops_the_making_of_a_huge_match():
    scenario = stage(field(30, 30), a={"count": 500_000}, b={"count": 500_000})
    with stopped_by_ctrl_c():
        sw.Match(scenario)


@pytest.mark.slow
@pytest.mark.memory
def test_ctrl_c_stops_the_choice_of_targets_in_a_huge_crowd():
    match = sw.Match(
        stage(field(30, 30), a={"unit": "hero", "count": 70, "target.interval": 0}, b={"count": 999_000})
    )
    with stopped_by_ctrl_c():
        match.step()


@pytest.mark.memory
@pytest.mark.slow
def test_ctrl_c_stops_the_copying_of_a_huge_match_and_harms_nothing():
    swarm = {"strategy": "diffusion", "count": 2, "spawn": [0, 0, 9, 9]}
    match = sw.Match(stage(field(3000, 3000), **dict.fromkeys("abcdefghijkl", swarm)))
    before = timeless(match.metrics)
    for use in (copy.copy, pickle.dumps):
        with stopped_by_ctrl_c():
            use(match)
    assert timeless(match.metrics) == before


@pytest.mark.parametrize("name", ["hunt", "duel", "pacman", "warband"])
def test_a_tick_allocates_nothing(name):
    def peak(ticks):
        match = sw.Match(name, seed=1)
        return traced(lambda: match._core.step(ticks, match._controllers)).peak

    assert peak(10_000) == peak(0)


@pytest.mark.slow
@pytest.mark.memory
def test_matches_with_a_strategy_and_a_recording_leak_nothing():
    def still(view):
        return np.zeros((1, 2))

    scenario = stage("...", 0.1, a={"strategy": "still"}, b=DUMMY)

    def play():
        return copy.copy(sw.Match(scenario, record=True, strategies={"still": still})).replay

    assert_no_leak(play, scenario, scenario._core, scenario.grid, still, times=2000)


@in_own_process
@pytest.mark.slow
def test_limits_are_refused_at_once():
    hunt = sw.Scenario.load("hunt")
    with refused_at_once("at most 1,000,000"):
        hunt.replace({"swarm.count": 10**12})
    with refused_at_once("limit of 1,000,000"):
        hunt.replace({"swarm.count": 1_000_000})
    for changes in ({"swarm.count": 999_999}, {"time_limit": 1e7}):
        with refused_at_once("limit of 2,147,483,648"):
            sw.play(hunt.replace(changes), record=True)


@in_own_process
@pytest.mark.slow
def test_a_match_that_does_not_fit_raises_memory_error():
    scenario = sw.Scenario.load("hunt").replace({"swarm.count": 999_999})
    with pytest.raises(MemoryError), spare_memory(50):
        sw.Match(scenario)


@in_own_process
@pytest.mark.slow
def test_a_recording_that_does_not_fit_raises_memory_error_and_the_match_goes_on():
    match = sw.Match(stage(field(99, 99), 600, a=DUMMY | {"count": 5000}), record=True)
    with pytest.raises(MemoryError), spare_memory(20):
        match.step(10**6)
    match.step(5)
    assert len(match.replay.positions) == match.tick + 1 > 6
