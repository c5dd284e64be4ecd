"""Shows the best board of N queens, beside where the whole population puts its queens."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.compiler.structs import Ints
from engine.problems.queens import Queens
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.pictures.positions import draw_shares, value_shares
from muga_gui.style import theme
from muga_gui.widgets.plane import polygon
from muga_gui.widgets.shading import shaded_image
from muga_gui.widgets.text import counted

_MAX_DRAWN_QUEENS = 5_000
# The crown is drawn on a square of side 100, since not every system has a chess font.
_CROWN = (
    (22, 84), (26, 68), (12, 30), (33, 50), (34, 18), (45, 46), (50, 12), (55, 46), (66, 18),
    (67, 50), (88, 30), (74, 68), (78, 84),
)  # fmt: skip


def attacks(rows: Ints) -> list[tuple[int, int]]:
    """Return the pairs of columns whose queens are next to each other along a diagonal."""
    columns, pairs = np.arange(len(rows)), []
    for diagonals in (rows + columns, rows - columns):
        order = diagonals.argsort(kind="stable")
        shared = np.flatnonzero(np.diff(diagonals[order]) == 0)
        pairs += list(zip(order[shared].tolist(), order[shared + 1].tolist(), strict=True))
    return pairs


class Chessboard(Picture):
    title = "Board"
    share = 55
    problem: Queens
    problem_type = Queens

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        row = snapshot.best_row
        pairs = snapshot.fitness[row]
        heading = "Best now: " + (counted(pairs, "attacking pair") if pairs else "a solution")
        # The boards stand in the middle, with their captions, however wide the picture is.
        spare = max(0.0, area.width() - max(2 * area.height(), 36 * self.fontMetrics().height()))
        area.adjust(spare / 2, 0, -spare / 2, 0)
        half = area.width() / 2
        if half > 0.6 * area.height():
            beside = area.adjusted(half + 6, 0, 0, 0)
            area.setWidth(half - 6)
            self.caption(painter, beside, "Where all individuals have queens", "All individuals")
            square = _square_in(beside)
            cells = int(square.height() / 2)
            draw_shares(painter, square, self.ink, value_shares(snapshot, cells, cells))
        self.caption(painter, area, heading)
        self._draw_board(painter, _square_in(area), snapshot.genes[row])

    def _draw_board(self, painter: QPainter, board: QRectF, rows: Ints) -> None:
        colours, size = theme.colours, len(rows)
        side, columns = board.width() / size, np.arange(size)
        if side >= 3:
            squares = np.add.outer(columns, columns) % 2
            painter.drawImage(board, shaded_image(squares, colours.surface, colours.zero))
        painter.setPen(QColor(colours.border))
        painter.drawRect(board)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        centres = (np.column_stack((columns, rows)) + 0.5) * side + (board.left(), board.top())
        if side >= 3:
            painter.setPen(self.pen(theme.tint(colours.bad, 0.7), 1.5))
            painter.drawLines([QLineF(*centres[a], *centres[b]) for a, b in attacks(rows)])
        attacked = self.problem.attacked(rows)
        calm = colours.one if attacked.any() else colours.good
        for chosen, colour in ((~attacked, calm), (attacked, colours.bad)):
            places = centres[chosen][:: 1 + size // _MAX_DRAWN_QUEENS]
            if side < 11:
                painter.setPen(QPen(QColor(colour), max(2, 0.8 * side), c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(polygon(places))
                continue
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            crown: QPolygonF = polygon((np.array(_CROWN) - 50) * side / 100)
            for x, y in places.tolist():
                painter.drawPolygon(crown.translated(QPointF(x, y)))


def _square_in(area: QRectF) -> QRectF:
    side = max(1, int(min(area.width(), area.height())) - 1)
    return QRectF(int(area.center().x() - side / 2), int(area.top()), side, side)
