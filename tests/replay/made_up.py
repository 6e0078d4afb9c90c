"""Recordings that no match played, so that tests choose their size and what is in them."""

import dataclasses
from pathlib import Path

import numpy as np

import swarmai as sw
from swarmai._core import BLOCKER_BIT, LOGS
from swarmai._simulation.replay import (
    Recording,
    ScentInfo,
    SquadInfo,
    recording_of,
    replay_from_recording,
    with_drawings,
)
from swarmai._simulation.replay.data.migration import with_implied_scents
from swarmai._simulation.replay.data.recording import EVENT, KINDS, LEADER_BIT, ROUTE, SHOT

# A real match in format version 1. It must open and play in every later release: never write it again.
STORED = Path(__file__).with_name("version-1.npz")

# Changes to "warband" under which a squad with a field dies long before the match ends.
DOOMED_GOBLINS = {
    "goblins.strategy": "diffusion",
    "goblins.count": 1,
    "goblins.health": 0.01,
    "goblins.spawn": "right",
}


def wander(grid, agents, frames, rng):
    """Everyone turns at random on every tick, which compresses worse than any real match."""
    floor = np.argwhere(grid.passable)[:, ::-1]
    walled = np.pad(grid.passable, 1)
    positions = np.empty((frames, agents, 2), np.float32)
    positions[0] = floor[rng.integers(len(floor), size=agents)] + 0.5
    headings = rng.uniform(0, 2 * np.pi, agents)
    for frame in range(1, frames):
        headings += rng.normal(0, 0.2, agents)
        step = 0.1 * np.column_stack([np.cos(headings), np.sin(headings)])
        ahead = (positions[frame - 1] + step).astype(np.float32)
        x, y = np.floor(ahead).astype(int).T + 1
        positions[frame] = np.where(walled[y, x, None], ahead, positions[frame - 1])
        headings[~walled[y, x]] += 2
    return positions


def made_up(*, grid="city", hunters=6, ticks=90, name="swarm", scent=True, seed=0):
    """Hunters and one prey. Hunter 0 leads and follows a route. Hunter 1 is shot, hurt and killed."""
    grid = sw.Grid.load(grid) if isinstance(grid, str) else grid
    positions = wander(grid, hunters + 1, ticks + 1, np.random.default_rng(seed))
    prey, hurt, killed = hunters, ticks // 3, ticks * 2 // 3
    health = np.full(positions.shape[:2], 100, np.float32)
    health[hurt:, 1] = 50
    states = np.ones(health.shape, np.uint8)
    states[:, 0] |= LEADER_BIT
    states[hurt:, prey] = 2

    def event(tick, kind, agent, other=-1, value=0):
        return (tick, KINDS.index(kind), agent, other, value, *positions[tick, agent])

    events = [event(0, "spawn", agent) for agent in range(hunters + 1)]
    events += [event(1, "shot", prey, 1), event(1, "message", 0)]
    events += [event(hurt, "hit", prey, 1, 50), event(hurt, "state", prey, value=2)]
    events += [event(killed, "kill", prey, 1), event(ticks, "end", -1, value=2)]
    flight = np.linspace(positions[1, prey], positions[hurt, 1], hurt)
    route = np.linspace(positions[0, 0], positions[0, prey], 20).astype(np.int16)
    positions[killed:, 1] = health[killed:, 1] = np.nan
    field = ScentInfo(0.25, 0.05, 4, 0.01) if scent else None
    recording = Recording(
        grid=grid,
        seed=seed,
        model_version=1,
        squads=(
            SquadInfo(name, name, "swarmer", "diffusion" if scent else "astar", hunters, 0.3, 100.0, field),
            SquadInfo("prey", "prey", "gunner", "evade", 1, 0.4, 100.0, None),
        ),
        metrics={"outcome": "timeout", "winner": None, "ticks": ticks, "prey.first_contact": float("nan")},
        positions=positions,
        health=health,
        states=states,
        events=np.array(events, EVENT),
        shots=np.array([(tick + 1, prey, x, y) for tick, (x, y) in enumerate(flight)], SHOT),
        routes=np.array([(0, 0, killed, len(route))], ROUTE),
        route_cells=route,
    )
    return replay_from_recording(with_implied_scents(recording))


def with_a_beacon(replay):
    """From tick 2 the swarm smells only a fixed cell, which is also returned, and only hunter 0 blocks."""
    recording = recording_of(replay)
    beacon = np.argwhere(replay.grid.passable)[replay.grid.passable.sum() // 2, ::-1]
    scents = np.array([(tick, 0, 1, 0) for tick in range(2, replay.ticks + 1)], LOGS["scents"])
    agents = np.zeros((len(scents), len(replay.agents)), np.uint8)
    agents[:, 0] = BLOCKER_BIT
    cells = np.tile(beacon.astype(np.int16), (len(scents), 1))
    changed = dataclasses.replace(recording, scents=scents, scent_agents=agents, scent_cells=cells)
    return replay_from_recording(changed), tuple(beacon)


def with_a_new_event(replay, name):
    """Just before the end, agent 0 does something that this release has no name for."""
    recording = recording_of(replay)
    event = np.array([(replay.ticks, len(KINDS), 0, -1, 0, 1, 1)], EVENT)
    events = np.insert(recording.events, -1, event)
    return replay_from_recording(dataclasses.replace(recording, events=events, event_kinds=(*KINDS, name)))


def drawn_on(replay, runs):
    """Each run is a tick, a squad's index, a list of lines, and an (H, W) field or None."""
    calls, points, cells = [], [np.empty((0, 2))], [np.empty(0, LOGS["field_cells"])]
    for tick, squad, lines, field in runs:
        calls.append((tick, squad, True, 0, 0))
        for line in lines:
            points.append([*line, (np.nan, np.nan)])
            calls.append((tick, squad, False, len(line) + 1, 0))
        if field is not None:
            y, x = np.nonzero(np.isfinite(field))
            cells.append(np.asarray(np.rec.fromarrays([x, y, field[y, x]], LOGS["field_cells"])))
            calls.append((tick, squad, False, 0, len(x)))
    logs = np.array(calls, LOGS["draw_calls"]), np.concatenate(points, dtype="f4"), np.concatenate(cells)
    return replay_from_recording(with_drawings(recording_of(replay), *logs))


def with_a_line(replay):
    """The swarm draws a line from hunter 0 to the prey, as they stand at first."""
    return drawn_on(replay, [(0, 0, [replay.positions[0, [0, -1]]], None)])
