"""Draws a study's figure, and says which run or setup was clicked."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal, Slot
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from engine.figures import NEUTRAL, Axis, Box, Dots, Figure, Line, heat_colours
from muga_gui import theme
from muga_gui.widgets.plot import Plot, pen
from muga_gui.widgets.text import tooltip

_REACH_PIXELS = 7
_MOST_TEXTS = 150
_ROWS_IN_VIEW = 10
_MOST_JOINED_POINTS = 500  # a wide pen draws a longer path quickly only as separate segments


def _colour(series: int, alpha: int = 255) -> QColor:
    palette = theme.colours.series
    colour = QColor(theme.colours.muted if series == NEUTRAL else palette[series % len(palette)])
    colour.setAlpha(alpha)
    return colour


class FigureView(Plot):
    run_clicked = Signal(int, int)
    """With the cell's index and the run's number."""
    cell_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("")
        self.figure = Figure("", "")
        self._zoomed = False
        self.add_axis("top")
        self.canvas.setAccessibleName("The study's figure")
        self.canvas.viewport().installEventFilter(self)
        self.canvas.scene().sigMouseClicked.connect(self._click)
        self.view.sigRangeChangedManually.connect(self._note_zoom)
        self.restyle()

    def show_figure(self, figure: Figure) -> None:
        """More runs in the same figure leave the user's zoom alone."""
        old, self.figure = self.figure, figure
        if (old.title, old.x.label, old.x.log) != (figure.title, figure.x.label, figure.x.log):
            self._zoomed = False
        self.restyle()

    def fit(self) -> None:
        x, y = (axis.scaled([axis.low, axis.high]) for axis in (self.figure.x, self.figure.y))
        self.view.setRange(xRange=tuple(x), yRange=tuple(y), padding=0)
        self._zoomed = False

    def restyle(self) -> None:
        figure = self.figure
        self.view.clear()
        self.view.invertY(bool(figure.y.names))
        self.set_titles(figure.title, figure.x.label, figure.y.label)
        self.set_legend(
            (it.label, _colour(it.series), it.dashed) for it in figure.lines if it.label
        )
        self._mark("bottom", figure.x)
        self._mark("left", figure.y)
        self._repeat_axis_on_top(len(figure.y.names) > _ROWS_IN_VIEW and not figure.x.names)
        rows = len(figure.y.names) + 4  # with the room that the other axis takes
        self.canvas.setMinimumHeight(rows * self.fontMetrics().height())
        if figure.boxes:
            self._add_boxes()
        for line in figure.lines:
            self._add_line(line)
        size = 7 if len(figure.dots) < 8 else 4
        for dots in figure.dots:
            brush = _colour(dots.series, 150)
            x = figure.x.scaled(dots.x)
            self.view.addItem(pg.ScatterPlotItem(x, dots.y, size=size, pen=None, brush=brush))
        if not self._zoomed:
            self.fit()

    def pixel_of(self, x: float, y: float) -> QPoint:
        """Where a point of the data lies on the canvas."""
        inside = QPointF(self.figure.x.scaled([x])[0], y)
        point: QPoint = self.canvas.mapFromScene(self.view.mapViewToScene(inside))
        return point

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return False
        where = self.canvas.mapToScene(event.pos())
        if found := self._dot_at(where):
            text = f"{found[0].tips[found[1]]}\nClick to open this run in the debugger."
        else:
            text = f"{box.tip}\nClick to list its runs." if (box := self._box_at(where)) else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _mark(self, side: str, axis: Axis) -> None:
        ticks = [(axis.scaled([value])[0], text[:60]) for value, text in axis.ticks(7)]
        # pyqtgraph leaves out the labels of a second level that would overlap, never the first's.
        levels = [[], ticks] if len(ticks) > 12 and side == "bottom" else [ticks]
        self.axes[side].setTicks(levels if axis.log or axis.names else None)
        self.axes[side].setVisible(not self.figure.empty)

    def _repeat_axis_on_top(self, wanted: bool) -> None:
        """A tall figure scrolls, and its lower axis starts out of sight."""
        self._mark("top", self.figure.x)
        self.axes["top"].setVisible(wanted)

    def _add_line(self, line: Line) -> None:
        x = self.figure.x.scaled(line.x)
        if line.band:
            around = np.append(x, x[::-1]), np.append(line.band[0], line.band[1][::-1])
            band = QGraphicsPathItem(pg.arrayToQPath(*around))
            band.setPen(Qt.PenStyle.NoPen)
            band.setBrush(_colour(line.series, 46))
            self.view.addItem(band)
        stroke = pen(_colour(line.series), 1 if line.dashed else 2, line.dashed)
        curve = pg.PlotCurveItem(x, line.y, pen=stroke, antialias=True)
        curve.setSegmentedLineMode("on" if len(x) > _MOST_JOINED_POINTS else "off")
        self.view.addItem(curve)
        if len(x) == 1:
            self.view.addItem(pg.ScatterPlotItem(x, line.y, pen=None, brush=_colour(line.series)))

    def _add_boxes(self) -> None:
        boxes, scaled = self.figure.boxes, self.figure.x.scaled
        grounds = [None if box.heat is None else heat_colours(box.heat) for box in boxes]
        pairs = list(zip(boxes, grounds, strict=True))
        bars = pg.BarGraphItem(
            x0=scaled([box.left for box in boxes]),
            x1=scaled([box.right for box in boxes]),
            y0=np.array([box.bottom for box in boxes]),
            y1=np.array([box.top for box in boxes]),
            brushes=[QColor(heat[0]) if heat else _colour(box.series, 50) for box, heat in pairs],
            pens=[pen(theme.colours.surface if box.text else _colour(box.series)) for box in boxes],
        )
        self.view.addItem(bars)
        for box, heat in pairs if len(pairs) <= _MOST_TEXTS else ():
            if box.text:
                text = pg.TextItem(
                    box.text, heat[1] if heat else theme.colours.muted, anchor=(0.5, 0.5)
                )
                text.setPos((box.left + box.right) / 2, (box.bottom + box.top) / 2)
                self.view.addItem(text)

    def _dot_at(self, where: QPointF) -> tuple[Dots, int] | None:
        point, (width, height) = self.view.mapSceneToView(where), self.view.viewPixelSize()
        nearest, least = None, float(_REACH_PIXELS)
        for dots in self.figure.dots:
            across = (self.figure.x.scaled(dots.x) - point.x()) / width
            distances = np.hypot(across, (dots.y - point.y()) / height)
            if distances.min() <= least:
                nearest, least = (dots, int(distances.argmin())), distances.min()
        return nearest

    def _box_at(self, where: QPointF) -> Box | None:
        point = self.view.mapSceneToView(where)
        for box in self.figure.boxes:
            left, right = self.figure.x.scaled([box.left, box.right])
            if left <= point.x() <= right and box.bottom <= point.y() <= box.top:
                return box
        return None

    @Slot(object)
    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if event.double():
            self.fit()
        elif found := self._dot_at(event.scenePos()):
            self.run_clicked.emit(found[0].cell, int(found[0].runs[found[1]]))
        elif (box := self._box_at(event.scenePos())) and box.cell is not None:
            self.cell_clicked.emit(box.cell)

    @Slot(object)
    def _note_zoom(self, _axes: object) -> None:
        self._zoomed = True
