"""Asking where to save something, writing it, and saying how that went."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.core.errors import InputError
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.images import capture
from muga_gui.window import Window

TABLES = "Tables (*.csv)"

Write = Callable[[Path], object]


def save_now(window: Window, what: str, name: str, kinds: str, write: Write) -> None:
    """For what is quick to write. `what` is as in "the setup"."""
    if path := ask_save_path(window, f"Save {what}", name, kinds):
        try:
            write(path)
        except InputError as error:
            window.show_error(error)
        else:
            _confirm(window, what, path)


def save_on_worker(window: Window, what: str, name: str, kinds: str, write: Write) -> None:
    if path := ask_save_path(window, f"Save {what}", name, kinds):
        write_on_worker(window, what, path, partial(write, path))


def save_picture(window: Window, what: str, name: str, widget: QWidget) -> None:
    if path := ask_save_path(window, f"Save {what}", name, "Pictures (*.png *.svg)"):
        write_on_worker(window, what, path, capture(widget, path))


def write_on_worker(window: Window, what: str, path: Path, write: Callable[[], object]) -> None:
    window.session.submit(
        lambda _: write(), lambda _: _confirm(window, what, path), notice=f"Writing {what}…"
    )


def _confirm(window: Window, what: str, path: Path) -> None:
    window.notices.show_info(f"Saved {what} as {path}.")
