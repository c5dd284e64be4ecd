"""The climbers, after Goldman and Punch's parameter-less population pyramid, P3.

A climber flips single bits, and then takes groups of genes from the donors of each level in turn.
It keeps every change that is no worse, and becomes a donor of the next level if it has improved.

P3 tries one change at a time. Here several climbers each try several, so that the fitness
function gets batches as large as a generation's.
"""

import math

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words, rarely, shift_right
from engine.core.details import Detail
from engine.core.hashing import hash_words, same_words
from engine.core.run import Run
from engine.core.trace import Note
from engine.operators.linkage.changes import next_change
from engine.operators.linkage.gene_sets import fill, member, remove, size_of
from engine.operators.linkage.pyramid import MAX_DONORS, Outcome, Probing, Pyramid, Task
from engine.operators.linkage.tree import learn_tree, shuffled
from engine.stages.improving import note_words
from engine.stages.newcomers import draw_newcomer


@kernel
def set_out(run: Run, pyramid: Pyramid, flips: bool) -> None:
    """The first climber starts as the population's best row, and the others as newcomers."""
    parents, trials, before = run.population, pyramid.trials, run.evaluations
    trials.clear()
    pyramid.places[0] = trials.insert(parents, parents.best_row(), 1)
    for climber in range(1, pyramid.count):
        is_traced, run.trace.on = run.trace.on, False  # A newcomer's making is not shown.
        draw_newcomer(run)
        run.trace.on = is_traced
        if not _made_feasible(run):
            run.nursery.copy_row(0, parents, run.rng.below(parents.support))
        pyramid.places[climber] = trials.insert(run.nursery, 0, 1)
    run.evaluate(trials)
    order = shuffled(run, run.length)
    for place in range(run.length):
        pyramid.order[place] = order[place]
    for climber in range(pyramid.count):
        row = pyramid.places[climber]
        copy_words(pyramid.climbers[climber], trials.genes[row])
        pyramid.climber_scores[climber], pyramid.gained[climber] = trials.score[row], 1
        pyramid.cursors[climber] = climber * run.length // pyramid.count
        fill(pyramid.untried[climber], run.length if flips else 0)
        note_words(run, trials.genes[row])
        run.trace.detail(Detail.CLIMBER, climber, trials.score[row])
    pyramid.ascents[0] += 1
    pyramid.level[0], pyramid.climbing[0] = 0, 1
    run.note(Note.MIX, Task.SET_OUT, 0, run.evaluations - before, pyramid.count)


@kernel
def _made_feasible(run: Run) -> bool:
    """Repair the nursery's row, and return False if the problem rejects it."""
    is_traced, run.trace.on = run.trace.on, False  # A trial is shown only as the repair leaves it.
    call(run.repair, run, run.nursery, 0)
    run.trace.on = is_traced
    return not run.rejecting or run.is_feasible(run.nursery, 0)


@kernel
def try_changes(run: Run, pyramid: Pyramid) -> bool:
    """Make and judge one batch of trials. False if the climbers have none left on this level."""
    trials, before = pyramid.trials, run.evaluations
    pyramid.gather(pyramid.level[0])
    count = _fill_batch(run, pyramid)
    run.evaluate(trials)
    if count == 0 or run.fault:
        return False
    for row in range(trials.support):
        slot, fingerprint = _slot_of(pyramid, trials.genes[row])
        pyramid.recent[slot], pyramid.recent_scores[slot] = fingerprint, trials.score[row]
    gains = 0
    for climber in range(pyramid.count):
        gains += _judge(run, pyramid, climber, count)
    task = Task.FLIP if pyramid.level[0] == 0 else Task.DONATE
    run.note(Note.MIX, task, int(pyramid.level[0]), run.evaluations - before, gains)
    return True


@kernel
def _fill_batch(run: Run, pyramid: Pyramid) -> int:
    """The climbers take turns until enough trials need an evaluation. Returns all their trials."""
    trials, trial = pyramid.trials, run.nursery
    trials.clear()
    trial.support = trial.individuals = 1
    count = climber = idle = unknown = 0
    while idle < pyramid.count and unknown < run.offspring_size and count < len(pyramid.places):
        idle += 1
        if next_change(run, pyramid, climber):
            for word in range(len(pyramid.mask)):
                trial.genes[0, word] = pyramid.climbers[climber, word] ^ pyramid.mask[word]
            trial.score[0], rows = math.nan, trials.support
            trial.score[0] = _recall(run, pyramid, climber) if _made_feasible(run) else -math.inf
            pyramid.places[count], pyramid.owners[count] = trials.insert(trial, 0, 1), climber
            unknown += math.isnan(trial.score[0]) and trials.support > rows
            count, idle = count + 1, 0
        climber = climber + 1 if climber + 1 < pyramid.count else 0
    return count


@kernel
def _slot_of(pyramid: Pyramid, genes: Ints) -> tuple[int, float]:
    """A genotype's place among the recent trials, and 53 more bits of its hash."""
    code = hash_words(genes)
    return code & len(pyramid.recent) - 1, float(shift_right(code, 10))


@kernel
def _recall(run: Run, pyramid: Pyramid, climber: int) -> float:
    """The score of the nursery's row if it is known, or else NaN."""
    genes = run.nursery.genes[0]
    if same_words(genes, pyramid.climbers[climber]):  # The repair has undone the change.
        return float(pyramid.climber_scores[climber])
    slot, fingerprint = _slot_of(pyramid, genes)
    is_known = run.reusing_parents and pyramid.recent[slot] == fingerprint
    return float(pyramid.recent_scores[slot]) if is_known else math.nan


@kernel
def _judge(run: Run, pyramid: Pyramid, climber: int, count: int) -> bool:
    """The climber becomes its best trial unless that is worse. Returns whether it has improved.

    Taking an equal trial lets it drift across a plateau.
    """
    trials, own, old = pyramid.trials, pyramid.climbers[climber], pyramid.climber_scores[climber]
    best, score = -1, -math.inf
    for trial in range(count):
        if pyramid.owners[trial] == climber and trials.score[pyramid.places[trial]] > score:
            best, score = trial, trials.score[pyramid.places[trial]]
    best = -1 if score < old else best  # `old` is NaN if the fitness has been changed
    taken = trials.genes[pyramid.places[best]] if best >= 0 else own
    for word in range(len(own)):
        pyramid.mask[word] = own[word] ^ taken[word]
    for trial in range(count):
        if pyramid.owners[trial] == climber:
            row, outcome = pyramid.places[trial], Outcome.WORSE.value
            if trial == best:
                outcome = Outcome.TAKEN.value
            elif best >= 0 and trials.score[row] >= old:
                outcome = _postpone(pyramid, climber, trials.genes[row])
            if rarely(run.trace.on):
                note_words(run, own)
                note_words(run, trials.genes[row])
                run.trace.detail(
                    Detail.CHANGE_JUDGED, trial, climber, trials.score[row], old, outcome
                )
    if best < 0:
        return False
    copy_words(own, taken)
    pyramid.climber_scores[climber] = score
    if score != old:
        pyramid.gained[climber] = 1
        if pyramid.level[0] == 0:
            _reopen_flips(run, pyramid, pyramid.untried[climber])
    return bool(score != old)


@kernel
def _postpone(pyramid: Pyramid, climber: int, trial: Ints) -> int:
    """Keep a good change for the next batch, unless it overlaps another. Returns an `Outcome`."""
    own, postponed = pyramid.climbers[climber], pyramid.postponed[climber]
    for word in range(len(own)):
        if (own[word] ^ trial[word]) & (pyramid.mask[word] | postponed[word]):
            return Outcome.CLASHES.value
    for word in range(len(own)):
        postponed[word] |= own[word] ^ trial[word]
    return Outcome.POSTPONED.value


@kernel
def _reopen_flips(run: Run, pyramid: Pyramid, untried: Ints) -> None:
    """The genes of `mask` have changed, so flips of those linked to them may have a new effect."""
    changed = size_of(pyramid.mask)
    if pyramid.probing[0] == Probing.FINISHED.value:
        for each in range(changed):
            links = pyramid.links[member(pyramid.mask, each, run.length)]
            for word in range(len(untried)):
                untried[word] |= links[word]
    else:
        fill(untried, run.length)
    if changed == 1:  # Flipping it back is known to be worse.
        remove(untried, member(pyramid.mask, 0, run.length))


@kernel
def go_up(run: Run, pyramid: Pyramid) -> bool:
    """Take the climbers to the next level, and learn its tree. False if there is none."""
    level, joined = pyramid.level[0] + 1, 0
    for climber in range(pyramid.count):
        if pyramid.gained[climber]:
            joined += _add_donor(run, pyramid, pyramid.climbers[climber], level)
    pyramid.gather(level)
    if pyramid.member_count == 0:
        return False
    pyramid.level[0] = level
    groups = learn_tree(run, pyramid)
    for climber in range(pyramid.count):
        fill(pyramid.untried[climber], groups)
        pyramid.cursors[climber] = pyramid.gained[climber] = 0
    run.note(Note.MIX, Task.LEARN, int(level), 0, joined)
    return True


@kernel
def _add_donor(run: Run, pyramid: Pyramid, genes: Ints, level: float) -> bool:
    """The pyramid holds a genotype once. When it is full, a random donor gives up its place."""
    place = -1
    for donor in range(MAX_DONORS):
        if pyramid.levels[donor] == 0:
            place = donor  # Places are taken in order, and never become free.
            break
        if same_words(pyramid.donors[donor], genes):
            return False
    place = place if place >= 0 else run.rng.below(MAX_DONORS)
    copy_words(pyramid.donors[place], genes)
    pyramid.levels[place] = level
    return True
