"""One editor for each type of parameter."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QStandardItemModel,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QStylePainter,
    QWidget,
)

from engine.core.parameters import AUTO, Parameter
from engine.support.errors import InputError
from engine.support.files import DataFile
from muga_gui.style import theme
from muga_gui.widgets.dialogs import ask_open_path
from muga_gui.widgets.labels import in_words
from muga_gui.widgets.layout import Button, fill, row
from muga_gui.widgets.tables import Index
from muga_gui.widgets.text import tooltip
from muga_gui.widgets.typed import read_number, split_list

_TITLE = Qt.ItemDataRole.AccessibleTextRole
_DESCRIPTION = Qt.ItemDataRole.AccessibleDescriptionRole


class _Described(QStyledItemDelegate):
    """Writes each option's title, and its description beside that."""

    name_width = 0

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = index.data(_TITLE) or option.text
        if not index.flags() & Qt.ItemFlag.ItemIsEnabled:  # It is the heading of a group.
            option.font.setBold(True)
            option.palette.setColor(QPalette.ColorRole.Text, QColor(theme.colours.accent))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area = option.rect.adjusted(self.name_width, 0, -4, 0)
        text = option.fontMetrics.elidedText(
            index.data(_DESCRIPTION) or "", Qt.TextElideMode.ElideRight, area.width()
        )
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class Choice(QComboBox):
    """A list of names with a description each. Scrolling a form past it does not change it."""

    edited = Signal(object)

    def __init__(self, options: Mapping[str, str], name: str, tip: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(30)
        self._delegate = _Described(self)
        self.title_of: Callable[[str], str] = str
        """Gives the words that are shown for a name."""
        self.offer(options)
        self.textActivated.connect(self.edited.emit)

    def offer(self, options: Mapping[str, str | None]) -> None:
        """An option whose description is None is a heading, which cannot be chosen."""
        if list(options) == [self.itemText(place) for place in range(self.count())]:
            return
        self.clear()
        for place, (option, tip) in enumerate(options.items()):
            self.addItem(option)
            self.setItemData(place, option if tip is None else self.title_of(option), _TITLE)
            self.setItemData(place, tooltip(tip or ""), Qt.ItemDataRole.ToolTipRole)
            self.setItemData(place, " ".join((tip or "").split()), _DESCRIPTION)
            if tip is None and isinstance(model := self.model(), QStandardItemModel):
                model.item(place).setEnabled(False)

    def show_value(self, value: Any) -> None:
        self.setCurrentText(value)

    def showPopup(self) -> None:
        """Open the list as wide as its names and descriptions need, however narrow the field is."""
        measure, places = self.fontMetrics().horizontalAdvance, range(self.count())
        described = [p for p in places if self.itemData(p, _DESCRIPTION)] or places
        names = max((measure(self.itemData(p, _TITLE) or "") for p in described), default=0)
        tips = max((measure(self.itemData(p, _DESCRIPTION) or "") for p in places), default=0)
        gap = measure("000")
        self._delegate.name_width = names + gap
        self.setItemDelegate(self._delegate)
        self.view().setMinimumWidth(min(names + tips + 2 * gap, self.window().width() * 2 // 3))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """End a long name with an ellipsis. Qt would cut it in the middle of a letter."""
        if self.currentIndex() < 0 or self.isEditable():
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        # Eliding counts fractions of a pixel that the size hint leaves out.
        room = self.style().subControlRect(box, option, field, self).width() + 2
        option.currentText = self.fontMetrics().elidedText(
            self.currentData(_TITLE) or option.currentText, Qt.TextElideMode.ElideRight, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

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
    """A field for a number, a text or a list. Left empty, it means "auto", "off" or the default."""

    edited = Signal(object)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self._parameter, self._accepted = parameter, ""
        self.refuse: Callable[[str], object] | None = None
        """This is called with the reason why a text is ambiguous.

        If unset, the engine refuses it.
        """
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
        text = f"{value:.15g}" if isinstance(value, float) else str(value)
        self._accepted = "" if empty else text
        if not (self.hasFocus() and self.isModified()):
            self.setText(self._accepted)
            self.setCursorPosition(0)

    @Slot()
    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            value = self._value()
        except InputError as error:
            if self.refuse:
                self.setText(self._accepted)
                self.refuse(str(error))
                return
            value = self.text().strip()
        self.edited.emit(value)

    def _value(self) -> Any:
        parameter, text = self._parameter, self.text().strip()
        if not text:
            return parameter.default
        if parameter.type is list:
            return [read_number(part, parameter.item) for part in split_list(text)]
        return read_number(text, parameter.type)


class FilePicker(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._choose = Button("", self._ask, "Choose a file")
        self._choose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choose.setStyleSheet("text-align: left; padding-left: 6px; padding-right: 0")
        self._clear = Button("", lambda: self.edited.emit(None), "Use no file", "close")
        self._clear.setStyleSheet("padding-left: 2px; padding-right: 2px")
        self._name = ""
        # A form could not otherwise put it in the tab order.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocusProxy(self._choose)
        fill(self, row((self._choose, 1), self._clear, spacing=2))

    def show_value(self, value: DataFile | None) -> None:
        self._name = value.name if value else "Choose…"
        self._choose.setToolTip(tooltip(str(value.path)) if value else "Choose a file")
        self._clear.setVisible(value is not None)
        self._write_name()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write_name()

    def _write_name(self) -> None:
        room = self.width() - 10 - (0 if self._clear.isHidden() else self._clear.sizeHint().width())
        name = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, room)
        self._choose.setText(name.replace("&", "&&"))

    def _ask(self) -> None:
        path: Path | None = ask_open_path(self, "Choose a problem file")
        if path:
            self.edited.emit(path)


Field = Choice | Switch | Entry | FilePicker


def field_for(parameter: Parameter, key: str = "") -> Field:
    """`key` is its dotted name in a setup file, which the tooltip gives."""
    field: Field
    if parameter.choices:
        field = Choice({}, parameter.name)
        field.title_of = in_words
        field.offer(dict.fromkeys(parameter.choices, ""))
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    elif parameter.type is bool:
        field = Switch()
    elif parameter.type is DataFile:
        field = FilePicker()
    else:
        field = Entry(parameter)
    limits = f" Takes {parameter.accepts}." if parameter.type in (int, float) else ""
    in_files = f"\nIts key in a setup file is {key}." if key else ""
    field.setToolTip(tooltip(f"{parameter.help or parameter.name}{limits}{in_files}"))
    field.setAccessibleName(parameter.name.replace("_", " "))
    return field
