"""New individuals, for the first population and after an extinction."""

from typing import Any

from engine.compiler.kernels import Function, call, kernel
from engine.core.population import Population
from engine.core.run import BLANK_ROW, Fault, Run
from engine.core.trace import Note

MAX_REJECTIONS = 20_000
_MAX_REPEAT_EVALUATIONS = 50_000  # a local search may keep ending in the same few genotypes


@kernel
def fill_row(run: Run, population: Population, row: int, operator: Function, values: Any) -> None:
    operator(run, population, row, *values)


@kernel
def fill_genes(
    run: Run, population: Population, row: int, operator: Function, view: Function, values: Any
) -> None:
    operator(view(run, population, row), run, *values)


@kernel
def draw_newcomer(run: Run) -> Population:
    """The nursery, whose one row is then a new genotype with no score."""
    nursery = run.nursery
    nursery.copy_row(0, nursery, BLANK_ROW)
    nursery.support = nursery.individuals = nursery.copies[0] = 1
    call(run.initialise, run, nursery, 0)
    nursery.touch(0)
    return nursery


@kernel
def add_newcomers(run: Run) -> None:
    """Fill the population to its size with new genotypes, and evaluate them.

    A multipopulation stops short when the search space seems to hold no other genotype.
    """
    population, rejections, repeats = run.population, 0, 0
    size, spent = run.size if run.extinctions else run.initial_size, run.evaluations
    while population.support < size and repeats < 1000 + 20 * size and not run.fault:
        if repeats == 0:
            spent = run.evaluations
        elif run.evaluations - spent >= _MAX_REPEAT_EVALUATIONS:
            break
        nursery = draw_newcomer(run)
        call(run.repair, run, nursery, 0)
        call(run.improve, run, nursery, 0)
        if run.rejecting and not run.is_feasible(nursery, 0):
            rejections += 1
            if rejections == MAX_REJECTIONS:
                run.fault = Fault.NOTHING_FEASIBLE
        elif population.merging and population.find(nursery, 0) >= 0:
            rejections = 0
            repeats += 1
        else:
            rejections = repeats = 0
            run.note(Note.NEWCOMER)
            population.insert(nursery, 0, 1)
    run.evaluate(population)
