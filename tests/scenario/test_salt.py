import numpy as np
import pytest

import swarmai as sw

DUEL = sw.Scenario.load("duel").replace({"time_limit": 1})


def start(scenario):
    return sw.play(scenario, record=True).replay.positions[0]


def test_another_salt_gives_a_seed_other_luck():
    assert np.array_equal(start(DUEL.replace({"salt": 0})), start(DUEL))
    assert len({start(DUEL.replace({"salt": salt})).tobytes() for salt in range(4)}) == 4


def test_it_reaches_a_users_generators():
    draws = set()

    def mine(view):
        if view.tick == 0:
            draws.update([view.random(), view.rng.random()])
        return view.velocities

    for salt in (0, 1, 1):
        sw.play(DUEL.replace({"red.strategy": "mine", "salt": salt}), strategies={"mine": mine})
    assert len(draws) == 4


def test_it_is_saved_and_can_be_removed(tmp_path):
    path, salted = tmp_path / "duel.toml", DUEL.replace({"salt": 7})
    salted.save(path)
    assert sw.Scenario.load(path) == salted != DUEL
    salted.replace({"salt": None}).save(path)
    assert sw.Scenario.load(path) == DUEL


@pytest.mark.parametrize("salt", [-1, 0.5, 2**32, "pepper"])
def test_it_must_be_a_whole_number(salt):
    with pytest.raises((ValueError, TypeError), match="salt"):
        DUEL.replace({"salt": salt})
