"""Users' rules: each member of the world in a match that can be checked by hand, interpreted and compiled."""

import copy
import pickle

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, field, going, stage, timeless

STILL = DUMMY | {"health": 20}
ROOM = stage(
    field(10, 6),
    1,
    red=STILL | {"count": 2, "spawn": [[1, 1], [2, 4]]},
    blue=STILL | {"spawn": [[8, 1]]},
    coins=STILL | {"count": 2, "neutral": True, "solid": False, "spawn": [[1, 2], [8, 4]]},
).replace(
    {"zones.left": {"area": [0, 0, 2, 6]}, "layers.ink": {}, "layers.smoke": {"rate": 0.25, "decay": 0.5}}
)
# Rooms of 5 x 5 cells, with a wall between them that has a shut door at the top and a gap at the bottom.
DOOR = "/".join(["....." + "#" + "....."] * 4 + ["..........."])
both_ways = pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])


def everything(world, heal=5.0):
    """Each tick tries other members, and notes what it read in the state."""
    if world.tick == 0:
        world.state[0, 1:] = [
            len(world.ids()),
            world.ids("blue")[0],
            len(world.near((1.5, 1.5), 0.8)),
            world.near(world.positions[0], 0.8, "coins")[0],
            len(world.inside("left")),
            world.radii[0] + world.squads[4] + world.velocities[0, 0] + world.grid.width,
        ]
        world.health[0] += heal
        world.health[3] = 0
        world.positions[1] = (-7.0, 2.5)
        world.layer("smoke")[3, 5] = 8
    if world.tick == 1:
        for column, value in enumerate([one * 1.0 for one in world.state[0, 1:]]):
            world.layer("ink")[0, column] = value
        world.damage(2, 8, 0)
        world.add_score("red", 2.5)
        world.set_cells(np.array([[8, 1]]), False)
        world.set_cells("left", True, 3.0)
    if world.tick == 2:
        world.damage(1, 50, 2)
        world.revive(3, (5.5, 5.5))
        world.draw_line(world.positions[:2] * world.random())
    if world.tick == 4 and world.time == 4 / 30:
        world.end("blue")


@both_ways
def test_each_member_of_the_world(compiled, tmp_path):
    rules = sw.rules(everything, state=7, compiled=compiled)
    result = sw.play(ROOM.replace({"rules.heal": 7}), rules=rules, record=True)
    result.replay.save(tmp_path / "replay.npz")
    replay, metrics = sw.Replay.load(tmp_path / "replay.npz"), result.metrics
    assert replay.layer("ink", 2)[0, :6] == pytest.approx([5, 2, 2, 3, 2, 12.3])
    np.testing.assert_equal(replay.health[[1, 3]], [[27, 20, 20, np.nan, 20], [27, np.nan, 12, 20, 20]])
    assert replay.positions[1, 1] == pytest.approx((0.3, 2.5), abs=0.21)
    assert replay.positions[3, 3].tolist() == [5.5, 5.5]
    assert replay.layer("smoke", 1)[2:5, 5].tolist() == [1, 0, 1]
    before, after = replay.grid_at(1), replay.grid_at(2)
    assert (before == ROOM.grid, after.passable[1, 8], after.cost[5, 1]) == (True, False, 3)
    assert after.passable[tuple(replay.positions[2, 2].astype(int)[::-1])]
    assert replay.scores["red"].tolist() == [0, 0, 2.5, 2.5, 2.5, 2.5]
    wanted = {"winner": "blue", "reason": "rules", "ticks": 5, "score.red": 2.5, "red.damage_dealt": 8}
    assert {name: metrics[name] for name in wanted} == wanted
    kills = replay.events[replay.events["kind"] == "kill"]
    assert kills[["agent", "other"]].to_numpy().tolist() == [[-1, 3], [2, 1]]
    plain = sw.play(ROOM.replace({"rules.heal": 7}), rules=sw.rules(everything, state=7))
    assert timeless(plain.metrics) == timeless(metrics)


def vampires(world):
    """A hit heals the attacker, an action sets the speed, and the mark counts the hits."""
    for i in range(len(world.hits.victims)):
        world.health[world.hits.attackers[i]] += world.hits.damage[i]
        world.state[world.hits.attackers[i], 0] += 1
    world.speeds[0] = world.actions[0]
    world.add_score("red", world.state[0, 0] - world.score("red"))


def asking(view):
    view.act(6.0 + view.score("red") - view.marks[0])
    return view.toward(view.enemies.positions[0]) + 0 * len(view.zone("left")) * view.layer("ink")[0, 0]


@both_ways
def test_hits_actions_speeds_and_marks(compiled):
    biter = {"red.strategy": "asking", "red.count": 1, "red.melee.damage": 4, "red.melee.windup": 0}
    scenario = ROOM.replace(biter | {"red.spawn": [[1, 1]], "time_limit": 2})
    rules = sw.rules(vampires, state=1, compiled=compiled)
    result = sw.play(
        scenario, rules=rules, strategies={"asking": sw.strategy(asking, compiled=compiled)}, record=True
    )
    hits = result.metrics["score.red"]
    assert hits >= 2
    assert result.replay.health[-1, :2].tolist() == [20 + 4 * hits, 20 - 4 * hits]
    assert np.diff(result.replay.positions[5:15, 0, 0]) == pytest.approx(6 / 30, abs=1e-4)
    assert (result.metrics["winner"], result.metrics["reason"]) == ("red", "score")


def test_the_dead_respawn_and_keep_their_team_in_the_match(tmp_path):
    def smite(world):
        world.health[2] *= world.tick != 3

    result = sw.play(ROOM.replace({"blue.respawn": 0.5}), rules=smite, record=True)
    assert result.metrics["outcome"] == "timeout"
    assert np.flatnonzero(np.isnan(result.replay.health[:, 2])).tolist() == list(range(4, 19))
    assert sw.play(ROOM, rules=smite).metrics["winner"] == "red"
    assert len(sw.plot.trajectories(result, squads="blue").collections[1].get_segments()) == 2


def test_neutrals_are_attacked_only_by_order_and_may_be_a_goal():
    def smash(view):
        view.attack(view.neutrals.ids[0] if len(view.neutrals.ids) else -1)
        return view.toward(view.goals[0]) if len(view.goals) else np.zeros((1, 2))

    scenario = stage(
        field(9, 3),
        6,
        red={"strategy": "flow", "goal": "crate", "spawn": [[0, 1]]},
        blue=DUMMY | {"spawn": [[0, 0]], "enter": 5.9},
        crate=STILL | {"neutral": True, "spawn": [[8, 1]]},
    )
    calm = sw.play(scenario, record=True)
    assert (calm.metrics["crate.survivors"], calm.replay.positions[150, 0, 0] > 7) == (1, True)
    ordered = sw.play(scenario.replace({"red.strategy": "smash"}), strategies={"smash": smash})
    assert (ordered.metrics["crate.survivors"], ordered.metrics["outcome"]) == (0, "timeout")


def door(world, opens=10):
    if world.tick == opens:
        world.set_cells("door")
    if world.tick == opens + 200:
        world.set_cells("door", passable=False)


def two_rooms(strategy, **changes):
    hunter = PLAIN | {"strategy": strategy, "spawn": [[4, 0]], "melee.damage": 1}
    scenario = stage(DOOR, 8, hunter=hunter, prey=DUMMY | {"spawn": [[6, 0]]})
    return scenario.replace({"zones.door": {"area": [5, 0, 1, 1]}} | changes)


@pytest.mark.parametrize("fog", [False, True])
@pytest.mark.parametrize(
    "strategy", ["astar", "diffusion", "flow", "leader", "net", "focus", "kite", "lookahead"]
)
def test_every_hunter_takes_a_door_that_opens_and_no_other_match_sees_it(strategy, fog):
    scenario = two_rooms(strategy, fog=fog)
    before = sw.play(scenario).metrics
    opened = sw.play(scenario, rules=door).metrics
    assert opened["hunter.first_contact"] < 2 < np.nan_to_num(before["hunter.first_contact"], nan=8)
    assert timeless(sw.play(scenario).metrics) == timeless(before)


def test_copies_pickles_and_replays_carry_the_changed_map():
    match = sw.Match(two_rooms("diffusion"), rules=door, record=True)
    match.step(20)
    twins = [copy.copy(match), pickle.loads(pickle.dumps(match))]
    assert all(twin.grid.passable[0, 5] for twin in twins)
    for one in (match, *twins):
        one.step(195)
    assert {twin.metrics["state_hash"] for twin in twins} == {match.metrics["state_hash"]}
    assert not match.grid.passable[0, 5]
    np.testing.assert_array_equal(match.replay.field("hunter", -1).values, match.field("hunter").values)


@pytest.mark.slow
def test_hashes_are_the_same_on_threads_and_processes_and_a_folder_needs_its_rules(tmp_path):
    def hashes(rules, **options):
        results = sw.sweep(
            two_rooms("astar"), {"rules.opens": [5, 40]}, repeats=3, rules=rules, progress=False, **options
        )
        assert results.replay(0).grid_at(30).passable[0, 5]
        return list(results.table["state_hash"])

    assert (
        hashes(door, workers=1, out=tmp_path)
        == hashes(door, workers=2)
        == hashes(sw.rules(door, compiled=True))
    )
    with pytest.raises(ValueError, match="rules' function has changed"):
        hashes(sw.rules(door, every=5), out=tmp_path)
    with pytest.raises(ValueError, match="rules=function"):
        sw.sweep(two_rooms("astar"), {"rules.opens": [5, 40]}, repeats=3, out=tmp_path)
    with pytest.raises(ValueError, match="rules=function"):
        sw.Results.load(tmp_path).replay(0)


def test_a_scenario_made_for_rules_refuses_to_play_without_them(tmp_path):
    two_rooms("flow", **{"rules.opens": 3}).save(tmp_path / "game.toml")
    ROOM.save(tmp_path / "layers.toml")
    assert sw.Scenario.load(tmp_path / "layers.toml") == ROOM
    for name in ("game.toml", "layers.toml"):
        with pytest.raises(ValueError, match="made for rules"):
            sw.play(tmp_path / name)
    with pytest.raises(ValueError, match=r'did you mean "rules\.opens"'):
        sw.play(two_rooms("flow", **{"rules.open": 3}), rules=door)


def faulty(world, fault=0):
    world.health[0] += 1
    world.add_score("red", 1)
    if world.tick < 2:
        return
    if fault == 0:
        world.positions[1, 0] = np.nan
    elif fault == 1:
        world.ids("rde")
    elif fault == 2:
        world.damage(5, 1)
    elif fault == 3:
        world.layer("ink")[0, 0] = np.inf
    elif fault == 4:
        world.set_cells(np.array([[10, 0]]))
    elif fault == 5:
        world.speeds[0] = -1
    elif fault == 6:
        world.add_score("coins", 1)
    else:
        world.health[9] = 1


FAULTS = [
    r"positions\[1, 0\] is nan",
    'did you mean "red"',
    "id must be",
    "ink",
    "on the map",
    "speeds",
    "team",
    "out of bounds",
]


@both_ways
@pytest.mark.parametrize(("fault", "message"), list(enumerate(FAULTS)))
def test_a_fault_is_refused_with_its_place_and_changes_nothing(fault, message, compiled):
    match = sw.Match(ROOM.replace({"rules.fault": fault}), seed=4, rules=sw.rules(faulty, compiled=compiled))
    for _ in range(2):
        with pytest.raises((ValueError, IndexError), match=message) as caught:
            match.step(5)
        assert "in the rules, with seed 4, at tick 2" in caught.value.__notes__
        assert any("test_world.py" in note for note in caught.value.__notes__) or not compiled
        assert (match.health[0], match.metrics["score.red"], match.grid) == (22, 2, ROOM.grid)


def test_under_fog_an_unseen_enemy_does_not_show_in_marks_or_neutrals():
    def thief(world):
        world.state[:, 0] = world.positions[:, 0]
        for coin in world.near(world.positions[1], 0.5, "coins"):
            world.health[coin] = 0

    def seen(enemy_speed):
        views = []

        def spy(view):
            crowds = view.enemies, view.neutrals
            views.append(
                [getattr(one, name).tolist() for one in crowds for name in ("ids", "marks", "positions")]
            )
            return np.array([[-1.0, 0]])

        scenario = stage(
            field(30, 1),
            6,
            spy=STILL | {"strategy": "spy", "vision": 3, "speed": 9, "spawn": [[16, 0]]},
            thief=STILL | {"strategy": "left", "speed": enemy_speed, "spawn": [[29, 0]]},
            coins=STILL | {"neutral": True, "solid": False, "spawn": [[18, 0]]},
        ).replace({"fog": True})
        strategies = {"spy": spy, "left": going(-1, 0)}
        result = sw.play(scenario, rules=sw.rules(thief, state=1), strategies=strategies, record=True)
        return (
            views,
            result.metrics["coins.survivors"],
            result.replay.knowledge("spy", -1).positions[2].tolist(),
        )

    (one, left, remembered), (other, none, still_remembered) = seen(0), seen(3)
    assert (left, none, one[-1][3]) == (1, 0, [2])
    assert one == other
    assert remembered == still_remembered == pytest.approx([18.5, 0.5], abs=0.2)


def test_learners_see_neutrals_and_the_changed_map_and_are_rewarded_by_the_score():
    def pay(world):
        world.add_score("red", 1)
        world.set_cells([(2, 1)], passable=world.tick < 3)

    env = sw.rl.vector_env(ROOM, squads=["red"], rules=pay)
    first, _ = env.reset(seed=0)
    for _ in range(6):
        later, rewards, *_ = env.step(np.zeros(env.action_space.shape, np.float32))
    assert (rewards > 0).all()
    assert np.count_nonzero(first[0] != later[0]) > 1
    without = sw.rl.vector_env(ROOM.replace({"squads.coins": None}), squads=["red"], rules=pay)
    assert without.single_observation_space.shape[0] < first.shape[1]


def test_removing_a_parameter_that_no_rules_have_changes_nothing():
    duel = sw.Scenario.load("duel")
    assert duel.replace({"rules.heal": None}) == duel


@pytest.mark.parametrize("health", [0, 1])
def test_an_attack_on_an_unseen_neutral_does_not_tell_whether_it_is_dead(health):
    def harm(world):
        world.health[1] = health

    def probe(view):
        view.attack(1 if view.tick > 2 else -1)
        return np.zeros((1, 2))

    spy = STILL | {"strategy": "probe", "vision": 3, "spawn": [[0, 0]]}
    scenario = stage(field(30, 1), 1, spy=spy, coin=STILL | {"neutral": True, "spawn": [[29, 0]]})
    with pytest.raises(ValueError, match="attack"):
        sw.play(scenario.replace({"fog": True}), strategies={"probe": probe}, rules=harm)
