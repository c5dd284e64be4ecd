"""The population operations, for use from Python."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.compiler.native import compiled
from engine.core.encoding import Encoding, Genotype
from engine.core.population import Population
from engine.core.trace import Table
from engine.encodings.bits import Bits
from engine.support.errors import InputError


@dataclass(frozen=True)
class Row:
    """A multi-individual."""

    copies: int
    genotype: str
    indexes: range


class Multipopulation:
    """An ordered list of `<copies, genotype>` rows, run by the kernels that evolution uses.

    With `merging=False` it is a simple population, in which every row has one copy.
    """

    def __init__(self, encoding: Encoding, merging: bool = True, room: int = 8) -> None:
        self.encoding = encoding
        self.table = Population(room, encoding.words, merging, Table.UNTRACED)
        self._staged = Population(1, encoding.words, False, Table.UNTRACED)

    @classmethod
    def of(
        cls, genotypes: Iterable[Genotype], encoding: Encoding | None = None, merging: bool = True
    ) -> "Multipopulation":
        """Insert each genotype in turn. Without an encoding, they are strings of bits."""
        if isinstance(genotypes, str):
            raise InputError(f"Give a list of genotypes, as in [{genotypes[:80]!r}].")
        listed = list(genotypes)
        if encoding is None:
            if not listed:
                raise InputError("An empty population needs an encoding, such as Bits(8).")
            encoding = Bits(len(listed[0]))
        population = cls(encoding, merging)
        for genotype in listed:
            population.insert(genotype)
        return population

    @property
    def support(self) -> int:
        return self.table.support

    @property
    def individuals(self) -> int:
        return self.table.individuals

    def __len__(self) -> int:
        return self.support

    def __iter__(self) -> Iterator[Row]:
        start = 0
        for row in range(self.support):
            yield self._row(row, start)
            start += int(self.table.copies[row])

    def __repr__(self) -> str:
        return "{" + ", ".join(f"<{row.copies}, {row.genotype}>" for row in self) + "}"

    def search(self, index: int) -> Row:
        """The row whose range holds `index`."""
        row = compiled(Population.search)(self.table, self._checked(index))
        return self._row(row, int(self.table.copies[:row].sum()))

    def insert(self, genotype: Genotype) -> int:
        """One more copy if the genotype is present, else a new last row. Returns the row."""
        self._staged.genes[0] = self.encoding.parse(genotype)
        self._staged.score[0] = np.nan
        old = self.table
        if old.support == len(old.copies):
            self.table = Population(
                2 * old.support, self.encoding.words, old.merging, Table.UNTRACED
            )
            self.table.load(old.genes, old.copies, old.score)
        return compiled(Population.insert)(self.table, self._staged, 0, 1)

    def remove(self, index: int) -> None:
        """One copy fewer of the individual at `index`. At zero its row goes."""
        compiled(Population.remove)(self.table, self._checked(index))

    def _checked(self, index: int) -> int:
        if not 0 <= operator.index(index) < self.individuals:
            held = f"indexes 0 to {self.individuals - 1}" if self.individuals else "no individuals"
            raise IndexError(f"There is no index {index}: the population has {held}.")
        return int(index)

    def _row(self, row: int, start: int) -> Row:
        copies = int(self.table.copies[row])
        return Row(copies, self.encoding.text(self.table.genes[row]), range(start, start + copies))
