"""Draws genotypes in lines, each with its label, copies, fitness and marks."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from engine.core.encoding import Encoding
from engine.playback.figures import Donor, Fate, Strip
from muga_gui.painters.base import painter_for
from muga_gui.style import theme
from muga_gui.widgets.shading import Ramp

LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignCenter
_PLAIN, _CHANGED = len(Donor), len(Donor) + 1
_THINNEST_MARK = 3.0
_SMALL_PIXELS = 12
# Remarks get this share of the width. Longer ones are written smaller, and only then cut short.
_REMARKS_SHARE = 0.3


def sized(font: QFont, pixels: float, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPixelSize(max(6, round(pixels)))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def write(
    painter: QPainter, area: QRectF, text: str, ink: str, align: Qt.AlignmentFlag = CENTRE
) -> None:
    """Write one line, and cut it short if it does not fit."""
    metrics = QFontMetricsF(painter.font())
    painter.setPen(QColor(ink))
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width() + 1)
    painter.drawText(area, int(align) | int(Qt.TextFlag.TextDontClip), shown)


def _ramps() -> list[Ramp]:
    """Return a ramp for each `Donor`, then one for plain genes and one for changed genes."""
    colours, plain = theme.colours, (theme.colours.zero, theme.colours.one)
    first, second, neither = ((theme.tint(ink, 0.24), ink) for ink in colours.series[:3])
    return [first, second, plain, neither, plain, (colours.changed, colours.changed)]


class StripPainter:
    """Lays out the columns once for some strips, then draws any of them."""

    def __init__(
        self,
        encoding: Encoding,
        strips: Sequence[Strip],
        font: QFont,
        width: float,
        height: float,
        remarks_heading: str = "",
    ) -> None:
        self._encoding, self.height, self._remarks_heading = encoding, height, remarks_heading
        self._genotypes = painter_for(encoding)
        pixels = max(0.56 * height, min(0.72 * height, QFontMetricsF(font).height() * 0.8))
        self.font, self._bold = sized(font, pixels), sized(font, pixels, True)
        self.small = sized(font, min(pixels, max(0.62 * pixels, _SMALL_PIXELS)))
        self._aside = sized(font, max(self.small.pixelSize(), 0.82 * pixels))

        def needed(texts: list[str], font: QFont, heading: str = "") -> float:
            widest = max(map(QFontMetricsF(font).horizontalAdvance, set(texts)), default=0)
            widest = widest and max(widest, QFontMetricsF(self.small).horizontalAdvance(heading))
            return widest and widest + 0.8 * pixels

        widths = {
            "label": needed([strip.label for strip in strips], self._bold),
            "copies": needed([strip.copies for strip in strips], self._bold, "copies"),
            "genes": 0.0,
            "fitness": needed([strip.fitness for strip in strips], self._bold, "fitness"),
            "remark": needed([strip.remark for strip in strips], self._aside, remarks_heading),
        }
        if (excess := widths["remark"] / max(1.0, _REMARKS_SHARE * width)) > 1:
            smaller = int(self._aside.pixelSize() / excess) - 1
            self._aside = sized(font, max(smaller, min(self.small.pixelSize(), _SMALL_PIXELS)))
            widths["remark"] /= excess
        room = max(8.0, width - sum(widths.values()))
        self._gene = self._genotypes.gene_width(room, height)
        widths["genes"] = self._gene * encoding.length
        self._room = room
        edges = np.cumsum([0, *widths.values()]).tolist()
        self._columns = dict(zip(widths, zip(edges, widths.values(), strict=False), strict=True))
        self.width: float = edges[-1]

    def _cell(self, column: str, left: float, top: float, height: float) -> QRectF:
        start, width = self._columns[column]
        return QRectF(left + start, top, width, height)

    @property
    def heading_height(self) -> float:
        return QFontMetricsF(self.small).height() + 1

    def paint_heading(self, painter: QPainter, left: float, top: float, numbered: bool) -> None:
        """Write the columns' names. `numbered` puts as many positions as fit over the genes."""
        painter.setFont(self.small)
        muted, height = theme.colours.muted, self.heading_height
        numbered = numbered and self._encoding.is_aligned
        names = {"copies": "copies", "fitness": "fitness", "remark": self._remarks_heading}
        for column, name in (names | ({} if numbered else {"genes": "genotype"})).items():
            if self._columns[column][1]:
                write(painter, self._cell(column, left, top, height), name, muted)
        if numbered and self._encoding.names and self._gene > 3 * height:
            start = left + self._columns["genes"][0]
            for position, name in enumerate(self._encoding.names):
                write(
                    painter,
                    QRectF(start + position * self._gene, top, self._gene, height),
                    name,
                    muted,
                )
        elif numbered:
            length, start = self._encoding.length, left + self._columns["genes"][0]
            needed = QFontMetricsF(self.small).horizontalAdvance(f"{length - 1} ")
            strides = (unit * 10**power for power in range(8) for unit in (1, 2, 5))
            stride = next(n for n in strides if n * self._gene >= needed * (1 + (n > 1)))
            for position in range(0, length, stride):
                middle = start + (position + 0.5) * self._gene
                write(
                    painter, QRectF(middle - needed, top, 2 * needed, height), str(position), muted
                )

    def paint(self, painter: QPainter, strips: Sequence[Strip], left: float, top: float) -> None:
        if not strips:
            return
        dyes = np.full((len(strips), self._encoding.length), _PLAIN)
        for line, strip in enumerate(strips):
            self._paint_cells(painter, strip, left, top + line * self.height)
            if strip.donors is not None:
                dyes[line] = strip.donors
            if strip.changed is not None:
                dyes[line, strip.changed] = _CHANGED
        area = QRectF(left + self._columns["genes"][0], top, self._room, self.height)
        words = np.array([strip.genes for strip in strips])
        painter.setFont(sized(self.font, self._gene_pixels(), self._genotypes.is_bold))
        self._genotypes.paint(painter, area, words, self.height, _ramps(), dyes)
        for line, strip in enumerate(strips):
            self._paint_marks(painter, strip, self._cell("genes", left, area.top(), self.height))
            area.moveTop(top + (line + 1) * self.height)

    def _gene_pixels(self) -> float:
        """Return the font size of the genes, which shrinks to fit for as long as it is legible."""
        normal = self.font.pixelSize()
        if not self._encoding.is_aligned:
            return normal
        needed = QFontMetricsF(self._bold).horizontalAdvance(self._genotypes.narrowest_text)
        return min(normal, max(9, int(normal * (self._gene - 6) / needed)))

    def _paint_cells(self, painter: QPainter, strip: Strip, left: float, top: float) -> None:
        colours = theme.colours
        inks = {Fate.WINS: colours.good, Fate.LOSES: colours.muted}
        ink = inks.get(strip.verdict, colours.text)
        copies = self._cell("copies", left, top, self.height)
        if strip.copies not in ("", "0", "1"):
            ground = colours.multiset if strip.copies.isdigit() else colours.changed
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint(ground, 0.3))
            margin = self.height / 8
            painter.drawRoundedRect(copies.adjusted(1, margin, -4, -margin), 4, 4)
            painter.restore()
        painter.setFont(self._bold)
        write(painter, self._cell("label", left, top, self.height), strip.label, ink, LEFT)
        write(painter, self._cell("fitness", left, top, self.height), strip.fitness, ink)
        write(painter, copies.adjusted(0, 0, -3, 0), strip.copies, colours.text)
        painter.setFont(self._aside)
        remark = self._cell("remark", left, top, self.height)
        remark.translate(0 if self._columns["fitness"][1] else self.height / 4, 0)
        aside = inks.get(strip.verdict, colours.muted)
        write(painter, remark, strip.remark, aside, CENTRE if self._remarks_heading else LEFT)

    def _paint_marks(self, painter: QPainter, strip: Strip, area: QRectF) -> None:
        if strip.changed is not None and self._gene < _THINNEST_MARK and self._encoding.is_aligned:
            pixels = np.unique((np.flatnonzero(strip.changed) * self._gene).round()) + area.left()
            painter.setPen(QPen(QColor(theme.colours.changed), _THINNEST_MARK))
            painter.drawLines([QLineF(x, area.top() + 2, x, area.bottom() - 2) for x in pixels])
        edges = [area.left() + cut * self._gene for cut in strip.cuts]
        if edges:
            thickness = max(1.0, min(self.height / 9, area.width() / len(edges) / 6))
            pen = QPen(QColor(theme.colours.text), thickness, c=Qt.PenCapStyle.FlatCap)
            painter.setPen(pen)
            painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in edges])
