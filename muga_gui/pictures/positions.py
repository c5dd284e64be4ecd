"""Which gene stands at which position, for any problem over permutations."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from engine.core.problem import Problem
from engine.encodings.permutation import Permutation
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture, population_colour, sampled_rows
from muga_gui.style import theme
from muga_gui.views.genes import shaded_image

_SAMPLED_GENES = 200_000


def draw_positions(painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
    """Positions run across and genes down. A cell is the stronger, the more individuals hold it."""
    colours, size = theme.colours, snapshot.problem.encoding.length
    cells = max(1, min(size, int(area.height() / 2)))
    sample = sampled_rows(snapshot, _SAMPLED_GENES)
    places = snapshot.genes[sample] * cells // size * cells + np.arange(size) * cells // size
    counts = np.bincount(places.ravel(), snapshot.copies[sample].repeat(size), cells * cells)
    grid = counts.reshape(cells, cells)
    shares = np.sqrt(grid / grid.sum(axis=0))  # the root keeps rare places visible
    ink = population_colour(snapshot)
    painter.drawImage(area, shaded_image(shares, colours.surface, ink))
    painter.setPen(QColor(colours.border))
    painter.drawRect(area)


class Positions(Picture):
    title = "Positions"
    rank = 8

    @staticmethod
    def suits(problem: Problem) -> bool:
        return isinstance(problem.encoding, Permutation)

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        self.caption(
            painter,
            area,
            "Positions across, genes down. Stronger: more individuals.",
            "Positions across, genes down",
        )
        draw_positions(painter, area, snapshot)
