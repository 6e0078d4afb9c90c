"""Zones, late entry and sightings in a replay's file."""

import numpy as np
import pytest

import swarmai as sw

from .test_archive import contents, rewritten

DUEL = sw.Scenario.load("duel").replace({"time_limit": 6})
EVERYTHING = DUEL.replace(
    {"zones.home": {"area": "top-left", "hold": 10}, "fog": True, "blue.enter": 1, "blue.spawn": "left"}
    | {"squads.never": {"enter": 100}}
)


def saved(scenario, folder):
    replay = sw.play(scenario, record=True).replay
    replay.save(folder / "a.npz")
    return replay, folder / "a.npz"


def test_they_survive_saving(tmp_path):
    replay, path = saved(EVERYTHING, tmp_path)
    loaded = sw.Replay.load(path)
    assert np.isnan(loaded.health[[29, 30], 8]).tolist() == [True, False]
    assert loaded.zones["home"].hold == 10
    assert loaded.zones["home"].progress["red"][15] == 15 / 300
    np.testing.assert_array_equal(loaded.zones["home"].cells, replay.zones["home"].cells)
    for team in EVERYTHING.teams:
        np.testing.assert_array_equal(loaded.knowledge(team, -1).ages, replay.knowledge(team, -1).ages)


@pytest.mark.parametrize(
    ("name", "message"), [("sightings", "must come together"), ("scores", 'no array "scores"')]
)
def test_a_missing_array_is_noticed(tmp_path, name, message):
    arrays = contents(saved(EVERYTHING, tmp_path)[1])
    del arrays[name]
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(tmp_path / "a.npz", arrays))


@pytest.mark.parametrize(
    ("name", "column", "value", "message"),
    [
        ("zone_cells", "zone", 1, "each cell a zone"),
        ("zone_cells", "x", 48, "zone's x must be"),
        ("scores", "zone", 1, "score's zone must be"),
        ("scores", "team", 3, "score's team must be"),
        ("scores", "tick", 100, "not in order of tick"),
        ("scores", "held", -1, "score's held must be"),
        ("sightings", "agent", 17, "sighting's agent must be"),
        ("sightings", "agent", 16, "not on the map"),
        ("sightings", "seen", 3, "sighting's seen must be"),
    ],
)
def test_what_no_match_records_is_refused(tmp_path, name, column, value, message):
    arrays = contents(saved(EVERYTHING, tmp_path)[1])
    arrays[name][column][0] = value
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(tmp_path / "a.npz", arrays))


@pytest.mark.parametrize("enter", [0, 29, 31, 1000])
def test_a_squad_must_appear_when_it_is_said_to(tmp_path, enter):
    arrays = contents(saved(EVERYTHING, tmp_path)[1])
    arrays["header"]["squads"][1]["enter"] = enter
    with pytest.raises(ValueError, match="first frame of its squad"):
        sw.Replay.load(rewritten(tmp_path / "a.npz", arrays))
