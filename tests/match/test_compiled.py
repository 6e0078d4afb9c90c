"""Compiled strategies. Compiling takes seconds, so a few functions serve all the tests."""

import copy
import inspect
import math
import os
import pickle
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.match import compile_strategy
from swarmai._simulation.match.compiled.source import source_of
from tests.match.stage import timeless

HUNT = sw.Scenario.load("hunt").replace(
    {
        "swarm.strategy": "mine",
        "squads.friends": {"team": "swarm", "count": 2, "strategy": "flow"},
        "time_limit": 20,
    }
)
WEIGHTS = np.array([0.25, -0.5])


@pytest.fixture
def numba(missing):
    try:
        import numba
    except ImportError:
        missing("Numba is not installed")
    return numba


def length(x, y):
    return math.sqrt(x * x + y * y)


def digest(crowd):
    total = 0.0
    for i in range(len(crowd.ids)):
        total += crowd.ids[i] + 3 * crowd.squads[i] + crowd.health[i] / 7 + crowd.speeds[i] + crowd.ages[i]
        total += crowd.positions[i, 0] - crowd.velocities[i, 1] + min(crowd.ready[i], 9.0)
    return total


def everything(view, noise=0.3, label="text", *, turns=2, mirror=False):
    """Each part of the view has a bearing on the match."""
    prey = view.goals[0]
    costs = view.distances(view.enemies.positions)
    directions = view.toward(prey)
    home = view.toward((view.grid.width // 2, view.grid.height // 2))
    apart = view.toward(view.positions + 2.0)
    mixed = (digest(view) + digest(view.enemies) + digest(view.allies)) % 1
    for shot in range(len(view.shots.positions)):
        mixed += 1 / (1 + view.shots.positions[shot, 1]) + view.shots.velocities[shot, 0] / 100
    for i in range(len(view.ids)):
        x, y = int(view.positions[i, 0]), int(view.positions[i, 1])
        view.state[i, 0] += noise * (view.random() - 0.5) / turns
        if view.grid.passable[y, x] and view.grid.transparent[y, x]:
            view.state[i, 1] = view.grid.cost[y, x] / (1 + costs[y, x])
        if not view.visible(view.positions[i], prey):
            directions[i, 0] += home[i, 0] / 8 + apart[i, 1] / 8
        sway = view.state[i, 0] / (1 + length(view.state[i, 0], view.state[i, 1])) + mixed / 9
        directions[i, int(mirror)] += sway * WEIGHTS[view.tick % 2]
    view.state *= 0.99
    view.draw_line(view.positions)
    view.draw_line([prey, view.positions[0]])
    view.draw_field(costs)
    return directions


INTERPRETED = sw.strategy(everything, every=2, state=2)
COMPILED = sw.strategy(everything, every=2, state=2, compiled=True)


def result(strategy, scenario=HUNT, **options):
    return timeless(sw.play(scenario, strategies={"mine": strategy}, **options).metrics)


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_compiled_and_interpreted_play_the_same_match():
    changes = [{}, {"swarm.params.noise": 0.7}, {"swarm.params.turns": 5}, {"swarm.params.mirror": True}]
    hashes = set()
    for seed, change in [(1, {}), *((0, change) for change in changes)]:
        compiled = result(COMPILED, HUNT.replace(change), seed=seed)
        assert compiled == result(INTERPRETED, HUNT.replace(change), seed=seed)
        hashes.add(compiled["state_hash"])
    assert len(hashes) == 5


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_recording_changes_nothing_and_both_ways_draw_alike():
    replays = [sw.play(HUNT, record=True, strategies={"mine": s}).replay for s in (COMPILED, INTERPRETED)]
    for replay in replays:
        assert timeless(replay.metrics) == result(COMPILED)
        drawing = replay.drawing("swarm", 7)
        np.testing.assert_array_equal(drawing.lines[0], replay.positions[6, :8])
        np.testing.assert_array_equal(drawing.lines[1], replay.positions[6, [8, 0]])
        expected = sw.distance_field(HUNT.grid, replay.positions[6, 8:9].astype(int))
        np.testing.assert_allclose(drawing.field, np.where(np.isinf(expected), np.nan, expected), rtol=1e-6)


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_a_copy_goes_on_alike_and_compiles_nothing_anew():
    match = sw.Match(HUNT, seed=5, strategies={"mine": COMPILED})
    match.step(101)
    for each in (copy.copy(match), pickle.loads(pickle.dumps(match)), match):
        each.step(10_000)
        assert timeless(each.metrics) == result(INTERPRETED, seed=5)
        assert each._controllers[0].compiled is compile_strategy(COMPILED)


def swept(strategy, **options):
    factors = {"swarm.params.noise": [0.1, 0.5], "time_limit": [3]}
    table = sw.sweep(HUNT, factors, repeats=8, strategies={"mine": strategy}, progress=False, **options).table
    return table["state_hash"].tolist()


@pytest.mark.slow
@pytest.mark.threads
@pytest.mark.usefixtures("numba")
def test_a_sweep_plays_compiled_strategies_on_threads(monkeypatch):
    monkeypatch.delattr("loky.ProcessPoolExecutor")
    with ThreadPoolExecutor(2) as threads:
        assert (
            swept(COMPILED, workers=2) == swept(COMPILED, executor=threads) == swept(INTERPRETED, workers=1)
        )


def count_compiled():
    from swarmai._simulation.match.compiled import compiler

    return len(compiler._compiled)


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_another_process_compiles_once_and_plays_alike():
    @sw.strategy(compiled=True)
    def simple(view, noise=0.0):
        return view.toward((20 + 10 * noise * view.random(), 20.0))

    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        for _ in range(2):
            assert swept(simple, executor=process) == swept(sw.strategy(simple), workers=1)
        assert process.submit(count_compiled).result() == 1


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_dask_plays_alike_with_the_code_that_its_process_has(missing):
    try:
        from distributed import Client
    except ImportError:
        missing("Dask is not installed")
    expected, before = swept(COMPILED), count_compiled()
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        assert swept(COMPILED, executor=client) == expected
    assert count_compiled() == before


def pick(values, index):
    return values[index]  # helper


def faulty(view, fault=0):
    directions = np.zeros((len(view.ids), 2))
    view.state[0, 0] += view.random()
    directions[0, 0] = view.state[0, 0]
    if view.tick != 12:
        return directions
    if fault == 1:
        directions[0, 0] = view.enemies.positions[1, 0]  # index
    if fault == 2:
        directions[-1000_000_000, 1] = 1.0  # write
    if fault == 3:
        directions[0, 0] = pick(view.health, 10**12)
    if fault == 4:
        raise KeyError("oops")  # raise
    if fault == 5:
        directions[3, 0] = np.sqrt(-view.health[0])  # nan
    if fault == 6:
        return directions[:5]  # shape
    if fault == 7:
        return None  # none
    if fault == 8:
        directions[0, 0] = min(1.0, view.health[0] / (view.tick - 12))  # zero
    if fault == 9:
        return view.toward(view.positions[:3])  # goals
    if fault == 10:
        directions[0, 0] = view.health[view.ids + 100][0]  # fancy
    return directions  # end


FAULTY = sw.strategy(faulty, state=1, compiled=True)


def line_marked(mark):
    lines = inspect.getsource(sys.modules[__name__]).splitlines()
    return 1 + next(number for number, line in enumerate(lines) if line.endswith(f"  # {mark}"))


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
@pytest.mark.parametrize(
    ("fault", "kind", "message", "marks"),
    [
        (1, IndexError, "index 1 is out of bounds", "index"),
        (2, IndexError, "out of bounds", "write"),
        (3, IndexError, "out of bounds", "helper"),
        (4, KeyError, "oops", "raise"),
        (5, ValueError, "must be finite, but row 3", "nan end"),
        (6, ValueError, r"not shape \(5, 2\)", "shape"),
        (7, TypeError, "not None", "none"),
        (8, ZeroDivisionError, "although NumPy can", "zero"),
        (9, ValueError, "one for each of the 8", "goals"),
        (10, IndexError, "out of bounds", "fancy"),
    ],
)
def test_a_fault_is_raised_with_its_squad_seed_tick_and_line(fault, kind, message, marks, capfd):
    match = sw.Match(HUNT.replace({"swarm.params.fault": fault}), seed=77, strategies={"mine": FAULTY})
    match.step(12)
    before = match._core.save()
    with pytest.raises(kind, match=message) as caught:
        match.step(100)
    text = "".join(traceback.format_exception_only(caught.value))
    assert 'of squad "swarm", with seed 77, at tick 12' in text
    for mark in marks.split():
        assert f"line {line_marked(mark)} of {__file__}" in text
    assert (match.tick, match._core.save()) == (12, before)
    assert capfd.readouterr().err == ""


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_the_view_in_a_traceback_outlives_its_match():
    with pytest.raises(KeyError) as caught:
        result(FAULTY, HUNT.replace({"swarm.params.fault": 4}))
    view = caught.traceback[-1].locals["view"]
    assert view.positions.flags.owndata
    with pytest.raises(RuntimeError, match="work only until"):
        view.toward(view.goals[0])


def remembers(view):
    view.memory["seen"] = 1  # memory


def norms(view):
    return np.linalg.norm(view.positions, axis=1)  # norm


def through_a_helper(view):
    return norms(view)


def counts(view):
    hurt = (view.health[0] < 50) + (view.health[1] < 50)  # booleans
    return view.positions * hurt


def imports(view):
    import os  # noqa: F401  # import


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
@pytest.mark.parametrize(
    ("function", "mark", "cause"),
    [
        (remembers, "memory", "view.state"),
        (through_a_helper, "norm", "axis"),
        (imports, "import", "IMPORT"),
        (counts, "booleans", "int(a) + int(b)"),
    ],
)
def test_what_cannot_be_compiled_is_named_with_its_line(function, mark, cause):
    with pytest.raises(TypeError, match=f"because of line {line_marked(mark)} of") as caught:
        result(sw.strategy(function, compiled=True))
    assert cause in str(caught.value).splitlines()[1]


@pytest.mark.slow
def test_no_python_code_can_be_handed_the_views_memory(numba):
    def keeps(view):
        positions = view.positions
        with numba.objmode():
            print(positions)
        return positions

    with pytest.raises(TypeError, match="object mode"):
        result(sw.strategy(keeps, compiled=True))


@pytest.mark.slow
def test_a_helper_that_numba_already_has_is_checked_too(numba):
    unchecked = numba.njit(pick)

    def reaches(view):
        unchecked(view.health, 10**12)
        return view.positions

    with pytest.raises(IndexError):
        result(sw.strategy(reaches, compiled=True))


def overlapping(view):
    offsets = view.positions.copy()
    if view.tick > 20:  # after the calls that are compared
        offsets -= offsets[0]
        offsets[1:, 0] += offsets[:-1, 0]
    return offsets


def shuffled(view):
    order = np.arange(len(view.ids)) * 1.0
    if view.tick > 20:
        order[(view.ids + 1) % len(order)] = order
    directions = np.ones((len(order), 2))
    for i in range(len(order)):
        directions[i, 0] = order[i] - 4
    return directions


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
@pytest.mark.parametrize("function", [overlapping, shuffled])
def test_an_array_that_is_changed_by_a_part_of_itself_is_read_first(function):
    assert result(sw.strategy(function, compiled=True)) == result(function)


def masked(view, way=0):
    directions = np.ones((len(view.ids), 2))
    mask = np.ones(len(view.ids) - (view.tick > 20), np.bool_)
    if way == 0:
        directions[0, 0] = len(view.health[mask])  # read
    elif way == 1:
        directions[mask, 1] = 0.5  # rows
    else:
        directions.T[..., mask] = 0.5  # columns
    return directions


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
@pytest.mark.parametrize(("way", "mark"), [(0, "read"), (1, "rows"), (2, "columns")])
def test_a_mask_of_the_wrong_length_raises_as_in_numpy(way, mark):
    with pytest.raises(IndexError, match="boolean index did not match") as caught:
        result(sw.strategy(masked, compiled=True), HUNT.replace({"swarm.params.way": way}))
    notes = " ".join(caught.value.__notes__)
    assert f"line {line_marked(mark)} of" in notes
    assert "at tick 21" in notes


@pytest.mark.slow
def test_a_helper_keeps_its_signature_and_its_options(numba):
    same = numba.njit(lambda x: x)
    whole = numba.njit("int64(float64)")(lambda x: same(x))
    ratio = numba.njit(error_model="numpy")(lambda a, b: a / b)

    def mine(view, fails=False):
        directions = np.ones((len(view.ids), 2))
        directions[0, 0] = min(ratio(1.0, 0.0), whole(view.tick / 25))
        return directions[: 7 + whole(0.5 if fails else 1.5)]

    assert result(sw.strategy(mine, compiled=True)) == result(mine)
    with pytest.raises(ValueError, match=r"not shape \(7, 2\)"):
        result(sw.strategy(mine, compiled=True), HUNT.replace({"swarm.params.fails": True}))


def overflows(view):  # overflow
    directions = np.ones((len(view.ids), 2))
    directions[0, 0] = 1.0 if (view.tick + 2) * 2**62 > 0 else -1.0
    return directions


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_any_other_difference_in_the_first_calls_is_refused_each_time():
    strategies = {"mine": sw.strategy(overflows, compiled=True)}
    for run in (sw.play, sw.Match, sw.sweep):
        with pytest.raises(ValueError, match=f"otherwise when compiled.* line {line_marked('overflow')} of"):
            run(HUNT, strategies=strategies)


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_a_global_generator_is_refused_however_seldom_it_is_used():
    def mine(view):
        return view.positions * (np.random.rand() if view.tick == 10**6 else 1.0)  # noqa: NPY002

    with pytest.raises(TypeError, match=r"draw from view\.random"):
        result(sw.strategy(mine, compiled=True))


def test_recursion_is_refused():
    def forever(view):
        return forever(view)

    with pytest.raises(TypeError, match="calls itself"):
        result(sw.strategy(forever, compiled=True))


def test_a_changed_global_or_helper_makes_another_source(monkeypatch):
    sources = [source_of(everything), source_of(pickle.loads(pickle.dumps(COMPILED)).function)]
    monkeypatch.setitem(globals(), "WEIGHTS", 2 * WEIGHTS)
    sources.append(source_of(everything))
    monkeypatch.setitem(globals(), "length", lambda x, y: x)
    sources.append(source_of(everything))
    assert [sources.index(source) for source in sources] == [0, 0, 2, 3]


def test_without_numba_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ImportError, match=r"pip install numba"):
        result(sw.strategy(lambda view: view.velocities, compiled=True))


@pytest.mark.slow
@pytest.mark.usefixtures("numba")
def test_switching_numba_off_interprets():
    code = """if True:
        import swarmai as sw
        scenario = sw.Scenario.load("hunt").replace({"swarm.strategy": "mine", "time_limit": 0.1})
        mine = sw.strategy(lambda view: print(type(view).__name__) or view.positions, compiled=True)
        sw.play(scenario, strategies={"mine": mine})
    """
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    child = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert child.stdout.split() == ["SquadView"] * 3, child.stderr
