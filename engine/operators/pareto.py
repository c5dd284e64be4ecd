"""Replacement for several objectives. Whole fronts survive, until one has to be cut."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.replacement import Ties, eliminate, keep_highest, unite
from engine.pareto.hypervolume import thin
from engine.pareto.sorting import choose
from engine.stages.decorators import by_fronts
from engine.stages.fronts import archive_front, rank_rows
from engine.support.limits import MAX_ROWS

ARCHIVE_SIZE = 100


@by_fronts
def crowding_distance(run: Run, parents: Population, children: Population) -> None:
    """The best Pareto fronts survive, and of the last one the loneliest rows, as in NSGA-II.

    A row's crowding distance adds up the sides of the box between its neighbours in its front
    (Deb, Pratap, Agarwal and Meyarivan).
    """
    union = unite(run, parents, children)
    rank_rows(run, union)
    keep_highest(run, union, Ties.CHILD)


@by_fronts
def hypervolume(
    run: Run,
    parents: Population,
    children: Population,
    archive: Annotated[
        int,
        Param(
            "The most rows in the archive, which holds the best front of the whole run.",
            2,
            MAX_ROWS,
            ("100, or the size if that is larger", lambda run: max(ARCHIVE_SIZE, run.size)),
        ),
    ],
) -> None:
    """The best Pareto fronts survive, and the last one loses the rows that add least to it.

    Rows go one at a time, each the one whose loss shrinks the hypervolume least, as in SMS-EMOA
    (Beume, Naujoks and Emmerich). From four objectives on, it is the row that comes nearest to
    being dominated (Li, Yang and Liu).
    """
    union, fronts = unite(run, parents, children), run.fronts
    rank_rows(run, union)
    places, last = run.size, 0
    while last < fronts.front_count and fronts.members[last] <= places:
        places, last = places - fronts.members[last], last + 1
    losers = _losers_of(run, last, places) if last < fronts.front_count and places > 0 else 0
    archive_front(run, union)
    if losers == 0:
        keep_highest(run, union, Ties.CHILD)
        return
    for row in range(union.support):
        if union.score[row] < -1 - last:
            eliminate(run, union, row, run.size)
    for turn in range(losers):
        run.trace.detail(Detail.CONTRIBUTION, run.distances[turn])
        eliminate(run, union, run.shortlist[turn], run.size)
    union.compact()


@kernel
def _losers_of(run: Run, front: int, places: int) -> int:
    """List the rows that a front must lose in `shortlist`, and what they add in `distances`."""
    fronts = run.fronts
    choose(fronts, front, 1)
    losers = thin(fronts, places)
    for turn in range(losers):
        run.shortlist[turn] = fronts.rows[fronts.whole[0, turn]]
        run.distances[turn] = fronts.real[0, turn]
    return losers
