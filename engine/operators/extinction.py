"""Extinction triggers: when a mass extinction strikes, and how hard."""

from typing import Annotated

from engine.core.kernels import call
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.roles import absent, extinction


@absent("extinction")
def none() -> None:
    """No extinctions."""


@extinction
def stagnation(
    run: Run,
    population: Population,
    generations: Annotated[int, Param("Generations running with the same best fitness.", 2)] = 10,
) -> float:
    """Strike when the population's best fitness stays the same (Bandara and Liew)."""
    best, streak = population.score[population.best_row()], run.memory[1]
    streak = streak + 1 if best == run.memory[0] else 1
    run.memory[0], run.memory[1] = best, streak
    return 1.0 if streak >= generations else 0.0


@extinction
def periodic(
    run: Run,
    population: Population,
    period: Annotated[int, Param("Generations from one extinction to the next.", 1)] = 100,
) -> float:
    """Strike at regular intervals."""
    return 1.0 if run.generation - run.extinct_at >= period else 0.0


@extinction
def low_diversity(
    run: Run,
    population: Population,
    threshold: Annotated[float, Param("The genetic diversity that is too low.", 0, 1)] = 0.05,
) -> float:
    """Strike when genetic diversity falls below a threshold."""
    call(run.measure_diversity, run, population)
    return 1.0 if run.genetic_diversity < threshold else 0.0


@extinction
def power_law(
    run: Run,
    population: Population,
    rate: Annotated[float, Param("Chance of an event in each generation.", 0, 1)] = 0.05,
    exponent: Annotated[float, Param("The higher, the rarer the large events.", 1.01, 10)] = 2.0,
) -> float:
    """Strike at random: small events often and large ones seldom, as in the fossil record.

    The size s of an event, from one row to all of them, is drawn with a density proportional
    to s to the power of minus the exponent, and rounded down.
    """
    if not run.rng.chance(rate):
        return 0.0
    power, rows = 1 - exponent, population.support
    size = (1 + run.rng.uniform() * ((rows + 1.0) ** power - 1)) ** (1 / power)
    return min(int(size), rows) / rows
