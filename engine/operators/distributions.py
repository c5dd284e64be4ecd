"""What the operators that adapt a distribution share."""

from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run

SMALLEST_STEP = 1e-200
"""A step size that reached 0 could never grow again."""
FirstStep = Annotated[
    float, Param("The step size at the start, as a share of each range.", 1e-15, 1)
]


def free_genes(lower: Floats, upper: Floats) -> Ints:
    """The genes whose bounds differ. If there is none, the first gene stands in."""
    free = np.flatnonzero(lower < upper).astype(np.int64)
    return free if len(free) else np.zeros(1, np.int64)


@kernel
def ranked_rows(run: Run, population: Population, count: int) -> Ints:
    """The rows of the `count` best individuals, best first. Uses `shortlist` and `pending`.

    A row is listed once for each copy. If there are too few individuals, the worst is repeated.
    """
    order, score, gap = run.pending, population.score, 1
    for row in range(population.support):
        order[row] = row
    while gap < population.support // 9:
        gap = 3 * gap + 1
    while gap > 0:  # Shell's sort, in which the earlier of two equal rows goes first
        for start in range(gap, population.support):
            row, place = order[start], start
            while place >= gap:
                other = order[place - gap]
                if score[other] > score[row] or (score[other] == score[row] and other < row):
                    break
                order[place] = other
                place -= gap
            order[place] = row
        gap //= 3
    rows: Ints = run.shortlist[:count]
    place = taken = 0
    for rank in range(count):
        if taken == population.copies[order[place]] and place + 1 < population.support:
            place, taken = place + 1, 0
        rows[rank] = order[place]
        taken += 1
    return rows
