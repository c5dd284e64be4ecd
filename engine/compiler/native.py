"""A kernel as machine code: for Python to call, or as a hook for other kernels.

The linker is imported only here and only when needed, since it loads LLVM.
"""

import ctypes
from functools import cache
from typing import Any, cast

from engine.compiler.kernels import F, Function, Hook
from engine.compiler.structs import Arguments, kind_of_annotation

_C_TYPES: dict[str, Any] = {"int": ctypes.c_int64, "float": ctypes.c_double}


def hook_of(function: Function, *bound: object) -> Hook:
    """The hook that calls the kernel `function(run, population, row, other, *bound)`.

    The kernel declares only as many of the first four as it needs. `bound` holds numbers, arrays,
    structs, other kernels, and tuples of those. Each hook is compiled and cached alone, so a new
    mix of known components compiles nothing.
    """
    from engine.compiler import linker

    arguments = Arguments(bound)
    return Hook(linker.hook_address(function, arguments.form), arguments.address, arguments)


def compiled(function: F, brief: bool = False) -> F:
    """A kernel of structs, ints and floats as a Python callable.

    It releases the GIL, unless it is so `brief` that winning the GIL back would cost more.
    """
    return cast(F, _entry_point(function, brief))


@cache
def _entry_point(function: Function, brief: bool) -> Function:
    from engine.compiler import linker

    *parameters, result = (
        kind_of_annotation(type(None) if annotation is None else annotation)
        for annotation in function.__annotations__.values()
    )
    owner = function.__qualname__.rpartition(".")[0]
    if owner:
        parameters.insert(0, kind_of_annotation(owner))
    prototype = (ctypes.PYFUNCTYPE if brief else ctypes.CFUNCTYPE)(
        _C_TYPES.get(result.name), *(_C_TYPES.get(kind.name, ctypes.c_int64) for kind in parameters)
    )
    native = prototype(linker.entry_address(function, parameters, result))
    return lambda *values: native(*(getattr(value, "address", value) for value in values))
