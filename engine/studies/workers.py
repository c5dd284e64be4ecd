"""Where tasks are performed: on threads, in processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from engine.core.errors import InputError, RunError
from engine.studies.records import Record
from engine.studies.tasks import Task, perform

MAX_JOBS = 1024
_CONNECT_SECONDS = 10
_MOST_HELPING_PROCESSES = 4  # each takes about 150 MB
_RUNS_IN_A_BRIEF_TASK = 16


class WorkerDied(RunError):
    """A task took its worker down with it. The other tasks go on."""


def all_cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class Workers:
    """Threads. Kernels release the GIL, so these scale, and cost nothing to start."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._executor: Executor = ThreadPoolExecutor(jobs, "study")
        self._stop: Any = threading.Event()

    @property
    def count(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> "Future[list[Record]]":
        return self._executor.submit(perform, task, self._stop)

    def result(self, future: "Future[list[Record]]") -> list[Record]:
        return future.result()

    def close(self) -> None:
        """Give up the runs under way."""
        self._stop.set()
        self._executor.shutdown(cancel_futures=True)


class Processes(Workers):
    """For plug-ins, which hold the GIL. Each thread has its own process, so one may die alone."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._own = threading.local()
        self._children: list[BaseProcess] = []
        self._starting = threading.Lock()

    def submit(self, task: Task) -> "Future[list[Record]]":
        return self._executor.submit(self._delegate, task)

    def close(self) -> None:
        with self._starting:
            self._stop.set()
        for child in self._children:
            child.kill()
        super().close()
        for child in self._children:
            child.join()

    def _delegate(self, task: Task) -> list[Record]:
        if getattr(self._own, "pipe", None) is None:
            self._own.pipe = self._start()
        try:
            self._own.pipe.send(task)
            records: list[Record] = self._own.pipe.recv()
        except (EOFError, OSError):
            self._own.pipe = None
            raise WorkerDied("The run ended its worker process.") from None
        return records

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with self._starting, theirs:
            if not self._stop.is_set():
                child = context.Process(target=_serve, args=(theirs,))
                child.start()
                self._children.append(child)
        try:
            ours.recv()
        except (EOFError, OSError):
            raise RunError(
                "A worker process could not start. In a script, a study with plug-ins must run "
                'under `if __name__ == "__main__":`.'
            ) from None
        return ours


class Mixed(Workers):
    """Threads, and a few processes for runs so short that building them, under the GIL, counts."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._processes = Processes(min(jobs, _MOST_HELPING_PROCESSES))

    def submit(self, task: Task) -> "Future[list[Record]]":
        brief = len(task.runs) >= _RUNS_IN_A_BRIEF_TASK
        return self._processes.submit(task) if brief else super().submit(task)

    def close(self) -> None:
        self._processes.close()
        super().close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send("ready")
        while True:
            pipe.send(perform(pipe.recv()))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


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
