"""Imports the other workspaces while the window rests, so that their tabs open at once."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QStyle

from muga_gui.session.runner import Post, Runner
from muga_gui.shell.tabs import TABS
from muga_gui.shell.window import Feature, Window

_PAUSE_MILLISECONDS = 300
_ENGINE_PACKAGES = (
    "engine.simulation",
    "engine.playback",
    "engine.teaching",
    "engine.bench",
    "engine.studies",
)


class Preloader(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._waiting, self._runner, self._has_begun = list(TABS), Runner(self), False
        self._timer = QTimer(self, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._import_more)
        window.closing.connect(self._timer.stop)
        window.closing.connect(self._runner.close)
        self._timer.start()

    def _import_more(self) -> None:
        session = self._session
        if not session.frame or not session.idle or session.running or self._runner.busy:
            return
        if not self._has_begun:
            self._has_begun = True
            self._runner.start(_import_engine)
            # Qt looks through the desktop's icon themes when its first standard icon is used.
            QApplication.style().standardIcon(QStyle.StandardPixmap.SP_LineEditClearButton)
        elif self._waiting:
            import_module(f"muga_gui.workspaces.{self._waiting.pop(0)}")
        else:
            self._timer.stop()


def _import_engine(_post: Post, cancelled: Callable[[], bool]) -> None:
    """Import the engine, which is most of the work. It needs no Qt, so any thread can do it."""
    for package in _ENGINE_PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if cancelled():
                return
            import_module(module.name)
