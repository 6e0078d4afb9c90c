import base64
import io
import struct
import time

import numpy as np
import pytest
from PIL import Image

import swarmai as sw
from tests.maps.helpers import PACKERS, SAMPLES, png, tmj, tmx, xml_layer
from tests.resources import in_own_process, refused_at_once, spare_memory


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue()


@in_own_process
@pytest.mark.slow
def test_oversized_maps_are_refused_at_once(tmp_path):
    files = {
        "claims.map": (b"type octile\nheight 2000000000\nwidth 2000000000\nmap\n", "8,192"),
        "claims.png": (png(2**31 - 1, 2**31 - 1), "8,192"),
        "one over.png": (png(8193, 1), "8,192"),
        "claims.npy": (npy_header((10**6, 10**6)), "cut short"),
        "wide.npy": (npy_header((8193, 8192)), "8,192"),
        "hollow.npy": (npy_header((8192, 8192)), "cut short"),
        "long header.npy": (b"\x93NUMPY\2\0\xff\xff\xff\xff", "damaged"),
        "wide.txt": (b"." * 10**7, "8,192"),
        "tall.txt": (b".\n" * 10**7, "8,192"),
        "wide.csv": (b"1," * 10**7, "8,192"),
        "wide quoted.csv": (b'"1",' * 10**6, "8,192"),
        "tall.csv": ((b"1," * 1000 + b"\n") * 8193, "8,192"),
        "tags.tmx": (b"<map>" + b"<a>" * 10**7, "5,000,000 XML tags"),
        "huge.txt": (b"", "160 MiB"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(3 << 30)
    with (tmp_path / "wide.npy").open("ab") as file:
        file.truncate(file.tell() + 8193 * 8192 * 8)
    for name, (_, cause) in files.items():
        with refused_at_once(f"{name}.*{cause}"):
            sw.Grid.load(tmp_path / name)


def claiming(kind, size):
    """A small picture of this format, with `size` in place of its width and height."""
    file = io.BytesIO()
    Image.new("L", (123, 123)).save(file, kind)
    order = ">H" if kind == "JPEG" else "<H"
    return file.getvalue().replace(struct.pack(order, 123), struct.pack(order, size))


@pytest.mark.slow
@in_own_process
def test_nothing_is_expanded_before_its_size_is_checked(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    chunk = {"x": 0, "y": 0, "width": 1, "height": 1, "data": [1]}
    files = {
        **{kind: (claiming(kind, 60_000), "8,192") for kind in ("JPEG", "GIF", "BMP", "TIFF")},
        "pgm": (b"P5 60000 60000 255 ", "8,192"),
        "ros": ((SAMPLES / "ros_room.yaml").read_text().replace("ros_room.pgm", "pgm"), "8,192"),
        "entities": (f'<!DOCTYPE map [<!ENTITY e0 "x">{entities}]><map width="&e12;"/>', "declares entities"),
        "deep xml": (tmx("<group>" * 100_000 + "</group>" * 100_000), "nested too deeply"),
        "deep json": ('{"layers":' + "[" * 100_000, "not valid JSON"),
        "deep yaml": ("image: " + "[" * 30_000, "nested too deeply"),
        "long yaml": ("image: a\n" * 10**6, "too long"),
        "claims": (tmj({"data": [1]}, width=10**6, height=10**6), "8,192"),
        "far apart": (tmj({"chunks": [chunk, chunk | {"x": 10**9}]}), "8,192"),
        "many chunks": (tmj({"chunks": [chunk | {"width": 8192, "height": 8192}] * 99}), "8,192"),
    }
    for method in ("zlib", "gzip", "zstd"):
        data = base64.b64encode(PACKERS[method](bytes(96 << 20))).decode()
        files[method] = (tmx(xml_layer("walls", data, "base64", method)), "more tiles than")
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    aliases = "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 10}]}}\n" for n in range(12))
    ros = (SAMPLES / "ros_room.yaml").read_text().replace("ros_room.pgm", str(SAMPLES / "ros_room.pgm"))
    (tmp_path / "aliases").write_text(f"{ros}a0: &a0 {{x: 1}}\n{aliases}")
    Image.init()
    room = sw.Grid.load(SAMPLES / "ros_room.yaml")
    with spare_memory(64):
        for name, (_, cause) in files.items():
            start = time.process_time()
            with pytest.raises(ValueError, match=cause):
                sw.Grid.load(tmp_path / name)
            assert time.process_time() - start < 1, name
        assert sw.Grid.load(tmp_path / "aliases") == room


@in_own_process
@pytest.mark.slow
def test_oversized_arrays_texts_and_generated_maps_are_refused_at_once():
    for passable in np.broadcast_to(True, (10**6, 10**6)), [[1] * 8193] * 8193, [[1] * 8192] * 10**6:
        with refused_at_once("8,192"):
            sw.Grid(passable)
    with refused_at_once("8,192"):
        sw.Grid.from_text(".\n" * 10**7)
    with refused_at_once("8,192"):
        sw.maps.city(10**6, 10**6)


@pytest.mark.parametrize("suffix", [".map", ".txt", ".csv", ".npy", ".png"])
@pytest.mark.parametrize("shape", [(1, 8192), (8192, 1)])
def test_the_limit_itself_is_allowed(tmp_path, suffix, shape):
    grid = sw.Grid(np.ones(shape))
    grid.save(tmp_path / f"a{suffix}")
    assert sw.Grid.load(tmp_path / f"a{suffix}") == grid


@pytest.mark.parametrize(
    "picture",
    [
        png(2, 3, b"\0\xff\xff"),
        png(2, 3, b"\0\xc0", depth=1),
        png(1, 2, b"\0\xff\xff", depth=16),
        png(1, 2, b"\0\xff\xff\xff\xff", color_type=6),
        png(1, 3, b"\0\xff\0\xff", interlaced=True),
    ],
    ids=["grey", "1-bit", "16-bit", "alpha", "interlaced"],
)
def test_a_png_with_fewer_rows_than_it_claims_is_refused(load, picture):
    with pytest.raises(ValueError, match="fewer pixels than its header"):
        load("a.png", picture)
