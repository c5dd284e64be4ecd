"""Selection: who enters the mating pool."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.words import either
from engine.core.details import Detail
from engine.core.draws import Draw, happens, pick, pick_entrant, pick_two
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.ranking import cutoff
from engine.core.run import Run
from engine.operators.wheel import Scaling, ScalingParameter, fitness_weights, spin, spin_once
from engine.stages.births import ParentColumn
from engine.stages.decorators import selection


@selection
def tournament(
    run: Run,
    population: Population,
    count: int,
    size: Annotated[int, Param("Entrants in each tournament.", 1, 1000)] = 2,
) -> None:
    """The best of a few individuals, drawn by index so that copies count."""
    for _ in range(count):
        winner = pick_entrant(run, population)
        for _ in range(size - 1):
            opponent = pick_entrant(run, population)
            winner = either(population.score[opponent] > population.score[winner], opponent, winner)
        run.choose(winner)


@selection
def roulette(
    run: Run, population: Population, count: int, scaling: ScalingParameter = Scaling.NONE
) -> None:
    """Each individual's chance is proportional to its fitness.

    When minimising, the best and the worst trade weights. Where some fitness is negative and some
    positive, weights are measured from the worst.
    """
    spin(run, population, fitness_weights(population, scaling), count)


@selection
def stochastic_universal(
    run: Run, population: Population, count: int, scaling: ScalingParameter = Scaling.NONE
) -> None:
    """One spin of the roulette wheel, with evenly spaced pointers (Baker).

    Each row is chosen as often as expected, give or take less than one.
    """
    spin_once(run, population, fitness_weights(population, scaling), count)


@selection
def rank(
    run: Run,
    population: Population,
    count: int,
    pressure: Annotated[float, Param("The best one's chance, over the average.", 1, 2)] = 1.5,
) -> None:
    """Each individual's chance rises in equal steps from the worst to the best (Baker).

    Equals share their ranks. Taking the better of two different individuals with probability
    pressure / 2 gives exactly these chances, with no need to sort.
    """
    for _ in range(count):
        one, another = pick_two(run, Draw.ENTRANT, population.individuals)
        first, second = population.search(one), population.search(another)
        first_is_better = population.score[first] > population.score[second]
        takes_better = happens(run, Draw.FITTER, pressure / 2)
        run.trace.detail(Detail.RANKED, first, second)
        run.choose(either(first_is_better == takes_better, first, second))


@selection
def truncation(
    run: Run,
    population: Population,
    count: int,
    share: Annotated[float, Param("Share of the rows that may breed.", 0.001, 1)] = 0.5,
) -> None:
    """Only the best rows breed, each in proportion to its copies.

    Rows that tie for the last places share them.
    """
    scores = population.score[: population.support]
    places = math.ceil(share * len(scores) - 1e-9)
    threshold, last_places = cutoff(scores, places, run.distances)
    run.trace.detail(Detail.CUTOFF, threshold, places, last_places)
    tied = 0
    for score in scores:
        tied += score == threshold
    weights = np.empty(len(scores))
    for row in range(len(scores)):
        weights[row] = (scores[row] > threshold) + (scores[row] == threshold) * last_places / tied
    spin(run, population, weights, count)


class Unit(IntEnum):
    COPY = 0
    GENOTYPE = 1


@selection
def uniform(
    run: Run,
    population: Population,
    count: int,
    by: Annotated[Unit, Param("Whether each copy or each row has the same chance.")] = Unit.COPY,
) -> None:
    """Fitness plays no part, which leaves all the pressure to replacement."""
    for _ in range(count):
        if by == Unit.COPY:
            run.choose(population.search(pick(run, Draw.ENTRANT, population.individuals)))
        else:
            run.choose(pick(run, Draw.ROW, population.support))


@selection
def each_once(run: Run, population: Population, count: int, parent: ParentColumn) -> None:
    """Every row is chosen once, in random order, before any is chosen again.

    Fitness plays no part. With the replacement `one-to-one`, each child then meets the parent that
    it began as.
    """
    waiting, left = run.pending, 0
    for _ in range(count):
        if left == 0:
            left = population.support
            for row in range(left):
                waiting[row], population.columns[row, parent[0]] = row, row
        place = pick(run, Draw.SHUFFLE, left)
        run.trace.detail(Detail.TURN, left)
        run.choose(waiting[place])
        left -= 1
        waiting[place] = waiting[left]
