"""A line of text that changes with every frame."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from muga_gui.style import theme


class LiveLabel(QWidget):
    """Unlike a QLabel, this does not make the window redo its layout when the text changes."""

    def __init__(self, name: str, muted: bool = False) -> None:
        super().__init__()
        self.text, self._aside, self._muted = "", "", muted
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_text(self, text: str, aside: str = "") -> None:
        """`aside` stands at the right end, if there is room."""
        if (text, aside) != (self.text, self._aside):
            self.text, self._aside = text, aside
            self.setAccessibleDescription(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, middle = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.muted if self._muted else theme.colours.text))
            shown = metrics.elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), middle, shown)
            if metrics.horizontalAdvance(f"{self.text}    {self._aside}") < self.width():
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(self.rect(), middle | Qt.AlignmentFlag.AlignRight, self._aside)
