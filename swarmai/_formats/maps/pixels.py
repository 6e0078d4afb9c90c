"""Opens a picture, checking its size before anything is decoded, and gives its pixels."""

import contextlib
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from swarmai._kernels.grid.terrain import MAX_SIDE, check_size

_BAND = 128  # rows converted at a time, to bound memory and to let Ctrl-C through
_DAMAGED = (
    *(OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, OverflowError),
    *(struct.error, zlib.error),
)
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by PNG's colour type


def _png_header(file: BinaryIO) -> tuple[int, ...]:
    """Width, height, bit depth, colour type and interlacing."""
    file.seek(16)
    return struct.unpack(">IIBBxxB", file.read(13))


def _png_chunks(file: BinaryIO, wanted: bytes) -> Iterator[bytes]:
    """The data of all chunks of one kind, in small pieces."""
    file.seek(8)
    while True:
        length, kind = struct.unpack(">I4s", file.read(8))
        if kind == b"IEND":
            return
        end = file.tell() + length
        while kind == wanted and (data := file.read(min(end - file.tell(), 1 << 14))):
            yield data
        file.seek(end + 4)


def _check_png_rows(file: BinaryIO) -> None:
    """Pillow leaves missing rows black, and they would become walls."""
    width, height, depth, color_type, _ = _png_header(file)
    missing = height * (1 + (width * depth * _CHANNELS[color_type] + 7) // 8)
    inflater = zlib.decompressobj()
    for data in _png_chunks(file, b"IDAT"):
        missing -= len(inflater.decompress(data))
        if missing <= 0:
            return
    raise ValueError("it has fewer pixels than its header promises")


def _mend_png_transparency(image: Image.Image, file: BinaryIO) -> None:
    """Pillow brings pixels to 8 bits, but compares them with the transparent value as it was stored."""
    _, _, depth, color_type, interlaced = _png_header(file)
    if "transparency" not in image.info or (color_type, depth) not in ((0, 2), (0, 4), (2, 16)):
        return
    stored = next(_png_chunks(file, b"tRNS"))
    if color_type == 0:
        image.info["transparency"] = stored[1] % 2**depth * 255 // (2**depth - 1)
        return
    data = b"".join(_png_chunks(file, b"IDAT"))
    low_bytes = Image.frombytes("RGB", image.size, data, "zip", "RGB;16L", interlaced)
    opaque = (np.asarray(image) != np.frombuffer(stored[0:6:2], np.uint8)).any(axis=2)
    opaque |= (np.asarray(low_bytes) != np.frombuffer(stored[1:6:2], np.uint8)).any(axis=2)
    del image.info["transparency"]
    image.putalpha(Image.fromarray(opaque))


def _header(file: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """Not Image.open, whose own size limit would speak before ours."""
    Image.preinit()
    if kind not in Image.OPEN:
        Image.init()
    file.seek(0)
    return Image.OPEN[kind][0](file, "")


def _decode(header: ImageFile.ImageFile, file: BinaryIO, kind: str) -> Image.Image:
    if kind != "PNG":
        header.load()
        ImageOps.exif_transpose(header, in_place=True)  # as a viewer shows it
        return header
    header.verify()  # the checksums, which decoding skips
    _check_png_rows(file)
    image = _header(file, kind)
    image.load()
    _mend_png_transparency(image, file)
    return image


@contextlib.contextmanager
def _as_damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ValueError(f"{path}: a map has at most {MAX_SIDE:,} cells a side, and this has more") from None
    except _DAMAGED as error:
        raise ValueError(f"{path} is a damaged {kind} file ({error})") from error


def open_picture(path: Path, kind: str) -> Image.Image:
    """`kind` is Pillow's name for the format."""
    with path.open("rb") as file:
        with _as_damage(path, kind):
            header = _header(file, kind)
        check_size(str(path), *header.size)
        with _as_damage(path, kind):
            animated = kind != "JPEG" and getattr(header, "is_animated", False)  # cameras add previews
        if animated:
            raise ValueError(f"{path} is an animation, or has several pages; save a single frame")
        if header.mode in ("F", "LAB") or (header.mode == "I" and kind == "TIFF"):
            raise ValueError(f"{path} holds measurements, not colours; save it with 8 bits, or as .npy")
        with _as_damage(path, kind):
            return _decode(header, file, kind)


def bands(image: Image.Image) -> Iterator[tuple[slice, Image.Image]]:
    """The rows of each strip of the picture, and that strip."""
    for top in range(0, image.height, _BAND):
        bottom = min(top + _BAND, image.height)
        yield slice(top, bottom), image.crop((0, top, image.width, bottom))


def opacity(image: Image.Image) -> NDArray[Any]:
    """From 0 to 255."""
    if image.mode.startswith("I"):
        return np.where(np.asarray(image) == image.info.get("transparency", -1), 0, 255)
    return np.asarray(image.convert("RGBA").getchannel("A"))


def on_white(image: Image.Image) -> NDArray[Any]:
    """Red, green and blue from 0 to 255, as the picture looks on white paper."""
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        grey = np.asarray(image).astype(np.int32)
        grey[grey == image.info.get("transparency", -1)] = 0xFFFF
        return np.stack([grey / 257] * 3, axis=-1)
    paper = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")))[..., :3].astype(np.int32)
