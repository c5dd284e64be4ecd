"""The numbers that a plug-in operator keeps in the run, and the object that hands them over."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.plugins.errors import Unusable
from engine.plugins.results import numbers
from engine.support.errors import InputError, suggestion

MAX_STATE = 1_000_000


@dataclass(frozen=True)
class OwnState(State):
    name: str = ""
    given: Any = 0.0
    """A number, an array, or a function from the genome's length to an array."""

    def first_value(self, length: int) -> NDArray[Any]:
        try:
            given = self.given(length) if callable(self.given) else self.given
        except Exception as error:
            raise InputError(f"The start of the state '{self.name}' failed: {error!r}.") from None
        try:
            value = numbers(given, "a number or an array of numbers")
        except Unusable as flaw:
            cause = str(flaw).partition(". Is a return")[0]
            raise InputError(f"The state '{self.name}' starts as {cause}.") from None
        if not 1 <= value.size <= MAX_STATE:
            raise InputError(
                f"The state '{self.name}' holds from 1 to {MAX_STATE:,} numbers, not "
                f"{value.size:,}. Its size cannot change during a run."
            )
        return value

    def starts(self, length: int) -> list[float]:
        starts: list[float] = self.first_value(length).astype(float).ravel().tolist()
        return starts


def declared_state(given: Any, resets: bool) -> dict[str, OwnState]:
    """Read the `state` of a decorator. A single number is plotted."""
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and name.isidentifier() and name[0] != "_" for name in given
    ):
        raise InputError(
            'state must give names and their first values, as in {"step": 0.1}, '
            f"not {given!r:.60}."
        )
    found = {}
    for name, value in given.items():
        is_number = (
            not callable(value) and OwnState("", name=name, given=value).first_value(1).ndim == 0
        )
        help = "A value that the plug-in keeps between calls."
        found[name] = OwnState(help, resets=resets, plotted=is_number, name=name, given=value)
    return found


class StateValues:
    """What a function gets as `state`. `state.step` reads and writes the run's own numbers."""

    __slots__ = ("_arrays", "_firsts")
    _arrays: Mapping[str, Floats]
    _firsts: Mapping[str, NDArray[Any]]

    def __init__(self, arrays: Mapping[str, Floats], firsts: Mapping[str, NDArray[Any]]) -> None:
        """Each value keeps the shape of its first one."""
        object.__setattr__(self, "_arrays", arrays)
        object.__setattr__(self, "_firsts", firsts)

    def __reduce__(self) -> tuple[Any, ...]:
        return StateValues, (self._arrays, self._firsts)

    def __repr__(self) -> str:
        return ", ".join(f"{name}={self[name]!r}" for name in self._firsts)

    def __getattr__(self, name: str) -> Any:
        first, stored = self._first(name), self._arrays[name]
        if first.ndim:
            return stored.reshape(first.shape)
        value = float(stored[0])
        # A count can then serve as an index.
        return int(value) if first.dtype.kind != "f" and value.is_integer() else value

    def __setattr__(self, name: str, value: Any) -> None:
        shape = self._first(name).shape
        wanted = f"an array of shape {shape}" if shape else "one number"
        try:
            array = numbers(value, wanted)
        except Unusable as flaw:
            raise TypeError(f"state.{name} was given {flaw}") from None
        if array.ndim and array.shape != shape:
            raise ValueError(f"state.{name} holds {wanted}, not shape {array.shape}")
        self._arrays[name][:] = array.ravel()

    __getitem__, __setitem__ = __getattr__, __setattr__

    def _first(self, name: str) -> NDArray[Any]:
        if name not in self._firsts:
            raise AttributeError(f"The state has no '{name}'. {suggestion(name, self._firsts)}")
        return self._firsts[name]
