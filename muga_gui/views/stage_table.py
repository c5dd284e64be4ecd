"""An input or the output of a stage, with the rows of the present event lit."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from engine.playback import Playback
from engine.playback.figures import Strip
from engine.playback.stages import Panel
from engine.playback.tables import Entry, Place, index_ranges
from engine.support import wording
from muga_gui.style import theme
from muga_gui.views.strips import LEFT, StripPainter, sized, write

_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_PAD = 6
_LEAST_ROW_HEIGHT = 15


class StageTable(QAbstractScrollArea):
    """A table that paints only its visible rows, so that it may be very long."""

    picked = Signal(object)
    """It carries the entry that was double-clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.entries: list[Entry] = []
        self.lit: list[int] = []
        self._playback: Playback | None = None
        self._place, self._most_rows = Place.PARENTS, 1
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("Double-click a row to list only the events of its genotype")

    def show_panel(self, playback: Playback, panel: Panel, entries: list[Entry]) -> None:
        event, phase = playback.event, playback.event.phase
        self._playback, self._place, self.entries = playback, panel.place, entries
        self.title = panel.title
        self.setAccessibleName(panel.title)
        # Rows keep one height while a stage fills its table.
        self._most_rows = max(map(len, (*phase.at_start.values(), *phase.at_end.values())))
        self.lit = [
            entry.row
            for entry in event.entries
            if entry.place == panel.place
            and entry.row < len(entries)
            and (not panel.frozen or entries[entry.row].equals(entry))
        ]
        self._fit_scroll_bar()
        bar = self.verticalScrollBar()
        # The table scrolls to a winner's row last, so that it is always visible.
        winner = getattr(event, "winner", None)
        winning = [winner.row] if winner and winner.place == panel.place else []
        for row in self.lit[::-1] + winning:
            if not bar.value() <= row < bar.value() + bar.pageStep():
                bar.setValue(row - bar.pageStep() // 2)
        self.viewport().update()

    def empty(self) -> None:
        self._playback, self.title, self.entries, self.lit = None, "", [], []
        self._fit_scroll_bar()
        self.viewport().update()

    def restyle(self) -> None:
        self._fit_scroll_bar()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        line = int((event.position().y() - self._top) // self._row_height)
        if line >= 0 and (row := self.verticalScrollBar().value() + line) < len(self.entries):
            self.picked.emit(self.entries[row])

    @property
    def _top(self) -> int:
        line = self.fontMetrics().height()
        return round(min(2.3 * line, max(38, 1.9 * line, self.height() / 6)))

    @property
    def _row_height(self) -> int:
        line, room = self.fontMetrics().height(), self.viewport().height() - self._top
        fitting = min(room // max(1, self._most_rows), 3 * line, self.width() // 12)
        return fitting if fitting >= _LEAST_ROW_HEIGHT else line + 2

    def _fit_scroll_bar(self) -> None:
        page = max(1, (self.viewport().height() - self._top) // self._row_height)
        self.verticalScrollBar().setPageStep(page)
        self.verticalScrollBar().setRange(0, max(0, len(self.entries) - page))

    def _strips(self, playback: Playback, first: int) -> list[Strip]:
        shown = self.entries[first : first + self.verticalScrollBar().pageStep() + 1]
        start = sum(entry.copies for entry in self.entries[:first])
        indexed = playback.scene.counts_copies(self._place) and self.width() > 15 * self._row_height
        return [
            playback.strip(entry, playback.event.phase, remark=span * indexed)
            for entry, span in zip(shown, index_ranges(shown, start), strict=True)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._playback is None:
            return
        colours, first = theme.colours, self.verticalScrollBar().value()
        width, height = self.viewport().width(), self._row_height
        strips, encoding = self._strips(self._playback, first), self._playback.scene.encoding
        layout = StripPainter(encoding, strips, self.font(), width - 2 * _PAD, height, "indexes")
        left = max(_PAD, (width - layout.width) // 2)
        with QPainter(self.viewport()) as painter:
            self._paint_title(painter, self._playback)
            for line, entry in enumerate(self.entries[first : first + len(strips)]):
                if entry.row in self.lit:
                    band = QRectF(0, self._top + line * height, width, height)
                    painter.fillRect(band, theme.tint(colours.changed, 0.3))
            if strips:
                layout.paint_heading(painter, left, self._top - layout.heading_height, False)
            layout.paint(painter, strips, left, self._top)
            for line, entry in enumerate(self.entries[first : first + len(strips)]):
                if entry.copies == 0:  # The row has no copies left, so it is faded.
                    veil = theme.tint(colours.changed, 0.3 * (entry.row in self.lit))
                    veil.setAlphaF(0.68)
                    painter.fillRect(QRectF(0, self._top + line * height, width, height), veil)

    def _paint_title(self, painter: QPainter, playback: Playback) -> None:
        area = QRectF(_PAD, 0, self.viewport().width() - 2 * _PAD, 0.56 * self._top)
        painter.setFont(sized(self.font(), 0.38 * self._top, True))
        write(painter, area, self.title, theme.colours.text, LEFT)
        area.setLeft(area.left() + QFontMetricsF(painter.font()).horizontalAdvance(self.title) + 8)
        size = wording.count(len(self.entries), "row")
        if playback.scene.counts_copies(self._place):
            individuals = wording.count(sum(entry.copies for entry in self.entries), "individual")
            both = f"{size}, {individuals}"
            size = both if self.fontMetrics().horizontalAdvance(both) < area.width() else size
        painter.setFont(sized(self.font(), 0.32 * self._top))
        write(painter, area, size, theme.colours.muted, _RIGHT)
