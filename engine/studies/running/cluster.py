"""Tasks performed by the workers of a Dask scheduler."""

import time
from concurrent.futures import Future
from contextlib import suppress

from engine.core.errors import InputError, RunError
from engine.studies.running.tasks import Task
from engine.studies.running.workers import WorkerDied, Workers
from engine.studies.storage.records import Record

_CONNECT_SECONDS = 10


class Cluster(Workers):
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
        executor = self._client.get_executor(pure=False)
        super().__init__(executor, distributed.Event(client=self._client), jobs=0)
        self._counted_at = -1.0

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
        return super().submit(task)

    def result(self, future: "Future[list[Record]]") -> list[Record]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise WorkerDied("The run ended every worker that tried it.") from None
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
