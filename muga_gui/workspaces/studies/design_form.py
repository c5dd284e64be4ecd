"""A study's problems, algorithms and sweeps as a form."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from engine.core.parameters import Parameter
from engine.setups.documents import dotted
from engine.setups.setup import Setup
from engine.setups.tables import PLAIN_TABLES
from engine.studies.design.drafts import Draft
from engine.studies.design.reading import HEADING
from engine.studies.design.study import value_text
from engine.support.errors import InputError
from muga_gui.views.fields import Choice, Entry
from muga_gui.views.forms import TableForm
from muga_gui.widgets.layout import Button, column, fill, label, row
from muga_gui.widgets.text import counted, tooltip
from muga_gui.widgets.typed import read_number, split_list

Edit = Callable[[Draft], Draft]
_NUMBERS = {key: HEADING[key] for key in ("runs", "seed")}
_STOPS = {key: PLAIN_TABLES["stop"][key] for key in ("generations", "evaluations", "optimum")}


def swept_values(text: str) -> list[Any]:
    """Read values between commas, or between semicolons if they have decimal commas."""
    switches = {"true": True, "false": False}
    return [switches.get(part.lower(), read_number(part, float)) for part in split_list(text)]


class EntryList(QWidget):
    """The labels of a study's problems or algorithms."""

    edited = Signal(object)

    def __init__(self, kind: str, add: Callable[[], None]) -> None:
        super().__init__()
        self._kind = kind
        self.list = QListWidget()
        self.list.setAccessibleName(kind.capitalize())
        self.list.setToolTip("Double-click a label to change it")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._rename)
        self.add = Button("Current", add, f"Add the {kind[:-1]} of the current setup", "add")
        self.remove = Button("", self._remove, f"Remove the selected {kind[:-1]}", "remove")
        heading = row(label(kind.capitalize(), "heading"), None, self.add, self.remove, spacing=4)
        fill(self, column(heading, self.list, spacing=2))

    def show_labels(self, labels: list[str]) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            for text in labels:
                item = QListWidgetItem(text, self.list)
                item.setData(Qt.ItemDataRole.UserRole, text)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.remove.setEnabled(bool(labels))
        self.restyle()

    def restyle(self) -> None:
        lines = min(6, max(1, self.list.count()))
        self.list.setFixedHeight(lines * (self.fontMetrics().height() + 2) + 6)

    def _remove(self) -> None:
        item = self.list.currentItem() or self.list.item(self.list.count() - 1)
        path = self._kind, item.data(Qt.ItemDataRole.UserRole)
        self.edited.emit(lambda draft: draft.with_value(path, None))

    @Slot(QListWidgetItem)
    def _rename(self, item: QListWidgetItem) -> None:
        old, new = item.data(Qt.ItemDataRole.UserRole), item.text().strip()
        if new != old:
            self.edited.emit(lambda draft: draft.renamed(self._kind, old, new))


class DesignForm(QWidget):
    refused = Signal(object)
    edited = Signal(object)
    """The signal carries an `Edit`."""

    def __init__(self, current: Callable[[], Setup | None]) -> None:
        super().__init__()
        self._current = current
        self._keys: dict[str, list[Any]] = {}
        self.description = label("", "muted", wrap=True)
        self.numbers, self.stops = TableForm("Each setup"), TableForm("Stop at")
        self.problems = EntryList("problems", partial(self.add_current, Draft.with_problem))
        self.algorithms = EntryList("algorithms", partial(self.add_current, Draft.with_algorithm))
        self.new_sweep = Choice({}, "Sweep a key", "Try several values of one key of the setup")
        self.new_sweep.setPlaceholderText("Sweep a key…")
        self.new_sweep.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.sweeps: dict[str, Entry] = {}
        self._sweep_rows = column()
        sweep = row(label("Sweeps", "heading"), (self.new_sweep, 1), spacing=24)
        self._design = column(
            self.problems, self.algorithms, sweep, self._sweep_rows, self.stops, spacing=8
        )
        self._experiments_note = label("", wrap=True)
        fill(
            self,
            column(
                self.numbers,
                self._design,
                self._experiments_note,
                self.description,
                None,
                spacing=8,
            ),
        )
        self.numbers.edited.connect(lambda key, value: self._set((key,), value))
        self.stops.edited.connect(self._set_stop_rule)
        self.new_sweep.edited.connect(lambda key: self._set_sweep(key, self._keys[key]))
        for entries in (self.problems, self.algorithms):
            entries.edited.connect(self.edited.emit)

    def _set_stop_rule(self, rule: str, value: Any) -> None:
        """Leaving `optimum` out would not turn it off, since a lower layer may turn it on."""
        self._set(("setup", "stop", rule), value if rule == "optimum" else value or None)

    def show_draft(self, draft: Draft) -> None:
        document, experiments = draft.document, draft.table("experiments")
        self.description.setText(str(document.get("description", ""))[:2000])
        self.numbers.show_values(_NUMBERS, _with_defaults(_NUMBERS, document))
        self._design.setVisible(not experiments)
        self._experiments_note.setVisible(bool(experiments))
        self._experiments_note.setText(
            f"The File tab shows its {counted(len(experiments), 'experiment')}."
        )
        self.stops.show_values(_STOPS, _with_defaults(_STOPS, draft.table("setup", "stop")))
        self.problems.show_labels(list(draft.table("problems")))
        self.algorithms.show_labels(list(draft.table("algorithms")))
        self._show_sweeps(dotted(draft.table("sweep")))

    def offer_keys(self, keys: Mapping[str, list[Any]]) -> None:
        """Offer these keys for a sweep, each with the values to start from."""
        self._keys = {key: values for key, values in keys.items() if key not in self.sweeps}
        self.new_sweep.offer(dict.fromkeys(self._keys, ""))
        self.new_sweep.setCurrentIndex(-1)

    def add_current(self, add: Callable[[Draft, Setup], Draft]) -> None:
        if setup := self._current():
            self.edited.emit(lambda draft: add(draft, setup))

    def _set(self, path: tuple[str, ...], value: Any) -> None:
        self.edited.emit(lambda draft: draft.with_value(path, value))

    def _set_sweep(self, key: str, values: list[Any] | None) -> None:
        def edit(draft: Draft) -> Draft:
            sweeps = dotted(draft.table("sweep")) | {key: values}
            return draft.with_value(("sweep",), {k: v for k, v in sweeps.items() if v} or None)

        self.edited.emit(edit)

    def _type_sweep(self, key: str, text: str) -> None:
        try:
            self._set_sweep(key, swept_values(text))
        except InputError as error:
            self.refused.emit(error)

    def _show_sweeps(self, sweeps: Mapping[str, Any]) -> None:
        layout = self._sweep_rows.layout()
        assert layout is not None
        if list(sweeps) != list(self.sweeps):
            for entry in self.sweeps.values():
                entry.blockSignals(True)  # a field commits its text as it loses the focus
            while (item := layout.takeAt(0)) and (old := item.widget()):
                old.hide()
                old.deleteLater()
            self.sweeps = {key: Entry(Parameter(type=str, default="")) for key in sweeps}
            for key, entry in self.sweeps.items():
                entry.setAccessibleName(f"Values of {key}")
                entry.setToolTip(tooltip(f"The values of {key} to try, as in 1, 2, 4"))
                entry.edited.connect(partial(self._type_sweep, key))
                drop = Button(
                    "", partial(self._set_sweep, key, None), "Remove this sweep", "remove"
                )
                layout.addWidget(column(label(key[:40], "muted"), row((entry, 1), drop), spacing=1))
        self._sweep_rows.setVisible(bool(sweeps))
        for key, values in sweeps.items():
            listed = values if isinstance(values, list) else [values]
            self.sweeps[key].show_value(", ".join(map(value_text, listed)))


def _with_defaults(parameters: Mapping[str, Parameter], table: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: bool(table.get(key)) if each.type is bool else table.get(key, each.default)
        for key, each in parameters.items()
    }
