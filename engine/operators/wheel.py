"""The roulette wheel: each row has a slot as wide as its weight times its copies."""

import math
from enum import IntEnum
from typing import Annotated

from engine.core.kernels import kernel
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import Floats


class Scaling(IntEnum):
    NONE = 0
    WINDOW = 1
    SIGMA = 2


ScalingParameter = Annotated[
    Scaling,
    Param(
        "Where weights start from: zero, the worst fitness (window), "
        "or two standard deviations below the mean (sigma)."
    ),
]


@kernel
def fitness_weights(run: Run, population: Population, scaling: Scaling) -> Floats:
    """A weight of 0 or more for each row. Uses the first row of `scratch_floats`.

    Unscaled positive fitness that is maximised is its own weight. When it is minimised, the best
    and the worst trade values. Where signs are mixed, the worst weighs nothing.
    """
    scores = population.score[: population.support]
    worst, best = math.inf, -math.inf
    for score in scores:
        worst, best = min(worst, score if score > -math.inf else worst), max(best, score)
    origin = worst
    if scaling == Scaling.NONE:
        origin = worst - max(0.0, worst, -best)
    elif scaling == Scaling.SIGMA:
        origin = _sigma_origin(population, worst)
    weights = run.scratch_floats[0, : len(scores)]
    for row in range(len(scores)):
        weights[row] = scores[row] - origin if scores[row] > origin else 0.0
    return weights


@kernel
def _sigma_origin(population: Population, worst: float) -> float:
    total = squares = 0.0
    for row in range(population.support):
        lead = max(0.0, population.score[row] - worst)
        total += population.copies[row] * lead
        squares += population.copies[row] * lead * lead
    mean = total / population.individuals
    return worst + mean - 2 * math.sqrt(max(0.0, squares / population.individuals - mean * mean))


@kernel
def slot_ends(population: Population, weights: Floats) -> Floats:
    """Turn weights, in place, into where each slot ends on a wheel of length 1.

    Weights that add up to nothing, or overflow, give every individual the same slot.
    """
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * population.copies[row]
        weights[row] = total
    if not 0 < total < math.inf:
        total = 0.0
        for row in range(len(weights)):
            total += population.copies[row]
            weights[row] = total
    for row in range(len(weights)):
        weights[row] /= total
    return weights


@kernel
def spin(run: Run, population: Population, weights: Floats, count: int) -> None:
    """Choose `count` rows independently. A guide to equal sectors spares each a long search."""
    ends, sectors = slot_ends(population, weights), 2 * len(weights)
    guide = run.scratch[0, : sectors + 1]
    guide[:] = 0
    for end in ends:
        guide[min(int(end * sectors) + 1, sectors)] += 1
    for sector in range(sectors):
        guide[sector + 1] += guide[sector]  # the slots that end before this sector
    for _ in range(count):
        pointer = run.rng.uniform()
        row = guide[min(int(pointer * sectors), sectors - 1)]
        row += ends[row] <= pointer
        while ends[row] <= pointer:
            row += 1
        run.choose(row)
