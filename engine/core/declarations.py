"""What a component remembers: named state of its own, and named columns that travel with rows.

A kernel declares either as a parameter, such as `step: Annotated[Floats, State("The step.")]`.
The run then binds it, and checkpoints, saved runs and the debugger hold it by that name.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from engine.compiler.structs import Floats, Struct

Span = tuple[int, int]
"""Where a column starts and ends among a row's values. `Population.column` takes it."""


@dataclass(frozen=True)
class Declaration:
    help: str
    start: float = 0.0
    size: int | Callable[[int], int] = 1
    """How many numbers it holds. A function works that out from the genome's length."""

    def starts(self, length: int) -> list[float]:
        return [self.start] * (self.size(length) if callable(self.size) else self.size)


@dataclass(frozen=True)
class State(Declaration):
    """Numbers that a component keeps from call to call. It receives them as an array."""

    resets: bool = False
    """Whether an extinction sets them back to `start`."""
    plotted: bool = False
    """Whether the first of them is one of the run's statistics."""
    depends_on_fitness: bool = False
    """Whether they go back to `start` when the fitness function is changed."""
    times: Callable[[Any], int] | None = None
    """A function from the setup to a factor on `size`."""

    def sized_for(self, setup: Any) -> "State":
        if self.times is None:
            return self
        size = len(self.starts(setup.problem.encoding.length)) * self.times(setup)
        return replace(self, size=size, times=None)


@dataclass(frozen=True)
class Column(Declaration):
    """Numbers that each row carries beside its genes. The component receives their `Span`.

    A child begins with its parent's values and a newcomer with `start`. They play no part in
    telling genotypes apart, so when equal genotypes merge, the row that was there keeps its own.
    """

    shown: bool = True
    """Whether the population's table and the bench show it. The debugger shows every column."""


@dataclass(frozen=True)
class Prepared:
    """Constants or working space that are made once for a run. They are not rewound or saved."""

    make: Callable[[Any], Any]
    """A function from the `Run` to an array, a number or a struct."""
    from_problem: bool = False
    """Whether that function takes the problem in place of the run."""


class StateGroup(Struct):
    """Pieces of state that a kernel receives as one parameter. Each field declares a `State`."""

    def bind(self, run: Any, state: Mapping[str, Floats]) -> None:
        """Point the fields at the operator's state. A subclass may add working space."""
        for name in self.layout:
            setattr(self, name, state[name])


D = TypeVar("D", bound=Declaration | Prepared)


@lru_cache(maxsize=512)
def declared(function: Callable[..., Any], kind: type[D]) -> dict[str, D]:
    """A function's parameters, and its groups' fields, that have this kind of declaration."""
    annotations = _annotations_of(function)
    for group in groups_of(function).values():
        annotations += get_type_hints(group, include_extras=True).items()
    return {
        name: extra
        for name, annotation in annotations
        if get_origin(annotation) is Annotated
        for extra in get_args(annotation)
        if isinstance(extra, kind)
    }


@lru_cache(maxsize=512)
def groups_of(function: Callable[..., Any]) -> dict[str, type[StateGroup]]:
    return {
        name: annotation
        for name, annotation in _annotations_of(function)
        if isinstance(annotation, type) and issubclass(annotation, StateGroup)
    }


def _annotations_of(function: Callable[..., Any]) -> list[tuple[str, Any]]:
    parameters = inspect.signature(function).parameters
    return [(name, parameter.annotation) for name, parameter in parameters.items()]


class Layout:
    """Declarations laid side by side in one array of numbers."""

    def __init__(self, declarations: Mapping[str, Declaration], length: int) -> None:
        self.declarations = declarations
        self.spans: dict[str, Span] = {}
        starts: list[float] = []
        for name, each in declarations.items():
            own = each.starts(length)
            self.spans[name] = len(starts), len(starts) + len(own)
            starts += own
        self.starts: Floats = np.array(starts, float)

    def views(self, values: Floats) -> dict[str, Floats]:
        """The named parts of an array's last axis."""
        return {name: values[..., start:end] for name, (start, end) in self.spans.items()}

    def split(self, values: Floats) -> dict[str, Floats]:
        """Copies of those parts."""
        return {name: part.copy() for name, part in self.views(values).items()}

    def fill(self, values: Floats, parts: Mapping[str, Floats]) -> None:
        """The reverse of `split`. A part that is new or resized gets its starting values."""
        for name, (start, end) in self.spans.items():
            fits = name in parts and parts[name].shape[-1] == end - start
            values[..., start:end] = parts[name] if fits else self.starts[start:end]


NO_COLUMNS = Layout({}, 0)
