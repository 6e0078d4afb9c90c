"""Numba's compiler, with a pass for the code that it would otherwise run unlike NumPy."""

import operator
from collections.abc import Iterator
from typing import Any

import numba
from numba import types
from numba.core import compiler, compiler_machinery, errors, ir, ir_utils, typed_passes

from .source import is_rebuilt


def _keep_store(step: Any, arguments: Any, kinds: Any, function: Any, aliases: Any, shared: set[str]) -> None:
    """Numba drops a store to an array that it takes for a private one, such as what `world.layer` returns."""
    if is_rebuilt(function.func_id.func.__globals__):
        shared.add(step.target.name)


ir_utils.alias_analysis_extensions[ir.SetItem] = _keep_store


@numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _check_mask(array: Any, axis: int, mask: Any) -> None:
    for offset in range(mask.ndim):
        if mask.shape[offset] != array.shape[axis + offset]:
            raise IndexError


@numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _copy(array: Any) -> Any:
    return array.copy()


def _is_mask(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.dtype == types.boolean


def _masks(indices: list[Any]) -> Iterator[tuple[int, int]]:
    """The place of each mask among the indices, and its first axis. After `...` axes count from the end."""
    widths = [
        kind.ndim if _is_mask(kind) else int(kind not in (types.none, types.ellipsis)) for kind in indices
    ]
    for place, kind in enumerate(indices):
        if _is_mask(kind):
            yield place, -sum(widths[place:]) if types.ellipsis in indices[:place] else sum(widths[:place])


class _Block:
    """Writes a block's statements anew, and keeps Numba's record of their types."""

    def __init__(self, state: Any, block: Any) -> None:
        self._state, self._scope, self._types = state, block.scope, state.typemap
        self.body: list[Any] = []
        for statement in block.body:
            self._place = statement.loc
            self._mend(statement.value if isinstance(statement, ir.Assign) else statement)
            self.body.append(statement)

    def _mend(self, step: Any) -> None:
        operation = step.op if isinstance(step, ir.Expr) else None
        if operation == "getitem":
            self._check_masks(step.value, step.index)
        elif isinstance(step, ir.SetItem):
            self._check_masks(step.target, step.index)
            # Numba looks for overlap only where the index is made of slices and numbers.
            if self._is_array(step.target, step.value) and self._has_array(step.index):
                self._copy_operand(step, "value", 2)
        elif operation in ("binop", "inplace_binop"):
            operands = [types.unliteral(self._types[one.name]) for one in (step.lhs, step.rhs)]
            if operands == [types.boolean] * 2 and step.fn in (operator.add, operator.iadd):
                raise errors.TypingError(
                    "True + True is True in NumPy, but 2 when compiled; write int(a) + int(b), or a | b",
                    loc=step.loc,
                )
            # In `a -= a[0]`, NumPy reads the right side before it changes the left.
            if operation == "inplace_binop" and self._is_array(step.lhs, step.rhs):
                self._copy_operand(step, "rhs", 1)

    def _is_array(self, *variables: Any) -> bool:
        return all(isinstance(self._types[one.name], types.Array) for one in variables)

    def _indices(self, index: Any) -> list[Any]:
        kind = self._types[index.name]
        return list(kind) if isinstance(kind, types.BaseTuple) else [kind]

    def _has_array(self, index: Any) -> bool:
        return any(isinstance(kind, types.Array) for kind in self._indices(index))

    def _copy_operand(self, step: Any, name: str, place: int) -> None:
        copy = self._call(_copy, getattr(step, name))
        setattr(step, name, copy)
        old = self._state.calltypes.pop(step)
        arguments = (*old.args[:place], self._types[copy.name], *old.args[place + 1 :])
        self._state.calltypes[step] = old.replace(args=arguments)

    def _check_masks(self, array: Any, index: Any) -> None:
        indices = self._indices(index)
        for place, axis in _masks(indices) if self._is_array(array) else ():
            mask = index
            if not self._is_array(index):
                item = ir.Expr.static_getitem(index, place, None, self._place)
                mask, self._state.calltypes[item] = self._assign(item, indices[place]), None
            self._call(_check_mask, array, self._assign(ir.Const(axis, self._place), types.intp), mask)

    def _assign(self, value: Any, kind: Any) -> Any:
        variable = self._scope.redefine("$added", self._place)
        self._types[variable.name] = kind
        self.body.append(ir.Assign(value, variable, self._place))
        return variable

    def _call(self, function: Any, *arguments: Any) -> Any:
        kind = numba.typeof(function)
        named = self._assign(ir.Global(function.__name__, function, self._place), kind)
        call = ir.Expr.call(named, list(arguments), (), self._place)
        given = tuple(self._types[one.name] for one in arguments)
        signature = self._state.calltypes[call] = kind.get_call_type(self._state.typingctx, given, {})
        return self._assign(call, signature.return_type)


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _AsNumPy(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "swarmai_as_numpy"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = _Block(state, block).body
        return True


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AsNumPy, typed_passes.NopythonTypeInference)
        passes.finalize()
        return [passes]
