"""What every replacement for several objectives does: rank the rows, and archive the front."""

import math

from engine.compiler.kernels import kernel
from engine.compiler.words import rarely
from engine.core.objectives import UNRANKED, key_of
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note
from engine.pareto.hypervolume import thin
from engine.pareto.sorting import choose, gather, measure_crowding, sort_fronts


@kernel
def rank_rows(run: Run, population: Population) -> None:
    """Give each row the key of its front and crowding distance, and leave them in `run.fronts`.

    Rows that are infeasible, or have an infinite objective, come after the last front.
    """
    fronts = run.fronts
    fronts.count = 0
    for row in range(population.support):
        gather(fronts, population, row, run.sign)
    sort_fronts(fronts)
    measure_crowding(fronts)
    if rarely(fronts.count < population.support):
        _rank_the_rest(run, population)
    for point in range(fronts.count):
        row, front = fronts.rows[point], fronts.front[point]
        old = population.score[row]
        is_beaten = (front > 0) & (-1 <= old < UNRANKED)
        is_added = (front == 0) & (old == UNRANKED) & (fronts.repeats[point] == 0)
        if is_beaten | (is_added & (fronts.members[0] <= run.size)):
            run.improved_at = run.generation
        key = key_of(front + 1, fronts.crowding[point], population.objective_count)
        population.store(row, key, 0.0)
    if rarely(run.trace.on):
        _note_fronts(run, population)


@kernel
def _rank_the_rest(run: Run, population: Population) -> None:
    fronts, point = run.fronts, 0
    for row in range(population.support):
        if point < fronts.count and fronts.rows[point] == row:
            point += 1
        elif not math.isnan(population.score[row]):
            population.store(row, -1.0 - fronts.front_count, population.violation(row))


@kernel
def _note_fronts(run: Run, population: Population) -> None:
    fronts = run.fronts
    for rank in range(1, fronts.front_count + 1 + (fronts.count < population.support)):
        run.note(Note.FRONT, population.table, rank, int(rank > fronts.front_count))
        for row in range(population.support):
            if -rank <= population.true_score(row) < 1 - rank:
                population.note_row(Note.RANK, row, 0)


@kernel
def archive_front(run: Run, population: Population) -> None:
    """Offer the archive the first front of rows that have just been ranked. Uses `run.fronts`.

    It keeps what nothing dominates, once for each point, and thins that by hypervolume to fit.
    """
    fronts, archive = run.fronts, run.archive
    run.note(Note.ARCHIVE_FRONT, population.table)
    fronts.count = 0
    for row in range(archive.support):
        gather(fronts, archive, row, run.sign)
        if fronts.count == 0 or fronts.rows[fronts.count - 1] != row:
            archive.set_copies(row, 0)  # An extinction has archived a row that is in no front.
    held = fronts.count
    for row in range(population.support):
        if population.score[row] >= -1 and archive.find(population, row) < 0:
            gather(fronts, population, row, run.sign)
    sort_fronts(fronts)
    choose(fronts, 0, 0)
    for place in range(thin(fronts, fronts.archive_size)):
        fronts.front[fronts.whole[0, place]] = 1
    for point in range(held):
        if fronts.front[point] > 0 or fronts.repeats[point]:
            archive.set_copies(fronts.rows[point], 0)
    archive.compact()
    for point in range(held, fronts.count):
        if fronts.front[point] == 0 and not fronts.repeats[point]:
            archive.insert(population, fronts.rows[point], 1)
