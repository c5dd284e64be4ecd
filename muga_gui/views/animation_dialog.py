"""The dialog that saves a stretch of the run as an animated GIF."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QProgressBar, QSpinBox, QWidget

from engine.support.errors import InputError, RunError
from muga_gui.session.session import Session
from muga_gui.views.captions import file_name
from muga_gui.views.recording import PICTURES_A_SECOND, Recording, Stretch, places_shown
from muga_gui.widgets.dialogs import Dialog, ask_save_path
from muga_gui.widgets.layout import Button, column, fill, label, row, set_role
from muga_gui.widgets.text import counted

MOST_SECONDS = 30
_USUAL_SECONDS = 8
# The generations that a GIF adds to a run: usually, to reach a near limit, and at most.
_AHEAD, _FURTHEST_AHEAD, _MOST_AHEAD = 300, 2000, 100_000


class AnimationDialog(Dialog):
    saved = Signal(object)

    def __init__(
        self, parent: QWidget, session: Session, subjects: Mapping[str, QWidget], chosen: object
    ) -> None:
        super().__init__(parent, "Save an animated GIF")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._subjects, self._is_all_past = session, subjects, False
        self._recording: Recording | None = None
        # A run that is under way would leave the dialog behind, so its GIF goes on to its end.
        # A user's own fitness may be too costly for that.
        self._is_cut_off = session.running and not (session.setup and session.setup.plugins)
        session.pause()
        self.subject, self.first, self.last = QComboBox(), QSpinBox(), QSpinBox()
        self.subject.setToolTip("The picture or plot that moves")
        self.subject.addItems(list(subjects))
        self.subject.setCurrentText(next((t for t in subjects if subjects[t] is chosen), ""))
        self.first.setToolTip("The generation in the first picture")
        self.last.setToolTip("The generation in the last picture")
        self.seconds = QSpinBox(minimum=1, maximum=MOST_SECONDS, suffix=" seconds")
        self.seconds.setValue(_USUAL_SECONDS)
        self.seconds.setToolTip(
            f"A longer GIF is slower and skips fewer generations. The limit is {MOST_SECONDS} "
            f"seconds, or {MOST_SECONDS * PICTURES_A_SECOND} pictures."
        )
        self.lingers = QCheckBox("Slower at first, when most changes")
        self.lingers.setToolTip("Show every early generation, and skip more of the later ones")
        self.note = label(role="muted", wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Pictures made")
        self.progress.setFixedHeight(8)
        self.save = Button("Save…", self._start, "Choose a file, and make the GIF", primary=True)
        self.save.setDefault(True)
        self._lay_out()
        self._follow_subject()
        self.subject.currentIndexChanged.connect(self._follow_subject)
        for box in (self.first, self.last, self.seconds):
            box.valueChanged.connect(self._describe)
        self.finished.connect(self._stop)

    def _lay_out(self) -> None:
        self._fields = QWidget()
        form = QFormLayout(self._fields)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Show", self.subject)
        form.addRow("From generation", self.first)
        form.addRow("To generation", self.last)
        form.addRow("Play it in", self.seconds)
        form.addRow("", self.lingers)
        line = self.fontMetrics().height()
        self.note.setMinimumSize(26 * line, 3 * line)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        cancel = Button("Cancel", self.reject, "Close without saving")
        buttons = row((self.progress, 1), None, cancel, self.save)
        fill(self, column(self._fields, (self.note, 1), buttons, spacing=10), margin=14)
        self.progress.hide()

    @property
    def stretch(self) -> Stretch:
        lingers = self.lingers.isChecked()
        return Stretch(self.first.value(), self.last.value(), self.seconds.value(), lingers)

    @Slot()
    def _follow_subject(self) -> None:
        frame, subject = self._session.frame, self._subjects[self.subject.currentText()]
        assert frame
        self._is_all_past, end = frame.end > 0 and not self._is_cut_off, frame.end
        if places_shown(frame, subject) == [1]:  # The compared run may not have come as far.
            recorded = (table[0, -1] for table in frame.views[1].history if table.size)
            end = max(frame.generation, int(max(recorded, default=0)))
        for box in (self.first, self.last):
            box.setMaximum(min(end + _MOST_AHEAD * (not self._is_all_past), 2**31 - 1))
        ahead = min((frame.setup["stop.generations"] or 0) - end, _FURTHEST_AHEAD)
        ahead = ahead if ahead > 0 and not frame.setup.plugins else _AHEAD
        self.last.setValue(
            self.last.maximum() if self._is_all_past else min(end + ahead, self.last.maximum())
        )
        self.lingers.setChecked(hasattr(subject, "show_snapshot"))
        self._describe()

    @Slot()
    def _describe(self) -> None:
        stretch = self.stretch
        self.save.setEnabled(stretch.first < stretch.last)
        if stretch.first >= stretch.last:
            self._say("The last generation must come after the first.", "error")
        elif self._is_all_past:
            pictures = counted(len(stretch.generations()), "picture")
            self._say(f"It will have {pictures}, each with its generation and the seed.")
        else:
            self._say(
                "The GIF will also show what the run is going to do, up to that generation or "
                "until it stops. The run itself stays where it is."
            )

    def _say(self, text: str, role: str = "muted") -> None:
        self.note.setText(text)
        set_role(self.note, role)

    def _start(self) -> None:
        title = self.subject.currentText()
        path = ask_save_path(self, "Save the animation", file_name(title, ".gif"), "GIF (*.gif)")
        if path and path.suffix.lower() != ".gif":
            self._say(
                f"{path.name} cannot hold an animation. Use a name that ends in .gif.", "error"
            )
        elif path:
            self._recording = Recording(self, self._session, title, self._subjects[title])
            self._recording.progressed.connect(self._show_progress)
            self._recording.finished.connect(self.saved)
            self._recording.finished.connect(self.accept)
            self._recording.runner.failed.connect(self._fail)
            self._set_busy(True)
            self._say("Running a copy of the run…")
            self._recording.start(self.stretch, path)

    def _set_busy(self, busy: bool) -> None:
        self._fields.setDisabled(busy)
        self.save.setDisabled(busy)
        self.progress.setRange(0, 0)
        self.progress.setVisible(busy)

    @Slot(int, int)
    def _show_progress(self, done: int, total: int) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self._say(f"Drawing picture {done} of {total}…" if done < total else "Writing the file…")

    @Slot(object)
    def _fail(self, error: Exception) -> None:
        self._stop()
        self._set_busy(False)
        self._say(str(error), "error")
        if not isinstance(error, InputError | RunError):
            self._session.failed.emit(error)

    @Slot()
    def _stop(self) -> None:
        if self._recording:
            self._recording.discard()
            self._recording = None
