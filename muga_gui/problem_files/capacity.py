"""The fields in which capacities are typed."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from engine.core.registry import lookup
from engine.problems.knapsack.items import number_text
from engine.support.errors import InputError
from muga_gui.widgets.typed import read_number, split_list


class CapacityField(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Capacity")
        self.setToolTip("The most weight that the knapsack holds")
        self.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 18)

    def show_value(self, capacity: float | None) -> None:
        self.setText("" if capacity is None else number_text(capacity))

    def value(self) -> float:
        if not self.text().strip():
            raise InputError("Type the knapsack's capacity.")
        parameter = lookup("problem", "knapsack").parameters["capacity"]
        return float(parameter.check(read_number(self.text(), float), "The capacity", Path()))


class CapacitiesField(QLineEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText="such as 50; 30")
        self.setAccessibleName("Capacities")
        self.setToolTip("The most that fits of each weight, in the order of the columns")

    def value(self) -> tuple[float, ...] | None:
        return tuple(read_number(word, float) for word in split_list(self.text())) or None
