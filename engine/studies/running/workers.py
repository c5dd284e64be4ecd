"""Where tasks are performed: on threads, or in processes."""

import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from engine.studies.running.child import Child
from engine.studies.running.child import WorkerDied as WorkerDied
from engine.studies.running.tasks import Task, perform
from engine.studies.storage.records import Record

MAX_JOBS = 1024
_MOST_HELPING_PROCESSES = 4  # each takes about 150 MB
_RUNS_IN_A_BRIEF_TASK = 16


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
        self._children: list[Child] = []
        self._starting = threading.Lock()

    def submit(self, task: Task) -> "Future[list[Record]]":
        return self._executor.submit(self._delegate, task)

    def close(self) -> None:
        with self._starting:
            self._stop.set()
        super().close()
        for child in self._children:
            child.close()

    def _delegate(self, task: Task) -> list[Record]:
        with self._starting:
            if self._stop.is_set():
                return []
            if getattr(self._own, "child", None) is None:
                self._own.child = Child()
                self._children.append(self._own.child)
        child: Child = self._own.child
        try:
            return child.perform(task, self._stop)
        except WorkerDied:
            self._own.child = None
            raise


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
