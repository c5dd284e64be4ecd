"""Permutations read as round trips, which are alike when they share edges, not positions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.base import on_row
from engine.core.encodings.permutation import Permutation, ordering, random_order
from engine.core.kernels import kernel
from engine.core.native import hook_of
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import IntMatrix, Ints


@kernel
def _edge_distances(
    run: Run, population: Population, row: int, other: Population, space: IntMatrix, directed: bool
) -> None:
    """Fill `run.distances` with the share of each tour's edges that `row` lacks."""
    following, preceding = space[0], space[1]
    tour: Ints = population.genes[row]
    previous = tour[-1]
    for city in tour:
        following[previous] = city
        preceding[city] = -1 if directed else previous
        previous = city
    for place in range(run.sample_size or other.support):
        tour, shared = other.genes[run.shortlist[place] if run.sample_size else place], 0
        previous = tour[-1]
        for city in tour:
            shared += (following[previous] == city) | (preceding[previous] == city)
            previous = city
        run.distances[place] = (len(tour) - shared) / len(tour)


@kernel
def _edge_diversity(
    run: Run, population: Population, following: NDArray[np.int32], directed: bool
) -> None:
    """The chance that an edge of one individual is missing from another, over its highest value.

    `following` is working space: for each city, where each row goes next and where it came from.
    """
    cities, degree = run.length, 1 if directed else 2
    run.genetic_diversity = run.different_alleles = 0.0
    if cities - 1 <= degree:  # there is only one tour
        return
    for row in range(population.support):
        previous = population.genes[row][-1]
        for city in population.genes[row]:
            following[previous, degree * row] = city
            if not directed:
                following[city, 2 * row + 1] = previous
            previous = city
    holders, everyone = run.scratch[0], population.individuals
    holders[:cities] = 0
    agreeing, fixed = 0.0, 0
    for city in range(cities):
        ends = following[city, : degree * population.support]
        for end in range(len(ends)):
            holders[ends[end]] += population.copies[end >> (degree - 1)]
        squares = 0
        for neighbour in ends:
            squares += holders[neighbour] * holders[neighbour]
            fixed += holders[neighbour] == everyone
            holders[neighbour] = 0
        agreeing += squares
    shared = agreeing / (float(everyone) * everyone * degree * cities)
    run.genetic_diversity = (1 - shared) / (1 - degree / (cities - 1))
    run.different_alleles = 1 - fixed / (degree * cities)


@dataclass(frozen=True)
class Tour(Permutation):
    """A round trip through `length` cities. If `directed`, an edge differs from its reverse."""

    directed: bool = False

    def install(self, run: Run) -> None:
        following = np.zeros((self.length, 2 * len(run.population.copies)), np.int32)
        run.randomise = hook_of(on_row, random_order, ordering, ())
        run.measure_diversity = hook_of(_edge_diversity, following, self.directed)

    def install_distance(self, run: Run) -> None:
        space = np.zeros((2, self.length), np.int64)
        run.measure_distances = hook_of(_edge_distances, space, self.directed)
