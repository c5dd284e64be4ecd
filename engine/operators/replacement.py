"""Replacement: who of the parents and children make the next population."""

from enum import IntEnum
from typing import Annotated

from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note
from engine.core.words import either
from engine.operators.roles import replacement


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
        parent_ticket = run.rng.below(parents.individuals)
        child_ticket = run.rng.below(children.individuals)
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
    run.keep_best(children, run.size - staying)
    run.keep_best(parents, staying)
