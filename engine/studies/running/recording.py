"""Evolves one run, and reduces it to its `Record`."""

import math
from collections.abc import Callable

import numpy as np

from engine.simulation.islands.threads import limited_to
from engine.simulation.simulation import Simulation
from engine.simulation.snapshot import Snapshot, finite
from engine.studies.storage.records import Record, Summary, kept_indexes, pack


def make_record(
    simulation: Simulation, run: int, bits: int, stopped: Callable[[], bool]
) -> Record | None:
    """Evolve a run from its start. Returns None if it is stopped before its end."""
    found = [np.array([[1, -math.inf]]), simulation.take_improvements()]
    with limited_to(cores=1):
        while simulation.advance():
            if stopped():
                return None
            if len(news := simulation.take_improvements()):
                found.append(news)
    found.append(simulation.take_improvements())  # of a generation that the budget cut short
    final = simulation.snapshot()
    last = np.array([[final.statistics[name]] for name in simulation.columns])
    logged = simulation.log.table
    table = np.hstack((logged[:, : logged[0].searchsorted(final.generation)], last))
    summary = final.summary | _kept(final) | {"mean_fitness": finite(final.statistics["mean"])}
    genotype = summary.pop("best_genotype")
    del summary["algorithm"]  # a study has its own labels for algorithms
    curves = table[:, kept_indexes(table.shape[1], bits)]
    evaluations, scores = np.concatenate(found).T
    improvements = np.array([evaluations, final.problem.sign * scores + 0.0])
    return Record(run, summary, genotype, pack(curves), pack(improvements))


def _kept(final: Snapshot) -> Summary:
    """Returns a run's result, which is the best feasible row of its last generation or archive."""
    # With noise the row with the best score is only the luckiest, and a front has no best row.
    if final.problem.noisy or final.problem.objectives:
        summary = final.summary
        phenotype = summary["best_phenotype"] or ""
        return {"kept_fitness": summary["best_fitness"], "kept_phenotype": phenotype[:200]}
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
