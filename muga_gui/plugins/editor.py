"""Opens a plug-in in the user's own editor."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QSettings, QUrl
from PySide6.QtGui import QDesktopServices

EDITOR = "plugins/editor"


def open_in_editor(path: Path, settings: QSettings) -> bool:
    """Return whether an editor started.

    On Windows and macOS, the system's default action might run a .py file, so an editor is named.
    """
    chosen = str(settings.value(EDITOR, ""))
    if sys.platform == "darwin" and (not chosen or chosen.endswith(".app")):
        command = ["open", "-a", chosen] if chosen else ["open", "-t"]
    elif chosen or sys.platform == "win32":
        command = [chosen or "notepad.exe"]
    else:
        return QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    return QProcess.startDetached(command[0], [*command[1:], str(path)])[0]
