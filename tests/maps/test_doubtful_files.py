"""Files that follow other conventions than ours: their refusals, and `walls`."""

import shutil
import tomllib

import numpy as np
import pytest
from PIL import Image, ImageDraw

import swarmai as sw
from tests.maps.helpers import SAMPLES, drawn, png

pytestmark = pytest.mark.filterwarnings("error")

ROOM = "#####/#...#/#####"
DOUBTFUL = [
    ("ros_unknown.png", "may be a wall, floor, a chasm or a mark", ["black", "#cdcdcd"], 2),
    ("ros_room.pgm", "may be a wall, floor, a chasm or a mark", ["black", "#cdcdcd"], 2),
    ("marks_red_green.png", r"as at \(1, 1\), may be a wall, floor, a chasm or a mark", "black", 4),
    ("marks_blue.png", "a chasm or a mark", "black", 4),
    ("one_is_wall.csv", "nearly all the edge is 1, and the 0s form one area", 1, 3),
    ("tile_ids.csv", "the 0s form one area", 77, 2),
    ("start_goal_codes.csv", "a lone 2 and 3", 0, 3),
    ("picture_values.csv", "255 may be a wall, plain floor or the cost", 0, 4),
    ("player_at.txt", '"@" stands beside "#"', "#", 5),
    ("tile_minus_one.csv", "line .*read as a table", 12, 2),
    ("spaces_letters.txt", "line .*read as a text map", "#", 4),
    ("tiny.lay", "line .*read as a text map", "%", 4),
]
ADVICE = r"It holds .*legend=\{[A-Z]+: .*walls=\[[A-Z]+, "  # what is there, and no guess at the answer


@pytest.mark.parametrize(("name", "floor"), [("ros_room.yaml", 2), ("small.bmp", 2), ("stations.map", 7)])
def test_a_clean_file_needs_no_option(name, floor):
    assert sw.Grid.load(SAMPLES / name).passable.sum() == floor


@pytest.mark.parametrize(("name", "cause", "walls", "floor"), DOUBTFUL)
def test_a_doubtful_file_is_refused_until_its_walls_are_named(name, cause, walls, floor):
    with pytest.raises(ValueError, match=f"{name}.*{cause}.*{ADVICE}"):
        sw.Grid.load(SAMPLES / name)
    grid = sw.Grid.load(SAMPLES / name, walls=walls)
    assert grid.passable.sum() == floor
    assert grid == sw.Grid(grid.passable)


@pytest.mark.parametrize(
    ("name", "text", "walls"),
    [
        ("digits.txt", "11111\n10001\n11111", 1),
        ("spaces.txt", "1 1 1 1 1\n1 0 0 0 1\n1 1 1 1 1", 1),
        ("floats.csv", "1.0,1.0,1.0,1.0,1.0\n1.0,0.0,0.0,0.0,1.0\n1.0,1.0,1.0,1.0,1.0", 1),
        ("words.csv", "TRUE;TRUE;TRUE;TRUE;TRUE\nTRUE;FALSE;FALSE;FALSE;TRUE\nTRUE;TRUE;TRUE;TRUE;TRUE", 1),
        ("codes.csv", "1,1,1,1,1\n1,2,0,3,1\n1,1,1,1,1", 1),
        ("tiles.csv", "7,8,8,8,9\n7,0,0,0,9\n7,8,8,8,9", [7, 8, 9]),
        ("full layer.csv", "40,40,40,40,40\n40,12,12,13,40\n40,40,40,40,40", 40),
        ("occupancy.csv", "100,100,100,100,100\n100,0,0,0,100\n100,100,100,100,100", 100),
        ("pellets.txt", "#####\n#.o.#\n#####", "#"),
        ("player.csv", "#,#,#,#,#\n#,.,@,.,#\n#,#,#,#,#", "#"),
    ],
)
def test_a_room_by_other_rules_is_refused_until_its_walls_are_named(load, name, text, walls):
    with pytest.raises(ValueError, match=f"{name}.*{ADVICE}"):
        load(name, text)
    assert drawn(load(name, text, walls=walls)) == ROOM


@pytest.mark.parametrize("dtype", [bool, "u1", ">i8", "f4"])
def test_an_array_with_1_for_a_wall_is_refused(tmp_path, dtype):
    maze = ~sw.maps.maze(21, 21).passable
    np.save(tmp_path / "a.npy", np.pad(maze, 1, constant_values=True).astype(dtype))
    with pytest.raises(ValueError, match="nearly all the edge is 1"):
        sw.Grid.load(tmp_path / "a.npy")
    assert np.array_equal(sw.Grid.load(tmp_path / "a.npy", walls=1).passable[1:-1, 1:-1], ~maze)


def test_scattered_1s_look_like_obstacles(load):
    with pytest.raises(ValueError, match="the 1s are scattered like obstacles"):
        load("a.csv", "0,0,0,1,0\n0,1,0,0,0\n0,0,0,1,0")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("room.csv", "0,0,0,0\n0,1,1,0\n0,0,0,0"),
        ("symbols.csv", ".,.,.\n.,#,.\n.,.,."),
        ("infinity.csv", "1,1,1\n1,inf,1\n1,1,1"),
        ("mud.csv", "1,1,3,3,0\n1,1,3,1,0\n1,1,1,1,1"),
        ("floats.csv", "0,0,0,0,0\n0,2.0,1,3.0,0\n0,0,0,0,0"),
        ("mud.txt", "#####\n#.2.#\n#####"),
        ("no header.map", "@@T\n..W"),
    ],
)
def test_a_file_by_our_own_rules_needs_no_option(load, name, text):
    assert load(name, text).passable.any()


@pytest.mark.parametrize("name", ["yard", "village", "city", "maze", "gorge"])
def test_no_built_in_map_is_in_doubt_in_any_format(tmp_path, name):
    grid = sw.Grid.load(name)
    for suffix in [".map", ".txt", ".csv", ".tsv", ".png"] + [".npy"] * (name != "gorge"):
        grid.save(tmp_path / f"a{suffix}")
        assert sw.Grid.load(tmp_path / f"a{suffix}") == grid


def test_a_lone_chasm_that_we_saved_is_no_mark(tmp_path):
    grid = sw.Grid.from_text("#####\n#.~.#\n#####")
    grid.save(tmp_path / "a.png")
    assert sw.Grid.load(tmp_path / "a.png") == grid


@pytest.mark.parametrize(
    ("name", "text", "walls", "expected"),
    [
        ("a.txt", "####\n# \n####", "#", "####/#.##/####"),
        ("a.txt", "  # \n\n    \n%é 7\r\n", "#%", "..#./..../#..."),
        ("a.txt", "█ ▒\n ab", ["█", "▒"], "#.#/..."),
        ("a.txt", "xX1", ["x", 1], "#.#"),
        ("a.map", "type octile\nheight 1\nwidth 4\nmap\n@TW?", "@", "#..."),
        ("a.csv", "X,,\n,,\n,X", "X", "#../.../.##"),
        ("a.tsv", "X\t\t\n\t\t\n\tX\t", "X", "#../.../.#."),
        ("a.csv", "sep=|\nrock|grass\n#|%", ["rock", "#%"], "#./##"),
        ("a.csv", '77;"77,0";7\n-1;S;395', [77, 395], "##./..#"),
        ("a.csv", "77,7,nan", ["77", np.nan], "#.#"),
        ("a.csv", ",,,\n,1,0,\n,0,1,\n,,,", 1, "#./.#"),
        ("a.csv", "1,0,2", np.array([1, 2]), "#.#"),
    ],
)
def test_the_named_cells_are_walls_and_all_else_is_floor(load, name, text, walls, expected):
    assert drawn(load(name, text, walls=walls)) == expected


def test_walls_in_an_array_may_be_any_numbers(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[0.1, -1, np.nan, 0]], np.float32))
    assert drawn(sw.Grid.load(tmp_path / "a.npy", walls=[0.1, np.nan])) == "#.#."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("title.txt", "Lv 1\n####\n#  #\n####"),
        ("spaces.txt", "####  \n#  #  \n####  "),
        ("margin.csv", ",#,#,#\n,#,,#\n,#,#,#"),
    ],
)
def test_floor_outside_the_outer_wall_is_refused(load, name, text):
    with pytest.raises(ValueError, match="floor outside the map's outer wall"):
        load(name, text, walls="#")


@pytest.mark.parametrize("head", ["My map,,", "0,1,2", "left,middle,right"])
def test_a_header_is_not_read_as_floor(load, head):
    with pytest.raises(ValueError, match=r"line 1.*header"):
        load("a.csv", f"{head}\n1,0,0\n0,0,1\n0,1,0", walls=1)


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "#REF!"])
def test_a_gap_among_numbers_is_refused(load, cell):
    with pytest.raises(ValueError, match=r"cell \(1, 0\) has no finite number"):
        load("a.csv", f"1,{cell},1\n0,0,1", walls=1)


def test_walls_that_match_nothing_are_refused(load):
    with pytest.raises(ValueError, match='no cell matches walls="%"'):
        load("a.txt", "#.#", walls="%")
    with pytest.raises(ValueError, match=r'no cell matches walls="red".* holds "#000000"'):
        sw.Grid.load(SAMPLES / "small.bmp", walls="red")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tiny.lay", {"walls": []}, "walls is empty"),
        ("tiny.lay", {"walls": ""}, "walls must be symbols"),
        ("tiny.lay", {"walls": b"%"}, "walls must be symbols"),
        ("tiny.lay", {"walls": 77}, "each cell is one symbol"),
        ("tiny.lay", {"layer": "walls"}, "is a text map, and only Tiled maps have layers"),
        ("small.bmp", {"walls": "#"}, "walls must be colours"),
        ("small.bmp", {"walls": 256}, "greys from 0 to 255"),
        ("tiled.tmx", {"walls": "#"}, "the cells are numbers"),
        ("tiled.tmx", {"layer": 0}, "layer must be a layer's name"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.Grid.load(SAMPLES / name, **options)


@pytest.mark.parametrize("walls", ["red", "#f00", (255, 0, 0), [[255, 0, 0]]])
def test_a_colour_may_be_written_in_several_ways(walls):
    assert drawn(sw.Grid.load(SAMPLES / "marks_red_green.png", walls=walls)) == "....../.#..../......"


def test_two_dark_shades_are_told_apart(load):
    picture = png(3, 1, b"\0\x0a\x14\x14")
    with pytest.raises(ValueError, match="all of them are dark"):
        load("a.png", picture)
    assert drawn(load("a.png", picture, walls=10)) == "#.."
    assert drawn(load("a.png", picture, walls=20)) == ".##"


def test_colours_are_matched_through_the_noise_of_a_jpeg(tmp_path):
    grid = sw.Grid.load("city").resized(192)
    image = Image.fromarray(grid.passable).convert("RGB")
    ImageDraw.Draw(image).rectangle((0, 0, 3, 3), "red")
    image.save(tmp_path / "a.jpg", quality=75)
    assert sw.Grid.load(tmp_path / "a.jpg", walls="black") == grid


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_picture_is_turned_as_a_viewer_turns_it(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.array([[0, 255, 255]], np.uint8)).save(tmp_path / name, exif=exif)
    assert drawn(sw.Grid.load(tmp_path / name)) == "#/./."


@pytest.mark.parametrize(
    "content", [b"P1 3 1 1 0 0", b"P2\n# note\n3 1 9\n0 9 8\n", b"P5 3 1 65535 \x10\0\xff\xff\xf0\0"]
)
def test_every_kind_of_netpbm_picture_is_scaled(load, content):
    assert drawn(load("a.pgm", content)) == "#.."


RGB_16 = b"\0\5\0\5\0\5", b"\0\5\0\5\1\5", b"\5\0\5\0\5\0"


@pytest.mark.parametrize(
    "picture",
    [
        png(3, 1, b"\0\x7f", depth=1, transparent=b"\0\0"),
        png(3, 1, b"\0\x40", depth=2, transparent=b"\0\1"),
        png(3, 1, b"\0\x32\0", depth=4, transparent=b"\0\3"),
        png(3, 1, b"\0" + b"".join(RGB_16), depth=16, color_type=2, transparent=RGB_16[0]),
        png(3, 1, b"\0" + b"\0".join(RGB_16), depth=16, color_type=2, transparent=RGB_16[0], interlaced=True),
    ],
    ids=["1-bit", "2-bit", "4-bit", "16-bit colour", "interlaced"],
)
def test_the_transparent_value_is_floor_at_every_depth(load, picture):
    one_bit = picture[24] == 1  # there, the other value is white
    assert drawn(load("a.png", picture)) == ("..." if one_bit else ".##")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rts.xml", (SAMPLES / "rts.xml").read_text(), "This is XML, but not a Tiled map"),
        ("a.json", "[[0, 1], [1, 0]]", "This is JSON, but not a Tiled map"),
        ("a.yaml", "name: level", "This is YAML, but not a ROS map"),
        ("a.xlsx", b"PK\3\4", "a workbook or an archive"),
        ("a.psd", b"8BPS\0\1\0\0", "a .psd picture, which cannot be read; save it as PNG"),
        ("a.tmj", '// note\n{"layers": []}', "not valid JSON"),
        ("a.jpg", b"\xff\xd8\xff\0", "a damaged JPEG"),
    ],
)
def test_a_file_of_another_kind_is_named(load, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        load(name, content)


def test_a_scenario_takes_a_legend(tmp_path):
    shutil.copy(SAMPLES / "one_is_wall.csv", tmp_path / "a.csv")
    path, squads = tmp_path / "a.toml", "\n[squads.red]\n[squads.blue]\n"
    path.write_text('map = "a.csv"' + squads)
    with pytest.raises(ValueError, match="A scenario takes options as"):
        sw.Scenario.load(path)
    path.write_text('map = {file = "a.csv", name = "a", legend = {1 = "wall", 0 = "floor"}}' + squads)
    scenario = sw.Scenario.load(path)
    assert drawn(scenario.grid) == ROOM
    scenario.save(path)
    assert tomllib.loads(path.read_text())["map"] == {"name": "a", "rows": ROOM.split("/")}


def test_a_scenario_takes_a_layer_and_a_width():
    options = {"file": SAMPLES / "tiled.tmx", "layer": "walls", "width": 6}
    scenario = sw.Scenario.load("hunt").replace({"map": options})
    assert drawn(scenario.grid) == "..##../..##../....../......"
    with pytest.raises(ValueError, match='did you mean "walls"'):
        scenario.replace({"map": options | {"wall": 1}})
