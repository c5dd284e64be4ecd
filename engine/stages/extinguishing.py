"""The extinction stage: archive the best, kill regardless of fitness, bring in newcomers."""

import math
from typing import Any

from engine.compiler.kernels import Function, call, kernel
from engine.compiler.structs import Ints
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.draws import Draw, settle_whole
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.stages.optima import carry_over


@kernel
def extinguish(run: Run, trigger: Function, values: Any) -> None:
    """The trigger returns the size of the event, from 0 (none) to 1."""
    call(run.meet_ties, run)
    run.trace.detail(Detail.TRIGGER)
    before = run.evaluations
    severity = trigger(run, run.population, *values)
    spent = run.evaluations - before
    if severity > 0:
        run.severity = severity
        call(run.strike, run)
    elif spent:
        run.note(Note.STAGE, Stage.EXTINCTION)
    if spent:
        run.note(Note.CHARGE, spent)
    run.stood_still, run.is_hill_known = 0, False


@kernel
def strike(run: Run) -> None:
    """One extinction, of `run.severity` times the share that the setup kills."""
    population = run.population
    victims = max(1, _rows_in(run.severity * run.kill_share, population))
    archived = _rows_in(run.archive_share, population)
    run.note(Note.STAGE, Stage.EXTINCTION)
    before = run.evaluations
    call(run.meet_optima, run)
    run.trace.detail(Detail.SEVERITY, run.severity, run.kill_share, population.support, victims)
    run.note(Note.EXTINCTION, victims, archived)
    if run.evaluations > before:
        run.note(Note.CHARGE, run.evaluations - before)
    if run.reseeding or victims < population.support:
        carry_over(run)
    _archive_best(run, archived)
    call(run.rank_archive, run)
    _kill(run, victims)
    if run.reseeding:
        _reseed(run, min(archived, run.size - population.support))
    run.extinctions += 1
    run.extinct_at = run.generation
    run.reset_state()
    call(run.populate, run)


@kernel
def _rows_in(share: float, population: Population) -> int:
    return min(population.support, math.ceil(share * population.support - 1e-9))


@kernel
def _archive_best(run: Run, count: int) -> None:
    """A full archive gives up its worst row for a better one."""
    population, archive = run.population, run.archive
    for row in _best_feasible_rows(run, count):
        run.note(Note.ARCHIVE, row)
        if archive.support < len(archive.copies) or archive.find(population, row) >= 0:
            archive.insert(population, row, 1)
            continue
        worst = archive.worst_row()
        if population.score[row] > archive.score[worst]:
            archive.rewrite(worst, population, row)
            archive.set_copies(worst, 1)


@kernel
def _best_feasible_rows(run: Run, count: int) -> Ints:
    """Under a penalty the best rows may all be infeasible, so those are ranked last."""
    population, feasible = run.population, 0
    scores = population.score[: population.support].copy()
    for row in range(population.support):
        if run.is_feasible(population, row):
            feasible += 1
        else:
            population.score[row] = -math.inf
    rows = run.best_rows(population, min(count, feasible))
    for row in range(population.support):
        population.score[row] = scores[row]
    return rows


@kernel
def _kill(run: Run, victims: int) -> None:
    population = run.population
    for row in range(population.support):
        left = population.support - row
        lot = run.rng.below(left)
        if rarely(run.trace.on):
            lot = settle_whole(run, Draw.VICTIM, lot, 0, left - 1, row, victims)
        if lot < victims:  # every subset is equally likely
            run.note(Note.KILL, row)
            population.set_copies(row, 0)
            victims -= 1
    population.compact()


@kernel
def _reseed(run: Run, count: int) -> None:
    for row in run.best_rows(run.archive, count):
        run.note(Note.RESEED, row)
        run.population.insert(run.archive, row, 1)
