"""Vectors of real numbers, each within its bounds."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.core.encodings.base import Encoding, on_row, to_each_row
from engine.core.errors import InputError
from engine.core.kernels import Function, kernel
from engine.core.native import hook_of
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import FloatMatrix, Floats, IntMatrix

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
def scaled_distance(first: Floats, second: Floats, _run: Run, spans: Floats) -> float:
    """Euclidean, over the genes scaled to 0..1."""
    total = 0.0
    for gene in range(len(first)):
        gap = (first[gene] - second[gene]) / spans[gene]
        total += gap * gap
    return math.sqrt(total)


@kernel
def real_diversity(run: Run, population: Population, spans: Floats, scales: Floats) -> None:
    """Four times the mean variance of the genes scaled to 0..1: for bits, the paper's measure.

    Each gene is first multiplied by its scale, so that its square neither overflows nor vanishes.
    """
    sums, squares = run.scratch_floats[0, : run.length], run.scratch_floats[1, : run.length]
    sums[:] = 0
    squares[:] = 0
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


@dataclass(frozen=True, init=False)
class Reals(Encoding):
    """`length` real genes. A bound is one number for all genes, or one for each.

    A gene whose bounds are equal is fixed at that value.
    """

    lower: tuple[float, ...]
    upper: tuple[float, ...]

    name = "reals"
    gene_type = np.float64

    def __init__(self, length: int, lower: ArrayLike = 0.0, upper: ArrayLike = 1.0) -> None:
        super().__init__(length)
        for name, bound in (("lower", lower), ("upper", upper)):
            values = np.asarray(bound, float).ravel()
            if len(values) not in (1, length):
                raise InputError(f"Give 1 or {length} {name} bounds, not {len(values)}.")
            object.__setattr__(self, name, tuple(np.resize(values, length).tolist()))
        for number, (low, high) in enumerate(zip(self.lower, self.upper, strict=True), 1):
            if not (abs(low) <= MAX_BOUND and abs(high) <= MAX_BOUND):
                cause = f"Bounds must be numbers from {-MAX_BOUND:g} to {MAX_BOUND:g}"
            elif low > high:
                cause = "A lower bound must not be above its upper bound"
            else:
                continue
            raise InputError(f"{cause}, and variable {number} has {low:g} to {high:g}.")

    @property
    def view(self) -> Function:
        return real_vector

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """`lower` and `upper` as arrays."""
        return np.array(self.lower), np.array(self.upper)

    @cached_property
    def spans(self) -> Floats:
        """What to divide a difference by to scale it to 0..1: each gene's range, or 1 if fixed."""
        lower, upper = self.bounds
        return np.where(lower < upper, upper - lower, 1.0)

    def install(self, run: Run) -> None:
        run.lower, run.upper = self.bounds
        run.randomise = hook_of(on_row, random_reals, real_vector, ())
        # Powers of two change no digit of the result.
        scales = np.ldexp(1.0, -np.frexp(self.spans)[1].clip(-1000, 1000))
        run.measure_diversity = hook_of(real_diversity, self.spans, scales)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, scaled_distance, real_vector, (self.spans,))

    def variables(self, words: IntMatrix) -> FloatMatrix:
        return self.unpack(words)

    def flaw(self, genes: NDArray[Any]) -> str | None:
        lower, upper = self.bounds
        inside = (genes >= lower) & (genes <= upper)
        if np.count_nonzero(inside) == self.length:
            return None
        gene = int(inside.argmin())
        return (
            f"gene {gene} is {genes[gene]:g}, outside {self.lower[gene]:g} to {self.upper[gene]:g}"
        )
