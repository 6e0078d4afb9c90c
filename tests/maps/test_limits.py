import io
import struct
import zlib

import numpy as np
import pytest

import swarmai as sw
from tests.resources import in_own_process, refused_at_once


def png(width, height, pixels=b""):
    """An 8-bit grey PNG whose checksums are right, whatever it claims."""
    chunks = [b"IHDR" + struct.pack(">IIB4x", width, height, 8), b"IDAT" + zlib.compress(pixels), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue()


@in_own_process
def test_oversized_maps_are_refused_at_once(tmp_path):
    files = {
        "claims.map": (b"type octile\nheight 2000000000\nwidth 2000000000\nmap\n", "8,192"),
        "claims.png": (png(2**31 - 1, 2**31 - 1), "8,192"),
        "one over.png": (png(8193, 1), "8,192"),
        "claims.npy": (npy_header((10**6, 10**6)), "8,192"),
        "hollow.npy": (npy_header((8192, 8192)), "header promises"),
        "long header.npy": (b"\x93NUMPY\2\0\xff\xff\xff\xff", "damaged"),
        "wide.txt": (b"." * 10**7, "8,192"),
        "tall.txt": (b".\n" * 10**7, "8,192"),
        "wide.csv": (b"1," * 10**7, "8,192"),
        "wide quoted.csv": (b'"1",' * 10**6, "8,192"),
        "tall.csv": ((b"1," * 1000 + b"\n") * 8193, "8,192"),
        "huge.txt": (b"", "160 MiB"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(3 << 30)
    for name, (_, cause) in files.items():
        with refused_at_once(f"{name}.*{cause}"):
            sw.Grid.load(tmp_path / name)


@in_own_process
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


def test_a_png_with_fewer_rows_than_it_claims_is_refused(tmp_path):
    (tmp_path / "a.png").write_bytes(png(2, 3, b"\0\xff\xff"))
    with pytest.raises(ValueError, match="damaged"):
        sw.Grid.load(tmp_path / "a.png")
