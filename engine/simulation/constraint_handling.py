"""The stages that a problem's constraints add to a run."""

import math

import numpy as np

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.encoding import Encoding
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.ranking import close_gap
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Note, Table
from engine.encodings.reals import Reals
from engine.simulation.generation import recall_parents
from engine.stages.improving import note_changes

REPAIR_STEPS = 5
_SWAPPING, _AVERAGING, _MOVING = range(3)


def install_handling(run: Run, problem: Problem) -> None:
    """Call this after the operators are installed."""
    if not problem.constraints:
        return
    rows = len(run.brood.copies)
    if run.select.code and problem.constraints.weight == math.inf:
        run.select = hook_of(select_without_gap, run.select, np.zeros(rows))
    if problem.constraints.handling == "repair":
        encoding = problem.encoding
        encoding.install_move(run)
        columns = run.brood.layout_of_columns
        trials = Population(rows, encoding.words, True, Table.UNTRACED, NO_TRACE, columns)
        is_packed = encoding.genes_per_word > 1
        run.make_feasible = hook_of(repair_brood, trials, _way_of_repair(encoding), is_packed)


def _way_of_repair(encoding: Encoding) -> int:
    if isinstance(encoding, Reals):
        return _AVERAGING
    return _MOVING if encoding.is_ordering or not encoding.is_aligned else _SWAPPING


@kernel
def select_without_gap(run: Run, select: Hook, kept: Floats) -> None:
    keys = run.population.score[: run.population.support]
    for row in range(len(keys)):
        kept[row] = keys[row]
    close_gap(keys)
    call(select, run)
    for row in range(len(keys)):
        keys[row] = kept[row]


@kernel
def repair_brood(run: Run, trials: Population, way: int, is_packed: bool) -> None:
    """Move each infeasible child halfway to a feasible parent, again and again (Michalewicz).

    Where there is no such parent, or no halfway, a child tries small random steps and keeps those
    that do not add to its violation. All children take a step together, which makes one batch.
    """
    brood, candidate = run.brood, run.nursery
    places, tried = np.zeros(brood.support, np.int64), np.zeros(brood.support, np.int64)
    guides, guide_count = _feasible_rows(run.population)
    is_guided = guide_count > 0 and way != _MOVING
    for step in range(REPAIR_STEPS + 1):
        trials.clear()
        for row in range(brood.support):
            places[row] = -1
            if math.isnan(brood.score[row]):
                places[row] = trials.insert(brood, row, 1)
            elif step > 0 and brood.violation(row) > 0:
                run.trace.detail(Detail.SUBJECT, row)
                candidate.copy_row(0, brood, row)
                if is_guided:
                    guide = guides[pick(run, Draw.ROW, guide_count)]
                    run.trace.detail(Detail.GUIDE, guide)
                    _go_halfway(run, guide, way, is_packed)
                else:
                    call(run.move, run, candidate, 0)
                candidate.score[0] = math.nan
                places[row] = trials.insert(candidate, 0, 1)
        if run.reusing_parents and not run.noisy:
            recall_parents(run, trials)
        run.evaluate(trials)
        if run.fault:
            return
        for row in range(brood.support):
            if places[row] >= 0 and step == 0:
                brood.copy_evaluation(row, trials, places[row])
            elif places[row] >= 0:
                new, old = trials.violation(places[row]), brood.violation(row)
                moves = is_guided or new <= old
                if rarely(run.trace.on):
                    run.trace.detail(Detail.SUBJECT, row)
                    note_changes(run, brood.genes[row], trials.genes[places[row]])
                    run.trace.detail(Detail.REPAIR_TRIAL, new, old, moves, is_guided)
                if moves:
                    brood.copy_row(row, trials, places[row])
            tried[row] += places[row] >= 0
    for row in range(brood.support):
        if tried[row] > 0:
            run.note(Note.IMPROVE, row, tried[row])
            brood.note_row(Note.REWRITE, row, 0)


@kernel
def _feasible_rows(population: Population) -> tuple[Ints, int]:
    rows, count = np.zeros(population.support + 1, np.int64), 0
    for row in range(population.support):
        rows[count] = row
        count += population.violation(row) <= 0
    return rows, count


@kernel
def _go_halfway(run: Run, guide: int, way: int, is_packed: bool) -> None:
    """Reals meet in the middle. Any other gene takes the parent's value at the toss of a coin."""
    child, parents = run.nursery, run.population
    for word in range(child.genes.shape[1]):
        if way == _AVERAGING:
            child.reals[0, word] = (child.reals[0, word] + parents.reals[guide, word]) / 2
        else:
            taken = run.rng.word() if is_packed else -run.rng.below(2)
            child.genes[0, word] ^= (child.genes[0, word] ^ parents.genes[guide, word]) & taken
