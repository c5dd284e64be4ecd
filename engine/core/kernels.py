"""Marking functions for compilation, and calling them.

A kernel is a plain function in the subset of Python that numba accepts. It cannot allocate, so
its working space comes from the run, and an index that it computes must not be negative.
numba itself is imported only when a kernel has to be compiled.
"""

import ctypes
import os
from collections.abc import Callable, Generator
from functools import cache
from typing import Any, TypeVar, cast

from engine.core.structs import Arguments, Struct, kind_of_annotation

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

KERNELS: list[Function] = []
CHECKING_BOUNDS = os.environ.get("MUGA_BOUNDS_CHECKS") == "1"

_C_TYPES: dict[str, Any] = {"int": ctypes.c_int64, "float": ctypes.c_double}
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_int64] * 5)
_RESUME = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)  # C lets it ignore the other four


def kernel(function: F) -> F:
    """Let other kernels call `function`."""
    KERNELS.append(function)
    return function


@cache
def _entry_point(function: Function, brief: bool) -> Function:
    from engine.core import linker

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


def compiled(function: F, brief: bool = False) -> F:
    """A kernel of structs, ints and floats as a Python callable.

    It releases the GIL, unless it is so `brief` that winning the GIL back would cost more.
    """
    return cast(F, _entry_point(function, brief))


class Hook(Struct):
    """A step that the setup chooses, called by address. An empty hook does nothing and gives 0.

    Each one is compiled and cached alone, so a new mix of known components compiles nothing.
    """

    code: int
    arguments: int

    @classmethod
    def of(cls, function: Function, *bound: object) -> "Hook":
        """The hook that calls the kernel `function(run, population, row, other, *bound)`.

        The kernel declares only as many of the first four as it needs. `bound` holds numbers,
        arrays, structs, other kernels, and tuples of those.
        """
        from engine.core import linker

        hook, arguments = cls(), Arguments(bound)
        hook._keep_alive(arguments)
        hook.arguments = arguments.address
        hook.code = linker.hook_address(function, arguments.form)
        return hook

    @classmethod
    def python(cls, callback: Callable[[], float], fail: Callable[[BaseException], None]) -> "Hook":
        """The hook that calls `callback()`. What it raises goes to `fail`, usually `Run.fail`."""
        hook, answers = cls(), _answering(callback, fail)
        next(answers)
        native = _RESUME(answers.send)
        hook._keep_alive(native)
        hook.code = ctypes.cast(native, ctypes.c_void_p).value or 0
        return hook

    def _keep_alive(self, owner: object) -> None:
        """A field holds only an address, and `owner` is what lives there."""
        self._owner = owner


NO_HOOK = Hook()


def _answering(
    callback: Callable[[], float], fail: Callable[[BaseException], None]
) -> Generator[float, int, None]:
    """A generator resumes inside its `try`. A function would not: a Ctrl-C that came during
    compiled code is raised on its first line, where ctypes would print it and carry on.
    """
    while True:
        try:
            answer = 0.0
            while True:
                yield answer
                answer = callback()
        except GeneratorExit:
            return
        except BaseException as error:
            fail(error)


def call(hook: Hook, run: Struct, *rest: Struct | int) -> float:
    """Call a hook with the run and up to three more: a population, a row, another population."""
    if not hook.code:
        return 0.0
    values = [value.address if isinstance(value, Struct) else value for value in (run, *rest)]
    return float(_CALLBACK(hook.code)(hook.arguments, *values, *[0] * (4 - len(values))))
