"""Where tasks are performed: on threads, or in processes."""

import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from engine.plugins.processes import ProcessPool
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
    """Plug-ins hold the GIL and may crash, so each thread hands its tasks to a process."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._pool = ProcessPool()

    def submit(self, task: Task) -> "Future[list[Record]]":
        return self._executor.submit(self._pool.call, partial(perform, task))

    def close(self) -> None:
        super().close()
        self._pool.close()


class ThreadsAndProcesses(Threads):
    """Building a run holds the GIL. For very short runs that matters, so processes take them."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._processes = Processes(min(jobs, _MOST_HELPING_PROCESSES))

    def submit(self, task: Task) -> "Future[list[Record]]":
        brief = len(task.runs) >= _RUNS_IN_A_BRIEF_TASK
        return self._processes.submit(task) if brief else super().submit(task)

    def close(self) -> None:
        self._processes.close()
        super().close()
