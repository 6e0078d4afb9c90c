"""The built-in strategies, and whether the built-in games are worth measuring."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, at, mean_metric, overlaps_terrain, record, stage, time_of_contact

HUNT = sw.Scenario.load("hunt")
HUNTERS = ["astar", "diffusion", "flow"]


def table(scenario, repeats=100):
    return sw.sweep(scenario, {}, repeats=repeats, progress=False).table


@pytest.mark.parametrize("strategy", [*HUNTERS, "leader"])
@pytest.mark.parametrize("name", ["yard", "village", "city", "maze", "gorge"])
def test_every_hunter_gets_to_a_standing_target(name, strategy):
    swarm = {"count": 20, "strategy": strategy, "spawn": "top-left"}
    replay = record(stage(name, 100, swarm=swarm, prey=DUMMY | {"spawn": "bottom-right"}))
    gaps = np.linalg.norm(replay.positions[:, :20] - replay.positions[0, 20], axis=-1)
    assert gaps.min(axis=0).max() < 8  # in a corridor, the last waits behind 19 others
    assert gaps.min() < 0.7
    assert not overlaps_terrain(replay, 0.3)


def test_250_diffusion_agents_get_through_one_corridor():
    rows = ["." * 12 + ("." if y == 7 else "#") * 10 + "." * 12 for y in range(15)]
    swarm = {"count": 250, "strategy": "diffusion"} | at(0, 0, 12, 15)
    replay = record(stage("/".join(rows), 120, swarm=swarm, prey=DUMMY | at(32, 7)))
    assert (replay.positions[:, :250, 0].max(axis=0) > 22).all()


def test_blocking_the_scent_splits_a_swarm_between_two_routes():
    ring = "/".join(["." * 21, *["." + "#" * 19 + "."] * 5, "." * 21])
    scenario = stage(
        ring, 12, swarm={"count": 8, "strategy": "diffusion"} | at(0, 1, 1, 2), prey=DUMMY | at(20, 2)
    )

    def by_the_long_way(transmit):
        positions = record(scenario.replace({"swarm.diffusion.transmit": transmit})).positions[:, :8]
        return np.count_nonzero(((positions[..., 1] > 6) & (abs(positions[..., 0] - 10) < 1)).any(axis=0))

    assert by_the_long_way(1) == 0
    assert 0 < by_the_long_way(0.01) < 8


@pytest.mark.parametrize(("interval", "searches"), [(0.1, 100), (0.05, 199), (1, 10), (0, 1500)])
def test_astar_agents_take_turns_to_search(interval, searches):
    swarm = {"count": 5, "strategy": "astar", "astar.interval": interval, "spawn": "top-left"}
    routes = record(stage("city", 10, swarm=swarm, prey=DUMMY | {"spawn": "bottom-right"}))._recording.routes
    assert len(routes) == pytest.approx(searches, abs=1)
    assert list(routes["agent"][:10]) == [0, 1, 2, 3, 4] * 2


def test_astar_agents_without_a_route_follow_those_with_one():
    swarm = {"count": 6, "strategy": "astar", "astar.interval": 100, "astar.route_lifetime": 100} | at(
        0, 0, 2, 2
    )
    scenario = stage("city", 10, swarm=swarm, prey=DUMMY | {"spawn": "bottom-right"})
    replays = [record(scenario, seed) for seed in range(10)]
    assert {len(replay._recording.routes) for replay in replays} == {1}
    gone = np.linalg.norm(
        [replay.positions[-1, 1:6] - replay.positions[0, 1:6] for replay in replays], axis=2
    )
    assert (gone > 10).mean() > 0.8


@pytest.mark.parametrize("strategy", [*HUNTERS, "leader"])
def test_hunters_pass_over_a_nearer_enemy_that_no_route_leads_to(strategy):
    scenario = stage(
        ".#..........", swarm={"strategy": strategy} | at(2, 0), a=DUMMY | at(0, 0), b=DUMMY | at(11, 0)
    )
    assert sw.play(scenario).metrics["swarm.first_contact"] < 4


@pytest.mark.parametrize("strategy", HUNTERS)
@pytest.mark.parametrize("count", [2, 8, 20])
def test_hunts_are_fought_out(strategy, count):
    outcomes = table(HUNT.replace({"swarm.strategy": strategy, "swarm.count": count}))["outcome"]
    assert (outcomes == "timeout").mean() < 0.02


@pytest.mark.parametrize("strategy", HUNTERS)
def test_no_hunter_is_stuck_or_in_a_wall(strategy):
    for seed in range(10):
        replay = record(HUNT.replace({"swarm.strategy": strategy, "swarm.count": 20}), seed)
        assert not overlaps_terrain(replay, 0.3)
        hunters, prey = replay.positions[:, :20], replay.positions[:, 20:]
        windows = np.lib.stride_tricks.sliding_window_view(hunters, 90, axis=0)[::15]
        still = np.ptp(windows, axis=-1).max(axis=-1) < 0.5
        away = np.linalg.norm(hunters - prey, axis=-1)[: len(hunters) - 89 : 15] > 3
        assert not (still & away).any()


def test_a_flow_swarm_needs_numbers():
    def win_rate(count):
        return (
            table(HUNT.replace({"swarm.strategy": "flow", "swarm.count": count}))["winner"] == "swarm"
        ).mean()

    assert win_rate(2) < 0.2
    assert win_rate(20) > 0.6


@pytest.mark.parametrize("strategy", HUNTERS)
def test_evading_beats_holding_and_walking_at_random(strategy):
    def stroll(view):
        if view.tick % 30 == 0:
            view.memory["way"] = view.rng.normal(0, 100, (1, 2))
        return view.memory["way"]

    def damage(how, **own):
        scenario = HUNT.replace({"swarm.strategy": strategy, "character.strategy": how})
        return mean_metric(scenario, "swarm.damage_dealt", **own)

    assert damage("evade") < 0.5 * min(damage("hold"), damage("stroll", stroll=stroll))


@pytest.mark.slow
@pytest.mark.parametrize("strategy", HUNTERS)
def test_a_mirror_duel_is_even(strategy):
    mirror = {
        f"{side}.{key}": v for side in ("red", "blue") for key, v in (("strategy", strategy), ("count", 10))
    }
    rows = table(sw.Scenario.load("duel").replace(mirror), 600)
    decided = rows["winner"].dropna()
    assert len(decided) > 0.8 * len(rows)
    assert abs((decided == "red").mean() - 0.5) < 3 * 0.5 / np.sqrt(len(decided))


@pytest.mark.slow
@pytest.mark.parametrize("strategy", HUNTERS)
@pytest.mark.parametrize("name", ["den312d", "Berlin_0_256"])
def test_the_swarm_finds_the_character_on_real_maps(public_data, name, strategy):
    changes = {"map": public_data / "maps" / f"{name}.map", "swarm.strategy": strategy, "time_limit": 600}
    metrics = sw.play(HUNT.replace(changes)).metrics
    assert metrics["outcome"] != "timeout"
    assert metrics["character.first_contact"] < 200


@pytest.mark.slow
def test_diffusion_reaches_a_moving_target_nearly_as_soon_as_flow(public_data):
    # The character fires as usual, and so pauses as usual, but its shots do not thin the swarm.
    changes = {"map": public_data / "maps/Berlin_0_256.map", "time_limit": 600, "character.shot.damage": 1e-3}
    flow, diffusion = (
        np.mean(
            [
                time_of_contact(HUNT.replace(changes | {"swarm.strategy": s}), "swarm", seed)
                for seed in range(4)
            ]
        )
        for s in ("flow", "diffusion")
    )
    assert diffusion < 1.4 * flow


@pytest.mark.slow
@pytest.mark.parametrize("name", ["maze512-8-0", "brc202d"])
def test_diffusion_finds_a_standing_target_from_the_far_end(public_data, name):
    grid = sw.Grid.load(public_data / "maps" / f"{name}.map")
    ends = [np.argwhere(grid.passable)[0, ::-1]]
    for _ in range(2):
        distances = np.nan_to_num(sw.distance_field(grid, [ends[-1]]), posinf=0)
        ends.append(np.unravel_index(distances.argmax(), distances.shape)[::-1])
    swarm = {"count": 8, "strategy": "diffusion", "speed": 12} | at(*ends[1])
    scenario = stage(grid, 600, swarm=swarm, prey=DUMMY | at(*ends[2]))
    assert distances.max() > 1000
    assert time_of_contact(scenario, "swarm") < 1.5 * distances.max() / 12 + 30
