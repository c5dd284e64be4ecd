"""Where tasks are performed: on threads, or in processes."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from engine.core.errors import RunError
from engine.studies.running.tasks import Task, perform
from engine.studies.storage.records import Record

MAX_JOBS = 1024
_MOST_HELPING_PROCESSES = 4  # each takes about 150 MB
_RUNS_IN_A_BRIEF_TASK = 16


class WorkerDied(RunError):
    """A task took its worker down with it. The other tasks go on."""


class Workers:
    """An executor of tasks, and the event that tells those under way to give up."""

    def __init__(self, executor: Executor, stop: Any, jobs: int) -> None:
        self._executor, self._stop, self._jobs = executor, stop, jobs

    @property
    def count(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> "Future[list[Record]]":
        return self._executor.submit(perform, task, self._stop)

    def result(self, future: "Future[list[Record]]") -> list[Record]:
        return future.result()

    def close(self) -> None:
        """Give up the runs under way, without waiting: nothing can interrupt the compiler."""
        self._stop.set()
        self._executor.shutdown(wait=False, cancel_futures=True)


class Threads(Workers):
    """Kernels release the GIL, so threads scale, and they cost nothing to start."""

    def __init__(self, jobs: int) -> None:
        super().__init__(ThreadPoolExecutor(jobs, "study"), threading.Event(), jobs)


class Processes(Threads):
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


class ThreadsAndProcesses(Threads):
    """A few processes take the runs so short that building them, under the GIL, counts."""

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
