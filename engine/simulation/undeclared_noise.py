"""Notices a fitness function that is random but was not declared noisy."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.problem import Problem
from engine.core.run import Run
from engine.plugins.fitness import PythonProblem
from engine.plugins.state import global_generators

NOTE = (
    "The fitness function gave two values for one genotype, so the best fitness is only the "
    "luckiest draw, and meets no optimum or target. Give the problem noisy=True."
)
_ROWS = 3


@contextmanager
def noticing_noise(problem: Problem, run: Run) -> Iterator[None]:
    """If the first population's fitness draws from a shared generator, evaluate a few rows again.

    A function may seed that generator itself, so only different values show noise.
    """
    if not isinstance(problem, PythonProblem) or problem.noisy:
        yield
        return
    before = global_generators()
    yield
    rows = min(_ROWS, run.population.support, run.budget - run.evaluations)
    if run.fault or not rows or global_generators() == before:
        return
    run.evaluations += rows
    again = problem.values_of(run.population.genes[:rows])
    if (again != problem.values_in(run.population)[:rows]).any() and NOTE not in problem.notes:
        problem.notes.append(NOTE)


def has_undeclared_noise(problem: Problem) -> bool:
    return NOTE in problem.notes
