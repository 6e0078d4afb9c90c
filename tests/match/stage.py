"""Small staged matches, and measurements on their replays."""

import numpy as np

import swarmai as sw

# A unit with nothing switched on, and a harmless one that stands still.
PLAIN = {"melee.damage": 0, "flock.cohesion": 0, "flock.alignment": 0, "flock.separation": 0}
DUMMY = PLAIN | {"strategy": "hold", "health": 1e9}


def field(width, height):
    return sw.Grid(np.ones((height, width), bool))


def at(x, y, width=1, height=1):
    return {"spawn": [x, y, width, height]}


def stage(grid, seconds=20, **squads):
    if isinstance(grid, str) and "." in grid:
        grid = sw.Grid.from_text(grid.replace("/", "\n"))
    return sw.Scenario({"map": grid, "time_limit": seconds, "squads": squads})


def going(x, y):
    return lambda view: np.tile([x, y], (len(view.ids), 1))


def record(scenario, seed=0, **strategies):
    return sw.play(scenario, seed=seed, record=True, strategies=strategies).replay


def members(replay, squad):
    return np.flatnonzero(replay.agents["squad"] == squad)


def events(replay, kind, squad=None):
    rows = replay.events[replay.events["kind"] == kind]
    return rows if squad is None else rows[rows["agent"].isin(members(replay, squad))]


def mean_metric(scenario, name, seeds=20, **strategies):
    return np.mean([sw.play(scenario, seed=s, strategies=strategies).metrics[name] for s in range(seeds)])


def timeless(metrics):
    """What must repeat, in a form in which NaN equals NaN."""
    return {name: repr(value) for name, value in metrics.items() if not name.endswith("_seconds")}


def overlaps_terrain(replay, radius):
    """Whether any living body's disc reaches into a cell that is not floor."""
    points = replay.positions.reshape(-1, 2).astype(float)
    points = points[~np.isnan(points[:, 0])]
    floor = np.pad(replay.grid.passable, 1)
    for corner in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        x, y = np.floor(points + radius * np.array(corner)).astype(int).T + 1
        if not floor[y, x].all():
            return True
    return False


def time_of_contact(scenario, squad, seed=0):
    match = sw.Match(scenario, seed=seed)
    while not match.done and np.isnan(match.metrics[f"{squad}.first_contact"]):
        match.step(60)
    return match.metrics[f"{squad}.first_contact"]
