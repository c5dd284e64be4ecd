"""Runs a study, and keeps each run as it ends."""

import os
import queue
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from engine.plugins.processes import WorkerDied, all_cores
from engine.problems.ioh_suites import IohProblem
from engine.studies.analysis.notes import design_notes
from engine.studies.design.study import Study
from engine.studies.exporting.folder import check_folder_files, write_folder_files
from engine.studies.exporting.spreadsheets import write_runs_csv
from engine.studies.running.cluster import Cluster, WorkerLost
from engine.studies.running.keeping import Keeper, as_begun_in
from engine.studies.running.task_queue import TaskQueue
from engine.studies.running.tasks import Task, failure
from engine.studies.running.workers import MAX_JOBS, LocalWorkers
from engine.studies.storage.rechecking import Watch
from engine.studies.storage.records import Record
from engine.studies.storage.results import Results
from engine.studies.storage.store import RUNS_CSV
from engine.support.errors import InputError, within
from engine.support.schedule import Schedule
from engine.support.wording import count
from engine.timeline.running import check_it_ends

Workers = LocalWorkers | Cluster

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
            parts.append(count(self.workers, "worker") if self.workers else "waiting for workers")
            if self.seconds_left is not None:
                parts.append(f"about {_duration(self.seconds_left)} left")
        return " · ".join(parts)


class StudyRunner:
    """`run` blocks. Other threads may call `cancel` and `results`, and read `progress`."""

    def __init__(
        self,
        study: Study,
        out: str | os.PathLike[str] | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        may_spawn: bool = False,
        force: bool = False,
        watch: Watch = lambda _: None,
    ) -> None:
        """`may_spawn` lets processes take very short runs of setups that have no plug-ins.

        `force` lets the folder's CSV and report replace other files of those names. `watch`
        follows the replays that check the runs which the folder already holds.
        """
        self._may_spawn, self._force = may_spawn, force
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS:,}, not {jobs}.")
        if jobs is not None and scheduler:
            raise InputError("Give jobs or a scheduler, not both: a cluster has its own workers.")
        if out is not None:
            study = as_begun_in(Path(out), study)
        for cell in study.cells:
            with within(cell.name):
                check_it_ends(cell.setup)
        self.study, self.folder = study, None if out is None else Path(out)
        self._jobs, self._scheduler = jobs or all_cores(), scheduler
        if self.folder:
            check_folder_files(self.folder, force)
        self._keeper = Keeper(self.folder, study, watch)
        self.messages = self._keeper.messages
        """A sentence for each file that could not be written where it belongs."""
        store = self._keeper.store
        self._summaries = [
            {run: each for run, each in store.summaries(i).items() if "error" not in each}
            for i in range(len(study.cells))
        ]  # a run that failed is tried again
        self._tasks = TaskQueue(study, self._summaries)
        self._cancelled, self._lock = threading.Event(), threading.Lock()
        self.resumed = self._done = sum(map(len, self._summaries))
        self._failed = 0
        self.progress = Progress(self._done, study.total_runs)

    def cancel(self) -> None:
        self._cancelled.set()

    def results(self) -> Results:
        with self._lock:
            return Results(self.study, self._keeper.store, self._summaries)

    def run(self, on_progress: Callable[[Progress], object] | None = None) -> Results:
        """Make the missing runs, then write the folder's CSV and report, even if cancelled."""
        results = self.make_runs(on_progress)
        self.messages.extend(write_folder_files(results, self.folder, self._force))
        return results

    def make_runs(self, on_progress: Callable[[Progress], object] | None = None) -> Results:
        """Make the missing runs. The caller writes the folder's final CSV and its report."""
        try:
            if self._done < self.study.total_runs:
                with closing(self._workers()) as workers:
                    self._keep_busy(workers, on_progress)
        except BaseException:
            self._update_csv()
            raise
        finally:
            self._keeper.release()
        return self.results()

    def _workers(self) -> Workers:
        if self._scheduler:
            return Cluster(self._scheduler)
        setups = (cell.setup for cell in self.study.cells)
        calls_python = any(each.plugins or isinstance(each.problem, IohProblem) for each in setups)
        many = self.study.total_runs - self._done >= _RUNS_WORTH_A_PROCESS
        may_spawn = many and self._may_spawn
        return LocalWorkers(self._jobs, calls_python=calls_python, may_spawn=may_spawn)

    def _keep_busy(self, workers: Workers, show: Callable[[Progress], object] | None) -> None:
        under_way: dict[Future[list[Record]], Task] = {}
        ended: queue.SimpleQueue[Future[list[Record]]] = queue.SimpleQueue()

        def report() -> None:
            counts = self._done, self.study.total_runs, self._failed
            self.progress = Progress(*counts, workers.count, self._tasks.seconds_left())
            if show:
                show(self.progress)

        chores = {
            self._keeper.commit: Schedule(0.2),
            self._update_csv: Schedule(2),
            report: Schedule(0.1),
        }
        report()
        while not self._cancelled.is_set():
            while len(under_way) < 3 * workers.count + 1 and (task := self._tasks.next_task()):
                future = workers.submit(task)
                under_way[future] = task
                future.add_done_callback(ended.put)
            if not under_way:
                break
            with suppress(queue.Empty):
                future = ended.get(timeout=_WAIT_SECONDS)
                self._collect(workers, future, under_way.pop(future))
            for chore, schedule in chores.items():
                if schedule.is_due:
                    began = time.monotonic()
                    chore()
                    schedule.done(began)
        report()

    def _collect(self, workers: Workers, future: "Future[list[Record]]", task: Task) -> None:
        try:
            records = workers.result(future)
        except WorkerDied as error:
            if len(task.runs) > 1 or (isinstance(error, WorkerLost) and not task.is_retry):
                self._tasks.split(task)
                return
            records = [failure(task.runs[0].number, error)]
        self._keeper.add(task.cell, records)
        self._tasks.note(task.cell, records)
        with self._lock:
            self._summaries[task.cell] |= {record.run: record.summary for record in records}
        self._done += len(records)
        self._failed += sum("error" in record.summary for record in records)

    def _update_csv(self) -> None:
        self._keeper.commit()
        if folder := self._keeper.store.folder:
            # A spreadsheet may hold the file, which is reported at the end.
            with suppress(InputError):
                write_runs_csv(self.results(), folder / RUNS_CSV, self._force)


def run_study(
    study: Study,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    force: bool = False,
) -> Results:
    """Make every run, on `jobs` cores (all, by default) or on a Dask scheduler's workers.

    With `out`, that folder keeps the runs as they end, and a second call continues from there.
    `force` lets it replace a `runs.csv` or `report.html` there that is not a study's. A design
    that cannot give a verdict, and a file that cannot be written, each cause a warning.
    """
    runner = StudyRunner(study, out, jobs=jobs, scheduler=scheduler, force=force)
    for note in design_notes(runner.study):
        warnings.warn(note, stacklevel=2)
    results = runner.run(on_progress)
    for message in runner.messages:
        warnings.warn(message, stacklevel=2)
    return results


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
