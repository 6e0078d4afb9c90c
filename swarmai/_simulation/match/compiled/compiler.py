"""Compiles each strategy once, or finds it on disk."""

import functools
import threading
from dataclasses import dataclass
from types import FunctionType
from typing import Any, cast

from ..decorator import Strategy, undecorated
from ..parameters import Parameters, strategy_parameters
from .source import Function, source_of


@dataclass(eq=False)
class Compiled:
    address: int
    defaults: Parameters
    """In the order in which the code reads their values."""
    source: Function
    code: Any
    """Keeps the address valid."""
    key: str | None
    """Its name on disk."""
    is_trusted: bool
    """Whether it has been seen to play as Python does."""

    @functools.cached_property
    def plain(self) -> FunctionType:
        """The same source, for Python to run."""
        from .entry import for_python

        return cast(FunctionType, self.source.build(for_python))

    def trust(self) -> None:
        from . import cache

        self.is_trusted = True
        if self.key is not None:
            cache.write(f"{self.key}.trusted", b"")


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
    from . import cache

    defaults, key = (
        strategy_parameters(source.build(lambda function, _: function)),
        cache.key_of(source, is_rules),
    )
    if key is not None and (found := cache.load(key)) is not None:
        return Compiled(found[0], defaults, source, found[1], key, cache.read(f"{key}.trusted") is not None)
    from .entry import compile_entry

    code = compile_entry(source, defaults, is_rules)
    if key is not None:
        cache.save(key, code)
    return Compiled(code.address, defaults, source, code, key, False)
