"""The one population structure: rows of genes, copies, score and declared columns.

A simple population is the same with merging off. Every encoding is stored as rows of 64-bit
words. A score is the fitness signed so that higher is always better; NaN means not evaluated.

Operators compare rows by `score` alone. With constraints, it therefore holds an infeasible row's
ranking key, while `true_score` and `violation` give what its evaluation found. Keys never leave
this structure: checkpoints and traces get the true scores, and `load` works the keys out again.
"""

import math
from collections.abc import Mapping

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import (
    FloatMatrix,
    Floats,
    IntMatrix,
    Ints,
    SmallInts,
    Struct,
    aligned_zeros,
)
from engine.compiler.words import bits_of, copy_words, prefetch, rarely
from engine.core.declarations import NO_COLUMNS, Layout, Span
from engine.core.hashing import hash_words, same_words
from engine.core.ranking import ranking_key
from engine.core.trace import NO_TRACE, Note, Table, Trace

VIOLATION = "violation"
"""A table with a column of this name ranks its rows by their violations too."""
OBJECTIVES = "objectives"
"""A table with a column of this name has no fitness. `objectives.py` says what its scores are."""
_UNROLLED = 4  # copies that `reindex` writes without looking, to avoid a hard-to-predict loop
_PREFETCHED_WORDS = 256  # past these, the processor has noticed by itself


class Population(Struct):
    genes: IntMatrix
    reals: FloatMatrix  # the same memory as `genes`
    copies: Ints
    score: Floats
    columns: FloatMatrix  # the declared columns side by side; with constraints, then the true score
    violation_at: int  # the place of the violation among the columns, or -1
    penalty: float  # what a unit of violation costs in a ranking key
    objectives_at: int
    objective_count: int  # 0 where a row has one fitness
    hashes: Ints
    buckets: SmallInts  # open addressing: row + 1, or 0 where free
    owners: SmallInts  # the row that holds each index, while `indexed`
    support: int
    individuals: int
    merging: bool
    indexed: bool
    table: int
    trace: Trace

    def __init__(
        self,
        rows: int,
        words: int,
        merging: bool,
        table: Table,
        trace: Trace = NO_TRACE,
        columns: Layout = NO_COLUMNS,
    ) -> None:
        super().__init__()
        self.genes = aligned_zeros(rows * words, np.int64).reshape(rows, words)
        self.reals = self.genes.view(np.float64)
        self.copies = np.zeros(rows, np.int64)
        self.score = np.zeros(rows)
        self.violation_at, self.penalty = columns.spans.get(VIOLATION, (-1,))[0], math.inf
        self.objectives_at, end = columns.spans.get(OBJECTIVES, (0, 0))
        self.objective_count = end - self.objectives_at
        starts = np.append(columns.starts, 0.0) if self.violation_at >= 0 else columns.starts
        self.layout_of_columns, self.columns = columns, starts[np.newaxis].repeat(rows, 0)
        self.hashes = np.zeros(rows, np.int64)
        self.buckets = np.zeros(1 << (4 * rows).bit_length() if merging else 0, np.int32)
        self.merging = merging
        self.table = table
        self.trace = trace
        self.reserve(2 * rows)

    def reserve(self, individuals: int) -> None:
        """Make room to index that many individuals."""
        self.owners = np.zeros(individuals + _UNROLLED, np.int32)
        self.indexed = False

    def load(
        self,
        genes: IntMatrix,
        copies: Ints,
        score: Floats,
        columns: Mapping[str, Floats] | None = None,
    ) -> None:
        """Replace the content with these rows, whose genotypes are distinct if merging is on."""
        self.support = rows = len(genes)
        self.genes[:rows], self.copies[:rows], self.score[:rows] = genes, copies, score
        self.layout_of_columns.fill(self.columns[:rows], columns or {})
        self.individuals = int(copies.sum())
        self.indexed = False
        if self.merging:
            compiled(Population.rehash)(self)
        if self.violation_at >= 0:
            compiled(Population.rank_all)(self)

    def true_scores(self, count: int) -> Floats:
        """A new array with the `true_score` of each of the first rows."""
        score = self.score[:count]
        if self.violation_at < 0:
            return score.copy()
        is_key = (self.columns[:count, self.violation_at] > 0) & ~np.isnan(score)
        return np.where(is_key, self.columns[:count, -1], score)

    @kernel
    def violation(self, row: int) -> float:
        """How far an evaluated row breaks the constraints, if that came with its evaluation."""
        if rarely(self.violation_at >= 0) and not math.isnan(self.score[row]):
            return float(self.columns[row, self.violation_at])
        return 0.0

    @kernel
    def objectives(self, row: int) -> Floats:
        return self.column(row, (self.objectives_at, self.objectives_at + self.objective_count))

    @kernel
    def true_score(self, row: int) -> float:
        """The signed fitness, which is what people are shown."""
        if rarely(self.violation(row) > 0):
            return float(self.columns[row, self.columns.shape[1] - 1])
        return float(self.score[row])

    @kernel
    def store(self, row: int, score: float, violation: float) -> None:
        """Give a row the result of an evaluation."""
        self.score[row] = score
        if rarely(self.violation_at >= 0):
            self.columns[row, self.violation_at] = violation
            self.columns[row, self.columns.shape[1] - 1] = score
            self.score[row] = ranking_key(score, violation, self.penalty)

    @kernel
    def copy_evaluation(self, row: int, source: "Population", source_row: int) -> None:
        """Give a row the result that an equal genotype has, and leave its other columns."""
        self.store(row, source.true_score(source_row), source.violation(source_row))
        for objective in range(self.objective_count):
            self.objectives(row)[objective] = source.objectives(source_row)[objective]

    @kernel
    def rank_all(self) -> None:
        """Turn the true scores that `load` has put in `score` into keys."""
        for row in range(self.support):
            self.store(row, self.score[row], self.columns[row, self.violation_at])

    @kernel
    def clear(self) -> None:
        self.support = self.individuals = 0
        self.indexed = False
        self.buckets[:] = 0
        self.trace.note(Note.CLEAR, self.table, 0, 0, 0)

    @kernel
    def search(self, index: int) -> int:
        """The row whose range of indexes holds `index`."""
        if not self.merging:
            return index
        if rarely(not self.indexed):
            if self.individuals + _UNROLLED > len(self.owners):
                row = 0
                while index >= self.copies[row]:
                    index -= self.copies[row]
                    row += 1
                return row
            self.reindex()
        return int(self.owners[index])

    @kernel
    def insert(self, source: "Population", source_row: int, copies: int) -> int:
        """Add copies of a row of `source`, to its own row if it has one. Returns that row."""
        if not self.merging:
            for _ in range(copies):
                self.append(source, source_row, 1)
            return self.support - 1
        code = source.hash_of(source_row)
        bucket = self.bucket_for(code, source.genes[source_row])
        row = self.buckets[bucket] - 1
        if row >= 0:
            self.merge(row, source, source_row, copies)
            return int(row)
        self.buckets[bucket] = self.support + 1
        self.hashes[self.support] = code
        return self.append(source, source_row, copies)

    @kernel
    def remove(self, index: int) -> None:
        """One copy fewer. At zero the row goes, and the others keep their order."""
        row = self.search(index)
        self.set_copies(row, self.copies[row] - 1)
        if self.copies[row] == 0:
            self.compact()

    @kernel
    def set_copies(self, row: int, copies: int) -> None:
        """A row left with no copies stays until `compact`."""
        self.trace.note(Note.COPIES, self.table, row, self.copies[row], copies)
        self.individuals += copies - self.copies[row]
        self.copies[row] = copies
        self.indexed = False

    @kernel
    def find(self, source: "Population", source_row: int) -> int:
        """The row of this multiset with the same genotype, or -1."""
        bucket = self.bucket_for(source.hash_of(source_row), source.genes[source_row])
        return int(self.buckets[bucket] - 1)

    @kernel
    def append(self, source: "Population", source_row: int, copies: int) -> int:
        """A new last row. In a multiset, only `insert` may call this."""
        row = self.support
        self.copy_row(row, source, source_row)
        self.copies[row] = copies
        self.support = row + 1
        self.individuals += copies
        self.indexed = False
        self.note_row(Note.APPEND, row, copies)
        return row

    @kernel
    def merge(self, row: int, source: "Population", source_row: int, copies: int) -> None:
        """Count copies of a row of `source` as copies of `row`."""
        self.copies[row] += copies
        self.individuals += copies
        self.indexed = False
        if math.isnan(self.score[row]):
            self.copy_evaluation(row, source, source_row)
        if rarely(self.trace.on):
            self.note_genes(Note.MERGE, row, copies, source.genes[source_row])

    @kernel
    def rewrite(self, row: int, source: "Population", source_row: int) -> None:
        """Give a row another genotype, which a multiset must not already hold."""
        if self.merging:
            self.unlink(row)
            self.hashes[row] = source.hash_of(source_row)
            self.buckets[self.bucket_for(self.hashes[row], source.genes[source_row])] = row + 1
        self.copy_row(row, source, source_row)
        self.note_row(Note.REWRITE, row, 0)

    @kernel
    def touch(self, row: int) -> None:
        """An operator changed this row of a simple population in place, so its score is void."""
        self.score[row] = math.nan
        self.note_row(Note.REWRITE, row, 0)

    @kernel
    def drop_last(self) -> None:
        """Take back the last row of a simple population."""
        self.support -= 1
        self.individuals -= 1
        self.trace.note(Note.DROP, self.table, self.support, 0, 0)

    @kernel
    def compact(self) -> None:
        """Drop the rows that have no copies."""
        kept = 0
        for row in range(self.support):
            if self.copies[row] == 0:
                self.trace.note(Note.DROP, self.table, kept, 0, 0)
                continue
            if kept != row:
                self.copy_row(kept, self, row)
                self.copies[kept], self.hashes[kept] = self.copies[row], self.hashes[row]
            kept += 1
        self.support = kept
        self.indexed = False
        if self.merging:
            self.relink()

    @kernel
    def reindex(self) -> None:
        owners, index = self.owners, 0
        for row in range(self.support):
            for offset in range(_UNROLLED):
                owners[index + offset] = row
            for offset in range(_UNROLLED, self.copies[row]):
                owners[index + offset] = row
            index += self.copies[row]
        self.indexed = True

    @kernel
    def take(self, ticket: int) -> None:
        """Remove the copy `owners[ticket]` in constant time, for drawing without replacement.

        After `reindex`, `owners` is an urn with a ticket for each copy; this loses its order.
        """
        row = self.owners[ticket]
        self.owners[ticket] = self.owners[self.individuals - 1]
        self.set_copies(row, self.copies[row] - 1)

    @kernel
    def best_row(self) -> int:
        best = 0
        for row in range(1, self.support):
            if self.score[row] > self.score[best]:
                best = row
        return best

    @kernel
    def worst_row(self) -> int:
        worst = 0
        for row in range(1, self.support):
            if self.score[row] < self.score[worst]:
                worst = row
        return worst

    @kernel
    def copy_row(self, row: int, source: "Population", source_row: int) -> None:
        copy_words(self.genes[row], source.genes[source_row])
        self.score[row] = source.score[source_row]
        if rarely(self.columns.shape[1] > 0):
            for place in range(min(self.columns.shape[1], source.columns.shape[1])):
                self.columns[row, place] = source.columns[source_row, place]

    @kernel
    def column(self, row: int, span: Span) -> Floats:
        """A row's values in a declared column."""
        values: Floats = self.columns[row, span[0] : span[1]]
        return values

    @kernel
    def expect(self, row: int) -> None:
        """Start to fetch a row that will soon be read."""
        genes = self.genes[row]
        for word in range(0, min(len(genes), _PREFETCHED_WORDS), 8):
            prefetch(genes, word)

    @kernel
    def note_row(self, note: int, row: int, copies: int) -> None:
        if rarely(self.trace.on):
            self.note_genes(note, row, copies, self.genes[row])

    @kernel
    def note_genes(self, note: int, row: int, copies: int, genes: Ints) -> None:
        """The note's last number holds the bits of the row's violation."""
        self.trace.note(note, self.table, row, copies, bits_of(self.violation(row)))
        self.trace.attach(genes, self.true_score(row), self.objectives(row))

    @kernel
    def hash_of(self, row: int) -> int:
        return int(self.hashes[row]) if self.merging else hash_words(self.genes[row])

    @kernel
    def bucket_for(self, code: int, genes: Ints) -> int:
        """The bucket that holds this genotype, or the free one where it belongs."""
        mask = len(self.buckets) - 1
        bucket = code & mask
        while self.buckets[bucket] != 0:
            row = self.buckets[bucket] - 1
            if self.hashes[row] == code and same_words(self.genes[row], genes):
                break
            bucket = (bucket + 1) & mask
        return bucket

    @kernel
    def unlink(self, row: int) -> None:
        """Free a row's bucket, and move up the rows that had probed past it."""
        mask = len(self.buckets) - 1
        bucket = self.bucket_for(self.hashes[row], self.genes[row])
        self.buckets[bucket] = 0
        while self.buckets[(bucket + 1) & mask] != 0:
            bucket = (bucket + 1) & mask
            moved = self.buckets[bucket] - 1
            self.buckets[bucket] = 0
            self.buckets[self.bucket_for(self.hashes[moved], self.genes[moved])] = moved + 1

    @kernel
    def rehash(self) -> None:
        for row in range(self.support):
            self.hashes[row] = hash_words(self.genes[row])
        self.relink()

    @kernel
    def relink(self) -> None:
        self.buckets[:] = 0
        for row in range(self.support):
            self.buckets[self.bucket_for(self.hashes[row], self.genes[row])] = row + 1
