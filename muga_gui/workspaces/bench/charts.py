"""Plots of what the trials measured, for one operator or two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from engine.bench import Chart, Cloud
from engine.bench.measurements import on_shared_bins
from engine.bench.tallies.variation import CLOUD_CHILDREN
from engine.problems.landscape import variable_name
from muga_gui import theme
from muga_gui.widgets.genes import averaged
from muga_gui.widgets.plot import Plot, pen
from muga_gui.widgets.text import tooltip

_MOST_BARS = 130
_MOST_PAIRS = 16
_MOST_POINTS = 600
_MOST_NAMES = 16
_MOST_PARENTS = 300


def _ink_of(reference: str) -> str:
    return theme.colours.faint if reference == "share of copies" else theme.colours.text


class ChartPlot(Plot):
    def __init__(self) -> None:
        super().__init__("")
        self.view.setMouseEnabled(False, False)

    def show_charts(self, charts: Sequence[Chart | None]) -> None:
        """A chart for each side, or None where that operator has none."""
        sides = [side for side, chart in enumerate(charts) if chart is not None]
        present = on_shared_bins(list(filter(None, charts)))
        first, colours = present[0], theme.colours
        self.view.clear()
        self.set_titles(first.title, first.x_label, first.y_label)
        self.canvas.setAccessibleName(first.title)
        self.setToolTip(tooltip(first.help))
        drawn = [(side, chart) for side, chart in zip(sides, present, strict=True) if len(chart.x)]
        most = _MOST_BARS if len(charts) == 1 else _MOST_PAIRS
        bars = first.style == "bars" and all(len(chart.x) <= most for chart in present)
        for side, chart in drawn:
            self._draw(chart, side, len(charts), bars)
        # The figures above the plots say which colour is which operator.
        labels = {label: None for chart in present for label in chart.references}
        legend = [(label, _ink_of(label), False) for label in labels]
        if legend and len(charts) == 1:
            legend.insert(0, ("observed", colours.series[0], False))
        self.set_legend(legend)
        self._set_ranges([chart for _, chart in drawn])

    def _draw(self, chart: Chart, side: int, sides: int, bars: bool) -> None:
        colour, x = theme.colours.series[side], chart.x
        width = chart.width * 0.84 / sides
        if bars:
            x = x + (side - (sides - 1) / 2) * width
            heights = np.nan_to_num(chart.y)
            brush = theme.tint(colour, 0.8)
            self.view.addItem(
                pg.BarGraphItem(x=x, height=heights, width=width, brush=brush, pen=pg.mkPen(None))
            )
        elif chart.style == "bars" and len(x) <= _MOST_BARS:
            self._outline(chart, colour)
        else:
            self._curve(x, chart.y, pen(colour, 2 if len(x) <= _MOST_BARS else 1))
            if len(x) <= _MOST_NAMES:
                self.view.addItem(pg.ScatterPlotItem(x, chart.y, size=7, brush=colour, pen=None))
        for label, values in chart.references.items():
            ink = _ink_of(label)
            if not bars:
                self._curve(x, values, pen(ink))
                continue
            ends = np.stack((x - width * 0.5, x + width * 0.5), axis=1).ravel()
            self.view.addItem(
                pg.PlotCurveItem(ends, values.repeat(2), connect="pairs", pen=pen(ink, 2))
            )

    def _outline(self, chart: Chart, colour: str) -> None:
        """In place of bars that would be too thin to tell apart."""
        edges = np.append(chart.x, chart.x[-1] + chart.width) - chart.width / 2
        wash = QColor(colour)
        wash.setAlpha(70)
        style = {"stepMode": "center", "fillLevel": 0, "fillOutline": True, "brush": wash}
        self.view.addItem(pg.PlotCurveItem(edges, np.nan_to_num(chart.y), pen=pen(colour), **style))

    def _curve(self, x: NDArray[Any], y: NDArray[Any], stroke: object) -> None:
        points = averaged(x.astype(float), _MOST_POINTS), averaged(y, _MOST_POINTS)
        self.view.addItem(pg.PlotCurveItem(*points, pen=stroke, connect="finite", antialias=True))

    def _set_ranges(self, charts: list[Chart]) -> None:
        axis = self.axes["bottom"]
        axis.setTicks(None)
        if not charts:
            self.view.setRange(xRange=(0, 1), yRange=(0, 1))
            return
        slot = max(chart.width for chart in charts)
        low, high = min(chart.x[0] for chart in charts), max(chart.x[-1] for chart in charts)
        margin = max(0.6 * slot, (6 * slot - (high - low)) / 2 if not charts[0].ticks else 0)
        heights = [values for chart in charts for values in (chart.y, *chart.references.values())]
        top = max(np.nan_to_num(values).max() for values in heights) or 1.0
        self.view.setRange(xRange=(low - margin, high + margin), yRange=(0, top * 1.08), padding=0)
        if 0 < len(charts[0].ticks) <= _MOST_NAMES:
            axis.setTicks([list(enumerate(charts[0].ticks))])
        elif slot == 1 and high - low <= 8:
            axis.setTicks([[(x, f"{x:.10g}") for x in np.arange(low, high + 1).tolist()]])


class CloudPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Offspring on the landscape")
        self.setToolTip(
            tooltip(
                "Children that changed, and their parents as rings. The ground is the slice "
                "through the first parent, and stronger shades are fitter. Scroll to zoom."
            )
        )

    def show_clouds(self, clouds: Sequence[Cloud]) -> None:
        colours, first = theme.colours, clouds[0]
        flat = len(first.lower) == 1
        self.view.clear()
        self.set_titles(self.title, variable_name(0), "fitness" if flat else variable_name(1))
        if first.ground is not None and flat:
            x = np.linspace(first.lower[0], first.upper[0], len(first.ground))
            self.view.addItem(
                pg.PlotCurveItem(x, first.ground, pen=pen(colours.faint), connect="finite")
            )
        elif first.ground is not None:
            self._draw_ground(first, first.ground)
        for side, cloud in enumerate(clouds):
            ink = QColor(colours.series[side])
            ink.setAlpha(170)
            points = cloud.children[: CLOUD_CHILDREN // len(clouds)]
            self.view.addItem(pg.ScatterPlotItem(pos=points, size=3, brush=ink, pen=None))
        rings = first.parents[:_MOST_PARENTS]
        self.view.addItem(
            pg.ScatterPlotItem(pos=rings, size=9, brush=colours.surface, pen=pen(colours.text, 2))
        )
        self.view.setXRange(first.lower[0], first.upper[0], padding=0.02)
        if flat:
            self.view.enableAutoRange(y=True)
        else:
            self.view.setYRange(first.lower[1], first.upper[1], padding=0.02)

    def _draw_ground(self, cloud: Cloud, ground: NDArray[np.float64]) -> None:
        """Shaded by rank, so that a few extreme values do not wash the rest out."""
        scores = np.nan_to_num(ground if cloud.goal == "max" else -ground, nan=-np.inf)
        ranks = np.unique(scores, return_inverse=True)[1].reshape(ground.shape)
        ends = [theme.colours.surface, theme.tint(theme.colours.one, 0.38)]
        image = pg.ImageItem(ranks / max(1, ranks.max()), levels=(0, 1), axisOrder="col-major")
        image.setLookupTable(pg.ColorMap([0, 1], ends).getLookupTable())
        image.setRect(QRectF(*cloud.lower, *(cloud.upper - cloud.lower)))
        self.view.addItem(image)
