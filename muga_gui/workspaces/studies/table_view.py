"""Shows a study's table. Only the rows in view are ever turned into text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QApplication, QTableView

from engine.studies.analysis.tables import ResultTable
from muga_gui.style import theme
from muga_gui.widgets.tables import ROOT, CompactTable, Index
from muga_gui.widgets.text import tooltip

_ROLE = Qt.ItemDataRole
_MEASURED_ROWS = 24
_WIDEST_LETTERS = 80
_BOLD = 1.12  # bold letters are about this much wider
NO_TABLE = ResultTable("", (), (), range(0))


class _Model(QAbstractTableModel):
    table = NO_TABLE

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.headings)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        table = self.table
        if role == _ROLE.DisplayRole:
            return table.rows[index.row()][index.column()]
        if role == _ROLE.ToolTipRole:
            return tooltip(table.rows[index.row()][index.column()])
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(index.column())
        if role == _ROLE.FontRole and (index.row(), index.column()) in table.best:
            font = QFont(QApplication.font())
            font.setBold(True)
            return font
        if role == _ROLE.BackgroundRole and index.row() >= len(table.rows) - table.totals:
            return theme.tint(theme.colours.muted, 0.12)
        if (
            role == _ROLE.ForegroundRole
            and table.marks
            and index.column() + 1 == len(table.headings)
        ):
            return QColor(getattr(theme.colours, table.marks[index.row()] or "text"))
        return None

    def headerData(self, section: int, _side: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if section >= len(self.table.headings):
            return None
        if role == _ROLE.DisplayRole:
            return self.table.headings[section]
        if role == _ROLE.ToolTipRole:
            return tooltip(self.table.note)
        return self._alignment(section) if role == _ROLE.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        flag = Qt.AlignmentFlag
        return flag.AlignVCenter | (
            flag.AlignRight if column in self.table.numeric else flag.AlignLeft
        )


class TableView(CompactTable):
    def __init__(self) -> None:
        model = _Model()
        super().__init__(model, "The study's table")
        self._model = model
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 4px; }")  # padding separates columns
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()

    @property
    def table(self) -> ResultTable:
        return self._model.table

    def show_table(self, table: ResultTable) -> None:
        """A newer version of the same table keeps its place."""
        same = table.title == self.table.title
        row, scroll = self.currentIndex().row(), self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        self.restyle()
        if same and row >= 0:
            self.selectRow(row)
        self.verticalScrollBar().setValue(scroll if same else 0)

    def restyle(self) -> None:
        super().restyle()
        table, metrics = self.table, self.fontMetrics()
        step = max(1, len(table.rows) // _MEASURED_ROWS)
        rows = [table.headings, *(table.rows[row] for row in range(0, len(table.rows), step))]
        rows += (table.rows[-1 - row] for row in range(table.totals))
        order, header = list(range(len(table.headings))), self.horizontalHeader()
        if table.title == "Tests":  # the verdict must not be what scrolls out of sight
            order.insert(table.numeric.start, order.pop())
        for place, column in enumerate(order):
            header.moveSection(header.visualIndex(column), place)
        stretched = order[-1] if order and order[-1] not in table.numeric else None
        header.setStretchLastSection(stretched is not None)
        for column, texts in enumerate(zip(*rows, strict=True)):
            letters = _WIDEST_LETTERS // 2 if column == stretched else _WIDEST_LETTERS
            width = max(metrics.horizontalAdvance(text[:letters]) for text in texts)
            self.setColumnWidth(column, round(width * (_BOLD if table.best else 1)) + 22)
