"""One editor for each type of parameter."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSizePolicy, QWidget

from engine.core.files import DataFile
from engine.core.parameters import AUTO, Parameter
from muga_gui.widgets.dialogs import ask_open_path
from muga_gui.widgets.layout import Button, fill, row
from muga_gui.widgets.text import tooltip

_GROUPED = re.compile(r"-?[1-9]\d{0,2}([, ]\d{3})+")
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")


def parse_typed(text: str, kind: Any) -> Any:
    """A number as people type it. Other text comes back as it is, for the engine to refuse."""
    text = text.strip()
    if kind is str:
        return text
    plain = text
    if kind is int and _GROUPED.fullmatch(text):
        plain = re.sub("[, ]", "", text)
    elif _DECIMAL_COMMA.fullmatch(text):
        plain = text.replace(",", ".")
    for convert in (int, float):
        try:
            return convert(plain)
        except ValueError:
            continue
    return text


class Choice(QComboBox):
    """Names with a tooltip each. Scrolling a form past it does not change it."""

    edited = Signal(object)

    def __init__(self, options: Mapping[str, str], name: str, tip: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(30)
        self.offer(options)
        self.textActivated.connect(self.edited.emit)

    def offer(self, options: Mapping[str, str]) -> None:
        if list(options) != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            for place, (option, tip) in enumerate(options.items()):
                self.addItem(option)
                self.setItemData(place, tooltip(tip), Qt.ItemDataRole.ToolTipRole)

    def show_value(self, value: Any) -> None:
        self.setCurrentText(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Switch(QCheckBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.toggled.connect(self.edited.emit)

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setChecked(value)


class Entry(QLineEdit):
    """A number, a text or a list. Left empty it means "auto", "off" or the default."""

    edited = Signal(object)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self._parameter = parameter
        self.setMinimumWidth(40)
        if parameter.auto:
            self.setPlaceholderText(parameter.auto[0])
        elif parameter.optional:
            self.setPlaceholderText("not set")
        self.editingFinished.connect(self._commit)

    def show_value(self, value: Any) -> None:
        if isinstance(value, tuple):
            value = ", ".join(map(str, value))
        empty = value is None or (self._parameter.auto and value == AUTO)
        if not (self.hasFocus() and self.isModified()):
            self.setText(
                "" if empty else f"{value:.15g}" if isinstance(value, float) else str(value)
            )
            self.setCursorPosition(0)

    @Slot()
    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        parameter, text = self._parameter, self.text().strip()
        if not text:
            self.edited.emit(parameter.default)
        elif parameter.type is list:
            self.edited.emit([parse_typed(part, parameter.item) for part in text.split(",")])
        else:
            self.edited.emit(parse_typed(text, parameter.type))


class FilePicker(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._choose = Button("", self._ask, "Choose a file", "open")
        self._choose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choose.setStyleSheet("text-align: left; padding-left: 4px")  # a long name is cut
        self._clear = Button("", lambda: self.edited.emit(None), "Use no file", "close")
        self.setFocusProxy(self._choose)
        fill(self, row((self._choose, 1), self._clear, spacing=2))

    def show_value(self, value: DataFile | None) -> None:
        self._choose.setText(value.name.replace("&", "&&") if value else "Choose…")
        self._choose.setToolTip(tooltip(str(value.path)) if value else "Choose a file")
        self._clear.setVisible(value is not None)

    def _ask(self) -> None:
        path: Path | None = ask_open_path(self, "Choose a problem file")
        if path:
            self.edited.emit(path)


Field = Choice | Switch | Entry | FilePicker


def field_for(parameter: Parameter) -> Field:
    field: Field
    if parameter.choices:
        field = Choice(dict.fromkeys(parameter.choices, ""), parameter.name)
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    elif parameter.type is bool:
        field = Switch()
    elif parameter.type is DataFile:
        field = FilePicker()
    else:
        field = Entry(parameter)
    limits = f" Takes {parameter.accepts}." if parameter.type in (int, float) else ""
    field.setToolTip(tooltip(f"{parameter.help or parameter.name}{limits}"))
    field.setAccessibleName(parameter.name.replace("_", " "))
    return field
