"""The study that is being designed: one draft, as a form and as its file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSettings, QSignalBlocker, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QStackedWidget, QTabWidget, QWidget

from engine.studies.analysis.notes import design_notes
from engine.studies.design.drafts import Draft
from engine.studies.design.reading import studies
from engine.studies.design.study import Study
from engine.studies.design.sweeps import sweepable_keys
from engine.support.errors import InputError
from muga_gui.session.runner import Runner, let_window_paint
from muga_gui.session.session import Session
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.widgets.layout import Button, column, fill, label, scrolled
from muga_gui.widgets.text import counted
from muga_gui.workspaces.studies.design_form import DesignForm, Edit

FROM_SETUP = "From the current setup"
UNSAVED = "Unsaved study"
_TYPING_MILLISECONDS = 400
_KEPT_TEXT, _KEPT_FOLDER = "studies/unsaved_text", "studies/unsaved_folder"


class _Outline(NamedTuple):
    size: str
    sweepable: dict[str, list[Any]]
    notes: list[str]


def _outline(draft: Draft) -> _Outline:
    """This builds every setup, so it must not run on the GUI thread."""
    let_window_paint()
    study = draft.study()
    return _Outline(
        _size(study),
        sweepable_keys(study),
        design_notes(study),
    )


def _size(study: Study) -> str:
    setups, runs = counted(len(study.cells), "setup"), counted(study.runs, "run")
    return f"{setups} × {runs} = {counted(study.total_runs, 'run')}"


def _description(study: Study) -> str:
    parts = [
        study.title,
        " ".join(study.description.split()),
        f"{_size(study)}, from seed {study.seed}.",
    ]
    for each in study.experiments:
        suites = Counter({cell.problem: cell.suite or cell.problem for cell in each.cells}.values())
        problems = [f"{name} ({n:,} problems)" if n > 1 else name for name, n in suites.items()]
        lists = {"Problems": problems, "Algorithms": each.algorithms, "Swept": each.swept_keys}
        lines = [f"{name}: {', '.join(items)}" for name, items in lists.items() if items]
        parts.append("\n".join([each.title] * (len(study.experiments) > 1) + lines))
    return "\n\n".join(filter(None, parts))


class Designer(QWidget):
    replaced = Signal(object)
    """The signal carries a draft that had unsaved edits when another took its place."""

    def __init__(self, session: Session, settings: QSettings) -> None:
        super().__init__()
        self._session, self._settings = session, settings
        self.draft = self._saved = Draft("")
        self.checker = Runner(self)
        choices = studies() | {FROM_SETUP: "Compare the setup in Simulate with variants of it."}
        self.choice = Choice(choices, "Study", "One of MuGA's studies, or a new one")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.form = DesignForm(lambda: session.setup)
        self.editor = QPlainTextEdit(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.setAccessibleName("The study's file")
        self.editor.setToolTip("The study as TOML. It can say more than the form.")
        self.editor.setTabChangesFocus(True)
        self.status = label("", "muted", wrap=True)
        self.warning = label("", "error", wrap=True)
        self.warning.hide()
        self.error = label("", "error", wrap=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("The study's design")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(scrolled(column(self.form, margin=4)), "Form")
        self.tabs.addTab(self.editor, "File")
        self.stored: Study | None = None
        """The study of a folder of results, while it is shown in place of the draft."""
        self.stored_text = label(wrap=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(
            column((self.tabs, 1), self.status, self.warning, self.error, spacing=4)
        )
        back = Button(
            "Back to the study in the form",
            self._show_draft,
            "Go on designing the study that was here before",
        )
        self._pages.addWidget(column((scrolled(column(self.stored_text, None, margin=4)), 1), back))
        self._name = ""
        fill(self, column(self.choice, (self._pages, 1), spacing=4))
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._check)
        self.choice.edited.connect(self._choose)
        self.form.edited.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.editor.textChanged.connect(self._note_typing)
        self.form.refused.connect(self.show_error)
        self.checker.failed.connect(self.show_error)
        session.setup_changed.connect(self._check_again)
        self.restyle()

    @property
    def has_edits(self) -> bool:
        return self.draft != self._saved

    def restyle(self) -> None:
        self.editor.setFont(theme.monospace(0.9))

    def open(self, source: str | Path) -> None:
        self.take(Draft.read(source), source if isinstance(source, str) else source.name)

    def start_from_setup(self) -> None:
        if setup := self._session.setup:
            self.take(Draft.around(setup), FROM_SETUP)

    def take(self, draft: Draft, name: str, saved: bool = True) -> None:
        old, unsaved = self.draft, self.has_edits
        self._name = name
        self._show_draft()
        self._saved = draft if saved else Draft("")
        self._show(draft)
        if unsaved:
            self.replaced.emit(old)

    def show_stored(self, study: Study, name: str) -> None:
        """Describe a folder's study. A folder keeps the setups, but not the study's file."""
        self.stored = study
        self.stored_text.setText(_description(study))
        self._show_page(1, name)

    def _show_draft(self) -> None:
        self.stored = None
        self._show_page(0, self._name)

    def _show_page(self, page: int, name: str) -> None:
        self._pages.setCurrentIndex(page)
        self.choice.setPlaceholderText(name)
        self.choice.setCurrentIndex(-1 if page else self.choice.findText(name))

    def remember(self) -> None:
        """Keep unsaved edits in the settings for the next launch."""
        self._settings.setValue(_KEPT_TEXT, self.draft.text if self.has_edits else "")
        self._settings.setValue(_KEPT_FOLDER, str(self.draft.folder.absolute()))

    def recall(self) -> bool:
        text, folder = (str(self._settings.value(key, "")) for key in (_KEPT_TEXT, _KEPT_FOLDER))
        if text:
            self.take(Draft(text, Path(folder)), UNSAVED, saved=False)
        return bool(text)

    def save(self, path: Path) -> None:
        self.draft = self._saved = self.draft.save(path)
        self.take(self.draft, path.name)

    @Slot(object)
    def show_error(self, error: BaseException) -> None:
        self.error.setText(str(error)[:600])
        self.error.show()
        self.status.hide()
        self.warning.hide()

    @Slot(str)
    def _choose(self, name: str) -> None:
        if name == FROM_SETUP:
            self.start_from_setup()
        else:
            self.open(name)

    @Slot(object)
    def _edit(self, edit: Edit) -> None:
        try:
            self._show(edit(self.draft))
        except InputError as error:
            self._show_form()
            self.checker.cancel()
            self.show_error(error)

    def _show(self, draft: Draft) -> None:
        self.draft = draft
        with QSignalBlocker(self.editor):
            self.editor.setPlainText(draft.text)
        self._check()

    @Slot()
    def _note_typing(self) -> None:
        self.draft = replace(self.draft, text=self.editor.toPlainText())
        self._typing.start()

    @Slot()
    def _check(self) -> None:
        self.remember()
        self._show_form()
        draft = self.draft
        self.checker.compute(lambda _: _outline(draft), self._show_outline)

    @Slot(object)
    def _check_again(self, _setup: object) -> None:
        if self.error.isVisible():  # the plug-in that it lacked may have been loaded
            self._check()

    def _show_form(self) -> None:
        try:
            self.form.show_draft(self.draft)
            self.form.setEnabled(True)
        except InputError:  # the check says what is wrong with the text
            self.form.setEnabled(False)

    def _show_outline(self, outline: _Outline) -> None:
        self.form.offer_keys(outline.sweepable)
        self.status.setText(outline.size)
        self.status.show()
        self.warning.setText(" ".join(outline.notes)[:600])
        self.warning.setVisible(bool(outline.notes))
        self.error.hide()
