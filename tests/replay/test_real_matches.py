import pickle

import numpy as np
import pytest

import swarmai as sw

from .made_up import DOOMED_GOBLINS


@pytest.mark.parametrize(
    ("name", "changes", "squad"),
    [
        ("hunt", {}, "swarm"),
        ("hunt", {"swarm.diffusion.decay": 0, "swarm.diffusion.transmit": 0}, "swarm"),
        ("duel", {"red.strategy": "diffusion", "red.diffusion.rate": 0.2}, "red"),
        ("pacman", {}, "ghosts"),
        ("warband", {"heroes.strategy": "diffusion"}, "heroes"),
        ("warband", {"goblins.strategy": "diffusion"}, "goblins"),
        ("warband", DOOMED_GOBLINS, "goblins"),
    ],
)
def test_a_saved_replays_field_is_the_matchs_bit_for_bit(tmp_path, name, changes, squad):
    scenario = sw.Scenario.load(name).replace({"time_limit": 30} | changes)
    sw.play(scenario, seed=7, record=True).replay.save(tmp_path / "a.npz")
    replay = sw.Replay.load(tmp_path / "a.npz")
    match = sw.Match(scenario, seed=7)
    for tick in (0, 1, 2, replay.ticks // 2, replay.ticks):
        match.step(tick - match.tick)
        ours, theirs = replay.field(squad, tick), match.field(squad)
        assert ours.values.tobytes() == theirs.values.tobytes()
        assert ours.log_values.tobytes() == theirs.log_values.tobytes()
        np.testing.assert_array_equal(replay.positions[tick], match.positions)


@pytest.mark.parametrize(
    ("name", "changes"),
    [("warband", {}), ("warband", {"trolls.count": 0}), ("duel", {"blue.count": 0}), ("pacman", {})],
)
def test_what_a_match_records_saves_in_every_format(tmp_path, name, changes):
    result = sw.play(sw.Scenario.load(name).replace(changes), seed=1, record=True)
    result.replay.save(tmp_path / "a.npz")
    replay = pickle.loads(pickle.dumps(sw.Replay.load(tmp_path / "a.npz")))
    np.testing.assert_equal(replay.metrics, result.metrics)
    assert replay.events.equals(result.replay.events)
    replay.save(tmp_path / "a.gif", speed=100, width=300)
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")
    assert replay._repr_html_() == result.replay._repr_html_()


@pytest.mark.slow
def test_a_hunts_gif_is_small_enough_for_a_readme(tmp_path):
    sw.play("hunt", seed=7, record=True).replay.save(tmp_path / "a.gif")
    assert (tmp_path / "a.gif").stat().st_size < 1_500_000
