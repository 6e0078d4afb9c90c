"""What a user's strategy sees, and what it may ask for."""

import copy
import dataclasses
import pickle
import threading

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, PLAIN, at, field, record, stage, timeless

MINE = PLAIN | {"strategy": "mine"}
HUNT = sw.Scenario.load("hunt").replace({"swarm.strategy": "mine", "time_limit": 5})
ROOMS = "......#../..##..#../...#..#../...#..#.."


def ask(scenario, question, seed=0):
    """What the function makes of the first view."""
    answers = []
    match = sw.Match(
        scenario, seed=seed, strategies={"mine": lambda v: answers.append(question(v)) or v.velocities}
    )
    match.step()
    return answers[0]


def views_of(scenario, decorate=sw.strategy, **options):
    views = []
    strategy = decorate(lambda view: views.append(view) or view.toward(view.goals[0]), **options)
    return views, record(scenario, mine=strategy)


def test_the_view_tells_allies_from_enemies():
    scenario = stage(
        field(30, 5),
        1,
        foes=DUMMY | at(29, 0) | {"count": 2, "speed": 1.5},
        mine=MINE | at(0, 0) | {"count": 3, "speed": 2, "team": "us"},
        friends=DUMMY | at(0, 4) | {"team": "us", "speed": 4},
        rivals=DUMMY | at(29, 4) | {"speed": 5},
    )
    view = views_of(scenario)[0][0]
    seen = [(c.ids.tolist(), c.squads.tolist(), c.speeds.tolist()) for c in (view, view.allies, view.enemies)]
    assert seen == [([2, 3, 4], [1] * 3, [2] * 3), ([5], [2], [4]), ([0, 1, 6], [0, 0, 3], [1.5, 1.5, 5])]
    np.testing.assert_array_equal(view.goals, view.enemies.positions)
    assert view.enemies.ages.tolist() == [0, 0, 0]
    assert np.isinf(view.ready).all()


def test_shots_fly_as_the_view_says_and_only_when_the_gunner_is_ready():
    gunner = DUMMY | {"shot.damage": 1, "shot.speed": 6, "shot.reload": 0.5, "sight": 20}
    scenario = stage(field(16, 1), 1.5, mine=MINE | at(0, 0) | {"speed": 0}, gunner=gunner | at(15, 0))
    views, replay = views_of(scenario)
    fired = replay.events.query("kind == 'shot'")["tick"].tolist()
    assert [view.tick + 1 for view in views if view.enemies.ready[0] == 0] == fired
    assert views[fired[0]].enemies.ready[0] == pytest.approx(0.5 - 1 / 30)
    assert [len(view.shots.positions) for view in views] == [sum(t <= v.tick for t in fired) for v in views]
    before, after = views[5].shots, views[6].shots
    np.testing.assert_allclose(before.positions + before.velocities / 30, after.positions, atol=1e-5)
    own = stage(field(16, 1), 1, mine=gunner | MINE | at(0, 0), other=DUMMY | at(15, 0))
    views, replay = views_of(own)
    assert (replay.events["kind"] == "shot").any()
    assert not any(len(view.shots.positions) for view in views)


@pytest.mark.parametrize("decorate", [sw.strategy, lambda function: function])
def test_the_arrays_take_64_bits(decorate):
    view = views_of(HUNT, decorate)[0][0]
    arrays = view.ids, view.positions, view.enemies.health, view.goals, view.shots.positions
    assert [array.dtype.str[1:] for array in arrays] == ["i8"] + ["f8"] * 4


def test_toward_the_first_goal_moves_as_flow_does():
    apart = HUNT.replace({"swarm.engage": 0, "time_limit": 3, "swarm.count": 20})
    flow = sw.play(apart.replace({"swarm.strategy": "flow"}), record=True).replay
    np.testing.assert_allclose(views_of(apart)[1].positions, flow.positions, atol=1e-3)


@pytest.mark.parametrize("weighted", [False, True])
def test_distances_are_those_of_distance_field_whatever_was_asked_before(weighted):
    grid = sw.Scenario.load("hunt").grid
    rng = np.random.default_rng(0)
    if weighted:
        grid = sw.Grid(grid.passable, cost=rng.uniform(1, 5, grid.passable.shape))
    floor = np.argwhere(grid.passable)[:50, ::-1]
    questions = [floor[rng.choice(50, count)] for count in rng.choice([1, 1, 1, 3], 120)]

    def answer(view):
        return [(view.toward(cells[0]), view.distances(cells + 0.25))[1] for cells in questions]

    for cells, costs in zip(questions, ask(HUNT.replace({"map": grid}), answer), strict=True):
        np.testing.assert_array_equal(costs, sw.distance_field(grid, cells))


def test_each_agent_may_have_its_own_goal():
    def both_ways(view):
        goals = np.random.default_rng(0).uniform(0, 40, view.positions.shape)
        return view.toward(goals), [view.toward(goal)[row] for row, goal in enumerate(goals)]

    np.testing.assert_array_equal(*ask(HUNT.replace({"swarm.count": 50}), both_ways))


@pytest.mark.parametrize(
    ("goal", "cell"),
    [((4.2, 3.9), (4, 3)), ((3.9, 2.5), (4, 2)), ((8.5, 1.5), (5, 1)), ((-1e300, 1e9), (0, 3))],
    ids=["floor", "wall", "other room", "off the map"],
)
def test_an_agent_gets_as_near_as_it_can_and_stays(goal, cell):
    replay = record(stage(ROOMS, 6, mine=MINE | at(2, 3)), mine=lambda view: view.toward(goal))
    end = replay.positions[-1, 0]
    assert tuple(end.astype(int)) == cell
    np.testing.assert_allclose(replay.positions[-2, 0], end, atol=1e-4)


def test_an_agent_stops_on_its_goal_and_whole_numbers_mean_the_centre_of_a_cell():
    for goal, end in (((4.4, 2.6), (4.4, 2.6)), ((4, 2), (4.5, 2.5))):
        replay = record(stage(ROOMS, 6, mine=MINE | at(2, 3)), mine=lambda view, goal=goal: view.toward(goal))
        np.testing.assert_allclose(replay.positions[-1, 0], end, atol=1e-3)


def test_distances_from_a_wall_and_from_nowhere():
    scenario = stage(ROOMS, mine=MINE)
    wall, none = ask(scenario, lambda view: (view.distances((3.9, 2.5)), view.distances(view.goals)))
    np.testing.assert_array_equal(wall, sw.distance_field(scenario.grid, [(4, 2)]))
    assert np.isinf(none).all()


def test_visible_is_the_grids_own():
    ends = np.random.default_rng(0).uniform(0, 36, (200, 2, 2))
    seen = ask(HUNT, lambda view: [view.visible(a, b) for a, b in ends])
    assert seen == [HUNT.grid.visible(a, b) for a, b in ends]
    assert 0 < sum(seen) < 200
    assert ask(HUNT, lambda view: view.visible(view.positions[0], (-3, 2))) is False


def test_random_is_uniform_and_fixed_by_the_seed():
    def draws(seed):
        return ask(HUNT, lambda view: np.array([view.random() for _ in range(4000)]), seed)

    assert np.histogram(draws(1), 4, (0, 1))[0] == pytest.approx(1000, abs=100)
    assert draws(1).tolist() == draws(1).tolist() != draws(2).tolist()


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda view: view.toward(view.positions[:3]), "one for each of the 8 living agents, not 3"),
        (lambda view: view.toward(np.empty((0, 2))), "not 0"),
        (lambda view: view.toward(np.array([1.0, np.nan])), "must be finite"),
        (lambda view: view.toward(np.zeros(3)), "pairs"),
        (lambda view: view.distances([[np.inf, 0]]), "must be finite"),
        (lambda view: view.distances("here"), "real numbers"),
        (lambda view: view.visible(view.positions, (1, 1)), "a must be one position"),
        (lambda view: view.visible((1, 1), np.full(2, np.nan)), "b must be finite"),
        (lambda view: view.draw_line([1, 2, 3]), "pairs"),
        (lambda view: view.draw_field(np.zeros((2, 2))), "a value for each cell"),
    ],
)
def test_a_bad_request_is_named(question, message):
    with pytest.raises((ValueError, TypeError), match=message):
        record(HUNT, mine=question)


def test_agents_keep_their_directions_between_calls():
    @sw.strategy(every=10)
    def zigzag(view):
        ticks.append(view.tick)
        return [[(-1) ** (view.tick // 10), 0]]

    ticks = []
    replay = record(stage(field(9, 1), 1, mine=MINE | at(4, 0)), mine=zigzag)
    assert ticks == [0, 10, 20]
    assert np.sign(np.diff(replay.positions[:, 0, 0])).tolist() == [1] * 10 + [-1] * 10 + [1] * 10


@pytest.mark.parametrize("rebind", [False, True])
def test_state_stays_with_its_agent_while_others_die(rebind):
    @sw.strategy(state=2)
    def count(view):
        np.testing.assert_array_equal(view.state, view.tick * np.column_stack([view.ids, -view.ids]))
        sizes.add(len(view.ids))
        if rebind:
            view.state = (view.state + np.column_stack([view.ids, -view.ids])).tolist()
        else:
            view.state += np.column_stack([view.ids, -view.ids])
        return view.toward(view.goals[0])

    sizes = set()
    sw.play(HUNT.replace({"time_limit": 30}), strategies={"mine": count})
    assert len(sizes) > 2


def test_state_must_keep_its_shape():
    @sw.strategy(state=1)
    def grow(view):
        view.state = view.positions
        return view.positions

    with pytest.raises(ValueError, match=r"must keep its shape, \(8, 1\)"):
        sw.play(HUNT, strategies={"mine": grow})


@sw.strategy(every=4, state=1)
def stagger(view):
    view.state += view.random()
    if view.memory.pop("fail", False):
        raise KeyError
    view.memory["last"] = view
    return view.toward(view.goals[0]) + view.state % 1


def test_state_and_random_travel_with_a_copy_and_are_untouched_by_a_failed_call():
    expected = timeless(sw.play(HUNT, seed=3, strategies={"mine": stagger}).metrics)
    match = sw.Match(HUNT, seed=3, strategies={"mine": stagger})
    match.step(41)
    matches = copy.copy(match), pickle.loads(pickle.dumps(match)), match
    match._controllers[0].memory["fail"] = True
    with pytest.raises(KeyError):
        match.step(10)
    for each in matches:
        each.step(1000)
        assert timeless(each.metrics) == expected


def test_a_batch_starts_each_match_afresh():
    table = sw.sweep(
        HUNT, repeats=3, strategies={"mine": pickle.loads(pickle.dumps(stagger))}, workers=1, progress=False
    ).table
    alone = [
        sw.play(HUNT, seed=seed, strategies={"mine": stagger}).metrics["state_hash"] for seed in table["seed"]
    ]
    assert table["state_hash"].tolist() == alone


def test_a_kept_view_keeps_its_arrays_and_loses_its_methods():
    views, replay = views_of(HUNT)
    np.testing.assert_array_equal(views[3].positions, replay.positions[3, :8])
    for view in (views[3], views[-1], pickle.loads(pickle.dumps(views[3]))):
        for method in (view.toward, view.distances, view.draw_line):
            with pytest.raises(RuntimeError, match="work only until"):
                method((1, 1))


@pytest.mark.parametrize(
    "meddle",
    [
        lambda array: array.fill(0),
        lambda array: array.setflags(write=False),
        lambda array: array.resize((2, 8), refcheck=False),
        lambda array: array.resize(3, refcheck=False),
    ],
)
def test_what_a_strategy_does_to_an_array_does_not_reach_the_next_view(meddle):
    def mine(view):
        seen.append(view.positions.copy())
        rows.append(view.velocities[0])
        assert view.positions.flags.writeable
        meddle(view.positions)
        return np.ones((8, 2))

    seen, rows = [], []
    replay = sw.play(HUNT.replace({"time_limit": 0.2}), strategies={"mine": mine}, record=True).replay
    np.testing.assert_array_equal(seen, replay.positions[:-1, :8])
    assert not rows[0].any()
    assert rows[-1].any()


def test_another_thread_is_refused():
    def from_thread(view):
        def draw():
            with pytest.raises(RuntimeError, match="in that thread") as caught:
                view.random()
            refusals.append(caught.value)

        thread = threading.Thread(target=draw)
        thread.start()
        thread.join()

    refusals = []
    ask(HUNT, from_thread)
    assert len(refusals) == 1


def test_a_changed_copy_of_a_view_keeps_its_methods():
    assert ask(HUNT, lambda view: dataclasses.replace(view, tick=4).visible((1, 1), (-1, 1))) is False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": 0}, "every must be at least 1"),
        ({"state": -1}, "state"),
        ({"compiled": "yes"}, "True or False"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.strategy(**options)


def test_only_functions_are_strategies():
    with pytest.raises(TypeError, match="give options by name"):
        sw.strategy(3)
    with pytest.raises(TypeError, match="only a plain function"):
        sw.strategy(len, compiled=True)
