import base64
import gzip
import json
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(__file__).parent / "samples"

PACKERS = {
    "": bytes,
    "zlib": zlib.compress,
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "zstd": zstd.compress,
}
TILED_ENCODINGS = [("csv", ""), *(("base64", method) for method in PACKERS)]


def drawn(grid):
    """Its rows, joined by slashes."""
    return "/".join(map("".join, np.where(grid.passable, ".", np.where(grid.transparent, "~", "#"))))


def png(width, height, pixels=b"", *, depth=8, color_type=0, transparent=b"", interlaced=False):
    """A PNG whose checksums are right, whatever it claims."""
    chunks = [b"IHDR" + struct.pack(">IIBBxxB", width, height, depth, color_type, interlaced)]
    chunks += [b"tRNS" + transparent] * bool(transparent) + [b"IDAT" + zlib.compress(pixels), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def packed(tiles, method):
    return base64.b64encode(PACKERS[method](np.array(tiles, "<u4").tobytes())).decode()


def xml_tiles(tiles, encoding, method=""):
    if encoding == "base64":
        return f"\n   {packed(tiles, method)}\n  "
    if encoding == "csv":
        return "\n" + ",\n".join(",".join(map(str, row)) for row in tiles) + "\n"
    return "\n".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for row in tiles for tile in row)


def xml_layer(name, content, encoding="csv", method=""):
    options = f' encoding="{encoding}"' * bool(encoding) + f' compression="{method}"' * bool(method)
    return f'<layer name="{name}">\n <data{options}>{content}</data>\n</layer>'


def tmx(layers, width=3, height=2, options='orientation="orthogonal"', tileset='<tileset firstgid="1"/>'):
    """With an old editor's document type."""
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE map SYSTEM "map.dtd">\n'
        f'<map {options} width="{width}" height="{height}" tilewidth="10" tileheight="10">\n'
        f"{tileset}\n{layers}\n</map>\n"
    )


def json_tiles(tiles, encoding, method):
    return packed(tiles, method) if encoding == "base64" else [tile for row in tiles for tile in row]


def tmj(*layers, width=3, height=2):
    layers = [{"type": "tilelayer", "name": "walls"} | layer for layer in layers]
    return json.dumps({"width": width, "height": height, "layers": layers})
