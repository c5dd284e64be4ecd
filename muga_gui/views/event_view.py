"""One event of a generation: its sentence and its figure."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.playback.event import Event
from engine.playback.figures import Fate, Figure, Ruler, Tally
from muga_gui.style import theme
from muga_gui.views.strips import LEFT, StripPainter, sized, write

_WRAPPED = int(Qt.AlignmentFlag.AlignLeft) | int(Qt.TextFlag.TextWordWrap)
_MIDDLE = int(Qt.AlignmentFlag.AlignVCenter)
_SENTENCE_SHARE = 0.3
_WIDE = 5.2  # Above this ratio of width to height, the sentence stands beside the figure.
_LEAST_RULER_PIXELS = 12
_GAP_BETWEEN_GROUPS = 0.3  # This is a share of a strip's height.


class EventView(QWidget):
    """Everything grows with the widget, so a large one can be read across a room."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.figure: Figure | None = None
        self.setAccessibleName("The present event")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_event(self, event: Event | None) -> None:
        self.show_text(event.text if event else "", event.figure if event else None)

    def show_text(self, text: str, figure: Figure | None = None) -> None:
        self.text, self.figure = text, figure
        self.setAccessibleDescription(text)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(36, 12) * self.fontMetrics().height()

    def minimumSizeHint(self) -> QSize:
        return QSize(12, 7) * self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, figure = QRectF(self.rect()).adjusted(4, 0, -4, 0), self.figure
        with QPainter(self) as painter:
            area = self._paint_sentence(painter, area)
            if figure:
                paint_strips(painter, self.font(), area, figure)

    def _paint_sentence(self, painter: QPainter, area: QRectF) -> QRectF:
        """Write the sentence, and return the room that is left.

        The text shrinks to fit a fixed share of the area, so that the figure keeps still.
        """
        normal, share = self.fontInfo().pixelSize(), QRectF(area)
        beside = area.width() > _WIDE * area.height()
        if beside:
            share.setWidth(0.38 * area.width())
            largest = round(min(area.height() / 6.5, share.width() / 17))
        else:
            share.setHeight(min(_SENTENCE_SHARE * area.height(), 8 * normal))
            largest = round(min(share.height() / 3.3, share.width() / 36))
        share.setHeight(write_fitted(painter, self.font(), share, self.text, largest, beside))
        if beside:
            return area.adjusted(share.width() + 2 * normal, 0, 0, 0)
        return area.adjusted(0, share.height() + 4, 0, 0)


def write_fitted(
    painter: QPainter, font: QFont, area: QRectF, text: str, largest: float, centred: bool = False
) -> float:
    """Write a sentence as large as fits, and return the height that it and the area take."""
    normal = QFontInfo(font).pixelSize()
    for pixels in range(max(normal, min(2 * normal, round(largest))), round(0.7 * normal), -1):
        painter.setFont(sized(font, pixels))
        height = painter.boundingRect(area, _WRAPPED, text).height()
        if height <= area.height():
            break
    room = area.adjusted(0, 0, 0, max(0, height - area.height()))
    painter.setPen(QColor(theme.colours.text))
    painter.drawText(room, _WRAPPED | (_MIDDLE if centred else 0), text)
    return room.height()


def paint_strips(painter: QPainter, font: QFont, area: QRectF, figure: Figure) -> None:
    """Draw a figure's tallies, ruler and strips."""
    if figure.tallies:
        _paint_tallies(painter, font, area, figure.tallies)
    if figure.ruler:
        height = min(0.4 * area.height(), 4.5 * QFontMetricsF(font).height())
        _paint_ruler(
            painter, font, QRectF(area.left(), area.top(), area.width(), height), figure.ruler
        )
        area = area.adjusted(0, height + 2, 0, 0)
    if figure.groups:
        _paint_groups(painter, font, area, figure)


def _paint_groups(painter: QPainter, font: QFont, area: QRectF, figure: Figure) -> None:
    groups, line = figure.groups, QFontMetricsF(font).height()
    strips = [strip for group in groups for strip in group.strips]
    lines = len(strips) + _GAP_BETWEEN_GROUPS * (len(groups) - 1)
    height = int(min((area.height() - line - 2) / lines, 3.2 * line, area.width() / 19))
    height = max(height, 10)
    captions = sized(font, max(0.7 * line, 0.42 * height))
    margin = max(QFontMetricsF(captions).horizontalAdvance(group.caption) for group in groups)
    margin = min(margin + line, area.width() / 5)
    layout = StripPainter(figure.encoding, strips, font, area.width() - margin - 6, height)
    left = area.left() + margin + max(0.0, (area.width() - margin - layout.width) / 2)
    top = area.top() + max(0.0, (area.height() - layout.heading_height - lines * height) / 3)
    layout.paint_heading(painter, left, top, numbered=True)
    top += layout.heading_height
    for group in groups:
        painter.setFont(captions)
        cell = QRectF(left - margin, top, margin - 8, height * len(group.strips))
        write(painter, cell, group.caption, theme.colours.muted, LEFT)
        for number, strip in enumerate(group.strips):
            if strip.verdict == Fate.WINS:
                band = QRectF(left - 6, top + number * height, layout.width + 8, height)
                painter.fillRect(band, theme.tint(theme.colours.good, 0.14))
        layout.paint(painter, group.strips, left, top)
        top += int(height * (len(group.strips) + _GAP_BETWEEN_GROUPS))


def _paint_tallies(painter: QPainter, font: QFont, area: QRectF, tallies: Sequence[Tally]) -> None:
    line = QFontMetricsF(font).height()
    width = min(area.width() / len(tallies), 16 * line)
    widest = max(QFontMetricsF(sized(font, 100, True)).horizontalAdvance(t.value) for t in tallies)
    pixels = int(min(0.3 * area.height(), 5 * line, 100 * (width - line) / max(widest, 1)))
    widest = max(QFontMetricsF(sized(font, 100)).horizontalAdvance(t.caption) for t in tallies)
    caption_pixels = min(0.42 * pixels, 100 * (width - line / 2) / max(widest, 1))
    value, caption = sized(font, pixels, True), sized(font, max(0.75 * line, caption_pixels))
    cell = QRectF(0, area.center().y() - 1.1 * pixels, width, 1.3 * pixels)
    cell.moveLeft(area.center().x() - width * len(tallies) / 2)
    for tally in tallies:
        painter.setFont(value)
        write(painter, cell, tally.value, theme.colours.accent)
        painter.setFont(caption)
        write(painter, cell.translated(0, max(line, pixels)), tally.caption, theme.colours.muted)
        cell.translate(width, 0)


def _paint_ruler(painter: QPainter, font: QFont, area: QRectF, ruler: Ruler) -> None:
    """Draw each row as wide as its copies, to show why copies count in a draw by index."""
    colours, half, total = theme.colours, area.height() / 2 - 2, int(ruler.copies.sum())
    pixels = min(0.62 * half, QFontMetricsF(font).height())
    # Smaller type, while it can be read, lets every index be written out.
    fitting = 0.55 * area.width() / (total + 3)
    painter.setFont(sized(font, min(pixels, fitting) if fitting >= _LEAST_RULER_PIXELS else pixels))
    metrics = QFontMetricsF(painter.font())
    margin = metrics.horizontalAdvance("index  ")
    unit = min((area.width() - margin) / total, 3 * half)
    left = area.left() + margin + (area.width() - margin - unit * total) / 2
    rows = QRectF(left, area.top(), unit * total, half)
    indexes = rows.translated(0, half + 1)
    for name, band in (("row", rows), ("index", indexes)):
        write(painter, QRectF(left - margin, band.top(), margin, half), name, colours.muted, LEFT)

    def part(band: QRectF, first: int, amount: int) -> QRectF:
        gap = 2 if unit > 8 else 0
        return QRectF(left + first * unit, band.top(), max(2.0, amount * unit - gap), half)

    firsts = np.cumsum(ruler.copies) - ruler.copies
    hit = {int(row) for row in np.searchsorted(firsts, ruler.drawn, "right") - 1}
    spelled_out = unit >= metrics.horizontalAdvance(f"{total - 1}") + 4
    painter.fillRect(rows, QColor(colours.surface if unit > 8 else colours.zero))
    for row in range(len(firsts)) if len(firsts) < rows.width() / 2 else hit:
        cell = part(rows, firsts[row], ruler.copies[row])
        strength = 1.0 if row in hit else 0.2 if unit > 8 or row % 2 else 0.35
        painter.fillRect(cell, theme.tint(colours.accent, strength))
        label = f"{ruler.letter}{row}"
        if cell.width() >= metrics.horizontalAdvance(label) and (spelled_out or row in hit):
            write(painter, cell, label, colours.on_accent if row in hit else colours.text)
    if spelled_out:
        for index in range(total):
            drawn, cell = index in ruler.drawn, part(indexes, index, 1)
            painter.fillRect(cell, QColor(colours.changed if drawn else colours.window))
            write(painter, cell, str(index), theme.LIGHT.text if drawn else colours.muted)
        return
    width, reached = metrics.horizontalAdvance(f" {total} "), -1.0
    for index in sorted(set(ruler.drawn)):
        cell = QRectF(left + (index + 0.5) * unit - width / 2, indexes.top(), width, half)
        cell.moveLeft(max(cell.left(), reached))
        if cell.left() < area.right() - width / 2:
            painter.fillRect(cell, QColor(colours.changed))
            write(painter, cell, str(index), theme.LIGHT.text)
            reached = cell.right() + 2
