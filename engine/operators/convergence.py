"""A trigger that ends an era as soon as it has nothing more to give."""

import math
from typing import Annotated

from engine.compiler.structs import Floats
from engine.core.declarations import State, StateGroup
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.distributions import ranked_rows
from engine.stages.decorators import extinction

_ROUNDING = 1e-14
_NEGLIGIBLE = 1e-60  # near a fitness of 0 there is no rounding, and an era could go on for long

GapShare = Annotated[
    float, Param("Differences below this share of the gap to the best so far are small.", 0, 1)
]
Patience = Annotated[float, Param("The factor on every wait.", 0, 1000)]


class Progress(StateGroup):
    """How the children of this era have fared."""

    level: Annotated[Floats, State("The median child's score when it settled.", resets=True)]
    settled: Annotated[Floats, State("The generations that it has stayed there.", resets=True)]
    first_spread: Annotated[Floats, State("How far its first children differed.", resets=True)]
    records: Annotated[
        Floats, State("This era's highest best and median child.", -math.inf, 2, resets=True)
    ]
    waited: Annotated[Floats, State("The generations since either rose.", resets=True)]
    allowance: Annotated[Floats, State("The factor on the longest time of an era.", 1.0)]


@extinction
def convergence(
    run: Run,
    population: Population,
    era: Progress,
    gap_share: GapShare = 0.03,
    patience: Patience = 1.0,
) -> float:
    """Strike when the children have converged, are settling on something worse, or have stalled.

    They have settled when the best and the median child differ only by rounding, or by little
    beside their gap to the best so far. They have stalled when neither sets a record for long.
    An era that creeps on for very long is ended too.
    """
    children = run.offspring if run.offspring.support > 0 else population
    rows = ranked_rows(run, children, children.individuals // 2 + 1)
    best, median = children.score[rows[0]], children.score[rows[len(rows) - 1]]
    spread, gap = best - median if best > median else 0.0, max(0.0, run.best_score - best)
    if era.first_spread[0] == 0 and spread < math.inf:
        era.first_spread[0] = spread
    small = max(_ROUNDING * abs(best), _NEGLIGIBLE * era.first_spread[0], gap_share * gap)
    if spread <= small and abs(median - era.level[0]) <= small < math.inf:
        era.settled[0] += 1
    else:
        era.settled[0], era.level[0] = 0, median
    era.waited[0] += 1
    for place, score in enumerate((best, median)):
        if score > era.records[place] + gap_share * gap:
            era.records[place], era.waited[0] = score, 0

    # Few children and many genes make for slow generations, and so for longer waits.
    slowness = run.length / children.individuals
    if run.is_offspring_fixed:
        patience *= max(1.0, population.support / (children.individuals + 8))
    needed = max(1, math.ceil(patience * (3 + 4 * slowness)))
    run.trace.detail(Detail.SETTLING, spread, gap, small, era.settled[0], needed)
    if era.settled[0] >= needed:
        return 1.0
    needed = max(1, math.ceil(patience * (25 + 70 * slowness)))
    run.trace.detail(Detail.STANDSTILL, era.waited[0], needed)
    if era.waited[0] >= needed:
        return 1.0

    # Tiny gains can go on for ever. The limit is Hansen's for CMA-ES, and it grows in case the
    # problem really needs longer.
    age, genes = run.generation - run.extinct_at, run.length + 3
    usual = 100 + 50 * genes * genes / math.sqrt(children.individuals)
    limit = patience * era.allowance[0] * usual
    if age < limit:
        return 0.0
    run.trace.detail(Detail.OVERTIME, age, limit)
    era.allowance[0] *= 2
    return 1.0
