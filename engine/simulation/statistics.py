"""The statistics of a generation."""

import math
from collections.abc import Iterable

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats
from engine.compiler.words import rarely
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.run import Run
from engine.stages.roles import OPERATOR_ROLES, STATISTIC

COLUMNS = (
    "generation",
    "evaluations",
    "best",
    "mean",
    "best_ever",
    "individuals",
    "support",
    "genetic_diversity",
    "different_alleles",
    "optima_found",
    "peaks_found",
    "extinctions",
)
COUNTS = ("generation", "evaluations", "individuals", "support", "optima_found", "extinctions")
OF_THE_FRONT = ("front_size", "hypervolume", "igd")
"""A problem with several objectives adds these. The last needs its true front."""
SIZES = ("size.best", "size.mean")
"""Genotypes that vary in length add these."""
SAVED = "evaluation.saved"
"""The children so far that needed no evaluation, since an equal genotype had had one."""
_OF_ONE_FITNESS = ("best", "mean", "best_ever", "optima_found", "peaks_found")


def of_the_problem(problem: Problem) -> tuple[str, ...]:
    """The statistics that this problem adds to `COLUMNS`."""
    objectives = problem.objectives
    front = OF_THE_FRONT[: 3 if objectives.find_true_front else 2] if objectives else ()
    return front + SIZES * problem.encoding.varies_in_size


def statistics_for(problem: Problem) -> tuple[str, ...]:
    """Those that have a value on this problem, apart from any that components add."""
    usual = (name for name in COLUMNS if not (problem.objectives and name in _OF_ONE_FITNESS))
    return *usual, *of_the_problem(problem)


def is_own(name: str) -> bool:
    """Whether this names a statistic that a component adds, such as `mutation.step`."""
    role, _, own = name.partition(".")
    if name in (*OF_THE_FRONT, *SIZES, SAVED):
        return True
    return role in (STATISTIC, *OPERATOR_ROLES) and own.isidentifier()


def with_own(names: Iterable[str]) -> tuple[str, ...]:
    """`COLUMNS`, then the components' own statistics among these names, in alphabetical order."""
    return (*COLUMNS, *sorted(filter(is_own, set(names))))


@kernel
def measure(run: Run, into: Floats) -> None:
    """Write the value of each of `COLUMNS`. Nothing is evaluated and no random number drawn."""
    population = run.population
    best, total = -math.inf, 0.0
    for row in range(population.support):
        best = max(best, population.score[row])
        total += population.score[row] * population.copies[row]
    if rarely(population.violation_at >= 0):
        best, total = _best_feasible_and_total(population)
    mean = total / population.individuals
    if rarely(not abs(total) < math.inf):  # the sum may have overflowed, though the mean cannot
        mean = 0.0
        for row in range(population.support):
            mean += population.true_score(row) * (population.copies[row] / population.individuals)
        mean = min(mean, best) if population.violation_at < 0 else mean
    if population.objective_count:
        best = mean = math.nan
    call(run.measure_diversity, run, population)
    into[0] = run.generation
    into[1] = run.evaluations
    into[2] = as_fitness(run, best)
    into[3] = as_fitness(run, mean)
    into[4] = as_fitness(run, run.best_score) if run.best_score > -math.inf else math.nan
    into[5] = population.individuals
    into[6] = population.support
    into[7] = run.genetic_diversity
    into[8] = run.different_alleles
    into[9] = count_optima(run) if run.is_optimal(best) and not run.noisy else 0
    into[10] = call(run.count_peaks, run, population) if run.count_peaks.code else math.nan
    into[11] = run.extinctions


@kernel
def _best_feasible_and_total(population: Population) -> tuple[float, float]:
    """The best score of a feasible row, or NaN if there is none, and the sum of true scores."""
    best, total = math.nan, 0.0
    for row in range(population.support):
        total += population.true_score(row) * population.copies[row]
        if population.violation(row) <= 0 and not population.score[row] <= best:
            best = population.score[row]
    return best, total


@kernel
def as_fitness(run: Run, score: float) -> float:
    return run.sign * score + 0.0  # adding zero turns -0.0 into 0.0


@kernel
def count_optima(run: Run) -> int:
    """Distinct optimal genotypes in the population."""
    population, seen, found = run.population, run.clones, 0
    if not population.merging:
        seen.clear()
    for row in range(population.support):
        if population.score[row] < run.optimal_score:
            continue
        if population.merging or seen.copies[seen.insert(population, row, 1)] == 1:
            found += run.is_feasible(population, row)
    return found
