"""Opens a picture, checking its size before anything is decoded, and gives its pixels."""

import contextlib
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from swarmai._kernels.grid.terrain import MAX_SIDE, check_size

_BAND = 128  # rows converted at a time, to bound memory and to let Ctrl-C through
_DAMAGED = (
    *(OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, OverflowError),
    *(struct.error, zlib.error),
)


def _scale_transparency(image: ImageFile.ImageFile) -> None:
    """Pillow brings a PNG's pixels to 8 bits, but leaves its transparent colour as it was stored."""
    color, stored_as = image.info["transparency"], image.tile[0][3]
    if stored_as in ("L;2", "L;4"):
        levels = 4 if stored_as == "L;2" else 16
        image.info["transparency"] = color % levels * 255 // (levels - 1)
    elif stored_as == "RGB;16B":
        image.info["transparency"] = tuple(channel >> 8 for channel in color)


def _decode_png(file: BinaryIO, background: int) -> Image.Image:
    image = Image.open(file, formats=["PNG"])
    if "transparency" in image.info:
        _scale_transparency(image)
    image.im = Image.new(image.mode, image.size, background).im
    image.load()
    return image


def _decode(image: ImageFile.ImageFile, file: BinaryIO) -> Image.Image:
    if image.format != "PNG":
        image.load()
        return image
    image.verify()  # the checksums, which decoding skips
    # Pillow leaves missing rows as it found them, and they would become walls. Interlacing ends on odd rows.
    bottom = (0, image.height - 2, image.width, image.height)
    on_another_background = _decode_png(file, 1).crop(bottom).tobytes()
    decoded = _decode_png(file, 0)
    if decoded.crop(bottom).tobytes() != on_another_background:
        raise ValueError("it has fewer pixels than its header promises")
    return decoded


@contextlib.contextmanager
def _as_damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ValueError(f"{path}: a map has at most {MAX_SIDE:,} cells a side, and this has more") from None
    except UnidentifiedImageError:
        raise ValueError(f"{path} is a damaged {kind} file (its header cannot be read)") from None
    except _DAMAGED as error:
        raise ValueError(f"{path} is a damaged {kind} file ({error})") from error


def open_picture(path: Path, kind: str) -> Image.Image:
    """`kind` is Pillow's name for the format."""
    with path.open("rb") as file:
        with _as_damage(path, kind):
            header = Image.open(file, formats=[kind])
        check_size(str(path), *header.size)
        with _as_damage(path, kind):
            animated = kind != "JPEG" and getattr(header, "is_animated", False)  # cameras add previews
        if animated:
            raise ValueError(f"{path} is an animation, or has several pages; save a single frame")
        if header.mode in ("F", "LAB") or (header.mode == "I" and kind == "TIFF"):
            raise ValueError(f"{path} holds measurements, not colours; save it with 8 bits, or as .npy")
        with _as_damage(path, kind):
            image = _decode(header, file)
            ImageOps.exif_transpose(image, in_place=True)  # as a viewer shows it
        return image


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
