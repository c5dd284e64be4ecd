"""Results as JSON's plain data, and as text for a terminal."""

import textwrap
from dataclasses import asdict
from typing import Any

from engine.simulation.snapshot import finite
from engine.studies import tables
from engine.studies.claims import check_claims
from engine.studies.comparisons import compare
from engine.studies.inference import Estimate
from engine.studies.overview import overview
from engine.studies.results import Results
from engine.studies.study import Experiment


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


def as_text(results: Results) -> str:
    """The columns that fit a terminal. The report has the rest."""
    parts = []
    for experiment in results.study.experiments:
        title = experiment.title or results.study.title
        parts += [
            f"{title}\n{'=' * len(title)}",
            _aligned(tables.summary_table(results, experiment), (0, 1, 2, 3, 6, 8)),
            _aligned(tables.tests_table(results, experiment), (0, 1, 2, 5, 8)),
            _aligned(tables.claims_table(results, experiment), (0, 1, 2, 3)),
        ]
    return "\n\n".join(filter(None, parts))


def _aligned(table: tables.Table, columns: tuple[int, ...]) -> str:
    if not table.rows:
        return ""
    rows = [[row[column] for column in columns] for row in (table.headings, *table.rows)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        start = "".join(
            (cell.rjust if column in table.numeric else cell.ljust)(width) + "  "
            for cell, column, width in zip(cells, columns, widths, strict=False)
        )
        if columns[-1] in table.numeric:
            lines.append(start + last.rjust(widths[-1]))
        else:
            lines.append(start + f"\n{' ' * len(start)}".join(textwrap.wrap(last, 50)))
    return "\n".join(lines)
