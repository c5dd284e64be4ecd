"""A class's marks, the questions that it found hard, and what needs the lecturer's eye."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from engine.support.wording import count
from engine.teaching.exercises.marking import Marks
from muga_gui.widgets.layout import card, label
from muga_gui.widgets.tables import ROOT, CompactTable, Index
from muga_gui.widgets.text import tooltip

_WAITING = "The marks appear here, with the questions that the class found hard."
Role = Qt.ItemDataRole


class _MarksModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._headings: list[str] = []
        self._rows: list[list[str]] = []
        self._comparisons: list[list[str]] = []

    def show_table(self, marks: Marks) -> None:
        self.beginResetModel()
        self._headings, self._rows = marks.table()
        self._comparisons = [mark.comparisons for mark in marks.rows]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = self._rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole and self._headings[index.column()] != "notes":
            return Qt.AlignmentFlag.AlignCenter
        comparisons = self._comparisons[index.row()]  # The questions come just before the notes.
        question = index.column() - (len(self._headings) - 1 - len(comparisons))
        tip = comparisons[question] if 0 <= question < len(comparisons) else text
        return {Role.DisplayRole: text, Role.ToolTipRole: tooltip(tip)}.get(Role(role))

    def headerData(self, section: int, along: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = role == Role.DisplayRole and along == Qt.Orientation.Horizontal
        return self._headings[section].replace("out_of", "out of") if is_heading else None


class MarksView(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.marks: Marks | None = None
        self.summary, self._shares = label("", "heading", True), label("", "muted", True)
        self._model = _MarksModel()
        self.table = CompactTable(self._model, "The marks")
        self.table.setToolTip("A question's cell is 1 if it is right, and empty with no answer")
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setResizeContentsPrecision(60)
        self._notes_title, self.notes = label(role="wrong"), QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Notes on the hand-ins")
        self.notes.setToolTip("Hand-ins that are unreadable, duplicate, unknown or missing")
        self.notes.setTabChangesFocus(True)
        waiting = label(_WAITING, "muted", wrap=True)
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(card(waiting))
        parts = self.summary, self._shares, (self.table, 3), self._notes_title, (self.notes, 1)
        self.addWidget(card(*parts, margin=10))

    def show_marks(self, marks: Marks | None) -> None:
        self.marks = marks
        self.setCurrentIndex(marks is not None)
        if marks is None:
            return
        self.summary.setText(marks.summary)
        shares = "; ".join(f"{each.question}: {each}" for each in marks.difficulties)
        self._shares.setText(f"{shares}. Point at a question's cell to see what was typed.")
        self._model.show_table(marks)
        for column in range(self._model.columnCount() - 1):
            self.table.resizeColumnToContents(column)
        notes = marks.all_notes
        self._notes_title.setText(f"{count(len(notes), 'thing needs', 'things need')} a look")
        self.notes.setPlainText("\n".join(notes))
        for part in (self._notes_title, self.notes):
            part.setVisible(bool(notes))
