"""Local search for any encoding. That of tours is beside their problem."""

from typing import Annotated

from engine.compiler.kernels import call
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.stages.decorators import absent, local_search


@absent("local_search")
def none() -> None:
    """No local search."""


@local_search()
def hill_climbing(
    run: Run,
    population: Population,
    row: int,
    steps: Annotated[int, Param("Neighbours that are tried for each genotype.", 1, 10**6)] = 10,
) -> bool:
    """Try random neighbours of a genotype, and move to each one that is no worse."""
    neighbour, moved = run.trials, False
    score = run.score_of(population, row)
    for _ in range(steps):
        neighbour.copy_row(0, population, row)
        call(run.move, run, neighbour, 0)
        neighbour.touch(0)
        call(run.repair, run, neighbour, 0)
        if run.rejecting and not run.is_feasible(neighbour, 0):
            continue
        if run.score_of(neighbour, 0) >= score:
            population.copy_row(row, neighbour, 0)
            score, moved = neighbour.score[0], True
        if run.fault:
            break
    return moved
