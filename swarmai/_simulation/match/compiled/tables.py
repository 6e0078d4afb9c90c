"""Numba's types for the table of arrays in csrc/match/perception/view.h, and the call for a request."""

from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.np.arrayobj import populate_array

from ..requests import ADDRESSES, ARRAYS

_INDEX = {name: index for index, (name, _, _) in enumerate(ARRAYS)}
_DTYPES = {"q": types.int64, "d": types.float64, "?": types.boolean}
_WORD = ir.IntType(64)
_BLOCK = types.float64[::1]
_ONE_AXIS = -1
_SHARED = ("tick", "grid", "_layers", "_parameters")  # a world has these as a view does
_READ_ONLY = ("grid.", "world.velocities", "world.radii", "world.squads", "world.actions")

for _name, _address in ADDRESSES.items():
    llvmlite.binding.add_symbol(_name, _address)


class Part(types.Type):  # type: ignore[misc]
    """The arrays whose names have one prefix, such as "enemies.".

    It holds a pointer to the table. A part of a fork holds a block that begins with a copy of the table
    instead, so its arrays outlive the next step, as they do in Python.
    """

    def __init__(self, prefix: str, held: Any = types.voidptr) -> None:
        self.prefix, self.held = prefix, held
        owner = "" if prefix.startswith("world.") else "view." if held == types.voidptr else "fork."
        super().__init__(f"{owner}{prefix}".rstrip("."))


class Asker(Part):
    """A whole view or world, which alone has methods."""


class View(Asker):
    pass


class World(Asker):
    pass


class Fork(View):
    """It holds a list of one block, which each step replaces."""


VIEW, WORLD, FORK = View(""), World("world."), Fork("", types.List(_BLOCK))


class _Model(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, part: Part) -> None:
        super().__init__(manager, part, [("held", part.held)])


for _kind in (Part, View, World, Fork):
    extending.register_model(_kind)(_Model)


def _holding(context: Any, builder: Any, part: Part, held: Any) -> Any:
    return impl_ret_borrowed(context, builder, part, cgutils.make_anonymous_struct(builder, [held]))


def _wrapper(part: Part) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _holding(context, builder, part, arguments[0])

    return extending.intrinsic(lambda typing_context, held: (part(part.held), generate))


as_view, as_world, as_fork = map(_wrapper, (VIEW, WORLD, FORK))
extending.make_attribute_wrapper(Fork, "held", "blocks_")


def _name_of(part: Part, attribute: str) -> str:
    return attribute if part == WORLD and attribute in _SHARED else part.prefix + attribute


def _type_of(part: Part, attribute: str) -> Any:
    name = _name_of(part, attribute)
    if name == "world":
        return None
    if name in _INDEX:
        _, code, dimensions = ARRAYS[_INDEX[name]]
        dtype = _DTYPES[code]
        return (
            types.Array(dtype, dimensions, "C", readonly=name.startswith(_READ_ONLY)) if dimensions else dtype
        )
    if name in ("grid.height", "grid.width"):
        return types.int64
    is_part = any(known.startswith(f"{name}.") for known in _INDEX)
    return Part(f"{name}.", _BLOCK if part == FORK else part.held) if is_part else None


@extending.infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Part

    def generic_resolve(self, part: Part, attribute: str) -> Any:
        return _type_of(part, attribute)


class _Table:
    """Writes the code that reads a part."""

    def __init__(self, context: Any, builder: Any, part: Part, value: Any) -> None:
        self._builder, self.held, self.owner = builder, builder.extract_value(value, 0), None
        if part == FORK:
            self.held = context.compile_internal(
                builder, lambda blocks: blocks[0], _BLOCK(part.held), [self.held]
            )
            context.nrt.decref(builder, _BLOCK, self.held)  # the list keeps it
        address = self.held
        if part.held != types.voidptr:
            block = context.make_array(_BLOCK)(context, builder, self.held)
            address, self.owner = block.data, block.meminfo
        self._words = builder.bitcast(address, _WORD.as_pointer())

    def entry(self, name: str) -> list[Any]:
        """The address, rows and columns of an array."""
        builder = self._builder
        words = [builder.load(builder.gep(self._words, [_WORD(3 * _INDEX[name] + i)])) for i in range(3)]
        for word in words if self.owner is None else ():  # the core's own table is fixed throughout a call
            word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return words


@extending.lower_getattr_generic(Part)  # type: ignore[untyped-decorator]
def _attribute(context: Any, builder: Any, part: Part, value: Any, attribute: str) -> Any:
    name, kind, table = (
        _name_of(part, attribute),
        _type_of(part, attribute),
        _Table(context, builder, part, value),
    )
    if isinstance(kind, Part):
        return _holding(context, builder, kind, table.held)
    if name not in _INDEX:
        return table.entry("grid.passable")[1 if attribute == "height" else 2]
    address, rows, columns = table.entry(name)
    if not isinstance(kind, types.Array):
        return rows
    if attribute not in ("state", "_layers") and part.prefix != "grid.":
        columns = _WORD(2)
    array = context.make_array(kind)(context, builder)
    size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    shape, strides = (
        ([rows], [size]) if kind.ndim == 1 else ([rows, columns], [builder.mul(columns, size), size])
    )
    populate_array(array, builder.inttoptr(address, array.data.type), shape, strides, size, table.owner)
    return impl_ret_borrowed(context, builder, kind, array._getvalue())


def _call(builder: Any, name: str, result: Any, *words: Any) -> Any:
    kind = ir.FunctionType(result, [word.type for word in words])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), words)


def _as_words(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """An sw_argument."""
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        shape = [*cgutils.unpack_tuple(builder, array.shape), _WORD(_ONE_AXIS)][:2]
        return [builder.ptrtoint(array.data, _WORD), *(shape if kind.ndim in (1, 2) else [_WORD(-2)] * 2)]
    if isinstance(kind, types.UnicodeType | types.StringLiteral):
        text = context.make_helper(
            builder, types.unicode_type, context.cast(builder, value, kind, types.unicode_type)
        )
        return [_call(builder, "sw_name_key", _WORD, text.data, text.length, builder.sext(text.kind, _WORD))]
    if isinstance(kind, types.Float):
        return [builder.bitcast(context.cast(builder, value, kind, types.float64), _WORD)]
    return [context.cast(builder, value, kind, types.int64)]


def _request(typing_context: Any, view: Any, fork: Any, request: Any, given: Any) -> Any:
    """Calls sw_request with a tuple of arguments. A `fork` of 0 stands for that of the view."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = cgutils.alloca_once(builder, _WORD, 3 * len(given) + 1)
        for place, pair in enumerate(
            zip(given, cgutils.unpack_tuple(builder, arguments[3], len(given)), strict=True)
        ):
            for index, word in enumerate(_as_words(context, builder, *pair)):
                builder.store(word, builder.gep(words, [_WORD(3 * place + index)]))
        caller, own, _ = _Table(context, builder, view, arguments[0]).entry("_caller")
        number = builder.select(builder.icmp_signed("==", arguments[1], _WORD(0)), own, arguments[1])
        caller = builder.inttoptr(caller, cgutils.voidptr_t)
        return _call(builder, "sw_request", ir.DoubleType(), caller, number, arguments[2], words)

    return types.float64(view, types.int64, types.int64, given), generate


request = extending.intrinsic(_request)
