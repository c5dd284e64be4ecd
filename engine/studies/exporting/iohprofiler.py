"""Results in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from engine.compiler.structs import Floats
from engine.problems.ioh_suites import SUITES, IohFunction
from engine.simulation.snapshot import finite
from engine.studies.design.grid import Grid
from engine.studies.design.study import Cell, Experiment
from engine.studies.exporting.kinds import OtherWorkError
from engine.studies.storage.results import Results
from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import opening_text

_FORMAT_VERSION = "0.3.15"
_FIRST_BESIDE_A_SUITE = 10_001


class _Function(NamedTuple):
    number: int
    name: str
    instance: int = 1
    logged: Callable[[Floats], Floats] = np.asarray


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
    # The suites keep their numbers, which no other problem may then have.
    names = {cell.setup["problem.name"] for cell in results.study.cells}
    first = _FIRST_BESIDE_A_SUITE if names.intersection(SUITES) else 1
    for experiment in results.study.experiments:
        rows = Grid(experiment).rows.values()
        columns = {cell: name for row in rows for name, cell in row.items()}
        for cell in experiment.cells:
            problem = cell.problem, cell.setup["problem"]
            if cell.setup["problem.name"] in SUITES:
                function = _function_of_suite(cell)
            else:
                problems += [problem] * (problem not in problems)
                function = _Function(first + problems.index(problem), cell.problem)
            if results.finished(cell):
                name = _algorithm_name(results, experiment, cell, columns)
                _write_cell(results, cell, function, name, folder / f"setup_{cell.index + 1}")


def _function_of_suite(cell: Cell) -> _Function:
    table, length = cell.setup["problem"], cell.setup.problem.encoding.length
    found = IohFunction(table["name"], table["function"], table.get("instance", 1), length)
    return _Function(found.facts.problem_id, found.facts.name, found.facts.instance, found.logged)


def _algorithm_name(
    results: Results, experiment: Experiment, cell: Cell, columns: Mapping[Cell, str]
) -> str:
    """Readers pool runs by this name, so on a suite it has no swept function or instance."""
    is_of_suite = cell.setup["problem.name"] in SUITES
    name = columns[cell] if is_of_suite else experiment.label(cell)
    return f"{experiment.name}: {name}" if len(results.study.experiments) > 1 else name


def _write_cell(
    results: Results, cell: Cell, function: _Function, algorithm: str, folder: Path
) -> None:
    stem = f"f{function.number}_{re.sub(r'[^a-z0-9]', '', cell.setup['problem.name'])}"
    length = cell.setup.problem.encoding.length
    data = f"data_{stem}/IOHprofiler_f{function.number}_DIM{length}.dat"
    (folder / data).parent.mkdir(parents=True)
    finished, runs = results.finished(cell), []
    genotypes = dict(results.store.column(cell.index, "genotype"))
    with open(folder / data, "w", encoding="ascii") as stream:
        for run, (evaluations, fitness) in results.improvements(cell):
            spent, fitness = finished[run]["evaluations"], function.logged(fitness)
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
            runs.append({"instance": function.instance, "evals": spent, "best": best})
    # We write no experiment_attributes, because iohinspector evaluates their text as Python.
    description = {
        "version": _FORMAT_VERSION,
        "suite": "MuGA",
        "function_id": function.number,
        "function_name": function.name,
        "maximization": cell.setup.problem.goal == "max",
        "algorithm": {"name": algorithm, "info": results.study.title},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": length, "path": data, "runs": runs}],
    }
    (folder / f"IOHprofiler_{stem}.json").write_text(json.dumps(description), "ascii")


def _decimal(value: float) -> str:
    return np.format_float_positional(value, trim="0")
