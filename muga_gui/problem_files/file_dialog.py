"""Shows what was read from a problem file before it replaces the run."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox

from engine.problems.files.columns import COLUMNS_KEY
from engine.problems.files.kinds import fact_lines
from engine.problems.files.tables import TableError
from engine.problems.knapsack.multi.items import CAPACITIES_KEY
from engine.problems.knapsack.multi.spreadsheets import OTHER_WEIGHT
from engine.support.errors import InputError
from muga_gui.problem_files.capacity import CapacitiesField, CapacityField
from muga_gui.problem_files.file_view import SKIP, FileView
from muga_gui.problem_files.preview import Preview, preview
from muga_gui.session.runner import Runner
from muga_gui.shell.window import Window
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.views.item_table import ItemModel, ItemTable
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import Button, Split, card, column, fill, label, row, spinner
from muga_gui.widgets.text import counted, number

_NO_TARGET = "(no column)"


class ProblemFileDialog(Dialog):
    def __init__(self, window: Window, path: Path, keep_operators: bool = False) -> None:
        super().__init__(window, f"Open {path.name}")
        self._window, self._path = window, path
        self.preview = Preview()
        self._options: dict[str, Any] = {}
        self._has_capacity = False
        self._reader = Runner(self)  # The run's own worker may be busy compiling or evolving.
        self._reader.failed.connect(window.show_error)
        self._reader.busy_changed.connect(self._show_busy)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._build_views()
        self._build_controls()
        self.keep_operators.setChecked(keep_operators)
        self._lay_out()
        self._read()

    @property
    def busy(self) -> bool:
        return self._reader.busy

    def _build_views(self) -> None:
        self.file_view = FileView()
        self.file_view.columns_chosen.connect(self._choose_columns)
        self.items = ItemModel()
        self._item_table = ItemTable(self.items, "The items that were read")
        self.facts = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.facts.setAccessibleName("What was read")
        self.facts.setFont(theme.monospace())
        self.facts.hide()
        self.summary = label("Reading…", "heading", wrap=True)
        self.notes = label(role="muted", wrap=True)
        self.message = label(role="error", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._spinner = spinner()

    def _build_controls(self) -> None:
        self.capacity = CapacityField()
        self.capacity.textChanged.connect(self._check)
        self.capacity.textEdited.connect(self._type_capacity)
        self.capacities = CapacitiesField()
        self.capacities.textEdited.connect(self._type_capacities)
        self.instance = QSpinBox(minimum=1)
        self.instance.setAccessibleName("Instance")
        self.instance.setToolTip("Which of the file's problems or sheets to open")
        self.instance.valueChanged.connect(self._choose_instance)
        self.target = Choice({}, "Column to predict", "Find a formula that gives this column")
        self.target.edited.connect(self._choose_target)
        self._target_row = row(label("Find a formula for"), self.target)
        self._target_row.hide()
        self._capacity_row = row(label("Capacity"), self.capacity)
        self._instance_row = row(label("Instance"), self.instance)
        self._capacities_row = row(label("Capacities"), self.capacities)
        self._capacity_row.hide()
        self._capacities_row.hide()
        self._instance_row.hide()
        self.keep_operators = QCheckBox("Keep the present operators")
        self.keep_operators.setToolTip(
            "Keep the population, operators and stop rules that fit this problem, "
            "rather than start from the recommended ones"
        )
        self.open_button = Button("Open", self.accept, "Start a run on this problem", primary=True)

    def _lay_out(self) -> None:
        views = Split(
            "",
            (card(label("In the file", "heading"), (self.file_view, 1)), 56),
            (card(self.summary, (self._item_table, 1), (self.facts, 1), self.notes), 44),
        )
        controls = row(
            self._capacity_row, self._capacities_row, self._instance_row, self._target_row,
            self.keep_operators, None, self._spinner,
            Button("Cancel", self.reject, "Leave the run as it is"), self.open_button,
            spacing=12,
        )  # fmt: skip
        fill(self, column((views, 1), self.message, controls, spacing=8), margin=10)
        self.open_button.setDefault(True)  # This works only once the button is in the dialog.
        self.resize(min(self._window.width(), 62 * self.fontMetrics().height()), 540)

    @Slot(object)
    def _choose_columns(self, roles: tuple[str, ...]) -> None:
        while roles and roles[-1] == SKIP:
            roles = roles[:-1]
        self._options["columns"] = roles or None
        self._options.pop("target", None)
        if OTHER_WEIGHT not in roles:
            self._options.pop("capacities", None)
            self.capacities.clear()
        self._read()

    @Slot(object)
    def _choose_target(self, target: str) -> None:
        self._options = {} if target == _NO_TARGET else {"target": target}
        self._read()

    @Slot(int)
    def _choose_instance(self, instance: int) -> None:
        self._options = {"instance": instance}  # Another sheet has other columns.
        self.capacities.clear()
        self._read()

    @Slot()
    def _type_capacity(self) -> None:
        """With named columns and a capacity, a first line of two numbers may become an item."""
        items, is_first_edit = self.preview.items, not self._has_capacity
        self._has_capacity = True
        if is_first_edit and self._options.get("columns") and items and items.capacity is not None:
            self._read()

    @Slot()
    def _type_capacities(self) -> None:
        try:
            self._options["capacities"] = self.capacities.value()
        except InputError:
            self._check()
        else:
            self._read()

    def _read(self) -> None:
        source, options = self.preview.file or self._path, dict(self._options)
        has_capacity = self._has_capacity
        self._reader.compute(lambda _: preview(source, options, has_capacity), self._show)

    @Slot(bool)
    def _show_busy(self, busy: bool) -> None:
        self._spinner.setVisible(busy)
        self._check()

    def _show(self, found: Preview) -> None:
        self.preview, items, error = found, found.items, found.error
        self.file_view.show_table(found.table, error.line if isinstance(error, TableError) else 0)
        roles = self._options.get("columns") or (items.columns if items else None)
        choosing = error and found.table and (error.key == COLUMNS_KEY or found.kind == "knapsack")
        choosing = choosing or any(COLUMNS_KEY in note for note in found.notes)
        self.file_view.show_roles(roles or (() if choosing else None))
        self.target.offer(dict.fromkeys((_NO_TARGET, *found.targets), ""))
        self.target.show_value(self._options.get("target") or found.facts.get("target", _NO_TARGET))
        self._target_row.setVisible(bool(found.targets))
        self.items.show(items)
        self.facts.setPlainText("\n".join(fact_lines(found.facts, unknown=None)))
        self.facts.setVisible(bool(found.facts))
        self._item_table.setVisible(not found.facts)
        self.notes.setText(" ".join(found.notes)[:800])
        self.notes.setVisible(bool(self.notes.text()))
        self.instance.setMaximum(max(found.instances, self.instance.value()))
        self.instance.setSuffix(f" of {found.instances}")
        self._instance_row.setVisible(found.instances > 1)
        self._capacity_row.setVisible(found.kind == "knapsack" and not found.has_several_weights)
        self._capacities_row.setVisible(found.has_several_weights)
        if items:
            total = number(float(items.weights.sum()))
            self.summary.setText(f"Read {counted(len(items), 'item')}, weighing {total} in all")
            if not self.capacity.isModified():
                self.capacity.show_value(items.capacity)
            if not self.capacity.text():
                self.capacity.setFocus()
        else:
            self.summary.setText("Nothing read yet" if error else "Read")

    def _problem(self) -> dict[str, Any]:
        """The setup's table for what is shown."""
        found = self.preview
        if found.has_several_weights:
            self.capacities.value()
        if found.error:
            raise found.error
        table: dict[str, Any] = {"name": found.kind, "file": found.file}
        if found.targets.count(target := found.facts.get("target", "")) == 1:
            table["target"] = target
        table |= {key: value for key, value in self._options.items() if value}
        if found.items:
            capacity = self.capacity.value()
            if self._has_capacity or capacity != found.items.capacity:
                table["capacity"] = capacity
        return table

    @Slot()
    def _check(self) -> None:
        message = ""
        try:
            self._problem()
        except InputError as error:
            message = str(error)
            if isinstance(error, TableError) and error.key == COLUMNS_KEY:
                message = f"{error.fault} Choose what each column holds, at its top."
            elif isinstance(error, TableError) and error.key == CAPACITIES_KEY:
                message = f"{error.fault} Type one for each."
        self.message.setText(message[:600])
        self.message.setVisible(bool(message))
        self.open_button.setEnabled(not message and not self.busy)

    def accept(self) -> None:
        if not self.open_button.isEnabled():
            return
        session, problem = self._window.session, self._problem()
        setup = session.setup
        if setup and self.keep_operators.isChecked():
            if setup["problem.name"] == problem["name"] == "knapsack":
                problem |= {key: setup["problem"][key] for key in ("constraint", "greedy_start")}
            opened = session.change({"problem": problem})
        else:
            opened = session.load({"problem": problem}, {"seed": setup.seed} if setup else None)
        if opened:  # Otherwise the dialog stays open, so that the choice of columns is not lost.
            super().accept()
            self._window.show_the_run()
