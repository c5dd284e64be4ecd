"""The forms that choose the problem, the role and the operators."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.bench.roles import BENCH_ROLES
from engine.core.registry import components
from muga_gui.views.forms import TableForm
from muga_gui.widgets.layout import card, column, fill, scrolled
from muga_gui.workspaces.bench.arrangement import Arrangement


class Controls(QWidget):
    role_chosen = Signal(str)
    operator_edited = Signal(int, str, object)
    """It carries the side, a key and its unchecked value."""

    def __init__(self, compare: QAbstractButton) -> None:
        super().__init__()
        self.role_form, self.problem_form = TableForm("Role"), TableForm("Problem")
        self.operator_forms = TableForm("Operator"), TableForm("Against")
        roles = self.role_form.choice
        roles.offer(dict.fromkeys(BENCH_ROLES, ""))
        roles.setToolTip("The stage of the generation whose operators go on the bench")
        roles.edited.connect(self.role_chosen.emit)
        roles.show()
        for side, form in enumerate(self.operator_forms):
            form.edited.connect(partial(self.operator_edited.emit, side))
        first, second = self.operator_forms
        parts = self.role_form, first, compare, second, self.problem_form
        fill(self, card(scrolled(column(*parts, None, margin=6, spacing=12)), margin=3))
        self.restyle()

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 33)

    def show_arrangement(self, shown: Arrangement) -> None:
        self.role_form.choice.show_value(shown.role)
        self.operator_forms[1].setVisible(shown.comparing)
        for form, subject in zip(self.operator_forms, shown.subjects, strict=False):
            form.show_error("")
            form.show_component(shown.offered, subject.component, subject.values)
            # A role's other settings act after the operator, so they change nothing on the bench.
            for name in subject.component.parameters.keys() & form.fields:
                form.fields[name].setEnabled(name in (*subject.own_parameters, "probability"))
        setup = shown.setup
        self.problem_form.show_error("")
        self.problem_form.show_component(
            components("problem"), setup.components["problem"], setup["problem"]
        )
