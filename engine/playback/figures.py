"""What to draw for an event. The window and the hand-out both draw from this."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Ints
from engine.core.canvas import Canvas
from engine.core.encoding import Encoding
from engine.support.wording import noun_for


class Donor(IntEnum):
    """Which parent gave a gene."""

    FIRST = 0
    SECOND = 1
    EITHER = 2
    """Both parents have the gene there, and no cut shows which of them gave it."""
    NEITHER = 3
    """Neither parent has the gene there, because it was blended or moved."""


class Fate(StrEnum):
    NONE = "none"
    WINS = "wins"
    LOSES = "loses"


@dataclass(frozen=True, eq=False)
class Strip:
    """One genotype, with what is written beside it."""

    label: str
    genes: Ints
    """The genotype, as a stored row."""
    copies: str = ""
    fitness: str = ""
    remark: str = ""
    verdict: Fate = Fate.NONE
    donors: Ints | None = None
    """A `Donor` for each gene."""
    changed: NDArray[np.bool_] | None = None
    cuts: Sequence[int] = ()
    """Each is the position of the first gene after a cut."""


@dataclass(frozen=True)
class Group:
    caption: str
    strips: Sequence[Strip]


@dataclass(frozen=True, eq=False)
class Ruler:
    """A population's indexes, with each row as wide as its copies."""

    letter: str
    copies: Ints
    drawn: Sequence[int]


@dataclass(frozen=True)
class Tally:
    """One number of a stage's summary."""

    value: str
    caption: str

    @classmethod
    def of(cls, amount: int, noun: str, plural: str = "") -> "Tally":
        return cls(f"{amount:,}", noun_for(amount, noun, plural))

    def __str__(self) -> str:
        return f"{self.value} {self.caption}"


@dataclass(frozen=True)
class NumberTable:
    """A small table of text, such as the working of a sum."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    lit: Collection[int] = ()
    totals: Sequence[Sequence[str]] = ()
    """Rows that stand under a rule."""


@dataclass(frozen=True)
class Figure:
    encoding: Encoding
    groups: Sequence[Group] = ()
    ruler: Ruler | None = None
    tallies: Sequence[Tally] = ()
    table: NumberTable | None = None
    canvases: Sequence[Canvas] = ()

    @property
    def is_drawing(self) -> bool:
        """Whether it has a picture and no genotypes, and so needs all the room that a step gets."""
        return bool(self.canvases and not self.groups)
