"""The children of one operator or two, on the landscape of real variables."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from engine.bench import Cloud
from engine.bench.tallies.variation import CLOUD_CHILDREN
from engine.problems.landscape import variable_name
from muga_gui.plots.plot import Plot, pen
from muga_gui.style import theme
from muga_gui.widgets.text import tooltip

_MOST_PARENTS = 300


class CloudPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Offspring on the landscape")
        self._clouds: Sequence[Cloud] = ()
        self.setToolTip(
            tooltip(
                "Children that changed, and their parents as rings. The ground is the slice "
                "through the first parent, and stronger shades are fitter. Scroll to zoom."
            )
        )

    def show_clouds(self, clouds: Sequence[Cloud]) -> None:
        self._clouds = clouds
        self.restyle()

    def restyle(self) -> None:
        clouds = self._clouds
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
