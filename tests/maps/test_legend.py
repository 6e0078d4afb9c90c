"""Files whose symbols, numbers or colours the user explains."""

import io

import numpy as np
import pytest
from PIL import Image

import swarmai as sw
from tests.maps.helpers import drawn, png

pytestmark = pytest.mark.filterwarnings("error")


def picture(*rows):
    Image.fromarray(np.array(rows, np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_a_letter_among_costs_leaves_the_costs(load):
    text = "9,9,9,9\n9,Z,Z,9\n9,2,3,9\n9,9,9,9\n"
    with pytest.raises(ValueError, match=r'It holds 9 \(12\), "Z" \(2\)'):
        load("a.csv", text)
    grid = load("a.csv", text, legend={"Z": "wall"})
    assert (grid.passable.sum(), grid.cost[2].tolist()) == (14, [9, 2, 3, 9])


def test_every_symbol_of_a_drawing_is_listed(load):
    text = "+---+---+\n|   |   |\n+---+---+\n"
    with pytest.raises(ValueError, match=r'"-" \(12\), "\+" \(6\), " " \(6\), "\|" \(3\)'):
        load("a.txt", text)
    with pytest.raises(ValueError, match="not a cell"):
        load("a.txt", text, legend={"-": "wall"})
    for options in ({"walls": "+-|"}, {"legend": dict.fromkeys("+-|", "wall") | {" ": "floor"}}):
        assert drawn(load("a.txt", text, **options)) == "#########/#...#...#/#########"


def test_a_route_in_blue_is_no_chasm_but_our_own_blue_is(load):
    black, white, route, ours = (0, 0, 0), (255, 255, 255), (0, 0, 255), (0, 112, 255)
    content = picture([black, white, route, ours])
    with pytest.raises(ValueError, match=r'"#0000ff", as at \(2, 0\)'):
        load("a.png", content)
    assert drawn(load("a.png", content, legend={"#0000ff": "floor"})) == "#..~"


def test_thin_grey_lines_are_not_lost(load):
    content = picture([255, 160, 255], [160, 110, 160], [255, 160, 255])
    with pytest.raises(ValueError, match="threshold=LEVEL"):
        load("a.png", content)
    assert drawn(load("a.png", content, threshold=200)) == ".#./###/.#."


def test_a_ros_pixel_at_exactly_the_threshold_is_floor(load, tmp_path):
    (tmp_path / "a.png").write_bytes(png(3, 1, bytes([0, 254, 204, 203])))
    assert drawn(load("a.yaml", "image: a.png\nfree_thresh: 0.2\noccupied_thresh: 0.65\n")) == "..#"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "#Z7.~"),
        ("a.csv", "0,Z,7,1,~"),
        ("a.map", "type octile\nheight 1\nwidth 5\nmap\n@Z7.W"),
    ],
)
def test_one_legend_serves_every_kind_of_file(load, name, content):
    grid = load(name, content, legend={"Z": "wall", "#0000ff": "floor", 7: 2.5})
    assert (drawn(grid), grid.cost[0, 2:4].tolist()) == ("##..~", [2.5, 1])


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_an_open_map_with_one_block_as_release_1_1_saved_it_opens_whole(tmp_path, suffix):
    cells = np.pad(np.zeros((2, 3), int), 1, constant_values=1)
    path = tmp_path / f"a{suffix}"
    np.save(path, cells == 1) if suffix == ".npy" else np.savetxt(path, cells, "%d", ",")
    with pytest.raises(ValueError, match="0 may be floor or a wall"):
        sw.Grid.load(path)
    assert sw.Grid.load(path, legend={0: "wall"}) == sw.Grid(cells)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"legend": {"#": "walls"}}, 'must be "wall", "floor", "chasm" or a positive cost'),
        ({"legend": {"#": 0}}, "or a positive cost, not 0"),
        ({"legend": ["#"]}, "legend must be a mapping"),
        ({"legend": {"black": "wall"}}, "each cell is one symbol"),
        ({"legend": {".": "wall"}}, "no floor by this legend"),
        ({"threshold": 100}, "only pictures take a threshold"),
    ],
)
def test_a_legend_that_does_not_fit_is_refused(load, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        load("a.txt", "#.#", **options)


@pytest.mark.parametrize("smoothing", [Image.Resampling.BILINEAR, Image.Resampling.LANCZOS])
def test_the_soft_edges_of_a_drawing_need_no_option(tmp_path, smoothing):
    grid = sw.Grid.load("city")
    Image.fromarray(grid.passable).convert("L").resize((48 * 9, 36 * 9), smoothing).save(tmp_path / "a.png")
    assert np.array_equal(sw.Grid.load(tmp_path / "a.png").passable[4::9, 4::9], grid.passable)
