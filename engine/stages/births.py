"""How a breeding operator adds a child, so that Step through shows its making as one event."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.declarations import Column, Span
from engine.core.population import Population
from engine.core.run import BLANK_ROW, Run
from engine.core.trace import Note

NO_PARENT = -1
ParentColumn = Annotated[
    Span, Column("The row that it was bred from, and had to beat.", NO_PARENT, shown=False)
]
"""Breeding and replacement share this column, if both call their parameter `parent`."""


@kernel
def next_parent(run: Run, children: Population) -> int:
    return _in_turn(run, children.support, run.population.support)


@kernel
def parent_of(run: Run, children: Population, child: int, parent: Span, rows: int) -> int:
    """A child's own parent. If its breeding noted none, that is the row whose turn it is."""
    noted = int(children.columns[child, parent[0]])
    return noted if 0 <= noted < rows else _in_turn(run, child, rows)


@kernel
def _in_turn(run: Run, child: int, rows: int) -> int:
    """The rows take turns. If fewer children are bred, the next generation goes on from there."""
    turn = child
    if run.offspring_size < rows:
        turn += (run.generation - 1) * run.offspring_size
    return turn if turn < rows else turn % rows


@kernel
def begin_child(run: Run, children: Population, parent: int) -> int:
    """The next child's row. It holds a copy of that row of the population, with its columns.

    With `NO_PARENT` its genes are all zero, and its columns are at their start.
    """
    if parent >= 0:
        children.copy_row(children.support, run.population, parent)
    else:
        children.copy_row(children.support, run.nursery, BLANK_ROW)
    return children.support


@kernel
def finish_child(
    run: Run, children: Population, parent: int, mate: int = NO_PARENT, score: float = math.nan
) -> None:
    """Add the child that was begun. The details noted since then are its inner steps."""
    row = children.support
    children.score[row], children.copies[row] = score, 1
    children.support, children.indexed = row + 1, False
    children.individuals += 1
    run.note(Note.BIRTH, parent, mate)
    children.note_row(Note.APPEND, row, 1)
