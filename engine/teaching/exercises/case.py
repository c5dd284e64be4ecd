"""What a kind of case gives back, and the list of the kinds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from engine.core.canvas import Canvas
from engine.core.parameters import hyphenated
from engine.playback.figures import NumberTable
from engine.playback.steps.work import Step
from engine.teaching.exercises.answers import Answer

Value = Answer | NumberTable | Canvas | str
"""A question may quote any value, and ask for one that is an `Answer`."""


@dataclass(frozen=True, eq=False)
class Case:
    values: Mapping[str, Value]
    working: Callable[[], Iterable[Step]]
    """The steps that lead to the answers. They are made only when they are wanted."""


class Unsuitable(Exception):
    """This seed's case is ambiguous or trivial, so the next seed is tried."""


def need(condition: object, otherwise: str) -> None:
    """`otherwise` says what is wrong with the case. An author reads it if no seed will do."""
    if not condition:
        raise Unsuitable(otherwise)


Kind = Callable[..., Case]
KINDS: dict[str, Kind] = {}
K = TypeVar("K", bound=Callable[..., Any])


def kind(function: K) -> K:
    """Register a function that takes a `Sample`. Its other parameters are keys of a question."""
    KINDS[hyphenated(function.__name__)] = function
    return function
