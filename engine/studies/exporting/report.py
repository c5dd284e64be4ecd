"""One HTML file that holds a study's figures, tables, setups, seeds and versions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version

from engine.charts.figures import Figure
from engine.charts.pages import render
from engine.studies.analysis import tables
from engine.studies.analysis.across import across_tables
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import result_notes, unfinished_note
from engine.studies.design.study import Experiment, View
from engine.studies.exporting import kinds
from engine.studies.storage.results import Results
from engine.studies.views import MANY_PROBLEMS, across_views, figure_of, standard_views
from engine.support.files import replacing

_MOST_FAILURES = 50


@dataclass(frozen=True)
class _Section:
    experiment: Experiment
    notes: list[str]
    differences: tables.ResultTable
    claims: tables.ResultTable
    summary: tables.ResultTable
    tests: tables.ResultTable
    across: list[tables.ResultTable]
    listings: list[tables.ResultTable]
    leading: list[Figure]
    """The figures that the study's file asks for, or else the standard ones."""
    folded: dict[str, list[Figure]]
    """The other figures, under headings that a reader can open."""


def _section(results: Results, experiment: Experiment) -> _Section:
    def figures(views: Iterable[View]) -> list[Figure]:
        return [figure_of(results, experiment, view) for view in views if view.is_figure]

    asked = experiment.figures
    across = [each for each in figures(across_views(experiment)) if not each.empty]
    each = {name: figures(standard_views(experiment, name)) for name in experiment.problems}
    if len(each) > MANY_PROBLEMS:
        standard, folded = across, {f"Figures of {name}": found for name, found in each.items()}
    else:
        standard, folded = [*across, *(figure for found in each.values() for figure in found)], {}
    leading = figures(asked)
    return _Section(
        experiment,
        result_notes(results, experiment),
        differences_table(experiment),
        tables.claims_table(results, experiment),
        tables.summary_table(results, experiment),
        tables.tests_table(results, experiment),
        across_tables(results, experiment),
        [tables.first_runs_table(results, experiment, v) for v in asked if v.kind == "runs"],
        leading or standard,
        {"More figures": standard, **folded} if leading else folded,
    )


def write_report(results: Results, path: str | os.PathLike[str], force: bool = False) -> None:
    """The page loads nothing and runs no script."""
    kinds.REPORT.check(path, force)
    page = render(
        "report.html",
        study=results.study,
        unfinished=unfinished_note(results),
        failures=tables.failures_table(results),
        most_failures=_MOST_FAILURES,
        sections=[_section(results, experiment) for experiment in results.study.experiments],
        versions={**results.store.versions, "scipy": version("scipy")},
    )
    with replacing(os.fspath(path)) as draft:
        draft.write_text(page, "utf-8", "replace")
