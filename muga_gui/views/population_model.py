"""The rows of a population as a sortable Qt model."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, Qt

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.objectives import crowding_in, ranks_in, text_of
from engine.core.population import OBJECTIVES, VIOLATION
from engine.core.problem import Problem
from engine.simulation.assembly import columns_declared_by
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Rows
from engine.support import wording
from muga_gui.painters.base import painter_for
from muga_gui.widgets.glossary import explanations
from muga_gui.widgets.tables import ROOT, Index
from muga_gui.widgets.text import number, tooltip


class TableColumn(IntEnum):
    """The columns that every table has. Those that components declare come after them."""

    COPIES = 0
    GENOTYPE = 1
    FITNESS = 2
    INDEXES = 3
    PHENOTYPE = 4


_MARKS = "★ marks an optimum, and ✕ a row that breaks a constraint."
_HEADINGS = [(column.name, _MARKS * (column == TableColumn.FITNESS)) for column in TableColumn]
_MOST_VALUES_IN_A_CELL = 3
_FRONT, _CROWDING = "front", "crowding"


class DeclaredColumn(NamedTuple):
    name: str
    help: str
    values: FloatMatrix

    def text(self, row: int) -> str:
        values = self.values[row]
        shown = [f"{value:.3g}".replace("inf", "∞") for value in values[:_MOST_VALUES_IN_A_CELL]]
        return " ".join(shown + ["…"] * (len(values) > len(shown)))


@dataclass(frozen=True, eq=False)
class TableRows:
    problem: Problem
    genes: IntMatrix
    copies: Ints
    fitness: Floats
    feasible: NDArray[np.bool_]
    optimal: NDArray[np.bool_]
    kind: str = "multiset"
    declared: tuple[DeclaredColumn, ...] = ()
    objectives: FloatMatrix | None = None
    """With several objectives, they take the place of the fitness."""

    @classmethod
    def of(cls, shown: Snapshot) -> "TableRows":
        parts = shown.genes, shown.copies, shown.fitness, shown.feasible, shown.optimal
        values = shown.state.population.columns
        declared = tuple(
            DeclaredColumn(name, column.help, values[name])
            for name, column in columns_declared_by(shown.setup).items()
            if name in values and name != OBJECTIVES and column.shown
        )
        if objectives := shown.problem.objectives:
            keys = shown.state.population.score[:, np.newaxis]
            crowding = crowding_in(keys, len(objectives))
            declared = (
                DeclaredColumn(_FRONT, "Its Pareto front when it was last ranked.", ranks_in(keys)),
                DeclaredColumn(_CROWDING, "Its crowding distance in that front.", crowding),
                *declared,
            )
        kind = shown.setup["population.kind"]
        return cls(shown.problem, *parts, kind, declared, values.get(OBJECTIVES))

    @classmethod
    def of_solutions(cls, shown: Snapshot, rows: Rows) -> "TableRows":
        """Take rows that are all feasible, such as the archive's.

        With noise their scores are lucky draws, so none is marked optimal.
        """
        problem, optimum = shown.problem, shown.optimum
        goal = np.inf if optimum is None or problem.noisy else problem.score_reaching(optimum)
        fitness, feasible = problem.sign * rows.score + 0.0, np.ones(len(rows), bool)
        parts = rows.genes, rows.copies, fitness, feasible, rows.score >= goal
        return cls(problem, *parts, objectives=rows.columns.get(OBJECTIVES))

    @cached_property
    def first_indexes(self) -> Ints:
        return np.cumsum(self.copies) - self.copies

    def text(self, row: int, column: int) -> str:
        if column == TableColumn.COPIES:
            return f"{self.copies[row]:,}"
        if column == TableColumn.GENOTYPE:
            return self.problem.encoding.text(self.genes[row])
        if column == TableColumn.FITNESS:
            mark = "★ " if self.optimal[row] else "" if self.feasible[row] else "✕ "
            if self.objectives is not None:
                values = self.objectives[row]
                cell = text_of(values[:_MOST_VALUES_IN_A_CELL], 3).strip("()")
                return mark + cell + ", …" * (len(values) > _MOST_VALUES_IN_A_CELL)
            return mark + number(self.fitness[row])
        if column == TableColumn.INDEXES:
            return wording.span(self.first_indexes[row], self.copies[row])
        if column == TableColumn.PHENOTYPE:
            return self.problem.phenotype(self.genes[row])
        return self.declared[column - len(TableColumn)].text(row)

    def order(self, column: int, descending: bool) -> Ints:
        """Return the row numbers as sorted by a column. Equal rows keep their order."""
        keys: NDArray[Any] = np.arange(len(self.copies))
        if column == TableColumn.COPIES:
            keys = self.copies
        elif column == TableColumn.FITNESS:
            return self._order_by_fitness(descending)
        elif column in (TableColumn.GENOTYPE, TableColumn.PHENOTYPE) and len(keys):
            keys = np.argsort(painter_for(self.problem.encoding).sort_order(self.genes))
        elif 0 <= column - len(TableColumn) < len(self.declared):
            keys = self.declared[column - len(TableColumn)].values[:, 0]
        return np.argsort(-keys if descending else keys, kind="stable")

    def _order_by_fitness(self, descending: bool) -> Ints:
        """A row that breaks the constraints goes at the worse end, by its violation.

        Several objectives go by their front, and then by the first of them.
        """
        way = -1 if descending else 1
        names = (VIOLATION,) if self.objectives is None else (_FRONT, VIOLATION)
        faults = [each.values[:, 0] for each in self.declared if each.name in names]
        worse = [-way * self.problem.sign * each for each in faults]
        values = self.fitness if self.objectives is None else self.objectives[:, 0]
        return np.lexsort((way * values, *worse))


class PopulationModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: TableRows | None = None
        self.order: Ints = np.zeros(0, np.int64)
        """The population's row for each line of the table."""
        self._headings = _HEADINGS
        self._sorting = TableColumn.INDEXES.value, False

    def show(self, rows: TableRows) -> None:
        order, before = rows.order(*self._sorting), len(self.order)
        headings = _HEADINGS + [(column.name, column.help) for column in rows.declared]
        if rows.problem.objectives:
            headings[TableColumn.FITNESS] = OBJECTIVES, ", ".join(rows.problem.objectives.names)
        if headings != self._headings:
            self.beginResetModel()
            self.rows, self.order, self._headings = rows, order, headings
            self.endResetModel()
            return
        if len(order) > before:
            self.beginInsertRows(ROOT, before, len(order) - 1)
        elif len(order) < before:
            self.beginRemoveRows(ROOT, len(order), before - 1)
        self.rows, self.order = rows, order
        if len(order) > before:
            self.endInsertRows()
        elif len(order) < before:
            self.endRemoveRows()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order == Qt.SortOrder.DescendingOrder
        if self.rows:
            self.layoutAboutToBeChanged.emit()
            self.show(self.rows)
            self.layoutChanged.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            name, tip = self._headings[section]
            if role == Qt.ItemDataRole.DisplayRole:
                return name.replace("_", " ").capitalize()
            if role == Qt.ItemDataRole.ToolTipRole:
                return explanations(name) + (tooltip(tip) if tip else "")
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.rows is None or not index.isValid():
            return None
        row = self.order[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows.text(row, index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            state = "" if self.rows.feasible[row] else "infeasible"
            state = "optimal" if self.rows.optimal[row] else state
            lines = (
                "" if self.rows.objectives is None else text_of(self.rows.objectives[row], 7),
                self.rows.text(row, TableColumn.GENOTYPE)[:400],
                self.rows.text(row, TableColumn.PHENOTYPE),
            )
            return tooltip("\n".join(filter(None, (*lines, state))))
        return None
