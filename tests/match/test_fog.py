import copy
import pickle

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.match import run_batch
from swarmai._simulation.scenario.schema import STRATEGIES

HUNTERS = [name for name in STRATEGIES if name not in ("hold", "evade", "trail")]
CORRIDOR = sw.Grid(np.ones((1, 31), bool))
BODY = {"radius": 0.45, "melee.damage": 0}


def at(x, y=0):
    return [x, y, 1, 1]


def make(squads, grid=CORRIDOR, **top):
    return sw.Scenario({"map": grid, "time_limit": 10, "fog": True, "squads": squads} | top)


def ages(scenario, team, tick=0):
    return sw.play(scenario, record=True).replay.knowledge(team, tick).ages.tolist()


def sees(scenario):
    return ages(scenario.replace({"time_limit": 0}), "red")[-1] == 0


def test_a_team_sees_as_far_as_its_vision_and_not_through_walls():
    pair = make({"red": BODY | {"spawn": at(0)}, "blue": BODY | {"spawn": at(8)}})
    assert sees(pair)
    assert not sees(pair.replace({"red.sight": 7}))
    assert sees(pair.replace({"red.sight": 7, "red.vision": 9}))
    assert not sees(pair.replace({"red.vision": 7}))
    floor = np.arange(31)[None] != 4
    assert not sees(pair.replace({"map": sw.Grid(floor)}))
    assert sees(pair.replace({"map": sw.Grid(floor, transparent=np.ones_like(floor))}))


def test_the_blind_still_feel_what_they_touch():
    pair = make({"red": {"spawn": at(3), "vision": 0, "radius": 0.45}, "blue": BODY | {"spawn": at(3)}})
    assert sw.play(pair).metrics["winner"] == "red"


def test_a_shooter_fires_at_what_a_team_mate_sees():
    squads = {
        "red": BODY | {"spawn": at(0), "vision": 2, "shot.damage": 20},
        "scout": BODY | {"team": "red", "spawn": at(12), "vision": 5},
        "blue": BODY | {"spawn": at(8)},
    }
    assert sw.play(make(squads)).metrics["winner"] == "red"
    assert sw.play(make(squads).replace({"scout.vision": 3})).metrics["red.damage_dealt"] == 0


def leaving():
    squads = {
        "red": BODY | {"spawn": at(0), "vision": 6},
        "blue": BODY | {"spawn": at(3), "strategy": "flow", "engage": 0, "goal": "post"},
        "post": BODY | {"team": "blue", "spawn": at(30)},
    }
    return make(squads)


def test_a_team_remembers_where_it_last_saw_an_enemy():
    seen = []

    def watch(view):
        seen.append((view.enemies.ids.tolist(), view.enemies.positions.copy()))
        return np.zeros((1, 2))

    replay = sw.play(
        leaving().replace({"red.strategy": "watch"}), record=True, strategies={"watch": watch}
    ).replay
    known = replay.knowledge("red", 120)
    assert known.positions[1, 0] == pytest.approx(6.45, abs=0.11)
    assert known.ages[1] == pytest.approx(3, abs=0.1)
    assert np.isnan([known.ages[2], *known.positions[2]]).all()
    for frame, (ids, positions) in enumerate(seen):
        assert ids == [1]
        assert (positions[0] == replay.knowledge("red", frame).positions[1]).all()


@pytest.mark.parametrize("volley", [0, 0.6])
def test_nobody_fires_at_an_enemy_that_has_left_sight(volley):
    arms = {"red.shot.damage": 1e-3, "red.shot.reload": 0, "red.sight": 30, "red.shot.volley": volley}
    replay = sw.play(leaving().replace(arms | {"red.target.interval": 5}), record=True).replay
    shots = replay.events.query("kind == 'shot'")["tick"]
    assert len(shots) > 0
    assert all(replay.knowledge("red", tick - 1).ages[1] == 0 for tick in shots)


def hiding(name, **subject):
    """The hidden squad's name picks its random streams, and so where it starts and goes."""
    # It ignores what it knows, or else it would betray what its hidden team mate sees.
    decoy = {"strategy": "flow", "goal": "exit", "engage": 0, "melee.damage": 0}
    squads = {
        "subject": {"count": 3, "spawn": "top-left", "vision": 5} | subject,
        "decoy": decoy | {"team": "enemy", "spawn": "top-left", "health": 60, "speed": 2},
        name: {"team": "enemy", "unit": "runner", "strategy": "evade", "wander.weight": 1},
    }
    zones = {"exit": {"area": "bottom-right", "team": "subject", "hold": 100}}
    return make(squads, "city", time_limit=20, zones=zones)


def until_seen(replay):
    """The first frame in which the last agent is seen, or the number of frames."""
    rows = replay._recording.sightings
    ticks = rows["tick"][(rows["team"] == 0) & (rows["agent"] == replay.positions.shape[1] - 1)]
    return int(ticks.min(initial=replay.ticks + 1))


@pytest.mark.parametrize("goal", [None, "exit", "hidden"])
@pytest.mark.parametrize(
    "unit", ["swarmer", *(pytest.param(unit, marks=pytest.mark.slow) for unit in ("goblin", "archer"))]
)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_moving_an_enemy_that_was_never_seen_changes_nothing(strategy, unit, goal):
    compared = 0
    for seed in range(3):
        first, second = (
            sw.play(
                hiding(name, strategy=strategy, unit=unit).replace(
                    {"subject.goal": name if goal == "hidden" else goal}
                ),
                seed=seed,
                record=True,
            ).replay
            for name in ("here", "there")
        )
        frames = min(until_seen(first), until_seen(second)) + 1  # a team acts on the frame before
        assert (first.positions[0, -1] != second.positions[0, -1]).any()
        np.testing.assert_array_equal(first.positions[:frames, :3], second.positions[:frames, :3])
        np.testing.assert_array_equal(first.states[: frames - 1, :3], second.states[: frames - 1, :3])
        compared += frames
    assert compared > 200


def test_nor_does_it_change_what_a_users_strategy_is_given():
    def views(name):
        given = []

        @sw.strategy
        def seek(view):
            arrays = view.goals, view.enemies.ids, view.enemies.positions, view.enemies.ages
            given.append([array.tobytes() for array in arrays])
            return view.toward(view.goals[0]) if len(view.goals) else np.zeros_like(view.positions)

        replay = sw.play(hiding(name, strategy="seek"), record=True, strategies={"seek": seek}).replay
        return given[: until_seen(replay)]

    pairs = list(zip(views("here"), views("there"), strict=False))
    assert len(pairs) > 100
    assert all(first == second for first, second in pairs)


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "hold"])
def test_without_fog_it_does(strategy):
    def paths(name, seed):
        clear = hiding(name, strategy=strategy).replace(
            {"fog": False, "decoy.count": 0, f"{name}.spawn": [0, 0, 12, 12]}
        )
        return sw.play(clear, seed=seed, record=True).replay.positions[:60, :3]

    assert any(not np.array_equal(paths("here", seed), paths("there", seed)) for seed in range(3))


@pytest.mark.parametrize("strategy", HUNTERS)
@pytest.mark.parametrize("grid", ["city", "maze", "gorge"])
def test_every_hunter_finds_an_enemy_that_keeps_still(strategy, grid):
    squads = {
        "red": {"count": 3, "strategy": strategy, "spawn": "top-left", "vision": 6},
        "blue": {"melee.damage": 0, "speed": 0},
    }
    assert (run_batch(make(squads, grid, time_limit=600), range(3))["winner"] == 0).all()


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_lone_seeker_does_not_go_round_a_maze_and_leave_out_its_dead_ends(strategy):
    changes = {"seekers.count": 1, "seekers.strategy": strategy, "hiders.strategy": "hold", "time_limit": 900}
    for grid in ("maze", sw.maps.suite()["maze-0-0"], sw.maps.suite()["maze-0-1"]):
        hide = sw.Scenario.load("hide").replace(changes | {"map": grid})
        assert not run_batch(hide, range(5))["hiders.survivors"].any()


def test_the_search_begins_where_the_enemy_spawns():
    squads = {"red": {"strategy": "flow", "spawn": at(15), "vision": 2}, "blue": BODY | {"spawn": at(30)}}
    for x, way in ((30, 1), (0, -1)):
        match = sw.Match(make(squads).replace({"blue.spawn": at(x), "blue.enter": 1}))
        match.step(30)
        assert not match.velocities[0].any()
        match.step(60)
        assert way * (match.positions[0, 0] - 15.5) > 4.5


def test_searchers_that_start_together_part():
    squads = {
        "red": {"count": 2, "strategy": "flow", "spawn": [14, 0, 3, 1], "vision": 2},
        "blue": BODY | {"spawn": "anywhere", "speed": 0},
    }
    match = sw.Match(make(squads), seed=0)  # on which blue is far from both
    match.step(90)
    assert np.ptp(match.positions[:2, 0]) > 10


def test_a_place_to_search_stays_until_it_is_seen():
    def watch(view):
        places.append(view.goals.tolist())
        return np.array([[0, (-1) ** (view.tick // 20)]])

    places = []
    squads = {
        "red": {"strategy": "watch", "spawn": [15, 15, 1, 1], "vision": 2},
        "blue": BODY | {"spawn": [0, 0, 3, 31], "speed": 0},
    }
    sw.play(make(squads, sw.Grid(np.ones((31, 31), bool)), time_limit=5), strategies={"watch": watch})
    assert len(places[0]) == 1
    assert places == places[:1] * 150


def test_the_search_passes_over_places_that_it_cannot_reach():
    floor = np.arange(31)[None] != 4
    squads = {
        "red": {"strategy": "flow", "spawn": at(6), "vision": 2},
        "walled": BODY | {"team": "blue", "spawn": at(0), "speed": 0},
        "blue": BODY | {"spawn": [20, 0, 11, 1]},
    }
    assert sw.play(make(squads, sw.Grid(floor), time_limit=20)).metrics["blue.survivors"] == 0


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_copy_remembers_and_searches_as_the_match_does(strategy):
    match = sw.Match(hiding("here", strategy=strategy))
    match.step(205)
    twins = [copy.copy(match), pickle.loads(pickle.dumps(match))]
    for one in (match, *twins):
        one.step(10**6)
    kept = ("ticks", "state_hash", "subject.nodes_expanded")
    assert len({tuple(one.metrics[key] for key in kept) for one in (match, *twins)}) == 1


def test_a_strategy_that_expects_an_enemy_is_told_of_the_fog():
    scenario = make({"red": {"strategy": "mine", "spawn": at(0)}, "blue": {"spawn": at(30)}})
    with pytest.raises(IndexError, match="may be under fog"):
        sw.play(scenario, strategies={"mine": lambda view: view.toward(view.enemies.positions[0])})
