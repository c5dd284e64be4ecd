"""Where the next climb starts, given the optima that earlier climbs have found.

Distances are those of the encoding, in which each gene's range is 1.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.compiler.words import rarely
from engine.core.declarations import State, StateGroup
from engine.core.details import Detail
from engine.core.draws import Draw, happens, pick, pick_other
from engine.core.population import Population
from engine.core.ranking import highest_first
from engine.core.run import Run
from engine.operators.draws import log_uniform
from engine.operators.eras import least_spent
from engine.operators.hill_valley import has_valley, put_trial, score_trial
from engine.stages.optima import (
    EFFORT,
    ISOLATION,
    RETRIES,
    lowest_tie,
    margin_of,
    nearest_optimum,
    rediscover,
    ties_best,
)


class Start(IntEnum):
    NEWCOMER = 0
    RETRY = 1
    DIFFERENCE = 2
    CROSSOVER = 3


KINDS = len(Start)
NAMES = {
    Start.NEWCOMER: "a newcomer",
    Start.RETRY: "a known optimum",
    Start.DIFFERENCE: "a difference of optima",
    Start.CROSSOVER: "a crossover of optima",
}
_SCOUTS = 24  # the points that are bred from optima, for one start
_NEIGHBOURS = 20
_SAME_POINT = 1e-3
_WIDEST = 0.4  # the most room that a gene gets, however far the nearest optimum is
_FARTHEST_SHARE = 0.8  # how often the farthest newcomer is taken, and not the fittest
_MOST_DOUBLINGS = 4.0


class Climb(StateGroup):
    """The climb in progress, and what each kind of start has cost."""

    kind: Annotated[Floats, State("The kind of start that this climb had.")]
    payer: Annotated[Floats, State("The kind whose turn it was, which pays for the climb.")]
    base: Annotated[Floats, State("The place of the optimum that it set out from, or -1.", -1)]
    brood: Annotated[Floats, State("Its children in each generation.")]
    cost: Annotated[Floats, State("The genotypes that it has tried.", resets=True)]
    summit: Annotated[Floats, State("The best feasible genes that it has met.", size=int)]
    height: Annotated[Floats, State("Their score.", -math.inf, resets=True)]
    unevenness: Annotated[Floats, State("The range of its last children's scores.")]
    spent: Annotated[Floats, State("The cost that each kind of start has paid.", size=KINDS)]


@kernel
def next_kind(run: Run, climb: Climb, shares: tuple[float, ...]) -> int:
    """The kind that has paid least for its share. With under three optima, it is a newcomer."""
    chosen = least_spent(run, climb.spent, shares) if run.optima.support >= 3 else 0
    run.trace.detail(Detail.NEXT_CLIMB, chosen)
    return chosen


@kernel
def choose_start(run: Run, parents: Population, climb: Climb, kind: int) -> tuple[float, float]:
    """Put the start in `climb.summit`. Returns its step size, and a factor on the usual children.

    If breeding from optima gives no point on a new hill, the climb starts at a newcomer.
    """
    climb.kind[0], climb.base[0] = kind, -1
    if kind == Start.RETRY:
        return _retry(run, climb)
    if kind != Start.NEWCOMER:
        points = _differences(run, climb) if kind == Start.DIFFERENCE else _crossovers(run)
        if _scout(run, climb, points):
            if ties_best(run, climb.height[0]):
                return 1e-6, 1.0  # it only has to be confirmed
            return _room(run, climb.summit, -math.inf) * log_uniform(run, 0.1, 1.0), 1.0
    climb.kind[0], climb.base[0] = Start.NEWCOMER.value, -1
    _take_newcomer(run, parents, climb)
    return _room(run, climb.summit, lowest_tie(run)) * log_uniform(run, 0.03, 0.5), 1.0


@kernel
def _take_newcomer(run: Run, parents: Population, climb: Climb) -> None:
    """Mostly take the one farthest from the best optima. The fittest tend to lie on those."""
    rows, chosen, farthest = parents.support, -1, 0.0
    if run.optima.support > 0 and happens(run, Draw.COIN, _FARTHEST_SHARE):
        for row in range(rows):
            place = nearest_optimum(run, parents, row, lowest_tie(run))
            if place >= 0 and run.distances[place] > farthest:
                chosen, farthest = row, run.distances[place]
    if chosen < 0:
        chosen = _best_on_new_hill(run, parents.reals[:rows], parents.score[:rows])
    row = parents.best_row() if chosen < 0 else chosen
    _set_summit(climb, parents.reals[row])
    if run.is_feasible(parents, row):
        climb.height[0] = parents.score[row]
    run.trace.detail(Detail.NEWCOMER_START, row, farthest, chosen >= 0)


@kernel
def _retry(run: Run, climb: Climb) -> tuple[float, float]:
    """More children smooth over small dips, so each retry in one region has twice as many."""
    values = run.optima.columns[_take_base(run, climb)]
    _set_summit(climb, run.optima.reals[int(climb.base[0])])
    values[EFFORT] += 1
    shortest = min(0.002 * run.length, 0.03)  # polishing a poor optimum is cheap only in few genes
    step = _per_gene(run, values[ISOLATION]) * log_uniform(run, shortest, 0.3)
    growth = math.pow(2.0, min(values[EFFORT], _MOST_DOUBLINGS)) * log_uniform(run, 0.5, 1.0)
    return step, growth


@kernel
def _differences(run: Run, climb: Climb) -> FloatMatrix:
    """As in differential evolution. Neighbouring optima show how far apart others may lie."""
    optima, base = run.optima, _take_base(run, climb)
    call(run.measure_distances, run, optima, base, optima)
    near = highest_first(-run.distances[: optima.support], False)[:_NEIGHBOURS]
    points = np.empty((_SCOUTS, run.length))
    for point in points:
        one = pick(run, Draw.SLOT, len(near))
        other = pick_other(run, Draw.SLOT, len(near), one)
        for gene in range(run.length):
            difference = optima.reals[near[one], gene] - optima.reals[near[other], gene]
            point[gene] = optima.reals[base, gene] + difference
    return points


@kernel
def _crossovers(run: Run) -> FloatMatrix:
    """Where genes are independent, a mixture of two optima is another one."""
    optima = run.optima
    best = highest_first(optima.score[: optima.support], False)[: _count_best(run) + 2]
    points = np.empty((_SCOUTS, run.length))
    for point in points:
        one = pick(run, Draw.SLOT, len(best))
        other = pick_other(run, Draw.SLOT, len(best), one)
        for gene in range(run.length):
            point[gene] = optima.reals[best[one if happens(run, Draw.COIN, 0.5) else other], gene]
    return points


@kernel
def _scout(run: Run, climb: Climb, points: FloatMatrix) -> bool:
    """Evaluate the points that are new, and take the best on a new hill, if there is one."""
    scores, is_feasible, tried = np.full(len(points), -math.inf), np.zeros(len(points)), 0
    for row in range(len(points)):
        put_trial(run, points[row])
        if run.distances[nearest_optimum(run, run.trials, 0, -math.inf)] > _SAME_POINT:
            scores[row], tried = score_trial(run), tried + 1
            is_feasible[row] = run.is_feasible(run.trials, 0)
            for gene in range(run.length):
                points[row, gene] = run.trials.reals[0, gene]
            run.trace.detail(Detail.SCOUT, points[row, 0], points[row, run.length - 1], scores[row])
    climb.cost[0] += tried
    run.trace.detail(Detail.SCOUTED, climb.kind[0], len(points))
    row = _best_on_new_hill(run, points, scores)
    if row >= 0:
        _set_summit(climb, points[row])
        climb.height[0] = scores[row] if is_feasible[row] else -math.inf
    return row >= 0


@kernel
def _best_on_new_hill(run: Run, points: FloatMatrix, scores: Floats) -> int:
    """The fittest point that a valley parts from the nearest optimum that is as good, or -1."""
    for row in highest_first(scores, False):
        if run.fault or not scores[row] > -math.inf:
            break
        put_trial(run, points[row])
        place = nearest_optimum(run, run.trials, 0, scores[row] - margin_of(run))
        if place < 0 or has_valley(run, points[row], scores[row], place):
            return int(row)
    return -1


@kernel
def _take_base(run: Run, climb: Climb) -> int:
    """The optimum near which a better one is most likely: good, isolated, and seldom tried."""
    optima, ties, base, most = run.optima, _count_best(run), 0, -1.0
    for place in range(optima.support):
        if rarely(optima.columns[place, ISOLATION] == 0):
            _measure_isolation(run, place)
    for rank, place in enumerate(highest_first(optima.score[: optima.support], False)):
        values = optima.columns[place]
        promise = math.pow(_per_gene(run, values[ISOLATION]), 0.7) / (1 + values[RETRIES])
        promise /= math.sqrt(1 + max(0, rank - ties))
        if rank < ties and ties > 1:
            promise *= 0.1  # a fitness that several optima share is probably the best there is
        if promise > most:
            base, most = place, promise
    values = optima.columns[base]
    run.trace.detail(Detail.BASE, optima.score[base], values[ISOLATION], values[RETRIES])
    values[RETRIES] += 1
    climb.base[0] = base
    rediscover(run, base, 0)  # Coming back to it from so near will not count as a find.
    return base


@kernel
def _measure_isolation(run: Run, place: int) -> None:
    """Find a new optimum's distance from any as good, and update those of the worse ones."""
    optima, margin = run.optima, margin_of(run)
    call(run.measure_distances, run, optima, place, optima)
    least = math.sqrt(run.length)
    for other in range(optima.support):
        distance, lead = max(run.distances[other], 1e-12), optima.score[other] - optima.score[place]
        if other != place and lead >= -margin:
            least = min(least, distance)
        if other != place and lead <= margin:
            optima.columns[other, ISOLATION] = min(optima.columns[other, ISOLATION], distance)
    optima.columns[place, ISOLATION] = least


@kernel
def _room(run: Run, genes: Floats, least_score: float) -> float:
    """The distance for each gene to the nearest optimum with at least that score."""
    put_trial(run, genes)
    place = nearest_optimum(run, run.trials, 0, least_score)
    return _per_gene(run, max(run.distances[place], 1e-9) if place >= 0 else math.inf)


@kernel
def _per_gene(run: Run, distance: float) -> float:
    return min(distance / math.sqrt(run.length), _WIDEST)


@kernel
def _count_best(run: Run) -> int:
    count = 0
    for place in range(run.optima.support):
        count += ties_best(run, run.optima.score[place])
    return count


@kernel
def _set_summit(climb: Climb, genes: Floats) -> None:
    for gene in range(len(genes)):
        climb.summit[gene] = genes[gene]
