"""Orderings of 0 .. length - 1."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import IntMatrix, Ints
from engine.core.details import Detail
from engine.core.draws import Draw, pick_two
from engine.core.encoding import (
    Encoding,
    Flags,
    Tables,
    on_row,
    position_distance,
    stored_row,
    to_each_row,
)
from engine.core.population import Population
from engine.core.run import Run


@kernel
def random_order(genes: Ints, run: Run) -> None:
    for position in range(len(genes)):
        other = run.rng.below(position + 1)
        genes[position] = genes[other]
        genes[other] = position


@kernel
def reverse(genes: Ints, first: int, last: int) -> None:
    for offset in range((last - first + 1) >> 1):
        genes[first + offset], genes[last - offset] = genes[last - offset], genes[first + offset]


@kernel
def swap_any(genes: Ints, run: Run) -> bool:
    first, second = pick_two(run, Draw.POSITION, len(genes))
    run.trace.detail(Detail.SWAP, first, second)
    genes[first], genes[second] = genes[second], genes[first]
    return first != second


@kernel
def reverse_any(genes: Ints, run: Run) -> bool:
    one, other = pick_two(run, Draw.POSITION, len(genes))
    first, last = min(one, other), max(one, other)
    run.trace.detail(Detail.INVERSION, first, last)
    reverse(genes, first, last)
    return first != last


@kernel
def position_diversity(run: Run, population: Population) -> None:
    """The chance that two individuals differ at a position, over its highest possible value."""
    holders = np.zeros(run.length, np.int64)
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
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            "crossover": {"name": "pmx"},
            "mutation": {"name": "any-move", "probability": 0.4},
            "replacement": {"name": "best"},
        },
        "textbook": {
            "crossover": {"name": "order"},
            "mutation": {"name": "inversion", "probability": 0.2},
        },
    }
    is_ordering = True

    @property
    def view(self) -> Function:
        return stored_row

    @property
    def genotype_count(self) -> float:
        return math.factorial(self.length) if self.length < 20 else math.inf

    def install(self, run: Run) -> None:
        run.randomise = hook_of(on_row, random_order, stored_row, ())
        run.measure_diversity = hook_of(position_diversity)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, position_distance, stored_row, ())

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, swap_any, stored_row, ())

    @cached_property
    def bounds(self) -> tuple[Ints, Ints]:
        return np.zeros(self.length, np.int64), np.full(self.length, self.length - 1)

    def are_valid(self, words: IntMatrix) -> Flags:
        return np.asarray((np.sort(words) == np.arange(self.length)).all(axis=-1))

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        return rng.permuted(np.tile(np.arange(self.length), (count, 1)), axis=1)

    def extremes(self) -> IntMatrix:
        return np.stack((np.arange(self.length), np.arange(self.length)[::-1]))

    def unlike_pair(self, rng: np.random.Generator) -> IntMatrix:
        """They form several cycles, because cycle crossover can do nothing with just one."""
        first = self.random(2, rng)[0]
        places, second = rng.permutation(self.length), first.copy()
        for cycle in np.array_split(places, max(1, self.length // 4)):
            second[cycle] = first[np.roll(cycle, 1)]
        return np.stack((first, second))

    def flaw(self, genes: NDArray[Any]) -> str | None:
        wanted = np.arange(self.length)
        if not np.count_nonzero(np.sort(genes) != wanted):
            return None
        missing = np.setdiff1d(wanted, genes)[0]
        values, counts = np.unique(genes, return_counts=True)
        if len(strays := np.flatnonzero(~np.isin(genes, wanted))):
            found = f"has {genes[strays[0]]:g} at position {strays[0]}"
        else:
            first, second = np.flatnonzero(genes == values[counts.argmax()])[:2]
            found = f"repeats {int(genes[first])} at positions {first} and {second}"
        return f"it must hold each of 0 to {self.length - 1} once, but {found}, and lacks {missing}"
