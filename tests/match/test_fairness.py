"""No map shares its luck with another, and no side of a mirrored map is favoured."""

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.match import run_batch

MAZE = sw.Grid.load("maze")
EVEN = {"count": 3, "strategy": "flow"}


def test_every_stream_depends_on_the_content_of_the_map():
    def draws(grid):
        seen = []
        squads = {"one": {"strategy": "mine", "spawn": [0, 0, 3, 3]}}
        scenario = sw.Scenario({"map": grid, "time_limit": 0.03, "squads": squads})

        def mine(view):
            seen.extend([*view.positions[0], view.random(), view.rng.random()])
            return view.velocities

        sw.play(scenario, strategies={"mine": mine})
        return np.array(seen)

    floor = np.ones((9, 9), bool)
    walled = floor & (np.arange(9) < 8)
    assert (draws(sw.Grid(floor)) == draws(sw.Grid(floor, cost=np.ones((9, 9))))).all()
    for other in (sw.Grid(walled), sw.Grid(floor, cost=1 + ~walled), sw.Grid(floor[1:])):
        assert (draws(other) != draws(sw.Grid(floor))).all()


@pytest.mark.slow
def test_intervals_over_maps_cover_an_even_game_with_one_repeat_and_no_salt():
    scenario = sw.Scenario({"map": "yard", "squads": {"red": EVEN, "blue": EVEN}})
    table = sw.sweep(scenario, {"map": sw.maps.suite(40)}, repeats=200, progress=False).table
    truth = (table["winner"] == "red").mean()
    each = sw.stats.summarize(table.assign(trial=table["repeat"]), team="red", by="trial", over="map")
    assert truth == pytest.approx((table["winner"] == "blue").mean(), abs=0.035)
    assert each["win_rate"].std() < 1.2 * np.sqrt(0.25 / 40)
    assert ((each["win_low"] <= truth) & (truth <= each["win_high"])).mean() >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["flow", "astar", "diffusion"])
@pytest.mark.parametrize(
    ("grid", "sides"), [(MAZE, ("left", "right")), (sw.Grid(MAZE.passable.T), ("top", "bottom"))]
)
def test_a_duel_on_a_mirrored_map_is_even(grid, sides, strategy):
    squads = {side: {"unit": "hero", "count": 8, "strategy": strategy, "spawn": side} for side in sides}
    winners = run_batch(sw.Scenario({"map": grid, "squads": squads}), range(300))["winner"]
    one, other = (winners == 0).sum(), (winners == 1).sum()
    assert one + other > 290
    assert abs(one - other) < 3 * np.sqrt(one + other)


@pytest.mark.parametrize("strategy", ["flow", "astar", "diffusion", "mine"])
@pytest.mark.parametrize("cost", [1, np.array([1, 2, 1, 2, 1])])
def test_either_way_round_a_pillar_is_taken_as_often(strategy, cost):
    ring = sw.Grid.from_text(".....\n.###.\n.###.\n.###.\n.....")
    grid = sw.Grid(ring.passable, cost=np.broadcast_to(cost, (5, 5)))
    squads = {"hunter": {"strategy": strategy, "spawn": [2, 0, 1, 1]}, "prey": {"spawn": [2, 4, 1, 1]}}
    scenario = sw.Scenario({"map": grid, "squads": squads})
    own = {"mine": lambda view: view.toward(view.goals[0])} if strategy == "mine" else None
    matches = [sw.Match(scenario, seed=seed, strategies=own) for seed in range(200)]
    for match in matches:
        match.step(30)
    assert np.mean([match.positions[0, 0] < 2.5 for match in matches]) == pytest.approx(0.5, abs=0.11)
