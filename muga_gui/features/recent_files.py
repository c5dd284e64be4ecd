"""The menu of files opened lately, and of runs that were never saved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from engine.support.outputs import recovery_folder
from engine.timeline.saved import recovery
from muga_gui.features.safety_copies import SafetyCopies, time_of
from muga_gui.session.frame import Frame
from muga_gui.shell.recent import MOST_RECENT_FILES, forget_files, recent_files, remember_file
from muga_gui.shell.window import Feature, Window


class RecentFiles(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._last = ""
        self.menu = QMenu("Open &recent", window.menuBar())
        self.menu.aboutToShow.connect(self._fill)
        window.commands.place("File", self.menu.menuAction(), 1)
        window.commands.add("File", "Reopen the &last file", "Ctrl+Shift+O", self._reopen, group=1)
        window.session.frame_changed.connect(self._note)

    @property
    def paths(self) -> list[str]:
        return recent_files(self._window.settings)

    @Slot(object)
    def _note(self, frame: Frame) -> None:
        source = str(frame.file or frame.source)
        if source != self._last:
            self._last, path = source, Path(source).absolute()
            if path.is_file() and path.parent != recovery_folder().absolute():
                remember_file(self._window.settings, path)

    def _reopen(self) -> None:
        if paths := self.paths:
            self._window.open_path(Path(paths[0]))
        else:
            self._window.notices.show_info("No setup or run has been opened or saved yet.")

    @Slot()
    def _fill(self) -> None:
        self.menu.clear()
        for path in map(Path, self.paths):
            text = f"{path.name}  —  {path.parent}".replace("&", "&&")
            self.menu.addAction(text, partial(self._window.open_path, path))
        self.menu.addSeparator()
        copies = self._window.findChild(SafetyCopies)
        assert copies
        left = copies.abandoned() + recovery.kept("interrupted")
        for path in left[:MOST_RECENT_FILES]:
            text = f"Recover the unsaved run of {time_of(path)}"
            self.menu.addAction(text, partial(copies.recover, path))
        if left or self.paths:
            self.menu.addSeparator()
            self.menu.addAction(
                "Clear this list of files", partial(forget_files, self._window.settings)
            )
        else:
            self.menu.addAction("No files yet").setEnabled(False)
