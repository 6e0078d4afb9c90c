"""Compiles each strategy once in a process."""

import threading
from types import FunctionType
from typing import Any, NamedTuple, cast

from ..decorator import Strategy, undecorated
from ..parameters import Parameters, strategy_parameters
from .source import Function, source_of


class Compiled(NamedTuple):
    address: int
    defaults: Parameters
    """In the order in which the code reads their values."""
    plain: FunctionType
    """The same source, for Python to run."""
    code: Any
    """Keeps the address valid."""


# Numba never frees machine code, so there is nothing to gain from dropping an entry.
_compiled: dict[tuple[Function, bool], Compiled | None] = {}
_lock = threading.Lock()


def compile_strategy(strategy: Strategy) -> Compiled | None:
    """None if it is to be interpreted, as all are once NUMBA_DISABLE_JIT has switched Numba off."""
    function, options = undecorated(strategy)
    if not options.compiled:
        return None
    key = source_of(cast(FunctionType, function)), options.is_rules
    with _lock:
        if key not in _compiled:
            _compiled[key] = _compile(*key)
        return _compiled[key]


def _compile(source: Function, is_rules: bool) -> Compiled | None:
    try:
        import numba
    except ImportError as error:
        raise ImportError(
            f"compiled=True needs Numba ({error}): pip install numba, or use compiled=False"
        ) from error
    if numba.config.DISABLE_JIT:
        return None
    from .entry import compile_entry, for_python

    plain = source.build(for_python)
    defaults = strategy_parameters(plain)
    code = compile_entry(source, defaults, is_rules)
    return Compiled(code.address, defaults, plain, code)
