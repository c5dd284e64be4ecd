"""The files that a study names. Each is read once, however many setups use it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import resources
from engine.setups.setup import Setup
from engine.support.errors import within
from engine.support.files import DataFile
from engine.timeline.loading import load


class Sources:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, DataFile] = {}
        self._bases: dict[str, Setup] = {}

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


def path_in(folder: Path, name: str | Path) -> str:
    """Returns the absolute path that a study file in that folder means by this name."""
    return os.path.abspath(folder / os.path.expanduser(name))
