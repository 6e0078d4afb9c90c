"""What release 1.1.0 stored, in the formats that it added, opens whole.

The files are of one scenario with every new kind of key, and its match with seed 1.
"""

import shutil
from pathlib import Path

import numpy as np

import swarmai as sw

STORED = Path(__file__).with_name("1.1")
HASH = "c109b2e862f54b0d"


@sw.strategy(every=30)
def sketch(view, pace=1.0):
    view.draw_line(view.positions)
    view.draw_field(view.distances(view.goals))
    return pace * view.toward(view.goals[0])


def test_the_scenario_plays_the_same_match():
    scenario = sw.Scenario.load(STORED / "scenario.toml")
    assert sw.play(scenario, seed=1, strategies={"sketch": sketch}).metrics["state_hash"] == HASH


def test_the_replay_has_its_zones_sightings_and_drawings():
    stored = sw.Replay.load(STORED / "replay.npz")
    played = sw.play(STORED / "scenario.toml", seed=1, strategies={"sketch": sketch}, record=True).replay
    assert stored.metrics["state_hash"] == HASH
    np.testing.assert_array_equal(stored.positions, played.positions)
    np.testing.assert_equal(stored.zones["hill"].progress, played.zones["hill"].progress)
    assert max(progress[-1] for progress in stored.zones["hill"].progress.values()) > 0
    for tick in (1, stored.ticks // 2, stored.ticks):
        np.testing.assert_array_equal(stored.knowledge("red", tick).ages, played.knowledge("red", tick).ages)
        np.testing.assert_array_equal(stored.drawing("red", tick).lines, played.drawing("red", tick).lines)
        np.testing.assert_array_equal(stored.drawing("red", tick).field, played.drawing("red", tick).field)


def test_the_sweep_has_its_measures_and_replays(tmp_path):
    results = sw.Results.load(shutil.copytree(STORED / "sweep", tmp_path / "sweep"))
    table = results.table
    assert table["red.strategy"].tolist() == ["net", "net", "flow", "flow"]
    assert table["frames"].tolist() == (table["ticks"] + 1).tolist()
    for _, row in table.iterrows():
        assert results.replay(row).metrics["reason"] == row["reason"]
