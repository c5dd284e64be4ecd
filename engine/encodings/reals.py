"""Vectors of real numbers, each within its bounds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.compiler.kernels import Function, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, normal, pick
from engine.core.encoding import (
    Encoding,
    Tables,
    as_typed,
    bounds_for,
    check_bounds,
    on_row,
    to_each_row,
)
from engine.core.population import Population
from engine.core.run import Run
from engine.support.wording import number

MAX_BOUND = 1e300
"""Operators step many ranges past a bound before they come back, and must not overflow."""


@kernel
def real_vector(_run: Run, population: Population, row: int) -> Floats:
    genes: Floats = population.reals[row]
    return genes


@kernel
def random_reals(genes: Floats, run: Run) -> None:
    for gene in range(len(genes)):
        genes[gene] = run.lower[gene] + run.rng.uniform() * (run.upper[gene] - run.lower[gene])


@kernel
def nudge(genes: Floats, run: Run) -> None:
    """Move one gene by a step whose size is anything from a tenth of its range to a millionth."""
    gene, share = (
        pick(run, Draw.POSITION, len(genes)),
        math.pow(10, -1 - 5 * fraction(run, Draw.FRACTION)),
    )
    low, high = run.lower[gene], run.upper[gene]
    value = genes[gene] + share * (high - low) * normal(run)
    genes[gene] = min(max(value, low), high)
    run.trace.detail(Detail.NUDGE, gene, share, value, genes[gene])


@kernel
def scaled_distance(first: Floats, second: Floats, _run: Run, spans: Floats) -> float:
    """Euclidean, over the genes scaled to 0..1."""
    total = 0.0
    for gene in range(len(first)):
        gap = (first[gene] - second[gene]) / spans[gene]
        total += gap * gap
    return math.sqrt(total)


@kernel
def real_diversity(
    run: Run, population: Population, spans: Floats, scales: Floats, space: FloatMatrix
) -> None:
    """Four times the mean variance of the genes scaled to 0..1: for bits, the paper's measure.

    Each gene is first multiplied by its scale, so that its square neither overflows nor vanishes.
    """
    sums, squares = space[0], space[1]
    sums[:], squares[:] = 0.0, 0.0
    origin = population.reals[0]  # measuring from a member keeps a tiny spread exact
    for row in range(1, population.support):
        genes, copies = population.reals[row], float(population.copies[row])
        for gene in range(run.length):
            gap = (genes[gene] - origin[gene]) * scales[gene]
            sums[gene] += copies * gap
            squares[gene] += copies * gap * gap
    total, varied = 0.0, 0
    for gene in range(run.length):
        mean = sums[gene] / population.individuals
        variance = max(0.0, squares[gene] / population.individuals - mean * mean)
        total += variance / (spans[gene] * scales[gene]) ** 2
        varied += squares[gene] > 0
    run.genetic_diversity = 4 * total / run.length
    run.different_alleles = varied / run.length


@dataclass(frozen=True, init=False, repr=False)
class Reals(Encoding):
    """`length` real genes. A bound is one number for all genes, or one for each.

    A gene whose bounds are equal is fixed at that value.
    """

    lower: tuple[float, ...]
    upper: tuple[float, ...]

    name = "reals"
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            "crossover": {"name": "differential", "probability": 1.0},
            "mutation": {"name": "multiscale", "probability": 0.15},
            "replacement": {"name": "restricted-tournament", "window": 4},
        },
        # With constraints, noise or very many genes, the stages above do better.
        "recommended, plain": {
            "breeding": {"name": "portfolio"},
            "replacement": {"name": "one-to-one"},
            "extinction": {"name": "convergence"},
        },
        "textbook": {"crossover": {"name": "blend"}, "mutation": {"name": "gaussian"}},
    }
    gene_type = np.float64
    is_continuous = True
    distance_label = "distance (each range is 1)"
    alleles_label = "The mean, between the bounds"

    def __init__(self, length: int, lower: ArrayLike = 0.0, upper: ArrayLike = 1.0) -> None:
        super().__init__(length)
        lows, highs = bounds_for(length, "lower", lower), bounds_for(length, "upper", upper)
        check_bounds(lows, highs, MAX_BOUND)
        object.__setattr__(self, "lower", tuple(lows.tolist()))
        object.__setattr__(self, "upper", tuple(highs.tolist()))

    def __repr__(self) -> str:
        return as_typed(self)

    @property
    def view(self) -> Function:
        return real_vector

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return np.array(self.lower), np.array(self.upper)

    def install(self, run: Run) -> None:
        run.lower, run.upper = self.bounds
        run.randomise = hook_of(on_row, random_reals, real_vector, ())
        # Powers of two change no digit of the result.
        scales = np.ldexp(1.0, -np.frexp(self.spans)[1].clip(-1000, 1000))
        space = np.empty((2, self.length))
        run.measure_diversity = hook_of(real_diversity, self.spans, scales, space)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, scaled_distance, real_vector, (self.spans,))

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, nudge, real_vector, ())

    @classmethod
    def example(cls, length: int) -> "Reals":
        return Reals(length, -5.12, 5.12)

    def resized(self, length: int) -> "Reals":
        return Reals(length, np.resize(self.lower, length), np.resize(self.upper, length))

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        return self.pack(rng.uniform(*self.bounds, (count, self.length)))

    def unlike_pair(self, rng: np.random.Generator) -> IntMatrix:
        return self.random(2, rng)

    def variables(self, words: IntMatrix) -> FloatMatrix:
        return self.unpack(words)

    @property
    def variable_bounds(self) -> tuple[Floats, Floats]:
        return self.bounds

    def gene_text(self, gene: float, digits: int = 3) -> str:
        return number(gene, digits)

    @property
    def widest_gene_text(self) -> str:
        return "-0.000"

    def distances(self, first: IntMatrix, second: IntMatrix) -> NDArray[Any]:
        gaps = (first.view(np.float64) - second.view(np.float64)) / self.spans
        return np.asarray(np.sqrt(np.einsum("...j,...j->...", gaps, gaps)))

    def alleles(self, words: IntMatrix, shares: Floats, positions: Ints) -> Floats:
        return np.asarray(shares @ self.shades(words)[:, positions])
