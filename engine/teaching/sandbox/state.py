"""A multipopulation at one moment, and the engine's operations on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import Floats, Ints
from engine.core.declarations import Layout
from engine.core.fitness_cache import keys_of
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.rescaling import fixed
from engine.setups.setup import Setup
from engine.simulation.assembly import columns_declared_by
from engine.simulation.multipopulation import Multipopulation
from engine.simulation.simulation import Simulation
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Rows
from engine.support.errors import InputError

MAX_INDIVIDUALS = 5000
MAX_GENES = 5_000_000


@kernel
def _rescale(run: Run, population: Population, factor: float) -> None:
    fixed(run, population, factor)


@dataclass(frozen=True, eq=False)
class SandboxState:
    """The sandbox's population. It never changes, since each operation returns a new one."""

    rows: Rows
    measured: Snapshot
    """The snapshot of these rows. An empty sandbox keeps that of the last rows that it had."""
    keys: list[bytes]
    """A key for each row's genotype, which is quicker to make than its text."""
    source: Setup
    """The setup of the run that the rows were taken from, which may have a simple population."""

    @classmethod
    def of(cls, snapshot: Snapshot, source: Setup | None = None) -> "SandboxState":
        individuals, length = int(snapshot.copies.sum()), snapshot.problem.encoding.length
        if individuals > MAX_INDIVIDUALS or individuals * length > MAX_GENES:
            raise InputError(
                f"The sandbox holds at most {MAX_INDIVIDUALS:,} individuals and {MAX_GENES:,} "
                f"genes. This population has {individuals:,} individuals of {length:,} genes."
            )
        source = source or snapshot.setup
        if snapshot.setup["population.kind"] == "simple":
            multiset = snapshot.setup.changed({"population.kind": "multiset"})
            snapshot = Simulation(multiset, snapshot.state).snapshot()
        return cls(snapshot.state.population, snapshot, keys_of(snapshot.genes), source)

    @property
    def setup(self) -> Setup:
        return self.measured.setup

    @property
    def support(self) -> int:
        return len(self.rows)

    @property
    def individuals(self) -> int:
        return int(self.rows.copies.sum())

    @property
    def copies(self) -> Ints:
        return self.rows.copies

    @property
    def fitness(self) -> Floats:
        return self.measured.fitness[: self.support]

    @property
    def first_indexes(self) -> Ints:
        return self.measured.first_indexes[: self.support]

    @cached_property
    def row_of(self) -> dict[bytes, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def genotype(self, row: int) -> str:
        return self.setup.problem.encoding.text(self.rows.genes[row])

    def find(self, genotype: str) -> int | None:
        genes = self.setup.problem.encoding.parse(genotype)
        return self.row_of.get(keys_of(genes[np.newaxis])[0])

    def search(self, index: int) -> int:
        """The row whose range holds an index."""
        try:
            first_index = self._live().search(index).indexes.start
        except IndexError as error:
            raise InputError(str(error)) from None
        return int(self.first_indexes.searchsorted(first_index))

    def inserted(self, genotype: str) -> tuple["SandboxState", int]:
        """Return the state after the insert, and the genotype's row in it."""
        population = self._live()
        row = population.insert(genotype)
        return self._holding(population), row

    def removed(self, index: int) -> "SandboxState":
        self.search(index)  # This refuses an index that does not exist.
        population = self._live()
        population.remove(index)
        return self._holding(population)

    def rescaled(self, factor: float) -> "SandboxState":
        population = self._live()
        compiled(_rescale)(Run(), population.table, factor)
        return self._holding(population)

    def emptied(self) -> "SandboxState":
        return self._holding(Multipopulation(self.setup.problem.encoding))

    def as_setup(self) -> Setup:
        """The setup of a new run that begins with these individuals, so its columns start anew."""
        if not self.support:
            raise InputError("The sandbox is empty. Insert a genotype before starting a run.")
        texts = [self.genotype(row) for row in range(self.support)]
        first = np.repeat(np.array(texts, object), self.copies).tolist()
        size = len(first) if self.source["population.kind"] == "simple" else self.support
        return self.source.changed({"population.first": first, "population.size": size})

    def _live(self) -> Multipopulation:
        population = Multipopulation(self.setup.problem.encoding, room=self.support + 1)
        population.table.load(self.rows.genes, self.rows.copies, self.rows.score)
        return population

    def _holding(self, population: Multipopulation) -> "SandboxState":
        rows = Rows.of(population.table)
        # A row that was here keeps its columns. A new one gets their starting values, at index -1.
        old_rows = np.array([self.row_of.get(key, -1) for key in keys_of(rows.genes)], int)
        layout = Layout(columns_declared_by(self.setup), population.encoding.length)
        columns = {
            name: np.vstack((self.rows.columns[name], start))[old_rows]
            for name, start in layout.split(layout.starts).items()
        }
        rows = replace(rows, columns=columns)
        if not len(rows):
            return replace(self, rows=rows, keys=[])
        state = replace(self.measured.state, population=rows)
        return SandboxState.of(Simulation(self.setup, state).snapshot(), self.source)
