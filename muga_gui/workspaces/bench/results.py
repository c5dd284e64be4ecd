"""The pages of results, with the progress of the work and what made it fail."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Slot
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from engine.bench import Report
from engine.debugging.lines.events import Calls
from engine.playback import Playback
from engine.plugins.errors import PluginError
from muga_gui.plugins.code_view import FailureView
from muga_gui.plugins.lines_button import LinesButton, failed_call
from muga_gui.shell.window import Window
from muga_gui.widgets.layout import card, column, fill, label, row, scrolled, spinner
from muga_gui.widgets.pane import PaneButtons
from muga_gui.workspaces.bench.jobs import Tallied
from muga_gui.workspaces.bench.many_trials import ManyTrials
from muga_gui.workspaces.bench.one_application import OneApplication

MANY_TRIALS, ONE_APPLICATION = range(2)
_ANY_HEIGHT = (1 << 24) - 1
_STEPS = 1000


class Results(QWidget):
    def __init__(self, window: Window, stop: QWidget, tools: Sequence[QWidget]) -> None:
        super().__init__()
        self.trials, self.lines = ManyTrials(), LinesButton(window)
        self.applications = OneApplication(window, 0), OneApplication(window, 1)
        self._both_applications = column(*self.applications, spacing=0)
        self.pages = QTabWidget(documentMode=True)
        self.pages.setAccessibleName("Results")
        self.pages.tabBar().setDrawBase(False)
        self.pages.setUsesScrollButtons(False)
        self.pages.addTab(self.trials, "Many trials")
        self.pages.addTab(scrolled(self._both_applications), "One application")
        self._status, self._progress = label(role="muted"), spinner()
        self._progress.setAccessibleName("Share of the trials done")
        self._waiting = row(self._progress, stop, spacing=4)
        self._waiting.hide()
        filler = PaneButtons(self, "Results", saves=False)
        self.pages.setCornerWidget(row(self._status, self._waiting, *tools, filler, spacing=4))
        self.pages.currentChanged.connect(lambda page: self._status.setVisible(page == MANY_TRIALS))
        self.failure = FailureView(self.lines)
        self.failure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.failure.hide()
        fill(self, card((self.pages, 1), (self.failure, 1), margin=6))
        # Old results stay a moment, so that a quick answer replaces them without a flicker.
        self._expiry = QTimer(self, singleShot=True, interval=300)
        self._expiry.timeout.connect(self._clear)

    @property
    def page(self) -> QWidget:
        """All of the page in front, including what has scrolled out of sight."""
        return (self.trials, self._both_applications)[self.pages.currentIndex()]

    def expect(self, operators: int) -> None:
        self.applications[1].setVisible(operators > 1)
        self._reveal_failure(False)
        self._progress.setMaximum(0)  # until the first result, which may wait for the compiler
        self._expiry.start()

    @Slot(object)
    def show_tallied(self, tallied: Tallied) -> None:
        self._expiry.stop()
        self.trials.show_tallied(tallied)
        name = f"{tallied.names[0][:32]}: " * (len(tallied.names) == 1)
        self._status.setText(f"{name}{tallied.measured[-1].trials:,} trials")
        self._progress.setMaximum(_STEPS)
        self._progress.setValue(int(_STEPS * tallied.share_done))

    @Slot(int, object, str)
    def show_application(self, side: int, playback: Playback | None, name: str) -> None:
        self.applications[side].show_playback(playback, name)

    @Slot(bool)
    def show_busy(self, busy: bool) -> None:
        self._waiting.setVisible(busy)

    def show_stopped(self) -> None:
        if self._expiry.isActive():  # what is on show belongs to the arrangement before
            self._clear()
        self._status.setText(f"{self._status.text()} (stopped)".strip())

    def show_failure(self, error: Exception | None, reports: Sequence[Report] = ()) -> None:
        self._clear()
        for view in self.applications:
            view.show_playback(None, "")
        self.lines.show_calls(_smallest_first(failed_call(error), reports))
        if isinstance(error, PluginError):
            self.failure.show_failure(error.failure, "Fix the file and save it.")
        else:
            self.failure.show_message(str(error or "")[:2000])
        self._reveal_failure(error is not None)

    @Slot()
    def _clear(self) -> None:
        self._expiry.stop()
        self.trials.show_tallied(Tallied())
        self._status.clear()

    def _reveal_failure(self, on: bool) -> None:
        """The failure takes the place of the pages, whose tabs and tools stay."""
        self.failure.setVisible(on)
        self.pages.setMaximumHeight(self.pages.tabBar().height() + 4 if on else _ANY_HEIGHT)


def _smallest_first(failed: Calls | None, reports: Sequence[Report]) -> Calls | None:
    """Prefer a check's shrunk case to the bench's own, if the two fail at the same line."""
    if failed is None or (own := failed.invocations[0]).failure is None:
        return failed
    for case in (finding.invocation for report in reports for finding in report.failures):
        if not (case and case.failure and case.code is own.code):
            continue
        if (case.failure.raised, case.failure.line) == (own.failure.raised, own.failure.line):
            remark = "This is the smallest case that fails. Call 2 has the bench's parents."
            return Calls((case, own), 0, remark)
    return failed
