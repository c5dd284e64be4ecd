"""One inner step of an event: its sentence above its strips, table and drawings."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.playback.figures import Figure
from muga_gui.views.event_view import EventView, paint_strips, write_fitted
from muga_gui.views.number_table import NumberTableView
from muga_gui.widgets.canvas_view import CanvasView

_SENTENCE_SHARE = 0.21
_GAP = 10
_USUAL_LINES = 25
"""In a view with room for more lines of text than this, the drawings' labels grow."""


class StepView(EventView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The present step")
        self.table, self.drawings = NumberTableView(), [CanvasView() for _ in range(3)]
        self._strips = QRect()
        parts: list[QWidget] = [self.table, *self.drawings]
        for part in parts:
            part.setParent(self)
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The arrow keys go on stepping.
            part.hide()
        for drawing in self.drawings:
            drawing.setAccessibleName("The step's picture")

    def show_text(self, text: str, figure: Figure | None = None) -> None:
        super().show_text(text, figure)
        if figure and figure.table:
            self.table.show_table(figure.table)
        for drawing, canvas in zip(self.drawings, figure.canvases if figure else (), strict=False):
            drawing.zoom(0)
            drawing.show_canvas(canvas)
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        return QSize(12, 10) * self.fontMetrics().height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def restyle(self) -> None:
        self._arrange()

    def _picture_font(self) -> QFont:
        font, lines = QFont(self.font()), self.height() / self.fontMetrics().height()
        font.setPointSizeF(font.pointSizeF() * min(1.6, max(1, lines / _USUAL_LINES)))
        return font

    def _arrange(self) -> None:
        """Strips take what they need at the top. The table and the drawings share the rest."""
        figure, line = self.figure, self.fontMetrics().height()
        area = self.rect().adjusted(4, round(_SENTENCE_SHARE * self.height()) + 4, -4, 0)
        canvases, has_table = figure.canvases if figure else (), bool(figure and figure.table)
        self._strips = QRect(area)
        if figure and figure.groups and (canvases or has_table):
            strips = sum(len(group.strips) for group in figure.groups)
            self._strips.setHeight(round(min(0.36 * area.height(), line * (1.6 + 2.6 * strips))))
            area.setTop(self._strips.bottom() + _GAP // 2)
        self.table.setVisible(has_table)
        if has_table:
            needed = 1.9 * self.fontInfo().pixelSize() * sum(self.table.column_widths())
            width = round(min(needed, 0.45 * area.width())) if canvases else area.width()
            self.table.setGeometry(area.left(), area.top(), width, area.height())
            area.setLeft(area.left() + width + _GAP)
        width = area.width() // max(1, len(canvases))
        for number, drawing in enumerate(self.drawings):
            drawing.setVisible(number < len(canvases))
            drawing.setFont(self._picture_font())
            drawing.setGeometry(area.left() + number * width, area.top(), width, area.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        top = QRectF(4, 0, self.width() - 8, _SENTENCE_SHARE * self.height())
        with QPainter(self) as painter:
            write_fitted(
                painter, self.font(), top, self.text, min(top.height() / 3.9, top.width() / 42)
            )
            if self.figure and not self.figure.is_drawing:
                paint_strips(painter, self._picture_font(), QRectF(self._strips), self.figure)
