"""A line that sums up a part of a form, and opens to show that part."""

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from muga_gui.style import theme
from muga_gui.widgets.layout import column, fill

_PAD = 4
_WRAPPED = Qt.TextFlag.TextWordWrap


class FoldLine(QAbstractButton):
    """A summary that does not fit beside the title takes a second line."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.summary, self._colour = "", ""
        self._heights: dict[tuple[str, int], int] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_summary(self, summary: str, colour: str = "") -> None:
        """A colour makes the summary stand out."""
        self.summary, self._colour = summary, colour
        self._heights.clear()
        self.setAccessibleDescription(summary)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.heightForWidth(max(self.width(), 2 * self._summary_left())))

    def heightForWidth(self, width: int) -> int:
        """A layout asks this hundreds of times, so the answers are remembered."""
        key = self.font().key(), width
        if key not in self._heights:
            room = QRect(0, 0, max(1, width - self._summary_left()), 10_000)
            text = self.fontMetrics().boundingRect(room, _WRAPPED, self.summary or " ")
            self._heights[key] = text.height() + 2 * _PAD
        return self._heights[key]

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.updateGeometry()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.colours, self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse() or self.hasFocus() or self.isChecked():
                painter.setPen(QColor(colours.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.hover))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            arrow = theme.icon("down" if self.isChecked() else "event", colours.muted)
            arrow.paint(painter, 1, _PAD, line, line)
            painter.setPen(QColor(self._colour or colours.muted))
            painter.drawText(
                self.rect().adjusted(self._summary_left(), _PAD, 0, 0), _WRAPPED, self.summary
            )
            painter.setFont(self._bold())
            painter.setPen(QColor(colours.text))
            painter.drawText(self.rect().adjusted(line + 3, _PAD, 0, 0), 0, self.text())

    def _bold(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _summary_left(self) -> int:
        measure = QFontMetrics(self._bold()).horizontalAdvance
        return self.fontMetrics().height() + 10 + max(measure("Replacement"), measure(self.text()))


class Fold(QWidget):
    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self.line = FoldLine(title)
        self.line.toggled.connect(body.setVisible)
        body.setContentsMargins(8, 4, 2, 8)
        fill(self, column(self.line, body, spacing=0))
        body.hide()
