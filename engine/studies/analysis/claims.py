"""Published numbers beside the study's own."""

from dataclasses import dataclass

import numpy as np

from engine.core.structs import Floats
from engine.studies.analysis.inference import Estimate, fits_mean, fits_rate, mean_of, rate_of
from engine.studies.design.study import Cell, Claim, Experiment
from engine.studies.storage.results import Results


@dataclass(frozen=True)
class Finding:
    claim: Claim
    ours: Estimate | None
    agrees: bool | None
    """None if there is too little to go on, or the setups are not the published ones."""
    verdict: str


def check_claims(results: Results, experiment: Experiment) -> list[Finding]:
    return [_finding(results, experiment, claim) for claim in experiment.claims]


def reference_value(cell: Cell, name: str) -> float | None:
    """One of the problem's own values, such as the greedy selection's."""
    cell.setup.problem.settle()
    return cell.setup.problem.references.get(name)


def _finding(results: Results, experiment: Experiment, claim: Claim) -> Finding:
    values = _values(results, experiment, claim)
    values = values[np.isfinite(values)]
    if not len(values) or claim.paper is None:
        return Finding(claim, None, None, "No run gives this value.")
    is_rate = claim.measure == "success" and not claim.relative_to
    ours = rate_of(values) if is_rate else mean_of(values)
    if results.study.changes:
        return Finding(claim, ours, None, "Not comparable: the setups were changed.")
    if len(values) < 5:
        return Finding(claim, ours, None, "Too few runs to tell.")
    if is_rate:
        agrees = fits_rate(values, claim.paper, claim.paper_runs)
    else:
        agrees = fits_mean(values, claim.paper, claim.paper_runs, claim.rounding)
    side = "higher" if ours.value > claim.paper else "lower"
    same = "The same." if ours.value == claim.paper else "Agrees, within chance."
    return Finding(claim, ours, agrees, same if agrees else f"Differs: ours is {side}.")


def _values(results: Results, experiment: Experiment, claim: Claim) -> Floats:
    cells = {cell.algorithm: cell for cell in experiment.on(claim.problem)}
    cell = cells[claim.algorithm]
    values = results.values(cell, claim.measure)
    if not claim.relative_to:
        return values
    if other := cells.get(claim.relative_to):
        _, ours, theirs = np.intersect1d(
            results.runs(cell), results.runs(other), return_indices=True
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.array(values[ours] / results.values(other, claim.measure)[theirs])
    return values / (reference_value(cell, claim.relative_to) or np.nan)
