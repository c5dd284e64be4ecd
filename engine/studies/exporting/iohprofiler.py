"""Results in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from engine.simulation.snapshot import finite
from engine.studies.design.study import Cell, Experiment
from engine.studies.exporting.kinds import OtherWorkError
from engine.studies.storage.results import Results
from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import opening_text

_FORMAT_VERSION = "0.3.15"


def check_folder(folder: Path, force: bool = False) -> None:
    """Refuse a folder that holds anything but an earlier export, since a reader loads it all."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Name a folder for the IOHprofiler files.")
    own = set(_own_files(folder))
    others = (
        path
        for path in folder.rglob("*")
        if path.is_file() and path not in own and not path.name.startswith(".")
    )
    if not force and (other := next(others, None)):
        raise OtherWorkError(
            f"{folder}: is not empty, and {other.relative_to(folder)} is not part of an earlier "
            "export. Name another folder, or add --force to write beside what it holds."
        )


def write_iohprofiler(results: Results, folder: str | Path, force: bool = False) -> None:
    """Write a folder for each setup, in place of an earlier export. No other file is removed."""
    if any(experiment.has_fronts for experiment in results.study.experiments):
        raise InputError(
            "IOHprofiler's files hold one fitness, and this study has several objectives."
        )
    folder = Path(folder)
    check_folder(folder, force)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The earlier export stays until the new one is complete.
        with TemporaryDirectory(prefix=".", dir=folder) as draft:
            _write_study(results, Path(draft))
            for old in _own_files(folder):
                old.unlink()
                with suppress(OSError):  # a folder that still holds something stays
                    old.parent.rmdir()
            for new in _own_files(Path(draft)):
                place = folder / new.relative_to(draft)
                place.parent.mkdir(parents=True, exist_ok=True)
                new.replace(place)
    except OSError as error:
        raise WriteError.of(error.filename2 or error.filename or folder, error) from None


def _own_files(folder: Path) -> list[Path]:
    """Returns the files of an export by MuGA. Each data file comes before its description."""
    files = []
    for description in folder.glob("setup_*/IOHprofiler_f*.json"):
        if '"suite": "MuGA"' in opening_text(description):
            data = description.stem.replace("IOHprofiler", "data")
            files += [*description.parent.glob(f"{data}/IOHprofiler_f*.dat"), description]
    return files


def _write_study(results: Results, folder: Path) -> None:
    """Files are named by number, never by a user's label."""
    problems: list[tuple[str, Any]] = []
    for experiment in results.study.experiments:
        for cell in experiment.cells:
            if (problem := (cell.problem, cell.setup["problem"])) not in problems:
                problems.append(problem)
            if results.finished(cell):
                place = folder / f"setup_{cell.index + 1}"
                _write_cell(results, experiment, cell, problems.index(problem) + 1, place)


def _write_cell(
    results: Results, experiment: Experiment, cell: Cell, function: int, folder: Path
) -> None:
    stem = f"f{function}_{re.sub(r'[^a-z0-9]', '', cell.setup['problem.name'])}"
    length = cell.setup.problem.encoding.length
    data = f"data_{stem}/IOHprofiler_f{function}_DIM{length}.dat"
    (folder / data).parent.mkdir(parents=True)
    finished, runs = results.finished(cell), []
    genotypes = dict(results.store.column(cell.index, "genotype"))
    with open(folder / data, "w", encoding="ascii") as stream:
        for run, (evaluations, fitness) in results.improvements(cell):
            spent = finished[run]["evaluations"]
            # Readers start a new run at each evaluation 1, and take its last line as its budget.
            points = {1: fitness[0], **dict(zip(map(int, evaluations), fitness, strict=True))}
            points.setdefault(spent, fitness[-1])
            stream.write("evaluations raw_y\n")
            stream.writelines(f"{count} {_decimal(value)}\n" for count, value in points.items())
            genes = json.loads(genotypes[run]) or []
            if isinstance(genes, dict):  # the format has only numbers, so a choice is its place
                encoding = cell.setup.problem.encoding
                genes = encoding.unpack(encoding.parse(genes)).tolist()
            best = {
                "evals": int(evaluations[-1]),
                "y": finite(fitness[-1]),
                "x": [int(gene) for gene in genes] if isinstance(genes, str) else genes,
            }
            runs.append({"instance": 1, "evals": spent, "best": best})
    several = len(results.study.experiments) > 1
    # We write no experiment_attributes, because iohinspector evaluates their text as Python.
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
    (folder / f"IOHprofiler_{stem}.json").write_text(json.dumps(description), "ascii")


def _decimal(value: float) -> str:
    return np.format_float_positional(value, trim="0")
