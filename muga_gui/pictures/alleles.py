"""A picture of the share of ones at each position, for any problem in bits."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui.painters.base import painter_for
from muga_gui.pictures.base import Picture, share_of_ones
from muga_gui.style import theme
from muga_gui.widgets.shading import averaged


class Alleles(Picture):
    title = "Alleles"
    rank = 8

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return painter_for(problem.encoding).picture == cls.title

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        colours, length = theme.colours, self.problem.encoding.length
        shares = share_of_ones(snapshot)
        fixed = (shares == 0) | (shares == 1)
        self.caption(
            painter,
            area,
            f"Share of ones at each position. Grey: fixed ({fixed.sum():,} of {length:,})",
            f"Share of ones. Fixed: {fixed.sum():,} of {length:,}",
        )
        plot = self.position_axes(painter, area, "0%", "100%")
        columns = max(1, int(plot.width() / 2))
        heights, settled = averaged(shares, columns), averaged(fixed.astype(np.uint8), columns) == 1
        step = plot.width() / len(heights)
        width = step - 1 if step >= 4 else step
        bar_colours = QColor(self.ink), QColor(colours.faint)
        painter.fillRect(plot, theme.tint(colours.zero, 0.5))
        for place, (share, still) in enumerate(
            zip(heights.tolist(), settled.tolist(), strict=True)
        ):
            height = max(2.0, share * plot.height())
            bar = QRectF(plot.left() + place * step, plot.bottom() - height, width, height)
            painter.fillRect(bar, bar_colours[still])
        painter.setPen(QColor(colours.border))
        painter.drawLine(QLineF(plot.left(), plot.center().y(), plot.right(), plot.center().y()))
