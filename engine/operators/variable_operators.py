"""Crossover and mutation of named variables. Each variable changes as its kind allows."""

from typing import Annotated

from engine.compiler.structs import Floats
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.scales import Scales, change_one
from engine.encodings.variables import Variables
from engine.operators.real_crossover import Reach
from engine.operators.real_mutation import Sigma
from engine.stages.decorators import GeneProbability, crossover, mutation


@crossover(Variables)
def uniform(
    first: Floats,
    second: Floats,
    run: Run,
    swap: Annotated[float, Param("Chance that a variable is swapped.", 0, 1)] = 0.5,
) -> None:
    """Toss a coin for each variable to decide which child gets which parent's value."""
    for gene in range(len(first)):
        if run.rng.chance(swap):
            first[gene], second[gene] = second[gene], first[gene]


@crossover(Variables)
def blend(first: Floats, second: Floats, run: Run, scales: Scales, reach: Reach = 0.5) -> None:
    """Each number is drawn from between the parents, or a little beyond. Choices may swap."""
    for gene in range(len(first)):
        x, y = first[gene], second[gene]
        if not scales.is_choice[gene]:
            gap, width = scales.step_between(gene, x, y), 1 + 2 * reach
            first[gene] = scales.moved(run, gene, x, (run.rng.uniform() * width - reach) * gap)
            second[gene] = scales.moved(run, gene, y, (reach - run.rng.uniform() * width) * gap)
        elif run.rng.chance(0.5):
            first[gene], second[gene] = y, x


@crossover(Variables)
def differential(
    first: Floats,
    second: Floats,
    run: Run,
    scales: Scales,
    scale: Annotated[float, Param("The mean factor on the difference.", 0, 10)] = 0.6,
    share: Annotated[float, Param("Chance that each variable is crossed.", 0, 1)] = 0.3,
    whole: Annotated[float, Param("Share of the matings that cross every variable.", 0, 1)] = 0.5,
) -> None:
    """Take numbers from the other parent, moved by the difference of two random rows.

    As in differential evolution, steps follow the population's own size and shape. Choices have
    no difference, so they may only swap.
    """
    one, another = run.rng.two_different(run.population.support)
    head, tail = run.population.reals[one], run.population.reals[another]
    factor = scale * (0.5 + run.rng.uniform())
    rate = 1.0 if run.rng.chance(whole) else share
    certain = run.rng.below(len(first))
    for gene in range(len(first)):
        x, y = first[gene], second[gene]
        if scales.is_choice[gene]:
            if run.rng.chance(0.5):
                first[gene], second[gene] = y, x
        elif gene == certain or run.rng.chance(rate):
            step = factor * scales.step_between(gene, tail[gene], head[gene])
            first[gene] = scales.moved(run, gene, y, step)
            second[gene] = scales.moved(run, gene, x, -step)


@mutation(Variables)
def gaussian(
    genes: Floats,
    position: int,
    run: Run,
    probability: GeneProbability,
    scales: Scales,
    sigma: Sigma = 0.1,
) -> None:
    """Add normally distributed noise to some numbers, and give some choices another value.

    A whole number moves by at least 1. On a log scale, the noise is added to the logarithm.
    """
    genes[position] = scales.mutated(run, position, genes[position], sigma * run.rng.normal())


@mutation(Variables)
def random_reset(
    genes: Floats, position: int, run: Run, probability: GeneProbability, scales: Scales
) -> None:
    """Give some variables another value, drawn from their whole range."""
    genes[position] = scales.another(run, position, genes[position])


@mutation(Variables)
def multiscale(
    genes: Floats,
    run: Run,
    scales: Scales,
    decades: Annotated[float, Param("Powers of ten that the steps span.", 0, 16)] = 2.0,
) -> bool:
    """Change one variable. A number takes a step of any size, each decade as often.

    A whole number moves by at least 1, and a choice becomes any of the others.
    """
    change_one(genes, run, scales, 1.0, decades)
    return True
