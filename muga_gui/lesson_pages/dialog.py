"""Asks for the words of a new page, and adds the page to a lesson file."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget
from shiboken6 import isValid

from engine.support.errors import InputError, within
from engine.teaching.lessons.lesson import MAX_GENERATIONS
from engine.teaching.lessons.writing import (
    NewPage,
    add_page,
    answers_from,
    changes_between,
    check_repeatable,
)
from muga_gui.session.changes import starting_from
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Window
from muga_gui.views.fields import Choice
from muga_gui.widgets.dialogs import Dialog, ask_save_path
from muga_gui.widgets.layout import Button, column, fill, label, row

_LAST_FILE = "last-own-lesson"


class LessonPageDialog(Dialog):
    """It stays open if the page is refused, so that nothing typed is lost."""

    def __init__(self, window: Window, frame: Frame, keys: dict[str, Any]) -> None:
        super().__init__(window, "Add this view as a lesson page")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._frame, self._keys = window, frame, keys
        self.title, self.question = QLineEdit(), QLineEdit()
        self.text, self.answers, self.explanation = (
            QPlainTextEdit(tabChangesFocus=True) for _ in range(3)
        )
        self.watch = Choice(dict.fromkeys(keys["show"], ""), "Largest view")
        self.start, self.run = (QSpinBox(maximum=MAX_GENERATIONS) for _ in range(2))
        self.start.setValue(keys.get("start", frame.generation))
        self.answers.setPlaceholderText("Yes: best_ever == optimum\nNo: best_ever < optimum")
        self.explanation.setPlaceholderText("It reached {best_ever} of {optimum}.")
        self.question.setPlaceholderText("Optional")
        self.error = label(role="error", wrap=True)
        self.error.hide()
        tip = "Choose one of your lessons to add it to, or name a new file"
        self.add = Button("Add to a lesson…", self._add, tip, primary=True)
        self.add.setDefault(True)
        buttons = row(None, Button("Cancel", self.reject, "Add no page"), self.add)
        fill(self, column((self._form(), 1), self.error, buttons), margin=12)
        self.resize(
            80 * self.fontMetrics().horizontalAdvance("0"), 36 * self.fontMetrics().height()
        )

    def _form(self) -> QWidget:
        sheet = QWidget()
        form = QFormLayout(sheet)
        form.setContentsMargins(0, 0, 0, 0)
        fields: tuple[tuple[str, QWidget, str], ...] = (
            ("Title", self.title, "The page's heading"),
            ("Text", self.text, "Markdown, with tables and with pictures in the lesson's folder"),
            ("Largest view", self.watch, "The view to watch. The others stand beside it."),
            ("Opens at generation", self.start, "The generation that the page shows first"),
            ("Generations to run", self.run, "The generations that the answer sets off"),
            ("Question", self.question, "What the student is to predict"),
            ("Answers", self.answers, "A line for each: its words, a colon, and when it is right"),
            ("Explanation", self.explanation, "Shown after the run. {best} quotes that number."),
        )
        for name, field, tip in fields:
            field.setToolTip(tip)
            field.setAccessibleName(name)
            form.addRow(name, field)
        return sheet

    def _typed_keys(self) -> dict[str, Any]:
        typed = {
            "title": self.title.text().strip(),
            "text": self.text.toPlainText().strip(),
            **{key: value for key, value in self._keys.items() if key not in ("setup", "study")},
            "show": sorted(self._keys["show"], key=lambda name: name != self.watch.currentText()),
            "start": self.start.value(),
            "run": self.run.value(),
            "question": self.question.text().strip(),
            "explanation": self.explanation.toPlainText().strip(),
            "answers": answers_from(self.answers.toPlainText()),
        }
        frame = self._frame
        if frame.compared and "setup" not in self._keys and "study" not in self._keys:
            other = frame.compared.snapshot.setup
            typed["compare"] = frame.compares_kinds or changes_between(frame.setup, other)
        return {key: value for key, value in typed.items() if value}

    def _add(self) -> None:
        try:
            with within("Answers"):
                keys = self._typed_keys()
        except InputError as error:
            self.show_error(error)
            return
        name = str(self._window.settings.value(_LAST_FILE, "lesson.toml"))
        if path := ask_save_path(self, "Add to a lesson", name, "Lessons (*.toml)", adds=True):
            self.add.setEnabled(False)
            frame, own = self._frame, self._keys
            self._window.session.submit(
                lambda _: _write(path, frame, own, keys),
                partial(_confirm, self._window, self, path),
                partial(_report, self._window, self),
                "Writing the page…",
            )

    def show_error(self, error: BaseException) -> None:
        self.add.setEnabled(True)
        self.error.setText(str(error))
        self.error.show()


def _write(path: Path, frame: Frame, own: dict[str, Any], keys: dict[str, Any]) -> int:
    setup = own.get("setup")
    if setup is None:
        setup = starting_from(frame.setup.with_choices(frame.choices), frame.typed_rows)
        if frame.edits and "study" not in own:
            check_repeatable(setup, frame.snapshot)
    return add_page(path, NewPage(setup, keys, own.get("study")))


def _confirm(window: Window, dialog: LessonPageDialog, path: Path, number: int) -> None:
    if isValid(dialog):
        dialog.accept()
    window.settings.setValue(_LAST_FILE, str(path))
    show = partial(window.open_workspace, "lessons", (path, number - 1))
    window.notices.show_info(f"Added page {number} to {path}.", ("Show the page", show))


def _report(window: Window, dialog: LessonPageDialog, error: BaseException) -> None:
    if isValid(dialog):
        dialog.show_error(error)
    if not (isValid(dialog) and isinstance(error, InputError)):
        window.show_error(error)
