"""A view of a plane, which the wheel zooms and a drag pans.

It does not use pyqtgraph's view, which has no keys and cannot share a painter with a caption.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from engine.charts.ticks import ticks
from engine.compiler.structs import FloatMatrix, Floats
from muga_gui.style import theme
from muga_gui.widgets.text import tooltip

_DEEPEST_ZOOM = 1e7
_POINTING_PIXELS = 10
_THUMBNAIL = 270, 140
_KEY_MOVES = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}
_KEY_ZOOMS = {
    Qt.Key.Key_Plus: 2.0,
    Qt.Key.Key_Equal: 2.0,
    Qt.Key.Key_Minus: 0.5,
    Qt.Key.Key_Home: 0.0,
}


def polygon(pixels: FloatMatrix) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


def lines(ends: FloatMatrix) -> list[QLineF]:
    """Each row holds the x and y of a line's start, and those of its end."""
    return [QLineF(*line) for line in ends.tolist()]


def nearest(pixels: FloatMatrix, pointer: QPointF) -> int | None:
    """Which of the places the pointer is on, if any."""
    gaps = np.hypot(*(pixels - (pointer.x(), pointer.y())).T)
    close = np.flatnonzero(gaps <= _POINTING_PIXELS)
    return int(close[gaps[close].argmin()]) if len(close) else None


def is_thumbnail(picture: QWidget) -> bool:
    """Whether a picture is so small that it should leave out its captions and axes."""
    return picture.width() <= _THUMBNAIL[0] and picture.height() <= _THUMBNAIL[1]


def enlargement(picture: QWidget) -> float:
    """How much larger lines and dots should be, where a picture has a whole screen."""
    lines_of_text = min(picture.width(), picture.height()) / picture.fontMetrics().height()
    return min(max(lines_of_text / 30, 1.0), 2.0)


class Plane(QWidget):
    """The user's zoom is kept as shares of the whole, so it outlasts resizing."""

    hint = "Scroll to zoom, drag to move, double-click to see it all. Keys: + − arrows Home."

    def __init__(self) -> None:
        super().__init__()
        self.plot = QRectF(0, 0, 1, 1)
        """Where the plane was last drawn, in pixels."""
        self.low, self.high = np.zeros(2), np.ones(2)
        """The corners of the part in view."""
        self._zoom, self._corner = 1.0, np.zeros(2)
        self._grip: QPointF | None = None
        self.setAccessibleDescription(self.hint)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def describe(self, pointer: QPointF) -> str:
        """What lies under the pointer."""
        return ""

    def in_view(self, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
        """The corners of the part of a box that the zoom leaves."""
        span = np.subtract(high, low)
        corner = np.add(low, self._corner * span)
        return corner, corner + span / self._zoom

    def fit(self, area: QRectF, low: Floats, high: Floats) -> None:
        """Take `area` as the plot, and show a box in it with the same scale in both directions."""
        self.plot = QRectF(area)
        room = np.maximum((area.width(), area.height()), 1)
        scale = max(((high - low) / room).max(), 1e-9 * np.abs(high).max()) or 1.0
        middle, half = (low + high) / 2, scale * room / 2
        self.low, self.high = self.in_view(middle - half, middle + half)

    def frame(
        self, painter: QPainter, area: QRectF, low: Floats, high: Floats, names: Sequence[str]
    ) -> None:
        """Draw axes along the edges of `area`, and take what is left as the plot."""
        if is_thumbnail(self):
            self.plot, self.low, self.high = QRectF(area), low, high
            return
        metrics, align = self.fontMetrics(), Qt.AlignmentFlag
        line = metrics.height()
        upward = ticks(low[1], high[1], area.height() / (2.2 * line) - 1)
        labels = max((metrics.horizontalAdvance(text) for _, text in upward), default=0)
        plot = area.adjusted(line + labels + 8, 3, -2, -line - 4)
        self.plot, self.low, self.high = QRectF(plot.toRect()), low, high
        painter.setPen(QColor(theme.colours.muted))
        for value, text in upward:
            y = self.pixels((low[0], value))[1]
            painter.drawLine(QLineF(plot.left() - 3, y, plot.left(), y))
            box = QRectF(area.left(), y - line / 2, plot.left() - area.left() - 6, line)
            painter.drawText(box, align.AlignRight | align.AlignVCenter, text)
        foot = QRectF(plot.left(), plot.bottom() + 4, plot.width(), line)
        painter.drawText(foot, align.AlignRight, names[0])
        end = foot.right() - metrics.horizontalAdvance(names[0]) - 8
        widest = max(
            (metrics.horizontalAdvance(t) for _, t in ticks(low[0], high[0], 8)), default=0
        )
        for value, text in ticks(low[0], high[0], plot.width() / (widest + 2 * line)):
            x, half = self.pixels((value, low[1]))[0], metrics.horizontalAdvance(text) / 2
            painter.drawLine(QLineF(x, plot.bottom(), x, plot.bottom() + 3))
            if x + half < end:
                painter.drawText(QPointF(x - half, foot.top() + metrics.ascent()), text)
        painter.save()
        painter.translate(area.left(), plot.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, -2, plot.height(), line), align.AlignCenter, names[1])
        painter.restore()
        painter.setPen(QPen(QColor(theme.colours.border), 1))
        painter.drawRect(self.plot)

    def pixels(self, points: ArrayLike) -> NDArray[Any]:
        """Where points of the plane are drawn. The last axis holds x and y."""
        plot, shares = self.plot, (np.asarray(points) - self.low) / (self.high - self.low)
        places = (plot.left(), plot.bottom()) + shares * (plot.width(), -plot.height())
        return np.asarray(places)

    def zoom_like(self, other: "Plane") -> None:
        self._zoom, self._corner = other._zoom, other._corner

    def zoom(self, factor: float, about: ArrayLike = (0.5, 0.5)) -> None:
        """`about` is the place that stays still, as shares of the plot."""
        before, self._zoom = self._zoom, min(max(self._zoom * factor, 1.0), _DEEPEST_ZOOM)
        self._move(np.multiply(about, 1 / before - 1 / self._zoom))

    def pan(self, shares: Floats) -> None:
        """Move the view by shares of the plot, as a drag or an arrow key asks."""
        self._move(shares / self._zoom)

    def _move(self, shares: Floats) -> None:
        self._corner = np.clip(self._corner + shares, 0, 1 - 1 / self._zoom)
        self.update()

    def _shares_at(self, pointer: QPointF) -> Floats:
        plot = self.plot
        offset = np.array([pointer.x() - plot.left(), plot.bottom() - pointer.y()])
        return np.asarray(offset / (max(1.0, plot.width()), max(1.0, plot.height())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.4 ** (event.angleDelta().y() / 120), self._shares_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            moved = self._shares_at(self._grip) - self._shares_at(event.position())
            self._grip = event.position()
            self.pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_MOVES:
            self.pan(np.multiply(_KEY_MOVES[key], 0.2))
        elif key in _KEY_ZOOMS:
            self.zoom(_KEY_ZOOMS[key])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            pointer = QPointF(event.pos())
            found = self.describe(pointer)
            QToolTip.showText(event.globalPos(), tooltip(f"{found}\n\n{self.hint}".strip()), self)
            return True
        return super().event(event)
