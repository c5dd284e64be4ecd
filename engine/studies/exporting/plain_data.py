"""Results as the plain data of `--json`."""

from dataclasses import asdict
from typing import Any

from engine.simulation.snapshot import finite
from engine.studies.analysis.claims import check_claims
from engine.studies.analysis.comparisons import compare
from engine.studies.analysis.inference import Estimate
from engine.studies.analysis.overview import overview
from engine.studies.design.study import Experiment
from engine.studies.storage.results import Results


def as_data(results: Results) -> dict[str, Any]:
    study = results.study
    return {
        "title": study.title,
        "seed": study.seed,
        "runs": study.runs,
        "total_runs": study.total_runs,
        "missing_runs": results.missing,
        "failures": [
            {"setup": cell.name, "run": run, "seed": study.seed_of(run), "error": error}
            for cell, run, error in results.failures
        ],
        "experiments": [_experiment_data(results, each) for each in study.experiments],
    }


def _experiment_data(results: Results, experiment: Experiment) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "setups": [
            {"problem": cell.problem, "algorithm": cell.algorithm, "swept": dict(cell.swept)}
            | {"target": results.target(cell).fitness}
            | {key: _plain(value) for key, value in vars(overview(results, cell)).items()}
            for cell in experiment.cells
        ],
        "comparisons": [
            {key: value for key, value in vars(each).items() if key != "test"}
            | {**asdict(each.test), "verdict": each.verdict}
            for measure in experiment.tests
            for each in compare(results, experiment, measure)
        ],
        "claims": [
            {"text": each.claim.text, "paper": each.claim.paper, "ours": _plain(each.ours)}
            | {"agrees": each.agrees, "verdict": each.verdict}
            for each in check_claims(results, experiment)
        ],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return {key: finite(number) for key, number in value._asdict().items()}
    return finite(value) if isinstance(value, float) else value
