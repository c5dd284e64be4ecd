"""Runs a study, and keeps each run as it ends."""

import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from engine.core.errors import InputError
from engine.simulation.running import check_it_ends
from engine.studies.context import within
from engine.studies.design.study import Study
from engine.studies.exporting.spreadsheets import write_runs_csv
from engine.studies.running.cluster import Cluster
from engine.studies.running.schedule import Schedule
from engine.studies.running.tasks import Task, failure
from engine.studies.running.workers import (
    MAX_JOBS,
    Mixed,
    Processes,
    WorkerDied,
    Workers,
    all_cores,
)
from engine.studies.storage.records import Record
from engine.studies.storage.results import Results
from engine.studies.storage.store import REPORT, RUNS_CSV, Store

_WAIT_SECONDS = 0.1
_RUNS_WORTH_A_PROCESS = 3000


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    failed: int = 0
    workers: int = 0
    seconds_left: float | None = None

    def __str__(self) -> str:
        parts = [f"{self.done:,} of {self.total:,} runs"]
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.done < self.total:
            plural = "" if self.workers == 1 else "s"
            parts.append(
                f"{self.workers} worker{plural}" if self.workers else "waiting for workers"
            )
            if self.seconds_left is not None:
                parts.append(f"about {_duration(self.seconds_left)} left")
        return " · ".join(parts)


class _Chore:
    """Work that is repeated now and then, and never takes more than a small share of the time."""

    def __init__(self, work: Callable[[], object], seconds: float) -> None:
        self._work, self._seconds = work, seconds
        self._due = time.monotonic() + seconds

    def do_if_due(self) -> None:
        if (began := time.monotonic()) >= self._due:
            self._work()
            self._due = began + max(self._seconds, 50 * (time.monotonic() - began))


class Runner:
    """`run` blocks. Other threads may call `cancel` and `results`, and read `progress`."""

    def __init__(
        self,
        study: Study,
        out: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        may_spawn: bool = False,
    ) -> None:
        """`may_spawn` says that the program can start processes, which a bare script cannot."""
        self._may_spawn = may_spawn
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS:,}, not {jobs}.")
        if jobs is not None and scheduler:
            raise InputError("Give jobs or a scheduler, not both: a cluster has its own workers.")
        for cell in study.cells:
            with within(cell.name):
                check_it_ends(cell.setup)
        self.study, self.folder = study, None if out is None else Path(out)
        self._jobs, self._scheduler = jobs or all_cores(), scheduler
        self._store = Store.claim(self.folder, study)
        self._summaries = [
            {run: each for run, each in self._store.summaries(i).items() if "error" not in each}
            for i in range(len(study.cells))
        ]  # a run that failed is tried again
        self._schedule = Schedule(study, self._summaries)
        self._cancelled, self._lock = threading.Event(), threading.Lock()
        self.resumed = self._done = sum(map(len, self._summaries))
        self._failed = 0
        self.progress = Progress(self._done, study.total_runs)

    def cancel(self) -> None:
        self._cancelled.set()

    def results(self) -> Results:
        with self._lock:
            return Results(self.study, self._store, self._summaries)

    def run(self, on_progress: Callable[[Progress], object] | None = None) -> Results:
        """Make the missing runs, then write the folder's CSV and report, even if cancelled."""
        try:
            if self._done < self.study.total_runs:
                with closing(self._workers()) as workers:
                    self._keep_busy(workers, on_progress)
        finally:
            self._store.release()
            self._write_csv()
        results = self.results()
        if self.folder:
            from engine.studies.exporting.report import write_report

            write_report(results, self.folder / REPORT)
        return results

    def _workers(self) -> Workers:
        if self._scheduler:
            return Cluster(self._scheduler)
        if any(cell.setup.plugins for cell in self.study.cells):
            return Processes(self._jobs)
        many = self.study.total_runs - self._done >= _RUNS_WORTH_A_PROCESS
        return (Mixed if many and self._may_spawn else Workers)(self._jobs)

    def _keep_busy(self, workers: Workers, show: Callable[[Progress], object] | None) -> None:
        under_way: dict[Future[list[Record]], Task] = {}
        ended: queue.SimpleQueue[Future[list[Record]]] = queue.SimpleQueue()

        def report() -> None:
            counts = self._done, self.study.total_runs, self._failed
            self.progress = Progress(*counts, workers.count, self._schedule.seconds_left())
            if show:
                show(self.progress)

        def write_csv() -> None:
            with suppress(InputError):  # a spreadsheet may be holding it open
                self._write_csv()

        chores = _Chore(self._store.commit, 0.2), _Chore(write_csv, 1), _Chore(report, 0.1)
        report()
        while not self._cancelled.is_set():
            while len(under_way) < 3 * workers.count + 1 and (task := self._schedule.next_task()):
                future = workers.submit(task)
                under_way[future] = task
                future.add_done_callback(ended.put)
            if not under_way:
                break
            with suppress(queue.Empty):
                future = ended.get(timeout=_WAIT_SECONDS)
                self._collect(workers, future, under_way.pop(future))
            for chore in chores:
                chore.do_if_due()
        report()

    def _collect(self, workers: Workers, future: "Future[list[Record]]", task: Task) -> None:
        try:
            records = workers.result(future)
        except WorkerDied as error:
            if len(task.runs) > 1:
                self._schedule.split(task)
                return
            records = [failure(task.runs[0][0], error)]
        self._store.add(task.cell, records)
        self._schedule.note(task.cell, records)
        with self._lock:
            self._summaries[task.cell] |= {record.run: record.summary for record in records}
        self._done += len(records)
        self._failed += sum("error" in record.summary for record in records)

    def _write_csv(self) -> None:
        if self.folder:
            self._store.commit()
            write_runs_csv(self.results(), self.folder / RUNS_CSV)


def run_study(
    study: Study,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Results:
    """Make every run, on `jobs` cores (all, by default) or on a Dask scheduler's workers.

    With `out`, that folder keeps the runs as they end, and a second call continues from there.
    """
    return Runner(study, out, jobs, scheduler).run(on_progress)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
