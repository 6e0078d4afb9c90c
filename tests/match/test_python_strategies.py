import copy
import functools
import pickle
import traceback

import numpy as np
import pandas as pd
import pytest

import swarmai as sw
from tests.match.stage import timeless

MINE = sw.Scenario.load("hunt").replace({"swarm.strategy": "mine", "swarm.count": 20})


def descend(view):
    """Flow, written with the public kernels."""
    distances = np.pad(
        sw.distance_field(view.grid, view.enemies.positions.astype(int), diagonal=False),
        1,
        constant_values=np.inf,
    )
    steps = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (0, 0)])
    cells = view.positions.astype(int)[:, None] + steps
    best = cells[np.arange(len(cells)), distances[cells[..., 1] + 1, cells[..., 0] + 1].argmin(axis=1)]
    return 10 * (best + 0.5 - view.positions)


def stagger(view):
    view.memory["calls"] = view.memory.get("calls", 0) + 1
    return view.rng.normal(view.memory["calls"] / 100, 1, view.positions.shape)


def test_the_public_kernels_are_enough_to_win():
    assert sw.play(MINE, strategies={"mine": descend}).metrics["winner"] == "swarm"


def test_the_view_holds_the_living_agents_as_they_stood():
    views = []
    replay = sw.play(MINE, record=True, strategies={"mine": lambda v: views.append(v) or descend(v)}).replay
    assert [view.tick for view in views] == list(range(replay.metrics["ticks"]))
    assert len(views[-1].ids) < 20
    for view in views[1::50]:
        assert list(view.ids) + list(view.enemies.ids) == list(np.flatnonzero(replay.health[view.tick] > 0))
        for crowd in (view, view.enemies):
            now, before = replay.positions[view.tick, crowd.ids], replay.positions[view.tick - 1, crowd.ids]
            np.testing.assert_array_equal(crowd.positions, now)
            np.testing.assert_array_equal(crowd.health, replay.health[view.tick, crowd.ids])
            np.testing.assert_allclose(crowd.velocities, 30 * (now - before), atol=2e-4)


def test_rng_and_memory_repeat_from_the_seed_and_travel_with_a_copy():
    short = MINE.replace({"time_limit": 5})
    expected = timeless(sw.play(short, seed=3, strategies={"mine": stagger}).metrics)
    match = sw.Match(short, seed=3, strategies={"mine": lambda view: stagger(view)})
    match.step(40)
    for each in (copy.copy(match), pickle.loads(pickle.dumps(match)), match):
        each.step(1000)
        assert timeless(each.metrics) == expected


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.int8),
    ],
)
def test_any_array_of_directions_will_do(convert):
    def hash_with(change):
        strategy = {"mine": lambda view: change(np.sign(stagger(view)))}
        return sw.play(MINE.replace({"time_limit": 1}), strategies=strategy).metrics["state_hash"]

    assert hash_with(convert) == hash_with(np.array)


def test_an_exception_arrives_with_its_traceback_seed_and_tick_and_the_match_can_go_on():
    def fails_once(view):
        if view.tick == 12 and view.memory.setdefault("first", view) is view:
            raise KeyError("oops")
        return descend(view)

    match = sw.Match(MINE, seed=77, strategies={"mine": fails_once})
    with pytest.raises(KeyError, match="oops") as caught:
        match.step(100)
    text = "".join(traceback.format_exception(caught.value))
    assert "fails_once" in text
    assert "seed 77, at tick 12" in text
    match.step(10_000)
    assert timeless(match.metrics) == timeless(sw.play(MINE, seed=77, strategies={"mine": descend}).metrics)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.zeros((19, 2)), r"\(20, 2\), not shape \(19, 2\)"),
        (np.zeros(2), r"not shape \(2,\)"),
        (np.full((20, 2), np.nan), "must be finite, but row 0"),
        (np.full((20, 2), np.inf), "must be finite"),
        (None, "not None"),
        ([[1, 2], [3]], "regular array"),
    ],
)
def test_bad_directions_are_named(result, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.play(MINE, strategies={"mine": lambda view: result})


@pytest.mark.parametrize(
    ("strategies", "message"),
    [
        (None, 'unknown strategy "mine"'),
        (descend, "must map names"),
        ({"mine": 3}, "must map names"),
    ],
)
def test_bad_strategies_are_named(strategies, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.play(MINE, strategies=strategies)


@pytest.mark.parametrize("meddle", [sw.Match.step, copy.copy, pickle.dumps, lambda match: match.positions])
def test_a_strategy_cannot_use_its_own_match(meddle):
    match = sw.Match(MINE, strategies={"mine": lambda view: meddle(match)})
    with pytest.raises(RuntimeError, match="in use"):
        match.step()
    assert match.tick == 0


@pytest.mark.parametrize("run", [sw.play, functools.partial(sw.sweep, repeats=1, progress=False)])
def test_a_strategy_that_no_squad_uses_is_refused(run):
    with pytest.raises(ValueError, match='no squad uses the strategy "mine"'):
        run("hunt", strategies={"mine": lambda view: 1 / 0})


@pytest.mark.parametrize("strategy", ["beeline", print])
def test_a_strategy_given_the_wrong_way_shows_the_right_one(strategy):
    with pytest.raises((ValueError, TypeError), match=r"strategies=\{"):
        sw.play(MINE.replace({"swarm.strategy": strategy}))
    with pytest.raises((ValueError, TypeError), match=r"strategies=\{"):
        sw.sweep("hunt", {"swarm.strategy": [strategy]})


def test_a_users_strategy_goes_before_a_built_in_one_of_its_name():
    """The built-in one here has a default of its own, which would make the user's agents follow a leader."""
    named = MINE.replace({"swarm.strategy": "leader", "time_limit": 3})
    built_in = sw.play(named).metrics["state_hash"]
    own = sw.play(MINE.replace({"time_limit": 3}), strategies={"mine": descend}).metrics["state_hash"]
    match = sw.Match(named, strategies={"leader": descend})
    match.step(30)
    match = pickle.loads(pickle.dumps(match))
    match.step(60)
    assert match.metrics["state_hash"] == own != built_in
    assert sw.play(match.scenario).metrics["state_hash"] == built_in
