"""The files that release 1.0.0 made, and the code that it made them with."""

import importlib.util
import json
from pathlib import Path

FOLDER = Path(__file__).with_name("1.0")


def _module(name):
    spec = importlib.util.spec_from_file_location(name, FOLDER / f"{name}.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


make = _module("make")
SWEEPS = _module("experiments").SWEEPS


def pinned(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
