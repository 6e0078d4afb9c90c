import io
import json
import math
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.resources import in_own_process, refused_at_once

from .made_up import STORED, made_up

GRID = sw.Grid(
    [[1, 1, 1, 0], [1, 0, 1, 1], [1, 1, 1, 1]],
    cost=np.arange(1, 13).reshape(3, 4),
    transparent=[[1, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 1]],
)


@pytest.fixture(scope="module")
def replay():
    return made_up(grid=GRID, hunters=2, ticks=9, name="svärm", seed=2**64 - 1)


@pytest.fixture(scope="module")
def saved(replay, tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "en répris.NPZ"
    replay.save(path)
    return path


def contents(path):
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    return arrays | {"header": json.loads(arrays["header"].tobytes())}


def rewritten(saved, arrays):
    path = saved.with_name("changed.npz")
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(arrays["header"]).encode(), np.uint8)})
    return path


def assert_same(loaded, replay):
    for name, expected in vars(replay._recording).items():
        found = getattr(loaded._recording, name)
        if isinstance(expected, np.ndarray):  # as bytes, since a record that holds a NaN equals nothing
            assert (found.shape, found.tobytes()) == (expected.shape, expected.tobytes()), name
        else:
            np.testing.assert_equal(found, expected)
    pd.testing.assert_frame_equal(loaded.events, replay.events)


def test_a_saved_replay_comes_back_whole_and_saves_to_the_same_bytes(replay, saved, tmp_path):
    loaded = sw.Replay.load(saved)
    assert_same(loaded, replay)
    loaded.save(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == saved.read_bytes()


def test_numpy_alone_reads_and_writes_the_format(replay, saved):
    np.testing.assert_array_equal(contents(saved)["positions"], replay.positions)
    assert_same(sw.Replay.load(rewritten(saved, contents(saved))), replay)


def test_the_header_is_strict_json_and_missing_metrics_come_back(tmp_path):
    replay = sw.play(sw.Scenario.load("hunt").replace({"time_limit": 0.1}), record=True).replay
    replay.save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as file:
        json.loads(file["header"].tobytes(), parse_constant=pytest.fail)
    metrics = sw.Replay.load(tmp_path / "a.npz").metrics
    assert metrics["winner"] is None
    assert math.isnan(metrics["swarm.first_contact"])


def test_an_unfinished_match_comes_back_without_an_outcome(tmp_path):
    sw.Match("siege", record=True).replay.save(tmp_path / "a.npz")
    metrics = sw.Replay.load(tmp_path / "a.npz").metrics
    assert [metrics[name] for name in ("outcome", "winner", "reason")] == [None] * 3


def test_a_newer_format_is_refused_whatever_else_it_holds(saved):
    path = rewritten(saved, {"header": {"format": "swarmai replay", "version": 4}})
    with pytest.raises(ValueError, match=r"changed\.npz has replay format version 4.*upgrade swarmai"):
        sw.Replay.load(path)


def test_another_model_version_still_opens(saved):
    arrays = contents(saved)
    arrays["header"]["model_version"] = 99
    assert sw.Replay.load(rewritten(saved, arrays)).model_version == 99


@pytest.mark.parametrize("name", ["header", "positions", "events"])
def test_nothing_is_unpickled(saved, tmp_path, name):
    class Witness:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    with np.load(saved) as file:
        np.savez(tmp_path / "a.npz", **dict(file) | {name: np.array([Witness()])})
    with pytest.raises(ValueError, match=f'"{name}" must hold .* not object'):
        sw.Replay.load(tmp_path / "a.npz")
    assert not (tmp_path / "unpickled").exists()


def test_other_files_are_refused_by_name(replay, tmp_path):
    np.savez(tmp_path / "other.npz", values=[1])
    replay.save(tmp_path / "page.html")
    (tmp_path / "empty.npz").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name} is damaged, or is not a replay"):
            sw.Replay.load(path)
    with pytest.raises(FileNotFoundError):
        sw.Replay.load(tmp_path / "absent.npz")


def test_the_memory_limit_can_be_chosen(saved):
    with pytest.raises(ValueError, match="the limit is 100; raise max_bytes"):
        sw.Replay.load(saved, max_bytes=100)


@pytest.mark.parametrize(
    ("name", "column", "index", "value", "message"),
    [
        ("positions", ..., (2, 0, 0), 4, "x must be from 0 to 3"),
        ("positions", ..., (2, 0, 1), np.nan, "health but no position"),
        ("positions", ..., (2, 0, 1), -0.5, "y must be from 0 to 2"),
        ("health", ..., (2, 0), np.nan, "position but no health"),
        ("states", ..., (2, 0), 6, "state must be"),
        ("events", "kind", 0, 99, "kind must be"),
        ("events", "other", 0, 3, "event's other must be"),
        ("events", "value", -1, 3, "end event must be"),
        ("events", "tick", 0, 5, "not in order"),
        ("shots", "agent", 0, -1, "shot's agent must be"),
        ("routes", "length", 0, 19, "do not add up"),
        ("route_cells", ..., (0, 0), -1, "route's x must be"),
    ],
)
def test_values_that_no_match_produces_are_refused(saved, name, column, index, value, message):
    arrays = contents(saved)
    arrays[name][column][index] = value
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(saved, arrays))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("count", 3, r'"positions" must have the shape \(10, 4, 2\)'),
        ("count", "2", "header.squads.0.count: .* integer"),
        ("count", 10**6, "the number of agents must be at most"),
        ("name", "prey", "two squads have the same name"),
        ("name", "\ud800", "header: Invalid JSON"),
        ("radius", math.nan, "header.squads.0.radius"),
        ("scent", {"rate": 0.3, "decay": 0, "iterations": 1, "transmit": 0}, "scent.rate: .* 0.25"),
    ],
)
def test_a_squad_that_no_match_has_is_refused(saved, key, value, message):
    arrays = contents(saved)
    arrays["header"]["squads"][0][key] = value
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(saved, arrays))


def claiming(saved, path, shapes, *, in_directory):
    """A copy whose arrays claim other shapes, and, if `in_directory`, whose zip directory agrees."""
    sizes = {}
    with np.load(saved) as file, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in file.items():
            shape, stream = shapes.get(name, array.shape), io.BytesIO()
            facts = np.lib.format.header_data_from_array_1_0(array) | {"shape": shape}
            np.lib.format.write_array_header_1_0(stream, facts)
            archive.writestr(f"{name}.npy", stream.getvalue() + array.tobytes("A"))
            sizes[f"{name}.npy"] = stream.tell() + math.prod(shape) * array.itemsize
        for member in archive.infolist() if in_directory else ():
            member.file_size = sizes[member.filename]
    return path


@pytest.mark.slow
@in_own_process
def test_claims_of_huge_sizes_are_refused_at_once_under_a_memory_cap(saved, tmp_path):
    claims = [{"header": (2**40,)}, dict.fromkeys(("passable", "transparent", "cost"), (9000, 9000))]
    for frames in (50_000_000, 10**12):
        claims.append({"positions": (frames, 3, 2), "health": (frames, 3), "states": (frames, 3)})
    paths = [
        claiming(saved, tmp_path / f"{index}-{agrees}.npz", shapes, in_directory=agrees)
        for index, shapes in enumerate(claims)
        for agrees in (False, True)
    ]
    for path in paths:
        with refused_at_once("claims the shape"):
            sw.Replay.load(path)


@given(st.data())
def test_damage_is_refused_or_harmless(replay, saved, data):
    damaged = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(damaged) - 1))
    extremes = st.sampled_from([struct.pack("<I", value) for value in (0, 2**31, 2**32 - 1)])
    patch = data.draw(st.none() | extremes | st.binary(min_size=1, max_size=4))
    damaged[at : at + len(patch) if patch else None] = patch or b""
    path = saved.with_name("damaged.npz")
    path.write_bytes(damaged)
    if (loaded := opened_or_refused(path)) is not None:
        assert_same(loaded, replay)


def opened_or_refused(path):
    try:
        return sw.Replay.load(path)
    except ValueError as error:
        if path.name not in str(error):
            raise
    return None


ODD = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.sampled_from([[], {}])
)


@pytest.mark.slow
@given(st.data(), ODD)
def test_a_changed_header_is_refused_or_plays(saved, data, value):
    arrays = contents(saved)
    header = arrays["header"]
    parts = [header, header["metrics"], header["squads"][0], header["squads"][0]["scent"]]
    part = data.draw(st.sampled_from(parts))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    if (loaded := opened_or_refused(rewritten(saved, arrays))) is not None:
        assert "<iframe" in loaded._repr_html_()


def test_the_stored_replay_of_version_1_opens(tmp_path):
    replay = sw.Replay.load(STORED)
    assert (replay.seed, replay.model_version, replay.metrics["winner"]) == (7, 1, "heroes")
    assert replay.agents["squad"].unique().tolist() == ["goblins", "warriors", "archers", "trolls", "heroes"]
    assert replay.grid.passable.sum() == 1538
    assert replay.positions[100, 0].tolist() == [9.49638843536377, 1.944070816040039]
    assert np.nansum(replay.health[-1]) == 348
    counts = {"spawn": 11, "shot": 40, "hit": 38, "kill": 9, "state": 64, "message": 12, "end": 1}
    assert replay.events["kind"].value_counts().to_dict() == counts
    assert replay.field("heroes", 100).log_values[18, 40] == pytest.approx(-18.092609)
    replay.save(tmp_path / "a.gif", speed=100, layers=["states"])
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")
