"""Tiled maps whose walls are objects, or tiles with a property or a collision shape."""

import json

import pytest

from tests.maps.helpers import drawn, tmj, tmx, xml_layer

pytestmark = pytest.mark.filterwarnings("error")


def stating(name, value):
    return f'<properties><property name="{name}" value="{value}"/></properties>'


SHAPE = '<objectgroup><object x="0" y="0" width="10" height="10"/></objectgroup>'
GROUND = xml_layer("ground", "2,1,3,1,1,2")
BESIDE = '<tileset firstgid="1" source="../art/tiles.tsx"/>'


def tileset(mark, first='firstgid="1"'):
    """Tile 1 is plain, 2 has the mark, and 3 costs 3."""
    tiles = f'<tile id="1">{mark}</tile><tile id="2">{stating("cost", 3)}</tile>'
    return f'<tileset {first} tilewidth="10" tileheight="10">{tiles}</tileset>'


@pytest.mark.parametrize("mark", [stating("collides", "true"), stating("Walkable", "false"), SHAPE])
def test_marked_tiles_are_walls_wherever_their_tileset_is(load, tmp_path, mark):
    (tmp_path / "tiles.tsx").write_text(tileset(mark, ""))
    for grid in (load("a.tmx", tmx(GROUND, tileset=where)) for where in (tileset(mark), BESIDE)):
        assert (drawn(grid), grid.cost[0, 2]) == ("#../..#", 3)


def test_json_has_the_same_marks(load):
    document = json.loads(tmj({"data": [2, 1, 1, 1, 1, 2]}))
    tiles = [{"id": 1, "properties": [{"name": "collides", "type": "bool", "value": True}]}]
    document |= {"tilewidth": 10, "tileheight": 10, "tilesets": [{"firstgid": 1, "tiles": tiles}]}
    assert drawn(load("a.tmj", json.dumps(document))) == "#../..#"


def test_a_missing_tileset_is_named(load):
    text = tmx(xml_layer("walls", "0,5,0,0,0,0"), tileset=BESIDE)
    with pytest.raises(ValueError, match=r"tiles\.tsx.*is not beside it"):
        load("a.tmx", text)
    assert drawn(load("a.tmx", text, layer="walls")) == ".#./..."


def test_a_layer_of_decoration_changes_nothing(load):
    layers = xml_layer("world", "2,0,0,2,2,2") + xml_layer("above", "0,1,0,0,0,0")
    assert drawn(load("a.tmx", tmx(layers, tileset=tileset(SHAPE)))) == "#../###"


def test_a_legend_names_tiles(load):
    assert drawn(load("a.tmx", tmx(GROUND), legend={2: "wall", 3: "chasm"})) == "#.~/..#"


def test_a_layer_is_moved_by_its_offset(load):
    moved = xml_layer("b", "1,0,0,0,0,0").replace('name="b"', 'name="b" offsetx="20"')
    assert drawn(load("a.tmx", tmx(xml_layer("a", "1,0,0,0,0,0") + moved), layer=["a", "b"])) == "#.#/..."


def with_objects(objects, marks=""):
    flowers = xml_layer("flowers", ",".join("1" + "0" * 15))
    return tmx(f'{flowers}<objectgroup name="things">{marks}{objects}</objectgroup>', 4, 4)


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ('x="20" y="0" width="10" height="40">', "..#./..#./..#./..#."),
        ('x="9" y="9.5" width="12" height="11">', "..../.#../..../...."),
        ('x="14" y="0" width="1" height="20">', ".#../.#../..../...."),
        ('x="30" y="10" width="10" height="20" rotation="90">', "..../.##./..../...."),
        ('x="10" y="10" width="20" height="20"><ellipse/>', "..../.##./.##./...."),
        ('x="0" y="0"><polygon points="0,0 30,0 0,30"/>', "###./##../#.../...."),
        ('x="5" y="15"><polyline points="0,0 30,0 30,20"/>', "..../####/...#/...#"),
        ('x="10" y="20" width="20" height="10" gid="1">', "..../.##./..../...."),
        ('x="-50" y="30" width="500" height="500">', "..../..../..../####"),
    ],
    ids=["box", "by hand", "thin", "turned", "ellipse", "polygon", "line", "tile", "beyond the map"],
)
def test_objects_are_walls_once_their_layer_is_named_or_marked(load, item, expected):
    objects = f'<object {item}</object><object name="start" x="35" y="5"><point/></object>'
    with pytest.raises(ValueError, match='objects of "things" may be obstacles'):
        load("a.tmx", with_objects(objects))
    assert drawn(load("a.tmx", with_objects(objects), layer="things")) == expected
    assert drawn(load("a.tmx", with_objects(objects, stating("collides", "true")))) == expected


def test_an_object_takes_its_size_and_marks_from_its_template(load, tmp_path):
    text = with_objects('<object template="crate.tx" x="10" y="10"/>')
    with pytest.raises(ValueError, match=r"crate\.tx.* is missing"):
        load("a.tmx", text)
    crate = f'<object width="20" height="10">{stating("solid", "true")}</object>'
    (tmp_path / "crate.tx").write_text(f"<template>{crate}</template>")
    assert drawn(load("a.tmx", text)) == "..../.##./..../...."


def test_objects_without_end_are_refused(load):
    huge = '<object width="81920" height="81920"/>' * 9
    with pytest.raises(ValueError, match="draw the walls as tiles"):
        load("a.tmx", tmx(f'<objectgroup name="a">{huge}</objectgroup>', 8192, 8192), layer="a")
