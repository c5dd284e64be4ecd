"""Dialogs in the theme: a base class, message boxes, and file dialogs that keep their folder."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from muga_gui import styling

_last_folder = [Path.cwd()]


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        styling.follow(self)


def message_box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    """Its text is never read as markup."""
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    styling.follow(box)
    return box


def _ask(dialog: QFileDialog) -> Path | None:
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        _last_folder[0] = chosen.parent
    return chosen


def ask_open_path(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder[0]), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _ask(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """The suffix of `name` is added if the user types none, before asking about overwriting."""
    dialog = QFileDialog(parent, title, str(_last_folder[0]), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    return _ask(dialog)
