"""A function together with all that it takes from outside itself.

Numba treats those values as constants, so two functions compile alike just if their sources are equal. That
finds the code again for a function that was unpickled, and notices when a notebook has changed a global.
"""

import contextlib
import dis
import functools
import sys
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..decorator import DecoratedStrategy

# Numba knows these packages' functions, or could never compile them.
_LIBRARIES = frozenset(("numba", "numpy", "scipy", "swarmai", *sys.stdlib_module_names))
_REBUILT = "compiled_strategy"


class Jitted(NamedTuple):
    """What the user told Numba about a helper, as far as it bears on the results."""

    signatures: tuple[Any, ...]
    options: tuple[tuple[str, "Value"], ...]


Wrap = Callable[[FunctionType, Jitted | None], Any]


@dataclass(frozen=True)
class Value:
    value: Any = field(compare=False)
    key: Hashable

    def build(self, wrap: Wrap) -> Any:
        return self.value

    def functions(self) -> Iterator["Function"]:
        yield from ()


@dataclass(frozen=True)
class Module:
    """What a function may use of one of the user's modules."""

    name: str
    members: tuple[tuple[str, "Source"], ...]

    def build(self, wrap: Wrap) -> ModuleType:
        module = ModuleType(self.name)
        vars(module).update((name, member.build(wrap)) for name, member in self.members)
        return module

    def functions(self) -> Iterator["Function"]:
        for _, member in self.members:
            yield from member.functions()


@dataclass(frozen=True)
class Function:
    code: CodeType
    file: str
    defaults: Value
    keyword_defaults: tuple[tuple[str, Value], ...]
    cells: tuple["Source", ...]
    names: tuple[tuple[str, "Source"], ...]
    jitted: Jitted | None = None

    def build(self, wrap: Wrap) -> Any:
        """A new function that `wrap` has been applied to, as it has to each one that it calls."""
        names = {"__name__": _REBUILT} | {name: source.build(wrap) for name, source in self.names}
        cells = tuple(CellType(source.build(wrap)) for source in self.cells)
        function = FunctionType(self.code, names, None, self.defaults.value, cells)
        function.__kwdefaults__ = {name: default.value for name, default in self.keyword_defaults}
        return wrap(function, self.jitted)

    def functions(self) -> Iterator["Function"]:
        """This one, and all that it may call."""
        yield self
        for source in (*self.cells, *dict(self.names).values()):
            yield from source.functions()


Source = Value | Module | Function


def is_rebuilt(names: dict[str, Any]) -> bool:
    """Whether these are the globals of a function that `Function.build` made."""
    return names.get("__name__") == _REBUILT


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.lru_cache(1024)
def _names(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that the code reads, and every name that could be an attribute."""
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    loaded = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    return sorted(loaded), sorted({name for inner in _nested(code) for name in inner.co_names})


def _is_own(module: str | None) -> bool:
    return (module or "").partition(".")[0] not in _LIBRARIES


def _key(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(_key, value)
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return type(value).__name__, repr(value)
    return id(value)  # the Value keeps it alive


def _value(value: Any) -> Value:
    # Numba reads a large array where it lies, so a later change would show through.
    return Value(value.copy() if isinstance(value, np.ndarray) else value, _key(value))


def _jitted(dispatcher: Any) -> Jitted:
    signatures = tuple(dispatcher.nopython_signatures)
    # Only one that was given its signatures refuses to compile, even what it has already.
    with contextlib.suppress(RuntimeError):
        for signature in signatures:
            dispatcher.compile(signature)
        signatures = ()
    given = dispatcher.targetoptions | {"locals": dispatcher.locals}
    kept = [name for name in ("error_model", "fastmath", "locals") if given.get(name)]
    return Jitted(signatures, tuple((name, Value(given[name], repr(given[name]))) for name in kept))


def _source(value: Any, attributes: list[str], within: tuple[Any, ...]) -> Source:
    if isinstance(value, DecoratedStrategy):
        value = value.function
    # A helper that the user has given to Numba is compiled again, with checks on its indices.
    if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
        return replace(source_of(value.py_func, within), jitted=_jitted(value))
    if isinstance(value, FunctionType) and _is_own(value.__module__):
        return source_of(value, within)
    if isinstance(value, ModuleType) and _is_own(value.__name__) and value not in within:
        used = [name for name in attributes if name in vars(value)]
        members = ((name, _source(vars(value)[name], attributes, (*within, value))) for name in used)
        return Module(value.__name__, tuple(members))
    return _value(value)


def source_of(function: FunctionType, within: tuple[Any, ...] = ()) -> Function:
    """`within` has the functions and modules through which this one was reached."""
    code = function.__code__
    if function in within:
        raise TypeError(
            f"{function.__name__} ({code.co_filename}, line {code.co_firstlineno}) calls itself, which a "
            "compiled strategy may not, since nothing would stop it from overflowing the stack; use a loop"
        )
    loaded, attributes = _names(code)
    within = (*(outer for outer in within if isinstance(outer, FunctionType)), function)
    outside = function.__globals__
    return Function(
        code,
        code.co_filename,
        _value(function.__defaults__),
        tuple((name, _value(default)) for name, default in (function.__kwdefaults__ or {}).items()),
        tuple(_source(cell.cell_contents, attributes, within) for cell in function.__closure__ or ()),
        tuple((name, _source(outside[name], attributes, within)) for name in loaded if name in outside),
    )
