"""Replacement in which each child competes only with its own parent."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import rarely
from engine.core.declarations import Span, State
from engine.core.details import Detail
from engine.core.draws import Draw, happens
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note
from engine.operators.replacement import Ties, TiesParameter
from engine.stages.births import NO_PARENT, ParentColumn, parent_of
from engine.stages.decorators import replacement

MEASURED_LOSSES = 20
_COLDEST = 1e-300


@replacement
def one_to_one(
    run: Run,
    parents: Population,
    children: Population,
    parent: ParentColumn,
    ties: TiesParameter = Ties.CHILD,
) -> None:
    """Each child duels with its own parent, and takes its row if it wins.

    Differential evolution, particle swarms and hill climbing all select in this way. A child whose
    genotype a multiset already holds adds its copies to that row.
    """
    rows = parents.support
    for child in range(children.support):
        row = _opponent(run, parents, children, child, parent, rows)
        if row != NO_PARENT:
            old, new = parents.score[row], children.score[child]
            child_wins = (new > old) | ((new == old) & (ties == Ties.CHILD))
            _settle(run, parents, row, children, child, child_wins)
    run.keep_best(parents, run.size)


@replacement
def annealing(
    run: Run,
    parents: Population,
    children: Population,
    parent: ParentColumn,
    temperature: Annotated[Floats, State("T, in units of fitness.", math.nan, plotted=True)],
    heat: Annotated[Floats, State("The share of the first temperature left.", 1.0, resets=True)],
    losses: Annotated[Floats, State("How many losses were measured, and their mean.", size=2)],
    first_temperature: Annotated[
        float,
        Param(
            "The temperature at the start, in units of fitness.",
            0,
            1e300,
            (f"the mean loss of the first {MEASURED_LOSSES} worse children", lambda _: math.nan),
        ),
    ],
    cooling: Annotated[
        float,
        Param(
            "Each generation multiplies the temperature by this.",
            0,
            1,
            ("1 - 1 / (100 × genes)", lambda run: 1 - 1 / (100 * run.length)),
        ),
    ],
) -> None:
    """A child that is worse than its parent still takes its row with the chance exp(−loss / T).

    This is simulated annealing (Kirkpatrick, Gelatt and Vecchi). While the temperature T is high
    the search crosses valleys, and as T falls it becomes hill climbing. An extinction reheats it.
    """
    rows, is_automatic = parents.support, math.isnan(first_temperature)
    first = losses[1] if is_automatic else first_temperature
    for child in range(children.support):
        row = _opponent(run, parents, children, child, parent, rows)
        if row == NO_PARENT:
            continue
        child_wins = children.score[child] >= parents.score[row]
        loss = parents.score[row] - children.score[child]
        if not child_wins and loss < math.inf and _are_on_one_scale(parents, row, children, child):
            is_measured = is_automatic and losses[0] < MEASURED_LOSSES
            if is_measured:
                losses[0] += 1
                first = losses[1] = losses[1] + (loss - losses[1]) / losses[0]
            now = first * heat[0]
            child_wins = happens(run, Draw.COIN, math.exp(-loss / now) if now > 0 else 0.0)
            run.trace.detail(Detail.METROPOLIS, loss, first, heat[0], losses[0], is_measured)
        _settle(run, parents, row, children, child, child_wins)
    if losses[0] > 0 or not is_automatic:
        temperature[0] = first * heat[0]
    heat[0] = heat[0] * cooling if heat[0] > _COLDEST else 0.0
    run.keep_best(parents, run.size)


@kernel
def _are_on_one_scale(parents: Population, row: int, children: Population, child: int) -> bool:
    """Without a penalty, an infeasible row's key is no fitness, so no temperature applies to it."""
    is_feasible = parents.violation(row) <= 0 and children.violation(child) <= 0
    return is_feasible or parents.penalty < math.inf


@kernel
def _opponent(
    run: Run, parents: Population, children: Population, child: int, parent: Span, rows: int
) -> int:
    """The row that a child meets, or `NO_PARENT` if it has joined the parents with no contest.

    The last children do that if the population has places to fill.
    """
    has_place = children.support - child <= run.size - parents.support
    if rarely(has_place) or (parents.merging and parents.find(children, child) >= 0):
        parents.insert(children, child, children.copies[child])
        return NO_PARENT
    row = parent_of(run, children, child, parent, rows)
    run.trace.detail(Detail.CHALLENGE, row, children.columns[child, parent[0]] == row)
    return row


@kernel
def _settle(
    run: Run, parents: Population, row: int, children: Population, child: int, child_wins: bool
) -> None:
    run.note(Note.DUEL, row, child, child_wins)
    if child_wins:
        parents.rewrite(row, children, child)
        if parents.merging:
            parents.set_copies(row, children.copies[child])
