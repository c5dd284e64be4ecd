"""How kernels draw, move and compare named variables, each on its own scale.

A step is a difference on a plain scale, and the logarithm of a ratio on a log scale.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, happens, pick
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
        if self.is_whole[gene] and not self.is_log[gene]:
            return low + run.rng.below(int(high - low) + 1)
        return self.value_at(run, gene, run.rng.uniform())

    @kernel
    def value_at(self, run: Run, gene: int, share: float) -> float:
        """The value that lies that share of the way along a real or a logarithmic scale."""
        low, high = float(run.lower[gene]), float(run.upper[gene])
        if not self.is_log[gene]:
            return min(low + share * (high - low), high)
        margin = 0.5 * self.is_whole[gene]  # a whole number stands for all that round to it
        start, end = math.log(low - margin), math.log(high + margin)
        value = math.exp(start + share * (end - start))
        return min(max(np.floor(value + 0.5) if self.is_whole[gene] else value, low), high)

    @kernel
    def another(self, run: Run, gene: int, value: float) -> float:
        """A random value that is not this one, unless the gene is fixed."""
        low, high = float(run.lower[gene]), float(run.upper[gene])
        if self.is_whole[gene] and not self.is_log[gene]:
            other = low + pick(run, Draw.VALUE, int(high - low))
            return min(other + (other >= value), high)
        other = self.value_at(run, gene, fraction(run, Draw.FRACTION))
        while self.is_whole[gene] and other == value and low < high:
            other = self.value_at(run, gene, fraction(run, Draw.FRACTION))
        return other

    @kernel
    def moved(self, run: Run, gene: int, value: float, factor: float, unit: float) -> float:
        """A number after a step of `factor` times `unit`.

        A whole one is rounded at random, so that small steps count. A step past a bound ends on it
        or halfway to it. The first finds an optimum that lies on the bound, and the second keeps
        the population from piling up there.
        """
        low, high = float(run.lower[gene]), float(run.upper[gene])
        step = factor * unit
        aim = end = value * math.exp(step) if self.is_log[gene] else value + step
        if end < low or end > high:
            end = low if end < low else high
            if happens(run, Draw.COIN, 0.5):
                end = math.sqrt(value) * math.sqrt(end) if self.is_log[gene] else (value + end) / 2
        run.trace.detail(Detail.STRIDE, factor, unit)
        run.trace.detail(
            Detail.MOVE, gene, value, step, self.is_log[gene], aim, end, self.is_whole[gene]
        )
        if self.is_whole[gene]:
            end = np.floor(end) + happens(run, Draw.COIN, end - np.floor(end))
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
        end = self.moved(run, gene, value, share, self.widths[gene])
        if self.is_whole[gene] and end == value:
            return min(max(value + (1.0 if share > 0 else -1.0), low), high)
        return end


@kernel
def put(genes: Floats, run: Run, side: int, gene: int, value: float) -> None:
    """Give a variable of the first or second child a value, as an inner step."""
    run.trace.detail(Detail.VARIABLE, side, gene, value)
    genes[gene] = value


@kernel
def random_variables(genes: Floats, run: Run, scales: Scales) -> None:
    for gene in range(len(genes)):
        genes[gene] = scales.drawn(run, gene)


@kernel
def change_one(genes: Floats, run: Run, scales: Scales, most: float, decades: float) -> None:
    """Change one variable. A number moves by up to that share of its range, or decades less."""
    gene = pick(run, Draw.POSITION, len(genes))
    share = most * math.exp(-math.log(10) * decades * fraction(run, Draw.FRACTION))
    share = share if happens(run, Draw.COIN, 0.5) else -share
    put(genes, run, 0, gene, scales.mutated(run, gene, genes[gene], share))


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
