"""The `muga-gui` command."""

import argparse
import gc
import multiprocessing
import signal
import sys
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

import resources
from muga_gui import crashes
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


def open_window(settings: QSettings, source: str | None) -> Window:
    gc.disable()  # see `_collect_garbage_here`
    # The worker needs the GIL for a moment between chunks, and should not wait 5 ms for it.
    sys.setswitchinterval(0.0002)
    opener = application()
    window = Window(settings)
    window.show()
    is_preset = source in resources.catalogue("presets")
    window.session.load(source if is_preset else FIRST_PRESET)
    if source and not is_preset:
        window.open_path(Path(source))
    opener.file_opened.connect(window.open_path)
    _collect_garbage_here(window)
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


def _collect_garbage_here(window: Window) -> None:
    """Collect cycles only on the GUI thread: a Qt object freed on another one crashes."""
    ticks = count(1)
    timer = QTimer(window, interval=250)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % 240 else 2))
    timer.start()
    # What start-up built stays for good, and a full collection need not walk it.
    window.session.frame_changed.connect(
        lambda _: gc.freeze(), Qt.ConnectionType.SingleShotConnection
    )
