"""Solid bodies, in twos and in heaps."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import swarmai as sw
from swarmai._simulation.match import run_batch
from tests.match.stage import DUMMY, PLAIN, at, field, going, record, stage


def gaps(positions):
    """From each agent's middle to the nearest other's."""
    return KDTree(positions).query(positions, k=2)[0][:, 1]


def blockade(seconds=6, post=(), **attackers):
    post = DUMMY | {"radius": 0.45} | at(12, 0) | dict(post)
    attackers = PLAIN | {"count": 8, "strategy": "east"} | at(0, 0, 10, 1) | attackers
    return record(stage(field(30, 1), seconds, post=post, attackers=attackers), east=going(1, 0)).positions


@pytest.mark.parametrize("speed", [3, 20, 100, 240])
@pytest.mark.parametrize("radius", [0.1, 0.3])
def test_nobody_passes_or_shoves_an_enemy_that_fills_a_corridor(speed, radius):
    positions = blockade(speed=speed, radius=radius, mass=1000)
    assert np.abs(positions[:, 0] - positions[0, 0]).max() < 1e-3
    assert (positions[:, 1:, 0] < positions[0, 0, 0]).all()
    nearest = np.linalg.norm(positions[:, 1:] - positions[0, 0], axis=2).min()
    assert nearest == pytest.approx(0.45 + radius, abs=0.01)


def test_many_squads_of_friends_do_not_hide_an_enemy():
    tiny = PLAIN | {"team": "horde", "count": 60, "radius": 0.1, "strategy": "east"} | at(3, 0)
    squads = {f"squad{number}": tiny for number in range(8)} | {"post": DUMMY | {"radius": 0.45} | at(4, 0)}
    x = record(stage(field(9, 1), 1, **squads), east=going(1, 0)).positions[:, :, 0]
    assert (x[:, :-1] < x[:, -1:]).all()


@pytest.mark.parametrize("changes", [{"solid": False}, {"post": {"solid": False}}, {"team": "post"}])
def test_ghosts_and_friends_get_past_it(changes):
    positions = blockade(15, **changes)
    assert (positions[-1, 1:, 0] > 14).all()
    assert (positions[:, 0] == positions[0, 0]).all()


@pytest.mark.parametrize("speeds", [(3, 3), (240, 1), (240, 240), (7, 90)])
def test_enemies_that_run_at_each_other_stop_where_they_meet(speeds):
    west, east = (PLAIN | {"radius": 0.45, "speed": speed} for speed in speeds)
    west |= {"strategy": "east"} | at(0, 0)
    east |= {"strategy": "west"} | at(9, 0)
    replay = record(stage(field(10, 1), 3, west=west, east=east), east=going(1, 0), west=going(-1, 0))
    assert np.diff(replay.positions[:, :, 0]).min() == pytest.approx(0.9, abs=0.02)


def test_the_lighter_of_two_friends_gives_way():
    def moved(**masses):
        squads = {name: DUMMY | {"team": "all", "mass": mass} | at(4, 4) for name, mass in masses.items()}
        squads = {name: squad | {"radius": 0.7} for name, squad in squads.items()}
        positions = record(stage(field(9, 9), 2, **squads)).positions
        assert gaps(positions[-1]).min() > 1.39
        return np.linalg.norm(positions[-1] - positions[0], axis=1)

    light, heavy = moved(a=1, b=100)
    assert light > 5 * heavy
    assert np.ptp(moved(a=1, b=1)) < 0.01


def test_the_order_of_the_squads_changes_no_position():
    crowd = PLAIN | {"count": 15, "strategy": "flow"} | at(0, 0, 6, 6)
    squads = {"a": crowd | {"team": "red"}, "b": crowd | {"team": "red", "radius": 0.4}, "c": crowd}
    forwards = record(stage(field(8, 8), 4, **squads)).positions
    backwards = record(stage(field(8, 8), 4, **dict(reversed(squads.items())))).positions
    np.testing.assert_array_equal(forwards, backwards.reshape(-1, 3, 15, 2)[:, ::-1].reshape(-1, 45, 2))


def test_a_heap_in_one_cell_parts():
    positions = record(stage(field(41, 41), 15, heap=DUMMY | {"count": 300} | at(20, 20))).positions
    assert np.median(gaps(positions[0])) < 0.1
    assert gaps(positions[-1]).min() > 0.54


def test_a_tick_of_a_huge_heap_ends():
    """With all its pairs, it would take minutes."""
    match = sw.Match(stage(field(9, 9), heap=DUMMY | {"count": 200_000} | at(4, 4)))
    spread = match.positions.std()
    match.step(2)
    assert match.positions.std() > spread


def test_a_defender_kills_twice_as_many_in_a_doorway():
    def kills(wall):
        floor = np.ones((21, 30), bool)
        floor[:, 20] = ~np.array(wall) | (np.arange(21) == 10)
        post = {"radius": 0.45, "health": 300, "melee.damage": 20} | at(20, 10)
        horde = {"count": 24, "strategy": "flow"} | at(0, 0, 10, 21)
        rows = run_batch(stage(sw.Grid(floor), 90, post=post, horde=horde), range(10))
        return 24 - rows["horde.survivors"].mean()

    assert kills(wall=True) > 2 * kills(wall=False) > 0


@pytest.mark.parametrize(
    "gather", [lambda view: view.toward([15.5, 10.5]), lambda view: 15.5 - view.positions]
)
def test_standing_on_one_point_does_not_beat_twice_the_number(gather):
    few = {"count": 8, "strategy": "gather"} | at(12, 10, 6, 6)
    many = {"count": 16, "strategy": "flow"} | at(40, 0, 5, 21)
    scenario = stage(field(45, 21), 60, few=few, many=many)
    winners = {
        sw.play(scenario, seed=seed, strategies={"gather": gather}).metrics["winner"] for seed in range(5)
    }
    assert winners == {"many"}
