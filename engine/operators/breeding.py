"""Breeding: how a generation's children are made."""

from engine.compiler.kernels import call
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.stages.births import ParentColumn, begin_child, finish_child, next_parent
from engine.stages.decorators import breeding
from engine.stages.newcomers import draw_newcomer


@breeding(mates=True)
def mating(run: Run, parents: Population, children: Population) -> None:
    """Select parents, cross them in pairs and mutate the children, as a genetic algorithm does."""
    run.note(Note.STAGE, Stage.SELECTION)
    call(run.select, run)
    if run.fault:
        return
    run.note(Note.STAGE, Stage.CROSSOVER)
    call(run.cross, run)
    run.note(Note.STAGE, Stage.MUTATION)
    call(run.mutate, run)


@breeding()
def random_search(run: Run, parents: Population, children: Population) -> None:
    """Every child is a newcomer that owes nothing to the parents. It is the baseline to beat."""
    run.note(Note.STAGE, Stage.BREEDING)
    while children.support < run.offspring_size and not run.fault:
        run.note(Note.NEWCOMER)
        children.append(draw_newcomer(run), 0, 1)


@breeding(needs_move=True)
def neighbour(run: Run, parents: Population, children: Population, parent: ParentColumn) -> None:
    """Each row has one child, which differs from it by one small random move.

    The move is the encoding's own, such as a flip of one bit. The replacement `one-to-one` makes
    this hill climbing, and `annealing` makes it simulated annealing.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    while children.support < run.offspring_size:
        row = next_parent(run, children)
        run.child = begin_child(run, children, row)
        children.column(run.child, parent)[0] = row
        call(run.move, run, children, run.child)
        finish_child(run, children, row)
