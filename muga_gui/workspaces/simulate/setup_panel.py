"""The forms that show and edit the run's setup."""

from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.core.registry import components
from engine.setups.setup import SEED, Setup
from engine.setups.tables import TABLE_ORDER
from engine.support.errors import InputError
from muga_gui.session.session import Session
from muga_gui.views.forms import TableForm
from muga_gui.widgets.layout import card, column, fill, scrolled

_SEED_TABLE = {"seed": SEED}
_OF_A_FILE = ("problem.capacity", "problem.columns", "problem.instance")


class SetupPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.forms = {table: TableForm(table.capitalize()) for table in TABLE_ORDER}
        self.forms["seed"] = TableForm("Random")
        for table, form in self.forms.items():
            form.edited.connect(partial(self._change, table))
        self.sheet = column(*self.forms.values(), None, margin=6, spacing=12)
        self._area: QScrollArea = scrolled(self.sheet)
        fill(self, card(self._area, margin=3))
        session.setup_changed.connect(self.show_setup)
        self.restyle()

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 33)

    @Slot(object)
    def show_setup(self, setup: Setup) -> None:
        for table in TABLE_ORDER:
            form = self.forms[table]
            form.show_error("")
            if table in setup.components:
                offered = components(table, None if table == "problem" else setup.problem.encoding)
                form.show_component(offered, setup.components[table], setup[table])
            else:
                form.show_values(setup.parameters(table), setup[table])
        self.forms["seed"].show_values(_SEED_TABLE, {"seed": setup.seed})
        self.forms["seed"].show_error("")
        self.forms["rescaling"].setEnabled(setup["population.kind"] == "multiset")

    def _change(self, table: str, name: str, value: Any) -> None:
        key = "seed" if table == "seed" else f"{table}.{name}"
        changes = {key: value}
        if key == "problem.file":
            if value:
                self._session.problem_file_chosen.emit(value)
                return
            changes |= dict.fromkeys(_OF_A_FILE)
        if not self._session.change(changes, self._revert, partial(self._refuse, table)):
            self._revert()

    def _revert(self, _result: object = None) -> None:
        if self._session.setup:
            self.show_setup(self._session.setup)

    def _refuse(self, table: str, error: BaseException) -> None:
        self._revert()
        if isinstance(error, InputError):
            self.forms[table].show_error(str(error))
            self._area.ensureWidgetVisible(self.forms[table])
        else:
            self._session.failed.emit(error)
