"""Odd parameters, threads, interrupts and memory."""

import _thread
import contextlib
import copy
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from swarmai._scenario import schema
from tests.match.stage import DUMMY, stage, timeless

# Values that only make a match slow are left out.
CEILINGS = {"diffusion.iterations": 20, "evade.horizon": 12}


def values_of(parameter):
    least, most = parameter.least, CEILINGS.get(parameter.key, parameter.most)
    if parameter.kind == "SHAPE":
        return st.sampled_from(schema.SHAPES)
    if parameter.kind == "WHOLE":
        return st.integers(int(least), int(most))
    return st.sampled_from([least, most]) | st.floats(least, min(most, 5))


@st.composite
def squads(draw):
    keys = draw(st.lists(st.sampled_from(list(schema.PARAMETERS)), max_size=12))
    return {key: draw(values_of(schema.PARAMETERS[key])) for key in keys} | {
        "unit": draw(st.sampled_from(["swarmer", "gunner", "goblin", "warrior", "archer", "troll", "hero"])),
        "strategy": draw(st.sampled_from(schema.STRATEGIES)),
        "count": draw(st.sampled_from([0, 1, 2, 9, 40])),
        "team": draw(st.sampled_from("xyz")),
    }


@st.composite
def scenarios(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    kinds = random.choice(3, (draw(st.integers(1, 14)), draw(st.integers(1, 14))), p=[0.7, 0.15, 0.15])
    kinds[0, 0] = 0
    cost = 10 ** random.uniform(-3, 3, kinds.shape) if draw(st.booleans()) else None
    grid = sw.Grid(kinds == 0, transparent=kinds != 1, cost=cost)
    spawn = {"spawn": [0, 0, grid.width, grid.height]}
    return stage(grid, 3, **{name: draw(squads()) | spawn for name in "abc"})


@given(scenarios(), st.integers(0, 2**64 - 1))
def test_any_valid_scenario_plays_by_the_rules(scenario, seed):
    match = sw.Match(scenario, seed=seed, record=True)
    match.step(31)
    match = copy.copy(match)
    match.step(100)
    assert timeless(match.metrics) == timeless(sw.play(scenario, seed=seed).metrics)

    replay, grid = match.replay, scenario.grid
    alive = ~np.isnan(replay.health)
    x, y = replay.positions[alive].astype(int).T
    in_the_air = replay._recording.states[alive] & 0x7F == 3
    assert (replay.positions[alive] > 0).all()
    assert (grid.passable[y, x] | (in_the_air & grid.transparent[y, x])).all()
    assert not (np.diff(replay.health, axis=0) > 0).any()


@pytest.mark.threads
def test_two_threads_on_one_match_take_turns_or_are_refused():
    match = sw.Match("warband", seed=1, record=True)

    def push(_):
        for _ in range(5000):
            with contextlib.suppress(RuntimeError):
                match.step(3)
                copy.copy(match) if match.tick < 30 else match.metrics

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(push, range(2)))
    match.step(10_000)
    expected = sw.play("warband", seed=1, record=True)
    assert timeless(match.metrics) == timeless(expected.metrics)
    np.testing.assert_array_equal(match.replay.positions, expected.replay.positions)


@pytest.mark.threads
def test_threads_share_a_scenario():
    scenario = sw.Scenario.load("warband")

    def play(seed):
        return sw.play(scenario, seed=seed).metrics["state_hash"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, range(6))) == list(map(play, range(6)))


def interrupt(call):
    """The CPU time that a call goes on for after Ctrl-C."""
    sent = []
    timer = threading.Timer(0.2, lambda: (sent.append(time.process_time()), _thread.interrupt_main()))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    return time.process_time() - sent[0]


def test_ctrl_c_stops_a_match_between_ticks_and_it_can_go_on():
    scenario = stage("city", 1e7, a={"strategy": "diffusion", "count": 20}, b=DUMMY | {"strategy": "evade"})
    match, twin = sw.Match(scenario), sw.Match(scenario)
    assert interrupt(lambda: match.step(10**9)) < 1
    match.step(10)
    twin.step(match.tick)
    assert timeless(match.metrics) == timeless(twin.metrics)


def test_ctrl_c_stops_even_one_endless_tick():
    swarm = {"strategy": "diffusion", "diffusion.iterations": 10_000, "count": 500}
    match = sw.Match(stage(sw.Grid(np.ones((2000, 2000), bool)), a=swarm, b=swarm))
    assert interrupt(match.step) < 1
    with pytest.raises(RuntimeError, match="interrupted inside a tick"):
        match.step()


@pytest.mark.parametrize("name", ["hunt", "duel", "pacman", "warband"])
def test_a_tick_allocates_nothing(name):
    def peak(ticks):
        core = sw.Match(name, seed=1)._core
        tracemalloc.start()
        core.step(ticks, ())
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10_000) == peak(0)
