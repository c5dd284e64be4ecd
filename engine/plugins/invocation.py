"""One call of a user's function, with everything that is needed to make it again."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.encoding import Encoding
from engine.plugins.code import Code
from engine.plugins.errors import Failure, PluginError

MAX_CAPTURED_BYTES = 128 << 20


@dataclass(eq=False)
class Invocation:
    code: Code
    settings: Mapping[str, Any]
    encoding: Encoding
    arguments: Mapping[str, Any]
    """What the function was given except `rng`, by the usual names, as it was before the call."""
    seeds: tuple[int, int] = (0, 0)
    """What `Seeded` was given to make its `rng`."""
    notes: int = 0
    """How many notes the trace had when the call began."""
    compiled: bool = False
    result: Any = None
    """What it returned, as `comparable` gives it."""
    failure: Failure | None = None
    is_last_kept: bool = False
    """Whether the calls after it were too many to keep."""

    def returning(self, result: Any) -> "Invocation":
        return replace(self, result=comparable(result))

    def failing(self, error: PluginError) -> "CallFailed":
        """The same error, with this call attached."""
        return CallFailed(error.failure, replace(self, failure=error.failure))

    def __getstate__(self) -> dict[str, Any]:
        """Code does not travel between processes, so whoever receives this puts it back."""
        given = {k: {**v} if isinstance(v, Mapping) else v for k, v in self.arguments.items()}
        return {**vars(self), "arguments": given, "code": None}


class CallFailed(PluginError):
    """A failure of a plug-in that can be stepped through."""

    def __init__(self, failure: Failure, invocation: Invocation) -> None:
        super().__init__(failure)
        self.invocation = invocation

    def __reduce__(self) -> tuple[object, ...]:
        return CallFailed, (self.failure, self.invocation)


@dataclass
class Answers:
    """Stands in for a callable argument, such as a fitness, and repeats what that answered."""

    values: list[Any]

    def __call__(self, *_arguments: Any) -> Any:
        if not self.values:
            raise LookupError("The run's own call asked for no more values than this.")
        return self.values.pop(0)


def comparable(result: Any, depth: int = 3) -> Any:
    """A copy of a result as an array of floats, or else as its parts or the name of its type."""
    if isinstance(result, Mapping) and depth:
        return [comparable(part, depth - 1) for part in result.values()]
    if isinstance(result, str):
        return result
    if result is not None:
        try:
            return np.array(result, float)
        except (TypeError, ValueError, OverflowError):
            if isinstance(result, tuple | list) and depth:
                return [comparable(part, depth - 1) for part in result]
    return type(result).__name__


class Captured(list[Invocation]):
    """Unpacked genes take up to 64 times the room of stored ones, so only so many are kept."""

    _bytes = 0

    def append(self, call: Invocation) -> None:
        if self._bytes <= MAX_CAPTURED_BYTES:
            values = (*call.arguments.values(), call.result)
            self._bytes += sum(map(_size_of, values))
            call.is_last_kept = self._bytes > MAX_CAPTURED_BYTES
            super().append(call)


def _size_of(value: Any) -> int:
    if isinstance(value, Answers):
        return sum(map(_size_of, value.values))
    return value.nbytes if isinstance(value, np.ndarray) else 8


CAPTURED: ContextVar[list[Invocation] | None] = ContextVar("captured", default=None)
"""The list that this thread's calls of plug-ins are added to, if anyone wants them."""


@contextmanager
def capturing() -> Iterator[list[Invocation]]:
    calls = Captured()
    token = CAPTURED.set(calls)
    try:
        yield calls
    finally:
        CAPTURED.reset(token)
