"""What Qt's table models and views have in common here."""

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
)
from PySide6.QtWidgets import QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class CompactTable(QTableView):
    """A table whose rows are one line each, so that a million cost no more than ten."""

    def __init__(self, model: QAbstractTableModel, name: str) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setHighlightSections(False)
        # Sharing the selection, the header would ask the model about every selected cell.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        CompactTable.restyle(self)

    def restyle(self) -> None:
        self.set_row_height(self.fontMetrics().height() + 6)

    def set_row_height(self, height: int) -> None:
        self.verticalHeader().setMinimumSectionSize(height)
        self.verticalHeader().setDefaultSectionSize(height)

    def selected_cells(self) -> tuple[list[int], list[int]]:
        """Return the rows and columns that the selection touches, without visiting each cell."""
        selection = self.selectionModel().selection()
        parts = [selection.at(place) for place in range(selection.count())]
        return (
            sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)}),
            sorted({each for part in parts for each in range(part.left(), part.right() + 1)}),
        )
