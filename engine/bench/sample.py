"""The individuals that an operator is tried on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.compiler.native import compiled
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.encoding import Encoding, Genotype
from engine.setups.setup import Setup
from engine.simulation.generation import breed
from engine.simulation.simulation import Simulation
from engine.simulation.state import Checkpoint, Rows
from engine.support.errors import InputError

MAX_INDIVIDUALS = 100_000
MAX_BYTES = 64 << 20
"""The genes of a sample, counting every copy."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Parents and, for replacement, children. Each is a multiset."""

    encoding: Encoding
    parents: Rows
    children: Rows
    goal: Literal["max", "min"] = "max"
    kind: str = "multiset"
    """The kind of population that holds them in a trial."""
    radius: float = 0.0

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
        """From genotypes as text or numbers. One that repeats gains copies."""

        def rows(genotypes: Sequence[Genotype], counts: Sequence[int] | None) -> Rows:
            genes = np.array([encoding.parse(genotype) for genotype in genotypes], np.int64)
            return unscored(genes.reshape(len(genotypes), encoding.words), counts)

        return cls(encoding, rows(parents, copies), rows(children, None))

    @classmethod
    def of_run(cls, setup: Setup, state: Checkpoint, with_children: bool = False) -> "Sample":
        """A run's population, and perhaps the children that its next generation breeds."""
        parents = unscored(state.population.genes, state.population.copies)
        born = parents.genes[:0]
        if with_children:
            run = Simulation(setup.afresh(), state).core
            compiled(breed)(run)
            if run.error:
                raise run.error
            born = Rows.of(run.brood).genes
        kind, radius = setup["population.kind"], setup["population.radius"]
        return cls(setup.problem.encoding, parents, unscored(born), kind=kind, radius=radius)

    @cached_property
    def known(self) -> Rows:
        """Each genotype once: the parents in their order, then the children that are new."""
        return joined(self.parents, self.children)

    @property
    def row_names(self) -> tuple[str, ...]:
        """For each row of `known`, as step-through names parents and offspring."""
        parents = (f"P{row}" for row in range(len(self.parents)))
        taken = set(map(bytes, self.parents.genes))
        children = enumerate(map(bytes, self.children.genes))
        return (*parents, *(f"O{number}" for number, genes in children if genes not in taken))

    def scored(self, scores: Floats) -> "Sample":
        """The same, given a score for each row of `known`."""
        by_genotype = dict(zip(map(bytes, self.known.genes), scores, strict=True))
        parents, children = (
            replace(rows, score=np.array([by_genotype[bytes(row)] for row in rows.genes], float))
            for rows in (self.parents, self.children)
        )
        return replace(self, parents=parents, children=children)


def unscored(genes: IntMatrix, copies: Sequence[int] | Ints | None = None) -> Rows:
    """Rows that await evaluation, with equal genotypes merged."""
    counts = np.ones(len(genes), np.int64) if copies is None else np.array(copies, np.int64)
    if counts.shape != (len(genes),):
        raise InputError(f"Give a number of copies for each of the {len(genes)} genotypes.")
    return merged(Rows(genes, counts, np.full(len(genes), np.nan)))


def merged(rows: Rows) -> Rows:
    """Each genotype once, in order. It needs no kernel, so an editor never waits for a compiler."""
    keys = np.ascontiguousarray(rows.genes).view(f"V{8 * rows.genes.shape[1]}").ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    copies = np.bincount(groups, rows.copies)[order].astype(np.int64)
    return Rows(rows.genes[firsts[order]], copies, rows.score[firsts[order]])


def joined(first: Rows, second: Rows) -> Rows:
    return merged(Rows.joined([first, second]))


def random_sample(encoding: Encoding, role: str, seed: int, clones: bool = False) -> Sample:
    """Parents that show what an operator of this role does. `clones` gives them several copies."""
    rng = np.random.default_rng(seed)
    if role == "crossover":
        parents = unscored(encoding.unlike_pair(rng), [6 if clones else 1] * 2)
    elif role == "mutation":
        parents = unscored(encoding.random(1, rng), [8 if clones else 1])
    else:
        copies = [9, 6, 4, 3, 2, 2, 1, 1] if role == "rescaling" else [1, 3, 1, 2, 1, 1, 2, 1]
        parents = unscored(encoding.random(len(copies), rng), copies)
    children = unscored(encoding.random(8 if role == "replacement" else 0, rng))
    return Sample(encoding, parents, children)
