"""The main numbers of each setup."""

from dataclasses import dataclass

import numpy as np

from engine.studies.analysis.estimates import (
    Estimate,
    deviation,
    expected_evaluations,
    mean,
    median,
    rate_of,
)
from engine.studies.analysis.success import is_lucky_draw
from engine.studies.design.study import Cell
from engine.studies.storage.results import Results


@dataclass(frozen=True)
class Overview:
    """A setup's main numbers. Fitness is the best ever of the runs that found anything feasible."""

    runs: int
    failed: int
    infeasible: int
    mean: float | None = None
    deviation: float | None = None
    median: float | None = None
    final_mean: float | None = None
    """The mean over the runs of the last generation's best fitness."""
    success: Estimate | None = None
    expected_evaluations: Estimate | None = None
    evaluations: float | None = None


@dataclass(frozen=True)
class FrontOverview(Overview):
    """With several objectives, the mean, deviation and median are those of the hypervolume."""

    igd: float | None = None
    front_size: float | None = None


def _of_fronts(results: Results, cell: Cell) -> FrontOverview:
    volumes, distances, sizes, spent = (
        results.values(cell, name) for name in ("hypervolume", "igd", "front_size", "evaluations")
    )
    counts = len(sizes), len(results.ended(cell)) - len(sizes), int((sizes == 0).sum())
    if not len(sizes):
        return FrontOverview(*counts)
    return FrontOverview(
        *counts,
        mean=float(mean(volumes)),
        deviation=deviation(volumes),
        median=float(median(volumes)),
        evaluations=float(spent.mean()),
        igd=float(mean(distances)) if np.isfinite(distances).all() else None,
        front_size=float(sizes.mean()),
    )


def overview(results: Results, cell: Cell) -> Overview:
    if cell.setup.problem.objectives:
        return _of_fronts(results, cell)
    every = results.values(cell, "best_fitness")
    best = every[np.isfinite(every)]
    counts = len(every), len(results.ended(cell)) - len(every), len(every) - len(best)
    if not len(every):
        return Overview(*counts)
    spent, final = results.values(cell, "evaluations"), results.values(cell, "final_best_fitness")
    if is_lucky_draw(results, cell, "best_fitness"):
        return Overview(*counts, evaluations=float(spent.mean()))
    has_final = np.isfinite(final).all() and not is_lucky_draw(results, cell, "final_best_fitness")
    return Overview(
        *counts,
        mean=float(mean(best)) if len(best) else None,
        deviation=deviation(best) if len(best) else None,
        median=float(median(best)) if len(best) else None,
        final_mean=float(mean(final)) if has_final else None,
        success=rate_of(results.values(cell, "success")),
        expected_evaluations=expected_evaluations(
            results.values(cell, "evaluations_to_target"), spent
        ),
        evaluations=float(spent.mean()),
    )
