"""The multipopulation table."""

from collections import Counter

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from muga_gui.painters.base import painter_for
from muga_gui.painters.variables import VariablesPainter
from muga_gui.session.runner import Runner
from muga_gui.style import theme
from muga_gui.views.population_model import PopulationModel, TableColumn, TableRows
from muga_gui.widgets.glossary import mentions
from muga_gui.widgets.tables import CompactTable

_LEFT = Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_PAD = 6
_LEAST_COLUMN = 20
_LEAST_GENOTYPE_DIGITS = 10
_GAP = 14
"""This gap parts the right-aligned fitness from the left-aligned column after it."""


def _readable_width(rows: TableRows, metrics: QFontMetrics) -> int:
    """The width that the genotype's column needs in order to write each gene's value."""
    encoding = rows.problem.encoding
    gene = metrics.horizontalAdvance(painter_for(encoding).narrowest_text) + 6
    return encoding.length * gene + 2 * _PAD + _GAP


class _Header(QHeaderView):
    """A dotted line shows which headings the glossary explains in their tooltips."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        super().paintSection(painter, rect, section)
        painter.restore()
        if section == TableColumn.GENOTYPE and self._paint_names(painter, QRectF(rect)):
            return
        if mentions(text := self.model().headerData(section, self.orientation()) or ""):
            metrics, left = self.fontMetrics(), rect.left() + _PAD
            right = min(left + metrics.horizontalAdvance(text), rect.right())
            y = rect.center().y() + metrics.height() // 2
            painter.setPen(QPen(QColor(theme.colours.faint), 1, Qt.PenStyle.DotLine))
            painter.drawLine(left, y, right, y)

    def _paint_names(self, painter: QPainter, area: QRectF) -> bool:
        """Head each named variable's cells with its name. Return whether there is room for that."""
        table = self.parent()
        if not (isinstance(table, PopulationTable) and (rows := table.population.rows)):
            return False
        genes, cells = painter_for(rows.problem.encoding), area.adjusted(_PAD, 0, -_PAD, -1)
        least = genes.encoding.length * self.fontMetrics().horizontalAdvance("0000")
        if not isinstance(genes, VariablesPainter) or cells.width() < least:
            return False
        painter.fillRect(area.adjusted(0, 0, 0, -1), QColor(theme.colours.surface))
        painter.setPen(QColor(theme.colours.muted))
        genes.paint_headings(painter, cells, table.verticalHeader().defaultSectionSize())
        return True


class PopulationTable(CompactTable):
    """Paints its visible rows in one pass, since a call for each cell is too slow for live use."""

    def __init__(self, name: str = "Population", best_first: bool = True) -> None:
        self.population = PopulationModel()
        super().__init__(self.population, name)
        self._best_first = best_first
        self.favours_genes = False
        """Whether the indexes give way, if that lets the genes be written out."""
        self.grows = False
        """Whether the text of a small population grows to fill the table."""
        self.largest = 2.0
        self.shows_single_copies = True
        """It grows to at most this many times the usual size."""
        self._font, self._fitted_rows = QApplication.font(), 0
        self._copier = Runner(self)  # Many rows of reals are slow to write out.
        self._widest: Counter[int] = Counter()
        """The width of each column's widest text. Columns only grow, so that they stand still."""
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.setHorizontalHeader(header := _Header())
        header.setSectionsClickable(True)
        header.setDefaultAlignment(_LEFT)
        header.setMinimumSectionSize(_LEAST_COLUMN)  # Qt's own minimum grows with the text.
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.sortByColumn(TableColumn.INDEXES, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.restyle()

    def show_rows(self, rows: TableRows) -> None:
        before = self.population.rows
        if self._best_first and (before is None or before.problem.goal != rows.problem.goal):
            falling = rows.problem.goal == "max"
            self.sortByColumn(TableColumn.FITNESS, Qt.SortOrder(int(falling)))
        columns = self.population.columnCount()
        self.population.show(rows)
        is_other_problem = before is None or before.problem is not rows.problem
        if is_other_problem or columns != self.population.columnCount():
            self.clearSelection()
            self.horizontalHeader().viewport().update()
            self._widest.clear()
            self._fitted_rows = 0
        # The size stands still while the number of rows changes only a little.
        if not self._fitted_rows / 2 <= len(rows.copies) < self._fitted_rows:
            self._fitted_rows = len(rows.copies) + 1
            self._fit()
        self.viewport().update()

    def selected_rows(self) -> list[int]:
        """Return the selected rows' numbers in the population, in the order shown."""
        return [int(self.population.order[line]) for line in self.selected_cells()[0]]

    def copy(self) -> None:
        """Copy the selected genotypes to the clipboard, one to a line."""
        if (rows := self.population.rows) and (chosen := self.selected_rows()):
            texts = (rows.text(row, TableColumn.GENOTYPE) for row in chosen)
            self._copier.compute(lambda _: "\n".join(texts), QApplication.clipboard().setText)

    def restyle(self) -> None:
        self.setMinimumWidth(24 * QFontMetrics(QApplication.font()).horizontalAdvance("0"))
        self._widest.clear()
        self._fit()

    def _fit(self) -> None:
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * self._magnification())
        if font != self._font:
            self._font = font
            self._widest.clear()
        self.set_row_height(QFontMetrics(font).height() + 4)
        self._share_width()

    def _magnification(self) -> float:
        """Grow in steps, for as long as every row and every gene can still be read."""
        rows, metrics = self.population.rows, QFontMetrics(QApplication.font())
        if not (self.grows and rows and self._fitted_rows):
            return 1.0
        height = self.viewport().height() / self._fitted_rows - 5
        others = metrics.horizontalAdvance("Copies Fitness Indexes") + 80
        width = (self.width() - 12) / (others + _readable_width(rows, metrics))
        return max(1.0, min(int(10 * min(height / metrics.height(), width)) / 10, self.largest))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _share_width(self) -> None:
        """Set the columns' widths.

        The genotype gets the room that is left, and a narrow table leaves out the optional columns.
        """
        rows, room = self.population.rows, self.viewport().width()
        measure = QFontMetrics(self._font).horizontalAdvance
        widths: dict[int, int] = {
            TableColumn.COPIES: measure("Copies") + 22,
            TableColumn.FITNESS: measure(
                "Objectives" if rows and rows.problem.objectives else "Fitness"
            )
            + 26,
        }
        if rows and rows.kind != "multiset" and not self.shows_single_copies:
            del widths[TableColumn.COPIES]
        columns = range(self.population.columnCount())
        optional = {
            column: measure(self.population.headerData(column, Qt.Orientation.Horizontal)) + 30
            for column in columns[len(TableColumn) :]
        }
        indexes = measure("Indexes") + 2 * _PAD + 4
        wanted = measure("0") * 20
        if rows and len(rows.copies):
            sample = range(min(8, len(rows.copies)))
            fitness = max(measure(rows.text(row, TableColumn.FITNESS) + "★ ") for row in sample)
            widths[TableColumn.FITNESS] = max(widths[TableColumn.FITNESS], fitness + 2 * _PAD)
            if phenotype := max(measure(rows.text(row, TableColumn.PHENOTYPE)) for row in sample):
                optional[TableColumn.PHENOTYPE] = (
                    max(measure("Phenotype") + 14, phenotype) + 2 * _PAD
                )
        for column, widest in self._widest.items():
            group = widths if column in widths else optional
            group[column] = max(group.get(column, 0), widest + 2 * _PAD)
        indexes = max(indexes, optional.pop(TableColumn.INDEXES, 0))
        is_own = bool(rows and rows.problem.runs_users_code and TableColumn.PHENOTYPE in optional)
        shortest = min(optional.get(TableColumn.PHENOTYPE, 0), measure("0") * 16)
        readable = _readable_width(rows, QFontMetrics(self._font)) if rows else 0
        # Written genes get room before the other columns do, except a user's own phenotype.
        if sum(widths.values()) + readable + (shortest + _GAP) * is_own <= room:
            wanted = max(wanted, readable)
        least = wanted if self.favours_genes else measure("0") * _LEAST_GENOTYPE_DIGITS
        if is_own:
            optional[TableColumn.INDEXES] = indexes
        elif sum(widths.values()) + _GAP + indexes + least <= room:
            widths[TableColumn.INDEXES] = indexes
        header, place = self.horizontalHeader(), TableColumn.PHENOTYPE - is_own
        header.moveSection(header.visualIndex(TableColumn.PHENOTYPE), place)
        for column, width in optional.items():
            spare = room - sum(widths.values()) - wanted - _GAP
            least = shortest if column == TableColumn.PHENOTYPE else width
            if least <= spare:
                widths[column] = min(width, spare)
        if max(widths) > TableColumn.FITNESS:
            widths[TableColumn.FITNESS] += _GAP
        widths[TableColumn.GENOTYPE] = max(_LEAST_COLUMN, room - sum(widths.values()))
        if rows:
            encoding, height = rows.problem.encoding, self.verticalHeader().defaultSectionSize()
            gene = painter_for(encoding).gene_width(room, height)
            usable = int(encoding.length * gene) + 3 * _PAD
            widths[TableColumn.GENOTYPE] = min(widths[TableColumn.GENOTYPE], max(wanted, usable))
        for column in columns:
            self.setColumnHidden(column, column not in widths)
            if column in widths:
                self.setColumnWidth(column, widths[column])

    def paintEvent(self, event: QPaintEvent) -> None:
        rows, first = self.population.rows, self.rowAt(0)
        if rows is None or first < 0:
            return
        height, top = self.rowHeight(first), self.rowViewportPosition(first)
        shown = self.population.order[first : first + self.viewport().height() // height + 2]
        areas = {
            column: QRectF(
                self.columnViewportPosition(column) + _PAD,
                top,
                self.columnWidth(column) - 2 * _PAD,
                height,
            )
            for column in range(self.population.columnCount())
            if not self.isColumnHidden(column)
        }
        if max(areas) > TableColumn.FITNESS:
            areas[TableColumn.FITNESS].adjust(0, 0, -_GAP, 0)
        with QPainter(self.viewport()) as painter:
            painter.setFont(self._font)
            copies = areas.get(TableColumn.COPIES, QRectF(0, top, 0, height))
            self._paint_grounds(painter, rows, shown.tolist(), first, copies)
            genotypes = areas.pop(TableColumn.GENOTYPE)
            painter_for(rows.problem.encoding).paint(painter, genotypes, rows.genes[shown], height)
            for column, area in areas.items():
                self._paint_texts(painter, rows, shown.tolist(), column, area)

    def _paint_grounds(
        self, painter: QPainter, rows: TableRows, shown: list[int], first: int, copies: QRectF
    ) -> None:
        colours, height = theme.colours, copies.height()
        bar, optimal = theme.tint(colours.of_kind(rows.kind), 0.45), theme.tint(colours.good, 0.12)
        number = painter.fontMetrics().horizontalAdvance(f"{rows.copies.max():,}") + 4
        scale = max(4, copies.width() - number) / max(8, rows.copies.max())
        selection = self.selectionModel()
        selecting = selection.hasSelection()
        for line, row in enumerate(shown):
            band = QRectF(0, copies.top() + line * height, self.viewport().width(), height)
            if selecting and selection.isRowSelected(first + line):
                painter.fillRect(band, QColor(colours.selection))
            elif rows.optimal[row]:
                painter.fillRect(band, optimal)
            length = max(2.0, scale * rows.copies[row]) if copies.width() else 0.0
            painter.fillRect(QRectF(copies.left(), band.top() + 3, length, height - 6), bar)

    def _paint_texts(
        self,
        painter: QPainter,
        rows: TableRows,
        shown: list[int],
        column: int,
        cell: QRectF,
    ) -> None:
        colours, numeric = theme.colours, column in (TableColumn.COPIES, TableColumn.FITNESS)
        metrics = painter.fontMetrics()
        painter.setPen(QColor(colours.text if numeric else colours.muted))
        for row in shown:
            if column == TableColumn.FITNESS:
                ink = colours.text if rows.feasible[row] else colours.bad
                painter.setPen(QColor(colours.good if rows.optimal[row] else ink))
            text = rows.text(row, column)
            width = metrics.horizontalAdvance(text)
            if width > cell.width() and column == TableColumn.PHENOTYPE:
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(cell.width()))
            painter.drawText(cell, _RIGHT if numeric else _LEFT, text)
            if width > max(cell.width(), self._widest[column]):
                self._widest[column] = width + 1
                QTimer.singleShot(0, self, self._share_width)
            cell.translate(0, cell.height())
