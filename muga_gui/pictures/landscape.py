"""The MZ1 landscape, with the population on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from engine.core.problem import Problem
from engine.problems import mz1
from engine.simulation.snapshot import Snapshot
from muga_gui import theme
from muga_gui.pictures.base import Picture
from muga_gui.widgets.genes import shaded_image

_MAX_MARKERS = 400


class Landscape(Picture):
    title = "Landscape"
    problem: mz1.Mz1
    _ground: QImage | None = None

    @staticmethod
    def suits(problem: Problem) -> bool:
        return isinstance(problem, mz1.Mz1)

    def restyle(self) -> None:
        self._ground = None

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        colours, lower, upper = theme.colours, np.array(mz1.LOWER), np.array(mz1.UPPER)
        if self._ground is None:
            x1, x2 = np.linspace(lower[0], upper[0], 900), np.linspace(upper[1], lower[1], 400)
            heights = mz1.height(x1, x2[:, np.newaxis])
            levels = (heights - heights.min()) / np.ptp(heights)
            self._ground = shaded_image(levels**2, colours.surface, colours.one)
        self.caption(painter, area, "x₁ across, x₂ upwards. Larger markers have more copies.")
        painter.drawImage(area, self._ground)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.surface), 1))
        painter.setBrush(QColor(colours.of_kind(snapshot.setup["population.kind"])))
        shown = slice(_MAX_MARKERS)
        units = (self.problem.encoding.variables(snapshot.genes[shown]) - lower) / (upper - lower)
        for (x, y), copies in zip(units.tolist(), snapshot.copies[shown].tolist(), strict=True):
            radius = min(12.0, 3 * copies**0.5)
            centre = QPointF(area.left() + x * area.width(), area.bottom() - y * area.height())
            painter.drawEllipse(centre, radius, radius)
        painter.setBrush(Qt.BrushStyle.NoBrush)
