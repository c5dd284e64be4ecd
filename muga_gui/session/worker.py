"""The thread that owns the experiment. It takes jobs between chunks of about 12 ms."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from PySide6.QtCore import QThread, Signal

from engine.support.limits import MAX_COUNT
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.stacks import enlarge_stacks

_FRAME_SECONDS = 0.016


@dataclass(frozen=True, eq=False)
class Job:
    work: Callable[[Experiment], Any]
    number: int
    notice: str
    """The text that is shown if the job takes long."""


@dataclass(frozen=True)
class Outcome:
    """A job's result, or an error of the run itself if `number` is 0. It holds no Qt object."""

    number: int
    value: Any = None
    error: BaseException | None = None


class Worker(QThread):
    woke = Signal()
    """There is an outcome to collect, or the run has paused."""

    def __init__(self) -> None:
        super().__init__()
        enlarge_stacks(self)
        self.experiment = Experiment()
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self.outcomes: deque[Outcome] = deque()
        self.frame: Frame | None = None
        self.busy: tuple[str, float] | None = None
        """The current job's notice, and the time at which the job began."""
        self.speed = math.inf
        """The speed to keep to, in generations per second."""
        self._paced_from = self._frame_due = 0.0
        self._progress: deque[tuple[float, int]] = deque(maxlen=32)

    def run(self) -> None:
        while not self.isInterruptionRequested():
            try:
                job = self.jobs.get(timeout=self._wait())
            except Empty:
                self._evolve()
            else:
                if job:
                    self._do(job)

    def finish(self) -> None:
        self.requestInterruption()
        self.experiment.interrupt(True)
        self.jobs.put(None)
        self.wait()

    @property
    def _pace(self) -> float:
        return self.experiment.pace or self.speed

    def _wait(self) -> float | None:
        if not self.experiment.running:
            return None
        return max(0.0, self._paced_from + 1 / self._pace - time.perf_counter())

    def _do(self, job: Job) -> None:
        was_running = self.experiment.running
        self.busy = job.notice, time.perf_counter()
        self.experiment.interrupt(False)
        try:
            outcome = Outcome(job.number, job.work(self.experiment))
        except Exception as error:
            outcome = Outcome(job.number, error=error)
        if not was_running:
            self._paced_from = time.perf_counter() - 1 / self._pace
            self._progress.clear()
        self._publish()
        self.busy = None
        self.outcomes.append(outcome)
        self.woke.emit()

    def _evolve(self) -> None:
        now = time.perf_counter()
        # A run that has fallen behind its speed does not hurry to catch up.
        self._paced_from = max(self._paced_from, now - max(0.1, 1 / self._pace))
        due = MAX_COUNT if math.isinf(self._pace) else int((now - self._paced_from) * self._pace)
        try:
            self._paced_from += self.experiment.advance(max(1, due)) / self._pace
        except Exception as error:
            self.experiment.pause()
            self.outcomes.append(Outcome(0, error=error))
        self._progress.append((time.perf_counter(), self.experiment.timeline.generation))
        if not self.experiment.running:
            self._publish()
            self.woke.emit()
        elif time.perf_counter() >= self._frame_due:
            self._publish()

    def _publish(self) -> None:
        began, spent = time.perf_counter(), time.thread_time()
        # A failure ends the comparison, so a second try shows the run by itself.
        for _ in range(self.experiment.started * (1 + self.experiment.comparing)):
            try:
                self.frame = self.experiment.frame(self._rate())
                break
            except Exception as error:
                self.experiment.pause()
                self.outcomes.append(Outcome(0, error=error))
        # A large population is shown less often, so that copying it takes a fifth of the time at
        # most.
        self._frame_due = began + max(_FRAME_SECONDS, 5 * (time.thread_time() - spent))

    def _rate(self) -> float:
        if len(self._progress) < 2:
            return 0.0
        (began, first), (ended, last) = self._progress[0], self._progress[-1]
        return (last - first) / max(ended - began, 1e-9)
