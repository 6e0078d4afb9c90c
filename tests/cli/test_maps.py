import pytest

import swarmai as sw
from swarmai._cli import main
from tests.maps.helpers import SAMPLES


@pytest.fixture
def describe(capsys):
    def describe(file, *options, status=0):
        with pytest.raises(SystemExit) as caught:
            main(["map", str(SAMPLES / file), *map(str, options)])
        assert caught.value.code == status
        return capsys.readouterr()

    return describe


def test_a_map_is_drawn_as_it_is_read(describe):
    printed = describe("player_at.txt", "--legend", "@=wall")
    assert printed.out.startswith(
        "#######\n#..#..#\n#######\n\nGrid 7×3: 4 floor, 17 wall. The floor is in 2 separate"
    )


@pytest.mark.parametrize(
    ("file", "options", "floor"),
    [
        ("tiny.lay", ["--walls", "%"], 4),
        ("one_is_wall.csv", ["--walls", "1"], 3),
        ("one_is_wall.csv", ["--legend", "1=wall", "--legend", "0=floor"], 3),
        ("one_is_wall.csv", ["--legend", "1=wall,0=floor"], 3),
        ("ros_room.pgm", ["--threshold", "230"], 2),
        ("tile_minus_one.csv", ["--walls", "12,13"], 2),
        ("ros_room.pgm", ["--walls", "black", "--walls", "205"], 2),
        ("ros_room.pgm", ["--walls", '["black", "#cdcdcd"]'], 2),
        ("tiled.tmx", ["--layer", "walls", "--width", "6"], 20),
    ],
)
def test_a_map_is_converted_to_one_that_needs_no_option(describe, tmp_path, file, options, floor):
    assert not describe(file, *options, "--out", tmp_path / "a.map").err
    assert sw.Grid.load(tmp_path / "a.map").passable.sum() == floor


def test_a_large_map_is_drawn_small(describe):
    printed = describe("thin_wall.png").out
    assert len(printed.splitlines()) < 70
    assert "Grid 256×256" in printed


def test_a_refusal_is_one_message(describe):
    printed = describe("tiny.lay", status=1)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert "--legend KEY=MEANING" in printed.err
