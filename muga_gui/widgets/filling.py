"""Lets one pane fill its workspace, by hiding everything beside it. Esc brings the rest back."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractScrollArea, QSplitterHandle, QStackedWidget, QWidget
from shiboken6 import isValid

_WANTED = "shown-after-filling"


def set_shown(widget: QWidget, shown: bool) -> None:
    """Show or hide a widget. If a pane fills the workspace, this takes effect when that ends."""
    if widget.property(_WANTED) is None:
        widget.setVisible(shown)
    else:
        widget.setProperty(_WANTED, shown)


def workspace_of(widget: QWidget) -> QWidget:
    """Return the workspace that holds a widget, or else its window."""
    while not (widget.isWindow() or widget.inherits("Workspace")):
        parent = widget.parentWidget()
        assert parent
        widget = parent
    return widget


def _beside(pane: QWidget) -> list[QWidget]:
    """Return the siblings of a pane and of each of its ancestors, up to the workspace."""
    found: list[QWidget] = []
    top = workspace_of(pane)
    while pane is not top and (parent := pane.parentWidget()):
        if not isinstance(
            parent, QAbstractScrollArea | QStackedWidget
        ):  # These show and hide their children themselves.
            found += [
                child
                for child in parent.children()
                if isinstance(child, QWidget) and not isinstance(child, QSplitterHandle)
                if child is not pane and not child.isWindow()
            ]
        pane = parent
    return found


class Filling(QObject):
    """It lasts until `end`, or until the pane is hidden or deleted, or another pane fills."""

    ended = Signal()

    def __init__(self, pane: QWidget) -> None:
        workspace = workspace_of(pane)
        for earlier in workspace.findChildren(Filling):
            earlier.end()
        super().__init__(workspace)
        self._pane, self._hidden = pane, _beside(pane)
        self._watched = [pane, pane.window(), *self._hidden]
        for widget in self._hidden:
            widget.setProperty(_WANTED, not widget.isHidden())
            widget.hide()
        for widget in self._watched:
            widget.installEventFilter(self)
        pane.destroyed.connect(self.end)

    @Slot()
    def end(self) -> None:
        watched, hidden, self._watched, self._hidden = self._watched, self._hidden, [], []
        for widget in filter(isValid, watched):
            widget.removeEventFilter(self)
        for widget in filter(isValid, hidden):
            wanted = widget.property(_WANTED)
            widget.setProperty(_WANTED, None)
            widget.setVisible(wanted)
        if watched:
            self.ended.emit()
            self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            # Taking the key from shortcuts too keeps it from also ending a presentation.
            event.accept()
            if kind == QEvent.Type.KeyPress:
                self.end()
            return True
        if kind == QEvent.Type.Hide and watched is self._pane and not event.spontaneous():
            self.end()
        elif kind == QEvent.Type.ShowToParent and watched in self._hidden:
            watched.setProperty(_WANTED, True)
            watched.hide()
        return False
