"""Curves that are redrawn many times a second."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from engine.compiler.structs import Floats
from muga_gui.plots.plot import pen

_DOT = 7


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
        self._lines: list[tuple[QPolygonF, QPen, bool]] = []
        self._bounds = QRectF()

    def clear(self) -> None:
        self._lines = []
        self.update()

    def add(
        self, x: Floats, y: Floats, colour: str | QColor, bold: bool = False, dashed: bool = False
    ) -> None:
        """Add a curve over the earlier ones. Points without a finite value are left out."""
        known = np.isfinite(y)
        if not known.all():
            x, y = x[known], y[known]
        if len(x):
            line = pg.functions.create_qpolygonf(len(x))
            points = pg.functions.ndarray_from_qpolygonf(line)
            points[:, 0], points[:, 1] = x, y
            self._lines.append((line, pen(colour, dashed=dashed), bold))

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self.getViewBox().viewRect()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        # The engine's device, unlike the painter's, is the picture while a plot is being exported.
        transform, engine = painter.transform(), painter.paintEngine()
        ratio = engine.paintDevice().devicePixelRatioF()
        for line, hairline, bold in self._lines:
            if line.size() == 1:  # generation 0 is a dot
                painter.setTransform(transform)
                painter.setPen(pen(hairline.color(), _DOT * ratio))
                painter.drawPoint(line.first())
                continue
            if engine.type() == QPaintEngine.Type.SVG:
                stroke = QPen(hairline)
                stroke.setWidthF(1 + bold)
                painter.setTransform(QTransform())  # many readers would scale the stroke too
                painter.setPen(stroke)
                painter.drawPath(transform.map(_clipped(line, self._bounds)))
                continue
            painter.setPen(hairline)
            # Hairlines side by side are many times quicker than one wide stroke.
            pixels = round((1 + bold) * ratio)
            for step in range(pixels):
                for right, down in {(step, 0), (0, step)}:
                    shift = QTransform.fromTranslate(right / ratio, down / ratio)
                    painter.setTransform(transform * shift)
                    painter.drawPolyline(line)
