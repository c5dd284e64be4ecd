"""The commands that let a plot, table or picture fill the workspace, and that save it."""

import re
from collections import Counter
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from muga_gui.shell.saving import write_on_worker
from muga_gui.shell.window import Feature, Window
from muga_gui.views.captions import run_caption
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.images import capture
from muga_gui.widgets.pane import SAVE_PICTURE, PaneButtons


class Panes(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._save = QAction(window, objectName=SAVE_PICTURE)
        self._save.triggered.connect(lambda: self._save_picture(self._save.data()))
        self.fill_menu = self._add_menu("View", "Fill the workspace with", "fill", 5)
        self.save_menu = self._add_menu("File", "Save a picture of", "save", 4)

    def _add_menu(self, parent: str, title: str, action: str, group: int) -> QMenu:
        menu = QMenu(title, self._window)
        menu.aboutToShow.connect(partial(self._list_panes, menu, action))
        self._window.commands.place(parent, menu.menuAction(), group)
        return menu

    def _in_view(self, action: str) -> dict[str, PaneButtons]:
        """Return the panes in view that offer an action, by titles that tell them apart."""
        found, seen = {}, Counter[str]()
        for buttons in self._window.findChildren(PaneButtons):
            if buttons.isVisible() and getattr(buttons, action).isVisible():
                title = buttons.shown()[0]
                seen[title] += 1
                found[title if seen[title] == 1 else f"{title} ({seen[title]})"] = buttons
        return found

    def _list_panes(self, menu: QMenu, action: str) -> None:
        menu.clear()
        for title, buttons in self._in_view(action).items():
            entry = menu.addAction(title.replace("&", "&&"), getattr(buttons, action).trigger)
            entry.setCheckable(action == "fill")
            entry.setChecked(buttons.is_filling)
        if menu.isEmpty():
            menu.addAction("There is no plot or picture here").setEnabled(False)

    def _save_picture(self, buttons: PaneButtons) -> None:
        name = file_name(buttons.shown()[0], ".png")
        if path := ask_save_path(self._window, "Save the picture", name, "Pictures (*.png *.svg)"):
            # The run may have gone on during the dialog, so the caption is made only now.
            write = capture(buttons.shown()[1], path, self._caption(buttons))
            write_on_worker(self._window, "the picture", path, write)

    def _caption(self, buttons: PaneButtons) -> str:
        (title, subject), frame = buttons.shown(), self._session.frame
        if buttons.caption:
            return buttons.caption()
        if frame is None:
            return title
        snapshot = getattr(subject, "snapshot", None)
        return run_caption(title, frame, [v for v in frame.views if v.snapshot is snapshot])


def file_name(title: str, suffix: str) -> str:
    return ("-".join(re.findall(r"\w+", title.lower())[:6]) or "picture") + suffix
