"""The `muga-gui` command."""

import argparse
import gc
import multiprocessing
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

import resources
from muga_gui import crashes, features
from muga_gui.garbage import Collector
from muga_gui.window import Window

FIRST_PRESET = "mga-knapsack"


class Application(QApplication):
    file_opened = Signal(object)

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("MuGA")
        self.setOrganizationName("MuGA")
        self.setDesktopFileName("muga-gui")
        self.setStyle("Fusion")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS passes a file that was double-clicked
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def application() -> Application:
    existing = QApplication.instance()
    return existing if isinstance(existing, Application) else Application()


def new_window(settings: QSettings) -> Window:
    """With all its commands, but not yet shown and without a run."""
    window = Window(settings)
    features.install_all(window)
    window.show_tab()
    return window


def open_window(settings: QSettings, source: str | None) -> Window:
    # A thread that waits for the GIL starts its wait again whenever another drops and retakes it,
    # as numpy does in every call. Only a very short interval lets the window and worker in.
    sys.setswitchinterval(0.00001)
    opener = application()
    gc.disable()  # until the window has its `Collector`
    window = new_window(settings)
    window.show()
    is_preset = source in resources.catalogue("presets")
    window.session.load(source if is_preset else FIRST_PRESET)
    if source and not is_preset:
        if Path(source).exists():
            window.open_path(Path(source))
        else:
            window.session.load(source)  # which fails, and suggests the preset that was meant
    opener.file_opened.connect(window.open_path)
    Collector(window)
    return window


def main() -> None:
    multiprocessing.freeze_support()  # or each worker process of a bundle opens a window
    parser = argparse.ArgumentParser("muga-gui", description="Open the MuGA simulator.")
    parser.add_argument("setup", nargs="?", help="a preset, a setup, a saved run or a problem file")
    source = parser.parse_args().setup
    running = application()
    window = open_window(QSettings(), source)
    crashes.watch(window)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    sys.exit(running.exec())
