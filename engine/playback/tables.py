"""The tables of a generation that is being played. Every change can be undone and redone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate

import numpy as np

from engine.compiler.structs import Ints
from engine.simulation.state import Rows
from engine.support.wording import span


class Place(StrEnum):
    """A table. Its letter begins the label of each row, so that "P3" is never read as a count."""

    PARENTS = "P"
    POOL = "M"
    CHILDREN = "C"
    OFFSPRING = "O"
    """The children as a multiset. A simple population has none."""
    SURVIVORS = "S"
    """The survivors stay here through rescaling and extinction, as the next population."""
    ARCHIVE = "A"
    IMMIGRANTS = "I"


@dataclass(slots=True, eq=False)
class Entry:
    """One row at one moment. It is never changed: a change to the row makes a new entry."""

    place: Place
    row: int
    genes: Ints
    copies: int = 1
    score: float = math.nan
    event: int = -1
    """The index of the event that made it, or -1 if the generation began with it."""
    sources: tuple["Entry", ...] = ()
    """The entries from which that event made it."""
    violation: float = 0.0
    """How far it breaks the problem's `constraints`, once it is evaluated."""

    @property
    def label(self) -> str:
        return f"{self.place}{self.row}"

    @property
    def is_evaluated(self) -> bool:
        return not math.isnan(self.score)

    def equals(self, other: "Entry") -> bool:
        """Whether the genotypes are the same."""
        return self.genes.tobytes() == other.genes.tobytes()

    def at(self, row: int) -> "Entry":
        """The same row after those above it were dropped."""
        if row == self.row:
            return self
        rest = self.genes, self.copies, self.score, self.event, self.sources, self.violation
        return Entry(self.place, row, *rest)

    def lineage(self) -> list["Entry"]:
        """This entry and all that it came from in this generation, the earliest first."""
        found, waiting = {self: None}, [self]
        while waiting:
            unseen = [source for source in waiting.pop().sources if source not in found]
            found.update(dict.fromkeys(unseen))
            waiting += unseen
        return sorted(found, key=lambda entry: entry.event)


def entries_of(place: Place, rows: Rows) -> list[Entry]:
    columns = zip(rows.genes, rows.copies.tolist(), rows.score.tolist(), strict=True)
    return [
        Entry(place, row, *values, violation=float(violation))
        for row, (values, violation) in enumerate(zip(columns, rows.violation, strict=True))
    ]


def individuals_in(entries: Iterable[Entry]) -> int:
    return sum(entry.copies for entry in entries)


def by_genotype(entries: list[Entry]) -> dict[bytes, Entry]:
    """The first entry with each genotype."""
    return {entry.genes.tobytes(): entry for entry in reversed(entries)}


def index_ranges(entries: list[Entry], start: int = 0) -> list[str]:
    """Each row's indexes, which begin at the sum of the copies before it."""
    firsts = accumulate((entry.copies for entry in entries), initial=start)
    return [span(first, entry.copies) for entry, first in zip(entries, firsts, strict=False)]


def rows_of(entries: list[Entry], words: int) -> Rows:
    return Rows(
        np.array([entry.genes for entry in entries], np.int64).reshape(len(entries), words),
        np.array([entry.copies for entry in entries], np.int64),
        np.array([entry.score for entry in entries], float),
    )


Splice = tuple[list[Entry], int, tuple[Entry, ...], tuple[Entry, ...]]


class Tables:
    """Every change is one splice, so undoing it is the same splice the other way round."""

    def __init__(self, parents: list[Entry], archive: list[Entry]) -> None:
        self._held: dict[Place, list[Entry]] = {place: [] for place in Place}
        self._held[Place.PARENTS] += parents
        self._held[Place.ARCHIVE] += archive
        self._journal: list[Splice] = []
        self.played = 0

    def __getitem__(self, place: Place) -> list[Entry]:
        return [entry.at(row) for row, entry in enumerate(self._held[place])]

    def size(self, place: Place) -> int:
        return len(self._held[place])

    def get(self, place: Place, row: int) -> Entry:
        return self._held[place][row].at(row)

    def put(self, entry: Entry) -> Entry:
        """Write an entry in its row, which may be a new last one."""
        self._splice(entry.place, entry.row, entry.row + 1, (entry,))
        return entry

    def drop(self, place: Place, row: int) -> None:
        self._splice(place, row, row + 1, ())

    def clear(self, place: Place) -> None:
        self._splice(place, 0, self.size(place), ())

    def seek(self, played: int) -> None:
        """Go to the state after that many changes."""
        for table, start, old, new in self._journal[self.played : played]:
            table[start : start + len(old)] = new
        for table, start, old, new in reversed(self._journal[played : self.played]):
            table[start : start + len(new)] = old
        self.played = played

    def _splice(self, place: Place, start: int, stop: int, new: tuple[Entry, ...]) -> None:
        table = self._held[place]
        self._journal.append((table, start, tuple(table[start:stop]), new))
        table[start:stop] = new
        self.played += 1
