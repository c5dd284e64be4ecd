"""Stops a user's operator that loops for ever, as `while a == b` does on a genome of one gene."""

import inspect
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.core.errors import RunError
from engine.core.kernels import KERNELS, Function
from engine.plugins.interrupting import interrupt

PATIENCE_SECONDS = 5.0
_POLL_SECONDS = 0.05


class Cancelled(Exception):
    """The caller asked the bench to stop."""


class EndlessLoop(RunError):
    """An operator did not return."""


def never() -> bool:
    return False


@contextmanager
def watching(
    function: Function, patience: float, cancelled: Callable[[], bool] = never
) -> Iterator[None]:
    """Interrupts one call of `function` that outlasts the patience, or a slow call once cancelled.

    The function's stage reports the interruption as a fault, which this replaces with its cause.
    """
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or function in KERNELS:
        yield
        return
    worker, finished = threading.get_ident(), threading.Event()
    causes: list[Exception] = []

    def watch() -> None:
        call, since = None, 0.0
        while not finished.wait(_POLL_SECONDS):
            stack = traceback.walk_stack(sys._current_frames()[worker])
            calls = [frame for frame, _ in stack if frame.f_code is code]
            if not calls:
                continue
            if calls[-1] is not call:
                call, since = calls[-1], time.monotonic()
                continue
            if cancelled():
                causes.append(Cancelled())
            elif time.monotonic() - since > patience:
                place = f"{Path(code.co_filename).name}, line {calls[-1].f_lineno}"
                message = f"One call had not ended after {patience:g} s. It was in {place}."
                causes.append(EndlessLoop(message))
            else:
                continue
            interrupt(worker)

    watcher = threading.Thread(target=watch, name="bench watchdog", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    if causes:
        raise causes[0]
