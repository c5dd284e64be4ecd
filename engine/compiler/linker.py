"""Finds the machine code of entry points and hooks, and loads it into this process.

Importing numba takes longer than most runs, so code that is in the cache is loaded without it.
A bundle ships kernels for a baseline processor, which serve until the cache has them for this one.
"""

import ctypes
import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import machinery, util
from types import ModuleType
from typing import Any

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
# Older processors have no instruction for some of these. Their results are exact in any library.
_EXACT_MATHS = ("ceil", "floor", "fmod", "nearbyint", "rint", "round", "sqrt", "trunc")
_lock = threading.RLock()

LINKED: set[str] = set()
"""The names of the engine's kernels that this process has loaded."""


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
        details = _described(form), CHECKING_BOUNDS
        name = f"kernel_{kernel_cache.key(['engine.compiler.codegen', *modules], details)}"
        stored = None
        if cacheable:
            stored = kernel_cache.load(for_this_processor(name)) or kernel_cache.load_shipped(name)
            LINKED.add(name)
        if not stored:
            # On the main thread, Ctrl-C would land in a callback of LLVM's, which swallows it.
            with ThreadPoolExecutor(1, "compiler") as aside:
                stored = aside.submit(compile_as, name).result()
            COMPILED.append(name)
            if cacheable:
                kernel_cache.store(for_this_processor(name), stored)
        return _link(*stored)


def for_this_processor(name: str) -> str:
    """The name in the user's cache, which several computers may share."""
    return f"{name}_{_target()}"


def _described(form: Form) -> object:
    """The same in every launch, which a function's own `repr` is not."""
    if isinstance(form, tuple):
        return [_described(part) for part in form]
    return form if isinstance(form, Kind) else f"{form.__module__}.{form.__qualname__}"


def _link(symbol: str, code: bytes) -> int:
    if _HELPER.search(code):
        _compiler().bind_helpers()
    process = _process()
    process.add_object_file(binding.ObjectFileRef.from_data(code))
    process.finalize_object()
    return int(process.get_function_address(symbol))


@cache
def _bind_runtime() -> None:
    """Make known our own failure report, and numba's allocator, which loads without the rest."""
    functions: dict[str, Any] = {FAILURE_SYMBOL: report_failure}
    if sys.platform == "win32":  # several C libraries are loaded there, and this one is Python's
        library = ctypes.CDLL("ucrtbase")
        functions |= {symbol: library[symbol] for symbol in _EXACT_MATHS}
    for symbol, function in functions.items():
        binding.add_symbol(symbol, ctypes.cast(function, ctypes.c_void_p).value)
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
def _target() -> str:
    """A digest of the system and the processor that numba compiles for."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    chosen = [os.environ.get(f"NUMBA_CPU_{setting}") for setting in ("NAME", "FEATURES")]
    described = repr((binding.get_process_triple(), processor, chosen))
    return hashlib.sha256(described.encode()).hexdigest()[:12]


@cache
def _process() -> binding.ExecutionEngine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        jit=True
    )
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
