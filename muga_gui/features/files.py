"""The commands that open any file, save the setup and quit."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from engine.timeline.loading import read_toml
from muga_gui.session.changes import starting_from
from muga_gui.shell.saving import files_beside, save_on_worker
from muga_gui.shell.window import Feature, Window
from muga_gui.views.preset_menu import add_presets
from muga_gui.widgets.dialogs import ask_open_path

_SETUPS = "Setups (*.toml)"


class Files(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        window.openers[".toml"] = self._open_toml
        window.openers[".sqlite"] = window.openers["/"] = partial(window.open_workspace, "studies")
        add = window.commands.add
        add("File", "&Open…", QKeySequence.StandardKey.Open, self._open, icon="open", group=0)
        presets = QMenu("Open a &preset", window.menuBar())
        add_presets(presets, window.open_run)
        window.commands.place("File", presets.menuAction(), 0)
        add("File", "Save se&tup as…", "Ctrl+Alt+S", self._save_setup, icon="save", group=2)
        add("File", "&Quit", "Ctrl+Q", window.close, group=9)

    def _open(self) -> None:
        kinds = f"All files (*);;{_SETUPS};;Saved runs (*.muga)"
        if path := ask_open_path(self._window, "Open a setup, a run or a problem file", kinds):
            self._window.open_path(path)

    def _save_setup(self) -> None:
        frame = self._session.frame
        if setup := self._session.setup:
            typed = frame.typed_rows if frame else None
            setup = setup.with_choices(frame.choices) if frame else setup
            save_on_worker(
                self._window, "the setup", "setup.toml", _SETUPS,
                lambda path: starting_from(setup, typed).save(path, force=True),
                partial(files_beside, setup),
            )  # fmt: skip

    def _open_toml(self, path: Path) -> None:
        """Setups, lessons, exercises and studies share a suffix, so the content decides."""

        def route(document: dict[str, Any]) -> None:
            if "question" in document and "page" not in document:
                self._window.open_workspace("homework", path)
            elif "page" in document:
                self._window.open_workspace("lessons", path)
                if "question" in document:
                    answer = partial(self._window.open_workspace, "homework", path)
                    offer = "Open in Homework", answer
                    self._window.notices.show_info(f"{path.name} also has questions.", offer)
            elif document.keys() & {"runs", "problems", "algorithms", "sweep", "experiments"}:
                self._window.open_workspace("studies", path)
            else:
                self._window.open_run(path)

        self._session.submit(lambda _: read_toml(path), route)
