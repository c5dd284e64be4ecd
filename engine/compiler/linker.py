"""Finds the machine code of entry points and hooks, and loads it into this process.

Importing numba takes longer than most runs, so code that is in the cache is loaded without it.
"""

import ctypes
import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import machinery, util
from types import ModuleType

import llvmlite
from llvmlite import binding

from engine.compiler import kernel_cache
from engine.compiler.kernels import (
    CHECKING_BOUNDS,
    COMPILED,
    FAILURE_SYMBOL,
    Function,
    report_failure,
)
from engine.compiler.structs import Form, Kind, flattened

_HELPER = re.compile(rb"\0_*(numba_|Py)")  # a symbol that only numba can bind
_lock = threading.RLock()


def entry_address(function: Function, parameters: Sequence[Kind], result: Kind) -> int:
    form = (function, tuple(parameters), result)
    return _address(form, lambda _name: _compiler().entry_code(function, parameters, result))


@cache
def hook_address(function: Function, bound: Form) -> int:
    return _address((function, bound), lambda name: _compiler().hook_code(name, function, bound))


def _address(form: Form, compile_as: Callable[[str], tuple[str, bytes]]) -> int:
    """The address of a C function, which is compiled unless the cache has one of that form."""
    modules = [part.__module__ for part in flattened(form) if not isinstance(part, Kind)]
    cacheable = all(module.startswith("engine.") for module in modules)
    with _lock:
        _bind_runtime()
        key = kernel_cache.key(["engine.compiler.codegen", *modules], (_described(form), _target()))
        name = f"kernel_{key}"
        stored = kernel_cache.load(name) if cacheable else None
        if not stored:
            # On the main thread, Ctrl-C would land in a callback of LLVM's, which swallows it.
            with ThreadPoolExecutor(1, "compiler") as aside:
                stored = aside.submit(compile_as, name).result()
            COMPILED.append(name)
            if cacheable:
                kernel_cache.store(name, stored)
        return _link(*stored)


def _described(form: Form) -> object:
    """The same in every launch, which a function's own `repr` is not."""
    if isinstance(form, tuple):
        return [_described(part) for part in form]
    return form if isinstance(form, Kind) else f"{form.__module__}.{form.__qualname__}"


def _link(symbol: str, code: bytes) -> int:
    # On Windows, numba also picks the C library that has `floor` and its like.
    if _HELPER.search(code) or sys.platform == "win32":
        _compiler().bind_helpers()
    process = _process()
    process.add_object_file(binding.ObjectFileRef.from_data(code))
    process.finalize_object()
    return int(process.get_function_address(symbol))


@cache
def _bind_runtime() -> None:
    """Make known our own failure report, and numba's allocator, which loads without the rest."""
    binding.add_symbol(FAILURE_SYMBOL, ctypes.cast(report_failure, ctypes.c_void_p).value)
    name, package = "numba.core.runtime._nrt_python", util.find_spec("numba")
    if name not in sys.modules:
        assert package and package.submodule_search_locations
        folder = os.path.join(package.submodule_search_locations[0], "core", "runtime")
        found = machinery.PathFinder.find_spec(name, [folder])
        assert found
        sys.modules[name] = util.module_from_spec(found)
    for helper, address in sys.modules[name].c_helpers.items():
        binding.add_symbol(helper if helper.startswith("_") else f"NRT_{helper}", address)


def _compiler() -> ModuleType:
    from engine.compiler import codegen as compiler

    return compiler


@cache
def _target() -> tuple[object, ...]:
    """What machine code depends on besides its source. llvmlite's version fixes numba's."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    chosen = [os.environ.get(f"NUMBA_CPU_{setting}") for setting in ("NAME", "FEATURES")]
    return llvmlite.__version__, binding.get_process_triple(), processor, chosen, CHECKING_BOUNDS


@cache
def _process() -> binding.ExecutionEngine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        jit=True
    )
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
