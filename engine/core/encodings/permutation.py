"""Orderings of 0 .. length - 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.base import Encoding, on_row, to_each_row
from engine.core.kernels import Function, kernel
from engine.core.native import hook_of
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import Ints


@kernel
def ordering(_run: Run, population: Population, row: int) -> Ints:
    genes: Ints = population.genes[row]
    return genes


@kernel
def random_order(genes: Ints, run: Run) -> None:
    for position in range(len(genes)):
        other = run.rng.below(position + 1)
        genes[position] = genes[other]
        genes[other] = position


@kernel
def position_distance(first: Ints, second: Ints, _run: Run) -> float:
    """The share of positions that hold different genes."""
    different = 0
    for position in range(len(first)):
        different += first[position] != second[position]
    return different / len(first)


@kernel
def position_diversity(run: Run, population: Population) -> None:
    """The chance that two individuals differ at a position, over its highest possible value."""
    holders = run.scratch[0, : run.length]
    holders[:] = 0
    everyone = float(population.individuals) ** 2
    differing, varied = 0.0, 0
    for position in range(run.length):
        for row in range(population.support):
            holders[population.genes[row, position]] += population.copies[row]
        agreeing = 0
        for row in range(population.support):
            gene = population.genes[row, position]
            agreeing += holders[gene] * holders[gene]
            holders[gene] = 0
        differing += 1 - agreeing / everyone
        varied += agreeing < everyone
    run.genetic_diversity = differing / max(1, run.length - 1)
    run.different_alleles = varied / run.length


@dataclass(frozen=True)
class Permutation(Encoding):
    """Each of 0 .. `length` - 1 exactly once."""

    name = "permutation"

    @property
    def view(self) -> Function:
        return ordering

    def install(self, run: Run) -> None:
        run.randomise = hook_of(on_row, random_order, ordering, ())
        run.measure_diversity = hook_of(position_diversity)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, position_distance, ordering, ())

    def flaw(self, genes: NDArray[Any]) -> str | None:
        wanted = np.arange(self.length)
        if not np.count_nonzero(np.sort(genes) != wanted):
            return None
        missing = np.setdiff1d(wanted, genes)[0]
        return f"it must hold each of 0 to {self.length - 1} once, and lacks {missing}"
