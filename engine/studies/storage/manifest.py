"""A study as JSON and files, so that its output folder can be opened anywhere."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from engine.setups.setup import Setup
from engine.studies.design.study import Cell, Claim, Experiment, Study, View
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.support.gil import sharing_gil
from engine.timeline.saved.problems import can_change, described

_HEADING = ("title", "description", "seed", "runs")


class Manifest:
    """A study as plain data in `content`, which names each of its `files` by a digest."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._digests: dict[DataFile, str] = {}
        self.content: dict[str, Any] = {
            **{key: getattr(study, key) for key in _HEADING},
            "changes": study.changes,
            "experiments": [self._experiment(each) for each in study.experiments],
        }

    @property
    def files(self) -> dict[str, bytes]:
        return {digest: file.content for file, digest in self._digests.items()}

    @property
    def fingerprint(self) -> str:
        """A digest of all that decides and labels the runs. Their number does not affect it."""
        cells = [
            (experiment["name"], cell["problem"], cell["algorithm"], _placeless(cell["setup"]))
            for experiment in self.content["experiments"]
            for cell in experiment["cells"]
        ]
        return _digest(json.dumps([self.content["seed"], cells], sort_keys=True).encode())

    @property
    def problems(self) -> dict[str, Any]:
        """A description of each problem that may become unavailable, by the index of its cell."""
        cells = (cell for cell in self._study.cells if can_change(cell.setup.document()))
        return {str(cell.index): described(cell.setup.problem) for cell in cells}

    def difference(self, stored: Mapping[str, Any]) -> str:
        """Describe the first way in which a stored manifest makes or labels other runs."""
        if stored["seed"] != self._study.seed:
            return f"its seed is {stored['seed']}, not {self._study.seed}"
        if _labels(stored) != _labels(self.content):
            return "it has other problems, algorithms or swept values"
        for old, cell in zip(sharing_gil(cells_of(stored)), self._study.cells, strict=True):
            if difference := self._changed_key(old["setup"], cell.setup):
                return f"in {cell.name}, {difference}"
        return ""

    def _changed_key(self, stored: Mapping[str, Any], setup: Setup) -> str:
        """The stored setup is read again, so keys that were added since get their defaults."""
        files = {self._digests[file]: file for file in setup.files}
        for name, table in setup.tables.items():
            if name in stored and stored[name].get("name") != table.get("name"):
                return f"{name}.name was {stored[name].get('name')}, and is now {table['name']}"
        try:
            document = _with_values(stored, lambda v: files[v["digest"]] if _is_file(v) else v)
            old = Setup.of(document | {"plugins": []}, held=setup.plugins)
        except KeyError:
            return "the problem's file has changed"
        except InputError as error:
            return f"the stored setup is no longer valid: {str(error).removesuffix('.')}"
        for name, table in setup.tables.items():
            for key, value in table.items():
                if (was := old.tables[name][key]) != value:
                    return f"{name}.{key} was {was!s:.60}, and is now {value!s:.60}"
        return "the choices of draws have changed" if old.choices != setup.choices else ""

    def _experiment(self, experiment: Experiment) -> dict[str, Any]:
        return {
            **{key: getattr(experiment, key) for key in ("name", "title", "description", "tests")},
            "order": experiment.order,
            "figures": [asdict(view) for view in experiment.figures],
            "claims": [asdict(claim) for claim in experiment.claims],
            "cells": [self._cell(cell) for cell in experiment.cells],
        }

    def _cell(self, cell: Cell) -> dict[str, Any]:
        return {
            **{key: getattr(cell, key) for key in ("index", "problem", "algorithm", "swept")},
            **{key: getattr(cell, key) for key in ("target", "suite", "own_keys")},
            "setup": _with_values(cell.setup.document(), self._named),
        }

    def _named(self, value: Any) -> Any:
        if not isinstance(value, DataFile):
            return value
        if value not in self._digests:
            self._digests[value] = _digest(value.content)
        return {"file": value.name, "digest": self._digests[value]}


def cells_of(content: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [cell for experiment in content["experiments"] for cell in experiment["cells"]]


def study_from(
    content: Mapping[str, Any],
    files: Mapping[str, bytes],
    setup_of: Callable[[int, dict[str, Any]], Setup],
) -> Study:
    """Returns the study of a manifest. `setup_of` is given each cell's index and setup document."""

    def read(value: Any) -> Any:
        return DataFile(Path(value["file"]), files[value["digest"]]) if _is_file(value) else value

    def cell(stored: Mapping[str, Any]) -> Cell:
        fields = {key: value for key, value in stored.items() if key != "setup"}
        return Cell(**fields, setup=setup_of(stored["index"], _with_values(stored["setup"], read)))

    def experiment(stored: Mapping[str, Any]) -> Experiment:
        return Experiment(
            stored["name"],
            stored["title"],
            stored["description"],
            tuple(map(cell, sharing_gil(stored["cells"]))),
            tuple(stored["tests"]),
            tuple(View(**view) for view in stored["figures"]),
            tuple(Claim(**claim) for claim in stored["claims"]),
            tuple(stored.get("order", ())),
        )

    heading = {key: content[key] for key in _HEADING}
    experiments = tuple(map(experiment, content["experiments"]))
    return Study(**heading, experiments=experiments, changes=tuple(content["changes"]))


def _is_file(value: Any) -> bool:
    return isinstance(value, dict)


def _labels(content: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    return [
        (experiment["name"], cell["problem"], cell["algorithm"])
        for experiment in content["experiments"]
        for cell in experiment["cells"]
    ]


def _placeless(setup: Mapping[str, Any]) -> dict[str, Any]:
    """A plug-in is the same wherever its file lies."""
    return {**setup, "plugins": digests_in(setup)}


def digests_in(setup: Mapping[str, Any]) -> list[str]:
    """Returns the digests of the plug-in files that a setup's document names."""
    return [requirement["sha256"] for requirement in setup.get("plugins", ())]


def _with_values(document: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    return {
        name: {key: convert(value) for key, value in table.items()}
        if isinstance(table, Mapping)
        else table
        for name, table in document.items()
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
