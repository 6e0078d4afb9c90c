"""Crowds of friends: doors, corridors, and coming to rest."""

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.match import run_batch
from tests.match.stage import at, field, record, stage
from tests.match.test_contacts import gaps

HUNTERS = ["flow", "astar", "diffusion", "leader"]


def errands(grid, squads, zones, seconds=240):
    squads = {name: {"team": "all"} | squad for name, squad in squads.items()}
    return sw.Scenario({"map": grid, "time_limit": seconds, "squads": squads, "zones": zones})


def leave_room(strategy, door):
    floor = np.ones((21, 52), bool)
    floor[:, 21] = False
    floor[10 - door // 2 :][:door, 21] = True
    crowd = {"count": 200, "strategy": strategy, "goal": "out"} | at(0, 0, 18, 21)
    replay = record(
        errands(sw.Grid(floor), {"crowd": crowd}, {"out": {"area": [40, 0, 12, 21], "arrivals": 200}})
    )
    assert replay.metrics["reason"] == "arrivals"
    return replay.positions


def flow_rate(positions):
    through = np.maximum.accumulate((positions[:, :, 0] > 22).sum(axis=1))
    return 160 / np.ptp(np.searchsorted(through, [20, 180]))


@pytest.mark.slow
@pytest.mark.parametrize("strategy", HUNTERS[:3])
def test_a_crowd_passes_a_door_without_overlap_or_jitter_and_uses_its_width(strategy):
    narrow, double, wide = (leave_room(strategy, door) for door in (1, 2, 4))
    assert np.mean([gaps(places) < 0.54 for places in narrow[::10]]) < 0.05
    steps = np.diff(narrow, axis=0)
    moves = np.linalg.norm(steps, axis=2) > 0.01
    assert np.mean((steps[1:] * steps[:-1]).sum(axis=2)[moves[1:] & moves[:-1]] < 0) < 0.05
    assert flow_rate(double) > 1.8 * flow_rate(narrow)
    assert flow_rate(wide) > 3.2 * flow_rate(narrow)
    rows = wide[(wide[:, :, 0] > 21.5).argmax(axis=0), np.arange(200), 1]
    assert np.histogram(rows, range(8, 13))[0].min() > 25


@pytest.mark.parametrize("unit", ["swarmer", "hero"])
@pytest.mark.parametrize("width", [1, 2, 4])
def test_two_groups_swap_ends_of_a_corridor_nearly_as_fast_as_one_walks_it(unit, width):
    def ticks(oncoming):
        floor = np.ones((12, 44), bool)
        floor[:, 12:32] = False
        floor[4 : 4 + width] = True
        group = {"unit": unit, "count": 20, "strategy": "flow"}
        squads = {
            "a": group | at(0, 0, 8, 12) | {"goal": "east"},
            "b": group | at(36, 0, 8, 12) | {"goal": "west", "count": oncoming},
        }
        zones = {"east": {"area": [38, 0, 6, 12], "hold": 99}, "west": {"area": [0, 0, 6, 12], "hold": 99}}
        x = record(errands(sw.Grid(floor), squads, zones, 25)).positions[:, :, 0]
        there = np.hstack([x[:, :20] > 36, x[:, 20:] < 8])
        assert there.any(axis=0).all()
        return there.argmax(axis=0).max()

    assert ticks(20) < 1.3 * ticks(0)


def test_friends_on_a_circle_get_to_the_opposite_places():
    angles = np.arange(24) * np.pi / 12
    ring = np.round(15 + 12 * np.c_[np.cos(angles), np.sin(angles)]).astype(int)
    squad = {"count": 24, "strategy": "across", "spawn": ring.tolist()}
    positions = record(
        stage(field(31, 31), 20, ring=squad), across=lambda view: view.toward(30.0 - ring)
    ).positions
    np.testing.assert_allclose(positions[-30:], np.broadcast_to(30 - ring, (30, 24, 2)), atol=0.01)


@pytest.mark.parametrize(("unit", "count", "strategy"), [("hero", 2, "leader"), ("swarmer", 10, "astar")])
def test_the_first_to_arrive_make_room_in_a_corridor(unit, count, strategy):
    squad = {"unit": unit, "count": count, "strategy": strategy, "goal": "half"} | at(0, 0, 10, 1)
    scenario = errands(
        field(30, 1), {"all": squad}, {"half": {"area": [15, 0, 15, 1], "arrivals": count}}, 15
    )
    assert (run_batch(scenario, range(10))["winner"] == 0).all()


@pytest.mark.parametrize("strategy", [*HUNTERS, "toward"])
@pytest.mark.parametrize("count", [2, 30])
def test_those_who_have_arrived_rest(strategy, count):
    squad = {"count": count, "strategy": strategy} | at(0, 0, 8, 21)
    own = {"toward": lambda view: view.toward([15.5, 10.5])} if strategy == "toward" else {}
    squad |= {} if own else {"goal": "spot"}
    scenario = errands(field(30, 21), {"all": squad}, {"spot": {"area": [15, 10, 1, 1], "hold": 999}}, 60)
    positions = record(scenario, **own).positions
    assert np.linalg.norm(positions[-1] - (15.5, 10.5), axis=1).max() < 4.5
    assert np.abs(positions[-1] - positions[-30]).max() < 0.05
    assert gaps(positions[-1]).min() > 0.54


def test_wagons_that_follow_a_leader_get_through_a_maze():
    changes = {"map": "maze", "wagons.strategy": "leader", "ambush.count": 0, "pursuit.count": 0}
    scenario = sw.Scenario.load("escort").replace(changes)
    assert {sw.play(scenario, seed=seed).metrics["winner"] for seed in range(10)} == {"convoy"}


@pytest.mark.slow
def test_twenty_on_astar_reach_a_corner_of_every_map():
    squad = {"count": 20, "strategy": "astar", "spawn": "top-left", "goal": "corner"}
    for name, grid in sw.maps.suite(40).items():
        scenario = errands(grid, {"all": squad}, {"corner": {"area": "bottom-right", "arrivals": 20}})
        assert sw.play(scenario).metrics["reason"] == "arrivals", name


@pytest.mark.slow
@pytest.mark.parametrize("strategy", HUNTERS)
@pytest.mark.parametrize("units", [("hero", "swarmer", "hero"), ("warrior", "goblin", "troll")])
def test_mixed_squads_that_cross_others_all_arrive(strategy, units):
    outward = {"count": 8, "strategy": strategy, "spawn": "top-left", "goal": "far", "team": "all"}
    squads = {unit: outward | {"unit": unit} for unit in units[:2]}
    squads["back"] = outward | {"unit": units[2], "spawn": "bottom-right", "goal": "near"}
    for name, grid in sw.maps.suite(10, seed=7).items():
        zones = {"far": {"area": "bottom-right", "hold": 999}, "near": {"area": "top-left", "hold": 999}}
        for squad, plan in squads.items():
            counted = {"area": zones[plan["goal"]]["area"], "squad": squad, "arrivals": 8}
            scenario = errands(grid, squads, zones | {"counted": counted}, 300)
            assert sw.play(scenario).metrics["reason"] == "arrivals", (name, squad)
