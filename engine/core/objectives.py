"""What a problem with several objectives says about them, and the key that ranks its rows.

Such a row has no fitness. Its objectives are in a column, and its `score` is a key that is made of
its front's number and its crowding distance, so that every selection compares rows as NSGA-II does.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.declarations import Column, State
from engine.core.parameters import Param
from engine.core.population import OBJECTIVES
from engine.support.errors import InputError

MAX_OBJECTIVES = 20
UNRANKED = 0.0
"""The score of a row that has been evaluated, but not yet compared with any other."""
REFERENCE = "objectives.reference_point"
REFERENCE_KEY = "problem.reference_point"

ReferencePoint = Annotated[
    tuple[float, ...] | None,
    Param(
        "The worst value of each objective that still counts towards the hypervolume. Without it, "
        "the point lies a little beyond the worst values of random solutions.",
        applies=lambda table: ";" in table.get("expression", ";").strip().strip(";"),
    ),
]


@dataclass(frozen=True, eq=False)
class Objectives:
    """They all have the problem's goal."""

    names: tuple[str, ...]
    reference_point: tuple[float, ...] | None = None
    """The corner from which the hypervolume is measured. Without one, each run chooses its own."""
    find_true_front: Callable[[], FloatMatrix] | None = None

    def __post_init__(self) -> None:
        if self.reference_point is not None and len(self.reference_point) != len(self):
            raise InputError(
                f"{REFERENCE_KEY} needs a number for each of the {len(self)} objectives, and has "
                f"{len(self.reference_point)}.",
                REFERENCE_KEY,
            )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def true_front(self) -> FloatMatrix | None:
        """A row for each of some points that are spread over the true front, if it is known."""
        return self.find_true_front() if self.find_true_front else None

    @property
    def columns(self) -> dict[str, Column]:
        return {OBJECTIVES: Column(", ".join(self.names), size=len(self))}

    @property
    def state(self) -> dict[str, State]:
        chosen = State("The corner from which the hypervolume is measured.", math.nan, len(self))
        return {} if self.reference_point else {REFERENCE: chosen}


def names_of(objectives: object) -> tuple[str, ...]:
    """The names of objectives that are given by name, or by their number."""
    names: Sequence[object] = objectives if isinstance(objectives, list | tuple) else ()
    if isinstance(objectives, Integral) and not isinstance(objectives, bool):
        names = [f"f{place + 1}" for place in range(min(int(objectives), MAX_OBJECTIVES + 1))]
    if not (0 < len(names) <= MAX_OBJECTIVES and all(isinstance(each, str) for each in names)):
        raise InputError(
            f"objectives must be their number, from 1 to {MAX_OBJECTIVES}, or a list of their "
            f"names, not {objectives!r:.60}."
        )
    return tuple(map(str, names))


def objectives_of(given: object, reference_point: tuple[float, ...] | None) -> Objectives | None:
    """None stands for one objective."""
    names = names_of(given)
    return Objectives(names, reference_point) if len(names) > 1 else None


@kernel
def key_of(rank: int, crowding: float, objectives: int) -> float:
    """Any row of a better front has a higher key. Within a front, a lonelier row has.

    A finite crowding distance is at most the number of objectives.
    """
    return min(crowding / (4 * objectives), 0.5) - rank


def ranks_in(keys: Floats) -> Floats:
    """Each key's front, from 1 for the best. It is 0 for an unranked row."""
    return np.ceil(-keys) + 0.0


def crowding_in(keys: Floats, objectives: int) -> Floats:
    shares = keys + ranks_in(keys)
    return np.where(shares < 0.5, 4 * objectives * shares, math.inf)


@kernel
def reference_beyond(best: float, worst: float) -> float:
    """A round number, a tenth of the range or a little more above the worst (highest) value."""
    span = worst - best if worst > best else max(abs(worst), 1.0)
    digits = math.floor(math.log10(min(span, 1e300))) - 1
    unit = float(round(math.pow(10.0, min(abs(digits), 15)))) if abs(digits) <= 15 else 0.0
    value = worst + span / 10
    if unit == 0:
        return value
    return float(np.ceil(value * unit) / unit if digits < 0 else np.ceil(value / unit) * unit)


def text_of(values: Sequence[float] | Floats, digits: int = 4) -> str:
    """A row's objectives in brackets, with enough digits for every whole part."""
    parts = (
        f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.{digits}g}" for value in values
    )
    return f"({', '.join(parts)})"
