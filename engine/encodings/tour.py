"""Permutations read as round trips, which are alike when they share edges, not positions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.encoding import Flags, Tables, on_row, stored_row
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.permutation import Permutation, random_order, reverse_any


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


def room_for_neighbours(run: Run) -> NDArray[np.int32]:
    return np.zeros((run.length, 2 * len(run.population.copies)), np.int32)


@kernel
def list_neighbours(population: Population, following: NDArray[np.int32], directed: bool) -> None:
    """For each city, where each row goes next and, if direction is free, where it came from."""
    for row in range(population.support):
        previous = population.genes[row][-1]
        for city in population.genes[row]:
            following[previous, row if directed else 2 * row] = city
            if not directed:
                following[city, 2 * row + 1] = previous
            previous = city


@kernel
def _edge_diversity(
    run: Run, population: Population, following: NDArray[np.int32], directed: bool
) -> None:
    """The chance that an edge of one individual is missing from another, over its highest value."""
    cities, degree = run.length, 1 if directed else 2
    run.genetic_diversity = run.different_alleles = 0.0
    if cities - 1 <= degree:  # there is only one tour
        return
    list_neighbours(population, following, directed)
    holders, everyone = np.zeros(cities, np.int64), population.individuals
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

    operators: ClassVar[Mapping[str, Tables]] = {
        **Permutation.operators,
        "recommended": {
            "population": {"kind": "multiset", "size": 100},
            "initialisation": {"name": "near-neighbour"},
            "selection": {"name": "each-once"},
            "crossover": {"name": "edge-assembly", "probability": 1.0},
            "mutation": {"name": "any-move", "probability": 0.02},
            "replacement": {"name": "one-to-one"},
            "extinction": {"name": "lost-patience", "generations": 20, "patience": 0.25},
            "local_search": {"name": "two-opt"},
            # Crossover and local search count about twenty evaluations for each child.
            "stop": {"evaluations": 5_000_000, "optimum": True},
        },
        "recommended, format 1": {
            **Permutation.operators["recommended"],
            "population": {"kind": "multiset", "size": 48},
            "initialisation": {"name": "random"},
            "selection": {"name": "tournament"},
            "extinction": {"name": "lost-patience", "generations": 50, "patience": 1.0},
        },
    }
    trait_noun = "edge"
    alleles_label = "The share of each city's commonest edge"

    def install(self, run: Run) -> None:
        run.randomise = hook_of(on_row, random_order, stored_row, ())
        run.measure_diversity = hook_of(_edge_diversity, room_for_neighbours(run), self.directed)

    def install_distance(self, run: Run) -> None:
        space = np.zeros((2, self.length), np.int64)
        run.measure_distances = hook_of(_edge_distances, space, self.directed)

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, reverse_any, stored_row, ())

    def shared_traits(self, words: Ints, other: Ints) -> Flags:
        """The trait at a position is the edge from there to the next city."""
        following = np.empty_like(other)
        following[other] = np.roll(other, -1)
        ends = np.roll(words, -1)
        shared: Flags = following[words] == ends
        return shared if self.directed else shared | (following[ends] == words)

    def trait_text(self, words: Ints, position: int) -> str:
        return f"The edge from city {words[position]} to {words[(position + 1) % len(words)]}"

    def alleles(self, words: IntMatrix, shares: Floats, positions: Ints) -> Floats:
        """The positions stand for cities."""
        places, rows = np.argsort(words, axis=1)[:, positions], np.arange(len(words))[:, np.newaxis]
        sides = (1,) if self.directed or self.length < 3 else (1, -1)
        neighbours = np.concatenate([words[rows, (places + side) % self.length] for side in sides])
        weights = np.tile(shares, len(sides))
        return np.array([np.bincount(cities, weights).max() for cities in neighbours.T])
