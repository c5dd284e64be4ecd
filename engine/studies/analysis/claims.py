"""Published numbers beside the study's own."""

from dataclasses import dataclass

import numpy as np

from engine.compiler.structs import Floats
from engine.studies.analysis.estimates import Estimate, mean_of, rate_of
from engine.studies.analysis.inference import fits_mean, fits_rate
from engine.studies.analysis.success import LUCKY_DRAWS, is_lucky_draw
from engine.studies.design.study import Claim, Experiment
from engine.studies.storage.results import Results
from engine.support.errors import InputError, suggestion

_FEWEST_RUNS = 5


@dataclass(frozen=True)
class Finding:
    claim: Claim
    ours: Estimate | None
    agrees: bool | None
    """It is None if there is too little to go on, or the setups are not the published ones."""
    verdict: str


def check_claims(results: Results, experiment: Experiment) -> list[Finding]:
    return [_finding(results, experiment, claim) for claim in experiment.claims]


def _finding(results: Results, experiment: Experiment, claim: Claim) -> Finding:
    try:
        values = _values(results, experiment, claim)
    # Reading the file cannot check this, since references are slow to find.
    except InputError as error:
        return Finding(claim, None, None, str(error))
    values = values[np.isfinite(values)]
    if not len(values) or claim.paper is None:
        return Finding(claim, None, None, "No run gives this value.")
    is_rate = claim.measure == "success" and not claim.relative_to
    ours = rate_of(values) if is_rate else mean_of(values)
    if results.study.changes:
        return Finding(claim, ours, None, "Not comparable: the setups were changed.")
    if len(values) < _FEWEST_RUNS:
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
    if is_lucky_draw(results, cell, claim.measure):
        raise InputError(LUCKY_DRAWS)
    if not claim.relative_to:
        return results.values(cell, claim.measure)
    if other := cells.get(claim.relative_to):
        ours, theirs = results.paired_values(cell, other, claim.measure)
        with np.errstate(divide="ignore", invalid="ignore"):
            return ours / theirs
    problem = cell.setup.problem
    problem.settle()
    if claim.relative_to not in problem.references:
        known = suggestion(claim.relative_to, [*cells, *problem.references])
        raise InputError(f"relative_to cannot be {claim.relative_to!r}. {known}")
    return results.values(cell, claim.measure) / (problem.references[claim.relative_to] or np.nan)
