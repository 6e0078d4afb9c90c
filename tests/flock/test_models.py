"""Vicsek's and Couzin's models, a radius for each rule, the blind angle, noise and the limit on turning."""

import copy
import math

import numpy as np
import pytest

import swarmai as sw
from tests.flock.reference import offsets, scatter, state


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def mean(mask, values):
    return (mask[..., None] * values).sum(axis=1) / np.maximum(mask.sum(axis=1), 1)[:, None]


def expected(model, positions, velocities, side, view):
    """Separation within 0.7, alignment within 2 and cohesion within 3."""
    offset = offsets(positions, side, True)
    gaps, others = np.linalg.norm(offset, axis=2), ~np.eye(len(offset), dtype=bool)
    seen = (unit(offset) * unit(velocities)[:, None]).sum(axis=2) >= math.cos(view / 2) - 1e-6
    aligns, attracts, repels = (others & (gaps < radius) for radius in (2, 3, 0.7))
    along = unit(mean(aligns & seen | ~others, unit(velocities)[None]))
    if model == "vicsek":
        return 5 * along
    if model == "couzin":
        wanted = (
            unit(mean(attracts & seen & ~aligns, unit(offset))) + along * (aligns & seen).any(axis=1)[:, None]
        )
        wanted = np.where(repels.any(axis=1)[:, None], -mean(repels, unit(offset)), wanted)
        return 5 * unit(np.where(wanted.any(axis=1)[:, None], wanted, velocities))
    push = (offset * ((repels & seen) / np.maximum(gaps**2, 1e-4))[..., None]).sum(axis=1)
    return (
        velocities
        + 0.01 * mean(attracts & seen, offset)
        + 0.2 * mean(aligns & seen, velocities[None])
        - 0.1 * push
    )


@pytest.mark.parametrize("model", ["reynolds", "vicsek", "couzin"])
@pytest.mark.parametrize("view", [math.tau, 4, 1.5])
@pytest.mark.parametrize(("count", "side"), [(300, 25), (20, 5)])
def test_a_step_is_that_of_the_plain_definition(model, view, count, side):
    positions, velocities = scatter(count, side)
    radii = {"separation_radius": 0.7, "alignment_radius": 2, "cohesion_radius": 3}
    flock = sw.Flock(
        positions, velocities, size=(side, side), model=model, view_angle=view, max_speed=5, **radii
    )
    flock.step()
    np.testing.assert_allclose(
        flock.velocities, expected(model, positions, velocities, side, view), atol=2e-3
    )


def turns(**options):
    flock = sw.Flock(scatter(2000, 1e6)[0], (1, 0), size=(1e6, 1e6), radius=1, **options)
    flock.step()
    return np.arctan2(*flock.velocities.T[::-1])


def test_noise_is_even_follows_the_seed_and_keeps_to_the_limit_on_turning():
    np.testing.assert_allclose(np.sort(turns(noise=2)), np.linspace(-1, 1, 2000), atol=0.06)
    assert (turns(noise=2) == turns(noise=2)).all() and (turns(noise=2) != turns(noise=2, seed=1)).any()  # noqa: PT018
    np.testing.assert_allclose(turns(noise=2, max_turn=0.3), turns(noise=2).clip(-0.3, 0.3), atol=1e-5)


@pytest.mark.threads
def test_workers_and_copies_give_the_same_bits():
    one, two = (
        sw.Flock(*scatter(20_000, 200), size=(200, 200), model="couzin", radius=3, noise=1, workers=n)
        for n in (1, 2)
    )
    one.step(1)
    one = copy.copy(one)
    one.step(2)
    two.step(3)
    assert state(one) == state(two)


def test_settings_change_between_steps_and_bad_ones_change_nothing():
    changed, made = (
        sw.Flock(*scatter(50, 30), size=(30, 30)),
        sw.Flock(*scatter(50, 30), size=(30, 30), cohesion=0.3),
    )
    changed.cohesion = 0.3
    with pytest.raises(ValueError, match="noise"):
        changed.noise = 7
    for flock in (changed, made):
        flock.step(5)
    assert (state(changed), changed.cohesion, changed.noise) == (state(made), 0.3, 0)
    with pytest.raises(ValueError, match="max_neighbors works only"):
        sw.Flock([(0, 0)], (1, 0), size=(9, 9), model="vicsek", max_neighbors=3)


def test_a_ring_that_turns_has_rotation_and_no_order_also_across_an_edge():
    angles = np.linspace(0, math.tau, 40, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    mill, march = (sw.Flock(5 * ring, one, size=(50, 50)) for one in (ring[:, ::-1] * (-3, 3), (0, 2)))
    assert [mill.order, mill.rotation, march.order, march.rotation] == pytest.approx([0, 1, 1, 0], abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "order"), [(1, 0.94), (2, 0.78), (3, 0.53), (4, 0.24)])
def test_vicseks_order_falls_with_noise(noise, order):
    flock = sw.Flock(*scatter(400, 10), size=(10, 10), model="vicsek", radius=1, max_speed=0.03, noise=noise)
    flock.step(2000)
    assert np.mean([flock.step(20) or flock.order for _ in range(400)]) == pytest.approx(order, abs=0.05)


def couzin(alignment_radius, seed):
    positions, velocities = scatter(100, 15, seed)
    zones = {
        "separation_radius": 1,
        "alignment_radius": alignment_radius,
        "cohesion_radius": alignment_radius + 14,
    }
    senses = {"view_angle": math.radians(270), "max_turn": math.radians(4), "noise": 0.17, "seed": seed}
    flock = sw.Flock(
        positions + 500, velocities, size=(1000, 1000), model="couzin", max_speed=0.3, **zones, **senses
    )
    flock.step(2000)
    return np.mean([flock.step(20) or (flock.order, flock.rotation) for _ in range(20)], axis=0)


@pytest.mark.slow
def test_couzins_model_swarms_mills_and_marches_as_its_alignment_radius_grows():
    swarm, mill, march = (
        np.median([couzin(radius, seed) for seed in range(7)], axis=0) for radius in (1, 5, 18)
    )
    assert swarm.max() < 0.3
    assert mill[0] < 0.3 < 0.6 < mill[1]
    assert march[1] < 0.2 < 0.9 < march[0]
