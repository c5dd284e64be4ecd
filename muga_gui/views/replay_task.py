"""Runs a task on a copy of the run's past, with a progress bar and a button to cancel it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.debugging.births import Progress
from engine.support.errors import InputError
from engine.timeline.branches import TimelineSnapshot
from engine.timeline.timeline import NotReplayable
from muga_gui.session.runner import Runner
from muga_gui.session.session import Session
from muga_gui.widgets.layout import Button, fill, row

T = TypeVar("T")


class ReplayTask(QWidget):
    """The widget is visible only while a task runs. A new task cancels the one before."""

    stopped = Signal(str)
    """It carries the reason why the task will give no result."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._asked, self._fetching = session, 0, False
        self._runner = Runner(self)
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedSize(120, 8)
        self._bar.setAccessibleName("Replaying")
        fill(self, row(self._bar, Button("", self._stop, "Cancel the replay", "stop")))
        self.hide()
        self._runner.busy_changed.connect(self.setVisible)
        self._runner.progressed.connect(self._show_progress)
        self._runner.failed.connect(self._fail)

    @property
    def busy(self) -> bool:
        return self._fetching or self._runner.busy

    def ask(
        self, work: Callable[[TimelineSnapshot, Progress], T], done: Callable[[T], object]
    ) -> None:
        self.cancel()
        asked, self._fetching = self._asked, True

        def start(past: TimelineSnapshot) -> None:
            if asked == self._asked:
                self._fetching = False
                self._bar.setValue(0)
                self._runner.compute(lambda progress: work(past, progress), done)

        self._session.submit(lambda run: run.timeline.past(), start)

    def cancel(self) -> None:
        self._asked, self._fetching = self._asked + 1, False
        self._runner.cancel()

    def shut_down(self) -> None:
        self.cancel()
        self._runner.close()

    def _stop(self) -> None:
        self.cancel()
        self.stopped.emit("The replay was cancelled.")

    @Slot(object)
    def _fail(self, error: Exception) -> None:
        self.stopped.emit(str(error))
        if not isinstance(error, InputError | NotReplayable):
            self._session.failed.emit(error)

    @Slot(float)
    def _show_progress(self, share: float) -> None:
        self._bar.setValue(round(1000 * share))
