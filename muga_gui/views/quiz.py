"""A question with a button for each answer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from muga_gui.widgets.layout import Button


class Quiz(QWidget):
    answered = Signal(str)

    def __init__(self, direction: QBoxLayout.Direction = QBoxLayout.Direction.LeftToRight) -> None:
        super().__init__()
        self.buttons: dict[str, Button] = {}
        self._layout = QBoxLayout(direction, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def set_across(self, on: bool) -> None:
        """Put the buttons in a row, or one above another."""
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.LeftToRight if on else direction.TopToBottom)

    def ask(self, options: Sequence[str]) -> None:
        """Offer these answers. An empty list hides the quiz."""
        if list(options) != list(self.buttons):
            for button in self.buttons.values():
                button.hide()
                button.deleteLater()
            self.buttons = {
                option: Button(
                    option.replace("&", "&&"), partial(self.answered.emit, option), "Predict this"
                )
                for option in options
            }
            for button in self.buttons.values():
                self._layout.addWidget(button)
        self.setVisible(bool(options))
