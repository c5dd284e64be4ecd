"""A table of a knapsack's items that can be typed in and pasted into."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.problems.knapsack import Items, Knapsack
from engine.support.errors import InputError
from muga_gui.problem_files import item_edits as edits
from muga_gui.problem_files.capacity import CapacityField
from muga_gui.session.runner import Runner
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Window
from muga_gui.views.item_table import HEADINGS, ItemModel, ItemTable, cell_text
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import Button, card, column, fill, label, row
from muga_gui.widgets.tables import Index
from muga_gui.widgets.text import counted, number

T = TypeVar("T")
_UNDO_STEPS = 100
_FEW_ROWS = 1000
"""More rows than this are copied or pasted in the background."""


class _EditableModel(ItemModel):
    typed = Signal(str, int, int)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.text(index.row(), index.column()):
            self.typed.emit(str(value), index.row(), index.column())
        return True


class ItemEditor(Dialog):
    def __init__(self, window: Window, problem: Knapsack) -> None:
        self.items = self._original = edits.grown(problem.items, len(problem.items))
        super().__init__(window, "Edit the items")
        self._session, self._first_capacity = window.session, problem.capacity
        self._earlier: deque[Items] = deque(maxlen=_UNDO_STEPS)
        self._later: list[Items] = []
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner = Runner(self)
        self._runner.failed.connect(self._refuse)
        self.model = _EditableModel()
        self.model.typed.connect(self._type)
        self.table = ItemTable(self.model, "Items")
        self.table.setToolTip("Type in a cell, or paste cells from a spreadsheet")
        self.capacity = CapacityField()
        self.capacity.show_value(problem.capacity)
        self.summary, self.message = label(role="muted"), label(role="error", wrap=True)
        self.apply_button = Button("Apply", self.accept, "Start a run on these items", primary=True)
        self._lay_out()
        self._show(self.items)
        self.table.setFocus()

    def _lay_out(self) -> None:
        keys = QKeySequence.StandardKey
        paste_tip = "Paste at the cursor. Cells copied with their headers replace all the items"
        self.buttons = {
            text: self._command(text, slot, tip, icon, QKeySequence(shortcut))
            for text, slot, tip, icon, shortcut in (
                ("Add", self.add, "Add an item at the end", "add", "Ins"),
                ("Remove", self.remove, "Remove the selected items", "remove", keys.Delete),
                ("Copy", self.copy, "Copy the selected cells", "copy", keys.Copy),
                ("Paste", self.paste, paste_tip, "edit", keys.Paste),
                ("Undo", self.undo, "Undo the last edit", "undo", keys.Undo),
                ("Redo", self.redo, "Make it again", "redo", keys.Redo),
            )
        }
        cancel = Button("Cancel", self.reject, "Leave the items as they were")
        for button in (*self.buttons.values(), cancel, self.apply_button):
            button.setAutoDefault(False)  # Enter ends the edit of a cell, not the dialog.
        parts = (
            row(*self.buttons.values(), None),
            (card((self.table, 1), self.summary), 1),
            self.message,
            row(label("Capacity"), self.capacity, None, cancel, self.apply_button, spacing=12),
        )
        fill(self, column(*parts, spacing=8), margin=10)
        self.resize(self.sizeHint().width(), 560)

    def _command(
        self, text: str, slot: Callable[[], None], tip: str, icon: str, keys: QKeySequence
    ) -> Button:
        action = self.table.addAction(text, keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(slot)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        shown = keys.toString(QKeySequence.SequenceFormat.NativeText)
        return Button(text, slot, f"{tip} ({shown})", icon)

    def add(self) -> None:
        self._edit(lambda: edits.grown(self.items, len(self.items) + 1))
        self._go_to(len(self.items) - 1, 0)

    def remove(self) -> None:
        if rows := self.table.selected_cells()[0]:
            self._edit(lambda: edits.without(self.items, rows))

    def copy(self) -> None:
        items, (rows, columns) = self.items, self.table.selected_cells()
        lines = ("\t".join(cell_text(items, row, each) for each in columns) for row in rows)
        if rows:
            self._work(len(rows), lambda: "\n".join(lines) + "\n", QApplication.clipboard().setText)

    def paste(self) -> None:
        rows, columns = self.table.selected_cells()
        top, left = (rows[0], columns[0]) if rows else (len(self.items), 0)
        before, text = self.items, QApplication.clipboard().text()

        def show(items: Items) -> None:
            self._keep(items)
            if items.capacity not in (None, before.capacity):
                self.capacity.show_value(items.capacity)

        self._work(text.count("\n"), lambda: edits.pasted(before, text, top, left), show)

    def undo(self) -> None:
        if self._earlier:
            self._later.append(self.items)
            self._show(self._earlier.pop())

    def redo(self) -> None:
        if self._later:
            self._earlier.append(self.items)
            self._show(self._later.pop())

    def accept(self) -> None:
        """The dialog stays until the run has started, so that a refusal loses no edit."""
        items = self.items
        try:
            if gap := edits.first_gap(items):
                self._go_to(*gap)
                raise InputError(f"Item {gap[0] + 1} has no {HEADINGS[gap[1]].lower()}.")
            capacity = self.capacity.value()
        except InputError as error:
            self._say(str(error))
            return
        if not self._is_edited():
            super().accept()
        elif self._session.may_discard():
            self.setEnabled(False)
            self._session.submit(
                lambda run: run.change(edits.as_changes(items, capacity)),
                lambda _: self.done(Dialog.DialogCode.Accepted),
                self._refuse,
                PREPARING,
            )

    def reject(self) -> None:
        if not self.isEnabled():
            return
        buttons = QMessageBox.StandardButton
        if self._is_edited() and buttons.Discard != QMessageBox.question(
            self, "Edit the items", "Discard your edits?", buttons.Discard | buttons.Cancel
        ):
            return
        super().reject()

    def _is_edited(self) -> bool:
        try:
            return self.items is not self._original or self.capacity.value() != self._first_capacity
        except InputError:
            return False

    def _work(self, rows: int, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """The dialog takes no other edit until the work is done."""

        def finish(result: T) -> None:
            self._resume()
            done(result)

        if rows > _FEW_ROWS:
            self.setEnabled(False)
            self._runner.compute(lambda _: work(), finish)
            return
        try:
            done(work())
        except InputError as error:
            self._say(str(error))

    def _resume(self) -> None:
        self.setEnabled(True)
        self.table.setFocus()

    @Slot(object)
    def _refuse(self, error: BaseException) -> None:
        self._resume()
        if isinstance(error, InputError):
            self._say(str(error))
        else:
            self._session.failed.emit(error)

    @Slot(str, int, int)
    def _type(self, text: str, row: int, column: int) -> None:
        self._edit(lambda: edits.typed(self.items, text, row, column))

    def _edit(self, change: Callable[[], Items]) -> None:
        self._work(1, change, self._keep)

    def _keep(self, edited: Items) -> None:
        self._earlier.append(self.items)
        self._later.clear()
        self._show(edited)

    def _show(self, items: Items) -> None:
        self.items, cursor = items, self.table.currentIndex()
        if self.model.items is not None and len(items) == self.model.rowCount():
            self.model.items = items  # A reset would close the cell that is being edited.
            self.table.viewport().update()
        else:
            self.model.show(items)
            self._go_to(min(max(0, cursor.row()), len(items) - 1), max(0, cursor.column()))
        value, weight = (number(float(np.nansum(each))) for each in (items.values, items.weights))
        self.summary.setText(f"{counted(len(items), 'item')}, worth {value} and weighing {weight}")
        self.buttons["Undo"].setEnabled(bool(self._earlier))
        self.buttons["Redo"].setEnabled(bool(self._later))
        self._say("")

    def _go_to(self, row: int, column: int) -> None:
        self.table.setCurrentIndex(self.model.index(row, column))
        self.table.setFocus()

    def _say(self, message: str) -> None:
        self.message.setText(message[:600])
