"""The distance between trees, and the diversity and size of a population of them."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.population import Population
from engine.core.random import STEP, fold
from engine.core.run import Run
from engine.encodings.trees.nodes import is_constant, number_of, size_of

KINDS = 256
"""Nodes are counted in this many classes. Half are for constants, which go by their hash."""


@kernel
def changed_share(first: Ints, second: Ints, _run: Run) -> float:
    """The share of the larger tree that is left when their common start and end are taken off."""
    one, other = size_of(first), size_of(second)
    start, end, shorter = 0, 0, min(one, other)
    while start < shorter and first[start] == second[start]:
        start += 1
    while start + end < shorter and first[one - 1 - end] == second[other - 1 - end]:
        end += 1
    return 1 - (start + end) / max(one, other)


@kernel
def diversity(run: Run, population: Population, holders: IntMatrix) -> None:
    """Of the positions that either of two individuals uses, the share at which they differ."""
    agreeing, users = run.scratch[0], run.scratch[1]
    agreeing[:] = 0
    users[:] = 0
    for row in range(population.support):
        nodes, copies = population.genes[row], population.copies[row]
        for place in range(size_of(nodes)):
            node = nodes[place]
            kind = fold(node, STEP) & 127 | 128 if is_constant(node) else number_of(node) & 127
            agreeing[place] += copies * (2 * holders[place, kind] + copies)  # its square's growth
            holders[place, kind] += copies
            users[place] += copies
    everyone, compared, same, used, varied = float(population.individuals), 0.0, 0.0, 0, 0
    while users[used]:
        holders[used, :] = 0
        compared += users[used] * (2 * everyone - users[used])
        same += agreeing[used]
        varied += agreeing[used] < everyone * everyone
        used += 1
    run.genetic_diversity = 1 - same / compared if used else 0.0
    run.different_alleles = varied / max(1, used)


@kernel
def sizes(run: Run, into: Floats) -> None:
    """The size of the best row, and the mean size."""
    population, total = run.population, 0
    for row in range(population.support):
        total += size_of(population.genes[row]) * population.copies[row]
    into[0] = size_of(population.genes[population.best_row()])
    into[1] = total / population.individuals
