"""Teaches numba our structs and hooks."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from engine.compiler import kernels
from engine.compiler.structs import STRUCTS, Form, Kind

WORD = ir.IntType(64)
SCALARS = {
    "int": types.int64,
    "float": types.float64,
    "bool": types.boolean,
    "NoneType": types.none,
}


class StructType(types.Type):  # type: ignore[misc]
    """A pointer to the slots of the `Struct` of that name."""


@register_model(StructType)
class StructModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, struct: StructType) -> None:
        super().__init__(manager, struct, WORD.as_pointer())


def numba_type(kind: Kind) -> Any:
    if kind.dimensions:
        return types.Array(getattr(types, kind.name), kind.dimensions, "C")
    return SCALARS[kind.name] if kind.name in SCALARS else StructType(kind.name)


def _slot(builder: Any, struct: Any, slot: int, content: Any = WORD) -> Any:
    return builder.bitcast(builder.gep(struct, [WORD(slot)], inbounds=True), content.as_pointer())


def tag_access(instruction: Any, name: str) -> Any:
    """Promise that accesses under other names never touch this memory.

    Otherwise every write to an array would force the fields of each struct to be read again.
    """
    module = instruction.module
    kind = module.add_metadata([name, module.add_metadata(["kernels"]), WORD(0)])
    instruction.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return instruction


def _load(context: Any, builder: Any, struct: Any, slot: int, kind: Kind, name: str) -> Any:
    wanted = numba_type(kind)
    if not kind.dimensions:
        stored = WORD if kind.name == "bool" else context.get_value_type(wanted)
        value = tag_access(builder.load(_slot(builder, struct, slot, stored)), name)
        if kind.name in STRUCTS:
            size = 8 * sum(field.slots for _, field in STRUCTS[kind.name].layout.values())
            value.set_metadata("dereferenceable", builder.module.add_metadata([WORD(size)]))
            value.set_metadata("align", builder.module.add_metadata([WORD(8)]))
        return builder.icmp_unsigned("!=", value, WORD(0)) if kind.name == "bool" else value
    item = context.get_data_type(wanted.dtype)
    data = builder.load(_slot(builder, struct, slot, item.as_pointer()))
    shape = [builder.load(_slot(builder, struct, slot + 1 + axis)) for axis in range(wanted.ndim)]
    for load in (data, *shape):
        # Only Python replaces an array, and only between calls.
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    size = WORD(context.get_abi_sizeof(item))
    strides = [size] if wanted.ndim == 1 else [builder.mul(shape[1], size), size]
    array = context.make_array(wanted)(context, builder)
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


@infer_getattr
class StructFields(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        layout = STRUCTS[struct.name].layout
        return numba_type(layout[name][1]) if name in layout else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    return _load(context, builder, value, *STRUCTS[struct.name].layout[name], f"{struct}.{name}")


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    slot, kind = STRUCTS[signature.args[0].name].layout[name]
    if kind.dimensions:
        raise TypeError(f"A kernel cannot replace the array {name}.")
    value = context.cast(builder, values[1], signature.args[1], numba_type(kind))
    if kind.name == "bool":
        value = builder.zext(value, WORD)
    store = builder.store(value, _slot(builder, values[0], slot, value.type))
    tag_access(store, f"{signature.args[0]}.{name}")


def unpacker(form: Form) -> Any:
    """A compiled function from the address of `Arguments` of that form to their values."""

    def type_of(typing: Any, part: Form) -> Any:
        if isinstance(part, tuple):
            return types.Tuple([type_of(typing, each) for each in part])
        return numba_type(part) if isinstance(part, Kind) else typing.resolve_value_type(part)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        struct, slot = builder.inttoptr(values[0], WORD.as_pointer()), 0

        def value_of(part: Form) -> Any:
            nonlocal slot
            if isinstance(part, tuple):
                whole = type_of(context.typing_context, part)
                return context.make_tuple(builder, whole, [value_of(each) for each in part])
            if not isinstance(part, Kind):
                return context.get_dummy_value()
            slot += part.slots
            return _load(context, builder, struct, slot - part.slots, part, "arguments")

        return value_of(form)

    return intrinsic(lambda typing, address: (type_of(typing, form)(address), emit))


def _as_float(_typing: Any, result: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if result == types.none:
            return ir.DoubleType()(0)
        return context.cast(builder, values[0], result, types.float64)

    return types.float64(result), emit


as_float = intrinsic(_as_float)
"""A kernel's result as its hook returns it: 0 for None."""


def typed_as(function: Callable[..., Any], typer: Callable[..., Any]) -> None:
    type_callable(function)(lambda _context: typer)


typed_as(kernels.call, lambda hook, run, population=None, row=None, other=None: types.float64)


@lower_builtin(kernels.call, types.VarArg(types.Any))
def _call_hook(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    code, arguments = (builder.load(_slot(builder, values[0], slot)) for slot in (0, 1))
    passed = [
        builder.ptrtoint(value, WORD)
        if isinstance(kind, StructType)
        else context.cast(builder, value, kind, types.int64)
        for value, kind in zip(values[1:], signature.args[1:], strict=True)
    ]
    passed = [arguments, *passed] + [WORD(0)] * (4 - len(passed))
    result = cgutils.alloca_once_value(builder, ir.DoubleType()(0))
    with builder.if_then(builder.icmp_unsigned("!=", code, WORD(0))):
        pointer = ir.FunctionType(ir.DoubleType(), [WORD] * 5).as_pointer()
        builder.store(builder.call(builder.inttoptr(code, pointer), passed), result)
    return builder.load(result)
