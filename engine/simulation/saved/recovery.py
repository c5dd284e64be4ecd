"""Runs that were saved without being asked for, after Ctrl-C or in case of a crash."""

import os
import time
import uuid
from pathlib import Path

from platformdirs import user_state_path

from engine.core.errors import InputError
from engine.simulation.saved.layout import SUFFIX


def folder() -> Path:
    return Path(os.environ.get("MUGA_STATE") or user_state_path("muga-gui", False)) / "recovery"


def new_path(kind: str) -> Path:
    """A name in the folder that no other process will choose."""
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder()}: cannot be written: {error.strerror}.") from None
    return folder() / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}{SUFFIX}"


def kept(kind: str) -> list[Path]:
    """Newest first."""
    return sorted(folder().glob(f"{kind}-*{SUFFIX}"), reverse=True)
