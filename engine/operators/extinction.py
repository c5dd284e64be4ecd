"""Extinction triggers: when a mass extinction strikes, and how hard."""

from typing import Annotated

from engine.compiler.kernels import call
from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.core.details import Detail
from engine.core.draws import Draw, happens
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.draws import power_law_count
from engine.stages.decorators import absent, extinction


@absent("extinction")
def none() -> None:
    """No extinctions."""


@extinction
def stagnation(
    run: Run,
    population: Population,
    last_best: Annotated[Floats, State("The best score of the last generation.", resets=True)],
    streak: Annotated[Floats, State("The generations running that have had it.", resets=True)],
    generations: Annotated[int, Param("Generations running with the same best fitness.", 2)] = 10,
) -> float:
    """Strike when the population's best fitness stays the same (Bandara and Liew)."""
    best = population.score[population.best_row()]
    streak[0] = streak[0] + 1 if best == last_best[0] else 1
    last_best[0], run.stood_still = best, int(streak[0]) - 1
    run.trace.detail(Detail.STREAK, streak[0], generations, best)
    return 1.0 if streak[0] >= generations else 0.0


@extinction
def periodic(
    run: Run,
    population: Population,
    period: Annotated[int, Param("Generations from one extinction to the next.", 1)] = 100,
) -> float:
    """Strike at regular intervals."""
    run.trace.detail(Detail.PERIOD, run.generation - run.extinct_at, period)
    return 1.0 if run.generation - run.extinct_at >= period else 0.0


@extinction
def low_diversity(
    run: Run,
    population: Population,
    threshold: Annotated[float, Param("The genetic diversity that is too low.", 0, 1)] = 0.05,
) -> float:
    """Strike when genetic diversity falls below a threshold."""
    call(run.measure_diversity, run, population)
    run.trace.detail(Detail.DIVERSITY, run.genetic_diversity, threshold)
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
    if not happens(run, Draw.STRIKE, rate):
        return 0.0
    return power_law_count(run, population.support, exponent) / population.support


@extinction
def lost_patience(
    run: Run,
    population: Population,
    record: Annotated[Floats, State("The best score since the last extinction.", resets=True)],
    climb: Annotated[Floats, State("The generations that it took to reach.", resets=True)],
    generations: Annotated[int, Param("The shortest wait for a better fitness.", 1)] = 50,
    patience: Annotated[float, Param("The wait, over the length of the climb.", 0, 1000)] = 1.0,
) -> float:
    """Strike when the best fitness has stood still for as long as it had been climbing.

    The climb runs from the last extinction to the last gain, so a large problem that improves
    slowly is left alone. So is a population that holds the optimum, unless the run searches
    for every optimum.
    """
    best, age = population.score[population.best_row()], run.generation - run.extinct_at
    if best > record[0] or climb[0] == 0:
        record[0], climb[0] = best, age
    wait, solved = max(generations, patience * climb[0]), not run.noisy and run.is_optimal(best)
    solved, run.stood_still = solved and not run.all_optima, int(age - climb[0])
    run.trace.detail(Detail.PATIENCE, age, climb[0], wait, solved)
    return 1.0 if age - climb[0] >= wait and not solved else 0.0
