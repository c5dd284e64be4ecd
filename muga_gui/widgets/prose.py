"""Wrapped text whose terms explain themselves."""

import math

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextLayout,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from muga_gui.style import theme
from muga_gui.widgets.glossary import explanations, mentions
from muga_gui.widgets.text import tooltip


def _units(text: str) -> int:
    """The length of a text as Qt counts it, in which some characters count twice."""
    return len(text.encode("utf-16-le", "replace")) // 2


class Prose(QWidget):
    """A term has a dotted line under it, and pointing at it or clicking it gives its meaning.

    With a fixed number of `lines` the text may change with every frame, since the window's layout
    then does not depend on it.
    """

    def __init__(self, name: str, lines: int = 0, muted: bool = False) -> None:
        super().__init__()
        self.text, self._lead, self._lines, self._muted = "", "", lines, muted
        self._lead_colour = ""
        self.setAccessibleName(name)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if not lines:
            policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_text(self, text: str, lead: str = "", lead_colour: str = "") -> None:
        """`lead` comes first, in bold."""
        text = " ".join(f"{lead} {text}".split())
        if (text, lead, lead_colour) != (self.text, self._lead, self._lead_colour):
            self.text, self._lead, self._lead_colour = text, lead, lead_colour
            self.setAccessibleDescription(text)
            if not self._lines:
                self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, max(1, self._lines) * self._line_height())

    def heightForWidth(self, width: int) -> int:
        return self._laid_out(width).lineCount() * self._line_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.muted if self._muted else theme.colours.text))
            self._laid_out(self.width()).draw(painter, QPointF())

    def explanation_at(self, place: QPoint) -> str:
        layout, number = self._laid_out(self.width()), place.y() // self._line_height()
        if 0 <= number < layout.lineCount():
            line = layout.lineAt(number)
            cursor = line.xToCursor(place.x()) if place.x() <= line.naturalTextWidth() else -1
            for start, end, _ in mentions(self.text):
                if _units(self.text[:start]) <= cursor <= _units(self.text[:end]):
                    return explanations(self.text[start:end])
        return "" if layout.text() == self.text else tooltip(self.text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if shown := self.explanation_at(event.position().toPoint()):
            QToolTip.showText(event.globalPosition().toPoint(), shown, self)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        is_tip = isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip
        if isinstance(event, QHelpEvent) and is_tip and (shown := self.explanation_at(event.pos())):
            QToolTip.showText(event.globalPos(), shown, self)
            return True
        return super().event(event)

    def _line_height(self) -> int:
        return math.ceil(1.15 * self.fontMetrics().height())

    def _laid_out(self, width: int) -> QTextLayout:
        """Text that needs more lines than it has ends in an ellipsis."""
        layout = self._wrapped(self.text, width)
        if 0 < self._lines < layout.lineCount():
            last = layout.lineAt(self._lines - 1).textStart()
            rest = self.fontMetrics().elidedText(
                self.text[last:], Qt.TextElideMode.ElideRight, int(0.93 * width)
            )
            layout = self._wrapped(self.text[:last] + rest, width)
        return layout

    def _wrapped(self, text: str, width: int) -> QTextLayout:
        bold, dotted = QTextCharFormat(), QTextCharFormat()
        bold.setFontWeight(QFont.Weight.DemiBold)
        bold.setForeground(QColor(self._lead_colour or theme.colours.text))
        dotted.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        dotted.setUnderlineColor(QColor(theme.colours.muted))
        spans = [(0, len(self._lead), bold), *((a, b, dotted) for a, b, _ in mentions(text))]
        ranges = [QTextLayout.FormatRange() for _ in spans]
        for each, (start, end, style) in zip(ranges, spans, strict=True):
            each.start, each.length = _units(text[:start]), _units(text[start:end])
            each.format = style
        layout = QTextLayout(text, self.font())
        layout.setFormats(ranges)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, line.lineNumber() * self._line_height() + 1))
        layout.endLayout()
        return layout
