"""The simplest formula that fits about as well as any, by the Bayesian information criterion."""

import math

import numpy as np

from engine.compiler.elementary import log
from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import Floats, IntMatrix, Ints, Struct
from engine.core.run import Run
from engine.encodings.trees.nodes import is_constant, size_of
from engine.stages.optima import CONFIRMED, add_optimum

_TINY = 1e-300  # An error of 0 has no logarithm.


class Criterion(Struct):
    rows: int
    least_error: float  # Errors below this are all equally good.

    def __init__(self, rows: int, tolerance: float) -> None:
        super().__init__()
        self.rows, self.least_error = rows, tolerance or _TINY

    @kernel
    def cost(self, nodes: Ints, score: float) -> float:
        """Each node counts as a parameter, and the lowest cost wins.

        A formula with about as many constants as there are rows can fit any data. So the penalty
        is divided by the share of the rows that its constants leave free.
        """
        if not score > -math.inf:
            return math.inf
        constants = 0
        for node in nodes:
            constants += is_constant(node)
        free = max(1 - constants / self.rows, 1e-6)
        misfit = self.rows * log(max(-score, self.least_error))
        return misfit + size_of(nodes) * log(self.rows) / free

    @kernel
    def best_of(self, genes: IntMatrix, scores: Floats) -> int:
        """The row with the lowest cost, or -1 if no row has a finite error."""
        best, lowest = -1, math.inf
        for row in range(len(scores)):
            cost = self.cost(genes[row], scores[row])
            if cost < lowest:
                best, lowest = row, cost
        return best


class _Candidates(Struct):
    genes: IntMatrix
    scores: Floats


def simplest_of(criterion: Criterion, genes: IntMatrix, scores: Floats) -> Ints:
    candidates = _Candidates()
    candidates.genes, candidates.scores = np.ascontiguousarray(genes), scores
    return np.array(genes[max(0, compiled(_best_candidate)(criterion, candidates))])


@kernel
def _best_candidate(criterion: Criterion, candidates: _Candidates) -> int:
    return criterion.best_of(candidates.genes, candidates.scores)


@kernel
def keep_simplest(run: Run, criterion: Criterion) -> None:
    """Keep the simplest formula ever among the run's optima, since it is seldom the fittest."""
    population, optima = run.population, run.optima
    row = criterion.best_of(population.genes, population.score[: population.support])
    if row < 0:
        return
    kept = criterion.best_of(optima.genes, optima.score[: optima.support])
    if kept >= 0:
        cost = criterion.cost(population.genes[row], population.score[row])
        if cost >= criterion.cost(optima.genes[kept], optima.score[kept]):
            return
        if not optima.columns[kept, CONFIRMED]:
            optima.set_copies(kept, 0)
            optima.compact()
    add_optimum(run, population, row, False)
