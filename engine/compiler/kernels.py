"""Marking functions for compilation, and the hooks through which they call each other.

A kernel is a plain function in the subset of Python that numba accepts. An index that it computes
must not be negative. numba itself is imported only when a kernel has to be compiled.
"""

import ctypes
import os
import pickle
import weakref
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from engine.compiler.structs import Struct
from engine.support.errors import RunError

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

KERNELS: list[Function] = []
COMPILED: list[str] = []
"""The machine code that this process has had to compile, by its name in the cache."""
CHECKING_BOUNDS = os.environ.get("MUGA_BOUNDS_CHECKS") == "1"

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_int64] * 5)
_RESUME = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)  # C lets it ignore the other four
_catchers: dict[int, weakref.WeakMethod[Callable[[BaseException], None]]] = {}
FAILURE_SYMBOL = "muga_report_failure"


class KernelError(RunError):
    """A kernel raised an exception."""


def kernel(function: F) -> F:
    """Let other kernels call `function`."""
    KERNELS.append(function)
    return function


def catch_failures(struct: Struct, fail: Callable[[BaseException], None]) -> None:
    """Send `fail` the exception of any hook or entry point that was given `struct` first."""
    _catchers[struct.address] = weakref.WeakMethod(fail)
    weakref.finalize(struct, _catchers.pop, struct.address, None)


def _report_failure(address: int, description: int, size: int) -> None:
    """Machine code calls this in place of raising. numba describes the exception in a pickle."""
    kind, arguments, place = pickle.loads(ctypes.string_at(description, size))
    where = f" in {place[0]}, line {place[2]}" if place else ""
    words = " ".join(part for part in arguments or () if isinstance(part, str))
    cause = KernelError(f"Compiled code failed{where}: {kind.__name__}: {words}".rstrip(": "))
    error = MemoryError() if kind is MemoryError else cause
    if not (fail := _catchers.get(address, lambda: None)()):
        raise error
    fail(error)


report_failure = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_void_p, ctypes.c_int32)(
    _report_failure
)


class Hook(Struct):
    """A step that the setup chooses, called by address. An empty hook does nothing and gives 0."""

    code: int
    arguments: int

    def __init__(self, code: int = 0, arguments: int = 0, owner: object = None) -> None:
        """`owner` is what lives at those addresses, and must live as long as the hook."""
        super().__init__()
        self.code, self.arguments, self.owner = code, arguments, owner

    @classmethod
    def python(cls, callback: Callable[[], float], fail: Callable[[BaseException], None]) -> "Hook":
        """The hook that calls `callback()`. What it raises goes to `fail`, usually `Run.fail`."""
        answers = _answering(callback, fail)
        next(answers)
        native = _RESUME(answers.send)
        return cls(ctypes.cast(native, ctypes.c_void_p).value or 0, owner=native)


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
