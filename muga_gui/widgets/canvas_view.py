"""Shows a `Canvas`: the picture of a problem, or of an operator's inner step."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QPen

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import MEANINGS, Canvas, Colour, Dots, Heat, Label, Outline
from muga_gui.style import theme
from muga_gui.widgets.plane import Plane, lines, polygon
from muga_gui.widgets.shading import legible_on, shaded_image
from muga_gui.widgets.text import write_caption

_TEXT_SCALES = 0.6, 1.7
"""How far a text may shrink and grow to suit its room."""
_SMOOTHED_POINTS = 4000  # Antialiasing more lines than this is too slow for a live picture.


def colour_of(colour: Colour) -> str:
    if isinstance(colour, str):
        return getattr(theme.colours, colour) if colour in MEANINGS else colour
    return theme.colours.series[colour % len(theme.colours.series)]


class CanvasView(Plane):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()

    def show_canvas(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.update()

    def describe(self, pointer: QPointF) -> str:
        for shape in reversed(self.canvas.shapes):
            if isinstance(shape, Outline) and shape.tip:
                outline = polygon(self.pixels(shape.points))
                if outline.containsPoint(pointer, Qt.FillRule.OddEvenFill):
                    return shape.tip
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, QRectF(self.rect()).adjusted(8, 6, -8, -4))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        canvas = self.canvas
        if canvas.heading:
            write_caption(painter, area, [canvas.heading], below=False)
        low, high = canvas.extent()
        if canvas.axis_names:
            self.frame(painter, area, *self.in_view(low, high), canvas.axis_names)
        elif canvas.keeps_proportions:
            self.fit(area, low, high)
        else:
            self.plot, (self.low, self.high) = area, self.in_view(low, high)
        painter.setClipRect(self.plot if canvas.axis_names else area.adjusted(-8, -2, 8, 4))
        counts = [len(shape.points) for shape in canvas.shapes]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, sum(counts) < 4 * _SMOOTHED_POINTS)
        everything = np.vstack([np.empty((0, 2)), *(shape.points for shape in canvas.shapes)])
        places = np.split(self.pixels(everything).clip(-1e6, 1e6), np.cumsum(counts))
        for shape, pixels in zip(canvas.shapes, places, strict=False):
            if isinstance(shape, Outline):
                self._outline(painter, shape, pixels)
            elif isinstance(shape, Dots):
                self._dots(painter, shape, pixels[np.isfinite(pixels).all(axis=1)])
            elif isinstance(shape, Label):
                self._label(painter, shape, QPointF(*pixels[0]))
            else:
                self._heat(painter, shape, pixels)

    def _outline(self, painter: QPainter, shape: Outline, pixels: FloatMatrix) -> None:
        ink = colour_of(shape.colour)
        style = Qt.PenStyle.DashLine if shape.dashed else Qt.PenStyle.SolidLine
        pen = QPen(QColor(ink), shape.width * theme.line_scale, style, Qt.PenCapStyle.RoundCap)
        if shape.fill:
            # A thin edge in the colour of the ground keeps neighbouring shapes apart.
            painter.setPen(pen if shape.width else QPen(QColor(theme.colours.surface), 1))
            painter.setBrush(theme.tint(ink, shape.fill))
            painter.drawPolygon(polygon(pixels))
            return
        legs = np.hstack((pixels[:-1], pixels[1:]))
        whole = legs[np.isfinite(legs).all(axis=1)]
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if shape.dashed and len(whole) == len(legs):  # Dashes would start afresh on each leg.
            painter.drawPolyline(polygon(pixels))
        else:
            painter.drawLines(lines(whole))
        if shape.arrow and len(whole) and (along := whole[-1, 2:] - whole[-1, :2]).any():
            along *= (5 + 2 * pen.widthF()) / np.hypot(*along)
            tip, aside = whole[-1, 2:], 0.45 * np.array([along[1], -along[0]])
            painter.setPen(QPen(pen.color(), 1))
            painter.setBrush(pen.color())
            painter.drawPolygon(polygon(np.array([tip, tip - along + aside, tip - along - aside])))

    def _dots(self, painter: QPainter, shape: Dots, pixels: FloatMatrix) -> None:
        size, dots = shape.size * self.fontMetrics().height(), polygon(pixels)
        painter.setPen(QPen(QColor(colour_of(shape.colour)), size, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(dots)
        if shape.hollow:
            hole = max(0.4 * size, size - 3.5 * theme.line_scale)
            painter.setPen(QPen(QColor(theme.colours.surface), hole, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(dots)

    def _label(self, painter: QPainter, shape: Label, place: QPointF) -> None:
        font = QFont(self.font())
        font.setBold(shape.bold)
        size = QFontMetricsF(font).size(0, shape.text)
        if shape.room:
            room = np.multiply(shape.room, (self.plot.width(), self.plot.height()))
            width, height = room / (self.high - self.low)
            scale = 0.86 * min(width / max(size.width(), 1), height / size.height())
            if not scale >= _TEXT_SCALES[0]:
                return
            font.setPointSizeF(font.pointSizeF() * min(scale, _TEXT_SCALES[1]))
            size = QFontMetricsF(font).size(0, shape.text)
        ink = QColor(colour_of(shape.colour))
        if shape.on and shape.on.fill:
            ink = legible_on(theme.tint(colour_of(shape.on.colour), shape.on.fill))
        share = {"left": 0.0, "centre": 0.5, "right": 1.0}[shape.align]
        box = QRectF(place - QPointF(share * size.width(), size.height() / 2), size)
        painter.setFont(font)
        painter.setPen(ink)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, shape.text)

    def _heat(self, painter: QPainter, shape: Heat, pixels: FloatMatrix) -> None:
        image = shaded_image(shape.values[::-1], theme.colours.surface, colour_of(shape.colour))
        painter.drawImage(QRectF(QPointF(*pixels[0]), QPointF(*pixels[1])).normalized(), image)
