"""Rescaling: keeps the copies of good genotypes from growing without bound."""

import math
from typing import Annotated

from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.stages.decorators import absent, rescaling

_ROUNDING = 1 - 1e-12  # 11 / 1.1 is a hair above 10 in floating point


@absent("rescaling")
def none() -> None:
    """Leave the copies alone."""


@rescaling
def fixed(
    run: Run,
    population: Population,
    factor: Annotated[float, Param("What the copies are divided by.", 1, 1000)] = 1.5,
) -> None:
    """Divide each row's copies by a factor, rounding up (Manso and Correia)."""
    share = _ROUNDING / factor
    run.trace.detail(Detail.DIVIDE, factor)
    for row in range(population.support):
        population.set_copies(row, math.ceil(population.copies[row] * share))


@rescaling
def adaptive(
    run: Run,
    population: Population,
    mean_copies: Annotated[float, Param("Copies per row that are tolerated.", 1, 1000)] = 1.5,
) -> None:
    """Divide the copies by as much as their mean exceeds a limit, rounding up."""
    factor = population.individuals / (mean_copies * population.support)
    run.trace.detail(
        Detail.MEAN_COPIES, population.individuals, population.support, mean_copies, factor
    )
    if factor > 1:
        fixed(run, population, factor)
