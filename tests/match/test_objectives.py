"""Matches small enough to check by hand. A walker covers a tenth of a cell in a tick."""

import copy
import pickle

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.match import REASONS, run_batch
from swarmai._simulation.scenario.schema import STRATEGIES

MOVERS = [name for name in STRATEGIES if name != "hold"]
CORRIDOR = sw.Grid(np.ones((1, 21), bool))
# At this radius a body spawns within 0.05 of its cell's centre, and here it is moved no more than that.
WALKER = {"radius": 0.45, "speed": 3, "melee.damage": 0, "engage": 0, "strategy": "flow"}
KILLER = {"radius": 0.45, "melee.damage": 20, "melee.windup": 0}


def at(x, y=0):
    return [x, y, 1, 1]


def make(squads, grid=CORRIDOR, **top):
    return sw.Scenario({"map": grid, "time_limit": 10, "squads": squads} | top)


def ending(scenario, seed=0):
    metrics = sw.play(scenario, seed=seed).metrics
    return metrics["outcome"], metrics["winner"], metrics["reason"], metrics["ticks"]


def test_a_team_is_out_when_its_vital_squad_has_died():
    keep = {"team": "guards", "spawn": at(0), "melee.damage": 0}
    siege = make({"keep": keep, "guards": {"spawn": at(20)}, "raiders": KILLER | {"spawn": at(0)}})
    assert ending(siege.replace({"keep.vital": True})) == ("win", "raiders", "vital", 1)
    assert sw.play(siege).metrics["outcome"] == "timeout"


def test_a_vital_squad_lives_while_one_agent_does_and_an_empty_one_is_left_out():
    keep = {"team": "guards", "spawn": at(0), "melee.damage": 0, "vital": True, "count": 2}
    siege = make({"keep": keep, "guards": {"spawn": at(20)}, "raiders": KILLER | {"spawn": at(0)}})
    assert ending(siege) == ("win", "raiders", "vital", 1 + 15)  # the second strike follows a rest of 0.5 s
    assert ending(siege.replace({"keep.count": 0})) == ("timeout", None, "time", 300)


def test_two_vital_squads_that_die_together_draw():
    kings = {name: KILLER | {"spawn": at(9), "vital": True, "team": team} for name, team in ("aA", "bB")}
    assert ending(make(kings | {"A": {"spawn": at(0)}, "B": {"spawn": at(20)}})) == ("draw", None, "vital", 1)


def test_among_three_teams_one_that_is_out_neither_scores_nor_wins_on_time():
    squads = {
        "king": {"team": "a", "spawn": at(0), "vital": True, "melee.damage": 0},
        "a": {"spawn": at(10)},
        "b": KILLER | {"spawn": at(0)},
        "c": {"spawn": at(20)},
    }
    scenario = make(squads, zones={"hill": {"area": at(10), "hold": 1}}, timeout_winner="a")
    assert ending(scenario) == ("timeout", None, "time", 300)
    assert ending(scenario.replace({"king.vital": False})) == ("win", "a", "hold", 30)


def race(**zone):
    squads = {
        "red": WALKER | {"spawn": at(5), "goal": "flag"},
        "blue": WALKER | {"spawn": at(16), "goal": "flag"},
    }
    return make(squads, zones={"flag": {"area": at(10), "arrivals": 1} | zone})


def test_the_first_to_arrive_wins():
    *result, ticks = ending(race())
    assert result == ["win", "red", "arrivals"]
    assert ticks in (45, 46)  # 4.5 cells to the edge of the zone


@pytest.mark.parametrize("only", [{"team": "blue"}, {"squad": "blue"}])
def test_only_the_named_team_or_squad_scores(only):
    *result, ticks = ending(race(**only))
    assert result == ["win", "blue", "arrivals"]
    assert ticks in (55, 56)


def test_an_agent_arrives_once_and_still_counts_after_it_has_left():
    assert ending(race(arrivals=2))[2] == "time"
    squads = {
        "first": WALKER | {"team": "red", "spawn": at(9), "goal": "post"},
        "second": WALKER | {"team": "red", "spawn": at(2), "goal": "post"},
        "post": {"team": "red", "spawn": at(20)},
    }
    *result, ticks = ending(make(squads, zones={"gate": {"area": at(10), "arrivals": 2}}))
    assert result == ["win", "red", "arrivals"]
    assert ticks in (75, 76)


def test_a_zone_is_held_only_while_no_enemy_is_in_it_and_the_seconds_add_up():
    squads = {
        "red": {"spawn": at(10), "melee.damage": 0},
        "blue": WALKER | {"spawn": at(7), "goal": "post", "solid": False},
        "post": {"team": "blue", "spawn": at(20)},
    }
    hill = make(squads, zones={"hill": {"area": [9, 0, 3, 1], "hold": 2}})
    assert ending(hill.replace({"blue.count": 0})) == ("win", "red", "hold", 60)
    assert ending(hill) == ("win", "red", "hold", 60 + 30)  # blue takes a second to cross


def test_two_objectives_in_one_tick():
    zones = {"west": {"area": at(0), "hold": 1}, "east": {"area": at(20), "arrivals": 1}}
    both = make({"red": {"spawn": at(0)}, "blue": {"spawn": at(20), "enter": 1}}, zones=zones)
    assert ending(both) == ("draw", None, "arrivals", 30)
    one_team = both.replace({"blue.team": "red", "squads.green": {"spawn": at(10)}})
    assert ending(one_team) == ("win", "red", "arrivals", 30)
    last_tick = both.replace({"blue.spawn": at(10), "time_limit": 1, "timeout_winner": "blue"})
    assert ending(last_tick) == ("win", "red", "hold", 30)


def test_a_death_comes_before_a_zone_in_the_same_tick():
    squads = {
        "king": {"team": "red", "spawn": at(20), "vital": True, "melee.damage": 0},
        "red": {"spawn": at(0)},
        "blue": KILLER | {"spawn": at(20)},
    }
    scenario = make(squads, zones={"hill": {"area": at(0), "hold": 1 / 30}})
    assert ending(scenario) == ("win", "blue", "vital", 1)
    assert ending(scenario.replace({"king.vital": False})) == ("win", "red", "hold", 1)


def test_a_late_squad_is_off_the_map_until_its_time_and_keeps_its_team_in_the_match():
    match = sw.Match(make({"red": {"spawn": at(0)}, "blue": {"spawn": at(20), "enter": 2, "count": 3}}))
    match.step(59)
    assert not match.done
    assert np.isnan(match.positions[1:]).all()
    assert match.metrics["blue.survivors"] == 3
    match.step()
    assert (match.positions[1:, 0] > 20).all()
    assert match.health[1:].tolist() == [20] * 3


@pytest.mark.parametrize("strategy", MOVERS)
def test_a_late_squad_sets_out_as_promptly_as_any(strategy):
    early = race(team="red").replace({"red.strategy": strategy, "blue.speed": 0, "blue.spawn": at(20)})
    assert abs(ending(early.replace({"red.enter": 1.1}))[3] - 33 - ending(early)[3]) <= 1


@pytest.mark.parametrize("strategy", MOVERS)
@pytest.mark.parametrize("unit", ["swarmer", "warrior"])
def test_every_strategy_brings_its_whole_squad_to_a_zone(strategy, unit):
    squads = {
        "red": {"unit": unit, "count": 6, "strategy": strategy, "spawn": "top-left", "goal": "exit"},
        "blue": {"spawn": "bottom-left"},
    }
    zones = {"exit": {"area": [46, 0, 2, 2], "arrivals": 6}}
    assert ending(make(squads, "city", zones=zones, time_limit=60))[:3] == ("win", "red", "arrivals")


@pytest.mark.parametrize("strategy", MOVERS)
def test_every_strategy_follows_the_allies_that_are_its_goal(strategy):
    squads = {
        "red": {"count": 3, "strategy": strategy, "spawn": "top-left", "goal": "post"},
        "post": {"team": "red", "spawn": "top-right"},
        "blue": {"spawn": "bottom-left"},
    }
    match = sw.Match(make(squads, "city", time_limit=40))
    match.step(1200)
    assert np.linalg.norm(match.positions[:3] - match.positions[3], axis=1).max() < 4


HUNTERS = [name for name in MOVERS if name not in ("evade", "trail")]


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_hunter_passes_a_nearer_enemy_for_its_goal_and_then_turns_on_the_rest(strategy):
    prey = {"team": "prey", "melee.damage": 0}
    squads = {
        "hunter": KILLER | {"strategy": strategy, "spawn": at(6), "goal": "far"},
        "near": prey | {"spawn": at(2)},
        "far": prey | {"spawn": at(20)},
    }
    events = sw.play(make(squads, time_limit=30), record=True).replay.events
    assert events[events["kind"] == "kill"]["other"].tolist() == [2, 1]


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_hunter_fights_what_it_meets_on_the_way(strategy):
    squads = {
        "red": KILLER | {"strategy": strategy, "spawn": at(0), "goal": "exit"},
        "blue": {"spawn": at(9), "melee.damage": 0},
    }
    assert ending(make(squads, zones={"exit": {"area": at(20), "arrivals": 1}}))[1:3] == ("red", "survival")


@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_hunter_clears_the_zone_that_it_is_to_hold(strategy):
    squads = {
        "red": KILLER | {"strategy": strategy, "spawn": at(0), "goal": "hill"},
        "blue": {"spawn": at(14), "melee.damage": 0},
        "reserve": {"team": "blue", "spawn": at(20)},
    }
    zones = {"hill": {"area": [5, 0, 10, 1], "hold": 3}}
    assert ending(make(squads, zones=zones))[1:3] == ("red", "hold")


def test_an_evader_goes_the_long_way_round_a_guard():
    ring = np.ones((12, 21), bool)
    ring[1:-1, 1:-1] = False
    squads = {
        "runner": {"unit": "runner", "strategy": "evade", "spawn": at(0), "goal": "exit"},
        "guard": KILLER | {"spawn": at(10)},
    }
    scenario = make(squads, sw.Grid(ring), zones={"exit": {"area": at(20), "arrivals": 1}}, time_limit=30)
    assert ending(scenario)[1:3] == ("runner", "arrivals")
    assert ending(scenario.replace({"runner.strategy": "flow"}))[1:3] == ("guard", "survival")
    assert ending(scenario.replace({"map": CORRIDOR}))[1:3] == (None, "time")


def errand(grid, strategy, count, start="top-left", end="bottom-right"):
    runners = {"unit": "runner", "count": count, "strategy": strategy, "spawn": start, "goal": "exit"}
    zones = {"exit": {"area": end, "arrivals": count}}
    return make({"runners": runners, "absent": {"enter": 1000}}, grid, zones=zones, time_limit=60)


@pytest.mark.parametrize("strategy", ["evade", "trail"])
@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("end", ["bottom-left", "bottom-right"])
def test_an_evader_keeps_to_one_of_two_equal_ways_and_rests_in_its_zone(strategy, count, end):
    scenario = errand(sw.maps.suite()["maze-0-7"], strategy, count, end=end)
    assert (run_batch(scenario, range(4))["winner"] == 0).all()
    match = sw.Match(scenario.replace({"zones.exit.squad": "absent", "absent.count": count}))
    match.step(1200)
    arrived = match.positions[:count].copy()
    for _ in range(10):
        match.step(7)
        np.testing.assert_allclose(match.positions[:count], arrived, atol=0.01)


@pytest.mark.parametrize("strategy", ["evade", "trail"])
@pytest.mark.parametrize("costs", [[0.01] * 21, [1] * 10 + [30] * 2 + [1] * 9], ids=["cheap", "a bog"])
def test_an_evader_arrives_whatever_the_ground_costs(strategy, costs):
    grid = sw.Grid(CORRIDOR.passable, cost=np.array([costs], float))
    assert ending(errand(grid, strategy, 1, at(0), at(20)))[1:3] == ("runners", "arrivals")


def hill():
    side = {"count": 5, "strategy": "flow", "goal": "hill"}
    squads = {"red": side | {"spawn": "top-left"}, "blue": side | {"spawn": "bottom-right"}}
    squads |= {f"{team} reserve": {"team": team, "spawn": squad["spawn"]} for team, squad in squads.items()}
    return make(squads, "city", zones={"hill": {"area": "center", "hold": 2}}, time_limit=60)


@pytest.mark.slow
@pytest.mark.parametrize("fog", [False, True])
def test_a_mirrored_king_of_the_hill_is_even(fog):
    matches = run_batch(hill().replace({"fog": fog}), range(800))
    red, blue = ((matches["winner"] == team).sum() for team in (0, 1))
    assert (matches["reason"] == REASONS.index("hold")).mean() > 0.9
    assert abs(red - blue) < 3 * np.sqrt(red + blue)


def test_a_copy_goes_on_as_the_match_does():
    match = sw.Match(hill().replace({"blue.enter": 12, "zones.hill.hold": 15}))
    match.step(330)
    twins = [copy.copy(match), pickle.loads(pickle.dumps(match))]
    for one in (match, *twins):
        one.step(10**6)
    kept = ("reason", "ticks", "state_hash", "red.nodes_expanded")
    assert len({tuple(one.metrics[key] for key in kept) for one in (match, *twins)}) == 1
