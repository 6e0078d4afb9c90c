"""A valid call of everything in the bindings of scenarios, matches and learners.

Run as a script, it fails each allocation of each call in turn. That affects every thread of a process.
"""

import gc
import tracemalloc

import numpy as np

import swarmai as sw
from swarmai import _core
from swarmai._kernels.grid import core_grid
from swarmai._simulation.match.requests import Request
from swarmai._simulation.rl.report import Report
from swarmai._simulation.scenario import compiling, with_user_strategies
from swarmai._simulation.scenario.schema import Control
from tests.match.stage import DUMMY, field, stage

RECORD_LIMIT = 1 << 40


class Wanderer(_core.Controller):
    """It makes each request of the core."""

    def __call__(self, tick, ids, positions, *others):
        costs, directions, state = np.empty((4, 5)), np.empty((len(ids), 2)), others[-1]
        rows = np.empty((len(ids), _core.observation_size(2, True, False)), np.float32)
        self.ask(0, Request.distances, positions, costs)
        self.ask(0, Request.draw_field, costs)
        self.ask(0, Request.draw_line, positions)
        self.ask(0, Request.visible, positions[0], positions[0])
        self.ask(0, Request.observe, 2, 1, rows, np.empty((len(ids), 2), np.int64))
        self.ask(0, Request.builtin, "diffusion", directions)
        fork = int(self.ask(0, Request.fork, "net", 0))
        self.ask(fork, Request.play, 1, "astar", state)
        self.arrays_of(int(self.ask(fork, Request.fork, "flow", 0)))
        self.ask(0, Request.toward, np.full(2, 4 * self.ask(0, Request.random)), directions)
        self.ask(0, Request.submit, directions, state)


def valid_calls():
    """Each as (function, arguments), on a match that has one of everything to allocate and never ends."""
    tough = {"health": 1e9}
    scenario = stage(
        field(5, 4),
        1e7,
        scent=tough | {"strategy": "diffusion", "unit": "hero"},
        led=tough | {"strategy": "leader", "unit": "goblin", "count": 2},
        shy=DUMMY | {"strategy": "evade"},
        outside=DUMMY | {"strategy": "mine"},
    )
    scenario = scenario.replace({"zones.corner": {"area": [0, 0, 1, 1], "hold": 1e7}, "shy.goal": "corner"})
    scenario = with_user_strategies(scenario, {"mine": Control(state=2)})
    arguments = compiling.core_arguments(scenario._settings, scenario._squads, scenario.teams)
    brief = scenario.replace({"time_limit": 0.03})._core
    controllers = (None, None, None, Wanderer())
    plain, recorded, target = (_core.Match(scenario._core, 0, limit) for limit in (0, RECORD_LIMIT, 0))
    learning = (plain, np.array([4], np.int32), np.ones((1, 2)), 2, False, False, controllers)
    learners, report = (
        _core.Learners(*learning),
        tuple(Report.empty(1, _core.observation_size(2, False, False), 2)),
    )
    return {
        "Scenario": (_core.Scenario, arguments),
        "diffusion": (scenario._core.diffusion, (0,)),
        "Match": (_core.Match, (scenario._core, 7, RECORD_LIMIT)),
        "step": (plain.step, (1, controllers)),
        "describe_view": (_core.describe_view, ()),
        "progress": (plain.progress, ()),
        "bodies": (plain.bodies, ()),
        "results": (plain.results, ()),
        "field": (plain.field, (0, core_grid(scenario.grid))),
        "terrain": (plain.terrain, ()),
        "layers": (plain.layers, ()),
        "logs": (recorded.logs, ()),
        "save": (recorded.save, ()),
        "load": (target.load, recorded.save()),
        "run_batch": (_core.run_batch, (brief, np.zeros(1, np.uint64))),
        "describe_match": (_core.describe_match, ()),
        "random_words": (_core.random_words, (7, "name", 3)),
        "Learners": (_core.Learners, learning),
        "Learners.look": (learners.look, (report, 0)),
        "Step": (
            lambda *arguments: _core.Step(*arguments).play(0),
            ((learners,), np.zeros((1, 2)), np.full(1, -1), 1, report),
        ),
        "restart": (target.restart, (7,)),
        "copy_from": (target.copy_from, (plain,)),
        "observation_size": (_core.observation_size, (4, True, True)),
    }


def failures_of(function, arguments):
    """Fails the call's first allocation, then its second, and so on. It may raise only MemoryError."""
    import _testcapi

    failures = index = 0
    while index < failures + 50:
        _testcapi.set_nomemory(index, index + 1)
        try:
            function(*arguments)
        except MemoryError:
            failures += 1
        finally:
            _testcapi.remove_mem_hooks()
        index += 1
    return failures


def starve_a_recording():
    """A recorded match goes on after each failure, and ends as if there had been none."""
    match = sw.Match("warband", record=True)
    failures = 0
    while not match.done:
        match._core.logs()
        failures += failures_of(match._core.step, (1, match._controllers)) + failures_of(match._core.save, ())
    np.testing.assert_array_equal(match.replay.positions, sw.play("warband", record=True).replay.positions)
    return failures


def starve_each_call():
    tracemalloc.start()
    for name, call in valid_calls().items():
        kept = []
        for _ in range(3):
            failures = failures_of(*call)
            gc.collect()
            kept.append(tracemalloc.get_traced_memory()[0])
        print(name, failures, kept[-1] - kept[-2])
    tracemalloc.stop()


if __name__ == "__main__":
    starve_each_call()
    print("recording", starve_a_recording(), 0)
