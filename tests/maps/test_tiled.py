import pytest

import swarmai as sw
from tests.maps.helpers import (
    SAMPLES,
    TILED_ENCODINGS,
    drawn,
    json_tiles,
    packed,
    tmj,
    tmx,
    xml_layer,
    xml_tiles,
)

pytestmark = pytest.mark.filterwarnings("error")

FLIPPED = 0xE0000000
TILES = [[0, 7, 0], [FLIPPED | 7, 0, 9]]
GROUND, WALLS = xml_layer("ground", "1,1,1,1,2,1"), xml_layer("walls", "0,5,0,0,0,0")
LAYERED = tmx(f'{GROUND}<group name="level">{WALLS}</group><objectgroup name="spawns"/>')


@pytest.mark.parametrize("name", ["tiled.tmx", "tiled.tmj"])
@pytest.mark.parametrize("layer", [None, "walls"])
def test_an_only_layer_need_not_be_named(name, layer):
    assert drawn(sw.Grid.load(SAMPLES / name, layer=layer)) == ".#./..."


@pytest.mark.parametrize(("encoding", "method"), [*TILED_ENCODINGS, ("", "")])
def test_every_encoding_gives_the_same_map(load, encoding, method):
    layer = {"encoding": encoding, "compression": method, "data": json_tiles(TILES, encoding, method)}
    for text in tmx(xml_layer("walls", xml_tiles(TILES, encoding, method), encoding, method)), tmj(layer):
        assert drawn(load("a", text)) == ".#./#.#"
        assert drawn(load("a", text, walls=7)) == ".#./#.."


@pytest.mark.parametrize(("encoding", "method"), [*TILED_ENCODINGS, ("", "")])
def test_an_infinite_map_covers_the_tiles_of_all_its_layers(load, encoding, method):
    layers = {
        "ground": {(2, 0): [[1, 0], [0, 0]], (8, 8): [[0, 0], [0, 0]]},
        "walls": {(-2, -2): [[0, 0], [0, 4]], (0, 0): [[4, 0], [0, 0]]},
    }
    as_xml, as_json = "", []
    for name, chunks in layers.items():
        content, listed = "", []
        for (x, y), tiles in chunks.items():
            content += (
                f'\n<chunk x="{x}" y="{y}" width="2" height="2">{xml_tiles(tiles, encoding, method)}</chunk>'
            )
            listed.append(
                {"x": x, "y": y, "width": 2, "height": 2, "data": json_tiles(tiles, encoding, method)}
            )
        as_xml += xml_layer(name, content, encoding, method)
        as_json.append({"name": name, "encoding": encoding, "compression": method, "chunks": listed})
    for text in tmx(as_xml), tmj(*as_json):
        assert drawn(load("a", text, layer="walls")) == "#.../.#.."


def test_several_layers_are_listed_and_chosen_by_name(load):
    with pytest.raises(ValueError, match=r'"ground", with the tiles 1 .5., 2 .1.; "level/walls".*NAME'):
        load("a.tmx", LAYERED)
    assert drawn(load("a.tmx", LAYERED, layer="walls")) == ".#./..."
    assert drawn(load("a.tmx", LAYERED, layer=["level/walls", "ground"], walls=[2, 5])) == ".#./.#."


def test_a_namespace_changes_nothing(load):
    assert drawn(load("a.tmx", tmx(WALLS, options='xmlns="urn:tiled"'))) == ".#./..."


def test_a_layer_that_covers_everything_is_refused(load):
    with pytest.raises(ValueError, match="has a tile, and no tile is marked as a wall"):
        load("a.tmx", tmx(GROUND))


@pytest.mark.parametrize(
    ("text", "layer", "message"),
    [
        (LAYERED, "Ground", 'did you mean "ground"'),
        (tmx(WALLS * 2), "walls", "several layers are called"),
        (tmx(""), None, "no layer of tiles or objects"),
        (tmx(WALLS, options='orientation="hexagonal"'), None, 'orientation is "hexagonal"'),
        (tmx(WALLS, width=4), None, "6 tiles, not 4 × 2"),
        (tmx(WALLS, width="3.5"), None, "width must be a whole number"),
        (tmx(WALLS)[:-9], None, "not valid XML"),
        (tmx(xml_layer("a", "0,1,0,0,0,-1")), None, "must be whole numbers"),
        (tmx(xml_layer("a", "0,1,0,0,0,4294967296")), None, "must be whole numbers"),
        (tmx(xml_layer("a", "0,1,0,,0,0")), None, "must be whole numbers"),
        (tmx(xml_layer("a", "?", "base64")), None, "base64 data is damaged"),
        (tmx(xml_layer("a", packed(TILES, "zlib")[:-4], "base64", "zlib")), None, "cut short"),
        (tmx(xml_layer("a", packed(TILES, "zlib"), "base64", "zstd")), None, "zstd data is damaged"),
        (tmx(xml_layer("a", packed(TILES, ""), "base64", "lzma")), None, "unknown compression"),
        (tmj({"data": [0, 1, 0, 0, 0, 0.5]}), None, "must be whole numbers"),
        (tmj({"data": [0] * 6, "width": 2, "height": 3}), None, "does not have the map's size"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_faulty_file_is_refused_with_the_cause(load, text, layer, message):
    with pytest.raises(ValueError, match=f"level.*{message}"):
        load("level", text, layer=layer)
