"""Evolves one run, and reduces it to its `Record`."""

import math
from collections.abc import Callable

import numpy as np

from engine.core.problem import Problem
from engine.core.structs import FloatMatrix
from engine.simulation.simulation import Simulation
from engine.simulation.snapshot import Snapshot, finite
from engine.simulation.statistics import COLUMNS
from engine.studies.storage.records import Record, Summary, kept_indexes, pack

_IMPROVEMENT_BITS = 9


def make_record(
    simulation: Simulation, run: int, bits: int, stopped: Callable[[], bool]
) -> Record | None:
    """Evolve a run from its start. None if it was stopped first."""
    problem = simulation.setup.problem
    first = problem.sign * float(simulation.core.population.score[0])
    while simulation.advance():
        if stopped():
            return None
    final = simulation.snapshot()
    last = np.array([[final.statistics[name]] for name in COLUMNS])
    logged = simulation.log.table
    table = np.hstack((logged[:, : logged[0].searchsorted(final.generation)], last))
    summary = final.summary | _kept(final) | {"mean_fitness": finite(final.statistics["mean"])}
    genotype = summary.pop("best_genotype")
    curves = table[:, kept_indexes(table.shape[1], bits)]
    improvements = _improvements(table, first, summary["evaluations_to_optimum"], problem)
    return Record(run, summary, genotype, pack(curves), pack(improvements))


def _kept(final: Snapshot) -> Summary:
    """The best feasible row of the last generation or the archive: what a run hands back."""
    population, archive = final.state.population, final.state.archive
    scores = np.concatenate((np.where(final.feasible, population.score, -np.inf), archive.score))
    row = int(scores.argmax())
    if scores[row] == -math.inf:
        return {"kept_fitness": None, "kept_phenotype": ""}
    genes = population.genes[row] if row < len(population) else archive.genes[row - len(population)]
    return {
        "kept_fitness": finite(final.problem.sign * scores[row]),
        "kept_phenotype": final.problem.phenotype(genes)[:200],
    }


def _improvements(
    table: FloatMatrix, first: float, to_optimum: float | None, problem: Problem
) -> FloatMatrix:
    """Each is dated by the recorded generation that first shows it; an exact optimum, exactly.

    Within a tolerance, that generation may show a better value than the first optimal one.
    """
    evaluations, best = table[COLUMNS.index("evaluations")], table[COLUMNS.index("best_ever")]
    scores = np.nan_to_num(problem.sign * best, nan=-np.inf)
    rising = np.flatnonzero(scores > np.append(-np.inf, scores[:-1]))
    evaluations, scores = evaluations[rising], scores[rising]
    if to_optimum and problem.optimum is not None and not problem.tolerance:
        evaluations[scores.searchsorted(problem.score_reaching(problem.optimum))] = to_optimum
    kept = kept_indexes(len(scores), _IMPROVEMENT_BITS)
    # The first evaluation may be infeasible, so it never counts for more than the first best.
    opening = min(problem.sign * first, scores[0]) if len(scores) else problem.sign * first
    return np.array([[1, *evaluations[kept]], problem.sign * np.append(opening, scores[kept])])
