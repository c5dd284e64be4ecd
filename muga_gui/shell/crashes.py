"""An unexpected error is logged and shown with its details. The run survives it."""

import logging
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

import engine
from muga_gui.widgets.dialogs import message_box

_log = logging.getLogger("muga")


def log_path() -> Path:
    return user_log_path("muga-gui", False) / "errors.log"


def open_log() -> None:
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), "a", 1 << 20, 1, "utf-8")
    except OSError:
        pass  # The dialog still has the details.
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        _log.addHandler(handler)


@contextmanager
def logging_qt_messages() -> Iterator[None]:
    """Log Qt's messages.

    Without a display or a library, Qt ends the process before any dialog can be shown.
    """

    def write(_kind: QtMsgType, _context: object, message: str) -> None:
        _log.error(message)
        print(message, file=sys.stderr)

    qInstallMessageHandler(write)
    try:
        yield
    finally:
        qInstallMessageHandler(None)


def watch(window: QWidget) -> None:
    """Report every error that nothing catches."""
    sys.excepthook = lambda _kind, error, _traceback: report(error, window)


def report(error: BaseException, parent: QWidget) -> None:
    details = _logged(error)
    if parent.findChild(QMessageBox, "crash"):  # An error in painting recurs with every frame.
        return
    text = (
        f"MuGA met an error that it did not expect:\n{_headline(error)}\n\n"
        f"Your run is still open. The details are also in {log_path()}."
    )
    _show(message_box(parent, QMessageBox.Icon.Warning, "Unexpected error", text), details)


def report_failed_start(error: BaseException) -> QMessageBox:
    """The dialog has no theme, since the theme's files may be what is broken."""
    details = _logged(error)
    print(details, file=sys.stderr)
    text = f"MuGA could not start:\n{_headline(error)}\n\nThe details are also in {log_path()}."
    box = QMessageBox(QMessageBox.Icon.Critical, "MuGA", text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    _show(box, details)
    return box


def _headline(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"


def _logged(error: BaseException) -> str:
    details = (
        f"MuGA {engine.__version__}, Python {platform.python_version()}, {platform.platform()}\n"
        + "".join(traceback.format_exception(error))
    )
    _log.error(details)
    return details


def _show(box: QMessageBox, details: str) -> None:
    box.setObjectName("crash")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    box.addButton(QMessageBox.StandardButton.Close)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.show()
