"""The stored format: a sample of each version, and folders that are not what they claim."""

import contextlib
import hashlib
import io
import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import swarmai as sw
from tests.resources import in_own_process, refused_at_once, spare_memory
from tests.sweep.helpers import assert_same, contents, pieces, sweep, without_facts

SAMPLE = Path(__file__).parent / "format-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sweep")


def edit_manifest(folder, **changes):
    document = json.loads((SAMPLE / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(document | changes))


def replace_pieces(folder, content):
    """With one that has the right name for its bytes."""
    if isinstance(content, pa.Table):
        pq.write_table(content, sink := io.BytesIO())
        content = sink.getvalue()
    for piece in pieces(folder):
        piece.unlink()
    (folder / "pieces" / f"{hashlib.sha256(content).hexdigest()[:32]}.parquet").write_bytes(content)


@pytest.mark.filterwarnings("error")
def test_a_folder_of_format_1_opens_for_ever():
    results = sw.Results.load(SAMPLE)
    expected = pd.read_csv(SAMPLE / "results.csv", dtype={"state_hash": str})
    pd.testing.assert_frame_equal(without_facts(results.table), expected, check_dtype=False, rtol=1e-12)
    assert len(expected) == 8
    assert results.factors == {"arm": ("plain", "walled"), "swarm.count": (1, 6)}
    assert (results.seed, results.model_version) == (7, 1)
    assert (results.scenario.grid.width, results.scenario["time_limit"]) == (12, 8)


@pytest.mark.filterwarnings("error")
def test_a_folder_of_format_2_opens_for_ever():
    sample = SAMPLE.with_name("format-2")
    stored = pd.read_parquet(sample / "pieces").sort_values(["swarm.speed", "repeat"], ignore_index=True)
    pd.testing.assert_frame_equal(
        without_facts(sw.Results.load(sample).table), stored.drop(columns="_cell"), check_dtype=False
    )


@pytest.mark.filterwarnings("error")
def test_a_folder_of_format_3_opens_for_ever():
    sample = SAMPLE.with_name("format-3")
    results, expected = (
        sw.Results.load(sample),
        pd.read_csv(sample / "results.csv", dtype={"state_hash": str}),
    )
    pd.testing.assert_frame_equal(without_facts(results.table), expected, check_dtype=False, rtol=1e-12)
    assert (results.factors, results.scenario["time_limit"]) == ({"swarm.strategy": ("flow", "still")}, 2)


def test_a_newer_format_is_refused(folder):
    edit_manifest(folder, format_version=4, cells="laid out in some new way")
    (folder / ".lock").touch()
    before = contents(folder)
    for use in (sw.Results.load, lambda folder: sweep(out=folder)):
        with pytest.raises(ValueError, match=r"manifest\.json has format version 4.*newer swarmai"):
            use(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_an_editor_still_opens(folder, encoding):
    text = json.dumps(json.loads((folder / "manifest.json").read_text()), indent=4, sort_keys=True)
    (folder / "manifest.json").write_text(text, encoding=encoding, newline="\r\n")
    (folder / "pieces" / "._twin.parquet").write_bytes(b"macOS was here")
    assert_same(sw.Results.load(folder), sw.Results.load(SAMPLE))


@pytest.mark.parametrize(
    "text", ["", '{"format": "swarmai sweep",\n "format_ver', "[" * 100_000, "\0\1\2\3"], ids=len
)
def test_a_broken_manifest_is_named(folder, text):
    (folder / "manifest.json").write_text(text)
    with pytest.raises(ValueError, match=r"manifest\.json is"):
        sw.Results.load(folder)


@pytest.mark.parametrize(
    "changes",
    [
        {"seed": -1},
        {"cells": [[0, 0], [0, 1], [1, 0], [1, 2]]},
        {"cells": [[0, 0]] * 4},
        {"cells": [[0]] * 4},
        {"repeats": [2]},
        {"strategies": {"mine": "no table"}},
        {"columns": [{"name": "ticks", "type": "object"}]},
        {"columns": [{"name": "ticks", "type": "int64"}]},
    ],
)
def test_an_inconsistent_manifest_is_refused(folder, changes):
    edit_manifest(folder, **changes)
    with pytest.raises(ValueError, match=r"manifest\.json"):
        sw.Results.load(folder)


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(data=st.data())
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_edit_of_the_manifest_opens_or_is_clearly_refused(folder, data):
    inner = document = json.loads((SAMPLE / "manifest.json").read_text())
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not (inner[key] and isinstance(inner[key], dict | list) and data.draw(st.booleans())):
            break
        inner = inner[key]
    inner[key] = data.draw(_JSON)
    edit_manifest(folder, **document)
    with contextlib.suppress(ValueError):
        assert len(sw.Results.load(folder).table) <= 8


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("outcome", "lost"),
        ("outcome", None),
        ("state_hash", "abc"),
        ("state_hash", "é" * 8),
        ("repeat", -1),
        ("ticks", "many"),
    ],
)
def test_a_piece_with_impossible_values_is_left_out(folder, column, value):
    table = pq.read_table(folder / "pieces")
    values = pa.array([value] * len(table), pa.int64() if value == -1 else pa.large_string())
    replace_pieces(folder, table.set_column(table.column_names.index(column), column, values))
    with pytest.warns(UserWarning, match="is damaged"):
        assert sw.Results.load(folder).table.empty


def test_loading_never_unpickles(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    replace_pieces(folder, pickle.dumps(Trap()))
    with pytest.warns(UserWarning, match="not valid Parquet"):
        sw.Results.load(folder)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.slow
@in_own_process
def test_a_size_that_a_manifest_only_claims_is_refused_at_once_under_a_memory_cap(folder):
    edit_manifest(folder, repeats=[10**12, 1, 1, 1])
    load = sw.Results.load
    with refused_at_once("at most 10,000,000 matches"):
        load(folder)


@pytest.mark.slow
@in_own_process
def test_a_piece_that_claims_too_many_rows_is_not_read(folder):
    replace_pieces(folder, pa.table({"repeat": pa.nulls(5_000_000, pa.int8())}))
    load = sw.Results.load
    with pytest.warns(UserWarning, match="claims more than"), spare_memory(200):
        load(folder)
