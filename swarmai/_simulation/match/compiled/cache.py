"""Keeps machine code on disk, under a hash of all that went into it. Each file carries its own checksum."""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import llvmlite.binding
import numba
import numpy as np
import platformdirs
from numba.core.codegen import JITCPUCodegen
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from swarmai._base.files import replacing

from ..requests import ARRAYS, Request
from .source import Function, Module, Value

_MAX_FILES = 400


class _UnnamedError(Exception):
    """The code uses something that another process could not recognise."""


def _described(item: Any) -> object:
    if isinstance(item, Function):
        parts = item.defaults, item.keyword_defaults, item.cells, item.names, item.jitted
        return _described(item.code), _described(parts)
    if isinstance(item, Module):
        return item.name, _described(item.members)
    if isinstance(item, Value):
        return _described(item.value)
    if isinstance(item, CodeType):
        if "print" in item.co_names:  # it needs objects of the process that compiled it
            raise _UnnamedError
        counts = item.co_argcount, item.co_kwonlyargcount, item.co_flags, item.co_exceptiontable
        names = item.co_names, item.co_varnames, item.co_freevars, item.co_cellvars
        return item.co_code, counts, names, _described(item.co_consts)
    if isinstance(item, tuple):
        return getattr(item, "_fields", None), *map(_described, item)
    if isinstance(item, frozenset | set):
        return sorted(ascii(_described(one)) for one in item)
    if isinstance(item, dict):
        return _described(tuple(item.items()))
    if isinstance(item, np.ndarray) and not item.dtype.hasobject:
        return str(item.dtype), item.shape, item.strides, item.tobytes()
    plain = int | float | complex | str | bytes | np.generic | np.dtype | numba.types.Type | None
    if isinstance(item, plain | numba.core.typing.Signature) or item is ...:
        return type(item).__name__, repr(item)
    if isinstance(item, ModuleType):  # the user's own come as Module
        return item.__name__
    home, name = getattr(item, "__module__", None) or "numpy", getattr(item, "__name__", "")
    if (
        home.partition(".")[0] in ("numpy", "math", "builtins")
        and getattr(sys.modules[home], name, 0) is item
    ):
        return home, name
    raise _UnnamedError


@functools.cache
def _setting() -> object:
    """All else that the machine code depends on."""
    ours = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    versions = sys.version, np.__version__, numba.__version__, llvmlite.__version__
    processor = llvmlite.binding.get_host_cpu_name(), llvmlite.binding.get_host_cpu_features().flatten()
    options = sorted(
        item
        for item in vars(numba.config).items()
        if isinstance(item[1], int | str) and item[0].isupper() and "THREAD" not in item[0]
    )
    return ours, ARRAYS, vars(Request), versions, processor, options


def key_of(source: Function, is_rules: bool) -> str | None:
    """None if it cannot be kept."""
    try:
        return hashlib.sha256(ascii((_described(source), is_rules, _setting())).encode()).hexdigest()
    except _UnnamedError:
        return None


def _folder() -> Path:
    return platformdirs.user_cache_path("swarmai") / "compiled"


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def read(name: str) -> bytes | None:
    with contextlib.suppress(OSError):
        data = (_folder() / name).read_bytes()
        if data[:32] == _checksum(name, data[32:]):
            with contextlib.suppress(OSError):
                os.utime(_folder() / name)
            return data[32:]
    return None


def write(name: str, content: bytes) -> None:
    """A disk that cannot be written to costs only time. The files used longest ago make room."""
    with contextlib.suppress(OSError):
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        with replacing(_folder() / name) as file:
            file.write(_checksum(name, content) + content)
        for path in sorted(_folder().iterdir(), key=lambda path: -path.stat().st_mtime)[_MAX_FILES:]:
            path.unlink()


def save(key: str, entry: Any) -> None:
    library = entry._library
    if not library.has_dynamic_globals:  # such as a large array, which the code reads where it lies
        needed = re.findall(
            r'^(?:declare .*@|@(?=\S+ = external))"?(?!llvm\.|NRT_)([\w.]+)',
            entry.inspect_llvm(),
            re.MULTILINE,
        )
        write(key, pickle.dumps((entry.native_name, needed, library.serialize_using_object_code())))


def load(key: str) -> tuple[int, Any] | None:
    """The function's address, and what keeps that valid."""
    if (content := read(key)) is None:
        return None
    from . import tables  # noqa: F401  (it tells the linker where the core's functions are)

    name, needed, stored = pickle.loads(content)
    with numba.core.compiler_lock.global_compiler_lock:
        rtsys.initialize(cpu_target.target_context)
        if not all(map(llvmlite.binding.address_of_symbol, needed)):
            cpu_target.target_context.refresh()  # it loads the rest of Numba, which takes half a second
        # Numba's names for functions are unique only within a process, so each gets an engine of its own.
        library = JITCPUCodegen("swarmai").unserialize_library(stored)
        return library.get_pointer_to_function(name), library
