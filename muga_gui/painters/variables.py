"""A named variable's cell shows its value. Its name is in the cell too, or in a heading above."""

from functools import cached_property

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from engine.compiler.structs import IntMatrix
from engine.encodings.variable_kinds import Choice, Variable
from engine.encodings.variables import Variables
from muga_gui.painters.base import GenotypePainter, rounded_texts
from muga_gui.widgets.shading import legible_on

_MARGIN = 3
_MOST_LETTERS = 28
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


class VariablesPainter(GenotypePainter, of=Variables):
    encoding: Variables
    narrowest_text = "0.00"

    @cached_property
    def _widest_values(self) -> list[str]:
        return [*map(_widest_value, self.encoding.kinds)]

    @property
    def cell_aspect(self) -> float:
        pairs = zip(self.encoding.names, self._widest_values, strict=True)
        return 1 + 0.42 * min(_MOST_LETTERS, max(len(name + value) for name, value in pairs))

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
        """A genotype that is drawn alone carries its names. A table has them as headings."""
        if not self._has_room_for_text(painter, width):
            return
        font, small = painter.font(), painter.font()
        small.setPointSizeF(0.8 * font.pointSizeF())
        metrics, room = QFontMetricsF(font), width - 2 * _MARGIN
        names = self._names(metrics, QFontMetricsF(small), room) if len(words) == 1 else []
        for position, genes in enumerate(self.encoding.unpack(words).T.tolist()):
            name = names[position] if names else ""
            for row, (line, gene) in enumerate(zip(lines, genes, strict=True)):
                left = line.left() + position * width + _MARGIN
                cell = QRectF(left, line.top(), room, line.height())
                painter.setPen(legible_on(image.pixelColor(position, row)))
                painter.setFont(small)
                painter.drawText(cell, _LEFT, name)
                painter.setFont(font)
                value = _value(metrics, self.encoding.kinds[position], gene, room)
                painter.drawText(cell, _RIGHT if name else Qt.AlignmentFlag.AlignCenter, value)

    def _names(self, metrics: QFontMetricsF, small: QFontMetricsF, room: float) -> list[str]:
        """Return the names as they fit beside the values, or none if one would be unreadable."""
        names = []
        for name, value in zip(self.encoding.names, self._widest_values, strict=True):
            spare = room - metrics.horizontalAdvance(f" {value}")
            names.append(text := small.elidedText(name, Qt.TextElideMode.ElideRight, spare))
            if text != name and len(text) <= 3:
                return []
        return names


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
