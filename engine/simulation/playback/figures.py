"""What to draw for an event. The window and the hand-out both draw from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.base import Encoding
from engine.core.structs import Ints


class Donor(IntEnum):
    """Which parent gave a gene."""

    FIRST = 0
    SECOND = 1
    EITHER = 2
    """Both have it there, and no cut says whose it is."""
    NEITHER = 3
    """A blend, or a gene that moved."""


class Verdict(StrEnum):
    NONE = "none"
    WINS = "wins"
    LOSES = "loses"


@dataclass(frozen=True, eq=False)
class Strip:
    """One genotype, with what is written beside it."""

    label: str
    genes: Ints
    """A stored row."""
    copies: str = ""
    fitness: str = ""
    remark: str = ""
    verdict: Verdict = Verdict.NONE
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


@dataclass(frozen=True)
class Figure:
    encoding: Encoding
    groups: Sequence[Group] = ()
    ruler: Ruler | None = None
    tallies: Sequence[Tally] = ()


def donors_of(
    encoding: Encoding, parents: Sequence[Ints], child: Ints, cuts: Sequence[int], side: int
) -> Ints:
    """The `Donor` of each gene, found by comparing, so that it holds for any crossover.

    `side` is the parent that the child began as, which settles it where the parents are equal.
    """
    genes = encoding.unpack(child)
    first, second = (genes == encoding.unpack(parent) for parent in parents)
    donors: Ints = np.select(
        [first & second, first, second], [Donor.EITHER, Donor.FIRST, Donor.SECOND], Donor.NEITHER
    )
    if not cuts:
        return donors
    # The pieces alternate between the parents. Either may have given the first.
    pieces = (side + np.searchsorted(sorted(cuts), np.arange(encoding.length), "right")) % 2
    pieces = max(pieces, 1 - pieces, key=lambda guess: int((guess == donors).sum()))
    return np.where(donors == Donor.EITHER, pieces, donors)
