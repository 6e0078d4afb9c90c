"""Random scenarios, with parameters at their extremes on odd maps."""

import copy
import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from swarmai._simulation.scenario import schema
from swarmai._simulation.scenario.defaults import built_in_units
from tests.match.stage import stage, timeless

JUMP = 3  # the state, as it is recorded
# Values that only make a match slow are left out.
CEILINGS = {"diffusion.iterations": 20, "lookahead.budget": 20, "lookahead.horizon": 0.2}
# What is in no case NaN. The others have no value until something has happened.
ALWAYS_KNOWN = ("survivors", "damage_dealt", "route_overlap", "nodes_expanded", "cells_updated")


def any_value(parameter, random):
    if parameter.kind == "FLAG":
        return bool(random.integers(2))
    if parameter.kind == "SHAPE":
        return str(random.choice(schema.SHAPES))
    least, most = parameter.min, CEILINGS.get(parameter.key, parameter.max)
    slight = least + 10 ** random.uniform(-46, -2)
    usual = random.uniform(least, min(most, 5))
    value = random.choice([least, most, slight, usual, usual, random.uniform(least, most)])
    return int(value) if parameter.kind == "WHOLE" else float(value)


@st.composite
def squads(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    share = draw(st.sampled_from([0, 0.05, 0.2, 0.5, 1]))
    values = {
        key: any_value(one, random) for key, one in schema.PARAMETERS.items() if random.random() < share
    }
    values |= {key: str(random.choice(of)) for key, of in schema.DECISIONS.items() if random.random() < share}
    return values | {
        "unit": draw(st.sampled_from(list(built_in_units()))),
        "strategy": draw(st.sampled_from([*schema.STRATEGIES, "erratic"])),
        "count": draw(st.sampled_from([2, 9, 40, 1, 0])),
    }


@st.composite
def grids(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    side = st.integers(1, 14)
    shape = draw(st.tuples(side, side) | st.sampled_from([(1, 300), (300, 1), (40, 33), (2, 8192)]))
    shares = draw(st.sampled_from([(0.7, 0.15, 0.15), (1, 0, 0), (0.4, 0, 0.6), (0.5, 0.5, 0)]))
    kinds = random.choice(3, shape, p=shares)
    kinds[-1, -1] = 0
    spread = draw(st.sampled_from([0, 0, 1, 3, 300]))
    cost = 10 ** random.uniform(-spread, spread, shape) if spread else None
    return sw.Grid(kinds == 0, transparent=kinds != 1, cost=cost)


def has_room(grid, squad):
    """Whether the spawn holds a square of floor that is wide enough for a large body."""
    x, y, width, height = squad["spawn"]
    side = int(np.ceil(2 * np.float32(squad["radius"])))
    floor = np.pad(grid.passable[y : y + height, x : x + width], (0, side))
    return np.lib.stride_tricks.sliding_window_view(floor, (side, side)).all(axis=(2, 3)).any()


@st.composite
def scenarios(draw):
    """Squads start near the far corner, where positions are coarsest, so that they meet on any map."""
    grid = draw(grids())
    width, height = min(grid.width, 14), min(grid.height, 14)
    spawn = [grid.width - width, grid.height - height, width, height]
    teams = draw(st.sampled_from(["xy", "xyx", "xyz", "x"]))
    sides = {
        name: draw(squads()) | {"team": team, "spawn": spawn}
        for name, team in zip("abc", teams, strict=False)
    }
    for side in sides.values():
        if side.get("radius", 0) > 0.75 and not has_room(grid, side):
            side["radius"] = 0.75
    return stage(grid, 3, **sides)


def erratic(view):
    shape = view.positions.shape
    return view.rng.normal(size=shape) * view.rng.choice([0, 1e-320, 1e-30, 1e-20, 1, 1, 1, 1e300], shape)


def check_bodies(replay):
    grid, alive = replay.grid, ~np.isnan(replay.health)
    assert alive[0].all()
    assert not (alive[1:] & ~alive[:-1]).any()
    assert not (np.diff(replay.health, axis=0) > 0).any()
    assert (replay.positions[alive] > 0).all()
    x, y = replay.positions[alive].astype(int).T
    in_the_air = replay._recording.states[alive] & 0x7F == JUMP
    assert (grid.passable[y, x] | (in_the_air & grid.transparent[y, x])).all()


@given(scenarios(), st.integers(0, 2**64 - 1), st.integers(0, 60))
def test_any_valid_scenario_plays_by_the_rules_and_so_does_its_copy(scenario, seed, pause):
    is_used = any(scenario[f"{squad}.strategy"] == "erratic" for squad in scenario.squads)
    options = {"seed": seed, "strategies": {"erratic": erratic} if is_used else None}
    match = sw.Match(scenario, record=True, **options)
    match.step(pause)
    match = copy.copy(match) if pause % 2 else pickle.loads(pickle.dumps(match))
    while not match.done:
        match.step(10)
        assert np.isfinite(match.velocities[~np.isnan(match.health)]).all()

    metrics = match.metrics
    assert timeless(metrics) == timeless(sw.play(scenario, **options).metrics)
    assert np.isfinite(
        [metrics[f"{squad}.{name}"] for squad in scenario.squads for name in ALWAYS_KNOWN]
    ).all()
    survivors = sum(metrics[f"{squad}.survivors"] for squad in scenario.squads)
    assert survivors == np.count_nonzero(match.health > 0)
    check_bodies(match.replay)
