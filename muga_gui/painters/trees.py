"""A tree is written as its formula, in which each node may have a colour behind it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.compiler.structs import IntMatrix, Ints
from engine.encodings.trees import Trees
from engine.encodings.trees.tree import Piece
from muga_gui.painters.base import GenotypePainter
from muga_gui.style import theme
from muga_gui.widgets.shading import Ramp

_DIGITS = 4
_STRENGTH = 0.35
_ALIGNED = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


@lru_cache(maxsize=1024)
def _pieces(encoding: Trees, row: bytes) -> list[Piece]:
    return encoding.decode(np.frombuffer(row, np.int64)).pieces(_DIGITS)


class TreePainter(GenotypePainter, of=Trees):
    encoding: Trees
    narrowest_text = "x"

    def gene_width(self, room: float, height: float) -> float:
        """A formula takes all the room that there is."""
        return room / self.encoding.length

    def sort_order(self, words: IntMatrix) -> Ints:
        """Smaller trees come first."""
        return np.lexsort((*words[:, :8].T[::-1], np.count_nonzero(words, axis=1)))

    def paint(
        self,
        painter: QPainter,
        area: QRectF,
        words: IntMatrix,
        row_height: float,
        ramps: Sequence[Ramp] = (),
        dyes: NDArray[Any] | None = None,
    ) -> None:
        inks = [None if high == theme.colours.one else QColor(high).name() for _, high in ramps]
        painter.save()
        painter.setPen(QColor(theme.colours.text))
        for row, genes in enumerate(words):
            line = QRectF(area.left(), area.top() + row * row_height, area.width(), row_height)
            own = [inks[dye] for dye in dyes[row].tolist()] if inks and dyes is not None else None
            self._write(painter, line, _pieces(self.encoding, genes.tobytes()), own)
        painter.restore()

    def _write(
        self, painter: QPainter, line: QRectF, pieces: list[Piece], inks: list[str | None] | None
    ) -> None:
        metrics, margin, before = QFontMetricsF(painter.font()), line.height() / 8, ""
        for ink, run in groupby(pieces, lambda piece: inks[piece[1]]) if inks else ():
            left = line.left() + metrics.horizontalAdvance(before)
            before += "".join(text for text, _ in run)
            if left > line.right():
                break
            if ink:
                right = min(line.left() + metrics.horizontalAdvance(before), line.right())
                band = QRectF(left, line.top() + margin, right - left, line.height() - 2 * margin)
                painter.fillRect(band, theme.tint(ink, _STRENGTH))
        text = "".join(text for text, _ in pieces)
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line, _ALIGNED, shown)
