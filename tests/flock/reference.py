"""Flocking the slow way: every pair, in float64."""

import numpy as np

DEFAULTS = {
    "wrap": True,
    "radius": 15,
    "separation_radius": 1,
    "cohesion": 0.01,
    "separation": 0.1,
    "alignment": 0.2,
}


def scatter(count, side, seed=0):
    """Positions in a square and unit velocities, all of which float32 holds exactly."""
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, count)
    velocities = np.column_stack([np.cos(angles), np.sin(angles)])
    return rng.uniform(0, side, (count, 2)).astype(np.float32), velocities.astype(np.float32)


def offsets(positions, size, wrap):
    """[i, j] leads from agent i to the nearest copy of agent j."""
    positions = np.asarray(positions, np.float64)
    direct = positions[None] - positions[:, None]
    return direct - np.round(direct / size) * size if wrap else direct


def steering(positions, velocities, size, **options):
    """The steering of each agent. No two may be on one point."""
    rules = DEFAULTS | options
    offset = offsets(positions, np.array(size), rules["wrap"])
    squared = (offset**2).sum(axis=2)
    seen = (squared < rules["radius"] ** 2) & ~np.eye(len(offset), dtype=bool)
    close = seen & (squared < rules["separation_radius"] ** 2)
    count = np.maximum(seen.sum(axis=1), 1)[:, None]
    return (
        rules["cohesion"] * (offset * seen[..., None]).sum(axis=1) / count
        + rules["alignment"] * (seen @ np.asarray(velocities, np.float64)) / count
        - rules["separation"] * (offset * (close / np.maximum(squared, 1e-4))[..., None]).sum(axis=1)
    )


def state(flock):
    return flock.positions.tobytes(), flock.velocities.tobytes()
