"""Results in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.files import replacing
from engine.studies.design.study import Cell, Experiment
from engine.studies.storage.results import Results

_FORMAT_VERSION = "0.3.15"


def check_empty(folder: Path) -> None:
    """A reader loads every file below the folder, so older ones would mix with ours."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: is not empty. Name a new folder for the IOHprofiler files.")


def write_iohprofiler(results: Results, folder: str | Path) -> None:
    """A folder for each setup. Files are named by number, never by a user's label."""
    check_empty(Path(folder))
    problems: list[tuple[str, Any]] = []
    for experiment in results.study.experiments:
        for cell in experiment.cells:
            if (problem := (cell.problem, cell.setup["problem"])) not in problems:
                problems.append(problem)
            if results.finished(cell):
                place = Path(folder) / f"setup_{cell.index + 1}"
                _write_cell(results, experiment, cell, problems.index(problem) + 1, place)


def _write_cell(
    results: Results, experiment: Experiment, cell: Cell, function: int, folder: Path
) -> None:
    stem = f"f{function}_{re.sub(r'[^a-z0-9]', '', cell.setup['problem.name'])}"
    length = cell.setup.problem.encoding.length
    data = f"data_{stem}/IOHprofiler_f{function}_DIM{length}.dat"
    try:
        (folder / data).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made: {error.strerror}.") from None
    finished, runs = results.finished(cell), []
    genotypes = dict(results.store.column(cell.index, "genotype"))
    with replacing(folder / data) as draft, open(draft, "w", encoding="ascii") as stream:
        for run, (evaluations, fitness) in results.improvements(cell):
            spent = finished[run]["evaluations"]
            # A reader takes each evaluation 1 for a new run, and the last line for its budget.
            points = {1: fitness[0], **dict(zip(map(int, evaluations), fitness, strict=True))}
            points.setdefault(spent, fitness[-1])
            stream.write("evaluations raw_y\n")
            stream.writelines(f"{count} {_decimal(value)}\n" for count, value in points.items())
            genes = json.loads(genotypes[run]) or []
            best = {
                "evals": int(evaluations[-1]),
                "y": float(fitness[-1]),
                "x": [int(gene) for gene in genes] if isinstance(genes, str) else genes,
            }
            runs.append({"instance": 1, "evals": spent, "best": best})
    several = len(results.study.experiments) > 1
    # No experiment_attributes: iohinspector evaluates their text as Python.
    description = {
        "version": _FORMAT_VERSION,
        "suite": "MuGA",
        "function_id": function,
        "function_name": cell.problem,
        "maximization": cell.setup.problem.goal == "max",
        "algorithm": {
            "name": (f"{experiment.name}: " if several else "") + experiment.label(cell),
            "info": results.study.title,
        },
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": length, "path": data, "runs": runs}],
    }
    with replacing(folder / f"IOHprofiler_{stem}.json") as draft:
        draft.write_text(json.dumps(description), "ascii")


def _decimal(value: float) -> str:
    return np.format_float_positional(value, trim="0")
