"""Notes the files that users' fitness functions read while they are called."""

import os
import sys
import traceback
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

UNSEEN = "something outside"
"""In a list of files, this marks the use of another program, a database or a connection."""

_OUTSIDE = ("subprocess.Popen", "os.system", "os.exec", "socket.connect", "sqlite3.connect")
_CALLER = f"{__package__}.fitness"  # the module that calls fitness functions
_files_read: WeakKeyDictionary[object, set[str]] = WeakKeyDictionary()


@cache
def watch_files() -> None:
    sys.addaudithook(_note_file)


def files_read(problem: object) -> set[str]:
    """The files that a fitness function has been seen to read. Workers' lists are added to it."""
    return _files_read.setdefault(problem, set())


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    is_reading = event == "open" and not arguments[2] & os.O_WRONLY
    name = arguments[0] if event == "open" else None
    if not (is_reading or event in _OUTSIDE) or isinstance(name, int):
        return
    for frame, _ in traceback.walk_stack(sys._getframe()):
        is_caller = frame.f_globals.get("__name__") == _CALLER
        if is_caller and (problem := frame.f_locals.get("self")) is not None:
            path = os.path.abspath(os.fsdecode(name)) if name else UNSEEN
            if not path.endswith((".py", ".pyc")):  # Changes to code are noticed elsewhere.
                files_read(problem).add(path)
            return
