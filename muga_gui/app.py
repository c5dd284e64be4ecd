"""The `muga-gui` command."""

import argparse
import gc
import multiprocessing
import signal
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import resources

if TYPE_CHECKING:
    from muga_gui.window import Window

FIRST_PRESET = "mga-knapsack"


def main() -> None:
    multiprocessing.freeze_support()  # or each worker process of a bundle opens a window
    parser = argparse.ArgumentParser("muga-gui", description="Open the MuGA simulator.")
    parser.add_argument(
        "setup", nargs="?", help="a preset's name, a setup, a run or a problem file"
    )
    source = parser.parse_args().setup

    gc.disable()  # see `_collect_garbage_here`
    # The worker needs the GIL for a moment between chunks, and should not wait 5 ms for it.
    sys.setswitchinterval(0.0002)
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from muga_gui import crashes
    from muga_gui.window import Window

    application = QApplication(sys.argv[:1])
    application.setApplicationName("MuGA")
    application.setOrganizationName("MuGA")
    application.setDesktopFileName("muga-gui")
    application.setStyle("Fusion")
    window = Window(QSettings())
    crashes.watch(window)
    window.show()
    is_preset = source in resources.catalogue("presets")
    window.session.load(source if is_preset else FIRST_PRESET)
    if source and not is_preset:
        window.open_path(Path(source))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    _collect_garbage_here(window)
    sys.exit(application.exec())


def _collect_garbage_here(window: "Window") -> None:
    """Collect cycles only on the GUI thread: a Qt object freed on another one crashes."""
    from PySide6.QtCore import Qt, QTimer

    ticks = count(1)
    timer = QTimer(window, interval=250)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % 240 else 2))
    timer.start()
    # What start-up built stays for good, and a full collection need not walk it.
    window.session.frame_changed.connect(
        lambda _: gc.freeze(), Qt.ConnectionType.SingleShotConnection
    )
