"""Performs tasks on the workers of a Dask scheduler."""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from engine.plugins.processes import ProcessPool, WorkerDied
from engine.studies.running.tasks import Task, perform
from engine.studies.storage.records import Record
from engine.support.errors import InputError, RunError

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 5
_pools: WeakValueDictionary[str, ProcessPool] = WeakValueDictionary()
"""On a worker, each study has its own pool of child processes."""


class WorkerLost(WorkerDied):
    """A Dask worker died. Dask blames every task that it held, so each deserves another try."""


class Cluster:
    """The workers of a Dask scheduler, which gives a lost worker's tasks to the others."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "A scheduler needs Dask. Install it with: pip install distributed"
            ) from None
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"{address}: no Dask scheduler answers there ({error}). "
                "Give the address that `dask scheduler` printed, as in tcp://HOST:8786."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._stop = distributed.Event(client=self._client)
        self._jobs, self._counted_at = 0, -1.0

    @property
    def count(self) -> int:
        if time.monotonic() > self._counted_at + 1:
            self._check_connection()
            self._counted_at = time.monotonic()
            with suppress(OSError):
                self._jobs = sum(self._client.nthreads().values())
        return self._jobs

    def submit(self, task: Task) -> "Future[list[Record]]":
        self._check_connection()
        work = _perform_apart if task.parcel.has_plugins or task.is_retry else perform
        future: Future[list[Record]] = self._executor.submit(work, task, self._stop)
        return future

    def result(self, future: "Future[list[Record]]") -> list[Record]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise WorkerLost("The run ended every worker that tried it.") from None
        except WorkerDied:
            raise
        except Exception as error:
            self._check_connection()
            raise RunError(
                f"The cluster could not perform a run ({type(error).__name__}: {error}). Its "
                "scheduler and workers need this version of MuGA. Finished runs are kept."
            ) from None

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._stop.set()
        self._client.close()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise RunError("The connection to the scheduler was lost. Finished runs are kept.")


def _perform_apart(task: Task, stop: Any) -> list[Record]:
    """Perform a task in a child process of a Dask worker, apart from the worker's other threads."""
    pool = _pools.setdefault(stop.name, ProcessPool())
    records: list[Record] = pool.call(partial(perform, task), stop)
    # The timer keeps the pool alive for a while, in case the study sends another task.
    timer = threading.Timer(_IDLE_SECONDS, lambda: pool)
    timer.daemon = True
    timer.start()
    return records
