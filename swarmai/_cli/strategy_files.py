"""Loads the strategies that a command names as FILE.py:NAME."""

import inspect
import itertools
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from swarmai._base.checks import show, unknown
from swarmai._base.files import as_path

_PREFIX = "strategy_file_"
_numbers = itertools.count(1)


def load_strategies(references: Iterable[str], rules: str | None = None) -> dict[str, Callable[..., Any]]:
    """What `strategies=` takes, and any rules. Each file runs once, and may import the modules beside it."""
    modules: dict[Path, ModuleType] = {}
    strategies: dict[str, Callable[..., Any]] = {}

    def load(reference: str) -> tuple[str, Callable[..., Any]]:
        file, _, name = reference.rpartition(":")
        if not file.lower().endswith(".py") or not name:
            raise ValueError(
                f"name a function as FILE.py:NAME, such as hunter.py:flank, not {show(reference)}"
            )
        path = as_path(file).resolve()
        if path not in modules:
            modules[path] = _run(path)
        return name, _find(modules[path], file, name)

    for name, function in map(load, references):
        if strategies.setdefault(name, function) is not function:
            raise ValueError(f"two files have a strategy called {show(name)}; rename one of them")
    if rules is not None:
        from swarmai._simulation.match import with_rules

        strategies = with_rules(strategies, load(rules)[1])
    _check_neighbors({path.parent for path in modules})
    return strategies


def _check_neighbors(folders: set[Path]) -> None:
    """Python imports a name once, so two entries with a utils.py each would both get the first one's."""
    for name in list(sys.modules) if len(folders) > 1 else ():
        found = [
            path
            for folder in sorted(folders)
            for path in (folder / f"{name}.py", folder / name / "__init__.py")
            if name.isidentifier() and path.is_file()
        ]
        if len(found) > 1 and Path(getattr(sys.modules[name], "__file__", None) or "") in found:
            raise ValueError(
                f"{found[0]} and {found[1]} would both be imported as {name}; rename one of them"
            )


def _find(module: ModuleType, file: str, name: str) -> Callable[..., Any]:
    names = vars(module)
    if name not in names:
        own = (key for key in names if callable(names[key]) and inspect.getmodule(names[key]) is module)
        raise ValueError(f"{file}: {unknown('strategy', name, own)}")
    function: Callable[..., Any] = names[name]
    if not callable(function):
        raise TypeError(f"{file}: {name} must be a function, not {show(function)}")
    return function


def _run(path: Path) -> ModuleType:
    import cloudpickle

    source = path.read_bytes()
    if b"\0" in source:
        raise ValueError(f"{path} is not text that Python can read; save it as UTF-8")
    # The file's own name might be that of a library.
    module = ModuleType(f"{_PREFIX}{next(_numbers)}")
    module.__file__ = str(path)
    known = set(sys.modules)
    sys.modules[module.__name__] = module
    # Last, so that a stray file beside it cannot stand in for a library that we have yet to import.
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(_complaint(path, error)) from error
    # A cluster's workers have none of these files, so their code goes with the matches.
    for name in sys.modules.keys() - known:
        file = getattr(sys.modules[name], "__file__", None)
        if file and Path(file).parent == path.parent:
            cloudpickle.register_pickle_by_value(sys.modules[name])
    return module


def failing_line(error: BaseException) -> str | None:
    """The last line of a strategy file that the error passed through, if any."""
    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_PREFIX)
    ]
    return places[-1] if places else None


def _complaint(path: Path, error: BaseException) -> str:
    place, problem = failing_line(error), str(error)
    if place is None and isinstance(error, SyntaxError) and error.lineno:
        place, problem = f"{path}, line {error.lineno}", error.msg
    return f"{place or path}: {type(error).__name__}: {problem}"
