"""What release 1.1.0 stored, in the formats that it added, opens whole.

The files are of one scenario with every new kind of key, and its match with seed 1.
"""

from pathlib import Path

import swarmai as sw

STORED = Path(__file__).with_name("1.1")
HASH = "c109b2e862f54b0d"


@sw.strategy(every=30)
def sketch(view, pace=1.0):
    view.draw_line(view.positions)
    view.draw_field(view.distances(view.goals))
    return pace * view.toward(view.goals[0])


def test_the_scenario_plays():
    scenario = sw.Scenario.load(STORED / "scenario.toml")
    assert sw.play(scenario, seed=1, strategies={"sketch": sketch}).metrics["ticks"] > 0


def test_the_replay_has_its_zones_sightings_and_drawings():
    stored = sw.Replay.load(STORED / "replay.npz")
    assert stored.metrics["state_hash"] == HASH
    assert len(stored.positions) == stored.ticks + 1
    assert max(progress[-1] for progress in stored.zones["hill"].progress.values()) > 0
    for tick in (1, stored.ticks // 2, stored.ticks):
        assert len(stored.drawing("red", tick).lines) > 0
        assert stored.drawing("red", tick).field.shape == stored.grid.passable.shape
    assert any(len(stored.knowledge("red", tick).ages) for tick in range(stored.ticks + 1))
