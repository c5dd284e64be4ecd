"""Makes the islands' generations on several cores, when they take long enough to repay that."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from engine.compiler.kernels import Hook, call
from engine.core.run import Run
from engine.plugins.processes import all_cores

WORTHWHILE_SECONDS = 0.0004
"""A shorter generation gains less from threads than it costs to wake them and wait for them."""

_cores: ContextVar[int | None] = ContextVar("cores", default=None)


@contextmanager
def limited_to(cores: int) -> Iterator[None]:
    """Within this, islands use that many threads. A study's runs already fill the cores."""
    token = _cores.set(cores)
    try:
        yield
    finally:
        _cores.reset(token)


def usable_cores() -> int:
    return _cores.get() or all_cores()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(all_cores(), "island")


def call_on_threads(hook: Hook, runs: Sequence[Run]) -> float:
    """Call a compiled hook for every run. Returns the processor time that this took in all."""
    waiting = iter(runs)

    def work() -> float:
        began = time.thread_time()
        for run in waiting:
            call(hook, run)
        return time.thread_time() - began

    helpers = [_pool().submit(work) for _ in range(min(usable_cores(), len(runs)) - 1)]
    try:
        return work() + sum(helper.result() for helper in helpers if not helper.cancel())
    except BaseException:
        # After a Ctrl-C the run is restored, which must wait until no thread writes to it.
        wait([helper for helper in helpers if not helper.cancel()])
        raise
