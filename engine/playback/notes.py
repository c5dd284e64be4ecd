"""Reads a recording's notes in order, and applies those that change a table."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from engine.compiler.structs import Ints
from engine.compiler.words import float_of
from engine.core.trace import Note, Table
from engine.playback.inserts import Insert
from engine.playback.tables import Entry, Place, Tables
from engine.simulation.simulation import Recording

INSERTS = frozenset((Note.APPEND, Note.MERGE))


class NoteRecord(NamedTuple):
    """One note. The names suit a change to a table; `Note` says what other notes' numbers mean."""

    note: int
    table: int
    row: int
    copies: int
    new_copies: int
    genotype: int


_END = NoteRecord(-1, 0, 0, 0, 0, -1)


class Notes:
    def __init__(self, recording: Recording, tables: Tables) -> None:
        self._lines = [*map(NoteRecord._make, recording.notes.tolist()), _END]
        self._scores: list[float] = recording.scores.tolist()
        words = recording.setup.problem.encoding.words
        self._genotypes, self._tables = recording.genotypes[:, :words], tables
        self._merging = recording.setup["population.kind"] == "multiset"
        self.read = 0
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

    def take(self) -> tuple[int, int, int, int]:
        """Move past the next note, and return its numbers."""
        self.read += 1
        line, self.next = self.next, self._lines[self.read]
        return line[1:5]

    def comes(self, notes: Container[int], table: int, row: int | None = None) -> bool:
        """Whether the next note is one of these changes to that table, or to that row of it."""
        line = self.next
        return line.note in notes and line.table == table and (row is None or line.row == row)

    def is_taken_from(self, table: int, row: int) -> bool:
        """Whether the next notes keep that row and use up a copy of it, as a duel's winner does."""
        upcoming = self._lines[self.read : self.read + 4]
        used_up = any(line[:3] == (Note.COPIES, table, row) for line in upcoming)
        return used_up and self.comes((Note.KEEP,), table, row)

    def inserts_ahead(self) -> int:
        """Count the inserts that come next, up to two."""
        if self.next.note not in INSERTS:
            return 0
        return 2 if self._lines[self.read + 1].note in INSERTS else 1

    def promote(self) -> None:
        """Treat the parents as the survivors, in a recording that has no replacement."""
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
        """Apply the next note, which writes a row. The old row is one of the new one's sources."""
        score, note, genotype = self._scores[self.read], self.next.note, self.next.genotype
        table, row, amount, new_amount = self.take()
        place = self.places[table]
        violation = float_of(new_amount) if new_amount else 0.0
        if note == Note.APPEND:
            genes, copies = self._genotypes[genotype], amount
        else:
            old = self._tables.get(place, row)
            genes, copies, sources = old.genes, old.copies, (old, *sources)
            if note == Note.COPIES:
                copies, score, violation = new_amount, old.score, old.violation
            elif note == Note.MERGE:
                copies += amount
            elif note == Note.REWRITE:
                genes = self._genotypes[genotype]
        return self._tables.put(
            Entry(place, row, genes, copies, score, self.event, sources, violation)
        )

    def immigrant(self) -> tuple[Entry, int, int, bool]:
        """Take the next note, and list its migrant. Returns that and the note's numbers."""
        genes, score, place = self.genes(), self._scores[self.read], Place.IMMIGRANTS
        source, worst, settles, violation = self.take()
        row = self._tables.size(place)
        entry = Entry(place, row, genes, 1, score, self.event, (), float_of(violation))
        return self._tables.put(entry), source, worst, bool(settles)

    def overwrite(self, source: Entry) -> Entry:
        """Do as `write` does, but leave the old row out of the new one's sources."""
        entry = self.write()
        entry.sources = (source,)
        return entry

    def use_up(self) -> int:
        """Apply the next note, which takes copies from a row, and return how many are left.

        The row's lineage stays as it was, since losing copies is not part of how it was made.
        """
        table, row, _, left = self.take()
        old = self.entry(table, row)
        rest = old.score, old.event, old.sources, old.violation
        self._tables.put(Entry(old.place, row, old.genes, left, *rest))
        return left

    def rescore(self) -> Entry:
        """Apply the next note, which ranks a row. As in `use_up`, its lineage stays as it was."""
        score, (table, row, _, _) = self._scores[self.read], self.take()
        return self._tables.put(replace(self.entry(table, row), score=score))

    def drop(self) -> Entry:
        table, row, _, _ = self.take()
        gone = self.entry(table, row)
        self._tables.drop(gone.place, gone.row)
        return gone

    def insert(self, *sources: Entry) -> Insert:
        """Apply the next note, an insert, and any change of genotype that a radius causes."""
        line = self.next
        before = self.entry(line.table, line.row) if line.note == Note.MERGE else None
        after = self.write(*sources)
        if before and self.comes((Note.REWRITE,), line.table, line.row):
            after = self.write()
        merging = after.place == Place.ARCHIVE or (self._merging and after.place != Place.CHILDREN)
        return Insert(self._genotypes[line.genotype], before, after, merging)
