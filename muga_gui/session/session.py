"""The window's side of the run: it sends jobs to the worker and announces what comes back."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal, Slot

from engine.setups.setup import Setup
from engine.timeline.loading import load
from muga_gui.session.changes import needs_restart
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.worker import Job, Worker

T = TypeVar("T")
Done = Callable[[Any], object] | None
Failed = Callable[[BaseException], object] | None

STRIKE_ISLAND = "Extinction on one island"
"""The name of the command, by which a picture finds it."""
PREPARING = "Preparing the run. An operator is compiled the first time it is used, and never again."
_CATCHING_UP = "The second run is catching up with this one. Stop comparing to cancel that."
_POLL_MILLISECONDS = 30
_NOTICE_AFTER_SECONDS = 0.25


class Session(QObject):
    frame_changed = Signal(object)
    setup_changed = Signal(object)
    more_changed = Signal(str)
    """Carries sentences about what else a change of setup had to change."""
    paused = Signal(object)
    """Carries the frame at which a run stopped running, for whatever reason."""
    failed = Signal(object)
    """Carries an error that no job's own handler took."""
    busy_changed = Signal(str)
    speed_changed = Signal(float)
    problem_file_chosen = Signal(object)
    """Carries the path of a problem file that a form chose, so that it is previewed first."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.frame: Frame | None = None
        self.setup: Setup | None = None
        self.guards: list[Callable[[], bool]] = []
        """Each guard is asked before the run is replaced or closed, and may refuse."""
        self.disposable_run = 0
        """The number of a run that is nobody's work, such as a lesson's. No guard is asked."""
        self._numbers = count(1)
        self._handlers: dict[int, tuple[Done, Failed]] = {}
        self._notice = ""
        self._sought: int | None = None
        self._worker = Worker()
        self._worker.woke.connect(self._collect, Qt.ConnectionType.QueuedConnection)
        self._worker.start()
        if application := QCoreApplication.instance():  # A window that is half built never closes.
            application.aboutToQuit.connect(self.close)
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)

    @property
    def running(self) -> bool:
        return self.frame is not None and self.frame.running

    @property
    def idle(self) -> bool:
        """Whether every job has been answered."""
        return not self._handlers

    @property
    def is_busy(self) -> bool:
        """Whether a job has taken long enough to be announced."""
        return bool(self._notice)

    def submit(
        self,
        work: Callable[[Experiment], T],
        done: Callable[[T], object] | None = None,
        failed: Failed = None,
        notice: str = "Working…",
    ) -> None:
        """Call `work` on the worker's thread, then `done` or `failed` on this one.

        `work` must touch no Qt object. A new frame is announced before its answer.
        """
        number = next(self._numbers)
        self._handlers[number] = done, failed
        self._worker.jobs.put(Job(work, number, notice))
        self._timer.start()

    def may_discard(self) -> bool:
        if self.frame and self.frame.run_number == self.disposable_run:
            return True
        return all(guard() for guard in self.guards)

    def load(
        self,
        source: Any,
        overrides: Mapping[str, Any] | None = None,
        done: Done = None,
        failed: Failed = None,
    ) -> bool:
        """Start a new run from anything that `engine.load` takes. On an error the old one stays.

        Returns False if the user chose to keep the run instead.
        """
        if not self.may_discard():
            return False
        if self.setup is None:  # The first form need not wait for the compiler.
            self.submit(lambda _: load(source, overrides), self._show_setup, lambda _: None)
        self.submit(lambda run: run.load(source, overrides), done, failed, PREPARING)
        return True

    def change(self, changes: Mapping[str, Any], done: Done = None, failed: Failed = None) -> bool:
        """Set dotted keys of the setup. Returns False if the user chose to keep the run instead."""
        if needs_restart(changes) and not self.may_discard():
            return False
        self.submit(lambda run: run.change(changes), partial(self._tell, done), failed, PREPARING)
        return True

    def change_compared(
        self,
        changes: Mapping[str, Any],
        done: Done = None,
        failed: Failed = None,
        afresh: bool = False,
    ) -> bool:
        """Set dotted keys of the compared run. `afresh` makes them its only differences."""
        told = partial(self._tell, done)
        self.submit(lambda run: run.change_compared(changes, afresh), told, failed, _CATCHING_UP)
        return True

    def compare_with(self, source: Any, done: Done = None) -> None:
        """Compare the run with anything that `engine.load` takes."""
        self.submit(lambda run: run.compare_with(load(source)), done, notice=_CATCHING_UP)

    def _tell(self, done: Done, forced: str) -> None:
        if forced:
            self.more_changed.emit(forced)
        if done:
            done(None)

    def reset(self) -> None:
        if self.may_discard():
            self.submit(lambda run: run.start(run.timeline.setup), notice=PREPARING)

    def run(self, pace: float | None = None) -> None:
        """`pace` is the generations a second for this stretch alone. The user's speed stays."""

        def begun(_: object) -> None:
            if self.frame and not self.running:  # It ended before any frame showed it running.
                self.paused.emit(self.frame)

        self.submit(lambda run: run.run(pace), begun)

    def pause(self) -> None:
        if self.running:
            self._worker.experiment.interrupt(True)
        self.submit(Experiment.pause)

    def step(self, generations: int = 1) -> None:
        self.submit(lambda run: run.step(generations))

    def seek(self, generation: int) -> None:
        """Go to a generation. Of the requests made during a jump, only the latest is followed."""
        waiting, self._sought = self._sought is not None, generation

        def arrived(_: object) -> None:
            latest, self._sought = self._sought, None
            if latest is not None and latest != generation:
                self.seek(latest)

        def refused(error: BaseException) -> None:
            self._sought = None
            self.failed.emit(error)

        if not waiting:
            self.submit(lambda run: run.seek(generation), arrived, refused, "Replaying…")

    def show_branch(self, name: str, generation: int | None = None) -> None:
        """Show a branch at the given generation, or else at its last."""
        self.submit(lambda run: run.show_branch(name, generation), notice="Replaying…")

    def extinguish(self, island: int | None = None) -> None:
        self.submit(lambda run: run.timeline.extinguish(island), notice=PREPARING)

    def compare(self, on: bool, done: Done = None) -> None:
        """Switch Compare on or off. Off takes effect at once, even during catching up."""
        if on:
            self.submit(Experiment.begin_comparison, done, notice=_CATCHING_UP)
        else:
            self._worker.experiment.cancel_comparison()
            self.submit(Experiment.end_comparison, done)

    def set_speed(self, generations_a_second: float) -> None:
        self._worker.speed, self._worker.experiment.pace = generations_a_second, None
        self._worker.jobs.put(None)  # The worker may be asleep until its next generation is due.
        self.speed_changed.emit(generations_a_second)

    def close(self) -> None:
        self._timer.stop()
        self._worker.finish()
        self._handlers.clear()
        self._worker.outcomes.clear()

    def _show_setup(self, setup: Setup) -> None:
        if setup is not self.setup:
            self.setup = setup
            self.setup_changed.emit(setup)

    @Slot()
    def _collect(self) -> None:
        outcomes = self._worker.outcomes
        # Counting first ensures that the frame is at least as new as these outcomes.
        ready = len(outcomes)
        self._show_notice()
        self._worker.experiment.interrupt_if_cancelled()
        frame, was_running = self._worker.frame, self.running
        if frame is not None and frame is not self.frame:
            if self.setup is not None and frame.setup.problem is not self.setup.problem:
                # New forms and new views together would hold the window, so the views wait a turn.
                self._show_setup(frame.setup)
                self._timer.start()
                return
            self.frame = frame
            self._show_setup(frame.setup)
            self.frame_changed.emit(frame)
            if was_running and not frame.running:
                self.paused.emit(frame)
        for _ in range(ready):
            if not outcomes:  # A handler's dialog ran the event loop, which collected them.
                break
            outcome = outcomes.popleft()
            done, failed = self._handlers.pop(outcome.number, (None, None))
            if outcome.error is not None:
                (failed or self.failed.emit)(outcome.error)
            elif done:
                done(outcome.value)
        if self.idle and not self.running:
            self._timer.stop()

    def _show_notice(self) -> None:
        busy = self._worker.busy
        notice = busy[0] if busy and time.perf_counter() - busy[1] > _NOTICE_AFTER_SECONDS else ""
        if notice != self._notice:
            self._notice = notice
            self.busy_changed.emit(notice)
