"""Shows how a trap's block scores by its number of ones, and where the individuals are."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.compiler.structs import FloatMatrix, Floats
from engine.problems.building_blocks import Trap, trap_score
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture, sampled_rows
from muga_gui.style import theme
from muga_gui.widgets.plane import is_thumbnail, polygon

_SAMPLED_GENES = 500_000


def shares_by_ones(snapshot: Snapshot, block_size: int) -> FloatMatrix:
    """Return, for each block, the share of individuals with 0, 1, … ones in it."""
    encoding = snapshot.problem.encoding
    sample = sampled_rows(snapshot, _SAMPLED_GENES)
    bits, copies = encoding.shades(snapshot.genes[sample]), snapshot.copies[sample]
    ones = bits.reshape(len(bits), -1, block_size).sum(axis=2, dtype=np.int64)
    blocks, levels = ones.shape[1], block_size + 1
    places = ones + levels * np.arange(blocks)
    counts = np.bincount(places.ravel(), copies.repeat(blocks), blocks * levels)
    return np.asarray(counts.reshape(blocks, levels) / copies.sum())


class Traps(Picture):
    title = "Traps"
    rank = -1
    problem: Trap
    problem_type = Trap

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        size, line = self.problem.block_size, self.fontMetrics().height()
        shares = shares_by_ones(snapshot, size)
        self.caption(
            painter,
            area,
            "Each block's score by its ones. Larger dots: more individuals.",
            "Each block's score by its ones",
        )
        # Choose the number of rows that makes the panels largest.
        rows = max(
            range(1, min(len(shares), 12) + 1),
            key=lambda rows: min(area.width() / -(-len(shares) // rows), area.height() / rows),
        )
        columns = -(-len(shares) // rows)
        if min(area.width() / columns, area.height() / rows) < 1.8 * line:
            self.caption(painter, area, f"All {len(shares):,} blocks together.", below=True)
            shares, rows, columns = shares.mean(axis=0, keepdims=True), 1, 1
        width, height = area.width() / columns, area.height() / rows
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        ink = self.ink
        for block, held in enumerate(shares):
            row, column = divmod(block, columns)
            corner = area.topLeft() + QPointF(column * width, row * height)
            self._draw_trap(
                painter, QRectF(corner.x(), corner.y(), width - 4, height - 4), held, ink
            )

    def _draw_trap(self, painter: QPainter, panel: QRectF, held: Floats, ink: str) -> None:
        colours, size, line = theme.colours, len(held) - 1, self.fontMetrics().height()
        painter.fillRect(panel, theme.tint(colours.zero, 0.5))
        largest = min(0.14 * min(panel.width(), panel.height()), line * self.enlargement**2)
        plot = panel.adjusted(largest + 1, largest + 1, -largest - 1, -largest - 1)
        if panel.height() > 3.5 * line and panel.width() > 2.5 * line and not is_thumbnail(self):
            painter.setPen(QColor(colours.muted))
            foot = QRectF(plot.left() - 3, panel.bottom() - line, plot.width() + 6, line)
            painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, "0")
            painter.drawText(foot, Qt.AlignmentFlag.AlignRight, str(size))
            plot.setBottom(foot.top() - largest / 3)
        ones = np.arange(size + 1)
        scores = np.array([trap_score(count, size) for count in range(size + 1)])
        points = np.column_stack(
            (
                plot.left() + plot.width() * ones / size,
                plot.bottom() - plot.height() * scores / size,
            )
        )
        painter.setPen(self.pen(colours.faint))
        painter.drawPolyline(polygon(points))
        painter.setPen(Qt.PenStyle.NoPen)
        for count in np.flatnonzero(held).tolist():
            painter.setBrush(QColor(colours.good if count == size else ink))
            radius = max(1.5, largest * held[count] ** 0.5)
            painter.drawEllipse(QPointF(*points[count]), radius, radius)
