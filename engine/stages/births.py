"""How a breeding operator adds a child, so that Step through shows its making as one event."""

import math

from engine.compiler.kernels import kernel
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note

NO_PARENT = -1


@kernel
def begin_child(run: Run, children: Population, parent: int) -> int:
    """The next child's row. It holds a copy of that row of the population, with its columns.

    With `NO_PARENT` its genes are all zero, and its columns are at their start.
    """
    if parent >= 0:
        children.copy_row(children.support, run.population, parent)
    else:
        children.copy_row(children.support, run.nursery, 1)  # that row is never written
    return children.support


@kernel
def finish_child(run: Run, children: Population, parent: int, mate: int = NO_PARENT) -> None:
    """Add the child that was begun. The details noted since then are its inner steps."""
    row = children.support
    children.score[row], children.copies[row] = math.nan, 1
    children.support, children.indexed = row + 1, False
    children.individuals += 1
    run.note(Note.BIRTH, parent, mate)
    children.note_row(Note.APPEND, row, 1)
