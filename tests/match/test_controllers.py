"""Built-in, Python, compiled and learned controllers have the same powers."""

import copy
import itertools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, at, field, going, record, stage, timeless
from tests.match.test_extremes import costly, lone_hunt, spread


def descend(view):
    return view.toward(view.goals[0])


@given(
    name=st.sampled_from(["city", "maze", "village"]),
    speed=spread(1e-3, 240),
    pace=spread(3, 1e5),
    mixed=st.booleans(),
    count=st.sampled_from([1, 4]),
    prey=st.sampled_from(["hold", "evade"]),
    seed=st.integers(0, 2**32),
)
@example("maze", 60, 60, False, 1, "hold", 0)
@example("maze", 3, 60, False, 1, "hold", 0)
def test_a_strategy_that_returns_what_flow_would_plays_the_same_match(
    name, speed, pace, mixed, count, prey, seed
):
    """`pace` is in cells a second on the dearest floor. So it wins as often and as soon."""
    shape = sw.Grid.load(name).passable.shape
    discount = np.random.default_rng(seed).choice([1, 0.3, 0.01], shape) if mixed else 1
    quarry = {"strategy": prey, "speed": speed / 2}
    limit = 60 if prey == "hold" else min(60, 200 / pace)
    scenario = lone_hunt(costly(name, speed / pace * discount), limit, quarry, speed=speed, count=count)
    flow = sw.play(scenario, seed=seed).metrics
    strategies = {"mine": sw.strategy(descend, tactics=True)}
    mine = sw.play(scenario.replace({"hunter.strategy": "mine"}), seed=seed, strategies=strategies).metrics
    assert (mine["winner"], mine["ticks"]) == (flow["winner"], flow["ticks"])
    assert mine["winner"] == "hunter" or prey == "evade"


@pytest.mark.parametrize(("speed", "cost"), [(60, 1), (3, 0.05)])
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_fast_strategy_without_tactics_reaches_standing_prey_as_soon_as_flow(speed, cost, compiled):
    scenario = lone_hunt(costly("maze", cost), speed=speed)
    own, strategies = (
        scenario.replace({"hunter.strategy": "mine"}),
        {"mine": sw.strategy(descend, compiled=compiled)},
    )
    for seed in range(10):
        flow, mine = (
            sw.play(scenario, seed=seed).metrics,
            sw.play(own, seed=seed, strategies=strategies).metrics,
        )
        assert mine["winner"] == flow["winner"] == "hunter"
        assert mine["hunter.first_contact"] == pytest.approx(flow["hunter.first_contact"], abs=0.04)


def test_a_bare_function_plays_as_a_decorated_one():
    def ahead(view):
        return view.toward(view.goals[0] + 0.37 * view.enemies.velocities[0]) + view.positions / 1e3

    hunt = sw.Scenario.load("hunt").replace({"swarm.strategy": "mine", "time_limit": 20})
    bare, decorated = (sw.play(hunt, strategies={"mine": way}).metrics for way in (ahead, sw.strategy(ahead)))
    assert timeless(bare) == timeless(decorated)


@pytest.mark.parametrize("tactics", [False, True])
def test_tactics_charge_and_stand_off(tactics):
    def end(direction, **squad):
        scenario = stage(field(30, 1), 3, mine=squad | {"strategy": "mine"} | at(0, 0), foe=DUMMY | at(9, 0))
        return record(scenario, mine=sw.strategy(going(direction, 0), tactics=tactics)).positions[-1, 0, 0]

    assert (end(0, engage=12) > 8) == tactics
    assert (end(1, unit="gunner", standoff=6, **{"shot.pause": 0}) < 4) == tactics


@pytest.mark.parametrize("unit", ["swarmer", "goblin", "warrior", "archer"])
def test_without_steering_agents_go_exactly_where_they_are_sent(unit):
    def velocities(steering):
        band = {"unit": unit, "count": 6, "strategy": "mine", "dodge.weight": 2, "solid": False}
        band |= at(2, 18, 2, 2)
        scenario = stage(field(40, 40), 1, band=band, foe={"unit": "gunner", "health": 1e6} | at(7, 19))
        match = sw.Match(scenario, strategies={"mine": sw.strategy(going(0, 0.5), steering=steering)})
        match.step(2)
        return match.velocities[:6] / scenario["band.speed"]

    np.testing.assert_allclose(velocities(False), [[0, 0.5]] * 6, atol=1e-6)
    assert np.abs(velocities(True) - [0, 0.5]).max() > 0.05


def test_tactics_with_a_unit_that_nobody_armed_are_refused():
    squads = {"mine": {"unit": "ghost", "strategy": "mine"}, "foe": {}}
    scenario = sw.Scenario({"map": "yard", "time_limit": 1, "units": {"ghost": {}}, "squads": squads})
    sw.play(scenario, strategies={"mine": descend})
    with pytest.raises(ValueError, match=r"base.*melee\.damage"):
        sw.play(scenario, strategies={"mine": sw.strategy(descend, tactics=True)})


@pytest.mark.parametrize(("speed", "every", "calls"), [(30, 1, 6), (60, 1, 48), (60, 2, 3)])
def test_only_a_strategy_that_covers_over_a_cell_a_tick_is_called_within_one(speed, every, calls):
    ticks = []
    strategy = sw.strategy(lambda view: ticks.append(view.tick) or [[1, 0]], every=every)
    record(
        stage(field(99, 1), 0.2, one=PLAIN | {"strategy": "mine", "speed": speed} | at(0, 0)), mine=strategy
    )
    assert (len(ticks), sorted(set(ticks))) == (calls, list(range(0, 6, every)))


@pytest.mark.parametrize("failing_call", [2, 7, 12])
def test_a_match_goes_on_as_it_would_have_after_a_failure_in_any_substep(failing_call):
    calls = itertools.count()

    @sw.strategy(state=1)
    def drift(view):
        if next(calls) == failing_call:
            raise KeyboardInterrupt
        view.state += view.random()
        return descend(view) + view.state % 1

    changes = {"strategy": "drift", "speed": 60}
    duel = sw.Scenario.load("duel").replace(
        {f"{side}.{k}": v for side in ("red", "blue") for k, v in changes.items()}
    )
    match = sw.Match(duel, record=True, strategies={"drift": drift})
    with pytest.raises(KeyboardInterrupt):
        match.step(5)
    assert match.tick == 0
    with pytest.raises(RuntimeError, match="step to finish"):
        copy.copy(match)
    match.step(10_000)
    whole = sw.play(duel, record=True, strategies={"drift": drift})
    assert timeless(match.metrics) == timeless(whole.metrics)
    np.testing.assert_array_equal(match.replay.positions, whole.replay.positions)


def test_the_policies_of_one_strategy_each_give_their_own_actions():
    policies = [sw.rl.as_strategy(lambda rows, way=way: [way]) for way in ([1, 0], [0, 1])]
    given = []
    scenario = stage(field(9, 9), 0.03, one={"strategy": "mine"})
    record(scenario, mine=lambda view: given.extend(policy(view) for policy in policies) or given[0])
    assert given == [[[1, 0]], [[0, 1]]]


@pytest.mark.parametrize("speed", [3, 70])
@pytest.mark.parametrize("options", [{"tactics": True}, {"steering": False}])
def test_learners_and_policies_get_the_same_services(options, speed):
    scenario = sw.Scenario.load("duel").replace({"red.speed": speed, "time_limit": 15})

    def learn(**options):
        env = sw.rl.parallel_env(scenario, squads="red", **options)
        observations, _ = env.reset(seed=3)
        while env.agents:
            observations = env.step({agent: observations[agent][9:11] for agent in env.agents})[0]
        return env.match

    learned, policy = learn(**options), sw.rl.as_strategy(lambda rows: rows[:, 9:11], **options)
    played = sw.Match(scenario.replace({"red.strategy": "mine"}), seed=3, strategies={"mine": policy})
    played.step(learned.tick)
    assert played.metrics["state_hash"] == learned.metrics["state_hash"] != learn().metrics["state_hash"]


@pytest.mark.parametrize("name", ["duel", "chase", "hide", "escort", "warband"])
def test_a_match_that_has_played_can_become_a_copy_of_another(name):
    scenario = sw.Scenario.load(name)
    original, other = sw.Match(scenario, seed=1), sw.Match(scenario, seed=2)
    original.step(100)
    other.step(200)
    twin = copy.copy(original)
    other._core.copy_from(original._core)
    for match in (original, twin, other):
        match.step(400)
    assert timeless(twin.metrics) == timeless(original.metrics) == timeless(other.metrics | {"seed": 1})
