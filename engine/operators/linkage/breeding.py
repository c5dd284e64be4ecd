"""The breeding operator that shares a run's evaluations between mating and the climbers."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.bits import Bits
from engine.operators.breeding import mating
from engine.operators.linkage.climbing import go_up, set_out, try_changes
from engine.operators.linkage.probing import is_probing, probe
from engine.operators.linkage.pyramid import Pyramid, Task
from engine.stages.births import NO_PARENT, begin_child, finish_child
from engine.stages.decorators import breeding
from engine.support.limits import MAX_LINKED_BITS

_SHORT_GENOME = 100


@breeding(Bits, mates=True, max_length=MAX_LINKED_BITS)
def linkage_learning(
    run: Run,
    parents: Population,
    children: Population,
    pyramid: Pyramid,
    wait: Annotated[
        int, Param("Generations without a better fitness before the climbers take part.", 0)
    ] = 30,
    batches: Annotated[
        int, Param("Their batches of trials in a generation while they lead, and else one.", 1, 100)
    ] = 4,
    flips: Annotated[bool, Param("Whether the climbers begin by flipping single bits.")] = True,
    groups: Annotated[bool, Param("Whether they take groups of bits from donors.")] = True,
    probes: Annotated[bool, Param("Whether experiments test which bits interact.")] = True,
) -> None:
    """Mate, and while that stalls, also learn which bits belong together and move them as groups.

    A few climbers take groups of bits from a pyramid of donors, and keep each change that is no
    worse (after Goldman and Punch). Noise would mislead them, so with noise it only mates.
    """
    newborn = run.newborn
    if pyramid.count > 0 and run.breeding_round == 0:
        if run.best_score > pyramid.record[0]:
            pyramid.leading[0] = 0
        if pyramid.leading[0] > 0 or _has_stalled(run, pyramid, wait):
            run.note(Note.STAGE, Stage.MIXING)
            due = batches if pyramid.leading[0] > 0 else 1
            _climb(run, pyramid, children, due, flips, groups, probes)
    if not run.fault:
        run.newborn = children.support  # so that the climbers among the children do not mutate
        mating(run, parents, children)
        run.newborn = newborn


@kernel
def _has_stalled(run: Run, pyramid: Pyramid, wait: int) -> bool:
    """On a long genome gains come seldom even while all goes well, so the first wait is longer."""
    factor = 1.0 if pyramid.ascents[0] > 0 else max(1.0, run.length / _SHORT_GENOME)
    return run.generation - run.improved_at > wait * factor


@kernel
def _climb(
    run: Run, pyramid: Pyramid, children: Population, batches: int, flips: bool, groups: bool,
    probes: bool,
) -> None:  # fmt: skip
    record, has_handed_over = run.best_score, False
    for _ in range(batches):
        if pyramid.climbing[0] == 0:
            set_out(run, pyramid, flips)
        elif probes and groups and is_probing(run, pyramid):
            probe(run, pyramid)
        else:
            # A level's end costs no evaluation, so the next level's first batch takes its place.
            while pyramid.climbing[0] > 0 and not try_changes(run, pyramid) and not run.fault:
                pyramid.climbing[0] = 1 if groups and go_up(run, pyramid) else 0
            if pyramid.climbing[0] == 0 and not has_handed_over:
                has_handed_over = True
                for climber in range(pyramid.count):
                    genes, score = pyramid.climbers[climber], pyramid.climber_scores[climber]
                    _add_child(run, children, genes, score, climber)
        if run.fault:
            return
    if run.best_score > record:
        pyramid.leading[0] = 1
        _add_child(run, children, run.champion.genes[0], run.best_score, -1)
    pyramid.record[0] = run.best_score


@kernel
def _add_child(run: Run, children: Population, genes: Ints, score: float, climber: int) -> None:
    """Mating keeps at least half of the places."""
    if children.support < run.offspring_size // 2:
        row = begin_child(run, children, NO_PARENT)
        copy_words(children.genes[row], genes)
        run.note(Note.MIX, Task.HAND_OVER, climber)
        # An evaluation with constraints also gives a violation, which a climber does not keep.
        if children.violation_at >= 0:
            finish_child(run, children, NO_PARENT)
        else:
            finish_child(run, children, NO_PARENT, NO_PARENT, score)
            run.savings[0] -= 1  # the evaluation stage will count this child's score as free
