"""What one step does, and what a flock does in the long run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import swarmai as sw
from tests.flock.reference import scatter, steering

RULES_OFF = {"cohesion": 0, "separation": 0, "alignment": 0}


@st.composite
def crowds(draw):
    """Distinct points of a lattice of sixteenths, on which float32 gets every offset and comparison exact.

    Odd sides keep every pair off the tie between two ways round the world.
    """
    sides = np.array([2 * draw(st.integers(4, 1000)) + 1 for _ in range(2)])
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.sampled_from([2, 7, 9, 32, 33, 100, 400]))
    centres = rng.integers(0, sides, (draw(st.integers(1, 4)), 2)) * draw(st.sampled_from([0, 1, 1]))
    spread = [draw(st.sampled_from([0, 10, 100, 10_000])) for _ in range(2)]
    points = centres[rng.integers(len(centres), size=count)] + rng.normal(0, spread, (count, 2)).astype(int)
    points = rng.permutation(np.unique(points % sides, axis=0))
    return points / 16, rng.integers(-16, 17, points.shape) / 16, tuple(sides / 16)


@settings(max_examples=max(300, settings.default.max_examples))
@given(
    crowds(),
    st.fixed_dictionaries(
        {
            "wrap": st.booleans(),
            "radius": st.integers(1, 100).map(lambda n: n / 16) | st.integers(1, 200),
            "separation_radius": st.sampled_from([0, 0.25, 1, 3, 500]),
            "cohesion": st.sampled_from([0, 0.01, -0.1]),
            "separation": st.sampled_from([0, 0.1, -0.02]),
            "alignment": st.sampled_from([0, 0.2, 1]),
        }
    ),
)
def test_a_step_matches_brute_force(crowd, rules):
    positions, velocities, size = crowd
    flock = sw.Flock(positions, velocities, size=size, max_speed=1e6, **rules)
    flock.step()
    expected = velocities + steering(positions, velocities, size, **rules)
    # A bounce reverses a component, which is tested apart.
    free = rules["wrap"] | ((positions + expected > 0.01) & (positions + expected < np.array(size) - 0.01))
    assert_allclose(flock.velocities[free], expected[free], rtol=1e-4, atol=2e-4)


@pytest.mark.parametrize("share", [0.05, 0.34, 0.48, 0.495, 0.5, 0.6, 3])
@pytest.mark.parametrize("wrap", [True, False])
def test_each_neighbour_counts_once_at_any_radius(share, wrap):
    positions, velocities = scatter(300, 64)
    rules = {"wrap": wrap, "radius": 64 * share}
    flock = sw.Flock(positions, velocities, size=(64, 64), max_speed=100, **rules)
    flock.step()
    expected = velocities + steering(positions, velocities, (64, 64), **rules)
    assert_allclose(np.abs(flock.velocities), np.abs(expected), atol=2e-5, rtol=1e-4)


def test_every_step_of_a_long_flight_matches_brute_force():
    flock = sw.Flock(*scatter(200, 100), size=(100, 100), min_speed=0.5)
    for _ in range(12):
        flock.step(20)
        before = flock.positions
        wanted = flock.velocities + steering(before, flock.velocities, (100, 100))
        speed = np.linalg.norm(wanted, axis=1, keepdims=True)
        flock.step()
        assert_allclose(flock.velocities, wanted * np.clip(speed, 0.5, 1) / speed, atol=1e-4)
        assert_allclose((before + flock.velocities - flock.positions + 50) % 100, 50, atol=1e-4)


def test_a_small_flock_in_a_vast_world_keeps_its_precision():
    positions, velocities = scatter(20, 10)
    flock = sw.Flock(positions + 5, velocities, size=(1e9, 1e9), max_speed=10)
    flock.step()
    assert_allclose(flock.velocities, velocities + steering(positions + 5, velocities, (1e9, 1e9)), atol=1e-5)


def test_separation_stops_growing_inside_a_hundredth():
    flock = sw.Flock([(1, 1), (1 + 2**-10, 1)], (0, 0), size=(50, 50), cohesion=0, max_speed=10)
    flock.step()
    assert_allclose(flock.velocities, [(-1000 / 1024, 0), (1000 / 1024, 0)], rtol=1e-6)


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(
    ("wrap", "start", "velocity", "end", "end_velocity"),
    [
        (True, (9.5, 0.25), (1, -1), (0.5, 19.25), (1, -1)),
        (True, (9, 19), (1, 1), (0, 0), (1, 1)),
        (True, (1, 1), (-32, 43), (9, 4), (-32, 43)),
        (True, (0, 0), (-(2**-30), 0), (0, 0), (-(2**-30), 0)),
        (False, (9.5, 0.25), (1, -1), (9.5, 0.75), (-1, 1)),
        (False, (10, 20), (0, 0), (10, 20), (0, 0)),
        (False, (1, 1), (-32, 43), (9, 4), (-32, 43)),
        (False, (1, 1), (-23, 62), (2, 17), (23, -62)),
    ],
)
def test_edges_wrap_or_bounce(count, wrap, start, velocity, end, end_velocity):
    flock = sw.Flock([start] * count, velocity, size=(10, 20), wrap=wrap, max_speed=100, **RULES_OFF)
    flock.step()
    assert_array_equal(flock.positions, [end] * count)
    assert_array_equal(flock.velocities, [end_velocity] * count)


def test_positions_outside_a_wrapped_world_are_brought_in():
    flock = sw.Flock([(-1, 25), (10, 20 - 1e-9)], (0, 0), size=(10, 20))
    assert flock.positions.tolist() == [[9, 5], [0, 0]]


def test_speeds_are_clamped_and_headings_kept():
    velocities = np.tile([(3, 4), (0.03, -0.04), (-0.6, 0.8)], (7, 1))
    flock = sw.Flock(np.ones((21, 2)), velocities, size=(9, 9), min_speed=0.5, max_speed=2, **RULES_OFF)
    flock.step()
    assert_allclose(flock.velocities, np.tile([(1.2, 1.6), (0.3, -0.4), (-0.6, 0.8)], (7, 1)), rtol=1e-6)


def test_agents_at_rest_leave_in_all_directions_if_they_must_move():
    flock = sw.Flock(np.ones((4000, 2)), (0, 0), size=(9, 9), min_speed=1, **RULES_OFF)
    flock.step()
    assert_allclose(np.linalg.norm(flock.velocities, axis=1), 1, rtol=1e-6)
    assert np.linalg.norm(flock.velocities.mean(axis=0)) < 0.05


def test_forces_reach_their_own_agents_in_every_step():
    positions, forces = scatter(500, 100)
    flock = sw.Flock(positions, (0, 0), size=(100, 100), max_speed=10, **RULES_OFF)
    flock.step(3, forces=forces)
    assert_allclose(flock.velocities, 3 * forces, atol=1e-6)
    flock.step(forces=(1, -2))
    flock.step()
    assert_allclose(flock.velocities, 3 * forces + (1, -2), atol=1e-6)


def test_two_agents_on_one_point_part_in_opposite_directions_fixed_by_their_ids():
    velocities = []
    for point in [(5, 5), (77, 20)]:
        flock = sw.Flock([point, point], (0, 0), size=(100, 100), max_speed=100)
        flock.step()
        velocities.append(flock.velocities)
    assert_array_equal(velocities[0], velocities[1])
    assert_array_equal(velocities[0][0], -velocities[0][1])
    assert np.linalg.norm(velocities[0][0]) == pytest.approx(0.1 / 0.01)


@pytest.mark.parametrize("cap", [None, 4])
@pytest.mark.parametrize("count", [3, 300])
def test_a_flock_on_one_point_spreads_out(count, cap):
    flock = sw.Flock(np.full((count, 2), 50), (0, 0), size=(100, 100), max_neighbors=cap)
    flock.step(3)
    assert len(np.unique(flock.positions, axis=0)) == count
    assert np.ptp(flock.positions, axis=0).max() > 1


@pytest.mark.parametrize("count", [0, 1])
def test_nobody_or_one_agent_at_rest_stays_so(count):
    flock = sw.Flock([(3, 4)] * count, [(0, 0)] * count, size=(10, 10))
    flock.step(5)
    assert flock.positions.shape == flock.velocities.shape == (count, 2)
    assert (flock.positions == (3, 4)).all()
    assert not flock.velocities.any()


def nearest_distance(flock):
    return np.median(KDTree(flock.positions, boxsize=150).query(flock.positions, k=2)[0][:, 1])


@pytest.mark.parametrize("seed", range(4))
def test_the_default_flock_agrees_on_a_heading_and_keeps_its_spacing(seed):
    flock = sw.Flock(*scatter(400, 150, seed), size=(150, 150))
    flock.step(1000)
    headings = flock.velocities / np.linalg.norm(flock.velocities, axis=1, keepdims=True)
    assert np.linalg.norm(headings.mean(axis=0)) > 0.9
    assert nearest_distance(flock) == pytest.approx(0.95, abs=0.15)


@pytest.mark.parametrize(("seed", "by_brute_force"), [(0, 0.090), (1, 0.027), (2, 0.015), (3, 0.046)])
def test_without_separation_the_flock_collapses(seed, by_brute_force):
    """The distances come from 1,000 steps over every pair, in float64."""
    flock = sw.Flock(*scatter(400, 150, seed), size=(150, 150), separation=0)
    flock.step(1000)
    assert nearest_distance(flock) == pytest.approx(by_brute_force, rel=0.2)


@pytest.mark.parametrize("cap", [None, 3])
def test_final_headings_are_uniform(cap):
    angles = []
    for seed in range(400):
        flock = sw.Flock(*scatter(64, 50, seed), size=(50, 50), max_neighbors=cap)
        flock.step(100)
        x, y = flock.velocities.mean(axis=0)
        angles.append(np.arctan2(y, x))
    # Rayleigh's test at 0.1%, for a favoured direction, a favoured axis, and favoured diagonals.
    for harmonic in (1, 2, 4):
        assert len(angles) * abs(np.exp(1j * harmonic * np.array(angles)).mean()) ** 2 < 6.9
