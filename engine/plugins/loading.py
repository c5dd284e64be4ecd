"""Loading a plug-in file."""

import runpy
from pathlib import Path

from engine.core.files import DataFile


def load_plugin(path: str | Path) -> None:
    """Run a plug-in file, which registers its components."""
    runpy.run_path(str(DataFile.read(path).path))
