"""An extinction trigger that needs no tuning to the size of the problem."""

from typing import Annotated

from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.operators.roles import extinction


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
    if best > run.memory[0] or run.memory[1] == 0:
        run.memory[0], run.memory[1] = best, age
    climb = run.memory[1]
    stuck = age - climb >= max(generations, patience * climb)
    return 1.0 if stuck and best < run.optimal_score else 0.0
