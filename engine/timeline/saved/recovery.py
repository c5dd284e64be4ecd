"""Runs that were saved without being asked for, after Ctrl-C or in case of a crash."""

import time
import uuid
from pathlib import Path

from engine.support.files import WriteError
from engine.support.outputs import recovery_folder
from engine.timeline.saved.layout import SUFFIX


def new_path(kind: str) -> Path:
    """A name in the folder that no other process will choose."""
    try:
        recovery_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError.of(recovery_folder(), error) from None
    return (
        recovery_folder()
        / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}{SUFFIX}"
    )


def kept(kind: str) -> list[Path]:
    """The recovery copies of that kind, newest first."""
    return sorted(recovery_folder().glob(f"{kind}-*{SUFFIX}"), reverse=True)
