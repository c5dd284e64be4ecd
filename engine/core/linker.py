"""Finds the machine code of entry points and hooks, and loads it into this process.

Importing numba takes longer than most runs, so code that is in the cache is loaded without it.
"""

import os
import re
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import ModuleType

import llvmlite
from llvmlite import binding

from engine.core import kernel_cache
from engine.core.kernels import CHECKING_BOUNDS, Function
from engine.core.structs import Kind

_HELPER = re.compile(rb"\0_*(numba_|NRT_|Py)")  # a symbol that only numba can bind
_lock = threading.RLock()


def entry_address(function: Function, parameters: Sequence[Kind], result: Kind) -> int:
    return _address("entry_code", [function], (tuple(parameters), result))


@cache
def hook_address(
    stage: Function, operator: Function, view: Function, kinds: tuple[Kind, ...]
) -> int:
    return _address("hook_code", [stage, operator, view], (kinds,))


def _address(maker: str, parts: Sequence[Function], details: tuple[object, ...]) -> int:
    """The address of the C function that the compiler's `maker` builds from these."""
    modules = [part.__module__ for part in parts]
    names = [f"{part.__module__}.{part.__qualname__}" for part in parts]
    cacheable = all(module.startswith("engine.") for module in modules)
    with _lock:
        name = "kernel_" + kernel_cache.key(
            ["engine.core.compiler", *modules], (names, details, _target())
        )
        stored = kernel_cache.load(name) if cacheable else None
        if not stored:
            make: Function = getattr(_compiler(), maker)
            # On the main thread, Ctrl-C would land in a callback of LLVM's, which swallows it.
            with ThreadPoolExecutor(1, "compiler") as aside:
                stored = aside.submit(make, name, *parts, *details).result()
            if cacheable:
                kernel_cache.store(name, stored)
        return _link(*stored)


def _link(symbol: str, code: bytes) -> int:
    # Code that can raise calls into numba. On Windows, numba also picks the C maths library.
    if _HELPER.search(code) or sys.platform == "win32":
        _compiler().bind_helpers()
    process = _process()
    process.add_object_file(binding.ObjectFileRef.from_data(code))
    process.finalize_object()
    return int(process.get_function_address(symbol))


def _compiler() -> ModuleType:
    from engine.core import compiler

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
