"""Movement, combat, outcomes and metrics."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, at, events, field, going, overlaps_terrain, record, stage

RUNNER = PLAIN | {"strategy": "go"}
GUNNER = {"unit": "gunner", "strategy": "hold"}


@pytest.mark.parametrize(("seconds", "ticks"), [(1, 30), (0.1, 3), (0, 0), (7.3, 219)])
def test_the_time_limit_is_a_whole_number_of_ticks(seconds, ticks):
    metrics = sw.play(stage("city", seconds, a=DUMMY, b=DUMMY)).metrics
    assert (metrics["ticks"], metrics["outcome"], metrics["winner"]) == (ticks, "timeout", None)


@pytest.mark.parametrize(
    ("direction", "cost", "speed"), [(1, 1, 3), (1e300, 1, 3), (0.5, 1, 1.5), (1, 2, 1.5)]
)
def test_speed_follows_the_direction_and_the_ground(direction, cost, speed):
    grid = sw.Grid(np.ones((1, 20)), cost=np.full((1, 20), cost))
    path = record(stage(grid, 2, a=RUNNER | at(0, 0)), go=going(direction, 0)).positions[:, 0]
    assert path[-1] - path[0] == pytest.approx([2 * speed, 0], abs=1e-4)


def test_an_agent_slides_along_a_wall():
    path = record(stage(field(20, 1), 2, a=RUNNER | at(0, 0)), go=going(3, 4)).positions[:, 0]
    assert path[-1, 0] - path[0, 0] == pytest.approx(2 * 3 * 0.6, abs=1e-4)
    assert path[-1, 1] == pytest.approx(0.7, abs=0.01)


def test_an_agent_caught_on_a_corner_slides_into_the_gap():
    def drift_then_run(view):
        return [[0, 1]] if view.positions[0, 1] < 1.9 and view.tick < 6 else [[1, 0]]

    scenario = stage("...#.../......./...#...", 3, a=RUNNER | at(0, 1))
    path = record(scenario, go=drift_then_run).positions[:, 0]
    assert path[10, 1] > 1.75
    assert path[-1, 0] > 6


@pytest.mark.parametrize("speed", [3, 14, 240])
@pytest.mark.parametrize("radius", [0.05, 0.3, 0.45])
def test_nobody_enters_or_passes_a_wall_at_any_speed(speed, radius):
    rooms = "...#.../...#.../..#..../.#...../#......"
    scenario = stage(rooms, 20, a=RUNNER | at(0, 0) | {"count": 30, "speed": speed, "radius": radius})
    replay = record(scenario, go=lambda view: view.rng.normal(1, 3, (30, 2)))
    assert not overlaps_terrain(replay, radius)
    x, y = np.floor(replay.positions).reshape(-1, 2).T
    assert (x + y).max() == 3
    assert x.max() == 2


# Eight shots leave, 20 ticks apart. The slower they fly, the more are still in the air after 150 ticks.
@pytest.mark.parametrize(("speed", "hits"), [(2, 4), (12, 7), (3000, 8)])
@pytest.mark.parametrize(("row", "hurt"), [(".......", True), ("...~...", True), ("...#...", False)])
def test_walls_stop_shots_and_chasms_do_not(row, hurt, speed, hits):
    scenario = stage(row, 5, a=GUNNER | at(0, 0) | {"shot.speed": speed}, b=DUMMY | at(6, 0))
    assert sw.play(scenario).metrics["a.damage_dealt"] == (hits * scenario["a.shot.damage"] if hurt else 0)


@pytest.mark.parametrize("speed", [12, 3000])
def test_a_shot_that_misses_stops_at_the_wall(speed):
    grid = sw.Grid.from_text("........#..\n" * 9)
    shooter = GUNNER | at(0, 4) | {"shot.speed": speed, "pursuit.weight": 2, "sight": 30}
    scenario = stage(
        grid,
        8,
        a=shooter,
        b=RUNNER | at(7, 4) | {"health": 1e9},
        c=DUMMY | at(9, 0, 2, 9) | {"count": 99, "team": "b"},
    )
    replay = record(scenario, go=lambda view: [[0, 1 if view.tick % 40 < 20 else -1]])
    assert len(events(replay, "shot")) > 5
    assert set(events(replay, "hit")["other"]) <= {1}


def test_two_shots_kill_a_swarmer():
    replay = record(stage(field(9, 1), a=GUNNER | at(0, 0), b={"strategy": "hold"} | at(4, 0)))
    assert list(np.diff(events(replay, "shot")["tick"])) == [20]
    assert list(events(replay, "hit")["damage"]) == [10, 10]
    assert list(replay.events.query("kind != 'aim'")["kind"].iloc[-2:]) == ["kill", "end"]
    assert replay.metrics["winner"] == "a"
    assert np.isnan(replay.positions[-1, 1]).all()


def test_a_gunner_stands_while_it_fires():
    scenario = stage(
        field(40, 3), 2, a=GUNNER | at(0, 0) | {"strategy": "go", "sight": 40}, b=DUMMY | at(39, 2)
    )
    moved = np.diff(record(scenario, go=going(1, 0)).positions[:21, 0, 0]) > 0
    assert list(moved) == [False] * 10 + [True] * 10


@pytest.mark.parametrize(("radius", "touches"), [(0.57, True), (0.53, False)])
def test_discs_touch_within_the_sum_of_their_radii(radius, touches):
    """Ghosts pass each other in rows whose middles are 1 apart, and can stray 0.05 from them."""
    body = RUNNER | {"radius": radius, "solid": False}
    scenario = stage("..../....", 1, a=body | at(0, 0), b=body | at(3, 1) | {"strategy": "back"})
    result = sw.play(scenario, strategies={"go": going(1, -0.1), "back": going(-1, 0.1)}, record=True)
    gap = np.linalg.norm(np.diff(result.replay.positions, axis=1), axis=2).min()
    assert (gap < 2 * radius) == touches
    assert np.isnan(result.metrics["a.first_contact"]) != touches


def test_strikes_wind_up_for_0_to_9_ticks_and_rest_for_15():
    scenario = stage(
        "..", 100, a={"strategy": "hold", "radius": 1, "speed": 0} | at(0, 0), b=DUMMY | at(0, 0)
    )
    assert set(np.diff(events(record(scenario), "hit")["tick"])) == set(range(15, 25))


def test_only_one_hit_counts_while_invulnerable():
    mob = {"strategy": "hold", "radius": 1, "speed": 0, "count": 30} | at(0, 0)
    hits = events(record(stage("..", a=mob, b=GUNNER | at(0, 0) | {"shot.damage": 0})), "hit")
    assert list(hits["damage"]) == [10] * 10
    assert np.diff(hits["tick"]).min() == 11


def test_damage_lands_together_and_overkill_counts_for_nobody():
    fighter = {"strategy": "hold", "radius": 1, "speed": 0, "melee.windup": 0, "melee.damage": 500} | at(0, 0)
    metrics = sw.play(stage("..", a=fighter, b=fighter)).metrics
    assert (metrics["outcome"], metrics["winner"], metrics["ticks"]) == ("draw", None, 1)
    assert metrics["a.damage_dealt"] == metrics["b.damage_dealt"] == 20


def test_the_last_of_three_teams_wins_and_allies_do_no_harm():
    squad = {"strategy": "flow", "count": 3}
    scenario = stage(
        "yard", 180, a=squad | {"team": "big", "count": 20}, b=squad | {"team": "big"}, c=squad, d=squad
    )
    replay = record(scenario)
    team, hits = replay.agents["team"].to_numpy(), events(replay, "hit")
    assert replay.metrics["winner"] == "big"
    assert (team[hits["agent"]] != team[hits["other"]]).all()


def test_an_empty_squad_loses_at_once_and_a_lone_team_plays_on():
    assert sw.play(stage("city", 1, a=DUMMY, b=DUMMY | {"count": 0})).metrics["winner"] == "a"
    assert sw.play(stage("city", 1, a={"strategy": "diffusion"})).metrics["outcome"] == "timeout"


@pytest.mark.parametrize("name", ["hunt", "duel"])
def test_metrics_agree_with_the_recording(name):
    scenario = sw.Scenario.load(name)
    replay, squad = record(scenario, 3), scenario.squads[0]
    ours, theirs, metrics = replay.positions[:, :8], replay.positions[:, 8:], replay.metrics

    offsets = ours[:, None].astype(float) - theirs[:, :, None]
    distances = np.linalg.norm(offsets, axis=-1)
    near = (distances < 10) & (np.arange(len(distances)) % 5 == 0)[:, None, None]
    sums = np.where(near[..., None], offsets / np.maximum(distances[..., None], 1e-6), 0).sum(axis=2)
    counted = near.sum(axis=2) >= 2
    encirclement = 1 - np.linalg.norm(sums[counted], axis=-1) / near.sum(axis=2)[counted]
    assert metrics[f"{squad}.encirclement"] == pytest.approx(encirclement.mean(), abs=1e-4)

    visits = {(*np.floor(ours[t, i]), i) for t, i in np.argwhere(~np.isnan(ours[..., 0]))}
    visitors = np.unique([visit[:2] for visit in visits], axis=0, return_counts=True)[1]
    assert metrics[f"{squad}.route_overlap"] == pytest.approx(np.mean(visitors >= 2))

    touching = np.flatnonzero((distances < 0.7001).any(axis=(1, 2)))
    first = touching[0] / 30 if len(touching) else np.nan
    assert metrics[f"{squad}.first_contact"] == pytest.approx(first, nan_ok=True)
    assert metrics[f"{squad}.survivors"] == np.count_nonzero(~np.isnan(ours[-1, :, 0]))
    assert metrics[f"{squad}.damage_dealt"] == pytest.approx(events(replay, "hit", squad)["damage"].sum())


def test_planner_work_is_counted_for_the_strategy_that_does_it():
    metrics = sw.play("duel").metrics
    assert metrics["blue.cells_updated"] == 48 * 36 * 4 * metrics["ticks"]
    assert metrics["red.cells_updated"] == metrics["blue.nodes_expanded"] == 0
    assert metrics["red.planner_seconds"] > 0
    for strategy in ("astar", "flow"):  # one search, which expands each cell of a corridor but the last
        corridor = stage("." * 25, 0.1, a=PLAIN | {"strategy": strategy} | at(0, 0), b=DUMMY | at(24, 0))
        assert sw.play(corridor).metrics["a.nodes_expanded"] == 24
