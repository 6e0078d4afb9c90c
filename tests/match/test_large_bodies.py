"""Bodies with a radius over 0.75, which keep out of narrow gaps."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, at, events, field, overlaps_terrain, record, stage
from tests.rl.episodes import steps

HUNTERS = ["astar", "diffusion", "flow", "leader", "net"]
WALL_X = 10
DOOR_Y = 3


def rooms(door, way_round=True):
    """Two rooms, with a door near the top of the wall between them and a wide gap at the bottom."""
    floor = np.ones((20, 21), bool)
    floor[: 14 if way_round else 20, WALL_X] = False
    floor[DOOR_Y : DOOR_Y + door, WALL_X] = True
    return sw.Grid(floor)


def journey(grid, radius, strategy, **more):
    giant = PLAIN | {"radius": radius, "strategy": strategy, "goal": "home"} | at(3, 3) | more
    zones = {"home": {"area": [20, 0, 1, 1], "arrivals": giant.get("count", 1)}}
    return sw.Scenario({"map": grid, "time_limit": 40, "squads": {"giant": giant}, "zones": zones})


def crossing(replay, agent=0):
    """The y at which the agent passes the wall."""
    x, y = replay.positions[:, agent].T
    assert (x > WALL_X + 0.5).any()
    return y[np.argmax(x > WALL_X + 0.5)]


def touches_wall(replay, radius):
    reaches = np.linspace(0, radius - 0.003, 5)
    points = replay.positions.reshape(-1, 2)
    points = points[~np.isnan(points[:, 0])]
    floor = np.pad(replay.grid.passable, 9)
    offsets = np.concatenate([-reaches, reaches])
    x, y = (np.floor(points[:, axis, None] + offsets).astype(int) + 9 for axis in (0, 1))
    return not floor[y[:, :, None], x[:, None, :]].all()


def toward(view):
    return view.toward([20.5, 0.5])


@pytest.mark.parametrize("strategy", [*HUNTERS, "evade", "trail", "mine"])
@pytest.mark.parametrize(
    ("radius", "door", "fits"),
    [
        (1.2, 1, False),
        (1.2, 2, False),
        (1.2, 3, True),
        (0.9, 1, False),
        (0.9, 2, True),
        (1, 2, True),
        (2, 3, False),
    ],
)
def test_a_large_body_takes_the_door_only_if_it_fits(strategy, radius, door, fits):
    strategies = {"mine": toward} if strategy == "mine" else {}
    result = sw.play(journey(rooms(door), radius, strategy), seed=0, record=True, strategies=strategies)
    assert result.metrics["reason"] == "arrivals"
    assert (crossing(result.replay) < 10) == fits
    assert not touches_wall(result.replay, radius)


def test_a_troll_still_fits_every_corridor():
    replay = record(journey(rooms(1), 0.75, "flow"))
    assert crossing(replay) < 10
    assert not overlaps_terrain(replay, 0.45)


@pytest.mark.parametrize("strategy", HUNTERS)
@pytest.mark.parametrize("radius", [0.9, 1.2])
@pytest.mark.parametrize("cell", [(17, 3), (20, 0)])
def test_large_hunters_go_round_and_strike_even_in_a_corner(strategy, radius, cell):
    giants = {"radius": radius, "strategy": strategy, "count": 2, "spawn": [[3, 3], [3, 7]]}
    replay = record(stage(rooms(1), 25, giants=giants, prey=DUMMY | at(*cell)))
    assert min(crossing(replay, 0), crossing(replay, 1)) > 14
    assert len(events(replay, "hit", "giants")) > 0


@pytest.mark.parametrize("strategy", HUNTERS)
def test_small_hunters_take_the_door_and_strike_a_large_body(strategy):
    pack = {"strategy": strategy, "count": 2} | at(3, 3, 2, 2)
    replay = record(stage(rooms(1), 10, pack=pack, giant=DUMMY | {"radius": 2} | at(17, 3)))
    assert len(events(replay, "hit", "pack")) > 0


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_large_hunter_waits_at_the_door_unless_it_can_get_at_other_prey(strategy):
    giant = {"radius": 1.2, "strategy": strategy} | at(3, 8)
    scenario = stage(rooms(1, way_round=False), 10, giant=giant, prey=DUMMY | {"spawn": [[14, 3], [1, 19]]})
    assert record(scenario).positions[-1, 0] == pytest.approx([8.5, 3.5], abs=1.5)
    assert set(events(record(scenario.replace({"prey.count": 2})), "hit")["other"]) == {2}


@pytest.mark.parametrize("strategy", ["evade", "trail"])
def test_a_large_body_flees(strategy):
    giant = PLAIN | {"radius": 0.9, "strategy": strategy, "health": 1e9} | at(5, 5)
    replay = record(stage(rooms(1), 4, giant=giant, hunter={"strategy": "flow", "speed": 2} | at(0, 0)))
    assert len(events(replay, "hit")) == 0
    assert np.linalg.norm(replay.positions[-1, 0] - replay.positions[0, 0]) > 3


@pytest.mark.parametrize("radius", [0.9, 1.2])
def test_a_views_distances_go_round(radius):
    costs = []

    def measure(view):
        x, y = view.positions[0].astype(int)
        costs.append(view.distances([[17.5, 3.5]])[y, x])
        return toward(view)

    record(journey(rooms(1), radius, "measure"), measure=measure)
    assert costs[0] > 25
    assert np.isfinite(costs).all()


@pytest.mark.parametrize("radius", [0.9, 1.2])
def test_a_learners_route_goes_round(radius):
    env = sw.rl.parallel_env(journey(rooms(1), radius, "hold"), squads="giant", record=True)
    list(steps(env, 0))
    assert env.match.metrics["reason"] == "arrivals"
    assert crossing(env.match.replay) > 14


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("radius", [0.8, 1, 1.3])
def test_a_jostling_crowd_never_overlaps_a_wall(radius, seed):
    grid = sw.Grid(np.random.default_rng(seed).random((30, 30)) > 0.03)
    herd = {"radius": radius, "count": 12, "speed": 20, "wander.weight": 2, "jump": 3}
    assert not touches_wall(record(stage(grid, 5, herd=herd), seed), radius)


def test_a_large_body_spawns_beside_a_cell_that_is_too_near_a_wall():
    replay = record(stage(field(9, 9), 0.1, giant=DUMMY | {"radius": 1.2, "spawn": [[8, 0]]}))
    assert replay.positions[0, 0].astype(int).tolist() == [7, 1]


def test_a_spawn_without_room_opens_and_is_refused_at_play_unless_the_body_never_moves(tmp_path):
    stage("....../......", 0.1, giant={"radius": 1.2}).save(tmp_path / "tight.toml")
    scenario = sw.Scenario.load(tmp_path / "tight.toml")
    with pytest.raises(ValueError, match=r"giant\.spawn has no room .* 3 by 3 cells"):
        sw.play(scenario, seed=0)
    assert sw.play(scenario.replace({"giant.speed": 0}), seed=0).metrics["giant.survivors"] == 1


def test_a_large_bodys_scent_is_not_shown():
    match = sw.Match(journey(rooms(1), 1.2, "diffusion"), seed=0, record=True)
    match.step(5)
    with pytest.raises(ValueError, match="no scent"):
        match.replay.field("giant", 3)
    with pytest.raises(ValueError, match=r"radius is over 0\.75"):
        match.field("giant")
