"""The parents, or the children, as a table that can be edited."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal

from engine.bench.sample import MAX_INDIVIDUALS, unscored
from engine.core.parameters import Parameter
from engine.core.problem import Problem
from engine.simulation.state import Rows
from engine.support.errors import InputError
from muga_gui.views.population_model import PopulationModel, TableColumn, TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.widgets.tables import Index
from muga_gui.widgets.typed import read_number

_COPIES = Parameter(low=1, high=MAX_INDIVIDUALS, type=int)
_EDITABLE = (TableColumn.COPIES, TableColumn.GENOTYPE)


class _EditableModel(PopulationModel):
    typed = Signal(int, int, str)

    def __init__(self, initial: str) -> None:
        super().__init__()
        self._initial = initial

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() in _EDITABLE
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical and role == Qt.ItemDataRole.DisplayRole:
            return f"{self._initial}{section}"
        if role == Qt.ItemDataRole.ToolTipRole and section in _EDITABLE:
            return "Double-click a cell to edit it"
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        editing = role == Qt.ItemDataRole.EditRole
        return super().data(index, Qt.ItemDataRole.DisplayRole if editing else role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True


class SampleTable(PopulationTable):
    edited = Signal(object)
    """With the new `Rows`."""
    refused = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(name, best_first=False)
        self.population = model = _EditableModel(name[0])
        model.setParent(self)
        model.typed.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.setModel(model)
        self.setSortingEnabled(False)
        self.verticalHeader().show()
        self.verticalHeader().setHighlightSections(False)
        self.setStyleSheet("QHeaderView::section:vertical { border: none; padding: 0 4px; }")

    def show_sample(self, problem: Problem, rows: Rows) -> None:
        fitness, nowhere = problem.sign * rows.score + 0.0, np.zeros(len(rows), bool)
        self.show_rows(TableRows(problem, rows.genes, rows.copies, fitness, ~nowhere, nowhere))
        self._share_width()

    def add_random_row(self) -> None:
        if rows := self.population.rows:
            genes = rows.problem.encoding.random(1, np.random.default_rng())
            self.edited.emit(unscored(np.vstack((rows.genes, genes)), np.append(rows.copies, 1)))

    def remove_rows(self) -> None:
        """The selected ones, or else the last."""
        if rows := self.population.rows:
            gone = self.selected_rows() or [len(rows.copies) - 1]
            self.clearSelection()
            self.edited.emit(unscored(np.delete(rows.genes, gone, 0), np.delete(rows.copies, gone)))

    def _edit(self, row: int, column: int, text: str) -> None:
        rows = self.population.rows
        if rows is None or row >= len(rows.copies):
            return
        genes, copies = rows.genes.copy(), rows.copies.copy()
        try:
            if column == TableColumn.COPIES:
                copies[row] = _COPIES.check(read_number(text, int), "Copies", Path())
            else:
                genes[row] = rows.problem.encoding.parse(text)
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self.edited.emit(unscored(genes, copies))

    def minimumSizeHint(self) -> QSize:
        """Room for both parents of a mating."""
        rows = 2 * self.verticalHeader().defaultSectionSize()
        height = self.horizontalHeader().sizeHint().height() + rows
        return QSize(super().minimumSizeHint().width(), height)
