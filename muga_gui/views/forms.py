"""Forms generated from the registry."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from engine.core.parameters import Parameter
from engine.core.registry import Component
from muga_gui.views.fields import Choice, Entry, Field, field_for
from muga_gui.views.problem_groups import by_kind_of_gene
from muga_gui.widgets.labels import key_label, name_label
from muga_gui.widgets.layout import label
from muga_gui.widgets.text import tooltip

_LONGEST_CAPTION = 17


class TableForm(QWidget):
    """One table of a setup: a title, perhaps a choice of component, and a field for each key."""

    edited = Signal(str, object)
    """Carries a key and its unchecked value. The key of the chosen component is `name`."""

    def __init__(self, title: str, summary: str = "", table: str = "") -> None:
        """`table` is its name in a setup, by which its names and keys are put into words."""
        super().__init__()
        self._table = table
        self.caption_role = "muted"
        self.fields: dict[str, Field] = {}
        self.choice = Choice({}, title)
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.title_of = lambda name: name_label(self._table, name)
        self.choice.edited.connect(partial(self.edited.emit, "name"))
        self.error = label(role="error", wrap=True)
        self._title = title
        self._parameters: Mapping[str, Parameter] = {}
        self._captions: dict[str, QWidget] = {}
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        self.heading = label(title, "heading")
        self.heading.setToolTip(tooltip(summary))
        grid.addWidget(self.heading, 0, 0)
        grid.addWidget(self.choice, 0, 1)
        grid.addWidget(self.error, 199, 0, 1, 2)
        self.choice.hide()
        self.error.hide()
        self.restyle()

    def adopt_choice(self, choice: Choice) -> None:
        """Show another form's choice beside this form's heading."""
        self._grid.addWidget(choice, 0, 1)

    def restyle(self) -> None:
        self._grid.setColumnMinimumWidth(0, 15 * self.fontMetrics().horizontalAdvance("0"))

    def show_choice(self, summaries: Mapping[str, str | None], chosen: str, tip: str = "") -> None:
        """Offer names with their summaries. The tooltip is `tip`, or else the chosen summary."""
        self.choice.offer(summaries)
        self.choice.show_value(chosen)
        in_files = f"\nIts name in a setup file is {chosen}." if self._table else ""
        self.choice.setToolTip(tooltip(f"{tip or summaries[chosen] or chosen}{in_files}"))
        self.choice.show()

    def show_component(
        self, offered: Mapping[str, Component], chosen: Component, values: Mapping[str, Any]
    ) -> None:
        offered = {**offered, chosen.name: chosen}  # A plug-in may have gone from its file.
        summaries = {name: component.summary for name, component in offered.items()}
        self._table = chosen.role
        description = " ".join(chosen.description.split())
        is_problem = chosen.role == "problem"
        self.show_choice(
            by_kind_of_gene(offered) if is_problem else summaries, chosen.name, description
        )
        self.show_values(chosen.parameters, values)

    def show_values(self, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> None:
        if parameters is not self._parameters:
            self._rebuild(parameters, values.get("name", ""))
        for name, field in self.fields.items():
            field.show_value(values[name])
            applies = parameters[name].applies
            for widget in (field, self._captions[name]):
                widget.setVisible(applies is None or bool(applies(values)))

    def show_error(self, message: str) -> None:
        """Show an error under the form. An empty message clears it."""
        self.error.setText(message)
        self.error.setVisible(bool(message))

    def _rebuild(self, parameters: Mapping[str, Parameter], component: str) -> None:
        for widget in (*self._captions.values(), *self.fields.values()):
            widget.blockSignals(True)  # A field would commit its text as it loses the focus.
            widget.hide()
            widget.deleteLater()
        self._parameters, self._captions, self.fields = parameters, {}, {}
        previous: QWidget = self.choice
        for line, (name, parameter) in enumerate(parameters.items(), 1):
            if parameter.hidden:
                continue
            self.fields[name] = field = field_for(
                parameter, f"{self._table}.{name}" if self._table else ""
            )
            field.setAccessibleName(f"{self._title} {field.accessibleName()}")
            field.edited.connect(partial(self.edited.emit, name))
            if isinstance(field, Entry):
                field.refuse = self.show_error
            self._captions[name] = caption = label(
                key_label(self._table, component, name), self.caption_role
            )
            caption.setToolTip(field.toolTip())
            self._grid.addWidget(caption, 2 * line, 0)
            caption.setWordWrap(len(caption.text()) > _LONGEST_CAPTION)
            if parameter.type is str and not parameter.choices:  # A formula needs the whole width.
                self._grid.addWidget(field, 2 * line + 1, 0, 1, 2)
            else:
                self._grid.addWidget(field, 2 * line, 1)
            QWidget.setTabOrder(previous, field)
            previous = field
