"""max_neighbors keeps a uniform random choice of the true neighbours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chisquare

import swarmai as sw
from tests.flock.reference import scatter, steering

# With these, an agent at rest takes on the mean velocity of the neighbours that it heeds.
ALIGNMENT_ONLY = {"cohesion": 0, "separation": 0, "alignment": 1, "max_speed": 1e9}


def choices(neighbors, strangers, cap, centre, draws):
    """Which of its neighbours agent 0 heeds at each of `draws` step numbers, as a boolean table."""
    rng = np.random.default_rng(neighbors + strangers)
    distances = np.r_[0, rng.uniform(1, 9.9, neighbors), rng.uniform(10.1, 14, strangers)]
    angles = rng.uniform(0, 2 * np.pi, len(distances))
    positions = centre + distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    velocities = np.zeros_like(positions)
    velocities[1 : neighbors + 1, 0] = 2.0 ** np.arange(neighbors)  # so that a sum names its terms
    velocities[neighbors + 1 :, 1] = 1
    flock = sw.Flock(positions, velocities, size=(100, 100), radius=10, max_neighbors=cap, **ALIGNMENT_ONLY)
    start = flock.__getstate__()
    heeded = np.empty((draws, 2))
    for draw in range(draws):
        flock.__setstate__(start | {"steps": draw})
        flock.step()
        heeded[draw] = flock.velocities[0]
    assert not heeded[:, 1].any(), "it heeded an agent beyond the radius"
    return np.rint(heeded[:, :1] * cap).astype(int) >> np.arange(neighbors) & 1


@pytest.mark.parametrize(
    ("neighbors", "strangers", "cap", "centre"),
    [(2, 0, 1, 50), (5, 3, 2, 50), (15, 0, 1, 50), (18, 12, 7, 50), (20, 90, 4, 50), (20, 90, 1, 1)],
)
def test_every_neighbour_is_as_likely_to_be_kept(neighbors, strangers, cap, centre):
    chosen = choices(neighbors, strangers, cap, centre, draws=4000)
    assert (chosen.sum(axis=1) == cap).all()
    assert chisquare(chosen.sum(axis=0)).pvalue > 0.001


@pytest.mark.parametrize("radius", [6, 40])
def test_agents_within_the_cap_heed_everyone(radius):
    positions, velocities = scatter(600, 64)
    distances = np.abs(positions[None] - positions[:, None])
    counts = ((np.minimum(distances, 64 - distances) ** 2).sum(axis=2) < radius**2).sum(axis=1) - 1
    cap = int(np.median(counts))
    flock = sw.Flock(positions, velocities, size=(64, 64), radius=radius, max_neighbors=cap, max_speed=100)
    flock.step()
    expected = velocities + steering(positions, velocities, (64, 64), radius=radius)
    assert_allclose(flock.velocities[counts <= cap], expected[counts <= cap], atol=1e-4)
    assert (np.abs(flock.velocities - expected)[counts > cap].max(axis=1) > 1e-5).mean() > 0.9


@pytest.mark.parametrize("side", [0, 5, 100])
def test_a_capped_clump_is_pulled_in_no_direction(side):
    """Without the cap this step would take ten thousand million pairs."""
    positions = scatter(100_000, side)[0]
    flock = sw.Flock(
        positions, (0, 0), size=(100, 100), cohesion=1, max_speed=1e3, max_neighbors=8, workers=1
    )
    flock.step()
    assert (np.abs(flock.velocities.mean(axis=0)) < 0.03 * flock.velocities.std(axis=0)).all()
