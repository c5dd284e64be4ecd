"""Reads a recording's notes in order, and applies those that change a table."""

from collections.abc import Container
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from engine.core.structs import Ints
from engine.core.trace import Note, Table
from engine.simulation.playback.event import Insert
from engine.simulation.playback.tables import Entry, Place, Tables
from engine.simulation.simulation import Recording

INSERTS = frozenset((Note.APPEND, Note.MERGE))


class Line(NamedTuple):
    """One note. What `a` to `d` mean is listed in `Note`."""

    note: int
    a: int
    b: int
    c: int
    d: int
    genotype: int


_END = Line(-1, 0, 0, 0, 0, -1)


class Notes:
    def __init__(self, recording: Recording, tables: Tables) -> None:
        self._lines = [*map(Line._make, recording.notes.tolist()), _END]
        self._scores: list[float] = recording.scores.tolist()
        self._genotypes, self._tables = recording.genotypes, tables
        self._merging = recording.setup["population.kind"] == "multiset"
        self._read = 0
        self.next = self._lines[0]
        self.event = 0
        """The index of the event that the changes belong to."""
        self.places: dict[int, Place] = {
            Table.POPULATION: Place.PARENTS,
            Table.BROOD: Place.CHILDREN,
            Table.OFFSPRING: Place.OFFSPRING,
            Table.SURVIVORS: Place.SURVIVORS,
            Table.ARCHIVE: Place.ARCHIVE,
        }

    def __bool__(self) -> bool:
        return self.next is not _END

    def take(self) -> Line:
        self._read += 1
        line, self.next = self.next, self._lines[self._read]
        return line

    def comes(self, notes: Container[int], table: int, row: int | None = None) -> bool:
        """Whether the next note is one of these changes to that table, or to that row of it."""
        line = self.next
        return line.note in notes and line.a == table and (row is None or line.b == row)

    def inserts_ahead(self) -> int:
        """How many of the next two notes, in a row, are inserts."""
        return len(
            list(
                takewhile(
                    lambda line: line.note in INSERTS, self._lines[self._read : self._read + 2]
                )
            )
        )

    def promote(self) -> None:
        """Take the parents for the survivors, in a recording that has no replacement."""
        if self.places[Table.POPULATION] == Place.PARENTS:
            self.places[Table.POPULATION] = Place.SURVIVORS
            for parent in self._tables[Place.PARENTS]:
                self._tables.put(replace(parent, place=Place.SURVIVORS))

    def entry(self, table: int, row: int) -> Entry:
        return self._tables.get(self.places[table], row)

    def genes(self) -> Ints:
        """The genotype that comes with the next note."""
        genes: Ints = self._genotypes[self.next.genotype]
        return genes

    def write(self, *sources: Entry) -> Entry:
        """Apply the next note, which writes a row. The result also comes from the old row."""
        score = self._scores[self._read]
        note, table, row, amount, new_amount, genotype = self.take()
        place = self.places[table]
        if note == Note.APPEND:
            genes, copies = self._genotypes[genotype], amount
        else:
            old = self._tables.get(place, row)
            genes, copies, sources = old.genes, old.copies, (old, *sources)
            if note == Note.COPIES:
                copies, score = new_amount, old.score
            elif note == Note.MERGE:
                copies += amount
            elif note == Note.REWRITE:
                genes = self._genotypes[genotype]
        return self._tables.put(Entry(place, row, genes, copies, score, self.event, sources))

    def overwrite(self, source: Entry) -> Entry:
        """As `write`, where nothing of the old row lives on."""
        entry = self.write()
        entry.sources = (source,)
        return entry

    def use_up(self) -> int:
        """Apply the next note, which takes copies from a row, and return how many are left.

        That is no part of how the row came to be, so its lineage stays as it was.
        """
        line = self.take()
        old = self.entry(line.a, line.b)
        self._tables.put(
            Entry(old.place, old.row, old.genes, line.d, old.score, old.event, old.sources)
        )
        return line.d

    def drop(self) -> Entry:
        line = self.take()
        gone = self.entry(line.a, line.b)
        self._tables.drop(gone.place, gone.row)
        return gone

    def insert(self, *sources: Entry) -> Insert:
        """Apply the next note, one of `INSERTS`, and the change of genotype that a radius adds."""
        line = self.next
        before = self.entry(line.a, line.b) if line.note == Note.MERGE else None
        after = self.write(*sources)
        if before and self.comes((Note.REWRITE,), line.a, line.b):
            after = self.write()
        merging = after.place == Place.ARCHIVE or (self._merging and after.place != Place.CHILDREN)
        return Insert(self._genotypes[line.genotype], before, after, merging)
