"""Replacement in which similar genotypes compete, so that several peaks can be held at once."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import rarely
from engine.core.declarations import Prepared
from engine.core.details import Detail
from engine.core.draws import Draw, pick, settle_whole
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note
from engine.operators.nearest import PivotIndex, least, nearest_living, pivot_index
from engine.operators.replacement import Ties, TiesParameter, unite
from engine.stages.decorators import niching

_BLOCK = 96


@niching
def restricted_tournament(
    run: Run,
    parents: Population,
    children: Population,
    window: Annotated[int, Param("Random rows among which the nearest is sought.", 1)] = 20,
    ties: TiesParameter = Ties.CHILD,
) -> None:
    """Each child duels with the most similar of a few rows, and takes its place if it wins (Harik).

    A child whose genotype a multiset already holds adds its copies to that row.
    """
    for child in range(children.support):
        if parents.support < run.size or (parents.merging and parents.find(children, child) >= 0):
            parents.insert(children, child, children.copies[child])
            continue
        opponent = _nearest_in_window(run, children, child, parents, window)
        old, new = parents.score[opponent], children.score[child]
        child_wins = new > old or (new == old and ties == Ties.CHILD)
        run.note(Note.DUEL, opponent, child, child_wins)
        if child_wins:
            parents.rewrite(opponent, children, child)
            parents.set_copies(opponent, children.copies[child])
    run.keep_best(parents, run.size)


@kernel
def _nearest_in_window(
    run: Run, source: Population, row: int, population: Population, window: int
) -> int:
    """Rows are drawn with replacement; a window as large as the population is all of it."""
    drawn, sampling = run.shortlist, window < population.support
    if sampling:
        for place in range(window):
            drawn[place] = run.rng.below(population.support)
        if rarely(run.trace.on):
            for place in range(window):
                drawn[place] = settle_whole(run, Draw.ROW, drawn[place], 0, population.support - 1)
        run.sample_size = window
    call(run.measure_distances, run, source, row, population)
    run.sample_size = 0
    distances = run.distances[: min(window, population.support)]
    closest = least(distances)
    nearest = int(drawn[closest]) if sampling else closest
    if rarely(run.trace.on):
        for place in range(len(distances)):
            run.trace.detail(Detail.DISTANCE, drawn[place] if sampling else place, distances[place])
        run.trace.detail(Detail.NEAREST, nearest, distances[closest])
    return nearest


class Pair(IntEnum):
    RANDOM = 0
    CLOSEST = 1


@niching
def join(
    run: Run,
    parents: Population,
    children: Population,
    # The distance between trees breaks the triangle inequality, on which the index relies.
    is_metric: Annotated[bool, Prepared(lambda problem: not problem.encoding.varies_in_size, True)],
    pair: Annotated[
        Pair, Param("Which rows join: a random one and its nearest, or the closest two of all.")
    ] = Pair.CLOSEST,
) -> None:
    """Parents and children unite; then neighbours join, until few enough rows remain.

    The fitter of the two takes the copies of both, so copies measure how crowded a niche is. At
    equal fitness the newer row stays (Manso and Correia).
    """
    union = unite(run, parents, children)
    nearest, gaps = np.full(union.support, -1), np.zeros(union.support)
    lowest = np.zeros(-(-union.support // _BLOCK))
    index = pivot_index(run, union, is_metric)
    for _ in range(union.support - run.size):
        row = _next_to_join(run, union, pair, index, nearest, gaps, lowest)
        older, newer = min(row, nearest[row]), max(row, nearest[row])
        taker, giver = (older, newer) if union.score[older] > union.score[newer] else (newer, older)
        run.trace.detail(Detail.JOIN, row, nearest[row], gaps[row])
        run.note(Note.ABSORB, union.table, taker, giver)
        if union.merging:
            union.set_copies(taker, union.copies[taker] + union.copies[giver])
        union.set_copies(giver, 0)
        _set_gap(gaps, lowest, giver, math.inf)
    union.compact()


@kernel
def _next_to_join(
    run: Run, union: Population, pair: Pair, index: PivotIndex, nearest: Ints, gaps: Floats,
    lowest: Floats,
) -> int:  # fmt: skip
    """A living row, with its living neighbour in `nearest`.

    A gap only grows as rows go, so an old one is a lower bound, measured again when it comes up.
    """
    while True:
        if pair == Pair.CLOSEST:
            start = _BLOCK * least(lowest)
            row = start + least(gaps[start : start + _BLOCK])
        else:
            row = pick(run, Draw.ROW, union.support)
        if union.copies[row] == 0:
            continue
        if nearest[row] >= 0 and union.copies[nearest[row]] > 0:
            return row
        nearest[row], gap = nearest_living(run, union, row, index)
        _set_gap(gaps, lowest, row, gap)
        if pair == Pair.RANDOM:
            return row


@kernel
def _set_gap(gaps: Floats, lowest: Floats, row: int, gap: float) -> None:
    """`lowest` holds the least gap in each block of rows, so the least of all is soon found."""
    gaps[row], start = gap, row - row % _BLOCK
    lowest[row // _BLOCK] = gaps[start + least(gaps[start : start + _BLOCK])]
