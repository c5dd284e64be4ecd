"""The multiset of the optima that a run has met. Keeping it costs no evaluation and no draw.

A row's copies count the eras that found it. Without evaluations it is not always possible to tell
an optimum from a point on a slope. A row that is not `CONFIRMED` is therefore shown to people only
while nothing better is known.
"""

import math

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.core.declarations import Column
from engine.core.population import Population
from engine.core.run import Run

COLUMNS = {
    "era": Column("The number of extinctions when it was last found."),
    "confirmed": Column("1 if a search has come to rest on it."),
    "retries": Column("The climbs that have started from it."),
    "effort": Column("How often the children of those climbs have been doubled."),
    "isolation": Column("Its distance from any that is as good, or 0 until that is measured."),
    "island": Column("The island that found it, from 1.", start=1),
}
ERA, CONFIRMED, RETRIES, EFFORT, ISOLATION, ISLAND_AT = range(len(COLUMNS))

_TIE, _FINEST_TIE = 1e-8, 1e-13  # as shares of the first population's spread in fitness
_SIX_DIGITS = 1e-6
_ROUNDING = 1e-12
_CLOSE = 1e-4  # rows this near to a point have converged on it
_LEVEL = 1e-4  # A level slope loses at most this share of the spread over a gene's range.
_CHILDREN_PER_GENE = 10  # A discrete row is confirmed once so many have failed to beat it.
_MOST_FAILURES = 8


@kernel
def tie_margin(radius: float, spread: float, best: float) -> float:
    """How far below the best score another is still as good. Discrete scores must be equal."""
    # Steep walls far from the optima make for a huge spread, which would hide real differences.
    margin = min(_TIE * spread, max(_SIX_DIGITS * max(1.0, abs(best)), _FINEST_TIE * spread))
    return _ROUNDING * abs(best) + (margin if radius > 0 else 0.0)


@kernel
def margin_of(run: Run) -> float:
    return tie_margin(run.optimum_radius, run.spread, run.best_score)


@kernel
def lowest_tie(run: Run) -> float:
    """The lowest score that is as good as the best."""
    return run.best_score - margin_of(run)


@kernel
def ties_best(run: Run, score: float) -> bool:
    return score >= lowest_tie(run)


@kernel
def meet_optima(run: Run) -> None:
    """Record the optima that the population holds, as its era ends.

    It takes the rows from the best down, and gives up after a few that are no optima.
    """
    population, failures = run.population, 0
    is_done = np.zeros(population.support, np.int64)
    for row in range(population.support):
        is_done[row] = not (population.score[row] > -math.inf and run.is_feasible(population, row))
    for turn in range(population.support):
        row = -1
        for other in range(population.support):
            if not is_done[other] and (row < 0 or population.score[other] > population.score[row]):
                row = other
        if row < 0 or failures == _MOST_FAILURES:
            return
        is_done[row], score = 1, population.score[row]
        is_confirmed, is_tie = run.is_optimal(score), ties_best(run, score)
        if run.optimum_radius > 0:
            call(run.measure_distances, run, population, row, population)
            is_covered = False
            for other in range(population.support):
                if run.distances[other] <= run.optimum_radius:
                    is_done[other] = 1
                    if population.score[other] > score and run.is_feasible(population, other):
                        is_covered = True
            has_converged, is_level = _look_around(run, row)
            is_confirmed = (is_confirmed or is_level) and not is_covered
            is_tie = is_tie and has_converged and not is_covered
        elif turn == 0:
            tried = run.stood_still * run.offspring_size
            is_confirmed |= tried >= _CHILDREN_PER_GENE * run.length
        else:
            is_tie = False  # Otherwise a plateau would fill the list with one row's relatives.
        if is_confirmed or is_tie:
            meet(run, population, row, is_confirmed)
        else:
            failures += 1


@kernel
def _look_around(run: Run, row: int) -> tuple[bool, bool]:
    """Whether rows have converged on this one, and whether the ground between them is level.

    `run.distances` are those from that row.
    """
    population, close, level = run.population, 0, 0
    for other in range(population.support):
        distance = run.distances[other]
        if distance <= _CLOSE:
            close += population.copies[other]
            drop = abs(population.score[row] - population.score[other])
            # Between rows that all but coincide, rounding hides the slope.
            level += distance > _ROUNDING and drop <= _LEVEL * run.spread * distance
    return close >= 3, level >= 3


@kernel
def meet_ties(run: Run) -> None:
    """Record every discrete genotype that is as good as the best, even if it has not survived."""
    for table in (run.population, run.offspring):
        for row in range(table.support):
            if ties_best(run, table.score[row]) and run.is_feasible(table, row):
                meet(run, table, row, run.is_optimal(table.score[row]))


@kernel
def meet(run: Run, source: Population, row: int, is_confirmed: bool) -> int:
    """Count a row as a find, at most once in an era. Returns its place, or -1 if there is none."""
    optima = run.optima
    place = optima.find(source, row)
    if place < 0 and not _is_shut_out(optima, source.score[row]):
        place = nearest_optimum(run, source, row, -math.inf)
        if place < 0 or run.distances[place] > run.optimum_radius:
            return add_optimum(run, source, row, is_confirmed)
    if place >= 0:
        meet_again(run, place, source, row, is_confirmed)
    return place


@kernel
def _is_shut_out(optima: Population, score: float) -> bool:
    """Whether the table is full of optima that are at least as good."""
    return optima.support == len(optima.copies) and score <= optima.score[optima.worst_row()]


@kernel
def nearest_optimum(run: Run, source: Population, row: int, least: float) -> int:
    """The nearest one with at least that score, or -1. It fills `run.distances`."""
    optima, nearest = run.optima, -1
    call(run.measure_distances, run, source, row, optima)
    for place in range(optima.support):
        is_nearer = nearest < 0 or run.distances[place] < run.distances[nearest]
        if is_nearer and optima.score[place] >= least:
            nearest = place
    return nearest


@kernel
def add_optimum(run: Run, source: Population, row: int, is_confirmed: bool) -> int:
    """A full table gives up its worst row for a better one."""
    optima = run.optima
    place = optima.find(source, row)
    if place >= 0 or _is_shut_out(optima, source.score[row]):
        return place
    if optima.support < len(optima.copies):
        place = optima.insert(source, row, 1)
    else:
        place = optima.worst_row()
        optima.rewrite(place, source, row)
        optima.set_copies(place, 1)
    _label(run, place, is_confirmed, 0.0, 0.0)
    return place


@kernel
def rediscover(run: Run, place: int, times: int) -> None:
    """Add that many finds to an optimum, and mark it as found in this era."""
    run.optima.set_copies(place, run.optima.copies[place] + times)
    run.optima.columns[place, ERA] = run.extinctions


@kernel
def meet_again(run: Run, place: int, source: Population, row: int, is_confirmed: bool) -> None:
    """Count a row as a find of the optimum in that place, and keep the fitter of the two."""
    optima = run.optima
    rediscover(run, place, int(optima.columns[place, ERA] != run.extinctions))
    gain = source.score[row] - optima.score[place]
    margin = tie_margin(run.optimum_radius, run.spread, optima.score[place])
    retries, effort = optima.columns[place, RETRIES], optima.columns[place, EFFORT]
    was_confirmed = optima.columns[place, CONFIRMED] > 0
    if gain > 0 and optima.find(source, row) < 0:
        optima.rewrite(place, source, row)
    is_confirmed = (is_confirmed and gain >= -margin) or (was_confirmed and gain <= margin)
    _label(run, place, is_confirmed, retries, effort)


@kernel
def _label(run: Run, place: int, is_confirmed: bool, retries: float, effort: float) -> None:
    """Copying a row brings the population's columns along, so all of them are written again."""
    values = run.optima.columns[place]
    values[ERA], values[CONFIRMED], values[RETRIES] = run.extinctions, is_confirmed, retries
    values[EFFORT], values[ISOLATION], values[ISLAND_AT] = effort, 0.0, 1.0


@kernel
def carry_over(run: Run) -> None:
    """Count this era's finds as the next era's too, since rows that survive would repeat them."""
    for place in range(run.optima.support):
        if run.optima.columns[place, ERA] == run.extinctions:
            run.optima.columns[place, ERA] += 1
