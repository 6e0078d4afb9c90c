import pytest
from hypothesis import given
from hypothesis import strategies as st

import swarmai as sw
from tests.maps.strategies import grids

HOLDS = {
    ".map": grids(costs=None),
    ".txt": grids(costs=st.integers(1, 9)),
    ".csv": grids(),
    ".tsv": grids(),
    ".npy": grids(chasms=False),
    ".png": grids(costs=None),
}


@pytest.mark.parametrize("suffix", HOLDS)
@given(data=st.data())
def test_a_saved_map_loads_unchanged(tmp_path_factory, suffix, data):
    grid, path = data.draw(HOLDS[suffix]), tmp_path_factory.getbasetemp() / f"saved{suffix}"
    grid.save(path)
    assert sw.Grid.load(path) == grid


@pytest.mark.parametrize("suffix", HOLDS)
@pytest.mark.parametrize(
    "rows", [".....|.###.|.###.|.....", "##.##|#####|.###.", "#####|#.2.#|#####", "33#|333"]
)
def test_what_we_save_is_never_in_doubt(tmp_path, suffix, rows):
    grid = sw.Grid.from_text(rows.replace("|", "\n"))
    grid = sw.Grid(grid.passable) if suffix in (".map", ".png") else grid
    grid.save(tmp_path / f"a{suffix}")
    assert sw.Grid.load(tmp_path / f"a{suffix}") == grid


def test_costs_that_count_upwards_are_not_saved_as_a_header(tmp_path):
    grid = sw.Grid.from_text("012\n111\n211")
    grid.save(tmp_path / "a.csv")
    assert sw.Grid.load(tmp_path / "a.csv") == grid


def test_a_saved_moving_ai_map_has_the_published_layout(tmp_path):
    sw.Grid.from_text("..#\n.~.").save(tmp_path / "a.MAP")
    assert (tmp_path / "a.MAP").read_bytes() == b"type octile\nheight 2\nwidth 3\nmap\n..@\n.W.\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.map", "no costs"),
        ("a.png", "no costs"),
        ("a.txt", "whole costs"),
        ("a.npy", "no chasms"),
        ("a.jpg", "must end in one of .map"),
    ],
)
def test_saving_refuses_to_lose_anything(tmp_path, name, cause):
    grid = sw.Grid([[1, 0]], cost=[[2.5, 1]], transparent=[[1, 1]])
    (tmp_path / name).write_text("precious")
    with pytest.raises(ValueError, match=f"{name}.*{cause}.*csv"):
        grid.save(tmp_path / name)
    assert (tmp_path / name).read_text() == "precious"


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere\.map"):
        sw.Grid.load(tmp_path / "nowhere.map")
    with pytest.raises(FileNotFoundError, match='did you mean "city"'):
        sw.Grid.load("City")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        sw.Grid([[1]]).save(tmp_path / "nowhere" / "a.map")


def test_a_file_does_not_hide_a_built_in_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "city").write_text("..")
    assert sw.Grid.load("city").width == 48
    assert sw.Grid.load("./city").width == 2
