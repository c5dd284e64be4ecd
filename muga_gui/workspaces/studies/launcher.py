"""Runs a study on a thread of its own, with its progress and a way to cancel it."""

import re
from collections.abc import Callable
from pathlib import Path
from threading import Event

from platformdirs import user_data_path
from PySide6.QtCore import QSettings, Signal, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

import engine
from engine.core.parameters import Parameter
from engine.plugins.processes import all_cores
from engine.studies.design.study import Study
from engine.studies.running.runner import Progress, StudyRunner
from engine.studies.running.workers import MAX_JOBS
from engine.studies.storage.manifest import Manifest
from engine.support.errors import InputError
from muga_gui.session.runner import Post, Runner, let_window_paint
from muga_gui.views.fields import Entry
from muga_gui.widgets.layout import Button, column, fill, label, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted
from muga_gui.widgets.typed import read_number

HOME_SETTING = "studies/folder"
_JOBS = Parameter(low=1, high=MAX_JOBS, type=int)
_STEPS = 1000


class Launcher(QWidget):
    began = Signal(object, object)
    """The signal carries the study, and a function that gives its latest results."""
    advanced = Signal()
    ended = Signal(object, object)
    """The signal carries the results, and a message for each file that could not be written."""

    def __init__(self, settings: QSettings, toggle: Callable[[], None]) -> None:
        super().__init__()
        self._settings = settings
        self._stop = Event()
        self._done = 0
        self.runner = Runner(self)
        self.workers = Entry(Parameter(type=str, default=""))
        self.workers.setPlaceholderText(f"all {all_cores()} cores")
        self.workers.setAccessibleName("Workers")
        self.workers.setToolTip("How many runs at a time, or the address of a Dask scheduler")
        self.button = Button("", toggle, "Run the study, or cancel it (Ctrl+Return)", "play", True)
        self.button.setAccessibleName("Run the study")
        self.bar = QProgressBar(textVisible=False, maximum=_STEPS)
        self.bar.setFixedHeight(6)
        self.bar.setAccessibleName("The study's progress")
        self.text = LiveLabel("The study's progress", muted=True)
        controls = row(label("Workers", "muted"), (self.workers, 1), self.button)
        fill(self, column(controls, self.bar, self.text, spacing=4))
        self.runner.busy_changed.connect(self._show_busy)
        self.runner.failed.connect(self._show_failure)
        self._show_busy(False)

    def start(self, make: Callable[[], Study], folder: Path | None = None) -> None:
        """Without a folder, the study gets one of its own among the user's data."""
        typed = read_number(self.workers.text(), int)
        scheduler = typed if isinstance(typed, str) and ":" in typed else None
        jobs = None if scheduler or typed == "" else _JOBS.check(typed, "Workers", Path())
        home = Path(
            str(self._settings.value(HOME_SETTING, user_data_path("muga-gui", False) / "studies"))
        )
        self._stop = stop = Event()

        def work(post: Post, _cancelled: Callable[[], bool]) -> None:
            let_window_paint()
            study = make()
            out = folder or home / _folder_name(study)

            def watch(text: str) -> None:
                if stop.is_set():
                    raise InputError("The study was cancelled while its stored runs were checked.")
                post(self.text.set_text, text)

            runner = StudyRunner(
                study, out, jobs=jobs, scheduler=scheduler, may_spawn=True, watch=watch
            )
            post(self.began.emit, runner.study, runner.results)
            let_window_paint()

            def report(progress: Progress) -> None:
                if stop.is_set():
                    runner.cancel()
                post(self._show_progress, progress)

            results = runner.run(report)
            post(self._show_end, runner.progress, runner.resumed)
            post(self.ended.emit, results, runner.messages)

        self.bar.setMaximum(0)
        self.text.set_text("Preparing…")
        self.runner.start(work)

    def cancel(self) -> None:
        self._stop.set()
        if self.runner.busy:
            self.text.set_text("Stopping…")

    def shut_down(self) -> None:
        self._stop.set()
        self.runner.close()

    @Slot(bool)
    def _show_busy(self, busy: bool) -> None:
        self.button.setText("Cancel" if busy else "Run study")
        self.button.set_outline("stop" if busy else "play")
        self.workers.setEnabled(not busy)
        self.bar.setMaximum(self.bar.maximum() if busy else _STEPS)

    @Slot(object)
    def _show_failure(self, _error: object) -> None:
        self.text.set_text("The study stopped.")
        self.advanced.emit()

    def _show_progress(self, progress: Progress) -> None:
        if not self._stop.is_set():
            finished = progress.done == progress.total
            self.text.set_text("Writing the report…" if finished else str(progress))
        self.bar.setMaximum(_STEPS if progress.done else 0)
        self.bar.setValue(_STEPS * progress.done // progress.total)
        if progress.done != self._done:
            self._done = progress.done
            self.advanced.emit()

    def _show_end(self, progress: Progress, resumed: int) -> None:
        self._show_progress(progress)
        if progress.done < progress.total:
            self.text.set_text(
                f"Stopped at {progress.done:,} of {progress.total:,}. Run it to resume."
            )
        elif resumed == progress.total:
            self.text.set_text(f"Opened {counted(resumed, 'run')} made before.")
        else:
            earlier = f", {resumed:,} of them from before" if resumed else ""
            self.text.set_text(f"Finished: {counted(progress.total, 'run')}{earlier}.")


def _folder_name(study: Study) -> str:
    words = "-".join(re.findall("[a-z0-9]+", study.title.lower()))[:40]
    return (
        f"{words or 'study'}-{study.runs}-{engine.__version__}-{Manifest(study).fingerprint[:10]}"
    )
