"""A small table of an inner step, drawn as large as its room allows."""

from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.playback.figures import NumberTable
from muga_gui.style import theme
from muga_gui.views.strips import LEFT, RIGHT, sized, write

_LINE, _GAP = 1.5, 1.1  # These are shares of the font's size.
_HEADING = 0.8
_LARGEST = 1.9


class NumberTableView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = NumberTable((), ())
        self.setAccessibleName("The step's numbers")

    def show_table(self, table: NumberTable) -> None:
        self.table = table
        lines = table.headings, *table.rows, *table.totals
        self.setAccessibleDescription("; ".join(", ".join(line) for line in lines))
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)

    def column_widths(self) -> list[float]:
        """The widths are in units of the font's size."""
        metrics, table = QFontMetricsF(sized(self.font(), 100)), self.table
        columns = zip(table.headings, *table.rows, *table.totals, strict=True)
        return [
            _GAP
            + max(
                _HEADING * metrics.horizontalAdvance(heading),
                *map(metrics.horizontalAdvance, cells),
            )
            / 100
            for heading, *cells in columns
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        table, colours, widths = self.table, theme.colours, self.column_widths()
        if not widths:
            return
        lines = [table.headings, *table.rows, *table.totals]
        fitting = self.width() / sum(widths), self.height() / (_LINE * len(lines))
        pixels = int(min(*fitting, _LARGEST * self.fontInfo().pixelSize()))
        band = QRectF(0, 0, pixels * sum(widths), pixels * _LINE)
        band.moveTo(
            (self.width() - band.width()) / 2, (self.height() - band.height() * len(lines)) / 2
        )
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                if number - 1 in table.lit:
                    painter.fillRect(band, theme.tint(colours.changed, 0.35))
                if number in (1, 1 + len(table.rows)):
                    painter.setPen(QColor(colours.faint))
                    painter.drawLine(QLineF(band.topLeft(), band.topRight()))
                painter.setFont(sized(self.font(), pixels if number else _HEADING * pixels))
                left, ink = (
                    band.left() + pixels * _GAP / 3,
                    colours.text if number else colours.muted,
                )
                for place, (text, width) in enumerate(zip(line, widths, strict=True)):
                    cell = QRectF(left, band.top(), pixels * (width - 2 * _GAP / 3), band.height())
                    write(painter, cell, text, ink, RIGHT if place else LEFT)
                    left += pixels * width
                band.translate(0, band.height())
