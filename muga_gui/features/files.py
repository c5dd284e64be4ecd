"""Opening any file, saving the setup, and quitting."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QKeySequence

from engine.timeline.loading import read_toml
from muga_gui.session.changes import starting_from
from muga_gui.shell.saving import files_beside, save_on_worker
from muga_gui.shell.window import Window
from muga_gui.widgets.dialogs import ask_open_path

_SETUPS = "Setups (*.toml)"


def install(window: Window) -> None:
    def open_any() -> None:
        kinds = f"All files (*);;{_SETUPS};;Saved runs (*.muga)"
        if path := ask_open_path(window, "Open a setup, a run or a problem file", kinds):
            window.open_path(path)

    def save() -> None:
        frame = window.session.frame
        if setup := window.session.setup:
            typed = frame.typed_rows if frame else None
            save_on_worker(
                window, "the setup", "setup.toml", _SETUPS,
                lambda path: starting_from(setup, typed).save(path, force=True),
                partial(files_beside, setup),
            )  # fmt: skip

    def open_toml(path: Path) -> None:
        """Setups, lessons and studies share a suffix, so the content decides."""

        def route(document: dict[str, Any]) -> None:
            if "page" in document:
                window.open_workspace("lessons", path)
            elif document.keys() & {"runs", "problems", "algorithms", "sweep", "experiments"}:
                window.open_workspace("studies", path)
            else:
                window.open_run(path)

        window.session.submit(lambda _: read_toml(path), route)

    window.openers[".toml"] = open_toml
    window.openers[".sqlite"] = window.openers["/"] = partial(window.open_workspace, "studies")
    add = window.commands.add
    add("File", "&Open…", QKeySequence.StandardKey.Open, open_any, icon="open", group=0)
    add("File", "Save se&tup as…", "Ctrl+Alt+S", save, icon="save", group=2)
    add("File", "&Quit", "Ctrl+Q", window.close, group=9)
