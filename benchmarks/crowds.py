"""Two friendly squads on `flow` start mixed, at one agent to 2.5 cells, and walk to opposite ends of a field.
The peer is RVO2's ORCA, through pyrvo, from the same places with the same radius, speed and step. It minds 10
neighbours within 3 cells, 2 s ahead. Its time is `do_step` alone, with the wanted velocities set beforehand,
and ours is the whole tick. Each is of 60 ticks, after 15 to settle. Overlap is the share of those agent-ticks
in which two bodies overlap by a tenth of their two radii.

At the door, 200 swarmers leave a room, on 5 seeds. A turn is one of over 90° between two steps, each at a
tenth of full speed or more. The flow is that of the middle 80% of the crowd."""

import copy
import subprocess
import sys
from collections.abc import Iterator

import numpy as np
import pyrvo
from numpy.typing import NDArray
from scipy.spatial import KDTree

import swarmai as sw

from .harness import Row, best_times, duration, require

Track = NDArray[np.floating]  # ticks, agents, x and y

RADIUS, SPEED, TICK = 0.3, 3.0, 1 / 30
SETTLE, TICKS, ROUNDS = 15, 60, 5
MARGIN = 12
SEEDS = range(100, 105)
MEMORY = """
import sys
import numpy as np
import swarmai as sw
from benchmarks.harness import peak_bytes
squad = {"count": int(sys.argv[1]), "strategy": "flow", "spawn": [0, 0, 1500, 1600], "goal": "exit"}
zones = {"exit": {"area": [1599, 0, 1, 1600], "hold": 999}}
grid = sw.Grid(np.ones((1600, 1600), bool))
sw.Match(sw.Scenario({"map": grid, "squads": {"crowd": squad}, "zones": zones})).step(10)
print(peak_bytes())
"""


def overlap(track: Track) -> float:
    return np.mean([KDTree(places).query(places, k=2)[0][:, 1] < 0.9 * 2 * RADIUS for places in track])


def turns(track: Track) -> float:
    steps = np.diff(track, axis=0)
    moves = np.linalg.norm(steps, axis=2) > 0.1 * SPEED * TICK
    return np.mean((steps[1:] * steps[:-1]).sum(axis=2)[moves[1:] & moves[:-1]] < 0)


def crossing(agents: int) -> sw.Match:
    side = round((2.5 * agents) ** 0.5)
    width = side + 2 * MARGIN
    squad = {"team": "all", "count": agents // 2, "strategy": "flow", "spawn": [MARGIN, 0, side, side]}
    ends = {"east": width - 1, "west": 0}
    scenario = {
        "map": sw.Grid(np.ones((side, width), bool)),
        "squads": {f"{end}ward": squad | {"goal": end} for end in ends},
        "zones": {end: {"area": [x, 0, 1, side], "hold": 999} for end, x in ends.items()},
    }
    return sw.Match(sw.Scenario(scenario))


def orca(starts: Track) -> pyrvo.RVOSimulator:
    crowd = pyrvo.RVOSimulator(TICK, 3, 10, 2, 2, RADIUS, SPEED)
    for agent, start in enumerate(starts.tolist()):
        crowd.add_agent(tuple(start))
        crowd.set_agent_pref_velocity(agent, (SPEED if 2 * agent < len(starts) else -SPEED, 0))
    step_orca(crowd, SETTLE)
    return crowd


def step_orca(crowd: pyrvo.RVOSimulator, ticks: int) -> None:
    for _ in range(ticks):
        crowd.do_step()


def against_orca(agents: int) -> Row:
    match = crossing(agents)
    peer, *peers = (orca(match.positions) for _ in range(ROUNDS + 1))
    match.step(SETTLE)
    matches = [copy.copy(match) for _ in range(ROUNDS)]
    ours, theirs = best_times(
        lambda: matches.pop().step(TICKS), lambda: step_orca(peers.pop(), TICKS), rounds=ROUNDS
    )
    tracks = np.empty((2, TICKS, agents, 2))
    for tick in range(TICKS):
        match.step()
        peer.do_step()
        tracks[0, tick] = match.positions
        tracks[1, tick] = [peer.get_agent_position(agent).to_tuple() for agent in range(agents)]
    require(not match.done, "the crowd was still walking")

    def describe(seconds: float, track: Track) -> str:
        onward = (track[-1, :, 0] - track[0, :, 0]) * np.repeat([1, -1], agents // 2)
        speed = onward.mean() / ((TICKS - 1) * TICK)
        return f"{duration(seconds / TICKS)}; overlap {overlap(track):.1%}; {speed:.1f} cells a second"

    cells = describe(ours, tracks[0]), f"pyrvo {describe(theirs, tracks[1])}"
    return Row(f"A tick of {agents:,} that cross", *cells, theirs / ours, at_least=6)


def leave_room(strategy: str, door: int, seed: int) -> Track:
    floor = np.ones((21, 52), bool)
    floor[:, 21] = False
    floor[10 - door // 2 :][:door, 21] = True
    squads = {"crowd": {"count": 200, "strategy": strategy, "spawn": [0, 0, 18, 21], "goal": "out"}}
    zones = {"out": {"area": [40, 0, 12, 21], "arrivals": 200}}
    room = sw.Scenario({"map": sw.Grid(floor), "time_limit": 240, "squads": squads, "zones": zones})
    result = sw.play(room, seed=seed, record=True)
    require(result.metrics["outcome"] != "timeout", "everyone left the room")
    return result.replay.positions


def flow_rate(track: Track) -> float:
    through = np.maximum.accumulate((track[:, :, 0] > 22).sum(axis=1))
    first, last = np.searchsorted(through, [20, 180])
    return 160 / ((last - first) * TICK)


def doors(strategy: str) -> Iterator[Row]:
    tracks = {door: [leave_room(strategy, door, seed) for seed in SEEDS] for door in (1, 2, 4)}
    rates = {door: np.mean([flow_rate(track) for track in each]) for door, each in tracks.items()}
    for name, measure in (("Overlap", overlap), ("Turns", turns)):
        share = np.mean([measure(track) for track in tracks[1]])
        yield Row(f"{name} at a door of 1, {strategy}", "", "", 100 * share, "%", at_most=5)
    for door, floor in ((2, 1.8), (4, 3.2)):
        cells = f"{rates[door]:.1f} a second", f"a door of 1: {rates[1]:.1f}"
        yield Row(
            f"Flow through a door of {door}, {strategy}", *cells, rates[door] / rates[1], at_least=floor
        )


def memory() -> Row:
    def peak(agents: int) -> int:
        return int(subprocess.check_output([sys.executable, "-c", MEMORY, str(agents)]))

    many, one = peak(10**6), peak(1)
    cells = f"{many / 1e6:.0f} MB in all", f"one agent: {one / 1e6:.0f} MB"
    return Row("Memory for each of a million, on 1600²", *cells, (many - one) / 1e6, " B", at_most=1000)


def run() -> Iterator[Row]:
    for agents in (100, 1_000, 10_000):
        yield against_orca(agents)
    for strategy in ("flow", "astar", "diffusion"):
        yield from doors(strategy)
    yield memory()
