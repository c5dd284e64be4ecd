"""Stops a slow plug-in: between two calls for a pause, or within one call by force."""

import ctypes
import sys
import time
import traceback
from functools import lru_cache

from engine.core.run import Fault, Run
from engine.support.errors import RunError

PATIENCE_SECONDS = 0.05
_FLAG_OFFSET = 8 * Run.layout["interrupted"][0]
_word_at = lru_cache(maxsize=64)(ctypes.c_int64.from_address)

# These functions catch any exception, and leave the run at its last good state.
_GUARDS = {
    ("engine.compiler.kernels", "_answering"),
    ("engine.plugins.fitness", "values_of"),
    ("engine.plugins.loading", "run_file"),
}


class Interrupted(RunError):
    def __str__(self) -> str:
        return "You interrupted the plug-in."


def gives_up(run: Run, began: float) -> bool:
    """End the generation if a pause is waiting and this work began a while ago.

    Work that began a moment ago is left to finish, since undoing it would take longer.
    """
    if run.interrupted and time.perf_counter() - began > PATIENCE_SECONDS:
        run.fault = Fault.INTERRUPTED
        return True
    return False


def pause_flag(run: Run | None) -> ctypes.c_int64:
    """Its `value` is `run.interrupted`, and is quick enough to read after every call."""
    return _word_at(run.address + _FLAG_OFFSET) if run else ctypes.c_int64()


def interrupt(thread: int) -> bool:
    """Raise `Interrupted` in the plug-in code that a thread runs. Returns False if it runs none.

    A call into C, such as a sleep, ends first.
    """
    top = sys._current_frames().get(thread)
    stack = traceback.walk_stack(top) if top else ()
    if not any((f.f_globals.get("__name__"), f.f_code.co_name) in _GUARDS for f, _ in stack):
        return False
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread), ctypes.py_object(Interrupted)
    )
    return True
