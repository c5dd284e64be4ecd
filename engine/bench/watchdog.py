"""Stops a user's operator that loops for ever, as `while a == b` does on a genome of one gene."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.compiler.kernels import KERNELS, Function
from engine.core.run import Fault, Run
from engine.plugins.errors import PluginError
from engine.plugins.interrupting import interrupt
from engine.plugins.invocation import CallFailed, Invocation
from engine.support.errors import RunError

PATIENCE_SECONDS = 5.0
_POLL_SECONDS = 0.05


class Cancelled(Exception):
    """The caller asked the bench to stop."""


class EndlessLoop(RunError):
    """An operator did not return."""

    invocation: Invocation | None = None


def never() -> bool:
    return False


@contextmanager
def watching(
    run: Run, function: Function, patience: float, cancelled: Callable[[], bool] = never
) -> Iterator[None]:
    """Interrupt one call of `function` that outlasts the patience, or a slow call once cancelled.

    Each call of an operator draws a random number, which shows that the last one has ended. Looking
    at the thread's stack would too, but doing that often can crash Python 3.11.
    """
    if function in KERNELS:
        yield
        return
    worker, finished, struck = threading.get_ident(), threading.Event(), threading.Event()

    def watch() -> None:
        drawn, since = run.rng.state, time.monotonic()
        while not finished.wait(_POLL_SECONDS):
            if run.rng.state != drawn:
                drawn, since = run.rng.state, time.monotonic()
            elif (cancelled() or time.monotonic() - since > patience) and interrupt(worker):
                struck.set()

    watcher = threading.Thread(target=watch, name="bench watchdog", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    if struck.is_set():
        error, run.fault, run.error = run.error, Fault.NONE, None
        raise Cancelled if cancelled() else _endless(patience, error)


def _endless(patience: float, error: BaseException | None) -> EndlessLoop:
    message = f"One call had not ended after {patience:g} s."
    if isinstance(error, PluginError):
        message += f" It was in {error.failure.source.path.name}, line {error.failure.line}."
    endless = EndlessLoop(message)
    endless.invocation = error.invocation if isinstance(error, CallFailed) else None
    return endless
