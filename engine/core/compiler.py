"""Turns kernels into machine code, which `engine.core.linker` caches and loads."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from llvmlite import binding
from numba.core import registry, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import _nrt_python

from engine.core.inlining import EntryLibrary, declare, specialise
from engine.core.kernels import KERNELS, Function
from engine.core.lowering import StructType, as_float, numba_type, unpacker
from engine.core.structs import Form, Kind

Code = tuple[str, bytes]
"""The symbol of a C function, and the object file that defines it."""

_HOOK = types.float64(
    types.int64, StructType("Run"), StructType("Population"), types.int64, StructType("Population")
)


@cache
def bind_helpers() -> None:
    """Make known the functions that an error path calls. numba does so only when it compiles."""
    with global_compiler_lock:
        for name, address in _nrt_python.c_helpers.items():
            binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
        registry.cpu_target.target_context.codegen()


def entry_code(function: Function, parameters: Sequence[Kind], result: Kind) -> Code:
    return _compile(function, numba_type(result)(*map(numba_type, parameters)))


def hook_code(name: str, function: Function, bound: tuple[Form, ...]) -> Code:
    unpack, wanted = unpacker(bound), function.__code__.co_argcount - len(bound)

    def hook(arguments: int, run: Any, population: Any, row: int, other: Any) -> Any:
        given = (run, population, row, other)[:wanted]
        return as_float(function(*(given + unpack(arguments))))

    hook.__qualname__ = name  # symbols from different launches share one process
    return _compile(hook, _HOOK)


def _compile(function: Function, signature: Any) -> Code:
    bind_helpers()
    with global_compiler_lock:
        for kernel in KERNELS:
            declare(kernel)
        body = specialise(function, signature.args, signature.return_type)
        library = EntryLibrary(body.target_context.codegen(), function.__name__)
        library.enable_object_caching()
        library.add_linking_library(body.library)
        body.target_context.create_cfunc_wrapper(library, body.fndesc, None, None)
        library.finalize()
        return body.fndesc.llvm_cfunc_wrapper_name, library._get_compiled_object()
