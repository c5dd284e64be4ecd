"""One generation, top to bottom. SGA, MGA and ME-GA differ only in their setups."""

import math

import numpy as np

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Ints
from engine.compiler.words import multiply_high
from engine.core.hashing import quick_hash, same_words
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage

MAX_BREEDING_ROUNDS = 1000


@kernel
def generation(run: Run) -> None:
    run.generation += 1
    size, offspring_size = run.size, run.offspring_size  # breeding may change them for a generation
    call(run.mark_parents, run)
    breed(run)
    if not run.fault:
        evaluate(run)
    if not run.fault:
        call(run.adapt, run)
    if not run.fault:
        replace(run)
    run.size, run.offspring_size = size, offspring_size
    if not run.fault and run.population.merging:
        run.note(Note.STAGE, Stage.RESCALING)
        call(run.rescale, run)
    if not run.fault:
        call(run.retest, run)
    if not run.fault:
        call(run.keep_simplest, run)
        call(run.extinguish, run)


@kernel
def breed(run: Run) -> None:
    """Fill the brood. It takes one round, unless rejected children have to be bred again."""
    if not run.population.merging:
        _recycle_parents(run)
    run.brood.clear()
    run.offspring.support = 0  # If the budget ends here, no earlier child may pass for a new one.
    for turn in range(MAX_BREEDING_ROUNDS):
        run.breeding_round, run.newborn = turn, run.brood.support
        call(run.breed, run)
        if run.fault:
            return
        if run.repair.code or run.rejecting:
            run.note(Note.STAGE, Stage.REPAIR)
            call(run.repair, run, run.brood, run.newborn)
        if run.rejecting:
            reject(run)
        if run.improve.code:
            run.note(Note.STAGE, Stage.LOCAL_SEARCH)
            call(run.improve, run, run.brood, run.newborn)
        if run.make_feasible.code and not run.fault:
            run.note(Note.STAGE, Stage.REPAIR)
            call(run.make_feasible, run)
        if run.fault or run.brood.support >= run.offspring_size:
            return
    # Almost no child fits, so copies of the last parents chosen take the empty places.
    for place in range(run.offspring_size - run.brood.support):
        run.note(Note.STAND_IN, run.pool[place])
        run.brood.append(run.population, run.pool[place], 1)


@kernel
def _recycle_parents(run: Run) -> None:
    """Breed in the table that the last parents left, which the processor's cache still holds."""
    idle, warm = run.brood, run.survivors
    run.brood, run.offspring, run.survivors = warm, warm, idle
    warm.table, idle.table = idle.table, warm.table


@kernel
def reject(run: Run) -> None:
    brood = run.brood
    for row in range(run.newborn, brood.support):
        if not run.is_feasible(brood, row):
            run.note(Note.REJECT, row)
            brood.set_copies(row, 0)
    brood.compact()


@kernel
def evaluate(run: Run) -> None:
    """Equal children of a multipopulation share a row, and so one evaluation."""
    run.note(Note.STAGE, Stage.EVALUATION)
    brood, offspring, parents = run.brood, run.offspring, run.population
    if run.noisy:
        brood.score[: brood.support] = math.nan
        parents.score[: parents.support] = math.nan
        run.evaluate(parents)
    if offspring.merging:
        offspring.clear()
        for child in range(brood.support):
            run.note(Note.GATHER, child)
            offspring.insert(brood, child, 1)
    if run.reusing_parents and not run.noisy:
        recall_parents(run, offspring)
    before = run.evaluations
    run.evaluate(offspring)
    run.savings[0] += brood.support - (run.evaluations - before)


@kernel
def recall_parents(run: Run, offspring: Population) -> None:
    """A child that turns out equal to any parent takes its fitness."""
    parents = run.population
    if not parents.merging:
        run.shortlist[:] = -1
        for row in range(parents.support):
            place = _place_of(run, parents.genes[row])
            run.shortlist[place] = row if run.shortlist[place] < 0 else run.shortlist[place]
    for row in range(offspring.support):
        if math.isnan(offspring.score[row]):
            if parents.merging:
                twin = parents.find(offspring, row)
            else:
                twin = run.shortlist[_place_of(run, offspring.genes[row])]
            if twin >= 0:
                offspring.copy_evaluation(row, parents, twin)
                offspring.note_row(Note.RECALL, row, 0)


@kernel
def _place_of(run: Run, genes: Ints) -> int:
    """Where a genotype belongs in `shortlist`, as a hash table of a simple population's rows.

    That spares copying the rows to a multiset. `distances` holds the hashes.
    """
    rows, codes, code = run.shortlist, run.distances.view(np.int64), quick_hash(genes)
    place = multiply_high(code << 1, len(rows))
    while rows[place] >= 0:
        if codes[place] == code and same_words(run.population.genes[rows[place]], genes):
            return place
        place = place + 1 if place + 1 < len(rows) else 0
    codes[place] = code
    return place


@kernel
def replace(run: Run) -> None:
    run.note(Note.STAGE, Stage.REPLACEMENT)
    run.survivors.clear()
    call(run.replace, run)
    run.note(Note.PROMOTE)
    old, new = run.population, run.survivors
    run.population, run.survivors = new, old
    new.table, old.table = old.table, new.table
