"""The plain painter, which can draw any encoding, and the lookup of an encoding's own."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from engine.compiler.structs import IntMatrix, Ints
from engine.core.encoding import Encoding
from muga_gui.discovery import import_modules_of
from muga_gui.style import theme
from muga_gui.widgets.shading import Ramp, averaged, dyed_image, legible_on

_GENES_SORTED_BY = 16
_WRITTEN_SHARE = 0.7
_VIOLET = 6
_PAINTERS: dict[type, type["GenotypePainter"]] = {}


class GenotypePainter:
    """Draws each gene as a shaded cell, or a genotype as text if its positions are not aligned.

    `class Mine(GenotypePainter, of=MyEncoding)` registers a painter for an encoding and for
    that encoding's subclasses.
    """

    is_bold: ClassVar[bool] = False
    """Whether figures write the genes in bold."""
    is_pale_behind_text: ClassVar[bool] = True
    """Whether cells are shaded only lightly when their values are written in them."""
    writes_first_genes: ClassVar[bool] = False
    """Whether a table writes the first few genes, where there is no room to write them all."""
    click_hint: ClassVar[str] = ""
    """A sentence that says what `clicked` does, if it does anything."""
    picture: ClassVar[str] = "Positions"
    """The title of the picture that shows what the population holds at each position."""

    def __init_subclass__(cls, of: type[Encoding]) -> None:
        _PAINTERS[of] = cls

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding

    @property
    def cell_aspect(self) -> float:
        """The greatest width of a gene's cell, as a multiple of its height."""
        return 3.4

    @property
    def narrowest_text(self) -> str:
        """A cell must have room for this text before any gene's value is written."""
        return self.encoding.widest_gene_text

    def texts(self, gene: float) -> Iterator[str]:
        """Yield ways to write a gene, from the most exact to the shortest."""
        yield self.encoding.gene_text(gene)

    def clicked(self, words: Ints, position: int) -> Ints:
        """Return the genotype that results from a click on one of its genes."""
        return words

    def sort_order(self, words: IntMatrix) -> Ints:
        """Return the row numbers that put genotypes in dictionary order."""
        genes = self.encoding.unpack(words) if self.encoding.is_aligned else words
        return np.lexsort(genes[:, :_GENES_SORTED_BY].T[::-1])

    def gene_width(self, room: float, height: float) -> float:
        """Return the width of one gene's cell, if the whole genotype may take up `room`."""
        width = min(height * self.cell_aspect, room / self.encoding.length)
        return width if width < 3 else float(int(width))

    def paint(
        self,
        painter: QPainter,
        area: QRectF,
        words: IntMatrix,
        row_height: float,
        ramps: Sequence[Ramp] = (),
        dyes: NDArray[Any] | None = None,
    ) -> None:
        """Draw stored rows one under another, from the top left of `area`.

        `dyes` says for each gene which of the `ramps` colours it.
        """
        if not len(words) or area.width() < 2:
            return
        margin, width = max(1.0, round(row_height / 8)), self.gene_width(area.width(), row_height)
        span, height = width * self.encoding.length, row_height - 2 * margin
        first = QRectF(area.left(), area.top() + margin, span, height)
        lines = [first.translated(0, row * row_height) for row in range(len(words))]
        painter.save()
        if not self.encoding.is_aligned:
            self._write_genotypes(painter, lines, words)
        elif not ramps and (written := self._first_genes(painter, span, width)):
            self._paint_in_two_parts(painter, lines, words, written)
        else:
            values = averaged(self.encoding.shades(words), int(area.width()))
            ramps = ramps or [(theme.colours.zero, theme.colours.one)]
            if self.is_pale_behind_text and self._has_room_for_text(painter, width):
                ramps = [_pale(ramp) for ramp in ramps]
            image = dyed_image(values, ramps, dyes)
            self._paint_cells(painter, lines, width, image)
            self._write_genes(painter, lines, width, image, words)
        painter.restore()

    def _first_genes(self, painter: QPainter, span: float, width: float) -> int:
        """Return how many genes to write before a strip of the rest, or 0 for equal cells."""
        if not self.writes_first_genes or self._has_room_for_text(painter, width):
            return 0
        return int(_WRITTEN_SHARE * span / self._least_width(painter))

    def _paint_in_two_parts(
        self, painter: QPainter, lines: list[QRectF], words: IntMatrix, written: int
    ) -> None:
        shades, width = self.encoding.shades(words), self._least_width(painter)
        plain = theme.colours.zero, theme.colours.one
        starts = [QRectF(line.topLeft(), QSizeF(written * width, line.height())) for line in lines]
        image = dyed_image(shades[:, :written], [_pale(plain)], None)
        self._paint_cells(painter, starts, width, image)
        self._write_genes(painter, starts, width, image, words)
        rests = [line.adjusted(written * width + 2, 0, 0, 0) for line in lines]
        values = averaged(shades[:, written:], max(1, int(rests[0].width())))
        image = dyed_image(values, [(_pale(plain)[0], theme.colours.series[_VIOLET])], None)
        self._paint_cells(painter, rests, 0, image)

    def _least_width(self, painter: QPainter) -> int:
        return math.ceil(QFontMetricsF(painter.font()).horizontalAdvance(self.narrowest_text)) + 5

    def _has_room_for_text(self, painter: QPainter, width: float) -> bool:
        return width >= self._least_width(painter)

    def _paint_cells(
        self, painter: QPainter, lines: list[QRectF], width: float, image: QImage
    ) -> None:
        for row, line in enumerate(lines):
            painter.drawImage(line, image, QRectF(0, row, image.width(), 1))
        if width >= 4:
            painter.setPen(QPen(QColor(theme.colours.surface), 1))
            edges = [lines[0].left() + gene * width for gene in range(1, image.width())]
            painter.drawLines([QLineF(x, lines[0].top(), x, lines[-1].bottom() - 1) for x in edges])

    def _write_genes(
        self, painter: QPainter, lines: list[QRectF], width: float, image: QImage, words: IntMatrix
    ) -> None:
        measure = QFontMetricsF(painter.font()).horizontalAdvance
        if not self._has_room_for_text(painter, width):
            return
        for row, genes in enumerate(self.encoding.unpack(words)[:, : image.width()].tolist()):
            cell = QRectF(lines[row].left(), lines[row].top(), width, lines[row].height())
            for position, gene in enumerate(genes):
                text = next((text for text in self.texts(gene) if measure(text) <= width - 4), "…")
                painter.setPen(legible_on(image.pixelColor(position, row)))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
                cell.translate(width, 0)

    def _write_genotypes(self, painter: QPainter, lines: list[QRectF], words: IntMatrix) -> None:
        elided = QFontMetricsF(painter.font()).elidedText
        painter.setPen(QColor(theme.colours.text))
        for line, row in zip(lines, words, strict=True):
            text = elided(self.encoding.text(row), Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)


def _pale(ramp: Ramp) -> Ramp:
    """Text reads badly on a middle tone, so a ramp is kept close to the surface's colour."""
    low, high = (QColor(end).name() for end in ramp)
    if high == theme.colours.one:  # Grey looks disabled, and violet has no other meaning here.
        high = theme.colours.series[_VIOLET]
        return theme.tint(high, 0.05), theme.tint(high, 0.42)
    return ramp if low == high else (theme.tint(high, 0.18), theme.tint(high, 0.42))


def rounded_texts(value: float) -> Iterator[str]:
    """Yield a number with three significant digits, then with fewer, in the shortest notation."""
    for style in (".3g", ".2g", ".1g", ".0e"):
        digits, _, exponent = format(value, style).partition("e")
        yield f"{digits}e{int(exponent)}" if exponent else digits


def painter_for(encoding: Encoding) -> GenotypePainter:
    import_modules_of("muga_gui.painters")
    registered = (_PAINTERS[kind] for kind in type(encoding).__mro__ if kind in _PAINTERS)
    return next(registered, GenotypePainter)(encoding)
