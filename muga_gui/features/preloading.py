"""Imports the other workspaces while the window rests, so that their tabs open at once."""

from importlib import import_module

from PySide6.QtCore import QTimer

from muga_gui.window import Window
from muga_gui.workspace import TABS

_PAUSE_MILLISECONDS = 300


def install(window: Window) -> None:
    waiting, session = list(TABS), window.session
    timer = QTimer(window, interval=_PAUSE_MILLISECONDS)

    def import_one() -> None:
        if session.frame and session.idle and not session.running:
            import_module(f"muga_gui.workspaces.{waiting.pop(0)}")
            if not waiting:
                timer.stop()

    timer.timeout.connect(import_one)
    window.closing.connect(timer.stop)
    timer.start()
