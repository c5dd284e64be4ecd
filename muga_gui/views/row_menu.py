"""The menu that a right click on a row of the population opens."""

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtWidgets import QMenu

from muga_gui.session.session import Session
from muga_gui.views.population_table import PopulationTable


class RowMenu(QMenu):
    """Opening the menu pauses the run, so that the rows stay where they are."""

    def __init__(self, table: PopulationTable, session: Session) -> None:
        super().__init__(table)
        self.table, self._session = table, session
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._open)

    @Slot(QPoint)
    def _open(self, position: QPoint) -> None:
        self._session.pause()
        self.popup(self.table.viewport().mapToGlobal(position))
