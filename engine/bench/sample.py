"""The individuals that an operator is tried on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.compiler.native import compiled
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.encoding import Encoding, Genotype
from engine.setups.setup import Setup
from engine.simulation.generation import breed
from engine.simulation.simulation import Simulation
from engine.simulation.state import Checkpoint, Rows
from engine.support.errors import InputError

MAX_INDIVIDUALS = 100_000
MAX_BYTES = 64 << 20
"""The most memory that a sample's genes may take, counting every copy."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A sample holds parents and, for replacement, children. Each group is a multiset."""

    encoding: Encoding
    parents: Rows
    children: Rows
    goal: Literal["max", "min"] = "max"
    kind: str = "multiset"
    """The kind of population that holds them in a trial."""
    radius: float = 0.0
    memory: Mapping[str, Floats] = field(default_factory=dict)
    """The state with which a breeding operator begins, such as what it has learnt in a run."""
    problem_data: tuple[Any, ...] = ()
    """The data of the problem that scored it, which some operators read."""

    def __post_init__(self) -> None:
        if not len(self.parents):
            raise InputError("The bench needs at least one parent.")
        copies = np.concatenate((self.parents.copies, self.children.copies))
        if copies.min() < 1:
            raise InputError("Each row needs at least one copy.")
        most = min(MAX_INDIVIDUALS, MAX_BYTES // (8 * self.encoding.words))
        if copies.sum(dtype=float) > most:
            raise InputError(
                f"The bench takes up to {most:,} individuals of this length, and the copies add "
                f"up to {copies.sum(dtype=float):,.0f}."
            )

    @classmethod
    def of(
        cls,
        encoding: Encoding,
        parents: Sequence[Genotype],
        copies: Sequence[int] | None = None,
        children: Sequence[Genotype] = (),
    ) -> "Sample":
        """Make a sample from genotypes as text or numbers. One that repeats gains copies."""

        def rows(genotypes: Sequence[Genotype], counts: Sequence[int] | None) -> Rows:
            genes = np.array([encoding.parse(genotype) for genotype in genotypes], np.int64)
            return unscored(genes.reshape(len(genotypes), encoding.words), counts)

        return cls(encoding, rows(parents, copies), rows(children, None))

    @classmethod
    def of_run(cls, setup: Setup, state: Checkpoint, with_children: bool = False) -> "Sample":
        """A run's population, and perhaps the children that its next generation breeds."""
        parents = cleared(state.population)
        born = parents.genes[:0]
        if with_children:
            run = Simulation(setup.afresh(), state).core
            compiled(breed)(run)
            if run.error:
                raise run.error
            born = Rows.of(run.brood).genes
        kind, radius = setup["population.kind"], setup["population.radius"]
        memory = {key: each for key, each in state.memory.items() if key.startswith("breeding.")}
        children = unscored(born)
        return cls(setup.problem.encoding, parents, children, "max", kind, radius, memory)

    @cached_property
    def known(self) -> Rows:
        """Each genotype once: the parents in their order, then the children that are new."""
        return merged(Rows.joined([self.parents, self.children]))

    @property
    def row_names(self) -> tuple[str, ...]:
        """A name for each row of `known`, as step-through names parents and offspring."""
        parents = (f"P{row}" for row in range(len(self.parents)))
        taken = set(map(bytes, self.parents.genes))
        children = enumerate(map(bytes, self.children.genes))
        return (*parents, *(f"O{number}" for number, genes in children if genes not in taken))

    def scored(self, scores: Floats, columns: Mapping[str, FloatMatrix] | None = None) -> "Sample":
        """A copy of the sample with a score, and perhaps columns, for each row of `known`."""
        places = {bytes(genes): place for place, genes in enumerate(self.known.genes)}

        def filled(rows: Rows) -> Rows:
            own = np.array([places[bytes(genes)] for genes in rows.genes], int)
            added = {name: values[own] for name, values in (columns or {}).items()}
            return replace(
                rows, score=np.array(scores, float)[own], columns={**rows.columns, **added}
            )

        return replace(self, parents=filled(self.parents), children=filled(self.children))


def unscored(genes: IntMatrix, copies: Sequence[int] | Ints | None = None) -> Rows:
    """Rows that await evaluation, with equal genotypes merged."""
    counts = np.ones(len(genes), np.int64) if copies is None else np.array(copies, np.int64)
    if counts.shape != (len(genes),):
        raise InputError(f"Give a number of copies for each of the {len(genes)} genotypes.")
    return merged(Rows(genes, counts, np.full(len(genes), np.nan)))


def cleared(rows: Rows) -> Rows:
    """The same rows and columns, without their scores and with equal genotypes merged."""
    return merged(replace(rows, score=np.full(len(rows), np.nan)))


def merged(rows: Rows) -> Rows:
    """Merge equal genotypes. This uses no kernel, so an editor never waits for the compiler."""
    keys = np.ascontiguousarray(rows.genes).view(f"V{8 * rows.genes.shape[1]}").ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    copies = np.bincount(groups, rows.copies)[order].astype(np.int64)
    return replace(rows.take(firsts[order]), copies=copies)
