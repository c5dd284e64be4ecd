"""The roulette wheel: each row has a slot as wide as its weight times its copies."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.draws import Draw, aim_spins, fraction, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run

# Huge scores are scaled by a power of two, which is exact, so that their sums cannot overflow.
_HUGE, _SHRINK = 1e140, 2.0**-560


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
def fitness_weights(population: Population, scaling: Scaling) -> Floats:
    """A weight of 0 or more for each row.

    Unscaled positive fitness that is maximised is its own weight. When it is minimised, the best
    and the worst trade values. Where signs are mixed, the worst weighs nothing.
    """
    scores = population.score[: population.support]
    worst, best = math.inf, -math.inf
    for score in scores:
        worst, best = min(worst, score if score > -math.inf else worst), max(best, score)
    scale = _SHRINK if max(best, -worst) > _HUGE else 1.0
    worst, best = scale * worst, scale * best
    origin = worst
    if scaling == Scaling.NONE:
        origin = worst - max(0.0, worst, -best)
    elif scaling == Scaling.SIGMA:
        origin = _sigma_origin(population, worst, scale)
    population.trace.detail(Detail.ORIGIN, origin / scale)
    weights = np.empty(len(scores))
    for row in range(len(scores)):
        weights[row] = scale * scores[row] - origin if scale * scores[row] > origin else 0.0
    return weights


@kernel
def _sigma_origin(population: Population, worst: float, scale: float) -> float:
    total = squares = 0.0
    for row in range(population.support):
        lead = max(0.0, scale * population.score[row] - worst)
        total += population.copies[row] * lead
        squares += population.copies[row] * lead * lead
    mean = total / population.individuals
    return worst + mean - 2 * math.sqrt(max(0.0, squares / population.individuals - mean * mean))


@kernel
def slot_ends(population: Population, weights: Floats) -> Floats:
    """Turn weights, in place, into where each slot ends on a wheel of length 1.

    Weights that add up to nothing give every individual the same slot.
    """
    if rarely(population.trace.on):
        for row in range(len(weights)):
            population.trace.detail(Detail.SLOT, row, weights[row])
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * population.copies[row]
        weights[row] = total
    if not total > 0:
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
    guide = np.zeros(sectors + 1, np.int64)
    for end in ends:
        guide[min(int(end * sectors) + 1, sectors)] += 1
    for sector in range(sectors):
        guide[sector + 1] += guide[sector]  # the slots that end before this sector
    aim_spins(run, ends)
    for _ in range(count):
        pointer = fraction(run, Draw.SPIN)
        row = guide[min(int(pointer * sectors), sectors - 1)]
        row += ends[row] <= pointer
        while ends[row] <= pointer:
            row += 1
        run.choose(row)


@kernel
def spin_once(run: Run, population: Population, weights: Floats, count: int) -> None:
    """Choose `count` rows with one spin and evenly spaced pointers."""
    ends = slot_ends(population, weights)
    chosen, offset, row = np.empty(count, np.int64), fraction(run, Draw.SPIN), 0
    for pointer in range(count):
        while ends[row] * count <= pointer + offset and ends[row] < 1:
            row += 1
        # The pool is shuffled, or neighbours would always mate.
        place = pick(run, Draw.SHUFFLE, pointer + 1)
        run.trace.detail(Detail.POINTER, pointer, row)
        chosen[pointer] = chosen[place]
        chosen[place] = row
    for parent in chosen:
        run.choose(int(parent))
