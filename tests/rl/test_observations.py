"""Observations against a plain version written from the manual."""

import copy

import numpy as np
import pytest

import swarmai as sw
from tests.rl.episodes import ROUTE, arena, chase, stand, steps, vector_steps

SHOT, TERRAIN, MATES = slice(12, 17), slice(17, 66), 66


class Reference:
    def __init__(self, match):
        self.scenario, self.grid = match.scenario, match.scenario.grid
        self.positions, self.velocities = match.positions, match.velocities
        agents = match.agents
        self.squads, self.teams = agents["squad"].to_numpy(), agents["team"].to_numpy()
        self.health = match.health / [self.scenario[f"{squad}.health"] for squad in self.squads]
        self.top_speed = max(self.scenario[f"{squad}.speed"] for squad in self.scenario.squads)
        names = agents["squad"] + "_" + agents.groupby("squad").cumcount().astype(str)
        self.ids = dict(zip(names, agents["id"], strict=True))

    def velocity(self, agent):
        return np.clip(self.velocities[agent] / self.top_speed, -1, 1)

    def own(self, agent):
        position = self.positions[agent]
        on_map = 2 * position / (self.grid.width, self.grid.height) - 1
        return [*on_map, *(2 * (position % 1) - 1), *self.velocity(agent), self.health[agent]]

    def terrain(self, agent):
        grid = self.grid
        floor = grid.cost[grid.passable].min() / grid.cost
        cells = np.where(grid.passable, floor, np.where(grid.transparent, -0.5, -1))
        x, y = self.positions[agent].astype(int)
        return np.pad(cells, 3, constant_values=-1)[y : y + 7, x : x + 7].ravel()

    def others(self, agent, enemies):
        return np.flatnonzero(((self.teams != self.teams[agent]) == enemies) & (self.health > 0))

    def neighbors(self, agent, enemies, count):
        sight, here = self.scenario[f"{self.squads[agent]}.sight"], self.positions[agent]
        squared = ((self.positions - here) ** 2).sum(axis=1)
        near = [
            other for other in self.others(agent, enemies) if other != agent and squared[other] < sight**2
        ]
        slots = np.zeros((count, 7))
        for slot, other in zip(slots, sorted(near, key=squared.__getitem__), strict=False):
            there = self.positions[other]
            seen = self.grid._core.visible(*here.tolist(), *there.tolist())
            slot[:] = 1, *((there - here) / sight), *self.velocity(other), self.health[other], seen
        return slots.ravel()

    def check_route(self, agent, row):
        goals = self.positions[self.others(agent, True)].astype(int)
        if len(goals) == 0:
            assert row[9:12].tolist() == [0, 0, 1]
            return
        if not self.grid.passable[goals[:, 1], goals[:, 0]].all():
            return  # one is in the air, and where it will land is not public
        costs = sw.distance_field(self.grid, goals)
        x, y = self.positions[agent].astype(int)
        if not 0 < costs[y, x] < np.inf:
            assert row[9:12].tolist() == [0, 0, costs[y, x] > 0]
            return
        assert row[11] == pytest.approx(costs[y, x] / (costs[y, x] + self.grid.width + self.grid.height))
        offsets = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy])
        towards = offsets + np.array([x, y]) + 0.5 - self.positions[agent]
        towards /= np.hypot(*towards.T)[:, None]
        [(dx, dy)] = offsets[np.abs(towards - row[ROUTE]).max(axis=1) < 1e-5]
        step = np.hypot(dx, dy) * self.grid.cost[y + dy, x + dx]
        assert costs[y + dy, x + dx] + step == pytest.approx(costs[y, x])


def rough_gorge():
    gorge = sw.Grid.load("gorge")
    cost = np.random.default_rng(0).choice([0.5, 1, 3], gorge.passable.shape)
    return sw.Grid(gorge.passable, cost=cost, transparent=gorge.transparent)


CROWDS = {"red.count": 150, "blue.count": 90, "red.spawn": "anywhere", "time_limit": 3}


@pytest.mark.parametrize(
    ("name", "changes", "squads", "neighbors", "every"),
    [
        ("hunt", {}, ["swarm"], 4, 40),
        ("hunt", {"map": rough_gorge(), "time_limit": 30}, ["swarm", "character"], 1, 60),
        ("duel", CROWDS, ["red", "blue"], 6, 80),
        ("duel", CROWDS | {"red.sight": 60}, ["red"], 64, 500),
        ("duel", {"red.sight": 0, "time_limit": 1}, ["red"], 0, 10),
        ("warband", {"time_limit": 20}, ["warriors", "heroes"], 4, 70),
    ],
)
def test_entries_are_as_documented(name, changes, squads, neighbors, every):
    env = sw.rl.parallel_env(sw.Scenario.load(name).replace(changes), squads=squads, neighbors=neighbors)
    checked = 0
    for step, (observations, *_) in enumerate(steps(env, seed=3)):
        if step % every:
            continue
        reference = Reference(env.match)
        for learner in env.agents:
            row, agent = observations[learner], reference.ids[learner]
            assert env.observation_space(learner).contains(row)
            np.testing.assert_allclose(row[:7], reference.own(agent), atol=1e-6)
            np.testing.assert_allclose(row[TERRAIN], reference.terrain(agent), atol=1e-6)
            slots = [reference.neighbors(agent, enemies, neighbors) for enemies in (False, True)]
            np.testing.assert_allclose(row[MATES:], np.concatenate(slots), atol=1e-6)
            reference.check_route(agent, row)
            checked += 1
    assert checked >= 16


@pytest.mark.parametrize("count", [1, 3, 16])
def test_routes_from_the_distance_table_are_those_of_a_field(count, monkeypatch):
    def observe(scenario, cached_maps):
        monkeypatch.setattr("swarmai._simulation.rl.task._MAX_CACHED_BYTES", cached_maps << 30)
        return sw.rl.vector_env(scenario, squads="me", matches=6, maps=[scenario.grid] * 2).reset(seed=0)[0]

    winding = np.ones((41, 60), bool)  # its longest routes have too many steps for the table
    winding[1::4, 1:] = winding[3::4, :-1] = False
    for grid in [*sw.maps.suite(5).values(), sw.Grid(np.ones((9, 9), bool)), sw.Grid(winding)]:
        scenario = sw.Scenario({"map": grid, "squads": {"me": {"count": 200}, "foe": {"count": count}}})
        cached, searched = observe(scenario, 1), observe(scenario, 0)
        assert cached[:, ROUTE].any()
        np.testing.assert_array_equal(cached, searched)


@pytest.mark.parametrize("changes", [{}, {"fog": True}])
def test_the_cache_changes_no_entry_as_agents_move_and_die(changes):
    """Only an environment with few maps has it."""
    scenario = sw.Scenario.load("duel").replace(changes)
    cached, searched = (
        sw.rl.vector_env(
            scenario, squads=["red", "blue"], matches=2, maps=["village"] * count, ticks_per_step=2
        )
        for count in (1, 13)
    )
    for one, other in zip(vector_steps(cached, 0, 500), vector_steps(searched, 0, 500), strict=True):
        assert np.array_equal(one[0], other[0])


def test_an_enemy_beyond_a_chasm_is_seen_but_has_no_route():
    env = sw.rl.parallel_env(arena("..~..", me={"at": (0, 0)}, foe={"at": (4, 0)}), squads="me", neighbors=1)
    row = env.reset(seed=0)[0]["me_0"]
    assert row[9:12].tolist() == [0, 0, 1]
    assert row[TERRAIN].reshape(7, 7)[3].tolist() == [-1, -1, -1, 1, 1, -0.5, 1]
    assert row[MATES + 7] == row[MATES + 13] == 1


def test_the_nearest_hostile_shot_is_shown_and_ones_own_is_not():
    gun = {"at": (9, 0), "unit": "gunner", "shot": {"speed": 3, "reload": 1, "pause": 0}}
    scenario = arena("." * 10, me={"at": (0, 0), "health": 1000}, gun=gun, time_limit=5)
    env = sw.rl.parallel_env(scenario, squads=["me", "gun"], record=True)
    rows = [step[0] for step in steps(env, 0, stand)]
    replay = env.match.replay
    shots = replay._recording.shots
    assert np.bincount(shots["tick"]).max() > 1
    for tick, row in enumerate(rows, start=1):
        assert not row["gun_0"][SHOT].any()
        flying = shots[shots["tick"] == tick]
        if len(flying) == 0:
            assert not row["me_0"][SHOT].any()
            continue
        nearest, here = flying[flying["x"].argmin()], replay.positions[tick, 0]
        offset = (np.array([nearest["x"], nearest["y"]]) - here) / 10
        np.testing.assert_allclose(row["me_0"][SHOT][:3], [1, *offset], atol=1e-6)
        np.testing.assert_allclose(row["me_0"][SHOT][3:], [-1, 0], atol=0.1)


@pytest.mark.parametrize(("unit", "entry", "event"), [("gunner", 8, "shot"), ("swarmer", 7, "hit")])
def test_a_weapon_shows_as_ready_exactly_when_the_next_tick_can_use_it(unit, entry, event):
    me = {"at": (0, 0), "unit": unit, "radius": 2, "melee": {"windup": 0}, "target": {"interval": 0}}
    scenario = arena("..", me=me | {"speed": 0}, foe={"at": (1, 0), "health": 1e6}, time_limit=3)
    env = sw.rl.parallel_env(scenario, squads="me", record=True)
    rows = np.array([step[0]["me_0"] for step in steps(env, 0, stand)])
    events = env.match.replay.events
    used = events["tick"][events["kind"] == event].tolist()
    assert len(used) > 3
    assert (np.flatnonzero(rows[:-1, entry]) + 2).tolist() == used[1:]
    assert not rows[:, 15 - entry].any()


def test_observations_do_not_depend_on_earlier_episodes():
    used, fresh = (sw.rl.parallel_env("duel", squads=["red", "blue"]) for _ in range(2))
    list(steps(used, 1))
    np.testing.assert_equal(used.reset(seed=2)[0], fresh.reset(seed=2)[0])


def test_a_returned_observation_never_changes():
    env = sw.rl.parallel_env("hunt", squads="swarm")
    first = env.step(chase(env, env.reset(seed=0)[0]))[0]
    kept = copy.deepcopy(first)
    env.step(chase(env, first))
    env.reset(seed=1)
    del env
    np.testing.assert_equal(first, kept)


def test_the_state_agrees_with_each_agents_own_entries_and_blanks_the_dead():
    env = sw.rl.parallel_env("duel", squads=["red", "blue"], ticks_per_step=10)
    for observations, *_ in steps(env, 0):
        assert env.state_space.contains(env.state())
        state = dict(zip(env.possible_agents, env.state().reshape(16, 6), strict=True))
        for agent, row in observations.items():
            np.testing.assert_allclose(state[agent], [row[6] > 0, *row[[0, 1, 4, 5, 6]]], atol=1e-6)
    assert env.state()[::6].sum() == np.isfinite(env.match.health).sum() < 16


def test_rendering_shows_each_living_agent_where_it_is():
    scenario = arena("....\n.#~.", me={"at": (0, 0)}, foe={"at": (3, 1)})
    env = sw.rl.parallel_env(scenario, squads="me", render_mode="rgb_array")
    env.reset(seed=0)
    image = env.render()
    assert (image.shape, image.dtype) == ((384, 768, 3), np.uint8)
    points = np.array([*env.match.positions, (1.5, 0.5), (1.5, 1.5), (2.5, 1.5)]) * 192
    assert len({tuple(image[y, x]) for x, y in points.astype(int)}) == 5
    assert sw.rl.parallel_env(scenario, squads="me").render() is None
