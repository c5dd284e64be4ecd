"""Performs tasks on this machine, on threads or in processes."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from engine.plugins.processes import ProcessPool
from engine.studies.running.tasks import Task, perform
from engine.studies.storage.records import Record

MAX_JOBS = 1024
_MOST_HELPING_PROCESSES = 4  # each takes about 150 MB
_RUNS_IN_A_BRIEF_TASK = 16


class LocalWorkers:
    """Threads perform most tasks, since kernels release the GIL and threads cost nothing to start.

    Plug-ins and `ioh` hold the GIL and may crash, so processes perform every task of their studies.
    Building a run holds the GIL too, so with `may_spawn` processes also take the very short runs.
    """

    def __init__(self, jobs: int, *, calls_python: bool, may_spawn: bool) -> None:
        self.count, self._calls_python, self._may_spawn = jobs, calls_python, may_spawn
        processes = jobs if calls_python else min(jobs, _MOST_HELPING_PROCESSES)
        self._threads = ThreadPoolExecutor(jobs, "study")
        self._pool, self._pool_threads = ProcessPool(), ThreadPoolExecutor(processes, "study")
        self._stop = threading.Event()

    def submit(self, task: Task) -> "Future[list[Record]]":
        if self._calls_python or (self._may_spawn and len(task.runs) >= _RUNS_IN_A_BRIEF_TASK):
            return self._pool_threads.submit(self._pool.call, partial(perform, task))
        return self._threads.submit(perform, task, self._stop)

    def result(self, future: "Future[list[Record]]") -> list[Record]:
        return future.result()

    def close(self) -> None:
        """Give up the runs under way. It does not wait, because nothing can stop the compiler."""
        self._stop.set()
        for threads in (self._threads, self._pool_threads):
            threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()
