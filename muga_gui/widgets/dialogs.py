"""Dialogs in the theme: a base class, message boxes, and file dialogs that keep their folder."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QToolButton, QWidget

from muga_gui.style import styling, theme

Answer = QMessageBox.StandardButton

_FILE_DIALOG_ICONS = {"backButton": "event-back", "forwardButton": "event", "toParentButton": "up"}
_last_folder = [Path.cwd()]


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        styling.follow(self)


def message_box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    """Make a message box whose text is never read as markup."""
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    styling.follow(box)
    return box


def _file_dialog(parent: QWidget, title: str, kinds: str = "") -> QFileDialog:
    # Qt would look for each of its icons in hundreds of the desktop's folders, which stalls the
    # window. It has icons of its own, and this path holds only what is built into the program.
    QIcon.setThemeSearchPaths([":/icons"])
    return QFileDialog(parent, title, str(_last_folder[0]), kinds)


def _ask(dialog: QFileDialog) -> Path | None:
    # Where Qt draws the dialog itself, its own arrows are black even in the dark theme.
    for name, icon in _FILE_DIALOG_ICONS.items():
        if button := dialog.findChild(QToolButton, name):
            button.setIcon(theme.icon(icon))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        _last_folder[0] = chosen.parent
    return chosen


def ask_open_path(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path | None:
    dialog = _file_dialog(parent, title, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _file_dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _ask(dialog)


def ask_save_path(
    parent: QWidget, title: str, name: str, kinds: str, adds: bool = False
) -> Path | None:
    """Ask where to save. The suffix of `name` is added if the user types none.

    A caller that `adds` to the file replaces nothing, so the user is not warned that it exists.
    """
    dialog = _file_dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, adds)
    dialog.selectFile(name)
    path = _ask(dialog)
    if path is None or path.suffix:
        return path
    # The dialog has asked only about the name as it was typed.
    path = path.with_name(path.name.rstrip(".") + Path(name).suffix)
    return path if adds or may_replace(parent, [path]) else None


def may_replace(parent: QWidget, paths: Iterable[Path]) -> bool:
    """Ask before replacing any of these files, which the user did not pick by name."""
    existing = "\n".join(str(path) for path in paths if os.path.exists(path))
    text = f"Saving would replace what is already in:\n\n{existing}"
    return not existing or confirmed(parent, "Replace?", text, "Replace")


def confirmed(parent: QWidget, title: str, text: str, action: str) -> bool:
    """Ask before a risky action. Enter and Escape both decline it."""
    box = message_box(parent, QMessageBox.Icon.Warning, title, text)
    return answer_to(box, {Answer.Cancel: "Cancel", Answer.Ok: action}) == Answer.Ok


def answer_to(box: QMessageBox, buttons: Mapping[Answer, str]) -> Answer:
    """Show a box with these buttons and their captions. The first button is the default."""
    for answer, caption in buttons.items():
        box.addButton(answer).setText(caption)
    box.setDefaultButton(next(iter(buttons)))
    box.exec()
    box.deleteLater()
    return box.standardButton(box.clickedButton())
