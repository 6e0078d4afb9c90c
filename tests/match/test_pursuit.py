"""The hunter `net`, the evader `trail`, and the cache of distances that they share."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import at, field, members, overlaps_terrain, record, timeless

CHASE = sw.Scenario.load("chase")
# Neither the league's maps nor those on which the defaults were tuned.
MAPS = list(sw.maps.suite(10, seed=77).values())


def caught(changes, maps=MAPS):
    plays = (sw.play(CHASE.replace(changes | {"map": grid}), seed=seed) for seed, grid in enumerate(maps))
    return np.mean([play.metrics["winner"] == "hunters" for play in plays])


def muddy(grid, scale=1.0):
    y, x = np.indices(grid.passable.shape)
    return sw.Grid(grid.passable, cost=scale * (1 + 2 * ((x // 6 + y // 6) % 3 == 0)))


@pytest.mark.parametrize("prey", ["trail", "evade"])
def test_three_of_the_net_catch_faster_prey(prey):
    assert caught({"hunters.count": 3, "prey.speed": 3.6, "prey.strategy": prey}) >= 0.9


@pytest.mark.slow
def test_the_gain_is_cooperation():
    assert caught({"hunters.count": 3, "prey.speed": 3.6, "hunters.net.pack": 1}) <= 0.5


@pytest.mark.slow
@pytest.mark.parametrize("hunter", ["astar", "flow"])
def test_trail_outruns_hunters_that_only_follow(hunter):
    assert caught({"hunters.strategy": hunter, "prey.speed": 3.6}) <= 0.2


def test_two_hunters_take_a_ring_from_both_sides():
    ring = np.ones((12, 20), bool)
    ring[1:-1, 1:-1] = False
    changes = {"map": sw.Grid(ring), "hunters.count": 2, "prey.speed": 6, "time_limit": 30}
    assert sw.play(CHASE.replace(changes)).metrics["winner"] == "hunters"
    assert sw.play(CHASE.replace(changes | {"hunters.count": 1})).metrics["reason"] == "time"


def test_the_last_hunter_of_a_pack_goes_on_hunting():
    hunt = sw.Scenario.load("hunt").replace({"swarm.strategy": "net"})
    assert {sw.play(hunt, seed=seed).metrics["outcome"] for seed in range(40)} <= {"win", "draw"}


def test_the_pack_catches_several_prey_in_turn():
    assert caught({"prey.count": 3, "prey.spawn": [0, 0, 32, 24]}, MAPS[:5]) == 1


@pytest.mark.parametrize("scale", [1, 0.1, 4])
def test_both_sides_play_on_ground_with_costs(scale):
    speeds = {"hunters.speed": 3 * scale, "prey.speed": 3.6 * scale, "time_limit": 120}
    maps = [muddy(grid, scale) for grid in MAPS[:3]]
    assert caught(speeds, maps) == 1
    assert caught(speeds | {"hunters.strategy": "flow", "hunters.count": 1}, 4 * maps) < 0.5


def test_a_hunter_goes_round_mud_that_would_take_longer():
    cost = np.ones((15, 30))
    cost[:12, 10:20] = 20
    places = {"hunters.spawn": [1, 2, 1, 1], "prey.spawn": [28, 2, 1, 1], "prey.strategy": "hold"}
    chase = CHASE.replace({"map": sw.Grid(cost > 0, cost=cost), "hunters.count": 1} | places)
    assert sw.play(chase).metrics["ticks"] < 16 * 30  # straight through takes over 70 s


def test_hunters_close_in_from_beyond_the_window_of_a_large_map():
    result = sw.play(CHASE.replace({"map": sw.maps.city(150, 110, seed=4), "time_limit": 400}), record=True)
    assert result.metrics["winner"] == "hunters"
    assert not overlaps_terrain(result.replay, 0.29)


def test_hunters_go_for_the_prey_on_their_own_side_of_a_wall():
    rooms = np.ones((8, 21), bool)
    rooms[:, 10] = False
    squads = {
        "hunters": {"count": 12, "strategy": "net"} | at(0, 0, 21, 2),
        "left": {"unit": "runner", "team": "prey", "strategy": "hold"} | at(9, 7),
        "right": {"unit": "runner", "team": "prey", "strategy": "hold"} | at(11, 7),
    }
    result = sw.play(sw.Scenario({"map": sw.Grid(rooms), "time_limit": 10, "squads": squads}))
    assert result.metrics["winner"] == "hunters"


def test_a_crowd_of_hunters_all_join_in():
    replay = record(CHASE.replace({"map": field(60, 40), "hunters.count": 80, "time_limit": 4}))
    positions = replay.positions[:, members(replay, "hunters")]
    assert (np.linalg.norm(positions[-1] - positions[0], axis=1) > 5).all()


@pytest.mark.parametrize("size", [(1, 2), (2, 1), (3, 3), (200, 1)])
def test_they_play_on_the_smallest_maps(size):
    assert sw.play(CHASE.replace({"map": field(*size)})).metrics["winner"] == "hunters"


def test_recording_and_copying_change_nothing():
    match = sw.Match(CHASE, seed=5)
    match.step(200)
    twin = copy.deepcopy(match)
    twin.step(10_000)
    assert timeless(twin.metrics) == timeless(sw.play(CHASE, seed=5, record=True).metrics)


PLAY = """
import swarmai as sw
metrics = sw.play(sw.Scenario.load("chase").replace({"map": sw.maps.village(90, 80, seed=3)}), seed=1).metrics
print(metrics["state_hash"], metrics["hunters.nodes_expanded"], metrics["prey.nodes_expanded"])
"""


@pytest.mark.slow
def test_a_cold_a_warm_and_a_full_cache_give_the_same_match(capsys):
    cold = subprocess.run([sys.executable, "-c", PLAY], capture_output=True, text=True, check=True).stdout
    # Matches that are alive hold their maps' rows, and these leave no room for another map's.
    holders = [sw.Match(CHASE.replace({"map": sw.maps.yard(90, 80, seed=seed)})) for seed in range(6)]
    exec(PLAY)
    holders.clear()
    exec(PLAY)
    exec(PLAY)
    assert capsys.readouterr().out == 3 * cold


@pytest.mark.slow
def test_maps_that_differ_only_in_costs_share_no_distances():
    plain = sw.maps.city(30, 20, seed=9)
    for seed in range(5):
        sw.play(CHASE.replace({"map": plain}), seed=seed)
    slow = muddy(plain)
    script = "import pickle, sys, swarmai; print(swarmai.play(pickle.load(sys.stdin.buffer)).metrics)"
    scenario = CHASE.replace({"map": slow})
    cold = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(scenario), capture_output=True)
    assert sw.play(scenario).metrics["state_hash"] in cold.stdout.decode()


@pytest.mark.threads
def test_threads_fill_one_cache_together():
    chases = [CHASE.replace({"map": sw.maps.maze(24, 20, seed=seed), "time_limit": 15}) for seed in (5, 6)]

    def play(seed):
        return sw.play(chases[seed % 2], seed=seed).metrics["state_hash"]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(play, range(16)))
    assert together == [play(seed) for seed in range(16)]
