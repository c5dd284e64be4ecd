"""Crossover and mutation of named variables. Each variable changes as its kind allows."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, happens, normal, pick, pick_two
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.scales import Scales, change_one, put
from engine.encodings.variables import Variables
from engine.operators.real_crossover import Reach
from engine.operators.real_mutation import Sigma
from engine.stages.decorators import GeneProbability, crossover, mutation


@kernel
def _maybe_swap(first: Floats, second: Floats, run: Run, gene: int, chance: float) -> None:
    swaps = happens(run, Draw.COIN, chance)
    run.trace.detail(Detail.TRADE, gene, swaps)
    if swaps:
        first[gene], second[gene] = second[gene], first[gene]


@crossover(Variables)
def uniform(
    first: Floats,
    second: Floats,
    run: Run,
    swap: Annotated[float, Param("Chance that a variable is swapped.", 0, 1)] = 0.5,
) -> None:
    """Toss a coin for each variable to decide which child gets which parent's value."""
    for gene in range(len(first)):
        _maybe_swap(first, second, run, gene, swap)


@crossover(Variables)
def blend(first: Floats, second: Floats, run: Run, scales: Scales, reach: Reach = 0.5) -> None:
    """Each number is drawn from between the parents, or a little beyond. Choices may swap."""
    for gene in range(len(first)):
        x, y = first[gene], second[gene]
        if not scales.is_choice[gene]:
            gap, width = scales.step_between(gene, x, y), 1 + 2 * reach
            share = fraction(run, Draw.FRACTION) * width - reach
            put(first, run, 0, gene, scales.moved(run, gene, x, share, gap))
            share = reach - fraction(run, Draw.FRACTION) * width
            put(second, run, 1, gene, scales.moved(run, gene, y, share, gap))
        else:
            _maybe_swap(first, second, run, gene, 0.5)


@crossover(Variables)
def differential(
    first: Floats,
    second: Floats,
    run: Run,
    scales: Scales,
    scale: Annotated[float, Param("The mean factor on the difference.", 0, 10)] = 0.55,
    share: Annotated[float, Param("Chance that each variable is crossed.", 0, 1)] = 0.3,
    whole: Annotated[float, Param("Share of the matings that cross every variable.", 0, 1)] = 0.85,
) -> None:
    """Take numbers from the other parent, moved by the difference of two random rows.

    As in differential evolution, steps follow the population's own size and shape. Choices have
    no difference, so they may only swap.
    """
    one, another = pick_two(run, Draw.ROW, run.population.support)
    head, tail = run.population.reals[one], run.population.reals[another]
    factor = scale * (0.5 + fraction(run, Draw.FRACTION))
    rate = 1.0 if happens(run, Draw.COIN, whole) else share
    certain = pick(run, Draw.POSITION, len(first))
    run.trace.detail(Detail.DIFFERENCE, one, another, scale, factor, rate)
    for gene in range(len(first)):
        x, y = first[gene], second[gene]
        if scales.is_choice[gene]:
            _maybe_swap(first, second, run, gene, 0.5)
        elif gene == certain or happens(run, Draw.COIN, rate):
            difference = scales.step_between(gene, tail[gene], head[gene])
            put(first, run, 0, gene, scales.moved(run, gene, y, factor, difference))
            put(second, run, 1, gene, scales.moved(run, gene, x, -factor, difference))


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
    value = scales.mutated(run, position, genes[position], sigma * normal(run))
    put(genes, run, 0, position, value)


@mutation(Variables)
def random_reset(
    genes: Floats, position: int, run: Run, probability: GeneProbability, scales: Scales
) -> None:
    """Give some variables another value, drawn from their whole range."""
    put(genes, run, 0, position, scales.another(run, position, genes[position]))


@mutation(Variables)
def multiscale(
    genes: Floats,
    run: Run,
    scales: Scales,
    decades: Annotated[float, Param("Powers of ten that the steps span.", 0, 16)] = 3.0,
) -> bool:
    """Change one variable. A number takes a step of any size, each decade as often.

    A whole number moves by at least 1, and a choice becomes any of the others.
    """
    change_one(genes, run, scales, 1.0, decades)
    return True
