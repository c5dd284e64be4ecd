"""Curves that are redrawn many times a second."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from engine.compiler.structs import Floats
from muga_gui.plots.plot import pen
from muga_gui.style import theme

_DOT = 7
_TICK = 5


def _clipped(line: QPolygonF, box: QRectF) -> QPainterPath:
    """The parts of a line inside a box. Qt's SVG writer does not clip them itself."""
    points = pg.functions.ndarray_from_qpolygonf(line)
    starts, steps = points[:-1], np.diff(points, axis=0)
    corners = np.array([[[box.left(), box.top()]], [[box.right(), box.bottom()]]])
    with np.errstate(over="ignore"):
        crossings = np.sort((corners - starts) / np.where(steps == 0, 1e-200, steps), axis=0)
    enters = np.fmax.reduce(crossings[0], axis=1, initial=0)
    leaves = np.fmin.reduce(crossings[1], axis=1, initial=1)
    path = QPainterPath()
    for at in np.flatnonzero(enters < leaves):
        if enters[at] > 0 or path.isEmpty() or leaves[at - 1] < 1:
            path.moveTo(*(starts[at] + enters[at] * steps[at]))
        path.lineTo(*(starts[at] + leaves[at] * steps[at]))
    return path


class LiveCurves(pg.GraphicsObject):  # type: ignore[misc]
    """All the curves of a plot in one item that fills the view.

    pyqtgraph's own curve works out its bounds again for every frame, and draws wide lines slowly.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[tuple[QPolygonF, QPen]] = []
        self._marks: list[tuple[Floats, QPen, int | None]] = []
        self._bounds = QRectF()
        self.is_smooth = False
        """Whether to draw slowly and well, as for an export."""

    def clear(self) -> None:
        self._lines, self._marks = [], []
        self.update()

    def add(
        self, x: Floats, y: Floats, colour: str | QColor, bold: bool = False, dashed: bool = False
    ) -> None:
        """Add a curve over the earlier ones. It has a break wherever a value is not finite."""
        stroke = pen(colour, 1 + bold, dashed)
        edges = np.flatnonzero(np.diff(np.isfinite(y), prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            line = pg.functions.create_qpolygonf(end - start)
            points = pg.functions.ndarray_from_qpolygonf(line)
            points[:, 0], points[:, 1] = x[start:end], y[start:end]
            # A curve of one point, as at generation 0, is a large dot.
            self._lines.append((line, pen(colour, _DOT) if len(x) == 1 else stroke))

    def mark(self, x: Floats, colour: str | QColor, lane: int | None = None) -> None:
        """Add upright lines behind the curves. With a lane, they are ticks along the bottom."""
        self._marks.append((x, pen(colour), lane))

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self.getViewBox().viewRect()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        # The engine's device, unlike the painter's, is the picture while a plot is being exported.
        transform, engine = painter.transform(), painter.paintEngine()
        ratio = engine.paintDevice().devicePixelRatioF()
        is_smooth = self.is_smooth or engine.type() == QPaintEngine.Type.SVG
        painter.setTransform(QTransform())  # Many readers of SVG would scale the strokes too.
        self._paint_marks(painter, transform)
        for line, stroke in self._lines:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_smooth or line.size() == 1)
            ink = QPen(stroke)
            ink.setCosmetic(False)
            if line.size() == 1:
                ink.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(ink)
                painter.drawPoint(transform.map(line.first()))
            elif is_smooth:
                ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                painter.setPen(ink)
                painter.drawPath(transform.map(_clipped(line, self._bounds)))
            else:
                _paint_hairlines(painter, transform.map(line), stroke, ratio)

    def _paint_marks(self, painter: QPainter, transform: QTransform) -> None:
        box, tick = transform.mapRect(self._bounds), _TICK * theme.line_scale
        for places, stroke, lane in self._marks:
            bottom = box.bottom() - (lane or 0) * (tick + 1)
            top = box.top() if lane is None else bottom - tick
            pixels = np.unique((places * transform.m11() + transform.dx()).round())
            pixels = pixels[(pixels >= box.left()) & (pixels <= box.right())]
            painter.setPen(stroke)
            painter.drawLines([QLineF(x, top, x, bottom) for x in pixels.tolist()])


def _paint_hairlines(painter: QPainter, line: QPolygonF, stroke: QPen, ratio: float) -> None:
    """Hairlines side by side are many times quicker than one wide stroke."""
    hairline, pixels = QPen(stroke), round(stroke.widthF() * ratio)
    hairline.setWidthF(1)
    painter.setPen(hairline)
    for step in range(-((pixels - 1) // 2), pixels // 2 + 1):
        for right, down in {(step, 0), (0, step)}:
            painter.drawPolyline(line.translated(right / ratio, down / ratio))
