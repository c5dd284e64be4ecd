"""The children of one operator or two, on the landscape of real variables."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from engine.bench import Cloud
from engine.bench.tallies.variation import CLOUD_CHILDREN
from engine.charts.figures import BASELINE, Axis, Figure, Line
from engine.problems.landscape import variable_name
from muga_gui.plots.figure_view import FigureView
from muga_gui.plots.plot import pen
from muga_gui.style import theme

_MOST_PARENTS = 300
_TITLE = "Offspring on the landscape"
_CAPTION = (
    "The dots are children that changed, and the rings are their parents. The ground is the slice "
    "through the first parent, and stronger shades are fitter. Scroll to zoom."
)


class CloudPlot(FigureView):
    _clouds: Sequence[Cloud] = ()

    def show_clouds(self, clouds: Sequence[Cloud]) -> None:
        self._clouds, first = clouds, clouds[0]
        axes = [
            Axis.fitting(variable_name(axis), np.array(bounds), margin=0.02)
            for axis, *bounds in zip(first.axes, first.lower, first.upper, strict=True)
        ]
        curve = Line(BASELINE, np.empty(0), np.empty(0))
        if len(axes) == 1:
            if first.ground is not None:
                x = np.linspace(first.lower[0], first.upper[0], len(first.ground))
                curve = Line(BASELINE, x, first.ground, thin=True)
            axes.append(Axis.fitting("fitness", np.append(curve.y, first.parents[:, 1])))
        self.show_figure(Figure(_TITLE, _CAPTION, axes[0], axes[1], [curve]))

    def restyle(self) -> None:
        super().restyle()
        clouds, colours, first = self._clouds, theme.colours, self._clouds[0]
        if first.ground is not None and first.ground.ndim == 2:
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

    def _draw_ground(self, cloud: Cloud, ground: NDArray[np.float64]) -> None:
        """The ground is shaded by rank, so that a few extreme values do not wash the rest out."""
        scores = np.nan_to_num(ground if cloud.goal == "max" else -ground, nan=-np.inf)
        ranks = np.unique(scores, return_inverse=True)[1].reshape(ground.shape)
        ends = [theme.colours.surface, theme.tint(theme.colours.one, 0.38)]
        image = pg.ImageItem(ranks / max(1, ranks.max()), levels=(0, 1), axisOrder="col-major")
        image.setLookupTable(pg.ColorMap([0, 1], ends).getLookupTable())
        image.setRect(QRectF(*cloud.lower, *(cloud.upper - cloud.lower)))
        self.view.addItem(image)
