"""Decides which runs to hand out next, and estimates how long the rest will take."""

import time
from collections import deque
from collections.abc import Mapping, Sequence

from engine.studies.design.study import Study
from engine.studies.running.parcel import parcels_of
from engine.studies.running.tasks import PlannedRun, Task
from engine.studies.storage.records import COARSE_BITS, FINE_BITS, Record, Summary

_TASK_SECONDS = 0.1
_MAX_TASK_RUNS = 50
_OVERHEAD_SECONDS = 0.002


class TaskQueue:
    """Hands out one problem at a time, so that workers keep it built. Its setups take turns.

    Partial results are therefore fair comparisons. Short runs are handed out several at a time.
    """

    def __init__(self, study: Study, summaries: Sequence[Mapping[int, Summary]]) -> None:
        self._study = study
        self._parcels = parcels_of([cell.setup for cell in study.cells])
        self._waiting = [
            deque(run for run in range(1, study.runs + 1) if run not in each) for each in summaries
        ]
        self._left = [len(runs) for runs in self._waiting]
        self._turns = deque(
            deque(cell.index for cell in experiment.on(problem))
            for experiment in study.experiments
            for problem in experiment.problems
        )
        self._sampled = {
            cell.index
            for experiment in study.experiments
            for view in experiment.figures
            if view.kind == "sample"
            for cell in experiment.on(view.problem)
        }
        self._retries: deque[Task] = deque()
        self._costs: dict[int, tuple[float, int]] = {}
        """For each cell, this holds the seconds that its runs have taken, and their number."""
        self._first_ended: float | None = None
        self._cost_since = 0.0

    def next_task(self) -> Task | None:
        if self._retries:
            return self._retries.popleft()
        while self._turns:
            cells = self._turns[0]
            if not cells:
                self._turns.popleft()
            elif self._waiting[cell := cells.popleft()]:
                cells.append(cell)
                return self._task(cell)
        return None

    def split(self, task: Task) -> None:
        """Hand these runs out again one by one, to find which of them kills its worker."""
        self._retries += (Task(task.cell, task.parcel, (run,), is_retry=True) for run in task.runs)

    def note(self, cell: int, records: Sequence[Record]) -> None:
        cost = sum(each.summary.get("seconds", 0) + _OVERHEAD_SECONDS for each in records)
        seconds, count = self._costs.get(cell, (0.0, 0))
        if records:
            self._costs[cell] = seconds + cost, count + len(records)
        self._left[cell] -= len(records)
        if self._first_ended is None:
            # Starting here leaves out the time spent compiling.
            self._first_ended = time.monotonic()
        else:
            self._cost_since += cost

    def seconds_left(self) -> float | None:
        if self._first_ended is None or not self._cost_since:
            return None
        each = {cell: seconds / count for cell, (seconds, count) in self._costs.items()}
        usual = sum(each.values()) / len(each)
        cost = sum(left * each.get(cell, usual) for cell, left in enumerate(self._left))
        return cost * (time.monotonic() - self._first_ended) / self._cost_since

    def _task(self, cell: int) -> Task:
        seconds, count = self._costs.get(cell, (_TASK_SECONDS, 1))
        waiting = self._waiting[cell]
        size = min(len(waiting), _MAX_TASK_RUNS, max(1, int(_TASK_SECONDS * count / seconds)))
        runs = tuple(self._planned(cell, waiting.popleft()) for _ in range(size))
        return Task(cell, self._parcels[cell], runs)

    def _planned(self, cell: int, run: int) -> PlannedRun:
        shown_alone = run == 1 and cell in self._sampled
        return PlannedRun(run, self._study.seed_of(run), FINE_BITS if shown_alone else COARSE_BITS)
