"""Draws a `Figure`, and says which run or setup of a study was clicked."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal, Slot
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from engine.figures import BASELINE, NEUTRAL, REFERENCE, Axis, Box, Dots, Figure, Line, heat_colours
from muga_gui import theme
from muga_gui.widgets.plot import Plot, pen
from muga_gui.widgets.text import tooltip

_REACH_PIXELS = 7
_MOST_TEXTS = 150
_ROWS_IN_VIEW = 10
_AXIS_LINES = 4
_MOST_JOINED_POINTS = 500  # a wide pen draws a longer path quickly only as separate segments


def _colour(series: int, alpha: int = 255) -> QColor:
    colours = theme.colours
    greys = {NEUTRAL: colours.muted, BASELINE: colours.faint, REFERENCE: colours.text}
    colour = QColor(greys.get(series) or colours.series[series % len(colours.series)])
    colour.setAlpha(alpha)
    return colour


class FigureView(Plot):
    run_clicked = Signal(int, int)
    """With the cell's index and the run's number."""
    cell_clicked = Signal(int)

    def __init__(self, least_lines: int = _AXIS_LINES) -> None:
        """It is never lower than that many lines of text."""
        super().__init__("")
        self._least_lines = least_lines
        self.figure = Figure("", "")
        self._zoomed = False
        self.canvas.viewport().installEventFilter(self)
        self.canvas.scene().sigMouseClicked.connect(self._click)
        self.view.sigRangeChangedManually.connect(self._note_zoom)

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
        self._repeat_axis_on_top(len(figure.y.names) > _ROWS_IN_VIEW and not figure.x.names)
        self.set_titles(figure.title, figure.x.label, figure.y.label)
        self.canvas.setAccessibleName(figure.title)
        self.set_legend((line.label, _colour(line.series), line.dashed) for line in figure.legend)
        self._mark("bottom", figure.x)
        self._mark("left", figure.y)
        line_height = self.fontMetrics().height()
        lines = max(self._least_lines, len(figure.y.names) + _AXIS_LINES)
        self.canvas.setMinimumHeight(lines * line_height)
        self.canvas.centralLayout.setContentsMargins(0, 6, line_height, 0)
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
        elif box := self._box_at(where):
            text = box.tip if box.cell is None else f"{box.tip}\nClick to list its runs."
        else:
            return False
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _mark(self, side: str, axis: Axis) -> None:
        ticks = [(axis.scaled([value])[0], text[:60]) for value, text in axis.ticks(7)]
        # pyqtgraph leaves out the labels of a second level that would overlap, never the first's.
        levels = [[], ticks] if len(ticks) > 12 and side == "bottom" else [ticks]
        self.axes[side].setTicks(levels if axis.log or axis.names else None)
        if side != "left":  # the labels at its two ends may stand out a little
            self.axes[side].setStyle(hideOverlappingLabels=self.fontMetrics().height())
        self.axes[side].least_step = float(axis.whole)
        self.axes[side].setVisible(not self.figure.empty)

    def _repeat_axis_on_top(self, wanted: bool) -> None:
        """A tall figure scrolls, and its lower axis starts out of sight."""
        if wanted and "top" not in self.axes:
            self.add_axis("top")
        if "top" in self.axes:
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
        stroke = pen(_colour(line.series), 1 if line.dashed or line.thin else 2, line.dashed)
        curve = pg.PlotCurveItem(x, line.y, pen=stroke, connect="finite", antialias=True)
        curve.setSegmentedLineMode("on" if len(x) > _MOST_JOINED_POINTS else "off")
        self.view.addItem(curve)
        if line.dotted or len(x) == 1:
            self.view.addItem(pg.ScatterPlotItem(x, line.y, pen=None, brush=_colour(line.series)))

    def _add_boxes(self) -> None:
        """Boxes of one colour make one item, which draws them in one call."""
        boxes, colours = self.figure.boxes, theme.colours
        alike: dict[tuple[int, str], list[Box]] = {}
        for box in boxes:
            ground, ink = ("", colours.muted) if box.heat is None else heat_colours(box.heat)
            alike.setdefault((box.series, ground), []).append(box)
            if box.text and len(boxes) <= _MOST_TEXTS:
                text = pg.TextItem(box.text, ink, anchor=(0.5, 0.5))
                text.setPos((box.left + box.right) / 2, (box.bottom + box.top) / 2)
                text.setZValue(len(boxes) + 1)
                self.view.addItem(text)
        for (series, ground), members in alike.items():
            bars = pg.BarGraphItem(
                x0=self.figure.x.scaled([box.left for box in members]),
                x1=self.figure.x.scaled([box.right for box in members]),
                y0=np.array([box.bottom for box in members]),
                y1=np.array([box.top for box in members]),
                brush=QColor(ground) if ground else _colour(series, 70),
                pen=pen(colours.surface if members[0].text else _colour(series)),
            )
            self.view.addItem(bars)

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
