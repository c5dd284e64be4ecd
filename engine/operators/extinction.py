"""Extinction triggers: when a mass extinction strikes, and how hard."""

from typing import Annotated

from engine.core.kernels import call
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.draws import power_law_count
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
    best, last_best = population.score[population.best_row()], run.memory[0]
    streak = run.memory[1] + 1 if best == last_best else 1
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
    return power_law_count(run, population.support, exponent) / population.support


@extinction
def lost_patience(
    run: Run,
    population: Population,
    generations: Annotated[int, Param("The shortest wait for a better fitness.", 1)] = 50,
    patience: Annotated[float, Param("The wait, over the length of the climb.", 0, 1000)] = 1.0,
) -> float:
    """Strike when the best fitness has stood still for as long as it had been climbing.

    The climb runs from the last extinction to the last gain, so a large problem that improves
    slowly is left alone. So is a population that holds the optimum.
    """
    best, age = population.score[population.best_row()], run.generation - run.extinct_at
    record, climb = run.memory[0], run.memory[1]
    if best > record or climb == 0:
        climb = age
        run.memory[0], run.memory[1] = best, climb
    stuck = age - climb >= max(generations, patience * climb)
    return 1.0 if stuck and (run.noisy or not run.is_optimal(best)) else 0.0
