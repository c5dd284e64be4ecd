"""How kernels draw, move and compare named variables, each on its own scale.

A step is a difference on a plain scale, and the logarithm of a ratio on a log scale.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.variable_kinds import Choice, Number, Real, Variable


class Scales(Struct):
    is_choice: Ints
    is_whole: Ints  # a choice is whole too
    is_log: Ints
    widths: Floats  # the step from each lower bound to its upper bound, or 1 if they are equal

    def __init__(self, variables: Sequence[Variable]) -> None:
        super().__init__()
        self.is_choice = np.array([isinstance(each, Choice) for each in variables], np.int64)
        self.is_whole = np.array([not isinstance(each, Real) for each in variables], np.int64)
        logs = [isinstance(each, Number) and each.log for each in variables]
        self.is_log = np.array(logs, np.int64)
        ends = [
            [elementary.log(float(bound)) if is_log else bound for bound in each.bounds]
            for each, is_log in zip(variables, logs, strict=True)
        ]
        self.widths = np.array([high - low or 1 for low, high in ends], float)

    @kernel
    def step_between(self, gene: int, start: float, end: float) -> float:
        return math.log(end) - math.log(start) if self.is_log[gene] else end - start

    @kernel
    def drawn(self, run: Run, gene: int) -> float:
        """A random value that is uniform on the gene's scale."""
        low, high = float(run.lower[gene]), float(run.upper[gene])
        if not self.is_log[gene]:
            if self.is_whole[gene]:
                return low + run.rng.below(int(high - low) + 1)
            return min(low + run.rng.uniform() * (high - low), high)
        margin = 0.5 * self.is_whole[gene]  # a whole number stands for all that round to it
        start, end = math.log(low - margin), math.log(high + margin)
        value = math.exp(start + run.rng.uniform() * (end - start))
        return min(max(np.floor(value + 0.5) if self.is_whole[gene] else value, low), high)

    @kernel
    def another(self, run: Run, gene: int, value: float) -> float:
        """A random value that is not this one, unless the gene is fixed."""
        low, high = float(run.lower[gene]), float(run.upper[gene])
        if self.is_whole[gene] and not self.is_log[gene]:
            other = low + run.rng.below(int(high - low))
            return min(other + (other >= value), high)
        other = self.drawn(run, gene)
        while self.is_whole[gene] and other == value and low < high:
            other = self.drawn(run, gene)
        return other

    @kernel
    def moved(self, run: Run, gene: int, value: float, step: float) -> float:
        """A number after a step. A whole one is rounded at random, so that small steps count.

        A step past a bound ends on it or halfway to it. The first finds an optimum that lies on
        the bound, and the second keeps the population from piling up there.
        """
        low, high = float(run.lower[gene]), float(run.upper[gene])
        end = value * math.exp(step) if self.is_log[gene] else value + step
        if end < low or end > high:
            end = low if end < low else high
            if run.rng.chance(0.5):
                end = math.sqrt(value) * math.sqrt(end) if self.is_log[gene] else (value + end) / 2
        if self.is_whole[gene]:
            end = np.floor(end) + run.rng.chance(end - np.floor(end))
        return min(max(end, low), high) + 0.0  # -0.0 would be another genotype than 0.0

    @kernel
    def mutated(self, run: Run, gene: int, value: float, share: float) -> float:
        """Another choice, or a number that has moved by a share of its range.

        A whole number moves by at least 1, and a number on a bound moves away from it.
        """
        if self.is_choice[gene]:
            return self.another(run, gene, value)
        low, high = float(run.lower[gene]), float(run.upper[gene])
        share = abs(share) if value == low else -abs(share) if value == high else share
        end = self.moved(run, gene, value, share * self.widths[gene])
        if self.is_whole[gene] and end == value:
            return min(max(value + (1.0 if share > 0 else -1.0), low), high)
        return end


@kernel
def random_variables(genes: Floats, run: Run, scales: Scales) -> None:
    for gene in range(len(genes)):
        genes[gene] = scales.drawn(run, gene)


@kernel
def change_one(genes: Floats, run: Run, scales: Scales, most: float, decades: float) -> None:
    """Change one variable. A number moves by up to that share of its range, or decades less."""
    gene = run.rng.below(len(genes))
    share = most * math.exp(-math.log(10) * decades * run.rng.uniform())
    genes[gene] = scales.mutated(run, gene, genes[gene], share if run.rng.chance(0.5) else -share)


@kernel
def mixed_distance(first: Floats, second: Floats, _run: Run, scales: Scales) -> float:
    """Euclidean, where each range is 1 and so is the gap between any two choices."""
    total = 0.0
    for gene in range(len(first)):
        if first[gene] != second[gene]:
            gap = scales.step_between(gene, first[gene], second[gene]) / scales.widths[gene]
            total += 1.0 if scales.is_choice[gene] else gap * gap
    return math.sqrt(total)


@kernel
def mixed_diversity(run: Run, population: Population, scales: Scales) -> None:
    """The mean over the variables. Numbers are measured as reals are, and choices as integers."""
    total, varied = 0.0, 0
    for gene in range(run.length):
        if scales.is_choice[gene]:
            diversity = _disagreement(run, population, gene)
        else:
            diversity = 4 * _variance(population, gene, scales)
        total += diversity
        varied += diversity > 0
    run.genetic_diversity = total / run.length
    run.different_alleles = varied / run.length


@kernel
def _disagreement(run: Run, population: Population, gene: int) -> float:
    """The chance that two individuals have different choices, over its highest possible value."""
    holders, agreeing = np.zeros(int(run.upper[gene]) + 1), 0.0
    for row in range(population.support):
        choice, copies = int(population.reals[row, gene]), population.copies[row]
        agreeing += copies * (2 * holders[choice] + copies)  # the growth of its square
        holders[choice] += copies
    differing = 1 - agreeing / population.individuals / population.individuals
    return differing * len(holders) / max(1, len(holders) - 1)


@kernel
def _variance(population: Population, gene: int, scales: Scales) -> float:
    total = squares = 0.0
    for row in range(1, population.support):
        step = scales.step_between(gene, population.reals[0, gene], population.reals[row, gene])
        gap = step / scales.widths[gene]
        total += population.copies[row] * gap
        squares += population.copies[row] * gap * gap
    mean = total / population.individuals
    return max(0.0, squares / population.individuals - mean * mean)
