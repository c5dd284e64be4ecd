"""The corner buttons with which any plot, table or picture fills the workspace or is saved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QToolButton, QWidget
from shiboken6 import isValid

from muga_gui.style import theme
from muga_gui.widgets.filling import Filling
from muga_gui.widgets.images import leave_out_of_exports

SAVE_PICTURE, SAVE_ANIMATION = "Save a picture", "Save an animated GIF"
"""The window's commands that do the saving. They find the buttons in their action's data."""


def can_animate(widget: QWidget | None) -> bool:
    """Whether a widget can be saved as a GIF. `views/recording.py` says what that takes."""
    return getattr(widget, "can_animate", False)


class PaneButtons(QWidget):
    """Put these in the heading of `pane`. They also give the pane a context menu.

    `pane` is what fills the workspace. `subject` is the part of it that is saved, if not all.
    """

    filling_changed = Signal()

    def __init__(
        self, pane: QWidget, title: str, subject: QWidget | None = None, saves: bool = True
    ) -> None:
        super().__init__()
        self.pane, self.title, self.subject = pane, title, subject or pane
        self.caption: Callable[[], str] | None = None
        """Says where a saved picture comes from. By default that is the run on show."""
        self._filling: Filling | None = None
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self.animate = self._add("Save as an animated GIF…", partial(self._ask, SAVE_ANIMATION))
        self.animate.setIconText("GIF")
        self._gif_button = self.findChildren(QToolButton)[0]
        self.save = self._add("Save as PNG or SVG…", partial(self._ask, SAVE_PICTURE))
        self.fill = self._add("Fill the workspace", self._toggle)
        self.save.setVisible(saves)
        self.animate.setVisible(saves and can_animate(self.subject))
        pane.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        leave_out_of_exports(self)
        self.restyle()

    @classmethod
    def of_tabs(cls, tabs: QTabWidget) -> "PaneButtons":
        """Put buttons in the corner of some tabs, to act on whichever tab is in front."""
        buttons = cls(tabs, "")
        tabs.setCornerWidget(buttons)
        buttons.animate.setVisible(True)
        # The bar's signal comes even while those of the tabs are blocked.
        tabs.tabBar().currentChanged.connect(buttons._follow_tab)
        return buttons

    @property
    def is_filling(self) -> bool:
        return self._filling is not None

    def shown(self) -> tuple[str, QWidget]:
        """Return the title of what would be saved now, and its widget."""
        if isinstance(tabs := self.subject, QTabWidget):
            return tabs.tabText(tabs.currentIndex()), tabs.currentWidget()
        return self.title, self.subject

    def hide_gif_button(self) -> None:
        self._gif_button.hide()

    @Slot()
    def _follow_tab(self) -> None:
        self.animate.setEnabled(can_animate(self.shown()[1]))

    def restyle(self) -> None:
        self.fill.setText("Show everything again (Esc)" if self._filling else "Fill the workspace")
        self._gif_button.setStyleSheet(
            f"QToolButton {{ padding: 0; }} QToolButton:enabled {{ color: {theme.colours.muted}; }}"
        )
        self.save.setIcon(theme.icon("export", theme.colours.muted))
        self.fill.setIcon(theme.icon("shrink" if self._filling else "expand", theme.colours.muted))

    def _add(self, text: str, slot: Callable[[], object]) -> QAction:
        action, button = QAction(text, self), QToolButton()
        action.triggered.connect(lambda: slot())
        action.visibleChanged.connect(lambda: button.setVisible(action.isVisible()))
        button.setDefaultAction(action)
        button.setAccessibleName(text)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setStyleSheet("QToolButton { padding: 0; }")
        self._layout.addWidget(button)
        self.pane.addAction(action)
        return action

    def _ask(self, command: str) -> None:
        if action := self.window().findChild(QAction, command):
            action.setData(self)
            action.trigger()
            action.setData(None)

    def _toggle(self) -> None:
        if self._filling:
            self._filling.end()
        else:
            self._filling = Filling(self.pane)
            self._filling.ended.connect(self._note_end)
            self.restyle()
            self.filling_changed.emit()

    @Slot()
    def _note_end(self) -> None:
        self._filling = None
        if isValid(self.pane):
            self.restyle()
            self.filling_changed.emit()
