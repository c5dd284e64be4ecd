"""Saving and reopening runs, asking before one is lost, and recovery after a crash."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLockFile, QObject, Qt, QTimer, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from engine.core.errors import InputError
from engine.core.schedule import Schedule
from engine.simulation.branches import Past
from engine.simulation.saved import recovery
from engine.simulation.saved.layout import SUFFIX
from engine.simulation.saved.writing import save
from muga_gui.experiment import Experiment
from muga_gui.frame import Frame
from muga_gui.runner import Runner
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.text import counted
from muga_gui.window import Window

SAFETY_SECONDS = 15
_RECENT_FILES = 8

Answer = QMessageBox.StandardButton


def install(window: Window) -> None:
    copies = SafetyCopies(window)
    RecentFiles(window, copies)
    Saving(window)


def ask_to_save(parent: QWidget, details: str) -> Answer:
    buttons = Answer.Save | Answer.Discard | Answer.Cancel
    box = QMessageBox(QMessageBox.Icon.Question, "Unsaved run", "Save this run?", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(details)
    box.setDefaultButton(Answer.Save)
    box.button(Answer.Discard).setText("&Don't save")
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


class Saving(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        window.openers[SUFFIX] = window.session.load
        window.session.guards.append(self._may_discard)
        window.session.frame_changed.connect(self._show)
        add = window.commands.add
        add(
            "File", "&Save run", QKeySequence.StandardKey.Save, self.save, icon="save", group=2,
            tip="Save the run with its history, edits and branches",
        )  # fmt: skip
        add("File", "Save run &as…", "Ctrl+Shift+S", partial(self.save, True), group=2)

    def save(self, elsewhere: bool = False, finished: QEventLoop | None = None) -> bool:
        """Returns whether saving began. `finished` then exits with 1 if it worked, else 0."""
        frame = self._session.frame
        if frame is None:
            return False
        path = frame.file
        if elsewhere or path is None:
            name = path.name if path else f"{frame.setup['problem.name']}{SUFFIX}"
            path = ask_save_path(self._window, "Save the run", name, f"Saved runs (*{SUFFIX})")
        if path is None:
            return False

        def done(_: object) -> None:
            self._window.notices.show_info(f"Saved the run as {path}.")
            if finished:
                finished.exit(1)

        def failed(error: BaseException) -> None:
            self._window.show_error(error)
            if finished:
                finished.exit(0)

        self._session.submit(lambda run: run.save(path), done, failed, "Saving the run…")
        return True

    def _may_discard(self) -> bool:
        frame = self._session.frame
        if frame is None or not frame.unsaved or not (self._window.leaving or frame.precious):
            return True
        if frame.running:
            self._session.pause()
        edits = len({edit for branch in frame.branches for edit in branch.edits})
        held = [counted(max(branch.end for branch in frame.branches), "generation")]
        held += [counted(edits, "edit")] * bool(edits)
        held += [counted(len(frame.branches), "branch", "branches")] * (len(frame.branches) > 1)
        state = (
            f"has changed since it was saved as {frame.file.name}" if frame.file else "is not saved"
        )
        answer = ask_to_save(self._window, f"It has {', '.join(held)}, and {state}.")
        if answer != Answer.Save:
            return answer == Answer.Discard
        waiting = QEventLoop()
        quietly = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
        return self.save(finished=waiting) and waiting.exec(quietly) == 1

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        title = f"{frame.file.name}{'*' * frame.unsaved} — MuGA" if frame.file else "MuGA"
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)


class SafetyCopies(QObject):
    """Keeps a copy of an unsaved run while the window is open. A lock shows that it still is."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._path: Path | None = None
        self._lock: QLockFile | None = None
        self._copied: object = None
        self._recovered: Path | None = None
        self._schedule = Schedule(SAFETY_SECONDS)
        self.runner = Runner(self)
        self.runner.failed.connect(self._give_up)
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        window.closing.connect(self._close)
        window.session.frame_changed.connect(self._offer, Qt.ConnectionType.SingleShotConnection)

    def abandoned(self) -> list[Path]:
        """The copies of windows that never closed, newest first."""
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

        def write(past: Past) -> None:
            if self._path is None:
                self._path = recovery.new_path("window")
                self._lock = _lock_of(self._path)
                self._lock.tryLock(0)
            path = self._path
            self.runner.compute(lambda _: save(past, path), written)

        def written(_: object) -> None:
            self._schedule.done(began)
            if recovered:
                recovered.unlink(missing_ok=True)

        def guarded(past: Past) -> None:
            try:
                write(past)
            except InputError as error:
                self._give_up(error)

        self._session.submit(lambda run: run.timeline.past(), guarded, self._give_up)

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
                f"MuGA did not close properly, and kept a copy of the run of {_when(found[0])}. "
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


class RecentFiles(QObject):
    def __init__(self, window: Window, copies: SafetyCopies) -> None:
        super().__init__(window)
        self._window, self._copies, self._last = window, copies, ""
        self.menu = QMenu("Open &recent", window)
        self.menu.aboutToShow.connect(self._fill)
        window.commands.place("File", self.menu.menuAction(), 1)
        window.commands.add("File", "Reopen the &last file", "Ctrl+Shift+O", self._reopen, group=1)
        window.session.frame_changed.connect(self._note)

    @property
    def paths(self) -> list[str]:
        stored = self._window.settings.value("recent", [])
        listed = stored if isinstance(stored, list) else [stored]  # a list of one is read as text
        return [path for path in listed if isinstance(path, str) and path]

    @Slot(object)
    def _note(self, frame: Frame) -> None:
        source = str(frame.file or frame.source)
        if source != self._last:
            self._last, path = source, Path(source).absolute()
            if path.is_file() and path.parent != recovery.folder().absolute():
                recent = list(dict.fromkeys([str(path), *self.paths]))
                self._window.settings.setValue("recent", recent[:_RECENT_FILES])

    def _reopen(self) -> None:
        if paths := self.paths:
            self._window.open_path(Path(paths[0]))
        else:
            self._window.notices.show_info("No setup or run has been opened or saved yet.")

    @Slot()
    def _fill(self) -> None:
        self.menu.clear()
        for path in map(Path, self.paths):
            text = f"{path.name}  —  {path.parent}".replace("&", "&&")
            self.menu.addAction(text, partial(self._window.open_path, path))
        self.menu.addSeparator()
        left = self._copies.abandoned() + recovery.kept("interrupted")
        for path in left[:_RECENT_FILES]:
            text = f"Recover the unsaved run of {_when(path)}"
            self.menu.addAction(text, partial(self._copies.recover, path))
        if left or self.paths:
            self.menu.addSeparator()
            self.menu.addAction(
                "Clear this list of files", partial(self._window.settings.remove, "recent")
            )
        else:
            self.menu.addAction("No files yet").setEnabled(False)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock


def _when(path: Path) -> str:
    return time.strftime("%d %b, %H:%M", time.localtime(path.stat().st_mtime))
