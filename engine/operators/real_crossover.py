"""Crossover of real vectors. Random numbers are fresh for each gene."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import either, trailing_zeros
from engine.core.details import Detail
from engine.core.draws import Draw, coin_of, exponential, fraction, happens, mask, pick, pick_two
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.bits import low_bits
from engine.encodings.reals import Reals
from engine.operators.bounds import Bounds, BoundsParameter, within
from engine.stages.decorators import crossover

Reach = Annotated[
    float, Param("How far past its parents a child may lie, as a share of their distance.", 0, 10)
]


@kernel
def _weigh(
    first: Floats, second: Floats, run: Run, least: float, most: float, bounds: Bounds
) -> None:
    for gene in range(len(first)):
        x, y = first[gene], second[gene]
        weight = least + fraction(run, Draw.FRACTION) * (most - least)
        step = weight * (x - y)
        first[gene] = within(run, gene, y + step, bounds)
        second[gene] = within(run, gene, x - step, bounds)
        run.trace.detail(Detail.WEIGH, gene, least, most, weight, first[gene], second[gene])


@kernel
def _scatter(
    first: Floats, second: Floats, run: Run, below: float, above: float, bounds: Bounds
) -> None:
    for gene in range(len(first)):
        distance = abs(first[gene] - second[gene])
        start = min(first[gene], second[gene]) - below * distance
        width = (below + 1 + above) * distance
        first[gene] = within(run, gene, start + fraction(run, Draw.FRACTION) * width, bounds)
        second[gene] = within(run, gene, start + fraction(run, Draw.FRACTION) * width, bounds)
        run.trace.detail(Detail.SCATTER, gene, start, width, first[gene], second[gene])


@crossover(Reals)
def arithmetic(
    first: Floats,
    second: Floats,
    run: Run,
    reach: Reach = 0.0,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Weighted averages of the parents: w·x + (1 - w)·y and (1 - w)·x + w·y, for a random w."""
    _weigh(first, second, run, -reach, 1 + reach, bounds)


@crossover(Reals)
def blend(
    first: Floats,
    second: Floats,
    run: Run,
    reach: Reach = 0.5,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Each gene is uniform on the interval between the parents, widened at both ends (BLX)."""
    _scatter(first, second, run, reach, reach, bounds)


@crossover(Reals)
def simulated_binary(
    first: Floats,
    second: Floats,
    run: Run,
    index: Annotated[float, Param("The higher, the nearer the parents.", 0, 1000)] = 15.0,
    share: Annotated[float, Param("Chance that each gene is crossed.", 0, 1)] = 0.5,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Children spread round their parents' mean as one-point crossover spreads bits (SBX).

    Their distance is the parents' times a factor whose logarithm is exponential with mean
    1 / (index + 1), and as often negative as positive. A coin says which child gets which value.
    """
    for start in range(0, len(first), 64):
        crossed = mask(run, share, start, len(first)) & low_bits(min(64, len(first) - start))
        widened, swapped = run.rng.word(), run.rng.word()
        while crossed:
            place = trailing_zeros(crossed)
            crossed &= crossed - 1
            gene = start + place
            power = exponential(run) / (index + 1)
            spread = math.exp(either(coin_of(run, widened, place), power, -power))
            mean, half = (first[gene] + second[gene]) / 2, (first[gene] - second[gene]) / 2
            step = spread * either(coin_of(run, swapped, place), -half, half)
            first[gene] = within(run, gene, mean + step, bounds)
            second[gene] = within(run, gene, mean - step, bounds)
            run.trace.detail(Detail.SPREAD, gene, index, spread, first[gene], second[gene])


@crossover(Reals)
def differential(
    first: Floats,
    second: Floats,
    run: Run,
    scale: Annotated[float, Param("The mean factor on the difference.", 0, 10)] = 0.6,
    share: Annotated[float, Param("Chance that each gene is crossed.", 0, 1)] = 0.1,
    whole: Annotated[float, Param("Share of the matings that cross every gene.", 0, 1)] = 0.5,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Take genes from the other parent, moved by the difference of two random rows.

    As in differential evolution, steps follow the population's own size and shape. Crossing every
    gene tracks a slanting valley; crossing few, and at least one, suits independent genes.
    """
    one, another = pick_two(run, Draw.ROW, run.population.support)
    head, tail = run.population.reals[one], run.population.reals[another]
    factor = scale * (0.5 + fraction(run, Draw.FRACTION))
    rate = 1.0 if happens(run, Draw.COIN, whole) else share
    certain = pick(run, Draw.POSITION, len(first))
    run.trace.detail(Detail.DIFFERENCE, one, another, scale, factor, rate)
    for gene in range(len(first)):
        if gene == certain or happens(run, Draw.COIN, rate):
            x, y, step = first[gene], second[gene], factor * (head[gene] - tail[gene])
            first[gene] = within(run, gene, y + step, bounds)
            second[gene] = within(run, gene, x - step, bounds)
            run.trace.detail(Detail.DISPLACE, gene, step, first[gene], second[gene])


@crossover(Reals)
def multiset_arithmetic(
    first: Floats,
    second: Floats,
    run: Run,
    clone: int,
    partner_clone: int,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Arithmetic crossover whose weights range more widely for each further copy (MuAX).

    When clones a and b mate, the weight is uniform from -a/2 to 1 + b/2.
    """
    _weigh(first, second, run, -clone / 2, 1 + partner_clone / 2, bounds)


@crossover(Reals)
def multiset_blend(
    first: Floats,
    second: Floats,
    run: Run,
    clone: int,
    partner_clone: int,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Blend crossover whose interval widens for each further copy (MuBX).

    When clones a and b mate, it reaches a times the parents' distance below and b times above.
    """
    _scatter(first, second, run, float(clone), float(partner_clone), bounds)
