"""Maps as ROS's map_server keeps them: a YAML file that names a picture and says how to read it."""

import contextlib
import itertools
import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
import yaml

from swarmai._base.checks import show
from swarmai._kernels.grid.terrain import Terrain, from_walls

from . import picture
from .legend import Legend
from .pixels import bands, on_white, opacity, open_picture

_UNEXPLORED = 205  # the grey that ROS saves for what a robot has not seen
_MAX_CHARACTERS = 1 << 15
_MAX_DEPTH = 50  # of brackets, which the parser takes quadratic time over
_KEYS = ("image", "mode", "negate", "free_thresh", "occupied_thresh")
_FLAGS = dict.fromkeys(("0", "false", "no", "off"), False) | dict.fromkeys(("1", "true", "yes", "on"), True)


class Settings(NamedTuple):
    image: Path
    mode: str
    negate: bool
    free: float
    occupied: float


def _entries(text: str, path: Path) -> dict[str, str]:
    """The keys that matter, as text. Nothing is built from the nodes, so no alias is ever expanded."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"{path} is YAML, but too long for a ROS map, which has a few lines")
    if max(itertools.accumulate((mark in "[{") - (mark in "]}") for mark in text)) > _MAX_DEPTH:
        raise ValueError(f"{path} is YAML, but nested too deeply for a ROS map")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"{path}, line {line}: this is not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise ValueError(f"{path} is not valid YAML") from None
    entries: dict[str, str] = {}
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if key.value == "<<":
            raise ValueError(f'{path} merges keys with "<<", which ROS does not read; write them out')
        if key.value in _KEYS:
            if key.value in entries or not isinstance(value, yaml.ScalarNode):
                raise ValueError(f"{path}, line {key.start_mark.line + 1}: give {key.value} one value, once")
            entries[key.value] = value.value.strip()
    if not entries.get("image"):
        raise ValueError(f'{path}: This is YAML, but not a ROS map, which names its picture under "image"')
    return entries


def _threshold(entries: dict[str, str], key: str, path: Path) -> float:
    if key not in entries:
        raise ValueError(f"{path} gives no {key}; ROS usually has occupied_thresh: 0.65, free_thresh: 0.196")
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(entries[key])) <= 1:
            return value
    raise ValueError(f"{path}: {key} must be a number from 0 to 1, such as 0.196, not {show(entries[key])}")


def _find_image(name: str, path: Path) -> Path:
    """The saver often writes a full path, which holds only on the robot."""
    for image in (path.parent / name, path.parent / PureWindowsPath(name).name):
        if os.path.isfile(image):
            return image
    raise ValueError(f"{path}: its image, {show(name)}, is missing; put it in the same folder")


def read_settings(text: str, path: Path) -> Settings:
    entries = _entries(text, path)
    mode, negate = entries.get("mode", "trinary").lower(), entries.get("negate", "0").lower()
    if mode not in ("trinary", "scale", "raw"):
        raise ValueError(f"{path}: mode must be trinary, scale or raw, not {show(mode)}")
    if negate not in _FLAGS:
        raise ValueError(f"{path}: negate must be 0 or 1, not {show(negate)}")
    free, occupied = (_threshold(entries, key, path) for key in ("free_thresh", "occupied_thresh"))
    return Settings(_find_image(entries["image"], path), mode, _FLAGS[negate], free, occupied)


def read(settings: Settings, kind: str, legend: Legend) -> Terrain:
    """Only what is known to be free is floor."""
    image = open_picture(settings.image, kind)
    free = np.empty((image.height, image.width), bool)
    for rows, band in bands(image):
        grey = on_white(band).mean(axis=2)
        if settings.mode == "raw":
            occupancy = np.rint(grey) / 100
        else:
            occupancy = (grey if settings.negate else 255 - grey) / 255
        free[rows] = (occupancy <= settings.free) & (occupancy < settings.occupied) & (opacity(band) == 255)
        if settings.mode == "trinary":
            # ROS 2 saves a free_thresh of 0.25, by which its own grey for unexplored would be free.
            free[rows] &= grey != _UNEXPLORED
    return picture.with_legend(from_walls(~free), image, legend, str(settings.image))
