"""The files that a study names. Each is read once, however many setups use it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import resources
from engine.compiler.structs import Struct
from engine.core.problem import Problem
from engine.setups.setup import Setup
from engine.support.errors import InputError, within
from engine.support.files import DataFile
from engine.timeline.loading import load

MAX_PROBLEM_BYTES = 1 << 30


class Sources:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, DataFile] = {}
        self._bases: dict[str, Setup] = {}
        self._problems: set[Problem] = set()
        self._problem_bytes = 0

    def count_memory(self, problem: Problem) -> None:
        """A study holds all its problems at once, so it refuses those past a limit."""
        if problem not in self._problems:
            self._problems.add(problem)
            self._problem_bytes += sum(map(_bytes_in, problem.data))
        if self._problem_bytes > MAX_PROBLEM_BYTES:
            raise InputError(
                f"the study's problems take more memory than the limit of "
                f"{MAX_PROBLEM_BYTES >> 20:,} MB. Split the study."
            )

    def base(self, name: str) -> Setup:
        """Returns the setup of a preset, a setup file or a saved run."""
        if name not in self._bases:
            source = name if name in resources.catalogue("presets") else path_in(self.folder, name)
            self._bases[name] = load(source).afresh()
        return self._bases[name]

    def read_into(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """Returns dotted keys, with each file's content in place of its path."""
        return {
            key: self._file(key, value)
            if key.endswith(".file") and isinstance(value, str | Path)
            else value
            for key, value in keys.items()
        }

    def _file(self, key: str, name: str | Path) -> DataFile:
        path = path_in(self.folder, name)
        if path not in self._files:
            with within(key):
                self._files[path] = DataFile.read(path)
        return self._files[path]


def _bytes_in(data: object) -> int:
    total = getattr(data, "nbytes", 0)
    for name in data.layout if isinstance(data, Struct) else ():
        with suppress(KeyError):  # The field was never set.
            total += getattr(getattr(data, name), "nbytes", 0)
    return total


def path_in(folder: Path, name: str | Path) -> str:
    """Returns the absolute path that a study file in that folder means by this name."""
    return os.path.abspath(folder / os.path.expanduser(name))
