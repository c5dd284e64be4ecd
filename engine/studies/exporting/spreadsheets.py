"""Results as CSV."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engine.charts.figures import Figure
from engine.compiler.structs import FloatMatrix
from engine.studies.analysis.ranks import Standings, table_views
from engine.studies.design.grid import MOST_COLUMNS
from engine.studies.design.study import Study
from engine.studies.exporting import kinds
from engine.studies.exporting.plain_data import standings_data
from engine.studies.storage.results import Results
from engine.support.csv_files import csv_file
from engine.support.errors import InputError
from engine.support.files import spreadsheet_text

_EXACT = 1e15  # a spreadsheet keeps 15 digits


def write_runs_csv(results: Results, path: str | Path, force: bool = False) -> None:
    """Write a line for each run that has ended.

    A failed run has only labels, a seed and `error`.
    """
    kinds.RUNS.check(path, force)
    headings = results.run_headings()

    def rows() -> Iterator[list[Any]]:
        for row in results.run_rows():
            row["best_genotype"] = _genotype_cell(row["best_genotype"])
            yield _cells(map(row.get, headings))

    _write_csv(path, headings, rows())


def _genotype_cell(genotype: Any) -> str | None:
    """Every genotype is a list in brackets. Bare bits would be read as one large number."""
    if isinstance(genotype, str):
        return f"[{','.join(genotype)}]"
    return None if genotype is None else json.dumps(genotype)


def write_curves_csv(results: Results, path: str | Path, force: bool = False) -> None:
    """Write a line for each kept generation of each run."""
    kinds.CURVES.check(path, force)
    columns = results.columns

    def rows() -> Iterator[list[Any]]:
        for cell, labels in results.labelled():
            for run, table in results.curves(cell, columns):
                start = _cells([*labels.values(), run, results.study.seed_of(run)])
                yield from (start + line for line in _number_cells(table.T))

    _write_csv(path, [*results.label_headings, "run", "seed", *columns], rows())


def check_has_ranks(study: Study) -> None:
    if not any(map(table_views, study.experiments)):
        raise InputError(
            "This study has no ranks to export. They need several problems, a measure in `tests`, "
            f"and at most {MOST_COLUMNS} setups on each problem."
        )


def write_ranks_csv(results: Results, path: str | Path, force: bool = False) -> None:
    """Write the tables across problems, with a line for each entry and for each mean rank."""
    check_has_ranks(results.study)
    kinds.RANKS.check(path, force)
    rows = []
    for experiment in results.study.experiments:
        for view in table_views(experiment):
            standings = Standings(results, experiment, view)
            data = standings_data(standings)
            means = (
                {"problem": standings.grid.name_of(each["problems"]), "algorithm": algorithm}
                | {"quantity": "Mean rank", "value": rank, "friedman_p": each["friedman_p"]}
                for each in data["rankings"]
                for algorithm, rank in each["mean_ranks"].items()
            )
            start = {"experiment": experiment.name, "measure": view.measure}
            rows += [start | row for row in (*data["values"], *means)]
    headings = kinds.RANK_HEADINGS
    _write_csv(path, headings, (_cells(map(row.get, headings)) for row in rows))


def write_figure_csv(figure: Figure, path: str | Path, force: bool = False) -> None:
    """Write the numbers that a figure draws."""
    kinds.FIGURE.check(path, force)
    rows: list[Sequence[Any]]
    if figure.dots:
        headings = ["setup", "run", figure.x.label]
        rows = [
            (figure.y.names[round(y)], run, x)
            for dots in figure.dots
            for run, x, y in zip(dots.runs.tolist(), dots.x.tolist(), dots.y, strict=True)
        ]
    elif figure.boxes:
        headings = ["setup", "value", "low", "high"]
        rows = [(box.label, *box.numbers) for box in figure.boxes]
    else:
        headings = ["setup", figure.x.label, figure.y.label, "low", "high"]
        rows = [
            (line.label, *point)
            for line in figure.lines
            for point in zip(
                *(a.tolist() for a in (line.x, line.y, *(line.band or ()))), strict=True
            )
        ]
    _write_csv(path, headings, map(_cells, rows))


def _write_csv(path: str | Path, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The file has no byte-order mark, which a script would take for a part of `problem`."""
    with csv_file(path) as writer:
        writer.writerow(_cells(headings))
        writer.writerows(rows)


def _cells(values: Iterable[Any]) -> list[Any]:
    return [_cell(value) for value in values]


def _number_cells(table: FloatMatrix) -> Any:
    """Does what `_cells` does for a whole table at once, since curves can have millions of rows."""
    cells = table.astype(object)
    whole = (table == table.round()) & (np.abs(table) < _EXACT)
    cells[whole], cells[np.isnan(table)] = table[whole].astype(np.int64), ""
    return cells.tolist()


def _cell(value: Any) -> Any:
    if isinstance(value, list):  # a run's notes are a list
        value = " ".join(map(str, value))
    if isinstance(value, float) and not math.isfinite(value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT:
        return int(value)
    return spreadsheet_text(value) if isinstance(value, str) else value
