"""The list of plug-in files, and what the selected one defines."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTreeWidget, QTreeWidgetItem

from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.plugins.loading import plugins_in
from engine.setups.setup import Setup
from muga_gui.plugins.library import PluginFile
from muga_gui.style import theme
from muga_gui.widgets.text import counted, tooltip


class FileList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Plug-in files")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._files: list[PluginFile] = []
        self.restyle()

    @property
    def selected(self) -> PluginFile | None:
        return self._files[self.currentRow()] if self.currentRow() >= 0 else None

    def show_files(self, files: list[PluginFile]) -> None:
        selected = self.selected
        with QSignalBlocker(self):
            self.clear()
            self._files = files
            for file in files:
                state, icon, colour = _state(file)
                item = QListWidgetItem(theme.icon(icon, colour), f"{file.path.name}\n{state}", self)
                item.setToolTip(tooltip(f"{file.path}\n{file.error or ''}".strip()[:1000]))
            self.setCurrentRow(files.index(selected) if selected in files else len(files) - 1)

    def select(self, path: Path) -> None:
        for place, file in enumerate(self._files):
            if file.path == path:
                self.setCurrentRow(place)

    def restyle(self) -> None:
        self.setMinimumWidth(18 * self.fontMetrics().horizontalAdvance("0"))
        self.show_files(self._files)


def _state(file: PluginFile) -> tuple[str, str, str]:
    if file.error:
        return "failed to load", "warning", theme.colours.bad
    if file.components:
        return counted(len(file.components), "component"), "check", theme.colours.good
    return "loading…" if file.trusted else "not loaded", "pause", theme.colours.muted


class ComponentList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAccessibleName("What the plug-in defines")
        self.setHeaderLabels(["Name", "Kind", "Encoding", "State", "Description"])
        self._plugins: list[Plugin] = []

    @property
    def selected(self) -> Plugin | None:
        place = self.currentIndex().row()
        return self._plugins[place] if place >= 0 else None

    def show_file(self, file: PluginFile | None, setup: Setup | None) -> None:
        place = max(0, self.currentIndex().row())
        offered = plugins_in(file.path) if file else []
        with QSignalBlocker(self):
            self.clear()
            self._plugins = file.components if file else []
            for plugin in self._plugins:
                kinds = ", ".join(kind.name for kind in plugin.encodings if kind is not Encoding)
                state = "in the run" if setup and plugin.key in setup.plugins else ""
                if plugin not in offered:
                    state = "replaced by another file"
                cells = [plugin.name, plugin.role, kinds or "–", state, plugin.summary]
                QTreeWidgetItem(self, cells).setToolTip(4, tooltip(plugin.description))
            if item := self.topLevelItem(min(place, len(self._plugins) - 1)):
                self.setCurrentItem(item)
        self.restyle()

    def restyle(self) -> None:
        for column in range(4):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + 12)
