"""Probes, which find by experiment the genes that interact.

If a gene's flip has another effect on the fitness once other genes are flipped, one of those
interacts with it. Halving them finds that one, in two evaluations for each halving.
"""

import math

from engine.compiler.kernels import kernel
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.run import Run
from engine.core.trace import Note
from engine.operators.linkage.gene_sets import add, copy_lowest, fill, has, member, remove, size_of
from engine.operators.linkage.pyramid import MAX_PROBES, Probing, Pyramid, Task, as_index
from engine.stages.improving import note_words

MAX_LINKS = 16
"""A gene with so many shows that the fitness is no sum of small parts, which ends the probes."""
_ROUNDING = 1e-10


@kernel
def is_probing(run: Run, pyramid: Pyramid) -> bool:
    """Probes wait for the donors of the first ascent, which may be all that a problem needs.

    A repair would change other genes than those flipped, and with constraints a score is a rank.
    """
    is_plain = not run.repair.code and not run.rejecting and run.population.violation_at < 0
    return is_plain and pyramid.ascents[0] > 1 and pyramid.probing[0] == Probing.UNFINISHED.value


@kernel
def probe(run: Run, pyramid: Pyramid) -> None:
    """Take each probe one step further, all in one batch."""
    count, before = min(run.offspring_size // 2, MAX_PROBES), run.evaluations
    _start_probes(run, pyramid, count)
    pyramid.trials.clear()
    for each in range(count):
        if pyramid.probed[each] >= 0:
            _add_pair(run, pyramid, each)
    if pyramid.trials.support == 0:
        pyramid.probing[0] = Probing.FINISHED.value
    run.evaluate(pyramid.trials)
    found = 0
    for each in range(0 if run.fault else count):
        if pyramid.probed[each] >= 0 and _narrow(run, pyramid, each):
            found += _conclude(run, pyramid, each)
    run.note(Note.MIX, Task.PROBE, int(pyramid.probing[0]), run.evaluations - before, found)


@kernel
def _start_probes(run: Run, pyramid: Pyramid, count: int) -> None:
    """Each idle probe takes a gene and a donor. The suspects are all that it has no link to."""
    length, waiting = run.length, pyramid.mask
    pyramid.gather(1.0)
    waiting[:] = 0
    for gene in range(length if pyramid.member_count else 0):
        if not has(pyramid.links[gene], gene):
            add(waiting, gene)
    for each in range(count):
        if pyramid.probed[each] >= 0:
            remove(waiting, as_index(pyramid.probed[each], length))
    for each in range(count):
        if pyramid.probed[each] < 0 and size_of(waiting) > 0:
            gene = member(waiting, run.rng.below(size_of(waiting)), length)
            remove(waiting, gene)
            donor = pyramid.members[run.rng.below(pyramid.member_count)]
            copy_words(pyramid.backgrounds[each], pyramid.donors[donor])
            suspects = pyramid.suspects[each]
            fill(suspects, length)
            for word in range(len(suspects)):
                suspects[word] &= ~pyramid.links[gene, word]
            remove(suspects, gene)
            pyramid.halves[each, :] = 0
            pyramid.probed[each], pyramid.effects[each] = gene, math.nan


@kernel
def _add_pair(run: Run, pyramid: Pyramid, each: int) -> None:
    """The background with the genes of `halves` flipped, and the same with the probed gene too."""
    trial, gene = run.nursery, as_index(pyramid.probed[each], run.length)
    for word in range(len(pyramid.mask)):
        trial.genes[0, word] = pyramid.backgrounds[each, word] ^ pyramid.halves[each, word]
    trial.score[0] = math.nan
    for side in range(2):
        pyramid.places[2 * each + side] = pyramid.trials.insert(trial, 0, 1)
        trial.genes[0, gene >> 6] ^= 1 << (gene & 63)


@kernel
def _narrow(run: Run, pyramid: Pyramid, each: int) -> bool:
    """Rule suspects out, and choose those to flip next. Returns whether the probe has ended."""
    trials, suspects, half = pyramid.trials, pyramid.suspects[each], pyramid.halves[each]
    without = trials.score[pyramid.places[2 * each]]
    flipped = trials.score[pyramid.places[2 * each + 1]]
    first, is_first = pyramid.effects[each], size_of(half) == 0
    # The margin is for rounding. Infinite scores give NaN, which counts as a difference.
    margin = _ROUNDING * (abs(without) + abs(flipped))
    is_same = abs(flipped - without - first) <= margin < math.inf
    note_words(run, trials.genes[pyramid.places[2 * each]])
    note_words(run, half)
    if is_first:
        pyramid.effects[each] = flipped - without
    for word in range(0 if is_first else len(half)):
        pyramid.backgrounds[each, word] ^= half[word] if is_same else 0
        suspects[word] = suspects[word] ^ half[word] if is_same else half[word]
    left = size_of(suspects)
    run.trace.detail(Detail.SUSPECTS, pyramid.probed[each], without, flipped, first, is_same, left)
    copy_lowest(half, suspects, left if is_first else left // 2)
    return left == 0 or (left == 1 and not is_first)


@kernel
def _conclude(run: Run, pyramid: Pyramid, each: int) -> bool:
    """Link the gene to its last suspect. With none left, it is linked to itself and is done."""
    gene, links = as_index(pyramid.probed[each], run.length), pyramid.links
    other = (
        member(pyramid.suspects[each], 0, run.length) if size_of(pyramid.suspects[each]) else gene
    )
    is_new = other != gene and not has(links[gene], other)
    pyramid.probed[each] = -1
    add(links[gene], other)
    add(links[other], gene)
    most = max(
        size_of(links[gene]) - has(links[gene], gene),
        size_of(links[other]) - has(links[other], other),
    )
    if most >= MAX_LINKS:
        pyramid.probing[0] = Probing.GIVEN_UP.value
    run.trace.detail(Detail.PROBED, gene, other)
    return is_new
