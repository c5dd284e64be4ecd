"""The commands that let a plot, table or picture fill the workspace, and that save it."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from muga_gui.shell.saving import write_on_worker
from muga_gui.shell.window import Feature, Window
from muga_gui.views.captions import file_name, run_caption
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.images import capture, pose, when_ready
from muga_gui.widgets.pane import SAVE_ANIMATION, SAVE_PICTURE, PaneButtons, can_animate


class Panes(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._save = QAction(window)
        self._save.setObjectName(SAVE_PICTURE)
        self._save.triggered.connect(lambda: self._save_picture(self._save.data()))
        self.fill_menu = self._add_menu("View", "Fill the workspace with", "fill", 5)
        self.save_menu = self._add_menu("File", "Save a picture of", "save", 4)
        self._animate = window.commands.add(
            "File", f"{SAVE_ANIMATION}…", "Ctrl+Alt+G", self._save_animation, icon="film", group=4,
            tip="Save a stretch of the run as a moving picture, for slides or a web page",
        )  # fmt: skip

    def _add_menu(self, parent: str, title: str, action: str, group: int) -> QMenu:
        menu = QMenu(title, self._window)
        menu.aboutToShow.connect(partial(self._list_panes, menu, action))
        self._window.commands.place(parent, menu.menuAction(), group)
        return menu

    def _in_view(self, action: str) -> dict[str, PaneButtons]:
        """Return the panes in view that offer an action, by titles that tell them apart."""
        found, seen = {}, Counter[str]()
        for buttons in self._window.findChildren(PaneButtons):
            if buttons.isVisible() and getattr(buttons, action).isEnabled():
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
        path = ask_save_path(self._window, "Save the picture", name, "Pictures (*.png *.svg)")
        if not path or not isValid(buttons):
            return
        # The run may have gone on during the dialog, so the caption is made only now.
        subject, caption = buttons.shown()[1], self._caption(buttons)
        if hasattr(subject, "is_ready") and can_animate(subject):
            # A picture may need time to work out its detail at the export's size.
            twin = subject.twin()  # type: ignore[attr-defined]
            twin.setParent(self._window)
            pose(twin)
            when_ready(twin, partial(self._write_twin, twin, path, caption))
        else:
            self._write(subject, path, caption)

    def _write_twin(self, twin: QWidget, path: Path, caption: str) -> None:
        self._write(twin, path, caption)
        twin.deleteLater()

    def _write(self, subject: QWidget, path: Path, caption: str) -> None:
        write_on_worker(self._window, "the picture", path, capture(subject, path, caption))

    def _save_animation(self) -> None:
        # This is imported late, since Pillow is not needed to start.
        from muga_gui.views.animation_dialog import AnimationDialog

        window, asker = self._window, self._animate.data()
        if not (asker or self._animated()):
            window.open_workspace("simulate")
        subjects = self._animated()
        if self._session.frame and subjects:
            dialog = AnimationDialog(window, self._session, subjects, asker and asker.shown()[1])
            dialog.saved.connect(self._offer)
            window.closing.connect(dialog.reject)
            dialog.open()

    def _animated(self) -> dict[str, QWidget]:
        shown = {title: each.shown()[1] for title, each in self._in_view("animate").items()}
        return {title: subject for title, subject in shown.items() if can_animate(subject)}

    def _offer(self, path: Path) -> None:
        opening = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.absolute()))
        self._window.notices.show_info(f"Saved the animation as {path}.", ("Open", opening))

    def _caption(self, buttons: PaneButtons) -> str:
        (title, subject), frame = buttons.shown(), self._session.frame
        if buttons.caption:
            return buttons.caption()
        if frame is None:
            return title
        snapshot = getattr(subject, "snapshot", None)
        return run_caption(title, frame, [v for v in frame.views if v.snapshot is snapshot])
