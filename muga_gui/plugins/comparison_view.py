"""Shows what each stage made under the old code and under the new, side by side."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, Slot
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabBar,
    QTableView,
    QWidget,
)

from engine.compiler.structs import Ints
from engine.core.trace import Stage
from engine.playback.old_and_new import Comparison
from engine.simulation.state import Rows
from muga_gui.painters.base import painter_for
from muga_gui.style import theme
from muga_gui.widgets.layout import card, column, fill, label, row
from muga_gui.widgets.shading import averaged
from muga_gui.widgets.tables import ROOT, CompactTable, Index
from muga_gui.widgets.text import number, tooltip

_HEADINGS = ("Row", "Old code", "Copies", "Fitness", "New code", "Copies", "Fitness")
_GENOTYPES = (1, 4)
_WITH_COPIES = (Stage.EVALUATION, Stage.REPLACEMENT, Stage.RESCALING, Stage.EXTINCTION)


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.comparison: Comparison | None = None
        self._sides: list[Rows | None] = []
        self._lines = np.zeros(0, int)

    def show(self, comparison: Comparison, stage: Stage, only_differing: bool) -> None:
        self.beginResetModel()
        self.comparison, differing = comparison, comparison.differing[stage]
        self._sides = [version.tables.get(stage) for version in (comparison.old, comparison.new)]
        self._lines = np.flatnonzero(differing | (not only_differing))
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return _HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def cells(self, index: Index, other_side: bool = False) -> tuple[Ints, int, float] | None:
        """Return the genes, copies and score on a column's side, or None if it lacks the row."""
        rows, at = self._sides[(index.column() >= 4) != other_side], self._lines[index.row()]
        return (
            (rows.genes[at], rows.copies[at], rows.score[at]) if rows and at < len(rows) else None
        )

    def data(self, index: Index, role: int = 0) -> Any:
        roles, part = Qt.ItemDataRole, (index.column() - 1) % 3
        if index.column() == 0:
            return str(self._lines[index.row()]) if role == roles.DisplayRole else None
        if self.comparison is None or (cells := self.cells(index)) is None:
            return None
        problem = (
            self.comparison.new if index.column() >= 4 else self.comparison.old
        ).setup.problem
        if part == 0:
            wanted = role in (roles.ToolTipRole, roles.AccessibleTextRole)
            text = problem.encoding.text(cells[0])[:1000] if wanted else None
            return tooltip(text) if text and role == roles.ToolTipRole else text
        if role == roles.DisplayRole:
            return number(cells[1] if part == 1 else problem.sign * cells[2] + 0.0)
        if role == roles.BackgroundRole and (other := self.cells(index, other_side=True)):
            same = np.array_equal(cells[part], other[part], equal_nan=True)
            return None if same else theme.tint(theme.colours.changed, 0.35)
        return None


class _GenotypeDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        assert isinstance(model, _Model)
        if model.comparison is None or (cells := model.cells(index)) is None:
            return
        encoding = model.comparison.new.setup.problem.encoding
        area, colours, dyes = QRectF(option.rect).adjusted(4, 0, -4, 0), theme.colours, None
        if encoding.is_aligned and (other := model.cells(index, other_side=True)):
            differs = encoding.differing(cells[0], other[0])
            dyes = (averaged(differs[np.newaxis], max(1, int(area.width()))) > 0).astype(int)
        alike = theme.tint(colours.zero, 0.7), theme.tint(colours.one, 0.6)
        ramps = [alike, (theme.tint(colours.changed, 0.45), QColor(colours.changed).darker(125))]
        painter_for(encoding).paint(painter, area, cells[0][np.newaxis], area.height(), ramps, dyes)


class ComparisonView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict = label(wrap=True)
        self.stages = QTabBar(drawBase=False, expanding=False)
        self.stages.setAccessibleName("Stages")
        self.only_differing = QCheckBox("Only rows that differ")
        self.only_differing.setToolTip("Hide the rows that both versions made alike")
        self._model = _Model(self)
        self.table = CompactTable(self._model, "Rows under the old and the new code")
        self._comparison: Comparison | None = None
        self._lay_out_table()
        legend = label("Yellow marks what differs. A dash is a fitness not yet known.", "muted")
        self._results = column(
            self.stages,
            (card(self.table, margin=4), 1),
            row((legend, 1), self.only_differing),
            spacing=4,
        )
        fill(self, column(self.verdict, (self._results, 100), None))
        self.stages.currentChanged.connect(self._show_stage)
        self.only_differing.toggled.connect(self._show_stage)
        self.show_message(
            "After you save a plug-in that the run uses, Old and new makes the next generation "
            "with both versions, from the same parents and the same random numbers."
        )

    def _lay_out_table(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setShowGrid(False)
        table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        table.verticalHeader().hide()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignVCenter)
        delegate = _GenotypeDelegate(self)
        for place in _GENOTYPES:
            table.setItemDelegateForColumn(place, delegate)
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.restyle()

    def restyle(self) -> None:
        metrics = self.fontMetrics()
        for place, digits in ((0, 6), (2, 8), (3, 10), (5, 8), (6, 10)):
            self.table.setColumnWidth(place, metrics.horizontalAdvance("0" * digits))

    def show_message(self, text: str) -> None:
        self.verdict.setText(text)
        self._results.hide()

    def show_comparison(self, comparison: Comparison) -> None:
        self._comparison = None
        while self.stages.count():
            self.stages.removeTab(0)
        for stage, differing in comparison.differing.items():
            count = f" ({differing.sum():,})" if comparison.is_complete and differing.any() else ""
            place = self.stages.addTab(f"{stage.name.replace('_', ' ').capitalize()}{count}")
            self.stages.setTabToolTip(place, f"The rows after {stage}, and how many of them differ")
            if stage == comparison.first_difference:
                self.stages.setCurrentIndex(place)
        self._comparison = comparison
        self.verdict.setText(comparison.verdict)
        self._results.setVisible(bool(comparison.differing))
        self.only_differing.setChecked(comparison.first_difference is not None)
        self._show_stage()

    @Slot()
    def _show_stage(self) -> None:
        if (comparison := self._comparison) and comparison.differing:
            stage = list(comparison.differing)[self.stages.currentIndex()]
            self._model.show(comparison, stage, self.only_differing.isChecked())
            counted = (
                comparison.new.setup["population.kind"] == "multiset" and stage in _WITH_COPIES
            )
            for place in (2, 5):
                self.table.setColumnHidden(place, not counted)
