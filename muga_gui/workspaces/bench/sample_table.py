"""The parents, or the children, as a table that can be edited."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal

from engine.bench.sample import MAX_INDIVIDUALS, cleared
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter
from engine.core.population import OBJECTIVES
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
    """It carries the new `Rows`."""
    refused = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(name, best_first=False)
        self.population = model = _EditableModel(name[0])
        self._shown: tuple[Encoding, Rows] | None = None
        model.setParent(self)
        model.typed.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.setModel(model)
        self.setSortingEnabled(False)
        self.verticalHeader().show()
        self.verticalHeader().setHighlightSections(False)
        self.setStyleSheet("QHeaderView::section:vertical { border: none; padding: 0 4px; }")

    def show_sample(self, problem: Problem, rows: Rows) -> None:
        self._shown = problem.encoding, rows
        fitness, nowhere = problem.sign * rows.score + 0.0, np.zeros(len(rows), bool)
        objectives = rows.columns.get(OBJECTIVES) if problem.objectives else None
        parts = rows.genes, rows.copies, fitness, ~nowhere, nowhere
        self.show_rows(TableRows(problem, *parts, objectives=objectives))
        self._share_width()

    def add_random_row(self) -> None:
        """The new row takes the first row's columns, such as its step size."""
        if self._shown:
            encoding, rows = self._shown
            genes = encoding.random(1, np.random.default_rng())
            new = Rows(genes, np.ones(1, np.int64), np.zeros(1), rows.take(slice(1)).columns)
            self.edited.emit(cleared(Rows.joined([rows, new])))

    def remove_rows(self) -> None:
        """Remove the selected rows, or else the last one."""
        if self._shown and len(rows := self._shown[1]):
            kept = np.delete(np.arange(len(rows)), self.selected_rows() or -1)
            self.clearSelection()
            self.edited.emit(cleared(rows.take(kept)))

    def _edit(self, row: int, column: int, text: str) -> None:
        if self._shown is None or row >= len(self._shown[1]):
            return
        encoding, rows = self._shown
        genes, copies = rows.genes.copy(), rows.copies.copy()
        try:
            if column == TableColumn.COPIES:
                copies[row] = _COPIES.check(read_number(text, int), "Copies", Path())
            else:
                genes[row] = encoding.parse(text)
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self.edited.emit(cleared(replace(rows, genes=genes, copies=copies)))

    def minimumSizeHint(self) -> QSize:
        """There is room for both parents of a mating."""
        rows = 2 * self.verticalHeader().defaultSectionSize()
        height = self.horizontalHeader().sizeHint().height() + rows
        return QSize(super().minimumSizeHint().width(), height)
