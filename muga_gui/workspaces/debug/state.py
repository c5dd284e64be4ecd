"""The State view: what the components remember, and what the selected row carries."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.debugging.declared import Declared, columns_of, state_of
from engine.simulation.snapshot import Snapshot
from engine.support.wording import listing, number
from muga_gui.session.frame import Frame
from muga_gui.views.population_table import PopulationTable
from muga_gui.widgets.layout import card, column, fill, label
from muga_gui.widgets.text import tooltip
from muga_gui.workspaces.debug.fitting import fit_to_lines

_HEADINGS = ("Component", "Name", "Value", "Meaning")
_NUMBERS_IN_A_TIP = 200


class DeclaredTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__(0, len(_HEADINGS))
        self.heading = label(name, "heading")
        self.card = card(self.heading, (self, 1))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(_HEADINGS)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def show_declared(self, heading: str, lines: Sequence[Declared]) -> None:
        self.heading.setText(heading)
        self.card.setVisible(bool(lines))
        self.setRowCount(len(lines))
        for line, each in enumerate(lines):
            values = each.values.tolist()
            texts = each.component, each.name, listing(map(number, values)), each.help
            for place, text in enumerate(texts):
                self.setItem(line, place, item := QTableWidgetItem(text))
                if _HEADINGS[place] == "Value":
                    item.setToolTip(tooltip(", ".join(map(repr, values[:_NUMBERS_IN_A_TIP]))))
        fit_to_lines(self)


class StatePanel(QWidget):
    def __init__(self, table: PopulationTable) -> None:
        super().__init__()
        self._table = table
        self._snapshot: Snapshot | None = None
        self.state, self.columns = DeclaredTable("State"), DeclaredTable("Columns")
        self.chart_holder = column()
        fill(self, column(self.state.card, self.columns.card, (self.chart_holder, 1), spacing=8))
        table.selectionModel().selectionChanged.connect(self._show_columns)

    def show_frame(self, frame: Frame) -> None:
        self._snapshot = frame.snapshot
        heading = f"State in generation {frame.generation:,}"
        self.state.show_declared(heading, state_of(frame.snapshot))
        if not self._table.selected_rows():
            self._table.selectRow(0)
        self._show_columns()

    @Slot()
    def _show_columns(self) -> None:
        snapshot, rows = self._snapshot, self._table.selected_rows()
        # While the view is hidden, the table may have moved on to another snapshot.
        if snapshot and rows and rows[0] < len(snapshot.copies):
            lines = columns_of(snapshot, rows[0])
            self.columns.show_declared("Columns of the selected row", lines)
