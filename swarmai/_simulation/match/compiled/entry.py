"""The C function through which the core calls a compiled strategy."""

import inspect
import re
from types import FunctionType
from typing import Any

import numba
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..parameters import Parameters
from .failures import describe_line
from .pipeline import Pipeline
from .source import Function, Jitted
from .tables import as_view, as_world
from .view import submit
from .world import commit

_PLAY = "lambda table: submit(as_view(table), function(as_view(table), {arguments}))"
_TABLE = numba.types.voidptr
_NOISE = re.compile(r"\x1b\[[0-9;]*m|^(Failed in \w+ mode pipeline|- Resolution failure).*\n", re.MULTILINE)
_CAUSE = re.compile(r"\s*(.*?)\s*(?:\nThere are \d+ candidate|\nFile \"|\nDuring: |$)", re.DOTALL)


def _jit(function: FunctionType, jitted: Jitted | None = None) -> Any:
    code = function.__code__
    # Numba gives keyword-only arguments each other's values, so they become ordinary ones.
    if code.co_kwonlyargcount and not code.co_flags & inspect.CO_VARARGS:
        count = code.co_argcount + code.co_kwonlyargcount
        defaults = map((function.__kwdefaults__ or {}).get, code.co_varnames[code.co_argcount : count])
        function.__code__ = code.replace(co_argcount=count, co_kwonlyargcount=0)
        function.__defaults__, function.__kwdefaults__ = (*(function.__defaults__ or ()), *defaults), None
    if jitted is None:
        options = {"pipeline_class": Pipeline, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return numba.njit(function, boundscheck=True, **options)
    # Python would run this helper by Numba's own rules too.
    options = {name: option.value for name, option in jitted.options}
    return numba.njit(list(jitted.signatures) or None, boundscheck=True, **options)(function)


def for_python(function: FunctionType, jitted: Jitted | None) -> Any:
    """Signatures and options change results, so such a helper stays compiled, as must what it calls."""
    if jitted is not None and (jitted.signatures or jitted.options):
        return _jit(function, jitted)
    return numba.extending.register_jitable(boundscheck=True)(function)


def _without_exceptions(compiled: Any) -> Any:
    """A cfunc would print an exception. The core needs only to see that nothing was submitted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.add_linking_libs([compiled.library])
        context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
        return context.get_dummy_value()

    attempt = numba.extending.intrinsic(lambda typing_context, view: (numba.void(_TABLE), generate))
    return numba.cfunc(numba.void(_TABLE))(lambda view: attempt(view))


def compile_entry(source: Function, defaults: Parameters, is_rules: bool) -> Any:
    """A cfunc that takes the view, and reads the parameters in the order of `defaults`."""
    arguments = ", ".join(
        f"{name}={type(default).__name__}(as_view(table)._parameters[{index}])"
        for index, (name, default) in enumerate(defaults.items())
    )
    try:
        names = {
            "__name__": __name__,
            "function": source.build(_jit),
        }
        names |= (
            {"submit": commit, "as_view": as_world} if is_rules else {"submit": submit, "as_view": as_view}
        )
        play = _jit(eval(_PLAY.format(arguments=arguments), names))
        play.compile((_TABLE,))
        entry = _without_exceptions(play.overloads[_TABLE,])
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise TypeError(_complaint(error, source)) from None  # Numba's own runs to a hundred lines
    code = entry.inspect_llvm()
    # Python code could keep the view's arrays, whose memory belongs to the match.
    if "cached_objmode_dispatcher" in code:
        raise TypeError(f"{source.code.co_name} uses Numba's object mode; use compiled=False to call Python")
    if re.search("numba_get_(np|py)_random_state", code):
        raise TypeError(
            f"{source.code.co_name} uses np.random or random. They ignore the match's seed, so it would not "
            "repeat; draw from view.random() or world.random() instead"
        )
    return entry


def _complaint(error: Exception, source: Function) -> str:
    """Numba's cause, and the first of the user's lines among the many that it names."""
    text = _NOISE.sub("", str(error))
    cause = " ".join(_CAUSE.findall(text)[0].replace(">>>", "").split())
    if re.match("Unknown attribute '(rng|memory)' of type (view|fork)", cause):
        cause = "A compiled strategy has view.random() and view.state, in place of view.rng and view.memory"
    if keyword := re.search(r"unexpected keyword argument '(\w+)'", text):
        cause += f"\nNumba's version of that function takes no {keyword[1]}="
    files = "|".join(re.escape(function.file) for function in source.functions())
    named = re.search(rf"(?:at|from) ({files}) \((\d+)\)", text)
    quoted = re.search(r'File ".*", line (\d+):\ndef (\w+)', text)
    file, line = source.file, source.code.co_firstlineno
    if named:
        file, line = named[1], int(named[2])
    elif quoted:
        for function in source.functions():
            if function.code.co_name == quoted[2]:
                file, line = function.file, int(quoted[1])
    return f"{source.code.co_name} cannot be compiled, because of {describe_line(file, line)}\n{cause}"
