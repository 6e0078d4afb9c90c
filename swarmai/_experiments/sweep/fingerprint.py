"""Hashes of a strategy or a measure, to tell whether it is still the one that played a folder's matches.

Its source alone would miss an edited helper, constant or closure, so those are hashed too, each under its
own name. Other modules' code is not followed: what they miss is left to `verify`, which plays matches again.
"""

import ast
import dis
import functools
import hashlib
import inspect
import numbers
import textwrap
from collections.abc import Iterator, Mapping, Set
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from swarmai._formats.fuzzy import fll
from swarmai._formats.maps import grid_to_document
from swarmai._kernels import fuzzy
from swarmai._kernels.grid import Grid
from swarmai._simulation.match import DecoratedStrategy
from swarmai._simulation.scenario import Scenario, scenario_to_document

_MAX_DEPTH = 20

# By the id of the code, which is kept so that its id is not reused.
_Sources = dict[int, tuple[CodeType, object]]


class Fingerprints:
    """Those of a sweep's functions as it begins."""

    def __init__(self, functions: Mapping[tuple[str, str], object]) -> None:
        self._functions = functions
        self._sources: _Sources = {}
        self.first = self._now()

    def _now(self) -> dict[tuple[str, str], dict[str, str]]:
        return {key: fingerprint(function, self._sources) for key, function in self._functions.items()}

    def varying(self) -> frozenset[tuple[str, str, str]]:
        """The parts that have changed since. Sources are read once, so an edited file is not among them."""
        return frozenset(
            (*key, part)
            for key, now in self._now().items()
            for part in now | self.first[key]
            if now.get(part) != self.first[key].get(part)
        )


def fingerprint(strategy: object, sources: _Sources | None = None) -> dict[str, str]:
    """A hash for "source", and one for each value that the strategy reads from outside itself."""
    walk = _Walk(strategy, {} if sources is None else sources)
    return {name: _digest(walk.text(part)) for name, part in walk.parts(strategy)}


def _digest(data: str | bytes) -> str:
    return hashlib.sha256(data.encode(errors="replace") if isinstance(data, str) else data).hexdigest()[:32]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of the code, and of the functions and comprehensions within it."""
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from _instructions(instruction.argval)
        else:
            yield instruction


def _source(code: CodeType) -> object:
    """The source without comments or layout, or the bytecode where there is none to be had."""
    # A lambda's source is its whole line, which may well hold `repeats=` too.
    if code.co_name != "<lambda>":
        try:
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code))))
        except (OSError, SyntaxError):
            pass
    return [(instruction.opname, instruction.argval) for instruction in _instructions(code)]


def _function_parts(function: FunctionType, sources: _Sources) -> Iterator[tuple[str, object]]:
    code = function.__code__
    if id(code) not in sources:
        sources[id(code)] = code, _source(code)
    yield "source", sources[id(code)][1]
    yield "default arguments", (function.__defaults__, function.__kwdefaults__)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield f"`{name}`", cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    for name in sorted({step.argval for step in _instructions(code) if step.opname == "LOAD_GLOBAL"}):
        if name in function.__globals__:
            yield f"`{name}`", function.__globals__[name]


class _Walk:
    """Describes values in a way that is the same in every process: no addresses, and no order by hash."""

    def __init__(self, strategy: object, sources: _Sources) -> None:
        self._sources = sources
        while isinstance(strategy, functools.partial | DecoratedStrategy):
            strategy = strategy.func if isinstance(strategy, functools.partial) else strategy.function
        self._modules = {"__main__", getattr(strategy, "__module__", None)}
        self._open: list[int] = []
        self._known: dict[int, tuple[object, str]] = {}

    def parts(self, value: Any) -> Iterator[tuple[str, object]]:
        if isinstance(value, FunctionType):
            yield from _function_parts(value, self._sources)
        elif isinstance(value, DecoratedStrategy):
            yield from self.parts(value.function)
            yield "options", (value.every, value.state, value.compiled)
        elif isinstance(value, functools.partial):
            yield from self.parts(value.func)
            yield "arguments", (value.args, value.keywords)
        elif isinstance(value, MethodType):
            yield from self.parts(value.__func__)
            yield "object", value.__self__
        else:
            yield "source", type(value)
            yield "attributes", getattr(value, "__wrapped__", None) or object.__getstate__(value)

    def text(self, value: object) -> str:
        if value is None or isinstance(value, numbers.Number | str | bytes | range | PurePath | np.generic):
            return repr(value)
        if id(value) in self._open or len(self._open) > _MAX_DEPTH:
            return "…"
        if id(value) not in self._known:
            self._open.append(id(value))
            # The value is kept so that its id is not reused.
            self._known[id(value)] = value, _digest(repr(self._contents(value)))
            self._open.pop()
        return self._known[id(value)][1]

    def _contents(self, value: Any) -> object:
        if isinstance(value, Mapping):
            return sorted((self.text(key), self.text(item)) for key, item in value.items())
        if isinstance(value, Set):
            return sorted(map(self.text, value))
        if isinstance(value, list | tuple):
            return [self.text(item) for item in value]
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, type):
            return self._class_contents(value)
        if isinstance(value, Grid):
            return grid_to_document(value)
        if isinstance(value, Scenario):
            # The version says how a scenario is written, not what it is. Stored hashes include this 1.
            return scenario_to_document(value) | {"format_version": 1}
        if isinstance(value, fuzzy.System):
            return fll.dumps(value)
        if hasattr(value, "__array__"):
            # A PyTorch weight will not turn into an array by itself.
            array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
            data = self.text(array.tolist()) if array.dtype.hasobject else _digest(array.tobytes())
            return array.dtype.str, array.shape, data
        if isinstance(value, functools.partial | MethodType | DecoratedStrategy) or self._is_own(value):
            return [(name, self.text(part)) for name, part in self.parts(value)]
        return self._foreign_contents(value)

    def _is_own(self, value: object) -> bool:
        return getattr(value, "__module__", "") in self._modules

    def _class_contents(self, cls: type) -> object:
        members = {
            name: getattr(member, "fget", None) or getattr(member, "__func__", member)
            for base in reversed(cls.__mro__)
            if self._is_own(base)
            for name, member in vars(base).items()
            if name in ("__call__", "__init__") or not name.startswith(("__", "_abc_"))
        }
        return cls.__qualname__, self.text(members)

    def _foreign_contents(self, value: object) -> object:
        """A library's function counts by its name, and its objects by their class and public attributes."""
        if hasattr(value, "__qualname__"):
            return value.__qualname__
        attributes = getattr(value, "__dict__", {})
        plain = {
            name: item
            for name, item in attributes.items()
            if not name.startswith("_") and isinstance(item, numbers.Number | str | np.ndarray)
        }
        return type(value).__qualname__, self.text(plain)
