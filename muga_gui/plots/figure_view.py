"""Draws a `Figure`, and says which run or setup of a study was clicked."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal, Slot
from PySide6.QtGui import QColor, QHelpEvent, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from engine.charts.figures import (
    BASELINE,
    NEUTRAL,
    REFERENCE,
    Axis,
    Box,
    Dots,
    Figure,
    Line,
    heat_colours,
)
from muga_gui.plots.plot import Plot, pen
from muga_gui.style import theme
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
    """Shapes of one style make one item, since pyqtgraph's cost is by the item."""

    run_clicked = Signal(int, int)
    """It carries the cell's index and the run's number."""
    cell_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("")
        self.figure = Figure("", "")
        self._zoomed = False
        self.canvas.viewport().installEventFilter(self)
        self.canvas.scene().sigMouseClicked.connect(self._click)
        self.view.sigRangeChangedManually.connect(self._note_zoom)

    def show_figure(self, figure: Figure) -> None:
        """More runs in the same figure leave the user's zoom alone."""
        old, self.figure = self.figure, figure
        before, now = ((it.title, it.x.label, it.x.log, it.y.log) for it in (old, figure))
        if before != now:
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
        self.canvas.setMinimumHeight((len(figure.y.names) + _AXIS_LINES) * line_height)
        self.canvas.centralLayout.setContentsMargins(0, 6, line_height, 0)
        self._add_boxes()
        self._add_bands()
        self._add_lines()
        self._add_dots()
        if not self._zoomed:
            self.fit()

    def pixel_of(self, x: float, y: float) -> QPoint:
        """Where a point of the data lies on the canvas."""
        inside = QPointF(self.figure.x.scaled([x])[0], self.figure.y.scaled([y])[0])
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

    def _add_boxes(self) -> None:
        boxes, colours, axis = self.figure.boxes, theme.colours, self.figure.x
        lefts, rights = (
            axis.scaled(np.array([(box.left, box.right) for box in boxes])).reshape(-1, 2).T
        )
        outlines: defaultdict[tuple[int, str, bool], QPainterPath] = defaultdict(QPainterPath)
        texts = []
        for box, left, right in zip(boxes, lefts.tolist(), rights.tolist(), strict=True):
            ground, ink = ("", colours.muted) if box.heat is None else heat_colours(box.heat)
            area = QRectF(left, box.bottom, right - left, box.top - box.bottom)
            outlines[box.series, ground, bool(box.text)].addRect(area)
            if box.text and len(boxes) <= _MOST_TEXTS:
                texts.append(pg.TextItem(box.text, ink, anchor=(0.5, 0.5)))
                texts[-1].setPos(area.center())
        for (series, ground, is_tile), outline in outlines.items():
            edge = pen(colours.surface if is_tile else _colour(series))
            self._add_area(outline, QColor(ground) if ground else _colour(series, 70), edge)
        for text in texts:
            self.view.addItem(text)

    def _add_bands(self) -> None:
        for line in self.figure.lines:
            if line.band:
                x, (low, high) = self.figure.x.scaled(line.x), map(self.figure.y.scaled, line.band)
                around = pg.arrayToQPath(np.append(x, x[::-1]), np.append(low, high[::-1]))
                self._add_area(around, _colour(line.series, 46), QPen(Qt.PenStyle.NoPen))

    def _add_area(self, outline: QPainterPath, colour: QColor, edge: QPen) -> None:
        area = QGraphicsPathItem(outline)
        area.setBrush(colour)
        area.setPen(edge)
        self.view.addItem(area)

    def _add_lines(self) -> None:
        alike = defaultdict(list)
        for line in self.figure.lines:
            alike[line.series, line.dashed, line.thin].append(line)
        # A reference, such as a median, lies on top of the colours.
        for series, dashed, thin in sorted(alike, key=lambda style: style[0] == REFERENCE):
            lines = alike[series, dashed, thin]
            x = np.concatenate([np.append(self.figure.x.scaled(line.x), np.nan) for line in lines])
            y = np.concatenate([np.append(self.figure.y.scaled(line.y), np.nan) for line in lines])
            stroke = pen(_colour(series), 1 if dashed or thin else 2, dashed)
            curve = pg.PlotCurveItem(x, y, pen=stroke, connect="finite", antialias=True)
            curve.setSegmentedLineMode("on" if len(x) > _MOST_JOINED_POINTS else "off")
            self.view.addItem(curve)

    def _add_dots(self) -> None:
        figure = self.figure
        alike: defaultdict[tuple[int, int], list[Line | Dots]] = defaultdict(list)
        for line in figure.lines:
            if line.dotted or len(line.x) == 1:
                alike[line.series, 255].append(line)
        for dots in figure.dots:
            alike[dots.series, 150].append(dots)
        size = 7 if len(figure.dots) < 8 else 4
        for (series, alpha), shapes in alike.items():
            x = figure.x.scaled(np.concatenate([shape.x for shape in shapes]))
            y = figure.y.scaled(np.concatenate([shape.y for shape in shapes]))
            brush = _colour(series, alpha)
            self.view.addItem(pg.ScatterPlotItem(x, y, size=size, pen=None, brush=brush))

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
