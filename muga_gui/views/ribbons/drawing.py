"""Draws the simple population beside its multipopulation, with a ribbon from range to row."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen

from engine.compiler.structs import Floats
from engine.support import wording
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Step
from muga_gui.style import theme
from muga_gui.views.genes import gene_width, paint_genotypes
from muga_gui.views.ribbons.genotype_colours import GenotypeColours
from muga_gui.views.ribbons.motion import Motion, Position
from muga_gui.widgets.text import number

HEADING_LINES, ROW_LINES = 2.6, 1.75
"""The heights of the headings and of a row, in lines of text."""
_CENTRE = Qt.AlignmentFlag.AlignCenter


class DrawnTable:
    """The columns of one of the two populations."""

    def __init__(self, left: float, widths: dict[str, float]) -> None:
        self.left, self.right, self.widths = left, left + sum(widths.values()), widths
        self._lefts = dict(zip(widths, accumulate(widths.values(), initial=left), strict=False))

    def line(self, top: float, height: float) -> QRectF:
        return QRectF(self.left, top + 1, self.right - self.left, height - 2)

    def cell(self, heading: str, line: QRectF) -> QRectF:
        return QRectF(self._lefts[heading], line.top(), self.widths[heading], line.height())


class Geometry:
    def __init__(self, state: SandboxState, size: QSize, text_height: int) -> None:
        self.text_height = unit = text_height
        self.top, self.row_height = HEADING_LINES * unit, round(ROW_LINES * unit)
        # Individuals move closer together, so that their ribbons stay on the screen.
        fitting = (size.height() - self.top - 4) / max(1, state.individuals)
        self.individual_height = max(1.0, min(self.row_height, fitting))
        index, copies, fitness, indexes = (share * unit for share in (2.8, 3.2, 3.6, 4.2))
        ribbons, encoding = 5 * unit, state.setup.problem.encoding
        room = (size.width() - index - copies - 2 * fitness - indexes - ribbons) / 2
        genes = gene_width(encoding, room, self.row_height - 4) * encoding.length
        shared = {"Genotype": max(3.6 * unit, genes) + 8, "Fitness": fitness}
        self.simple = DrawnTable(2, {"Index": index, **shared})
        widths = {"Copies": copies, **shared, "Indexes": indexes}
        self.multiset = DrawnTable(size.width() - 2 - sum(widths.values()), widths)

    def individual_line(self, index: float) -> QRectF:
        return self.simple.line(self.top + index * self.individual_height, self.individual_height)

    def row_line(self, row: float) -> QRectF:
        return self.multiset.line(self.top + row * self.row_height, self.row_height)


@dataclass(frozen=True)
class _Genotype:
    state: SandboxState
    row: int
    position: Position
    background: QColor
    lit: bool


@dataclass(frozen=True)
class Drawing:
    """Paints the visible part of a step once."""

    painter: QPainter
    geometry: Geometry
    visible: QRectF
    step: Step
    concealed: bool
    """Whether what would give a prediction away is hidden."""

    def paint(self, motion: Motion, share: float, palette: GenotypeColours) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_headings()
        geometry, step, positions = self.geometry, self.step, motion.at(share)
        rows, firsts, copies, opacities = positions.T
        row_tops = geometry.top + rows * geometry.row_height
        range_tops = geometry.top + firsts * geometry.individual_height
        range_bottoms = range_tops + copies * geometry.individual_height
        rows_seen = self._in_sight(row_tops, row_tops + geometry.row_height)
        ranges_seen, lit_rows = self._in_sight(range_tops, range_bottoms), set(step.rows)
        # A ribbon with neither end in sight would tie nothing together.
        for place in np.flatnonzero((rows_seen | ranges_seen) & (opacities > 0)):
            state, row = motion.rows[place]
            lit = state is step.state and row in lit_rows
            background = palette.tint(state.keys[row], 0.45 if lit else 0.2)
            genotype = _Genotype(state, row, Position(*positions[place].tolist()), background, lit)
            if not self.concealed:
                self._paint_individuals(genotype)
            self.painter.setOpacity(genotype.position.opacity)
            if not self.concealed and step.hidden != "multiset":
                self._paint_ribbon(genotype)
            if rows_seen[place] and step.hidden != "multiset":
                self._paint_row(genotype)

    def _in_sight(self, tops: Floats, bottoms: Floats) -> NDArray[np.bool_]:
        return (bottoms >= self.visible.top()) & (tops <= self.visible.bottom())

    def _paint_headings(self) -> None:
        state, colours, hidden = self.step.state, theme.colours, self.step.hidden
        title = f"Simple population: {wording.count(state.individuals, 'individual')}"
        self._paint_heading(self.geometry.simple, title, colours.simple)
        if hidden != "multiset":
            title = f"Multipopulation: {wording.count(state.support, 'row')}"
            self._paint_heading(self.geometry.multiset, title, colours.multiset)

    def _paint_heading(self, table: DrawnTable, title: str, colour: str) -> None:
        painter, height, font = self.painter, self.geometry.text_height, self.painter.font()
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(table.left + 4, height), title)
        painter.setFont(font)
        painter.setPen(QColor(theme.colours.muted))
        line = QRectF(0, 1.4 * height, 0, height)
        for heading in table.widths:
            if not (heading == "Indexes" and self.step.hidden):
                painter.drawText(table.cell(heading, line), _CENTRE, heading)

    def _paint_individuals(self, genotype: _Genotype) -> None:
        geometry, state, position = self.geometry, genotype.state, genotype.position
        top, bottom = (
            (y - geometry.top) / geometry.individual_height - position.first_index
            for y in (self.visible.top(), self.visible.bottom())
        )
        copies = min(int(state.copies[genotype.row]), math.ceil(bottom))
        for copy in range(max(0, math.floor(top)), copies):
            index = int(state.first_indexes[genotype.row]) + copy
            line = geometry.individual_line(position.first_index + copy)
            self.painter.setOpacity(max(0.0, min(position.opacity, position.copies - copy)))
            self._paint_line(geometry.simple, line, genotype, {"Index": str(index)})
            if index == self.step.index:
                self._paint_frame(line)

    def _paint_row(self, genotype: _Genotype) -> None:
        state, row, stale = genotype.state, genotype.row, self.step.stale
        indexes = wording.span(state.first_indexes[row], state.copies[row])
        if stale and (old := stale.row_of.get(state.keys[row])) is not None:
            indexes = wording.span(stale.first_indexes[old], stale.copies[old])
        if self.concealed or self.step.hidden:
            indexes = "?" if self.concealed else ""
        line = self.geometry.row_line(genotype.position.row)
        texts = {"Copies": str(state.copies[row]), "Indexes": indexes}
        self._paint_line(self.geometry.multiset, line, genotype, texts)
        if genotype.lit:
            self._paint_frame(line)

    def _paint_line(
        self, table: DrawnTable, line: QRectF, genotype: _Genotype, texts: dict[str, str]
    ) -> None:
        painter, state, row = self.painter, genotype.state, genotype.row
        painter.fillRect(line, genotype.background)
        area = table.cell("Genotype", line).adjusted(4, 1, -4, -1)
        encoding, genes = state.setup.problem.encoding, state.rows.genes[row : row + 1]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        paint_genotypes(painter, area, encoding, genes, area.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if line.height() + 2 >= 0.8 * self.geometry.text_height:
            painter.setPen(QColor(theme.colours.text))
            for heading, text in {**texts, "Fitness": number(state.fitness[row])}.items():
                painter.drawText(table.cell(heading, line), _CENTRE, text)

    def _paint_frame(self, line: QRectF) -> None:
        self.painter.setPen(QPen(QColor(theme.colours.changed), 2.5))
        self.painter.drawRoundedRect(line, 3, 3)

    def _paint_ribbon(self, genotype: _Genotype) -> None:
        geometry, position = self.geometry, genotype.position
        start = geometry.individual_line(position.first_index).topRight()
        bottom = geometry.individual_line(position.first_index + position.copies - 1).bottomRight()
        row = geometry.row_line(position.row)
        middle, path = (start.x() + row.left()) / 2, QPainterPath(start)
        path.cubicTo(QPointF(middle, start.y()), QPointF(middle, row.top()), row.topLeft())
        path.lineTo(row.bottomLeft())
        path.cubicTo(QPointF(middle, row.bottom()), QPointF(middle, bottom.y()), bottom)
        self.painter.fillPath(path, genotype.background)
