"""Replacement: who of the parents and children make the next population."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import either
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.ranking import cutoff
from engine.core.run import Run
from engine.core.trace import Note
from engine.stages.decorators import replacement


class Ties(IntEnum):
    CHILD = 0
    PARENT = 1


TiesParameter = Annotated[
    Ties, Param("Who wins at equal fitness. Children let the population drift across plateaus.")
]


@replacement
def tournament(
    run: Run, parents: Population, children: Population, ties: TiesParameter = Ties.CHILD
) -> None:
    """A parent and a child duel; one copy of the winner survives, and the loser may try again.

    This is Manso and Correia's "binary tournament with no reposition". It ends when the survivors
    have as many rows as the population's size, or nobody is left.
    """
    parents.reindex()
    children.reindex()
    while run.survivors.support < run.size and parents.individuals + children.individuals > 0:
        parent_ticket = pick(run, Draw.PARENT_TICKET, parents.individuals)
        child_ticket = pick(run, Draw.CHILD_TICKET, children.individuals)
        child_wins = parents.individuals == 0
        if parents.individuals > 0 and children.individuals > 0:
            parent, child = parents.owners[parent_ticket], children.owners[child_ticket]
            old, new = parents.score[parent], children.score[child]
            child_wins = (new > old) | ((new == old) & (ties == Ties.CHILD))
            run.note(Note.DUEL, parent, child, child_wins)
        side = either(child_wins, children, parents)
        ticket = either(child_wins, child_ticket, parent_ticket)
        run.keep(side, side.owners[ticket], 1)
        side.take(ticket)


@replacement
def generational(
    run: Run,
    parents: Population,
    children: Population,
    elites: Annotated[int, Param("Best parents that always survive.", 0)] = 0,
) -> None:
    """The children replace their parents.

    Where there are more children than places, the best get them. Where fewer are bred, the best
    parents keep the other places.
    """
    staying = min(run.size, max(elites, run.size - run.offspring_size))
    if 2 * staying > run.size:  # whoever is kept first need not be copied
        run.keep_best(parents, staying)
        run.keep_best(children, run.size - staying)
    else:
        run.keep_best(children, run.size - staying)
        run.keep_best(parents, staying)


@kernel
def unite(run: Run, first: Population, second: Population) -> Population:
    """The survivors, holding all of both. Equal genotypes add their copies."""
    for source in (first, second):
        for row in range(source.support):
            run.keep(source, row, source.copies[row])
    return run.survivors


@kernel
def eliminate(run: Run, union: Population, row: int, opponents: int) -> None:
    run.note(Note.ELIMINATE, union.table, row, opponents)
    union.set_copies(row, 0)


@replacement
def best(
    run: Run, parents: Population, children: Population, ties: TiesParameter = Ties.CHILD
) -> None:
    """The best rows of parents and children together survive, as in a (mu + lambda) strategy."""
    keep_highest(run, unite(run, parents, children), ties)


@kernel
def keep_highest(run: Run, union: Population, ties: Ties) -> None:
    """Eliminate the rows with the lowest scores, until the population's size is left."""
    if union.support <= run.size:
        return
    threshold, last_places = cutoff(union.score[: union.support], run.size, run.distances)
    run.trace.detail(Detail.CUTOFF, threshold, run.size, last_places)
    for turn in range(union.support):
        row = union.support - 1 - turn if ties == Ties.CHILD else turn
        tied = union.score[row] == threshold
        last_places -= tied
        if union.score[row] < threshold or (tied and last_places < 0):
            eliminate(run, union, row, run.size)
    union.compact()


@replacement
def decimation(run: Run, parents: Population, children: Population) -> None:
    """Parents and children unite; then the worst of a random group dies, until few enough remain.

    A group is a random row and as many other rows as it has copies, so many copies make for harsh
    contests. The loser goes with all its copies (Manso and Correia).
    """
    union = unite(run, parents, children)
    living = np.arange(union.support)
    for left in range(union.support, run.size, -1):
        pivot = _draw_to_place(run, living[:left], 0)
        opponents, loser = min(union.copies[pivot], left - 1), 0
        for place in range(1, opponents + 1):
            opponent = _draw_to_place(run, living[:left], place)
            loser = either(union.score[opponent] < union.score[living[loser]], place, loser)
        eliminate(run, union, living[loser], opponents)
        living[loser] = living[left - 1]
    union.compact()


@kernel
def _draw_to_place(run: Run, rows: Ints, place: int) -> int:
    """One step of a shuffle: swap a random one of the rows from `place` on into that place."""
    drawn = pick(run, Draw.CONTESTANT, len(rows) - place, place)
    rows[place], rows[drawn] = rows[drawn], rows[place]
    run.trace.detail(Detail.CONTESTANT, rows[place])
    return int(rows[place])
