"""Turns kernels into machine code, which `engine.compiler.linker` caches and loads."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import registry, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock

from engine.compiler.inlining import declare, specialise
from engine.compiler.kernels import FAILURE_SYMBOL, KERNELS, Function
from engine.compiler.lowering import WORD, StructType, as_float, numba_type, unpacker
from engine.compiler.structs import Form, Kind

Code = tuple[str, bytes]
"""The symbol of a C function, and the object file that defines it."""

# log10 is left out, since numba uses it to write numbers in error messages.
_SYSTEM_MATHS = re.compile(
    rb"\0_?(pow|exp(2|m1)?|log(2|1p)?|a?(sin|cos|tan)h?|sincos|atan2|hypot|cbrt|erfc?)\0"
)
_HOOK = types.float64(
    types.int64, StructType("Run"), StructType("Population"), types.int64, StructType("Population")
)


@cache
def bind_helpers() -> None:
    """Make known the C functions that numba's code may call."""
    with global_compiler_lock:
        registry.cpu_target.target_context.codegen()


def entry_code(function: Function, parameters: Sequence[Kind], result: Kind) -> Code:
    return _compile(function, numba_type(result)(*map(numba_type, parameters)))


def hook_code(name: str, function: Function, bound: tuple[Form, ...]) -> Code:
    unpack, wanted = unpacker(bound), function.__code__.co_argcount - len(bound)

    def hook(arguments: int, run: Any, population: Any, row: int, other: Any) -> Any:
        given = (run, population, row, other)[:wanted]
        return as_float(function(*(given + unpack(arguments))))

    hook.__qualname__ = name  # symbols from different launches share one process
    return _compile(hook, _HOOK, owner=1)


def _c_function(body: Any, owner: int) -> Any:
    """A C function that calls a kernel, and reports its exception for the argument at `owner`."""
    context, described = body.target_context, body.fndesc
    module = context.create_module("c_function")
    kinds, result = described.argtypes, described.restype
    inner = ir.Function(
        module, context.call_conv.get_function_type(result, kinds), described.llvm_func_name
    )
    prototype = ir.FunctionType(context.get_value_type(result), map(context.get_value_type, kinds))
    outer = ir.Function(module, prototype, described.llvm_cfunc_wrapper_name)
    builder = ir.IRBuilder(outer.append_basic_block())
    status, value = context.call_conv.call_function(builder, inner, result, kinds, outer.args)
    with builder.if_then(status.is_user_exc, likely=False):
        exception = builder.load(status.excinfoptr)
        is_struct = isinstance(kinds[owner], StructType)
        passed = [builder.ptrtoint(outer.args[owner], WORD) if is_struct else WORD(0)]
        passed += [builder.extract_value(exception, part) for part in (0, 1)]
        reporting = ir.FunctionType(ir.VoidType(), [each.type for each in passed])
        builder.call(ir.Function(module, reporting, FAILURE_SYMBOL), passed)
    builder.ret(value)
    return module


def _compile(function: Function, signature: Any, owner: int = 0) -> Code:
    bind_helpers()
    with global_compiler_lock:
        for kernel in KERNELS:
            declare(kernel)
        body = specialise(function, signature.args, signature.return_type)
        library = JITCodeLibrary(body.target_context.codegen(), function.__name__)
        library.enable_object_caching()
        library.add_linking_library(body.library)
        library.add_ir_module(_c_function(body, owner))
        library.finalize()
        code = library._get_compiled_object()
    if found := _SYSTEM_MATHS.search(code):
        raise TypeError(
            f"A kernel calls the system's {found[1].decode()}, whose last digits differ between "
            "machines. Use a function of `elementary`, such as math.pow in place of `**`."
        )
    return body.fndesc.llvm_cfunc_wrapper_name, code
