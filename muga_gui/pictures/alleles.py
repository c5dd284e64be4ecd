"""A picture of the share of ones at each position, for any problem in bits, and of UMDA's."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.compiler.structs import Floats
from engine.core.encoding import Flags
from engine.core.problem import Problem
from engine.encodings.bits import Bits
from engine.setups.setup import Setup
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
        shares, length = share_of_ones(snapshot), self.problem.encoding.length
        fixed = (shares == 0) | (shares == 1)
        self.caption(
            painter,
            area,
            f"Share of ones at each position. Grey: fixed ({fixed.sum():,} of {length:,})",
            f"Share of ones. Fixed: {fixed.sum():,} of {length:,}",
        )
        self.draw_bars(painter, area, shares, fixed)

    def draw_bars(self, painter: QPainter, area: QRectF, shares: Floats, fixed: Flags) -> None:
        colours, plot = theme.colours, self.position_axes(painter, area, "0%", "100%")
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


class Model(Alleles):
    """The chances with which UMDA drew the population."""

    title = "Model"
    rank = -2

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return isinstance(problem.encoding, Bits)

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        return setup is not None and setup["breeding.name"] == "umda"

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        chances = snapshot.state.memory[snapshot.setup.components["breeding"].state_key("chances")]
        self.caption(
            painter,
            area,
            "The chance of a one at each position, with which this generation was drawn",
            "The chance of a one",
        )
        self.draw_bars(painter, area, chances, (chances == 0) | (chances == 1))
