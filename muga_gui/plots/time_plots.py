"""Charts of a population over the generations: takeover, alleles, a schema and the children."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal, Slot
from PySide6.QtGui import QColor, QCursor
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.debugging.over_time import OUTCOMES, Outcomes, Survey, Takeover
from engine.playback.inheritance import inherits_by_position
from engine.simulation.schema import Schema
from muga_gui.plots.plot import Plot, pen
from muga_gui.style import theme
from muga_gui.widgets.text import counted, number, tooltip


def _area_under(generations: Ints, heights: Floats, colour: str | QColor) -> QGraphicsPathItem:
    """Use Qt's own item, since it paints many times faster than pyqtgraph's filled curve."""
    across = np.concatenate((generations[:1], generations, generations[-1:]))
    area = QGraphicsPathItem(pg.arrayToQPath(across, np.pad(heights, 1)))
    area.setBrush(QColor(colour))
    area.setPen(pen(colour))
    return area


class TimePlot(Plot):
    """A plot against generations, with a line at the one that the window shows."""

    zoomed = Signal(float, float)
    zoom_undone = Signal()
    generation_clicked = Signal(object)

    def __init__(self, title: str, y_label: str) -> None:
        super().__init__(title, "generation", y_label)
        self.drawn: list[Any] = []
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(100)
        self.view.addItem(self.cursor_line, ignoreBounds=True)
        self.axes["bottom"].least_step = 1
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(xMin=0, minXRange=2)
        self.view.sigRangeChangedManually.connect(self._emit_zoom)
        self.canvas.scene().sigMouseClicked.connect(self._emit_click)

    def clear(self) -> None:
        self._draw([], 1)

    def _draw(self, items: Sequence[Any], top: float, bottom: float = 0) -> None:
        for item in self.drawn:
            self.view.removeItem(item)
        self.drawn = list(items)
        for item in items:
            self.view.addItem(item, ignoreBounds=True)
        self.view.setYRange(bottom, top, padding=0)
        self.cursor_line.setPen(pen(theme.colours.text))

    def _stack(self, generations: Ints, lines: FloatMatrix, fills: Sequence[str | QColor]) -> None:
        tops = lines.cumsum(axis=0)
        bands = [
            _area_under(generations, top, colour) for top, colour in zip(tops, fills, strict=True)
        ]
        self._draw(bands[::-1], max(1.0, float(tops.max(initial=0))))

    def _point_at(self, position: QPointF) -> QPointF | None:
        inside = self.view.sceneBoundingRect().contains(position)
        return QPointF(self.view.mapSceneToView(position)) if inside else None

    @Slot(object)
    def _emit_zoom(self, _axes: object) -> None:
        self.zoomed.emit(*self.view.viewRange()[0])

    @Slot(object)
    def _emit_click(self, event: Any) -> None:
        if event.double() or event.button() == Qt.MouseButton.RightButton:
            self.zoom_undone.emit()
        elif (point := self._point_at(event.scenePos())) is not None:
            self.generation_clicked.emit(round(point.x()))


class TakeoverPlot(TimePlot):
    def __init__(self) -> None:
        super().__init__("Takeover", "copies")
        self._shown: tuple[Survey, Takeover] | None = None
        self.canvas.scene().sigMouseMoved.connect(self._describe_band)

    def clear(self) -> None:
        self._shown = None
        super().clear()

    def show_takeover(self, found: Survey, takeover: Takeover) -> None:
        self._shown, colours = (found, takeover), theme.colours
        fills = list(islice(cycle(colours.series[:7]), len(takeover.genes)))
        self._stack(found.generations, takeover.copies, [*fills, colours.zero])
        named = f"the {counted(len(fills), 'commonest genotype')}"
        self.set_legend([(named, fills[0], False), ("all others", colours.border, False)])

    @Slot(object)
    def _describe_band(self, position: QPointF) -> None:
        point, text = self._point_at(position), ""
        if point is not None and self._shown:
            found, takeover = self._shown
            sample = int(abs(found.generations - point.x()).argmin())
            band = int(takeover.copies[:, sample].cumsum().searchsorted(point.y()))
            if band < len(takeover.genes):
                value = takeover.fitness[band]
                fitness = "" if np.isnan(value) else f"fitness {number(value)}, "
                text = (
                    f"{found.encoding.text(takeover.genes[band])[:200]}\n"
                    f"{fitness}"
                    f"{counted(takeover.copies[band, sample], 'copy', 'copies')} "
                    f"in generation {found.generations[sample]:,}"
                )
        QToolTip.showText(QCursor.pos(), tooltip(text), self.canvas)


class AllelePlot(TimePlot):
    def __init__(self) -> None:
        super().__init__("Allele frequency", "position")

    def show_alleles(self, found: Survey, alleles: FloatMatrix) -> None:
        generations, encoding, colours = found.generations, found.encoding, theme.colours
        ramp = pg.ColorMap([0, 1], [QColor(colours.zero), QColor(colours.one)]).getLookupTable()
        # Samples need not be evenly spread, and the columns of an image are.
        first, last = generations[[0, -1]].tolist()
        even = np.linspace(first, last, min(last - first + 1, 4 * len(generations)))
        nearest = np.interp(even, generations, np.arange(len(generations))).round().astype(int)
        image = pg.ImageItem(alleles[nearest], levels=(0, 1), lut=ramp)
        half = max(1, (last - first) / max(1, len(even) - 1)) / 2
        image.setRect(QRectF(first - half, 0, last - first + 2 * half, encoding.length))
        self._draw([image], encoding.length)
        along = "position" if inherits_by_position(encoding) else encoding.gene_noun
        self.set_titles(encoding.alleles_label, "generation", along)
        self.set_legend([("0", colours.zero, False), ("1", colours.one, False)])


class SchemaPlot(TimePlot):
    def __init__(self) -> None:
        super().__init__("Schema", "share")

    def show_schema(self, found: Survey | None, schema: Schema | None) -> None:
        """Draw the count under the schema theorem's bound or, where there is none, the share."""
        colours = theme.colours
        if not (found and schema):
            self.clear()
            self.set_titles("Schema", "generation", "share")
            self.set_legend([("type one below", colours.accent, False)])
            return
        bounds, generations = found.bounds(schema), found.generations
        has_bound = bool(np.isfinite(bounds).any())
        measure = schema.count if has_bound else schema.share
        observed = np.array([measure(rows) for rows in found.populations])
        curves = [pg.PlotCurveItem(generations, observed, pen=pen(colours.accent, 2))]
        legend, top = [("observed", colours.accent, False)], 1.0
        if has_bound:
            dashes = pen(colours.series[1], 2, dashed=True)
            curves.append(pg.PlotCurveItem(generations + 1, bounds, pen=dashes, connect="finite"))
            legend.append(("lower bound", colours.series[1], True))
            top = max(1.0, observed.max(), np.nanmax(bounds))
        title = f"Order {schema.order:,}, defining length {schema.defining_length:,}"
        self.set_titles(title, "generation", "individuals" if has_bound else "share")
        self.set_legend(legend)
        self._draw(curves, 1.02 * top)


class DeclaredPlot(TimePlot):
    def __init__(self) -> None:
        super().__init__("State and columns", "value")

    def show_values(self, generations: Ints, values: Floats) -> None:
        """Samples that have no value leave a gap in the curve."""
        known = values[np.isfinite(values)]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        margin = (high - low) / 20 or 1
        line = pen(theme.colours.accent, 2)
        curve = pg.PlotCurveItem(generations, values, pen=line, connect="finite")
        self._draw([curve], high + margin, low - margin)


class OutcomePlot(TimePlot):
    def __init__(self) -> None:
        super().__init__("Children", "share")

    def show_outcomes(self, outcomes: Outcomes | None, maker: str, has_objectives: bool) -> None:
        """With several objectives, a child that is neither better nor worse is a trade-off."""
        names = ["trade-off" if has_objectives and name == "equal" else name for name in OUTCOMES]
        colours = theme.colours
        if outcomes is None or not outcomes.counts[maker].any():
            self.clear()
            self.set_legend([("none in these samples", colours.faint, False)] if outcomes else [])
            return
        counts = outcomes.counts[maker]
        totals = counts.sum(axis=0)
        fills = (
            colours.good,
            colours.series[4],
            theme.tint(colours.bad, 0.55).name(),
            colours.border,
        )
        bred = totals > 0
        self._stack(outcomes.generations[bred], counts[:, bred] / totals[bred], fills)
        shares = 100 * counts.sum(axis=1) / totals.sum()
        self.set_legend(
            (f"{name} {share:.{0 if share >= 10 else 1}f}%", colour, False)
            for name, share, colour in zip(names, shares, fills, strict=True)
        )
