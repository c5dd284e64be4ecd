"""A toolbar that keeps its buttons in sight in a narrow window, or with large text."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QApplication, QToolBar, QToolButton

_Style = Qt.ToolButtonStyle


class Toolbar(QToolBar):
    """Buttons give up their text, from the right, until all of them fit."""

    def __init__(self, title: str) -> None:
        super().__init__(title, movable=False, toolButtonStyle=_Style.ToolButtonTextBesideIcon)
        self.restyle()

    def restyle(self) -> None:
        side = QFontMetrics(QApplication.font()).height() + 1
        self.setIconSize(QSize(side, side))
        QTimer.singleShot(0, self, self._fit)  # The other widgets must have their new sizes first.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _wanted_width(self) -> int:
        if layout := self.layout():
            layout.invalidate()  # A button that has overflowed does not report its new size.
        return self.sizeHint().width()

    def _fit(self) -> None:
        widgets = map(self.widgetForAction, self.actions())
        buttons = [w for w in widgets if isinstance(w, QToolButton) and w.defaultAction()]
        for button in buttons:
            button.setToolButtonStyle(_Style.ToolButtonTextBesideIcon)
        while buttons and self._wanted_width() > self.width():
            buttons.pop().setToolButtonStyle(_Style.ToolButtonIconOnly)
