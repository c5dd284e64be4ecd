"""Tabu search for a job shop, which swaps operations on a critical path.

A critical path is a chain of operations, each waiting for the last, from the start of a schedule
to its end. Only a swap at either end of a stretch on one machine can shorten it (Nowicki and
Smutnicki). Each swap is judged by Taillard's estimate, which needs no new schedule.
"""

from typing import Annotated, NamedTuple

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.operation_order import OperationOrder
from engine.problems.job_shop.jobs import Routes, schedule
from engine.problems.searching import allowance, may_go_on, pay_and_score
from engine.stages.decorators import operator

_TENURE = 6  # A swap may not be undone for this many steps, and up to twice as many.
_TABU_COLUMNS = 32  # Jobs whose numbers differ by this much share a column, which does no harm.
_SWAP_WORK = 2  # Judging a swap works out the times of this many operations.
_NEVER = 2**62


class Sequencing(NamedTuple):
    """A schedule, and the tables that make each step quick. All but `order` go by operation."""

    order: Ints
    """The operations, each after all those that it waits for."""
    place: Ints
    previous: Ints
    """The operation before it on its machine."""
    following: Ints
    end: Ints
    rest: Ints
    """The least time from its start to the end of the schedule."""
    is_delayed: Ints
    spare: Ints
    tabu_until: IntMatrix
    """The step from which it may be moved behind each job's operation again."""


@operator("local_search", OperationOrder)
def tabu_search(
    run: Run,
    population: Population,
    row: int,
    problem_data: tuple[Routes],
    steps: Annotated[
        int,
        Param(
            "The most swaps in each search.",
            1,
            10**7,
            ("50 × the operations, up to 5,000", lambda run: min(50 * run.length, 5000)),
        ),
    ],
) -> bool:
    """Keep making the best swap on a critical path, and forbid undoing it for a while.

    The shortest schedule met is kept. Working out as many times as there are operations counts as
    an evaluation.
    """
    routes, genes = problem_data[0], population.genes[row]
    size, search = len(genes), sequencing(genes, routes)
    work = size + _shorten(run, search, routes, genes, steps, allowance(run, size) - size)
    copy_words(search.order, genes)
    _link(search, routes)
    _update_times(search, routes, 0, -1)
    _standardise(genes, search.end, routes.duration)
    pay_and_score(run, population, row, work + size, size)
    return True


@kernel
def sequencing(genes: Ints, routes: Routes) -> Sequencing:
    """The schedule that the genes stand for, ready to be searched."""
    size = len(genes)
    # The tables do not fit in the run's scratch space, and thousands of steps share their cost.
    rows, tabu = np.zeros((8, size + 1), np.int64), np.zeros((size, _TABU_COLUMNS), np.int64)
    search = Sequencing(
        rows[0, :size], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], tabu
    )
    space = np.zeros(len(routes.first) + routes.machines, np.int64)
    schedule(genes, routes, search.order, search.end, space)
    _link(search, routes)
    return search


@kernel
def _link(search: Sequencing, routes: Routes) -> None:
    """Chain the operations of each machine."""
    none = len(search.order)
    latest = np.full(routes.machines, none)
    search.following[:] = none
    for place in range(none):
        operation = search.order[place]
        previous = latest[routes.machine[operation]]
        search.place[operation], search.previous[operation] = place, previous
        search.following[previous] = latest[routes.machine[operation]] = operation


@kernel
def _shorten(
    run: Run, search: Sequencing, routes: Routes, best: Ints, steps: int, allowed: int
) -> int:
    """Leave the best order met in `best`, and return how many times had to be worked out."""
    size = len(best)
    work = _update_times(search, routes, size, size - 1)
    start = _critical_start(run, search, routes)
    shortest = search.rest[start]
    copy_words(best, search.order)
    run.trace.detail(Detail.SCHEDULE, shortest)
    for step in range(steps):
        if shortest <= routes.bound or not may_go_on(run, step, work, allowed):
            break
        early, judged = _best_swap(run, search, routes, start, step, shortest)
        work += _SWAP_WORK * judged
        if early == size:
            break
        late = search.following[early]
        low, high = search.place[early], search.place[late]
        swap(search, routes, early, late)
        work += _update_times(search, routes, low, high)
        tenure = pick(run, Draw.VALUE, _TENURE + 1, _TENURE)
        search.tabu_until[late, routes.job[early] & _TABU_COLUMNS - 1] = step + 1 + tenure
        start = _critical_start(run, search, routes)
        makespan = search.rest[start]
        is_best = makespan <= shortest
        run.trace.detail(Detail.CRITICAL_SWAP, early, late, judged, tenure, makespan, is_best)
        if is_best:
            shortest = makespan
            copy_words(best, search.order)
    run.trace.detail(Detail.BEST_SCHEDULE, shortest)
    return work


@kernel
def _update_times(search: Sequencing, routes: Routes, low: int, high: int) -> int:
    """Work out the ends from place `low` on, and the rests up to `high`. Return how many."""
    order, end, rest, duration = search.order, search.end, search.rest, routes.duration
    before, after = routes.before, routes.after
    for place in range(low, len(order)):
        each = order[place]
        end[each] = max(end[before[each]], end[search.previous[each]]) + duration[each]
    for back in range(high + 1):
        each = order[high - back]
        rest[each] = max(rest[after[each]], rest[search.following[each]]) + duration[each]
    return len(order) - low + high + 1


@kernel
def _critical_start(run: Run, search: Sequencing, routes: Routes) -> int:
    """The first operation of a critical path. If there are several, one is drawn by lot."""
    chosen, longest, ties = 0, -1, 0
    for operation in routes.first:
        if search.rest[operation] >= longest:
            ties = ties + 1 if search.rest[operation] == longest else 1
            longest = search.rest[operation]
            if ties == 1 or pick(run, Draw.LOT, ties) == 0:
                chosen = operation
    return chosen


@kernel
def _best_swap(
    run: Run, search: Sequencing, routes: Routes, start: int, step: int, shortest: int
) -> tuple[int, int]:
    """The operation to swap with the next on its machine, and how many swaps were judged.

    A tabu swap is allowed if it promises a record. If all are tabu, one is drawn by lot.
    """
    none = len(search.order)
    chosen, least, judged, barred = none, _NEVER, 0, 0
    early, begins_stretch = start, False
    late = _next_on_path(search, routes, early)
    while late != none:
        beyond = _next_on_path(search, routes, late)
        on_one_machine = late != routes.after[early]
        ends_stretch = beyond != none and beyond == routes.after[late]
        # With operations that take no time, `late` may wait for `early` through its job as well.
        is_free = routes.duration[routes.before[late]] > 0 or routes.before[late] == none
        is_free = is_free or search.end[routes.before[late]] < search.end[early]
        if on_one_machine and is_free and (begins_stretch or ends_stretch):
            judged += 1
            estimate = _estimate(search, routes, early, late)
            is_tabu = search.tabu_until[early, routes.job[late] & _TABU_COLUMNS - 1] > step
            if is_tabu and estimate >= shortest:
                barred += 1
                search.spare[barred - 1] = early
            elif estimate < least:
                chosen, least = early, estimate
        early, late, begins_stretch = late, beyond, not on_one_machine
    if chosen == none and barred > 0:
        chosen = search.spare[pick(run, Draw.LOT, barred)]
    return chosen, judged


@kernel
def _next_on_path(search: Sequencing, routes: Routes, operation: int) -> int:
    in_job, on_machine = routes.after[operation], search.following[operation]
    return int(in_job if search.rest[in_job] >= search.rest[on_machine] else on_machine)


@kernel
def _estimate(search: Sequencing, routes: Routes, early: int, late: int) -> int:
    """The longest path through either operation, once they are swapped."""
    end, rest, duration = search.end, search.rest, routes.duration
    late_start = max(end[routes.before[late]], end[search.previous[early]])
    early_start = max(end[routes.before[early]], late_start + duration[late])
    early_rest = max(rest[routes.after[early]], rest[search.following[late]]) + duration[early]
    late_rest = max(rest[routes.after[late]], early_rest) + duration[late]
    return int(max(late_start + late_rest, early_start + early_rest))


@kernel
def swap(search: Sequencing, routes: Routes, early: int, late: int) -> None:
    """Swap neighbours on a machine. In the order, `early` and what waits for it move back."""
    previous, following, is_delayed = search.previous, search.following, search.is_delayed
    before, after = previous[early], following[late]
    following[before], following[late], following[early] = late, early, after
    previous[late], previous[early], previous[after] = before, late, early
    vacant, delayed = search.place[early], 0
    for place in range(vacant, search.place[late] + 1):
        each = search.order[place]
        if each == early or is_delayed[routes.before[each]] or is_delayed[previous[each]]:
            is_delayed[each], search.spare[delayed] = 1, each
            delayed += 1
        else:
            search.order[vacant], search.place[each] = each, vacant
            vacant += 1
    for each in search.spare[:delayed]:
        search.order[vacant], search.place[each], is_delayed[each] = each, vacant, 0
        vacant += 1


@kernel
def _standardise(operations: Ints, end: Ints, duration: Ints) -> None:
    """Sort the operations by their start, then their end, then their number.

    Equal schedules are then equal genotypes, which a multiset keeps in one row. The order is
    nearly sorted already, which suits an insertion sort.
    """
    for last in range(1, len(operations)):
        moving, place = operations[last], last
        key = end[moving] - duration[moving], end[moving], moving
        while place > 0:
            other = operations[place - 1]
            if (end[other] - duration[other], end[other], other) < key:
                break
            operations[place] = other
            place -= 1
        operations[place] = moving
