"""The changes that a climber tries: a flip, a group of genes from a donor, or a postponed one."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.run import Run
from engine.operators.linkage.gene_sets import add, has, member, remove, size_of
from engine.operators.linkage.pyramid import ORDER, SIZE, START, Change, Probing, Pyramid, as_index
from engine.stages.improving import note_words

_MOST_WIDENED = 12
"""A larger change would mostly bring a climber nearer to its donor, and so cost diversity."""


@kernel
def next_change(run: Run, pyramid: Pyramid, climber: int) -> bool:
    """Put the genes that the climber flips next in `mask`. False if it has nothing left to try."""
    length, mask, untried = run.length, pyramid.mask, pyramid.untried[climber]
    copy_words(mask, pyramid.postponed[climber])
    pyramid.postponed[climber, :] = 0
    if size_of(mask) > 0:
        run.trace.detail(Detail.CHANGE_OFFERED, Change.POSTPONED.value)
        return True
    is_flipping = pyramid.level[0] == 0
    for _ in range(length if size_of(untried) else 0):
        place = as_index(pyramid.cursors[climber], length)
        pyramid.cursors[climber] = place + 1
        choice = as_index(pyramid.order[place], length) if is_flipping else place
        if has(untried, choice):
            remove(untried, choice)
            if is_flipping:
                add(mask, choice)
                run.trace.detail(Detail.CHANGE_OFFERED, Change.FLIP.value)
                return True
            if _take_group(run, pyramid, pyramid.climbers[climber], choice):
                return True
    return False


@kernel
def _take_group(run: Run, pyramid: Pyramid, own: Ints, group: int) -> bool:
    """The change that gives a group a donor's values. False if no donor has other values there."""
    length, mask, tree = run.length, pyramid.mask, pyramid.tree
    mask[:] = 0
    start = as_index(tree[START, group], length)
    for gene in tree[ORDER, start : start + as_index(tree[SIZE, group], length + 1)]:
        add(mask, as_index(gene, length))
    donor = _pick_donor(run, pyramid, own)
    if donor < 0:
        return False
    note_words(run, mask)
    note_words(run, pyramid.donors[donor])
    run.trace.detail(Detail.CHANGE_OFFERED, Change.GROUP.value, donor)
    differing = run.scratch[0, : len(own)]
    for word in range(len(own)):
        differing[word] = own[word] ^ pyramid.donors[donor, word]
        mask[word] &= differing[word]
    if pyramid.probing[0] == Probing.FINISHED.value:
        _widen(run, pyramid, differing)
    return True


@kernel
def _pick_donor(run: Run, pyramid: Pyramid, own: Ints) -> int:
    """One of the level's donors that differ from the climber within `mask`, or -1."""
    count = 0
    for donor in pyramid.members[: pyramid.member_count]:
        different = 0
        for word in range(len(own)):
            different |= (own[word] ^ pyramid.donors[donor, word]) & pyramid.mask[word]
        pyramid.candidates[count] = donor
        count += different != 0
    return int(pyramid.candidates[run.rng.below(count)]) if count else -1


@kernel
def _widen(run: Run, pyramid: Pyramid, differing: Ints) -> None:
    """Add to `mask` every differing gene that links lead to, so that no interaction is cut.

    That is a part of partition crossover. The mask stays as it is if too many genes would join.
    """
    words = len(differing)
    wider, waiting = run.scratch[1, :words], run.scratch[2, :words]
    copy_words(wider, pyramid.mask)
    copy_words(waiting, pyramid.mask)
    most = min(_MOST_WIDENED, size_of(differing) - 1)  # all of them would only copy the donor
    while size_of(wider) <= most:
        if size_of(waiting) == 0:
            copy_words(pyramid.mask, wider)
            return
        gene = member(waiting, 0, run.length)
        remove(waiting, gene)
        for word in range(words):
            joining = pyramid.links[gene, word] & differing[word] & ~wider[word]
            wider[word] |= joining
            waiting[word] |= joining
