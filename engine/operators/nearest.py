"""Finds a row's nearest neighbour without measuring its distance to every other row.

The rows are sorted by their distance from one of them, the *pivot*. Two rows are at least as far
apart as those distances differ, so the search goes outwards in that order and can stop early.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import either
from engine.core.population import Population
from engine.core.run import Run

FEWEST_INDEXED = 400
"""With fewer rows, measuring all the distances is quicker."""
_FIRST_STRIDE = 8
_ROUNDING = 1e-9


class PivotIndex(NamedTuple):
    order: Ints
    """The rows, nearest to the pivot first. It is empty where no index is used."""
    places: Ints
    """Each row's place in that order."""
    radii: Floats
    """The distances from the pivot, in that order."""


@kernel
def pivot_index(run: Run, rows: Population, is_metric: bool) -> PivotIndex:
    count = rows.support if is_metric and rows.support >= FEWEST_INDEXED else 0
    radii, pivot = run.distances[:count], 0
    for _ in range(2 if count else 0):  # A pivot at the edge spreads the others out most.
        call(run.measure_distances, run, rows, pivot, rows)
        pivot = int(np.argmax(radii))
    order, places, sorted_radii = np.argsort(radii), np.empty(count, np.int64), np.empty(count)
    for place in range(count):
        places[order[place]], sorted_radii[place] = place, radii[order[place]]
    return PivotIndex(order, places, sorted_radii)


@kernel
def nearest_living(run: Run, rows: Population, row: int, index: PivotIndex) -> tuple[int, float]:
    """The first of the nearest other rows that have copies, and its distance."""
    if not len(index.order):
        return _nearest_of_all(run, rows, row)
    order, radii, radius = index.order, index.radii, index.radii[index.places[row]]
    low, high, stride = index.places[row], index.places[row] + 1, _FIRST_STRIDE
    nearest, gap = -1, math.inf
    while True:
        goes_down = low > 0 and radius - radii[low - 1] <= gap + _ROUNDING
        goes_up = high < len(order) and radii[high] - radius <= gap + _ROUNDING
        if not (goes_down or goes_up):
            return nearest, gap
        if 16 * (high - low) > len(order):  # With many genes, all rows are about equally far.
            return _nearest_of_all(run, rows, row)
        first, end = max(0, low - stride * goes_down), min(len(order), high + stride * goes_up)
        for start, stop in ((first, low), (high, end)):
            for other in order[start:stop]:
                run.shortlist[run.sample_size] = other
                run.sample_size += rows.copies[other] > 0
        if run.sample_size:
            call(run.measure_distances, run, rows, row, rows)
        for place in range(run.sample_size):
            other, distance = run.shortlist[place], run.distances[place]
            if distance < gap or (distance == gap and other < nearest):
                nearest, gap = other, distance
        low, high, stride, run.sample_size = first, end, stride + stride // 2, 0


@kernel
def _nearest_of_all(run: Run, rows: Population, row: int) -> tuple[int, float]:
    call(run.measure_distances, run, rows, row, rows)
    distances = run.distances[: rows.support]
    for other in range(rows.support):
        distances[other] = either(rows.copies[other] > 0, distances[other], math.inf)
    distances[row] = math.inf
    nearest = least(distances)
    return nearest, distances[nearest]


@kernel
def least(values: Floats) -> int:
    """The place of the first of the lowest values, of which none is negative."""
    ranks = values.view(np.int64)  # in the same order, and compared several at a time
    place, lowest = 0, ranks[0]
    if len(ranks) > 64:  # two such passes then beat one that goes value by value
        for other in range(len(ranks)):
            lowest = min(lowest, ranks[other])
        while ranks[place] != lowest:
            place += 1
        return place
    for other in range(1, len(ranks)):
        lower = ranks[other] < lowest
        place, lowest = either(lower, other, place), either(lower, ranks[other], lowest)
    return place
