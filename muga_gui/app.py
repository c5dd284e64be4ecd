"""The `muga-gui` command."""

import argparse
import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSettings, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

import resources
from muga_gui.discovery import import_modules_of
from muga_gui.shell import crashes
from muga_gui.shell.garbage import Collector

if TYPE_CHECKING:
    from muga_gui.shell.window import Window

Begin = Callable[["Window"], None] | None
"""A function that gives a new window its first run, in place of the usual preset."""


class Application(QApplication):
    file_opened = Signal(object)

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("MuGA")
        self.setOrganizationName("MuGA")
        self.setDesktopFileName("muga-gui")
        self.setStyle("Fusion")

    def event(self, event: QEvent) -> bool:
        # macOS sends this for a file that was double-clicked.
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def application() -> Application:
    existing = QApplication.instance()
    return existing if isinstance(existing, Application) else Application()


def new_window(settings: QSettings) -> "Window":
    """Build a window with all its commands. It is not shown yet, and has no run."""
    # These are imported late, so that a library that fails to load is reported in a dialog.
    from muga_gui.shell.window import Feature, Window

    import_modules_of("muga_gui.features")
    window = Window(settings)
    for feature in sorted(Feature.__subclasses__(), key=lambda kind: kind.__module__):
        feature(window)
    window.show_tab()
    return window


def open_window(
    settings: QSettings, source: str | None, plugins: Sequence[Path] = (), begin: Begin = None
) -> "Window":
    # A thread that waits for the GIL starts its wait again whenever another drops and retakes it,
    # as numpy does in every call. Only a very short interval lets the window and worker in.
    # Windows counts that wait in whole milliseconds, and would poll without rest for less.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.00001)
    opener = application()
    gc.disable()  # The window's `Collector` takes over below.
    window = new_window(settings)
    # These are imported late for the same reason as in `new_window`.
    from engine.setups.presets import FIRST_PRESET
    from muga_gui.workspaces.start.workspace import SHOWN_AT_LAUNCH

    if source is None and not plugins and window.settings.value(SHOWN_AT_LAUNCH, True, bool):
        window.open_workspace("start")
    window.show()
    is_preset = source in resources.catalogue("presets")
    if begin:
        begin(window)
    else:
        window.session.load(source if is_preset else FIRST_PRESET)
    _open_after_plugins(window, None if is_preset else source, plugins)
    opener.file_opened.connect(window.open_path)
    Collector(window)
    return window


def _open_after_plugins(window: "Window", source: str | None, plugins: Sequence[Path]) -> None:
    """Naming a plug-in on the command line is consent to run it."""
    if plugins:
        from muga_gui.features.plugins import PluginCommands

        commands = window.findChild(PluginCommands)
        assert commands
        then = partial(_open_after_plugins, window, source, plugins[1:])
        commands.panel.library.load(plugins[0], then)
    elif source and Path(source).is_file() and Path(source).suffix.lower() not in window.openers:
        # A problem file starts at once. One that needs an answer opens in the preview instead.
        window.session.load(source, failed=lambda _error: window.open_path(Path(source)))
    elif source and Path(source).exists():
        window.open_path(Path(source))
    elif source:
        window.session.load(source)  # This fails, and suggests the preset that was meant.


def main(begin: Begin = None) -> None:
    # Without this, each worker process of a bundle opens a window.
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser("muga-gui", description="Open the MuGA simulator.")
    parser.add_argument("setup", nargs="?", help="a preset, a setup, a saved run or a problem file")
    parser.add_argument(
        "--plugin", metavar="FILE", type=Path, action="append", default=[],
        help="run a plug-in file and offer its components (may be repeated)",
    )  # fmt: skip
    arguments = parser.parse_args()
    crashes.open_log()
    with crashes.logging_qt_messages():
        running = application()
    try:
        window = open_window(QSettings(), arguments.setup, arguments.plugin, begin)
    except Exception as error:
        dialog = crashes.report_failed_start(error)
        dialog.finished.connect(running.quit)
        running.exec()
        sys.exit(1)
    from muga_gui.shell.compiling import BackgroundCompiler

    BackgroundCompiler(window)
    crashes.watch(window)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    sys.exit(running.exec())
