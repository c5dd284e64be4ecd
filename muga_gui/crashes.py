"""An unexpected error is logged and shown with its details. The run survives it."""

import logging
import platform
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

import engine
from muga_gui.widgets.dialogs import message_box

_log = logging.getLogger("muga")


def log_path() -> Path:
    return user_log_path("muga-gui", False) / "errors.log"


def watch(window: QWidget) -> None:
    """Report every error that nothing catches."""
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), "a", 1 << 20, 1, "utf-8")
    except OSError:
        pass  # the dialog still has the details
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        _log.addHandler(handler)
    sys.excepthook = lambda _kind, error, _traceback: report(error, window)


def report(error: BaseException, parent: QWidget) -> None:
    details = (
        f"MuGA {engine.__version__}, Python {platform.python_version()}, {platform.platform()}\n"
        + "".join(traceback.format_exception(error))
    )
    _log.error(details)
    if parent.findChild(QMessageBox, "crash"):  # an error in painting comes with every frame
        return
    text = (
        f"MuGA met an error that it did not expect:\n{type(error).__name__}: {str(error)[:300]}\n\n"
        f"Your run is still open. The details are also in {log_path()}."
    )
    box = message_box(parent, QMessageBox.Icon.Warning, "Unexpected error", text)
    box.setObjectName("crash")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    box.addButton(QMessageBox.StandardButton.Close)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.show()
