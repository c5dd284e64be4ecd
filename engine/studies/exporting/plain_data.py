"""Results as the plain data of `--json`."""

from dataclasses import asdict
from typing import Any

from engine.simulation.snapshot import finite
from engine.studies.analysis.across import quantity
from engine.studies.analysis.claims import check_claims
from engine.studies.analysis.comparisons import compare
from engine.studies.analysis.differences import plain_value
from engine.studies.analysis.estimates import Estimate
from engine.studies.analysis.notes import result_notes
from engine.studies.analysis.overview import overview
from engine.studies.analysis.ranks import Standings, table_views
from engine.studies.analysis.success import tolerance_of
from engine.studies.design.pairs import Pair, pairs_of
from engine.studies.design.study import Experiment
from engine.studies.storage.results import Results

_NOT_PLAIN = ("test", "objection", "cells")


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
        "notes": result_notes(results, experiment),
        "setups": [
            {"problem": cell.problem, "algorithm": cell.algorithm, "swept": dict(cell.swept)}
            | {"target": results.target(cell).fitness, "tolerance": tolerance_of(results, cell)}
            | {key: _plain(value) for key, value in vars(overview(results, cell)).items()}
            for cell in experiment.cells
        ],
        "pairs": [_pair_data(pair) for pair in pairs_of(experiment)],
        "comparisons": [
            {key: value for key, value in vars(each).items() if key not in _NOT_PLAIN}
            | {**asdict(each.test), "significant": each.significant, "verdict": each.verdict}
            for measure in experiment.tests
            for each in compare(results, experiment, measure)
        ],
        "across_problems": [
            standings_data(Standings(results, experiment, view)) for view in table_views(experiment)
        ],
        "claims": [
            {"text": each.claim.text, "paper": each.claim.paper, "ours": _plain(each.ours)}
            | {"agrees": each.agrees, "verdict": each.verdict}
            for each in check_claims(results, experiment)
        ],
    }


def standings_data(standings: Standings) -> dict[str, Any]:
    view = standings.view
    return {
        "measure": view.measure,
        "average": view.average,
        "values": [
            {
                "problem": problem,
                "algorithm": algorithm,
                "quantity": quantity(view, row.is_distance),
                "value": None if row.objection else finite(row.values[algorithm]),
                "rank": row.ranks.get(algorithm),
                "best": row.is_best(algorithm),
            }
            for problem, row in standings.rows.items()
            for algorithm in row.values
        ],
        "rankings": [
            {
                "problems": list(each.group.problems),
                "mean_ranks": dict(zip(each.group.algorithms, each.test.mean_ranks, strict=True)),
                "friedman_statistic": each.test.statistic,
                "friedman_p": each.test.p,
                "shuffled_p": each.test.shuffled_p,
                "significant": each.test.significant,
                "critical_difference": each.test.critical_difference,
            }
            for each in standings.rankings
        ],
    }


def _pair_data(pair: Pair) -> dict[str, Any]:
    first, second = pair.labels
    return {
        "problem": pair.first.problem,
        "first": first,
        "second": second,
        "at": pair.at,
        "identical": not pair.differences,
        "differences": {
            key: [_plain(plain_value(value)) for value in values]
            for key, values in pair.differences.items()
        },
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return {key: finite(number) for key, number in value._asdict().items()}
    return finite(value) if isinstance(value, float) else value
