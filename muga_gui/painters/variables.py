"""A named variable's cell shows its value. A table has the names as headings."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from engine.compiler.structs import IntMatrix
from engine.encodings.variable_kinds import Choice, Variable
from engine.encodings.variables import Variables
from muga_gui.painters.base import GenotypePainter, rounded_texts
from muga_gui.widgets.shading import legible_on

_MARGIN = 4
_MOST_LETTERS = 20


class VariablesPainter(GenotypePainter, of=Variables):
    encoding: Variables
    narrowest_text = "0.00"

    @property
    def cell_aspect(self) -> float:
        texts = *self.encoding.names, *map(_widest_value, self.encoding.kinds)
        return 1 + 0.5 * min(_MOST_LETTERS, max(map(len, texts)))

    def paint_headings(self, painter: QPainter, area: QRectF, row_height: float) -> None:
        """Write each name above the cells that `paint` draws in an area as wide as this."""
        width, metrics = self.gene_width(area.width(), row_height), QFontMetricsF(painter.font())
        for position, name in enumerate(self.encoding.names):
            cell = QRectF(area.left() + position * width, area.top(), width, area.height())
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, width - _MARGIN)
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)

    def _write_genes(
        self, painter: QPainter, lines: list[QRectF], width: float, image: QImage, words: IntMatrix
    ) -> None:
        if not self._has_room_for_text(painter, width):
            return
        metrics = QFontMetricsF(painter.font())
        for row, genes in enumerate(self.encoding.unpack(words).tolist()):
            cell = QRectF(lines[row].left(), lines[row].top(), width, lines[row].height())
            for position, (variable, gene) in enumerate(
                zip(self.encoding.kinds, genes, strict=True)
            ):
                painter.setPen(legible_on(image.pixelColor(position, row)))
                text = _value(metrics, variable, gene, width - _MARGIN)
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
                cell.translate(width, 0)


def _widest_value(variable: Variable) -> str:
    if isinstance(variable, Choice):
        return max(variable.labels, key=len)
    if variable.count < float("inf"):
        return max((variable.label(bound, 3) for bound in variable.bounds), key=len)
    return "0.000123"


def _value(metrics: QFontMetricsF, variable: Variable, gene: float, room: float) -> str:
    label = variable.label(gene, 3)
    if isinstance(variable, Choice):
        return metrics.elidedText(label, Qt.TextElideMode.ElideRight, room)
    texts = [*rounded_texts(gene)]
    texts = [label, *texts] if gene.is_integer() else texts
    return next((text for text in texts if metrics.horizontalAdvance(text) <= room), "…")
