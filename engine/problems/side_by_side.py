"""Evaluates 64 bit strings at once, for problems that read their genes in no useful order."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.compiler.kernels import Function, Hook, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Ints, SmallInts, aligned_zeros
from engine.compiler.words import shift_right
from engine.core.population import Population
from engine.core.problem import Problem, accept, unevaluated
from engine.core.run import Run


class SideBySide(Problem):
    """A problem whose `fitness` kernel takes `(columns, values, counts, *data)` and fills `values`.

    `columns` has a word for each gene, whose bit i belongs to the genotype of `values[i]`.
    `counts` is working space for `add_where_set`.
    """

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        columns, counts = (
            aligned_zeros(64 * self.encoding.words, np.int64),
            aligned_zeros(64, np.int32),
        )
        return hook_of(_evaluate, self.fitness, self.data, columns, counts)


@kernel
def _evaluate(
    run: Run, population: Population, fitness: Function, data: Any, columns: Ints, counts: SmallInts
) -> None:
    waiting, lanes = unevaluated(run, population), np.empty(64)
    for first in range(0, len(waiting), 64):
        rows = waiting[first : first + 64]
        for word in range(population.genes.shape[1]):
            square = columns[64 * word : 64 * word + 64]
            for lane in range(len(rows)):
                square[lane] = population.genes[rows[lane], word]
            _transpose(square)
        values = lanes[: len(rows)]
        fitness(columns, values, counts, *data)
        for lane in range(len(rows)):
            if not accept(run, population, rows[lane], values[lane]):
                return


@kernel
def _transpose(square: Ints) -> None:
    """Mirror 64 by 64 bits, by swapping the off-diagonal quarters of ever smaller blocks."""
    side, mask = 32, 0xFFFFFFFF
    for _ in range(6):
        for block in range(32 // side):
            for upper in range(2 * side * block, 2 * side * block + side):
                different = (shift_right(square[upper], side) ^ square[upper + side]) & mask
                square[upper] ^= different << side
                square[upper + side] ^= different
        side >>= 1
        mask ^= mask << side
