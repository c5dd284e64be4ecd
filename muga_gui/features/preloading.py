"""Imports the other workspaces while the window rests, so that their tabs open at once."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer

from muga_gui.session.runner import Post, Runner
from muga_gui.shell.tabs import TABS
from muga_gui.shell.window import Window

_PAUSE_MILLISECONDS = 300
_ENGINE_PACKAGES = ("engine.simulation", "engine.bench", "engine.studies")


def install(window: Window) -> None:
    waiting, session, runner = list(TABS), window.session, Runner(window)
    timer = QTimer(window, interval=_PAUSE_MILLISECONDS)
    has_begun = False

    def import_more() -> None:
        nonlocal has_begun
        if not session.frame or not session.idle or session.running or runner.busy:
            return
        if not has_begun:
            has_begun = True
            runner.start(_import_engine)
            return
        import_module(f"muga_gui.workspaces.{waiting.pop(0)}")
        if not waiting:
            timer.stop()

    timer.timeout.connect(import_more)
    window.closing.connect(timer.stop)
    window.closing.connect(runner.close)
    timer.start()


def _import_engine(_post: Post, cancelled: Callable[[], bool]) -> None:
    """Most of the work, and free of Qt, so another thread can do it."""
    for package in _ENGINE_PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if cancelled():
                return
            import_module(module.name)
