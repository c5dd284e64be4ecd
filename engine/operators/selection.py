"""Selection: who enters the mating pool."""

from typing import Annotated

from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.words import either
from engine.operators.roles import selection


@selection
def tournament(
    run: Run,
    population: Population,
    count: int,
    size: Annotated[int, Param("Entrants in each tournament.", 1, 1000)] = 2,
) -> None:
    """The best of a few individuals, drawn by index so that copies count."""
    for _ in range(count):
        winner = run.draw(population)
        for _ in range(size - 1):
            rival = run.draw(population)
            winner = either(population.score[rival] > population.score[winner], rival, winner)
        run.choose(winner)
