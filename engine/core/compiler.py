"""Turns kernels into machine code. Entry points and hooks are cached on disk."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numba
from llvmlite import binding
from numba.core import registry, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import _nrt_python

from engine.core import kernel_cache
from engine.core.inlining import OPTIONS, declare
from engine.core.kernels import KERNELS, Function
from engine.core.lowering import StructType, as_float, numba_type, unpacker
from engine.core.structs import Kind

_HOOK = types.float64(
    types.int64, StructType("Run"), StructType("Population"), types.int64, StructType("Population")
)
_libraries: list[Any] = []  # machine code lives as long as its library


@cache
def _code_generator() -> Any:
    # The error path of an entry point names these, and numba binds them only when it compiles.
    for name, address in _nrt_python.c_helpers.items():
        binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    return registry.cpu_target.target_context.codegen()


def _address(
    parts: Sequence[Function], signature: Any, details: object, build: Callable[[str], Function]
) -> int:
    """The address of `build(name)` as a C function, from the cache if it is there."""
    with global_compiler_lock:
        generator = _code_generator()
        modules = [part.__module__ for part in parts]
        names = [f"{part.__module__}.{part.__qualname__}" for part in parts]
        machine = (numba.__version__, generator.magic_tuple(), OPTIONS)
        name = "kernel_" + kernel_cache.key([__name__, *modules], (names, details, machine))
        cacheable = all(module.startswith("engine.") for module in modules)
        stored = kernel_cache.load(name) if cacheable else None
        if stored:
            symbol, code = stored
            library = generator.unserialize_library(code)
        else:
            for function in KERNELS:
                declare(function)
            library, symbol = _compile(build(name), signature)
            if cacheable:
                kernel_cache.store(name, (symbol, library.serialize_using_object_code()))
        _libraries.append(library)
        return int(library.get_pointer_to_function(symbol))


def _compile(function: Function, signature: Any) -> tuple[Any, str]:
    native = numba.cfunc(signature, **OPTIONS)(function)
    return native._library, native.native_name


def entry_address(function: Function, parameters: Sequence[Kind], result: Kind) -> int:
    signature = numba_type(result)(*map(numba_type, parameters))
    return _address([function], signature, (), lambda _name: function)


@cache
def hook_address(
    stage: Function, operator: Function, view: Function, kinds: tuple[Kind, ...]
) -> int:
    def build(name: str) -> Function:
        unpack = unpacker(kinds)
        wanted = stage.__code__.co_argcount - 3

        def hook(arguments: int, run: Any, population: Any, row: int, other: Any) -> Any:
            given = (run, population, row, other)[:wanted]
            return as_float(stage(operator, view, unpack(arguments), *given))

        hook.__qualname__ = name  # symbols from different launches share one process
        return hook

    return _address([stage, operator, view], _HOOK, kinds, build)
