"""Keeps the files that we write off users' other files, and rescues what cannot be written."""

import os
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from engine.support.errors import InputError
from engine.support.files import WriteError

_OPENING_BYTES = 4096


def check_output(
    path: Path | None, what: str, is_own: Callable[[Path], bool], force: bool = False
) -> None:
    """Refuse, before any work is done, a path that cannot or should not be written.

    An existing file may be replaced if `is_own` says that it is an earlier output of the same
    kind. `what` names that kind for the message, as in "a table of statistics".
    """
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file.")
    if not os.access(path if path.exists() else path.absolute().parent, os.W_OK):
        raise InputError(f"{path}: cannot be written: it or its folder is missing or read-only.")
    if not force and holds_other_work(path, is_own):
        raise InputError(
            f"{path}: already exists, and is not {what}. Name another file, or add --force to "
            "replace it."
        )


def check_replaceable(path: str | Path, what: str, is_own: Callable[[Path], bool]) -> None:
    """Refuse, in the words of the Python interface, to replace a file of another kind."""
    if holds_other_work(Path(path), is_own):
        raise InputError(
            f"{path}: already exists, and is not {what}. Name another file, or pass force=True to "
            "replace it."
        )


def holds_other_work(path: Path, is_own: Callable[[Path], bool]) -> bool:
    """Whether writing to `path` would destroy something that we could not make again."""
    return path.is_file() and path.stat().st_size > 0 and not is_own(path)


def opening_text(path: Path) -> str:
    """The first few lines of a file, by which an earlier output is recognised."""
    with suppress(OSError), open(path, "rb") as stream:
        return stream.read(_OPENING_BYTES).decode("utf-8-sig", "replace")
    return ""


def recovery_folder() -> Path:
    return Path(os.environ.get("MUGA_STATE") or user_state_path("muga-gui", False)) / "recovery"


def write_or_rescue(path: Path, write: Callable[[Path], object]) -> tuple[Path | None, str]:
    """Call `write(path)`. If the file cannot be written, write a copy to another folder.

    Returns where the content went, or None, and a message for the user if that is not `path`.
    """
    try:
        write(path)
    except WriteError as error:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}-{path.name}"
        # The temporary folder is often on another disk, which may still have room.
        for folder in (recovery_folder(), Path(tempfile.gettempdir())):
            with suppress(OSError, WriteError):
                folder.mkdir(parents=True, exist_ok=True)
                write(folder / name)
                return folder / name, f"{error} A copy is in {folder / name}."
        return None, f"{error} No copy could be written elsewhere either."
    return path, ""
