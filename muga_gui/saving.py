"""Asking where to save something, writing it, and saying how that went."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.core.errors import InputError
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.window import Window

PICTURES = "Pictures (*.png *.svg)"
TABLES = "Tables (*.csv)"

Write = Callable[[Path], object]


def save_now(window: Window, what: str, name: str, kinds: str, write: Write) -> None:
    """For what is quick to write, or needs the GUI thread. `what` is as in "the setup"."""
    if path := ask_save_path(window, f"Save {what}", name, kinds):
        try:
            write(path)
        except InputError as error:
            window.show_error(error)
        else:
            _confirm(window, what, path)


def save_on_worker(window: Window, what: str, name: str, kinds: str, write: Write) -> None:
    if path := ask_save_path(window, f"Save {what}", name, kinds):
        window.session.submit(
            lambda _: write(path), lambda _: _confirm(window, what, path), notice=f"Writing {what}…"
        )


def save_picture(window: Window, what: str, name: str, widget: QWidget) -> None:
    from muga_gui.widgets.plot import export_image  # pyqtgraph is slow to import

    save_now(window, what, name, PICTURES, partial(export_image, widget))


def _confirm(window: Window, what: str, path: Path) -> None:
    window.notices.show_info(f"Saved {what} as {path}.")
