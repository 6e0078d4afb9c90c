"""What was stored opens, and the format has room to grow."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import swarmai as sw
from swarmai import _core
from swarmai._simulation.replay import recording_of
from swarmai._simulation.replay.data.migration import with_implied_scents

from .made_up import STORED, made_up, with_a_beacon, with_a_new_event
from .test_archive import assert_same, contents, rewritten

RELEASED = [STORED, *sorted((Path(__file__).parents[1] / "release").rglob("*.npz"))]


def saved(replay, folder):
    replay.save(folder / "a.npz")
    return folder / "a.npz"


def test_the_stored_numbers_never_change():
    assert _core.OUTCOMES[:3] == ("win", "draw", "timeout")
    assert _core.STATES[:6] == ("idle", "move", "attack", "jump", "aggressive_idle", "flee")
    assert _core.MESSAGE_KINDS[:2] == ("volley", "resume")
    assert _core.EVENT_KINDS[:7] == ("spawn", "shot", "hit", "kill", "state", "message", "end")
    assert (_core.TICKS_PER_SECOND, _core.LEADER_BIT, _core.SOURCE_BIT, _core.BLOCKER_BIT) == (30, 128, 1, 2)
    stored = contents(STORED)
    for name in ("events", "shots", "routes"):
        assert _core.LOGS[name] == stored[name].dtype


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_stored_replay_is_saved_whole_in_the_newest_format(path, tmp_path):
    replay = sw.Replay.load(path)
    old, new = contents(path), contents(saved(replay, tmp_path))
    assert new["header"]["version"] == 3
    assert new["header"]["metrics"] == old.pop("header")["metrics"]
    for name, array in old.items():
        assert new[name].tobytes() == array.tobytes()
    assert_same(sw.Replay.load(tmp_path / "a.npz"), replay)


@pytest.mark.slow
@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_stored_replay_plays_and_exports(path, tmp_path, watch):
    replay = sw.Replay.load(path)
    replay.save(tmp_path / "a.gif", speed=20)
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")
    frame = watch(replay)
    frame.press("body", "End")
    frame.wait_for_selector(f"#time:has-text('tick {replay.ticks}')")


def test_format_1_implies_who_is_a_source_or_a_blocker():
    """Hunter 1 dies in frame 6, and the prey is put over a chasm in frame 2."""
    recording = recording_of(made_up(grid=sw.Grid.from_text("....\n....\n...~"), hunters=2, ticks=9))
    recording.positions[2, 2] = 3.5, 2.5
    implied = with_implied_scents(recording)
    assert implied.scents.tolist() == [(tick, 0, 0, 0) for tick in range(1, 10)]
    assert implied.scent_agents[[1, 2, 6]].tolist() == [[2, 2, 1], [2, 2, 0], [2, 0, 1]]
    recording.positions[8:, 0] = recording.health[8:, 0] = np.nan
    assert with_implied_scents(recording).scents["tick"].max() == 8


def test_the_implied_scent_counts_towards_the_memory_limit():
    with zipfile.ZipFile(STORED) as archive:
        stored = sum(member.file_size for member in archive.infolist() if member.filename != "header.npy")
    with pytest.raises(ValueError, match="raise max_bytes"):
        sw.Replay.load(STORED, max_bytes=stored)


def test_other_sources_give_their_own_scent(tmp_path):
    replay, beacon = with_a_beacon(made_up(ticks=9))
    loaded = sw.Replay.load(saved(replay, tmp_path))
    assert_same(loaded, replay)
    expected = sw.DiffusionField(replay.grid, rate=0.25, decay=0.05)
    expected.set_sources([beacon], strength=1000)
    for tick in range(2, 10):
        expected.set_blockers(replay.positions[tick - 1, :1].astype(int), transmit=0.01)
        expected.step(4)
    np.testing.assert_array_equal(loaded.field("swarm", 9).log_values, expected.log_values)


def test_a_kind_of_event_from_a_later_release_keeps_its_name(tmp_path):
    path = saved(with_a_new_event(made_up(ticks=9), "wave"), tmp_path)
    assert sw.Replay.load(path).events["kind"].iloc[-2:].tolist() == ["wave", "end"]


def test_unknown_keys_and_arrays_are_skipped(tmp_path):
    replay = made_up(ticks=9)
    arrays = contents(saved(replay, tmp_path)) | {"weather": np.zeros(3)}
    header = arrays["header"]
    for part in (header, header["squads"][0], header["squads"][0]["scent"]):
        part["weather"] = ["rain"]
    assert_same(sw.Replay.load(rewritten(tmp_path / "a.npz", arrays)), replay)


@pytest.mark.parametrize(
    ("name", "column", "index", "value", "message"),
    [
        ("scents", "tick", 0, 0, "scent's tick must be"),
        ("scents", "tick", 0, 3, "one row a tick"),
        ("scents", "tick", 0, 4, "not in order"),
        ("scents", "squad", 0, 2, "scent's squad must be"),
        ("scents", "sources", 0, 2, "do not add up"),
        ("scent_cells", ..., (0, 0), -1, "scent's x must be"),
        ("scent_agents", ..., (-1, 1), 1, "dead or off the floor"),
    ],
)
def test_scent_that_no_match_records_is_refused(tmp_path, name, column, index, value, message):
    arrays = contents(saved(with_a_beacon(made_up(ticks=9))[0], tmp_path))
    arrays[name][column][index] = value
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(tmp_path / "a.npz", arrays))
