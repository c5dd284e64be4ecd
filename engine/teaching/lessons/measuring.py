"""The trials on the bench, or the small study, by which a page decides its question."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from engine.bench import Measurements, Sample, Subject, measure
from engine.bench.charting import figures_of
from engine.bench.roles import BENCH_ROLES
from engine.bench.subject import names_of
from engine.charts.figures import Figure, Line
from engine.simulation.snapshot import Snapshot
from engine.studies.analysis.comparisons import compare
from engine.studies.design.reading import load_study, study_of
from engine.studies.design.study import Study
from engine.studies.running.runner import StudyRunner
from engine.studies.views import figure_of, standard_views
from engine.support.errors import InputError, RunError, suggestion, within
from engine.teaching.lessons.facts import Facts
from engine.teaching.lessons.lesson import Page

MAX_STUDY_RUNS = 2000
"""A student waits for a page's study, so it must be small."""

Progress = Callable[[float], object]


@dataclass(frozen=True)
class Measured:
    facts: Facts = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    """The figure of the view "bench", and that of the view "study"."""


def measure_page(page: Page, start: Snapshot, progress: Progress = lambda _: None) -> Measured:
    """`progress` receives the share that is done, and may raise to cancel the work."""
    facts: Facts = {}
    figures = {}
    if page.bench:
        figures["bench"] = _try_on_bench(page, start, facts, progress)
    if page.study:
        figures["study"] = _run_study(page, facts, progress)
    return Measured(facts, figures)


def study_of_page(page: Page) -> Study:
    """A study that is written in the page starts from the page's setup, and shares its seed."""
    seed = {"seed": page.changes["seed"]} if "seed" in page.changes else {}
    if isinstance(page.study, str):
        beside = page.folder / page.study
        study = load_study(beside if os.path.isfile(beside) else page.study, seed)
    else:
        changes = {key: value for key, value in page.all_changes.items() if key != "seed"}
        shared = _as_tables({"base": page.setup, **changes})
        with within("study"):
            study = study_of({"setup": shared, **page.study}, page.folder, seed)
    if study.total_runs > MAX_STUDY_RUNS:
        raise InputError(
            f"study: it has {study.total_runs:,} runs, and a page may make {MAX_STUDY_RUNS:,}."
        )
    return study


def _as_tables(keys: dict[str, object]) -> dict[str, object]:
    tables: dict[str, dict[str, object]] = {}
    for key, value in keys.items():
        table, _, name = key.partition(".")
        if name:
            tables.setdefault(table, {})[name] = value
    return {key: value for key, value in keys.items() if "." not in key} | tables


def _try_on_bench(page: Page, start: Snapshot, facts: Facts, progress: Progress) -> Figure:
    """Try the page's operator on its population, and beside it that of the compared setup."""
    setups = {"": start.setup}
    if page.compared_changes:
        setups["compared."] = start.setup.changed(page.compared_changes)
    sample = Sample.of_run(start.setup, start.state, BENCH_ROLES[page.bench].takes_children)
    measured: list[Measurements] = []

    def report(share: float, _so_far: Measurements) -> None:
        progress((len(measured) + share) / len(setups))

    subjects = [Subject.of_setup(setup, page.bench) for setup in setups.values()]
    for (prefix, setup), subject in zip(setups.items(), subjects, strict=True):
        found = measure(subject, setup.problem, sample, seed=setup.seed, progress=report)
        for key, figure in found.figures.items():
            name = key + "_share" * (figure.style == "share")
            facts[f"bench.{prefix}{name}"] = float(figure.value)
        measured.append(found)
    figures = figures_of(measured)
    if (chart := page.chart or next(iter(figures))) not in figures:
        raise InputError(f"the bench has no chart called '{chart}'. {suggestion(chart, figures)}")
    names = enumerate(names_of(subjects) if len(subjects) > 1 else ())
    legend = [Line(series, np.empty(0), np.empty(0), name) for series, name in names]
    return replace(figures[chart], lines=[*legend, *figures[chart].lines])


def _run_study(page: Page, facts: Facts, progress: Progress) -> Figure:
    study = study_of_page(page)
    experiment = study.experiments[0]
    views = experiment.figures or standard_views(experiment, experiment.problems[0])
    if page.figure > len(views):
        raise InputError(f"figure is {page.figure:,}, and the study has only {len(views)}.")
    results = StudyRunner(study).make_runs(lambda now: progress(now.done / now.total))
    for cell, _, error in results.failures:
        raise RunError(f"A run of {cell.name} failed: {error}")
    for prefix, cell in zip(("study.", "study.compared."), experiment.cells, strict=False):
        for name in experiment.measures():
            values = results.values(cell, name)
            if len(known := values[~np.isnan(values)]):
                facts[prefix + name] = float(known.mean())
    if experiment.tests and len(values := results.values(experiment.cells[0], experiment.tests[0])):
        facts |= {"study.lowest": float(values.min()), "study.highest": float(values.max())}
    if comparisons := experiment.tests and compare(results, experiment, experiment.tests[0]):
        test, p = comparisons[0].test, comparisons[0].adjusted_p
        counts = {"wins": test.wins, "ties": test.ties, "losses": test.losses, "p": p}
        facts |= {f"study.{name}": value for name, value in counts.items()}
    return figure_of(results, experiment, views[page.figure - 1])
