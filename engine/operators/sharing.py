"""Fitness sharing and clearing, which make similar individuals divide what their peak offers."""

import math
from typing import Annotated

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats, Ints
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.ranking import highest_first
from engine.core.run import Run
from engine.operators.replacement import eliminate, unite
from engine.operators.wheel import Scaling, ScalingParameter, fitness_weights, spin_once
from engine.stages.decorators import niching, operator

Radius = Annotated[
    float,
    Param(
        "Genotypes nearer than this are in one niche. 1 is a variable's range, or every gene.",
        1e-9,
        1000,
    ),
]
Power = Annotated[
    float, Param("Weights are raised to it, which favours the highest peaks.", 1, 1000)
]
Capacity = Annotated[int, Param("Individuals that win in each niche.", 1)]


@operator("selection", needs_distances=True)
def sharing(
    run: Run,
    population: Population,
    count: int,
    radius: Radius = 0.1,
    alpha: Annotated[
        float, Param("How sharing falls with distance. At 1 it falls in a line.", 0.01, 100)
    ] = 1.0,
    power: Power = 1.0,
    scaling: ScalingParameter = Scaling.NONE,
) -> None:
    """Each individual's weight is divided by its niche count (Goldberg and Richardson).

    An individual at a distance d within the radius adds 1 - (d / radius) ^ alpha to that count.
    Stochastic universal sampling then fills the pool, so each peak gets individuals in proportion
    to its height.
    """
    weights = _weights(population, scaling, power)
    crowds = _niche_counts(run, population, radius, alpha)
    for row in range(len(weights)):
        run.trace.detail(Detail.NICHE_COUNT, row, weights[row], crowds[row])
        weights[row] /= crowds[row]
    spin_once(run, population, weights, count)


@kernel
def _niche_counts(run: Run, population: Population, radius: float, alpha: float) -> Floats:
    """Each pair of rows is measured once, and a row's own copies count in full."""
    copies, crowds = population.copies, np.empty(population.support)
    for row in range(population.support):
        crowds[row], run.shortlist[row] = copies[row], row
        distances = _to_shortlist(run, population, row, row)
        for other in range(row):
            if distances[other] < radius:
                share = 1 - math.pow(distances[other] / radius, alpha)
                crowds[row] += share * copies[other]
                crowds[other] += share * copies[row]
    return crowds


@operator("selection", needs_distances=True)
def clearing(
    run: Run,
    population: Population,
    count: int,
    radius: Radius = 0.1,
    capacity: Capacity = 1,
    power: Power = 1.0,
    scaling: ScalingParameter = Scaling.NONE,
) -> None:
    """The best few of each niche keep their weight, and all the others lose it (Pétrowski).

    Each copy counts as an individual. Stochastic universal sampling then fills the pool.
    """
    weights = _weights(population, scaling, power)
    order = highest_first(population.score[: population.support], False)
    winning = _clear(run, population, order, radius, capacity)
    for row in range(len(weights)):
        weights[row] *= winning[row] / population.copies[row]
    spin_once(run, population, weights, count)


@niching
def elitist_clearing(
    run: Run,
    parents: Population,
    children: Population,
    radius: Radius = 0.1,
    capacity: Capacity = 1,
) -> None:
    """Parents and children unite, and the winners of each niche survive before any other row.

    The best of the cleared rows take the places that are left. At equal fitness a child wins.
    """
    union = unite(run, children, parents)
    if union.support <= run.size:
        return
    order = highest_first(union.score[: union.support], False)
    winning, places = _clear(run, union, order, radius, capacity), run.size
    for wanted in (True, False):
        for row in order:
            if (winning[row] > 0) == wanted:
                places -= 1
                if places < 0:
                    eliminate(run, union, row, run.size)
    union.compact()


@kernel
def _clear(run: Run, population: Population, order: Ints, radius: float, capacity: int) -> Ints:
    """The copies of each row that win. From the best down, each winner clears its own niche."""
    winning = np.empty(population.support, np.int64)
    for row in order:
        winning[row] = population.copies[row]
    for rank in range(len(order)):
        winner, uncleared, room = order[rank], 0, capacity
        if winning[winner] == 0:
            continue
        for row in order[rank:]:
            run.shortlist[uncleared] = row
            uncleared += winning[row] > 0
        distances = _to_shortlist(run, population, winner, uncleared)
        for place in range(uncleared):
            if distances[place] < radius:
                row = run.shortlist[place]
                kept = min(winning[row], room)
                run.trace.detail(Detail.CLEARING, winner, row, distances[place], winning[row], kept)
                winning[row], room = kept, room - kept
    return winning


@kernel
def _to_shortlist(run: Run, population: Population, row: int, count: int) -> Floats:
    """The distances from a row to the first `count` rows of `run.shortlist`."""
    if count > 0:
        run.sample_size = count
        call(run.measure_distances, run, population, row, population)
        run.sample_size = 0
    return run.distances


@kernel
def _weights(population: Population, scaling: Scaling, power: float) -> Floats:
    """The wheel's weights. If none is above 0, each is 1, so that niches count on a plateau too."""
    weights, heaviest = fitness_weights(population, scaling), 0.0
    for weight in weights:
        heaviest = max(heaviest, weight)
    for row in range(len(weights)):
        if heaviest == 0:
            weights[row] = 1.0
        elif power != 1:  # The heaviest keeps its weight, so that no power can overflow.
            weights[row] = heaviest * math.pow(weights[row] / heaviest, power)
    return weights
