"""The indexes from 0 up, cut into the ranges of the rows."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.charts.ticks import round_up
from engine.teaching.sandbox.steps import Step
from muga_gui.style import theme
from muga_gui.views.ribbons.genotype_colours import GenotypeColours

_CENTRE = Qt.AlignmentFlag.AlignCenter


class IndexRuler(QWidget):
    def __init__(self, palette: GenotypeColours) -> None:
        super().__init__()
        self._palette = palette
        self._step: Step | None = None
        self.setAccessibleName("Index ruler")
        self.setToolTip("Each row owns a range of indexes as long as its number of copies")

    def show_step(self, step: Step | None) -> None:
        self._step = step
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, int(2.6 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        step, metrics = self._step, self.fontMetrics()
        if step is None or step.hidden or not step.state.support:
            return
        state, line = step.stale or step.state, metrics.height()
        lit = {step.state.keys[row] for row in step.rows}
        left = metrics.horizontalAdvance("Indexes    ")
        unit = (self.width() - left - 2) / state.individuals
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.muted))
            painter.drawText(QRectF(4, 1.4 * line, left, line), "Indexes")
            every = int(round_up(1 + metrics.horizontalAdvance(f"{state.individuals}" * 2) // unit))
            for index in range(0, state.individuals, every):
                mark = QRectF(left + (index + 0.5) * unit - 30, 1.4 * line, 60, line)
                painter.drawText(mark, _CENTRE, str(index))
            painter.setPen(QColor(theme.colours.text))
            ranges = zip(
                state.keys, state.first_indexes.tolist(), state.copies.tolist(), strict=True
            )
            painted_to = 0.0
            for row, (key, first, copies) in enumerate(ranges):
                span = QRectF(left + first * unit, 1, max(1.0, copies * unit - 2), 1.3 * line)
                if span.right() < painted_to + 1:  # Many rows may share a pixel.
                    continue
                painted_to = span.right()
                painter.fillRect(span, self._palette.tint(key, 0.55 if key in lit else 0.3))
                if span.width() > line:
                    text = state.setup.problem.encoding.short_text(state.rows.genes[row])
                    if metrics.horizontalAdvance(text) < span.width():
                        painter.drawText(span, _CENTRE, text)
            if step.index is not None and not step.stale:
                painter.setPen(QPen(QColor(theme.colours.changed), 2.5))
                painter.drawRect(
                    QRectF(left + step.index * unit, 1, max(2.0, unit - 2), 2.45 * line)
                )
