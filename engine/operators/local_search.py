"""Local search for any encoding. The searches for tours are in `problems/tours`."""

import math
from typing import Annotated

from engine.compiler.kernels import call
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.stages.decorators import absent, local_search
from engine.stages.improving import note_changes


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
    run.trace.detail(Detail.SUBJECT, row)
    for _ in range(steps):
        neighbour.copy_row(0, population, row)
        call(run.move, run, neighbour, 0)
        neighbour.touch(0)
        call(run.repair, run, neighbour, 0)
        if rarely(run.trace.on):
            note_changes(run, population.genes[row], neighbour.genes[0])
        if run.rejecting and not run.is_feasible(neighbour, 0):
            run.trace.detail(Detail.TRIAL, math.nan, score, False)
            continue
        trial = run.score_of(neighbour, 0)
        if rarely(run.trace.on):
            run.trace.detail(
                Detail.TRIAL, neighbour.true_score(0), population.true_score(row), trial >= score,
                neighbour.violation(0), population.violation(row),
            )  # fmt: skip
        if trial >= score:
            population.copy_row(row, neighbour, 0)
            score, moved = trial, True
        if run.fault:
            break
    return moved
