import re

import pytest

import swarmai as sw
from tests.maps.test_text_files import SAVED_AS

ROW = "3\tmaps/é 2.map\t65\t81\t10\t11\t13\t12\t3.41421"


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("text", [f"version 1\n{ROW}\n", f"version 1.0\n{ROW.expandtabs()}\n"])
def test_every_way_of_saving_gives_the_same_problems(tmp_path, save, text):
    (tmp_path / "a.scen").write_bytes(save(text))
    (row,) = sw.maps.read_scen(tmp_path / "a.scen").to_dict("records")
    assert row.pop("map").lower() == "maps/é 2.map"
    ends = {"start_x": 10, "start_y": 11, "goal_x": 13, "goal_y": 12}
    assert row == {"bucket": 3, "width": 65, "height": 81, **ends, "length": 3.41421}


def test_no_problems_give_an_empty_table_of_the_same_types(tmp_path):
    (tmp_path / "a.scen").write_text("version 1\n")
    table = sw.maps.read_scen(tmp_path / "a.scen")
    assert (table.shape, table.start_x.dtype, table.length.dtype) == ((0, 9), "int64", "float64")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'line 1: a .scen file starts with "version 1"'),
        ("\nversion 2\n", 'line 2: a .scen file starts with "version 1"'),
        ("version 1\n0 a.map 9 9 1 1 2 2", "line 2: expected 9 fields"),
        ("version 1\n0 a.map 9 9 1 1 2 2 1.4 7", "line 2: expected 9 fields"),
        (f"version 1\n{ROW}\t7", "line 2: expected 9 fields"),
        ("version 1\n0 a.map 9 9 -1 1 2 2 1.4", "line 2: start_x must be a whole number from 0 up"),
        ("version 1\n0 a.map 9 9 1 1 2 2.5 1.4", "line 2: goal_y must be a whole number"),
        ("version 1\n0 a.map 9 9 1 1 2 2 1,414", "line 2: length must be a number"),
        ("version 1\n0 a.map 9 9 1 1 2 2 1e999", "line 2: length must be a number"),
    ],
)
def test_a_faulty_file_is_refused_with_line_and_cause(tmp_path, text, message):
    (tmp_path / "a.scen").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=re.escape(f"a.scen, {message}")):
        sw.maps.read_scen(tmp_path / "a.scen")


def test_published_problems_agree_with_a_plain_reading(public_data):
    paths = sorted((public_data / "maps").glob("*.scen"))
    assert paths
    for path in paths:
        rows = [line.split() for line in path.read_text().splitlines()[1:] if line]
        expected = [[int(bucket), name, *map(float, rest)] for bucket, name, *rest in rows]
        assert sw.maps.read_scen(path).to_numpy().tolist() == expected
