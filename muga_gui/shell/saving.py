"""Asks where to save something, writes it, and says how that went."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.setups.setup import Setup
from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import holds_other_work
from muga_gui.shell.window import Window
from muga_gui.views.captions import run_caption
from muga_gui.widgets.dialogs import ask_save_path, may_replace
from muga_gui.widgets.images import capture

TABLES = "Tables (*.csv)"

Write = Callable[[Path], object]
Stamp = tuple[Path, int, int] | None
"""A file's path, time and size, which tell whether it has changed. None is a missing file."""


def save_now(window: Window, what: str, name: str, kinds: str, write: Write) -> None:
    """Save something that is quick to write. `what` is a phrase such as "the setup"."""
    if path := ask_save_path(window, f"Save {what}", name, kinds):
        try:
            write(path)
        except InputError as error:
            _refuse(window, partial(write, path), what, path, error)
        else:
            _confirm(window, what, path)


def save_on_worker(
    window: Window,
    what: str,
    name: str,
    kinds: str,
    write: Write,
    also_replaces: Callable[[Path], Iterable[Path]] = lambda _path: (),
) -> None:
    """`also_replaces` gives the other files that writing to a path would overwrite."""
    path = ask_save_path(window, f"Save {what}", name, kinds)
    if path and may_replace(window, also_replaces(path)):
        write_on_worker(window, what, path, partial(write, path))


def save_picture(window: Window, what: str, name: str, widget: QWidget) -> None:
    if path := ask_save_path(window, f"Save {what}", name, "Pictures (*.png *.svg)"):
        frame = window.session.frame
        caption = run_caption(what.capitalize(), frame) if frame else ""
        write_on_worker(window, what, path, capture(widget, path, caption))


def write_on_worker(window: Window, what: str, path: Path, write: Callable[[], object]) -> None:
    window.session.submit(
        lambda _: write(),
        lambda _: _confirm(window, what, path),
        partial(_refuse, window, write, what, path),
        f"Writing {what}…",
    )


def files_beside(setup: Setup, path: Path) -> list[Path]:
    """Return the files with other content that `setup.save(path)` may overwrite."""
    return [
        beside
        for file in setup.files
        if holds_other_work(
            beside := path.with_name(f"{path.stem}-{file.name}"), partial(_holds, file.content)
        )
    ]


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return path.absolute(), status.st_mtime_ns, status.st_size


def _holds(content: bytes, path: Path) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def _confirm(window: Window, what: str, path: Path) -> None:
    window.notices.show_info(f"Saved {what} as {path}.")


def _refuse(
    window: Window, write: Callable[[], object], what: str, path: Path, error: BaseException
) -> None:
    if isinstance(error, WriteError):
        again = "Try again", partial(write_on_worker, window, what, path, write)
        window.notices.show_error(str(error), again)
    else:
        window.show_error(error)
