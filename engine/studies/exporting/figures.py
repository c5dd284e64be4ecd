"""A study's figures as SVG files, each beside a CSV file of its numbers."""

import re
from pathlib import Path

from engine.charts.pages import as_svg
from engine.studies.design.study import Experiment, Study, View
from engine.studies.exporting import kinds
from engine.studies.exporting.spreadsheets import write_figure_csv
from engine.studies.storage.results import Results
from engine.studies.views import all_views, figure_of
from engine.support.errors import InputError
from engine.support.files import WriteError, replacing

_LONGEST_NAME = 120


def check_folder(study: Study, folder: Path, force: bool = False) -> None:
    """Refuse a folder in which a figure would replace something other than an earlier figure."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Name a folder for the figures.")
    for name in _named_views(study) if folder.exists() else ():
        kinds.PICTURE.check(folder / f"{name}.svg", force)
        kinds.FIGURE.check(folder / f"{name}.csv", force)


def write_figures(results: Results, folder: str | Path, force: bool = False) -> None:
    """Write every figure of the report that has something to show."""
    folder = Path(folder)
    check_folder(results.study, folder, force)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError.of(folder, error) from None
    for name, (experiment, view) in _named_views(results.study).items():
        if not (figure := figure_of(results, experiment, view)).empty:
            with replacing(folder / f"{name}.svg") as draft:
                draft.write_text(as_svg(figure), "utf-8", "replace")
            write_figure_csv(figure, folder / f"{name}.csv", force)


def _named_views(study: Study) -> dict[str, tuple[Experiment, View]]:
    """Names hold only letters, digits and hyphens, so that every system and LaTeX take them."""
    named: dict[str, tuple[Experiment, View]] = {}
    for experiment in study.experiments:
        for view in all_views(experiment):
            words = " ".join((experiment.name, view.problem or "all", *_words_for(view))).lower()
            name = stem = "-".join(re.findall(r"[a-z0-9]+", words))[-_LONGEST_NAME:].strip("-")
            number = 1
            while name in named:
                number += 1
                name = f"{stem}-{number}"
            named[name] = experiment, view
    return named


def _words_for(view: View) -> list[str]:
    if view.title:
        return [view.title]
    measure = view.measure if view.shown_measure == view.measure else ""
    return [view.kind, measure, "log" * (view.is_over_time and view.log)]
