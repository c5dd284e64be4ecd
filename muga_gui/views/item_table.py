"""A knapsack's items as a table."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QHeaderView

from engine.problems.knapsack.items import Items, number_text
from muga_gui.views.strips import LEFT, RIGHT
from muga_gui.widgets.tables import ROOT, CompactTable, Index

HEADINGS = ("Name", "Value", "Weight")


def cell_text(items: Items, item: int, column: int) -> str:
    if column == 0:
        return items.name(item)
    number = (items.values, items.weights)[column - 1][item]
    return "" if math.isnan(number) else number_text(number)


class ItemModel(QAbstractTableModel):
    """Lists some or all of the items. A row's header is its item's number."""

    def __init__(self) -> None:
        super().__init__()
        self.items: Items | None = None
        self.listed: Sequence[int] = ()

    def show(self, items: Items | None, listed: Sequence[int] | None = None) -> None:
        self.beginResetModel()
        self.items = items
        self.listed = range(len(items) if items else 0) if listed is None else listed
        self.endResetModel()

    def text(self, row: int, column: int) -> str:
        assert self.items is not None
        return cell_text(self.items, self.listed[row], column)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return self.text(index.row(), index.column())
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if index.column() else LEFT
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == Qt.ItemDataRole.DisplayRole:
            return HEADINGS[section] if across else str(self.listed[section] + 1)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return LEFT if across and section == 0 else RIGHT
        return None


class ItemTable(CompactTable):
    def __init__(self, model: ItemModel, name: str) -> None:
        super().__init__(model, name)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
