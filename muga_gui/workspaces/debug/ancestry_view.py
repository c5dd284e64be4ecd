"""The ancestry graph: a line for each ancestor, with its genes under those of its descendants."""

import math
from itertools import count, cycle, filterfalse, pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPainterPath
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from engine.compiler.structs import Floats, Ints
from engine.core.encoding import Encoding, Flags
from engine.debugging.ancestry import Ancestor, Ancestry
from engine.debugging.breeding import Cause
from engine.playback.inheritance import inherits_by_position
from muga_gui.painters.base import painter_for
from muga_gui.plots.plot import pen
from muga_gui.style import theme
from muga_gui.widgets.tables import Index
from muga_gui.widgets.text import counted, number, tooltip

_OPERATORS = (Cause.MUTATION, Cause.REPAIR, Cause.CROSSOVER, Cause.LOCAL_SEARCH)
_MOST_COLUMNS = 2000
_MOST_LISTED = 8
_NARROWEST_CELL = 5
_MOST_NARROW_FRAMES = 40  # More frames would hide the genes.
_SMOOTHING = QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def how_made(ancestor: Ancestor) -> str:
    if not ancestor.causes:
        return "not followed" if ancestor.matters else "gave nothing"
    return ", ".join(ancestor.causes).removeprefix("the ").removeprefix("a ")


def _described(tree: Ancestry, ancestor: Ancestor) -> str:
    fitness = "" if math.isnan(ancestor.fitness) else f", with fitness {number(ancestor.fitness)}"
    born = f"Born in generation {ancestor.born.generation:,} ({how_made(ancestor)}){fitness}."
    passed_on = counted(ancestor.supplies.sum(), tree.encoding.trait_noun)
    others = " unchanged, and others blended or nudged" * ancestor.reworked
    text = f"{born} It passed on {passed_on}{others}."
    if tree.encoding.is_aligned:
        return text
    # A formula has no cells to point at, so the line lists what began with this ancestor.
    began = np.array([origin.ancestor is ancestor for origin in tree.origins])
    own = np.flatnonzero(began[tree.origin_of_gene] & ancestor.supplies).tolist()
    return "\n".join([text, *[*dict.fromkeys(map(tree.describe_gene, own))][:_MOST_LISTED]])


def _strengths(tree: Ancestry, ancestor: Ancestor) -> Floats:
    """A shade from 0 to 1 for each gene. In a tour, it shows whether the ancestor has an edge."""
    if inherits_by_position(tree.encoding):
        return tree.encoding.shades(ancestor.genes)
    return tree.encoding.shared_traits(tree.ancestors[0].genes, ancestor.genes).astype(float)


class Lane(NamedTuple):
    """An ancestor's column of the graph, which runs from its youngest child's line to its own."""

    column: int
    first_line: int
    last_line: int


def lanes_of(ancestors: list[Ancestor]) -> dict[Ancestor, Lane]:
    lines = {ancestor: line for line, ancestor in enumerate(ancestors)}
    lanes, taken = {ancestors[0]: Lane(0, 0, 0)}, set[int]()
    for line, child in enumerate(ancestors):
        own = lanes[child].column
        taken.discard(own)
        for parent in sorted(child.parents, key=lambda each: -int(each.supplies.sum())):
            if parent not in lanes:
                column = own if own not in taken else next(filterfalse(taken.__contains__, count()))
                lanes[parent] = Lane(column, line, lines[parent])
                taken.add(column)
    return lanes


class AncestryView(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.ancestry: Ancestry | None = None
        self._lanes: dict[Ancestor, Lane] = {}
        self._fills: list[str] = []
        self.setItemDelegate(_Lines(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Ancestors")

    def show_ancestry(self, ancestry: Ancestry | None) -> None:
        self.clear()
        self.ancestry = ancestry
        if ancestry:
            self._lanes = lanes_of(ancestry.ancestors)
            self._width_in_lanes = 1 + max(lane.column for lane in self._lanes.values())
            self.restyle()
            self.addItems([_described(ancestry, ancestor) for ancestor in ancestry.ancestors])

    def restyle(self) -> None:
        if self.ancestry:
            causes = {how_made(ancestor) for ancestor in self.ancestry.ancestors}
            self._widest_causes = max(map(self.fontMetrics().horizontalAdvance, causes))
            # Colours are given in order of position, so neighbours differ even if colours repeat.
            origins, colours = self.ancestry.origins, theme.colours
            series = cycle(colours.series[:1] + colours.series[2:7])  # Amber looks like a mutation.
            self._fills = [colours.changed] * len(origins)
            for place in dict.fromkeys(self.ancestry.origin_of_gene.tolist()):
                if origins[place].cause not in _OPERATORS:
                    self._fills[place] = next(series)
            fills = (*self._fills, colours.border)
            self._palette = np.array([QColor(colour).getRgb() for colour in fills], float)

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self.ancestry):
            return super().viewportEvent(event)
        index, tree = self.indexAt(event.pos()), self.ancestry
        if index.isValid():
            ancestor, strip = tree.ancestors[index.row()], self._areas(self.visualRect(index))[-1]
            text, length = _described(tree, ancestor), tree.encoding.length
            gene = int((event.x() - strip.left()) // (strip.width() / length))
            if tree.encoding.is_aligned and 0 <= gene < length and ancestor.supplies[gene]:
                text += f"\n{tree.describe_gene(gene)}"
            QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _areas(self, line: QRect) -> list[QRectF]:
        """The areas of a line that hold the graph, generation, fitness, causes and genes."""
        digit = self.fontMetrics().horizontalAdvance("0")
        graph = min(10.0 * self._width_in_lanes + 8, line.width() / 5)
        widths = graph, 9 * digit, 9 * digit, min(self._widest_causes + digit, line.width() / 3)
        edges = np.cumsum([0, *widths, line.width() - sum(widths) - 4]).tolist()
        return [
            QRectF(line.left() + left, line.top(), right - left, line.height())
            for left, right in pairwise(edges)
        ]

    def paint_line(self, painter: QPainter, line: QRect, place: int, selected: bool) -> None:
        assert self.ancestry
        ancestor, colours = self.ancestry.ancestors[place], theme.colours
        graph, born, fitness, made, strip = self._areas(line)
        if selected:
            painter.fillRect(line, QColor(colours.selection))
        painter.setPen(QColor(colours.text if ancestor.matters else colours.faint))
        for area, text, side in (
            (born, f"gen {ancestor.born.generation:,}", Qt.AlignmentFlag.AlignLeft),
            (
                fitness.adjusted(0, 0, -8, 0),
                f"{ancestor.fitness:.6g}".replace("nan", ""),
                Qt.AlignmentFlag.AlignRight,
            ),
            (made, how_made(ancestor), Qt.AlignmentFlag.AlignLeft),
        ):
            shown = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(area.width())
            )
            painter.drawText(area, _MIDDLE | side, shown)
        if self.ancestry.encoding.is_aligned:
            self._paint_genes(painter, strip.adjusted(0, 3, 0, -3), ancestor)
        else:
            self._write_genotype(painter, strip, ancestor)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_graph(painter, graph, ancestor, place)

    def _paint_graph(self, painter: QPainter, area: QRectF, ancestor: Ancestor, line: int) -> None:
        assert self.ancestry
        colours, step = theme.colours, (area.width() - 8) / self._width_in_lanes

        def x_of(each: Ancestor) -> float:
            return area.left() + 4 + (self._lanes[each].column + 0.5) * step

        pens = {True: pen(colours.muted, 1.4), False: pen(colours.border, 1.4)}
        centre = QPointF(x_of(ancestor), area.center().y())
        passing: dict[bool, list[QLineF]] = {False: [], True: []}
        for other, lane in self._lanes.items():
            if lane.first_line < line <= lane.last_line:
                x, end = x_of(other), centre.y() if other is ancestor else area.bottom()
                passing[other.matters].append(QLineF(x, area.top(), x, end))
        for matters, strokes in passing.items():
            painter.setPen(pens[matters])
            painter.drawLines(strokes)
        for parent in ancestor.parents:
            path = QPainterPath(centre)
            path.quadTo(x_of(parent), centre.y(), x_of(parent), area.bottom())
            painter.strokePath(path, pens[parent.matters])
        origins = zip(self.ancestry.origins, self._fills, strict=True)
        own = [colour for origin, colour in origins if origin.ancestor is ancestor]
        painter.setPen(pens[ancestor.matters])
        painter.setBrush(QColor(own[-1] if own else colours.surface))
        painter.drawEllipse(centre, 4, 4)

    def _write_genotype(self, painter: QPainter, area: QRectF, ancestor: Ancestor) -> None:
        """What it passed on has the colour of its origin, wherever it stands in the ancestor."""
        assert self.ancestry
        tree, plain = self.ancestry, (theme.colours.zero, theme.colours.one)
        dyes = np.full((1, tree.encoding.length), len(self._fills))
        dyes[0, ancestor.places[ancestor.supplies]] = tree.origin_of_gene[ancestor.supplies]
        ramps, words = [*((fill, fill) for fill in self._fills), plain], ancestor.genes[np.newaxis]
        painter_for(tree.encoding).paint(painter, area, words, area.height(), ramps, dyes)

    def _paint_genes(self, painter: QPainter, area: QRectF, ancestor: Ancestor) -> None:
        assert self.ancestry
        tree, colours, length = self.ancestry, theme.colours, self.ancestry.encoding.length
        shown = np.arange(0, length, -(-length // _MOST_COLUMNS))
        colour = self._palette[np.where(ancestor.supplies, tree.origin_of_gene, -1)[shown]]
        strength = 0.35 + 0.65 * _strengths(tree, ancestor)[shown, np.newaxis]
        background = np.array(QColor(colours.surface).getRgb(), float)
        cells = background + strength * (colour - background)
        pixels = cells.round().astype(np.uint8).tobytes()
        painter.setRenderHints(_SMOOTHING, False)
        painter.drawImage(area, QImage(pixels, len(shown), 1, QImage.Format.Format_RGBA8888))
        width = area.width() / length
        if width >= _NARROWEST_CELL:
            painter.setPen(pen(colours.surface))
            for x in area.left() + width * np.arange(1, length):
                painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        made_here = [
            place
            for place, origin in enumerate(tree.origins)
            if origin.ancestor is ancestor and origin.cause in _OPERATORS
        ]
        painter.setPen(pen(colours.text))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        framed = shown[np.isin(tree.origin_of_gene[shown], made_here)]
        if width >= _NARROWEST_CELL or len(framed) <= _MOST_NARROW_FRAMES:
            for left in area.left() + framed * width:
                painter.drawRect(QRectF(left, area.top(), width, area.height()))
        if tree.encoding.separator and inherits_by_position(tree.encoding):
            on_light = cells[:, :3] @ (0.3, 0.6, 0.1) > 128
            self._write_values(painter, area, tree.encoding, ancestor.genes, on_light)

    def _write_values(
        self, painter: QPainter, area: QRectF, encoding: Encoding, genes: Ints, on_light: Flags
    ) -> None:
        """Write each gene's value if there is room, since a shade cannot show it exactly."""
        font, width = self.font(), area.width() / encoding.length
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        if width < painter.fontMetrics().horizontalAdvance(f"{encoding.widest_gene_text} "):
            return
        for place, text in enumerate(encoding.gene_texts(genes)):
            painter.setPen(QColor(theme.LIGHT.text if on_light[place] else theme.DARK.text))
            cell = QRectF(area.left() + place * width, area.top() - 3, width, area.height() + 6)
            if painter.fontMetrics().horizontalAdvance(text) < width:
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)


class _Lines(QStyledItemDelegate):
    def __init__(self, view: AncestryView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self._view.fontMetrics().height() + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        selected = QStyle.StateFlag.State_Selected in option.state
        self._view.paint_line(painter, option.rect, index.row(), selected)
        painter.restore()
