"""The forms that show and edit the run's setup."""

from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from engine.core.registry import components
from engine.setups.algorithms import ALGORITHM, ALGORITHMS
from engine.setups.setup import SEED, Setup
from engine.setups.tables import TABLE_ORDER
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from muga_gui.session.session import Session
from muga_gui.views.forms import TableForm
from muga_gui.widgets.layout import card, column, fill, scrolled

_SEED_TABLE = {"seed": SEED}
_KEYS_OF_A_FILE = ("problem.capacity", "problem.columns", "problem.instance")
_FORM_ORDER = (TABLE_ORDER[0], "algorithm", *TABLE_ORDER[1:], "seed")


def _form_for(name: str) -> TableForm:
    if role := OPERATOR_ROLES.get(name):
        return TableForm(role.title, role.summary)
    if name == "algorithm":
        return TableForm("Algorithm", ALGORITHM.help)
    return TableForm("Random" if name == "seed" else name.capitalize())


class SetupPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.forms = {name: _form_for(name) for name in _FORM_ORDER}
        for table, form in self.forms.items():
            form.edited.connect(partial(self._change, table))
        self.sheet = column(*self.forms.values(), None, margin=6, spacing=10)
        self._area = scrolled(self.sheet)
        fill(self, card(self._area, margin=3))
        session.setup_changed.connect(self.show_setup)
        self.restyle()

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 33)

    @Slot(object)
    def show_setup(self, setup: Setup) -> None:
        for form in self.forms.values():
            form.show_error("")
        self.forms["algorithm"].show_choice(ALGORITHMS, setup.algorithm)
        self.forms["seed"].show_values(_SEED_TABLE, {"seed": setup.seed})
        for table in TABLE_ORDER:
            form = self.forms[table]
            if table not in setup.components:
                form.show_values(setup.parameters(table), setup[table])
                continue
            offered = components(table, None if table == "problem" else setup.problem.encoding)
            form.show_component(offered, setup.components[table], setup[table])
            has_options = form.choice.count() > 1 or bool(form.fields)
            form.setVisible(has_options and table in ("problem", *setup.roles_in_use))

    def _change(self, table: str, name: str, value: Any) -> None:
        key = f"{table}.{name}" if table in TABLE_ORDER else table
        changes = {key: value}
        if key == "problem.file":
            if value:
                self._session.problem_file_chosen.emit(value)
                return
            changes |= dict.fromkeys(_KEYS_OF_A_FILE)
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
