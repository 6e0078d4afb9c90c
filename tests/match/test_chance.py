"""A match that draws from a global generator would not repeat."""

import random
import threading

import numpy as np
import pytest

import swarmai as sw

MINE = sw.Scenario.load("hunt").replace({"swarm.strategy": "mine", "time_limit": 1})


def now_and_then(draw):
    def mine(view):
        if view.tick == 17:
            draw()  # it changes nothing this time, so no comparison of results would show it
        return view.toward(view.goals[0])

    return {"mine": mine}


@pytest.mark.parametrize("draw", [np.random.rand, np.random.normal, random.random])
@pytest.mark.parametrize("sweeps", [False, True])
def test_one_draw_is_refused_with_its_squad_and_tick(draw, sweeps):
    options = {"repeats": 2, "workers": 1, "progress": False} if sweeps else {}
    with pytest.raises(ValueError, match=r'"mine" of squad "swarm", with seed \d+, at tick 17.*view\.rng'):
        (sw.sweep if sweeps else sw.play)(MINE, strategies=now_and_then(draw), **options)


@pytest.mark.slow
def test_a_draw_on_a_worker_is_refused_and_leaves_no_row():
    strategies = now_and_then(lambda: np.random.rand())  # noqa: NPY002
    with pytest.raises(ValueError, match="would not repeat") as caught:
        sw.sweep(MINE, repeats=4, workers=2, progress=False, strategies=strategies)
    assert caught.value.results.table.empty


def test_a_generator_of_its_own_is_no_fault_and_the_global_ones_are_left_alone():
    before = random.getstate()
    assert sw.play(MINE, strategies=now_and_then(np.random.default_rng(0).random)).metrics["ticks"] == 30
    assert random.getstate() == before


def test_draws_of_another_thread_are_not_blamed_on_the_strategy():
    def draw():
        while not done.wait(1e-4):
            random.random()

    done, thread = threading.Event(), threading.Thread(target=draw)
    thread.start()
    try:
        played = [sw.play(MINE, strategies=now_and_then(lambda: done.wait(2e-3))) for _ in range(3)]
    finally:
        done.set()
        thread.join()
    assert len({one.metrics["state_hash"] for one in played}) == 1
