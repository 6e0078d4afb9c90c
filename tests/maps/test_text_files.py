"""Moving AI, plain text and CSV."""

import re

import numpy as np
import pandas as pd
import pytest

import swarmai as sw

EXPECTED = sw.Grid([[1, 1, 0], [1, 0, 1]], transparent=[[1, 1, 0], [1, 1, 1]])
HEADER = "type octile\nheight 2\nwidth 3\nmap\n"

SAMPLES = {
    "moving ai.map": HEADER + ".G@\nSW.\n",
    "width first.map": "width 3\nheight 2\nmap\n..T\n.W.\n",
    "symbols.txt": "..#\n.~.\n",
    "digits.txt": "110\n1~1\n",
    "commas.csv": "1,1,0\n1,~,1\n",
    "semicolons.csv": "1,0;1;0,00\n1;~;1\n",
    "tabs.txt": "1\t1\t0\n1\t~\t1\n",
    "spaces.txt": "1  1 0\n1 ~ 1\n",
    "symbols.csv": "., ., #\n., ~, .\n",
    "quoted.csv": '"1","1","0",""\n"1,0","~","1",""\n',
    "booleans.csv": "True,True,False\nTrue,~,True\n",
    "declared.csv": "sep=|\n1|1|inf\n1|~|1\n",
    "mid sheet.csv": ";;;;;\n;;1;1;0;\n;;1;~;1;\n;;;;;\n",
}

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_gives_the_same_map(tmp_path, save):
    for name, text in SAMPLES.items():
        path = tmp_path / f"Skövde {name}"
        path.write_bytes(save(text))
        assert sw.Grid.load(path) == EXPECTED, name


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_its_mark(load, encoding):
    with pytest.raises(ValueError, match="without a byte-order mark; save it as UTF-8"):
        load("a.txt", "..#\n".encode(encoding))


@pytest.mark.parametrize(
    ("wall", "floor", "encoding"),
    [
        *((*pair, "utf-8") for pair in ("█.", "█·", "■□", "×·", "§.", "Ö.", "─ ", "🧱🌱")),
        ("§", "·", "cp1252"),
    ],
)
def test_any_symbol_can_be_the_wall(load, wall, floor, encoding):
    for grid in sw.Grid([[0, 1]]), sw.Grid([[0, 1, 0], [1, 1, 0]]), sw.Grid.load("maze"):
        text = "\n".join(map("".join, np.where(grid.passable, floor, wall)))
        assert load("a.txt", text.encode(encoding), walls=wall) == grid


@pytest.mark.parametrize("text", ["1,2.5,0", "1;2,5;0", "1\t2,50\t0", '1,"2,5",0', "1 25e-1 0", "1,2.500,0"])
def test_numbers_are_costs(load, text):
    assert load("costs.csv", text).cost.tolist() == [[1, 2.5, np.inf]]


def test_tables_from_numpy_and_pandas_load(tmp_path):
    cost = np.array([[np.inf, 2.5], [0.1, 1]])
    np.savetxt(tmp_path / "a.txt", cost)
    pd.DataFrame(cost).to_csv(tmp_path / "a.csv", header=False, index=False)
    for name in ("a.txt", "a.csv"):
        assert sw.Grid.load(tmp_path / name).cost.tolist() == cost.tolist()


@pytest.mark.parametrize(("header", "index"), [(True, True), (True, False), (False, True)])
def test_a_header_or_an_index_is_never_read_as_cells(tmp_path, header, index):
    pd.DataFrame(np.ones((3, 3), int)).to_csv(tmp_path / "a.csv", header=header, index=index)
    with pytest.raises(ValueError, match=r"line 1.*header or (an )?index"):
        sw.Grid.load(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", " \n", " is empty"),
        ("a.txt", "...\n\n..\n", ", line 3: this row has 2 cells, but the map is 3 wide"),
        ("a.txt", "...\n.é.\n", ", line 2, column 2: 'é' is not a cell"),
        ("a.txt", "# # #\n#   #\n", ", line 1, column 2: ' ' is not a cell"),
        ("a.txt", " .#\n#. \n", ", line 1, column 1: ' ' is not a cell"),
        ("a.map", HEADER + "...\n", " ends after 1 rows, but its header gives a height of 2"),
        ("a.map", HEADER + "...\n" * 3, ", line 7: a row beyond the header's height of 2"),
        ("a.map", HEADER + "....\n" * 2, ", line 5: this row has 4 cells"),
        ("a.map", HEADER + "...\n.2.\n", ", line 6, column 2: '2' is not a cell"),
        ("a.map", "type hex\n", ', line 1: the type must be "octile"'),
        ("a.map", "type octile\nheight 2\nmap\n", ", line 3: the header above gives no width"),
        ("a.map", "height 2\nheight 3\n", ", line 2: the header gives height twice"),
        ("a.map", "height -2\n", ", line 1: height must be from 1 to 8,192 cells, not '-2'"),
        ("a.map", "height 1\nwidth 1\n.\n", ', line 3: expected "type", "height", "width" or "map"'),
        ("a.map", "height 1\n", " ends inside its header"),
        ("a.scen", "version 1\n", " is a list of problems, not a map"),
        ("a.csv", ",,\n", " is empty"),
        ("a.csv", "sep=|\n||\n", " is empty"),
        ("a.csv", "1,1,1\n1,,1\n", ", line 2, column 2: an empty cell could be floor or a wall"),
        ("a.csv", ",1\n1,1\n", ", line 1, column 1: an empty cell"),
        ("a.csv", "#,#\n,\n#,#\n", " has no floor, but it has empty cells"),
        ("a.csv", "1,1,1\n1,1,\n", ", line 2: this row has 2 cells"),
        ("a.csv", "My map,,\n1,1,1\n", ", line 1, column 1: 'My map' is not a cell"),
        ("a.csv", "1,-1\n", ", line 1, column 2: '-1' is not a cell"),
        ("a.csv", "1,nan\n", ", line 1, column 2: 'nan' is not a cell"),
        ("a.csv", "1,1e999\n", ", line 1, column 2: '1e999' is not a cell"),
        ("a.csv", "1,1e-999\n", ", line 1, column 2: '1e-999' is not a cell"),
        ("a.csv", "1101\n0110\n", ", line 2, column 1: '0110' is not a cell"),
        ("a.csv", "1;1,250\n", ", line 1, column 2: '1,250' is ambiguous; write 1250 or 1,2500"),
        ("a.csv", "1;1.250\n", ", line 1, column 2: '1.250' is ambiguous"),
        ("a.csv", '1,"1\n', ", line 1: the quotes are not valid CSV"),
        ("a.csv", "1,2,3,4,5\n1,1,1,1,1\n", ", line 1: the first row counts 1, 2, 3"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_line_and_cause(load, name, text, message):
    with pytest.raises(ValueError, match=re.escape(name + message)):
        load(name, text)


@pytest.mark.filterwarnings("error")
def test_published_maps_agree_with_a_plain_reading(public_data):
    paths = sorted((public_data / "maps").glob("*.map"))
    assert paths
    for path in paths:
        cells = np.array([list(row) for row in path.read_text().split()[7:]])
        grid = sw.Grid.load(path)
        assert np.array_equal(grid.passable, np.isin(cells, list(".GS")))
        assert np.array_equal(grid.transparent, np.isin(cells, list(".GSW")))
