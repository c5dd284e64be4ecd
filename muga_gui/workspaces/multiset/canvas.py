"""The simple population beside its multipopulation, with a ribbon from each range to its row."""

from dataclasses import dataclass

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from engine.simulation import wording
from engine.simulation.sandbox.board import Board
from engine.simulation.sandbox.steps import Step
from muga_gui import theme
from muga_gui.widgets.genes import gene_width, paint_genotypes
from muga_gui.widgets.text import number

_CENTRE = Qt.AlignmentFlag.AlignCenter
_ROOM_FOR = 12  # individuals, so that a few inserts do not change the size
_MOVE_MILLISECONDS = 450


class Inks:
    """A genotype keeps its colour for as long as the sandbox is open."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __getitem__(self, genotype: str) -> str:
        series = theme.colours.series
        return series[self._numbers.setdefault(genotype, len(self._numbers)) % len(series)]

    def forget(self) -> None:
        self._numbers.clear()


@dataclass(frozen=True)
class _Place:
    """Where a genotype stands, in rows and in individuals. Fractions are on their way."""

    row: float
    first: float
    copies: float
    presence: float = 1.0


def _places(board: Board) -> dict[str, _Place]:
    columns = zip(board.genotypes, board.first_indexes.tolist(), board.copies.tolist(), strict=True)
    return {text: _Place(row, first, copies) for row, (text, first, copies) in enumerate(columns)}


def _between(old: _Place | None, new: _Place | None, share: float) -> _Place:
    known = old or new
    assert known
    absent = _Place(known.row, known.first, 0, 0)
    ends = zip(vars(old or absent).values(), vars(new or absent).values(), strict=True)
    return _Place(*(start + share * (end - start) for start, end in ends))


class Canvas(QWidget):
    picked = Signal(int)
    """The index of the individual, or of the first copy of the row, that was clicked."""

    def __init__(self, inks: Inks) -> None:
        super().__init__()
        self.step: Step | None = None
        self.secret = False
        """Whether what would give a prediction away is hidden."""
        self._inks = inks
        self._earlier: Board | None = None
        self._motion = QVariantAnimation(self)
        self._motion.setStartValue(0.0)
        self._motion.setEndValue(1.0)
        self._motion.setDuration(_MOVE_MILLISECONDS)
        self._motion.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._motion.valueChanged.connect(self.update)
        self.setAccessibleName("The population and its multipopulation")
        self.setToolTip("Click an individual or a row to pick its genotype and index")

    def show_step(self, step: Step, secret: bool = False) -> None:
        earlier = self.step.board if self.step else None
        self.step, self.secret = step, secret
        if earlier is not step.board:
            same = earlier and earlier.setup.problem is step.board.setup.problem
            self._earlier = earlier if same else None
            self._motion.stop()
            self._motion.start()
        self.setAccessibleDescription(step.sentence)
        self.restyle()

    def restyle(self) -> None:
        if self.step:
            board = self.step.board
            self._magnify(board)
            lines = max(board.support, board.individuals / 2) + 1
            self.setMinimumHeight(int(self._top + lines * self._line))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def _magnify(self, board: Board) -> None:
        """A small population grows to fill a large screen, for the back of the room."""
        font, room = QApplication.font(), (self.parentWidget() or self).size()
        line = QFontMetrics(font).height()
        lines = 2.6 + 1.75 * (max(_ROOM_FOR, board.individuals) + 1)
        scale = min(room.width() / (44 * line), room.height() / (lines * line))
        font.setPointSizeF(font.pointSizeF() * max(1.0, scale))
        self.setFont(font)

    def y_of_row(self, row: int) -> int:
        return int(self._top + (row + 0.5) * self._line)

    def point_of(self, index: int) -> QPointF:
        """The middle of an individual in the left list."""
        return QPointF(self.width() * 0.15, self._top + (index + 0.5) * self._individual_line)

    @property
    def _line(self) -> float:
        return round(self.fontMetrics().height() * 1.75)

    @property
    def _top(self) -> float:
        return 2.6 * self.fontMetrics().height()

    @property
    def _individual_line(self) -> float:
        """Individuals move closer together, so that their ribbons stay on the screen."""
        assert self.step
        return min(
            self._line, (self.height() - self._top - 4) / max(1, self.step.board.individuals)
        )

    def _columns(self) -> dict[str, QRectF]:
        assert self.step
        encoding, unit = self.step.board.setup.problem.encoding, self.fontMetrics().height()
        widths = {
            "Index": 2.8 * unit,
            "Copies": 3.2 * unit,
            "Fitness": 3.6 * unit,
            "Indexes": 4.2 * unit,
        }
        room = (self.width() - sum(widths.values()) - widths["Fitness"] - 5 * unit) / 2
        genes = max(3.6 * unit, gene_width(encoding, room, self._line - 4) * encoding.length) + 8
        left = [("Index", widths["Index"]), ("Genotype", genes), ("Fitness", widths["Fitness"])]
        right = [("Copies", widths["Copies"]), *left[1:], ("Indexes", widths["Indexes"])]
        found = {}
        for side, x, parts in (
            ("left", 2.0, left),
            ("right", self.width() - 2 - sum(w for _, w in right), right),
        ):
            found[side] = QRectF(x, 0, sum(width for _, width in parts), 0)
            for name, width in parts:
                found[f"{side} {name}"] = QRectF(x, 0, width, 0)
                x += width
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.step is None:
            return
        step, share = self.step, float(self._motion.currentValue())
        earlier = self._earlier if self._earlier and share < 1 else step.board
        old, new, columns = _places(earlier), _places(step.board), self._columns()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_headings(painter, columns, step)
            for text in old | new:
                board, settled = (step.board, new[text]) if text in new else (earlier, old[text])
                place = _between(old.get(text), new.get(text), share)
                group, row = self._spans(place)
                if min(group.top(), row.top()) > event.rect().bottom():
                    continue
                if max(group.bottom(), row.bottom()) >= event.rect().top():
                    lit = text in new and settled.row in step.rows
                    self._paint_genotype(painter, columns, board, int(settled.row), place, lit)

    def _spans(self, place: _Place) -> tuple[QRectF, QRectF]:
        """The vertical extent of a genotype's individuals, and of its row."""
        line = self._individual_line
        return (
            QRectF(0, self._top + place.first * line, 0, place.copies * line),
            QRectF(0, self._top + place.row * self._line, 0, self._line),
        )

    def _paint_headings(self, painter: QPainter, columns: dict[str, QRectF], step: Step) -> None:
        colours, line, bold = theme.colours, self.fontMetrics().height(), QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        board = step.board
        titles = {
            "left": (f"Simple population: {board.individuals} individuals", colours.simple),
            "right": (f"Multipopulation: {board.support} rows", colours.multiset),
        }
        for name, area in columns.items():
            side, _, heading = name.partition(" ")
            if (side == "right" and step.hidden == "multiset") or (
                heading == "Indexes" and step.hidden
            ):
                continue
            painter.setFont(self.font() if heading else bold)
            painter.setPen(QColor(colours.muted if heading else titles[side][1]))
            if heading:
                painter.drawText(QRectF(area.x(), 1.4 * line, area.width(), line), _CENTRE, heading)
            else:
                painter.drawText(QPointF(area.x() + 4, line), titles[side][0])

    def _paint_genotype(
        self,
        painter: QPainter,
        columns: dict[str, QRectF],
        board: Board,
        row: int,
        place: _Place,
        lit: bool,
    ) -> None:
        assert self.step
        step, text = self.step, board.genotypes[row]
        group, band = self._spans(place)
        ground = theme.tint(self._inks[text], 0.45 if lit else 0.2)
        painter.setOpacity(place.presence)
        if not self.secret:
            self._paint_individuals(painter, columns, board, row, place, ground)
        if step.hidden != "multiset":
            if not self.secret:
                start, end = columns["left"].right(), columns["right"].left()
                painter.fillPath(_ribbon(start, end, group, band), ground)
            first, copies = board.first_indexes[row], board.copies[row]
            indexes = wording.span(first, copies)
            if step.stale and text in step.stale.genotypes:
                old = step.stale.genotypes.index(text)
                indexes = wording.span(step.stale.first_indexes[old], step.stale.copies[old])
            cells = {
                "Copies": str(copies),
                "Indexes": "?" if self.secret else "" if step.hidden else indexes,
            }
            self._paint_line(painter, columns, "right", band, board, row, cells, ground, lit)
        painter.setOpacity(1)

    def _paint_individuals(
        self,
        painter: QPainter,
        columns: dict[str, QRectF],
        board: Board,
        row: int,
        place: _Place,
        ground: QColor,
    ) -> None:
        assert self.step
        line, seen = self._individual_line, self.visibleRegion().boundingRect()
        for copy in range(board.copies[row]):
            span = QRectF(0, self._top + (place.first + copy) * line, 0, line)
            if span.bottom() >= seen.top() and span.top() <= seen.bottom():
                index = int(board.first_indexes[row]) + copy
                painter.setOpacity(min(place.presence, max(0.0, place.copies - copy), 1.0))
                lit = index == self.step.index
                self._paint_line(
                    painter, columns, "left", span, board, row, {"Index": str(index)}, ground, lit
                )
        painter.setOpacity(place.presence)

    def _paint_line(
        self,
        painter: QPainter,
        columns: dict[str, QRectF],
        side: str,
        span: QRectF,
        board: Board,
        row: int,
        cells: dict[str, str],
        ground: QColor,
        lit: bool,
    ) -> None:
        def cell(name: str) -> QRectF:
            return QRectF(
                columns[name].x(), span.top() + 1, columns[name].width(), span.height() - 2
            )

        painter.fillRect(cell(side), ground)
        encoding, genes = (
            board.setup.problem.encoding,
            cell(f"{side} Genotype").adjusted(4, 1, -4, -1),
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        paint_genotypes(painter, genes, encoding, board.rows.genes[row : row + 1], genes.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if span.height() >= 0.8 * self.fontMetrics().height():
            painter.setPen(QColor(theme.colours.text))
            for name, text in {**cells, "Fitness": number(board.fitness[row])}.items():
                painter.drawText(cell(f"{side} {name}"), _CENTRE, text)
        if lit:
            painter.setPen(QPen(QColor(theme.colours.changed), 2.5))
            painter.drawRoundedRect(cell(side), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.step is None or event.position().y() < self._top:
            return
        board, down = self.step.board, event.position().y() - self._top
        if event.position().x() < self.width() / 2:
            index = int(down / self._individual_line)
            if index < board.individuals:
                self.picked.emit(index)
        elif (row := int(down / self._line)) < board.support:
            self.picked.emit(int(board.first_indexes[row]))


def _ribbon(start: float, end: float, group: QRectF, row: QRectF) -> QPainterPath:
    middle, path = (start + end) / 2, QPainterPath(QPointF(start, group.top() + 1))
    path.cubicTo(middle, group.top() + 1, middle, row.top() + 1, end, row.top() + 1)
    path.lineTo(end, row.bottom() - 1)
    path.cubicTo(middle, row.bottom() - 1, middle, group.bottom() - 1, start, group.bottom() - 1)
    return path
