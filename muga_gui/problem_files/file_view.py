"""A file's cells as they were split, with a choice of role over each column."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal, Slot
from PySide6.QtGui import QColor, QResizeEvent

from engine.problems.files.tables import CellTable, Row
from engine.problems.knapsack.multi.spreadsheets import OTHER_WEIGHT
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.widgets.tables import ROOT, CompactTable, Index

SKIP = "-"
_ROLES = {
    SKIP: "This column is not used",
    "name": "What an item or a city is called",
    "value": "What an item is worth",
    "weight": "What an item weighs",
    OTHER_WEIGHT: "A further amount that has a limit, such as an item's volume",
    "capacity": "The most weight that the knapsack holds",
    "x": "A city's place on a plane",
    "y": "A city's place on a plane",
    "z": "A city's height above that plane",
    "latitude": "A city's place on the globe, in degrees",
    "longitude": "A city's place on the globe, in degrees",
    "from": "The vertex at one end of an edge",
    "to": "The vertex at its other end",
    "job": "The job that an operation belongs to",
    "step": "An operation's place in its job",
    "machine": "The machine that an operation needs",
    "duration": "How long an operation takes",
}
_MAX_COLUMNS = 50


class _CellModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.faulty_line = self._width = 0

    def show(self, rows: Sequence[Row], faulty_line: int) -> None:
        self.beginResetModel()
        self.rows, self.faulty_line = rows, faulty_line
        # The last line of a benchmark file may be a whole solution, which is not a row.
        sample = [*rows[:1], *rows[:200][: max(2, len(rows) - 1)]]
        self._width = min(_MAX_COLUMNS, max((len(row.cells) for row in sample), default=0))
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.cell(index.column())[:200]
        if role == Qt.ItemDataRole.BackgroundRole and row.line == self.faulty_line:
            return QColor(theme.colours.bad_ground)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return str(section + 1 if across else self.rows[section].line)


class FileView(CompactTable):
    columns_chosen = Signal(object)
    """The signal carries the role of each column, as the `columns` parameter takes them."""

    def __init__(self) -> None:
        self._cells = _CellModel()
        self.choices: list[Choice] = []
        super().__init__(self._cells, "The file's cells")
        self.setSelectionMode(CompactTable.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(CompactTable.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultSectionSize(
            self.fontMetrics().horizontalAdvance("0") * 13
        )
        self.horizontalHeader().sectionResized.connect(self._place_choices)
        self.horizontalScrollBar().valueChanged.connect(self._place_choices)

    def show_table(self, table: CellTable | None, faulty_line: int) -> None:
        rows = table.rows if table else []
        if rows is not self._cells.rows or faulty_line != self._cells.faulty_line:
            self._cells.show(rows, faulty_line)
        self.horizontalHeader().setStretchLastSection(self._cells.columnCount() == 1)
        if faulty_line:
            place = bisect_left(rows, faulty_line, key=lambda row: row.line)
            self.scrollTo(self._cells.index(place, 0), CompactTable.ScrollHint.PositionAtCenter)

    def show_roles(self, roles: Sequence[str] | None) -> None:
        """Offers a role over each column. `roles` is None if the file's layout leaves no choice."""
        count, header = self._cells.columnCount(), self.horizontalHeader()
        count = 0 if roles is None else count
        while len(self.choices) > count:
            self.choices.pop().deleteLater()
        while (column := len(self.choices)) < count:
            choice = Choice(_ROLES, f"Role of column {column + 1}", "What this column holds")
            choice.setParent(header)
            choice.edited.connect(self._choose)
            choice.show()
            self.choices.append(choice)
            header.setMinimumHeight(choice.sizeHint().height() + 6)
        for choice, role in zip(self.choices, (*(roles or ()), *[SKIP] * count), strict=False):
            choice.show_value(role)
        self.updateGeometries()
        self._place_choices()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_choices()

    @Slot()
    def _place_choices(self) -> None:
        header = self.horizontalHeader()
        for column, choice in enumerate(self.choices):
            left, width = header.sectionViewportPosition(column), header.sectionSize(column)
            choice.setGeometry(left + 2, 2, width - 7, choice.sizeHint().height())

    @Slot(object)
    def _choose(self, role: str) -> None:
        """A role that is given to one column leaves the one that had it."""
        for choice in self.choices:
            if choice is not self.sender() and choice.currentText() == role != OTHER_WEIGHT:
                choice.show_value(SKIP)
        self.columns_chosen.emit(tuple(choice.currentText() for choice in self.choices))
