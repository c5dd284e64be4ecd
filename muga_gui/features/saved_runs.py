"""Saves and reopens runs, and asks before one is lost."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.support.files import WriteError
from engine.support.outputs import holds_other_work, write_or_rescue
from engine.support.wording import listing
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.layout import SUFFIX
from engine.timeline.saved.writing import save
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.shell.saving import Stamp, stamp_of
from muga_gui.shell.window import Feature, Window
from muga_gui.views.run_text import setup_title
from muga_gui.widgets.dialogs import Answer, answer_to, ask_save_path, message_box
from muga_gui.widgets.text import counted


def ask_to_save(parent: QWidget, details: str) -> Answer:
    box = message_box(parent, QMessageBox.Icon.Question, "Unsaved run", "Save this run?")
    box.setInformativeText(details)
    buttons = {Answer.Save: "&Save", Answer.Discard: "&Don't save", Answer.Cancel: "Cancel"}
    return answer_to(box, buttons)


def ask_to_replace(parent: QWidget, path: Path) -> Answer:
    """Return Yes to replace the file, or Save to save under another name."""
    text = f"Another program has changed {path.name}. It now holds work that this run lacks."
    box = message_box(parent, QMessageBox.Icon.Warning, "The file has changed", text)
    buttons = {Answer.Save: "Save &as…", Answer.Yes: "&Replace it", Answer.Cancel: "Cancel"}
    return answer_to(box, buttons)


class Saving(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._run_number = 0
        self._seen: Stamp = None
        """The run's file as this window opened or wrote it. Replacing that needs no question."""
        window.openers[SUFFIX] = window.open_run
        window.session.guards.append(self._may_discard)
        window.session.frame_changed.connect(self._show)
        add = window.commands.add
        add(
            "File", "&Save run", QKeySequence.StandardKey.Save, self.save, icon="save", group=2,
            tip="Save the run with its history, edits and branches",
        )  # fmt: skip
        add("File", "Save run &as…", "Ctrl+Shift+S", partial(self.save, True), group=2)

    def save(self, elsewhere: bool = False, finished: QEventLoop | None = None) -> bool:
        """Return whether saving began. The loop `finished` later exits with 1 on success, or 0."""
        frame = self._session.frame
        if frame is None:
            return False
        path = frame.file
        if is_chosen := elsewhere or path is None:
            name = path.name if path else f"{frame.setup['problem.name']}{SUFFIX}"
            path = ask_save_path(self._window, "Save the run", name, f"Saved runs (*{SUFFIX})")
        if path:
            # The file dialog has already asked about replacing.
            self._write(path, is_chosen, finished)
        return path is not None

    def _write(self, path: Path, may_replace: bool, finished: QEventLoop | None) -> None:
        def work(run: Experiment) -> bool:
            past = run.timeline.past()
            is_ours = may_replace or self._seen == stamp_of(path)
            if not is_ours and holds_other_work(path, partial(continues, past)):
                return False
            written, message = write_or_rescue(
                path, lambda place: run.save(place) if place == path else save(past, place)
            )
            if written != path:
                raise WriteError(message)
            self._seen = stamp_of(path)
            return True

        def done(is_saved: bool) -> None:
            if is_saved:
                self._window.notices.show_info(f"Saved the run as {path}.")
            elif (answer := ask_to_replace(self._window, path)) == Answer.Yes:
                self._write(path, True, finished)
                return
            elif answer == Answer.Save and self.save(True, finished):
                return
            if finished:
                finished.exit(int(is_saved))

        def failed(error: BaseException) -> None:
            self._window.show_error(error)
            if finished:
                finished.exit(0)

        self._session.submit(work, done, failed, "Saving the run…")

    def _note_file(self, path: Path, run: Experiment) -> None:
        stamp = stamp_of(path)
        self._seen = stamp if continues(run.timeline.past(), path) else None

    def _may_discard(self) -> bool:
        frame = self._session.frame
        if (
            frame is None
            or not frame.unsaved
            or not (self._window.leaving or frame.is_worth_saving)
        ):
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
        answer = ask_to_save(self._window, f"It has {listing(held)}. It {state}.")
        if answer != Answer.Save:
            return answer == Answer.Discard
        waiting = QEventLoop()
        quietly = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
        return self.save(finished=waiting) and waiting.exec(quietly) == 1

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        if frame.run_number != self._run_number:
            self._run_number, self._seen = frame.run_number, None
            if frame.file:
                self._session.submit(partial(self._note_file, frame.file))
        mark = "*" if frame.file and frame.unsaved else ""
        # Qt takes "[*]" for a placeholder, unless it is doubled.
        title = f"{setup_title(frame)}{mark} — MuGA".replace("[*]", "[*][*]")
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
