"""Pictures and .npy."""

import numpy as np
import pytest
from PIL import Image

import swarmai as sw

EXPECTED = sw.Grid.from_text("..#\n#..")
FLOOR = EXPECTED.passable


def painted(floor, wall, dtype=np.uint8):
    return Image.fromarray(np.array([wall, floor], dtype)[FLOOR * 1])


def with_palette(colors):
    image = painted(0, 1)
    image.putpalette(colors)
    return image


PICTURES = {
    "one bit": (Image.fromarray(FLOOR), {}),
    "grey": (painted(128, 127), {}),
    "grey with a transparent shade": (painted(0, 30), {"transparency": 0}),
    "grey and alpha": (painted((0, 0), (0, 255)), {}),
    "16-bit grey": (painted(60_000, 9_000, np.uint16), {}),
    "16-bit grey with a transparent shade": (painted(5, 9_000, np.uint16), {"transparency": 5}),
    "rgb": (painted((200, 240, 180), (136, 0, 21)), {}),
    "navy ink": (painted((255, 255, 255), (10, 10, 90)), {}),
    "a layer of ink": (painted((0, 0, 0, 0), (0, 0, 0, 255)), {}),
    "soft edges": (painted((0, 0, 0, 60), (0, 0, 0, 200)), {}),
    "palette": (with_palette([255, 255, 255, 0, 0, 0]), {}),
    "palette with a transparent entry": (with_palette([0] * 6), {"transparency": 0}),
    "palette with alpha": (with_palette([0] * 6), {"transparency": bytes([20, 250])}),
}


@pytest.mark.parametrize(("image", "options"), PICTURES.values(), ids=PICTURES)
def test_dark_is_a_wall_in_every_kind_of_png(tmp_path, image, options):
    image.save(tmp_path / "my karta å.PNG", **options)
    assert sw.Grid.load(tmp_path / "my karta å.PNG") == EXPECTED


@pytest.mark.parametrize("blue", [(0, 0, 255), (0, 162, 232), (63, 72, 204), (153, 217, 234), (0, 0, 128)])
def test_the_blues_of_a_paint_program_are_chasms_only_by_a_legend(tmp_path, blue):
    painted((255, 255, 255), blue).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match=f"#{bytes(blue).hex()}"):
        sw.Grid.load(tmp_path / "a.png")
    assert sw.Grid.load(tmp_path / "a.png", legend={blue: "chasm"}) == sw.Grid.from_text("..~\n~..")


@pytest.mark.parametrize(
    ("image", "shade"),
    [(painted(1, 0), "dark"), (painted(255, 195), "light"), (painted(255, 0, np.uint16), "dark")],
)
def test_a_drawing_that_would_vanish_is_refused(tmp_path, image, shade):
    image.save(tmp_path / "a.png")
    with pytest.raises(ValueError, match=f"a.png has several colours, but all of them are {shade}"):
        sw.Grid.load(tmp_path / "a.png")


def test_a_tall_picture_keeps_every_row(tmp_path):
    grid = sw.maps.gorge(40, 300)
    grid.save(tmp_path / "a.png")
    assert sw.Grid.load(tmp_path / "a.png") == grid


def test_no_damaged_byte_of_a_png_changes_the_map(tmp_path):
    path = tmp_path / "a.png"
    EXPECTED.save(path)
    whole = path.read_bytes()
    for k in range(1, len(whole) - 12):  # the last chunk is an empty end mark
        for damaged in (whole[:k], whole[:k] + bytes([whole[k] ^ 1]) + whole[k + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"a\.png"):
                sw.Grid.load(path)


def test_an_animation_is_refused(tmp_path):
    painted(255, 0).save(tmp_path / "a.png", save_all=True, append_images=[painted(0, 255)])
    with pytest.raises(ValueError, match="an animation"):
        sw.Grid.load(tmp_path / "a.png")


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"])
def test_other_picture_formats_are_read_whatever_their_name(tmp_path, kind):
    painted(255, 0).save(tmp_path / "a.png", kind)
    assert sw.Grid.load(tmp_path / "a.png") == EXPECTED


@pytest.mark.parametrize("dtype", [bool, "u1", ">i4", "f2", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_zero_is_a_wall_in_every_kind_of_array(tmp_path, dtype, order):
    np.save(tmp_path / "a.npy", FLOOR.astype(dtype, order=order))
    assert sw.Grid.load(tmp_path / "a.npy") == EXPECTED


def test_other_numbers_in_an_array_are_costs(tmp_path):
    np.save(tmp_path / "a.npy", [[0, 0.5, np.inf, 3]])
    assert sw.Grid.load(tmp_path / "a.npy").cost.tolist() == [[np.inf, 0.5, np.inf, 3]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([[1, -1]], r"cell \(1, 0\): -1 is not a cell"),
        ([[1], [np.nan]], r"cell \(0, 1\): nan is not a cell"),
        (np.ones((2, 2, 3)), r"not of shape \(2, 2, 3\)"),
        (np.ones((0, 2)), "not 2 × 0"),
        ([[1j]], "complex"),
        (np.array([[0, 255]], np.uint8), "255 may be a wall, plain floor or the cost"),
    ],
)
def test_an_array_that_is_no_map_is_refused(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=r"a\.npy.*" + message):
        sw.Grid.load(tmp_path / "a.npy")


def test_loading_never_unpickles(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return (tmp_path / "unpickled").mkdir, ()

    np.save(tmp_path / "a.npy", np.array([[MakesAFolder()]]))
    with pytest.raises(ValueError, match="holds Python objects"):
        sw.Grid.load(tmp_path / "a.npy")
    assert not (tmp_path / "unpickled").exists()


def test_an_array_saved_by_python_2_loads(tmp_path):
    EXPECTED.save(tmp_path / "a.npy")
    (tmp_path / "a.npy").write_bytes(
        (tmp_path / "a.npy").read_bytes().replace(b"(2, 3), }  ", b"(2L, 3L), }")
    )
    with pytest.warns(UserWarning, match="Python 2"):
        assert sw.Grid.load(tmp_path / "a.npy") == EXPECTED


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda data: data[:-1], "cut short"), (lambda data: data * 2, "134 bytes after its array")],
)
def test_an_array_file_of_the_wrong_length_is_refused(tmp_path, change, message):
    EXPECTED.save(tmp_path / "a.npy")
    (tmp_path / "a.npy").write_bytes(change((tmp_path / "a.npy").read_bytes()))
    with pytest.raises(ValueError, match=message):
        sw.Grid.load(tmp_path / "a.npy")
