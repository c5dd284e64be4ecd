"""Shows a `Canvas`: the picture of a problem, or of an operator's inner step."""

import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import MEANINGS, Canvas, Colour, Dots, Heat, Label, Outline, Shape
from muga_gui.style import theme
from muga_gui.widgets.plane import Plane, enlargement, is_thumbnail, lines, polygon
from muga_gui.widgets.shading import legible_on, shaded_image
from muga_gui.widgets.text import two_lines, write_caption

_TEXT_SCALES = 0.6, 1.7
"""How far a text may shrink and grow to suit its room."""
_SMOOTHED_POINTS = 4000  # Antialiasing more lines than this is too slow for a live picture.
_QUICK_SHAPES, _QUICK_POINTS = 600, 20_000  # A larger canvas is painted in several turns.
_POINTS_A_STEP = 300
_TURN_SECONDS = 0.02
_GOLDEN_TURN = 0.381966


def colour_of(colour: Colour) -> str:
    """Numbers beyond the theme's own series get hues far apart, in turn darker and lighter."""
    colours = theme.colours
    if isinstance(colour, str):
        return getattr(colours, colour) if colour in MEANINGS else colour
    if 0 <= colour < len(colours.series):
        return colours.series[colour]
    lightness = (0.3, 0.74, 0.48)[colour % 3] + 0.08 * (colours is theme.DARK)
    return QColor.fromHslF((0.05 + colour * _GOLDEN_TURN) % 1, 0.68, lightness).name()


class AdaptiveCanvas(Canvas):
    """A picture that may offer a simpler form of itself, for a view with little room."""

    for_room: Callable[[float, float], Canvas | None] | None = None
    """It takes the view's width and height in lines of text, and returns None if all fits."""


class ShapePlane(Plane):
    """A plane on which a canvas's shapes can be painted."""

    def paint_shapes(self, painter: QPainter, shapes: Sequence[Shape]) -> Iterator[None]:
        """Paint the shapes, and yield whenever the work could be interrupted."""
        counts = [len(shape.points) for shape in shapes]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, sum(counts) < 4 * _SMOOTHED_POINTS)
        everything = np.vstack([np.empty((0, 2)), *(shape.points for shape in shapes)])
        places = self.pixels(everything).clip(-1e6, 1e6)
        for shape, end in zip(shapes, np.cumsum(counts).tolist(), strict=True):
            pixels = places[end - len(shape.points) : end]
            if isinstance(shape, Outline):
                yield from self._outline(painter, shape, pixels)
            elif isinstance(shape, Dots):
                for some in _pieces(pixels[np.isfinite(pixels).all(axis=1)]):
                    self._dots(painter, shape, some)
                    yield
            elif isinstance(shape, Label) and np.isfinite(pixels).all() and len(pixels):
                self._label(painter, shape, QPointF(*pixels[0]))
            elif isinstance(shape, Heat):
                self._heat(painter, shape, pixels)
            yield

    def _outline(self, painter: QPainter, shape: Outline, pixels: FloatMatrix) -> Iterator[None]:
        ink = colour_of(shape.colour)
        style = Qt.PenStyle.DashLine if shape.dashed else Qt.PenStyle.SolidLine
        width = shape.width * max(theme.line_scale, enlargement(self))
        pen = QPen(QColor(ink), width, style, Qt.PenCapStyle.RoundCap)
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
            for some in _pieces(whole):
                painter.drawLines(lines(some))
                yield
        if shape.arrow and len(whole) and (along := whole[-1, 2:] - whole[-1, :2]).any():
            along *= (5 + 2 * pen.widthF()) / np.hypot(*along)
            tip, aside = whole[-1, 2:], 0.45 * np.array([along[1], -along[0]])
            painter.setPen(QPen(pen.color(), 1))
            painter.setBrush(pen.color())
            painter.drawPolygon(polygon(np.array([tip, tip - along + aside, tip - along - aside])))

    def _dots(self, painter: QPainter, shape: Dots, pixels: FloatMatrix) -> None:
        size, dots = shape.size * self.fontMetrics().height() * enlargement(self), polygon(pixels)
        painter.setPen(QPen(QColor(colour_of(shape.colour)), size, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(dots)
        if shape.hollow:
            hole = max(0.4 * size, size - 3.5 * theme.line_scale)
            painter.setPen(QPen(QColor(theme.colours.surface), hole, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(dots)

    def _label(self, painter: QPainter, shape: Label, place: QPointF) -> None:
        if is_thumbnail(self) and not shape.room:
            return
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


class CanvasView(ShapePlane):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.message = ""
        """An error to show in the place of the canvas."""
        self._is_exported = False
        self._image, self._painted = QImage(), object()
        """A large canvas as it was last painted in full, and what that painting was of."""
        self._painting: Iterator[None] | None = None
        self._turns = QTimer(self, interval=1)
        self._turns.timeout.connect(self._take_turn)

    def show_canvas(self, canvas: Canvas, message: str = "") -> None:
        self.canvas, self.message = canvas, message
        self.update()

    def pose(self, exported: QWidget | None) -> None:
        self._is_exported = exported is not None

    def canvas_for(self, area: QRectF) -> Canvas:
        """The canvas, or its simpler form if that suits the area. Zooming shows the whole."""
        canvas, line = self.canvas, self.fontMetrics().height()
        is_plain = self._zoom > 1 or is_thumbnail(self)
        if is_plain or not (isinstance(canvas, AdaptiveCanvas) and canvas.for_room):
            return canvas
        return canvas.for_room(area.width() / line, area.height() / line) or canvas

    def describe(self, pointer: QPointF) -> str:
        for shape in reversed(self.canvas_for(self._area()).shapes):
            if isinstance(shape, Outline) and shape.tip:
                outline = polygon(self.pixels(shape.points))
                if outline.containsPoint(pointer, Qt.FillRule.OddEvenFill):
                    return shape.tip
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas = self.canvas
        is_quick = len(canvas.shapes) <= _QUICK_SHAPES and canvas.point_count <= _QUICK_POINTS
        with QPainter(self) as painter:
            if self.message:
                painter.setPen(QColor(theme.colours.bad))
                painter.drawText(self._area(), Qt.TextFlag.TextWordWrap, self.message)
            elif is_quick or self._is_exported:
                self.paint(painter, self._area())
            else:
                self._start_painting()
                painter.drawImage(self.rect(), self._image)

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(8, 6, -8, -4)

    def _start_painting(self) -> None:
        """A painting that is under way is finished first, or a live picture might never appear."""
        view = np.array(self.in_view((0, 0), (1, 1))).tobytes()
        wanted = self.canvas, self.size(), view, theme.colours, theme.line_scale, self.font()
        if wanted != self._painted and self._painting is None:
            self._painted, self._painting = wanted, self._paint_image()
            self._turns.start()

    def _paint_image(self) -> Iterator[None]:
        ratio = self.devicePixelRatioF()
        image = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setFont(self.font())
            yield from self._steps(painter, self._area())
        self._image = image

    def _take_turn(self) -> None:
        end = time.perf_counter() + _TURN_SECONDS
        for _ in self._painting or ():
            if time.perf_counter() > end:
                return
        self._painting = None
        self._turns.stop()
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        for _ in self._steps(painter, area):
            pass

    def _steps(self, painter: QPainter, area: QRectF) -> Iterator[None]:
        """Paint the canvas, and yield whenever the work could be interrupted."""
        canvas = self.canvas_for(area)
        if canvas.heading and not is_thumbnail(self):
            for line in two_lines(painter.fontMetrics(), canvas.heading, area.width()):
                write_caption(painter, area, [line], below=False)
        low, high = canvas.extent()
        if canvas.axis_names:
            self.frame(painter, area, *self.in_view(low, high), canvas.axis_names)
        elif canvas.keeps_proportions:
            self.fit(area, low, high)
        else:
            self.plot, (self.low, self.high) = area, self.in_view(low, high)
        painter.setClipRect(self.plot if canvas.axis_names else area.adjusted(-8, -2, 8, 4))
        yield from self.paint_shapes(painter, canvas.shapes)


def _pieces(rows: FloatMatrix) -> Iterator[FloatMatrix]:
    return (rows[start : start + _POINTS_A_STEP] for start in range(0, len(rows), _POINTS_A_STEP))
