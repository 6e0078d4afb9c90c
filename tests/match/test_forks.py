"""view.fork and view.builtin."""

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.scenario.schema import STRATEGIES
from tests.match.stage import DUMMY, at, field, stage

DUEL = sw.Scenario.load("duel").replace({"red.strategy": "mine", "blue.strategy": "flow"})
SURE = {"red.melee.windup": 0, "blue.melee.windup": 0}


def bodies(view):
    return np.concatenate([view.positions, view.enemies.positions]).tolist(), view.health.tolist()


def at_tick(scenario, tick, ask, seed=0):
    """What `ask` makes of the view at that tick, after the squad has played `flow` up to it."""
    answers = []

    def mine(view):
        if view.tick == tick:
            answers.append(ask(view))
        return view.builtin("flow")

    sw.Match(scenario, seed=seed, strategies={"mine": mine}).step(tick + 1)
    return answers[0]


@pytest.mark.parametrize("fog", [False, True])
@pytest.mark.parametrize("name", STRATEGIES)
def test_forking_never_changes_the_real_match(name, fog):
    def mine(view, forks=False):
        if forks and view.tick % 40 == 0:
            future = view.fork(enemy=name, seed=view.tick)
            future.step(8, name)
            future.fork().step(3, future.builtin(name))
            future.random()
        return view.toward(view.goals[0]) * view.random() if len(view.goals) else np.zeros((len(view.ids), 2))

    scenario = sw.Scenario.load("warband").replace({"heroes.strategy": "mine", "fog": fog, "time_limit": 12})
    hashes = {
        sw.play(scenario.replace({"heroes.params.forks": forks}), strategies={"mine": mine}).metrics[
            "state_hash"
        ]
        for forks in (False, True)
    }
    assert len(hashes) == 1


@pytest.mark.parametrize(
    "changes", [{}, {"red.unit": "hero", "blue.unit": "archer"}, {"blue.unit": "warrior"}]
)
@pytest.mark.parametrize("seed", range(3))
def test_without_chance_a_fork_foretells_the_match(changes, seed):
    foretold, compared = {}, []

    @sw.strategy(every=20)
    def mine(view):
        if view.tick in foretold:
            compared.append(foretold[view.tick] == bodies(view))
        directions, future = view.toward(view.enemies.positions[0]), view.fork()
        for one in (view, future):
            if view.tick % 40:
                one.attack(view.enemies.ids[0])
        future.step(20, directions)
        foretold[future.tick] = bodies(future)
        return directions

    metrics = sw.play(DUEL.replace(SURE | changes), seed=seed, strategies={"mine": mine}).metrics
    assert metrics["blue.damage_dealt"] > 0
    assert len(compared) > 8
    assert all(compared)


def test_a_fork_plays_a_built_in_strategy_to_the_end_that_it_would_have():
    def ending(view):
        future = view.fork()
        future.step(10**6, "kite")
        return future.tick, future.winner, len(future.ids), view.winner

    real = sw.play(DUEL.replace(SURE | {"red.strategy": "kite"})).metrics
    assert at_tick(DUEL.replace(SURE), 0, ending) == (real["ticks"], 1, real["red.survivors"], 0)


def test_reset_goes_back_and_the_seed_fixes_the_luck():
    def ask(view):
        ends = []
        for seed in (0, 0, 1):
            future = view.fork(seed=seed)
            for _ in range(2):
                assert bodies(future) == bodies(view)
                draws = future.random(), future.rng.random()
                future.step(90, "flow")
                ends.append((bodies(future), draws))
                future.reset()
        return ends

    ends = at_tick(DUEL, 270, ask)
    assert ends[0] == ends[1] == ends[2] == ends[3]
    assert ends[4][0] != ends[0][0]


def test_a_fork_has_nothing_of_the_enemys_strategy():
    def ask(view):
        future = view.fork(enemy="net")
        future.step(60, "hold")
        return bodies(future)

    others = [{"blue.strategy": name} for name in ("flow", "leader", "kite")] + [{"blue.net.pack": 1}]
    ends = [at_tick(DUEL.replace(changes), 0, ask) for changes in others]
    assert all(end == ends[0] for end in ends)


def test_under_fog_an_unseen_enemy_changes_nothing_in_a_fork():
    def ask(view):
        future = view.fork()
        future.step(300, "flow")
        return bodies(future), future.winner, future.enemies.ids.tolist(), view.builtin("flow").tolist()

    def ending(x, y):
        scenario = stage(
            field(60, 30),
            red={"count": 3, "strategy": "mine", "vision": 6} | at(2, 2, 2, 2),
            seen={"team": "blue", "strategy": "flow"} | at(6, 3),
            unseen={"team": "blue", "count": 2, "strategy": "mine2"} | at(50, 20, 3, 3),
        )
        answers = []

        def mine(view):
            answers.append(ask(view) if view.tick == 15 else None)
            return np.zeros((len(view.ids), 2))

        strategies = {"mine": mine, "mine2": lambda view: np.tile([x, y], (2, 1))}
        sw.Match(scenario.replace({"fog": True}), strategies=strategies).step(16)
        return answers[-1]

    assert ending(1.0, 0.0) == ending(-1.0, -1.0)
    assert ending(1.0, 0.0)[1:3] == (0, [])  # it killed all that it knew of, which is no win


@pytest.mark.parametrize("name", ["flow", "focus", "hold"])
def test_builtin_gives_the_orders_of_a_strategy_without_memory(name):
    facts = STRATEGIES[name]
    mine = sw.strategy(lambda view: view.builtin(name), steering=facts.steering, tactics=facts.tactics)
    brief = DUEL.replace({"time_limit": 4})
    built_in = sw.play(brief.replace({"red.strategy": name}), record=True).replay
    own = sw.play(brief, record=True, strategies={"mine": mine}).replay
    np.testing.assert_array_equal(own.positions, built_in.positions)


@pytest.mark.parametrize("name", [name for name, facts in STRATEGIES.items() if facts.hunts])
def test_each_hunter_that_is_asked_afresh_leads_to_the_enemy(name):
    scenario = stage(
        "maze",
        60,
        red={"count": 3, "strategy": "mine", "spawn": "left"},
        blue=DUMMY | {"spawn": "right", "health": 10},
    )
    mine = sw.strategy(lambda view: view.builtin(name), every=3, tactics=True)
    assert sw.play(scenario, strategies={"mine": mine}).metrics["winner"] == "red"


def test_a_fork_keeps_state_from_step_to_step_until_it_is_reset():
    @sw.strategy(state=1)
    def mine(view):
        future = view.fork()
        for way in ("flow", np.zeros((8, 2))):
            future.state += 1
            future.step(1, way)
        seen.append(future.state[0, 0])
        future.reset()
        seen.append(future.state[0, 0])
        view.state += 10
        return np.zeros((8, 2))

    seen = []
    sw.Match(DUEL, strategies={"mine": mine}).step(2)
    assert seen == [2, 0, 12, 10]


def test_a_fork_ends_with_the_call_and_the_oldest_of_many_is_given_up():
    def ask(view):
        first, kept = view.fork(), view.fork()
        for _ in range(40):
            view.fork()
            kept.step(1, "flow")
        with pytest.raises(RuntimeError, match="reset one fork"):
            first.reset()
        return kept

    with pytest.raises(RuntimeError, match="only until"):
        at_tick(DUEL, 0, ask).reset()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda view: view.fork(enemy="flwo"), 'did you mean "flow"'),
        (lambda view: view.builtin("mine"), "unknown built-in strategy"),
        (lambda view: view.fork(seed=-1), "seed must be at least 0"),
        (lambda view: view.fork().step(-1, "flow"), "ticks must be at least 0"),
        (lambda view: view.fork().step(1, np.zeros((3, 2))), r"shape \(8, 2\)"),
        (lambda view: view.fork().step(1, np.full((8, 2), np.nan)), "must be finite"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(ValueError, match=message):
        at_tick(DUEL, 0, misuse)


def searching(view):
    future, best, chosen = view.fork(enemy="focus", seed=view.tick), -np.inf, view.builtin("flow")
    for name in ("flow", "kite", "evade"):
        future.reset()
        before, directions = future.enemies, future.builtin(name)
        future.attack(before.ids[0])
        future.step(5, directions)
        deeper = future.fork()
        deeper.state += 1
        deeper.step(10, name)
        value = deeper.health.sum() - deeper.enemies.health.sum() + before.health.sum() + deeper.winner
        value += 1e-3 * (deeper.random() + deeper.state.sum() + deeper.tick + deeper.grid.width)
        if value > best:
            best, chosen = value, directions
    view.attack(view.enemies.ids[np.argmin(view.enemies.health / view.enemies.full_health)])
    return chosen


@pytest.mark.slow
def test_a_compiled_search_plays_the_same_match():
    hashes = {
        sw.play(DUEL, strategies={"mine": sw.strategy(searching, every=5, state=1, compiled=way)}).metrics[
            "state_hash"
        ]
        for way in (False, True)
    }
    assert len(hashes) == 1
