"""Keeps a copy of an unsaved run, and offers it after a crash."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, Qt, QTimer, Slot

from engine.support.errors import InputError
from engine.support.schedule import Schedule
from engine.timeline.branches import TimelineSnapshot
from engine.timeline.saved import recovery
from engine.timeline.saved.writing import save
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Runner
from muga_gui.shell.window import Feature, Window

_SECONDS_BETWEEN_COPIES = 15


class SafetyCopies(Feature):
    """A lock on the copy shows other windows that this one is still open."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._path: Path | None = None
        self._lock: QLockFile | None = None
        self._copied: object = None
        self._recovered: Path | None = None
        self._schedule = Schedule(_SECONDS_BETWEEN_COPIES)
        self.runner = Runner(self)
        self.runner.failed.connect(self._give_up)
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        window.closing.connect(self._close)
        window.session.frame_changed.connect(self._offer, Qt.ConnectionType.SingleShotConnection)

    def abandoned(self) -> list[Path]:
        """Return the copies left by windows that never closed, newest first."""
        return [path for path in recovery.kept("window") if _lock_of(path).tryLock(0)]

    def recover(self, path: Path) -> None:
        def opened(_: object) -> None:
            self._session.submit(Experiment.forget_file, taken_over)

        def taken_over(_: object) -> None:
            self._recovered = path
            self.make()
            self._window.notices.show_info("Recovered the run. It is not saved yet.")

        self._session.load(path, done=opened)

    def make(self) -> None:
        frame, began = self._session.frame, time.monotonic()
        assert frame
        self._copied = frame.run_number, frame.revision
        recovered, self._recovered = self._recovered, None

        def write(snapshot: TimelineSnapshot) -> None:
            try:
                path = self._locked_path()
            except InputError as error:
                self._give_up(error)
            else:
                self.runner.compute(lambda _: save(snapshot, path), written)

        def written(_: object) -> None:
            self._schedule.done(began)
            if recovered:
                recovered.unlink(missing_ok=True)

        self._session.submit(lambda run: run.timeline.past(), write, self._give_up)

    def _locked_path(self) -> Path:
        if self._path is None:
            self._path = recovery.new_path("window")
            self._lock = _lock_of(self._path)
            self._lock.tryLock(0)
        return self._path

    @Slot()
    def _tick(self) -> None:
        frame = self._session.frame
        if frame is None or self.runner.busy or not self._session.idle:
            return
        if frame.unsaved and self._schedule.is_due:
            if (frame.run_number, frame.revision) != self._copied:
                self.make()
        elif frame.file and not frame.unsaved and self._copied:
            self._drop()

    def _drop(self) -> None:
        self._copied = None
        if self._path:
            self._path.unlink(missing_ok=True)

    @Slot(object)
    def _give_up(self, error: BaseException) -> None:
        self._timer.stop()
        self._window.notices.show_error(f"No copy is being kept in case of a crash. {error}")

    @Slot(object)
    def _offer(self, _frame: Frame) -> None:
        if found := self.abandoned():
            self._window.notices.show_info(
                f"MuGA did not close properly, and kept a copy of the run of {time_of(found[0])}. "
                "It is also under File ▸ Open recent.",
                ("Recover it", partial(self.recover, found[0])),
            )

    @Slot()
    def _close(self) -> None:
        self._timer.stop()
        self.runner.close()
        self._drop()
        if self._lock:
            self._lock.unlock()


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # The lock is stale only once its process has gone.
    return lock


def time_of(path: Path) -> str:
    return time.strftime("%d %b, %H:%M", time.localtime(path.stat().st_mtime))
